"""Conversation over HTTP: `/v1/ask`, and OpenAI's chat protocol."""

import json
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Annotated, Any

from fastapi import APIRouter, Header
from pydantic import BaseModel, ConfigDict, Field

from assistant.agent.assistant import MAX_MESSAGE
from assistant.agent.report import write_report
from assistant.agent.turn import Turn
from assistant.core.catalogue import Phrase
from assistant.core.context import Audience
from assistant.core.errors import InputError, UnavailableError
from assistant.core.steps import Call, Step
from assistant.operations.conversations import resumed
from assistant.operations.idempotency import Ticket, answered_once, conversation_of
from assistant.profile import Profile
from assistant.remote.llm.providers import chosen_model
from assistant.server import schemas
from assistant.server.hints import unheard
from assistant.server.replies import Json, encoded, failure
from assistant.server.routes.callers import Addressed, Calling, Id, Once
from assistant.server.routes.jobs import Job
from assistant.server.state import State

router = APIRouter()
MODEL = "assistant"
_STREAM = schemas.text_response("text/event-stream")


class Listener(Audience):
    """Somebody who answers questions with their next message."""

    will_reply = True


@contextmanager
def _answered(
    state: State, profile: Profile, ticket: Ticket | None, text: str, material: str = ""
) -> Iterator[dict[str, Any]]:
    """Send the answer inside the block: the work that can wait follows it."""
    context, assistant = profile.context, state.assistant(profile.settings)
    turns: list[Turn] = []

    def answer(conversation: int | None) -> dict[str, Any]:
        turn = assistant.answer(profile.within(replace(context, conversation=conversation)), text, material)
        state.meter.add(**asdict(turn.usage), failures=turn.status == "error")
        turns.append(turn)
        if hint := unheard(profile, (m for step in turn.steps for m in step.result.written)):
            turn.context.warn(hint)
        return turn.as_json()

    with (
        state.one_at_a_time(context, ticket and ticket.key),
        state.one_at_a_time(context, context.conversation),
    ):
        answered = answered_once(profile, ticket, answer) if ticket else answer(context.conversation)
    yield answered
    for turn in turns:
        assistant.tidy_up(turn)


@contextmanager
def _errors_in_the_stream(job: Job, profile: Profile, name: bytes = b"") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not job.is_streaming:
            raise
        job.write(name + b"data: " + bytes(failure(error, profile.context.lang).body) + b"\n\n")


class Question(Addressed):
    text: str
    conversation: Id | None = None
    material: str = Field("", description="Text to work on, like piped input.")


class _Events(Listener):
    def __init__(self, job: Job) -> None:
        self._job = job

    def send(self, name: str, value: object) -> None:
        self._job.write(b"event: %s\ndata: %s\n\n" % (name.encode(), encoded(value)))

    def on_call(self, call: Call) -> None:
        self.send("call", {"thought": call.thought, "tool": call.tool, "input": call.input})

    def on_step(self, step: Step) -> None:
        self.send("step", step.as_json())

    def on_reasoning(self, piece: str) -> None:
        self.send("reasoning", {"text": piece})

    def on_text(self, piece: str) -> None:
        self.send("text", {"text": piece})

    def on_retry(self, why: Phrase) -> None:
        self.send("retry", {})


@router.post("/v1/ask", response_class=Json, response_model=schemas.AnswerBody, responses=_STREAM)
async def ask(caller: Calling, ticket: Once, body: Question, accept: Annotated[str, Header()] = "") -> Job:
    """The JSON of `ask --json`. With `Accept: text/event-stream`, the steps as they happen, then `answer`."""

    def work(job: Job) -> None:
        events = _Events(job) if "text/event-stream" in accept else None
        profile = caller.profile(
            body, audience=events or Listener(), cancelled=job.cancelled, conversation=body.conversation
        )
        resumed(profile, body.conversation)
        if events and body.text.strip() and len(body.text) <= MAX_MESSAGE:
            job.write(b": working\n\n")
        with (
            _errors_in_the_stream(job, profile, b"event: error\n"),
            _answered(caller.state, profile, ticket, body.text, body.material) as answer,
        ):
            if events:
                events.send("answer", answer)
                job.end()
            else:
                job.reply(Json(answer))

    return Job(work)


class Subject(Addressed):
    topic: str = Field(max_length=2000)


@router.post("/v1/report", response_class=Json, response_model=schemas.CitingText)
async def report(caller: Calling, body: Subject) -> Job:
    """The JSON of `report --json`. It may take minutes."""

    def work(job: Job) -> None:
        profile = caller.profile(body, cancelled=job.cancelled)
        job.reply(Json(write_report(profile, body.topic, chosen_model(profile.settings)).as_json()))

    return Job(work)


class Part(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool = False


class Chat(Addressed):
    """The app's own system prompt, tools and sampling options are ignored."""

    model_config = ConfigDict(extra="ignore")

    model: str = MODEL
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = False
    stream_options: StreamOptions | None = None

    def exchanges(self) -> tuple[list[tuple[str, str]], str]:
        """The earlier messages with their answers, and the new one."""
        spoken = [
            message for message in self.messages if message.role in ("user", "assistant") and message.content
        ]
        if not spoken or spoken[-1].role != "user":
            raise InputError("serve.bad_field", field="messages", cause=Phrase("serve.no_user_message"))
        if isinstance(parts := spoken[-1].content, list) and any(part.type != "text" for part in parts):
            raise InputError("serve.bad_field", field="messages", cause=Phrase("serve.only_text"))
        earlier = [
            # Some apps put the reasoning that they were sent before the answer.
            (said.text[:MAX_MESSAGE], re.sub(r"(?s)\A\s*<think>.*?</think>", "", answer.text[:MAX_MESSAGE]))
            for said, answer in pairwise(spoken)
            if (said.role, answer.role) == ("user", "assistant")
        ]
        return earlier, spoken[-1].text


class _Thoughts(Listener):
    """The protocol cannot take text back, as a retry does. So the trace streams and the answer is whole."""

    def __init__(self, send: Callable[[dict[str, str]], None]) -> None:
        self._send = send

    def on_reasoning(self, piece: str) -> None:
        self._send({"reasoning_content": piece})

    def on_call(self, call: Call) -> None:
        self.on_reasoning(f"\n{call.tool} {json.dumps(call.input, ensure_ascii=False)}\n")

    def on_step(self, step: Step) -> None:
        self.on_reasoning(f"{step.result.text}\n")


@router.post(
    "/v1/chat/completions", response_class=Json, response_model=schemas.CompletionBody, responses=_STREAM
)
async def chat_completions(caller: Calling, ticket: Once, body: Chat) -> Job:
    """OpenAI's protocol. The earlier messages tell which conversation this is."""
    envelope = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": MODEL}

    def work(job: Job) -> None:
        def chunk(**fields: object) -> None:
            job.write(b"data: %s\n\n" % encoded({**envelope, "object": "chat.completion.chunk", **fields}))

        def send(delta: dict[str, str], finish: str | None = None) -> None:
            role = {} if job.is_streaming else {"role": "assistant"}
            chunk(choices=[{"index": 0, "delta": role | delta, "finish_reason": finish}])

        profile = caller.profile(
            body, audience=_Thoughts(send) if body.stream else Listener(), cancelled=job.cancelled
        )
        earlier, text = body.exchanges()
        profile = profile.within(replace(profile.context, conversation=conversation_of(profile, earlier)))
        with _errors_in_the_stream(job, profile), _answered(caller.state, profile, ticket, text) as answer:
            # Clients retry an error, which must not repeat a write. A failed tool's words are an answer.
            if answer["status"] == "error" and not answer["steps"]:
                raise UnavailableError("serve.failed", cause=answer["answer"])
            given, written = answer["usage"]["input_tokens"], answer["usage"]["output_tokens"]
            usage = {"prompt_tokens": given, "completion_tokens": written, "total_tokens": given + written}
            if not body.stream:
                message = {"role": "assistant", "content": answer["answer"]}
                whole = {
                    "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                    "usage": usage,
                }
                more = {name: answer[name] for name in ("conversation", "saved", "cited", "warnings")}
                job.reply(Json({**envelope, "object": "chat.completion", **whole, MODEL: more}))
                return
            send({"content": answer["answer"]})
            send({}, "stop")
            if body.stream_options and body.stream_options.include_usage:
                chunk(choices=[], usage=usage)
            job.write(b"data: [DONE]\n\n")
            job.end()

    return Job(work)


@router.get("/v1/models", response_model=schemas.ModelList)
async def list_models() -> Json:
    return Json(
        {"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": "user"}]}
    )
