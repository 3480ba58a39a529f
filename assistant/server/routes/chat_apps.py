"""OpenAI's chat protocol, for chat apps."""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from assistant.agent.assistant import MAX_MESSAGE
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError, UnavailableError
from assistant.core.steps import Call, Step
from assistant.core.text import language_of
from assistant.operations.chat_apps import history
from assistant.operations.chat_apps.prompts import reply_to_an_app
from assistant.operations.idempotency import Ticket
from assistant.profile import Profile
from assistant.server import keys, schemas
from assistant.server.replies import Json, encoded
from assistant.server.routes.callers import Addressed, Calling, Once
from assistant.server.routes.jobs import Job
from assistant.server.routes.talk import STREAM, Listener, answered, errors_in_the_stream
from assistant.server.state import State

router = APIRouter()
MODEL = "assistant"
_NO_TURN: dict[str, Any] = {"conversation": None, "saved": [], "cited": [], "warnings": [], "usage": {}}


class ContentPart(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(Addressed):
    """The app's own system prompt, tools and sampling options are ignored."""

    model_config = ConfigDict(extra="ignore")

    model: str = MODEL
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = False
    stream_options: StreamOptions | None = None

    def exchanges(self) -> tuple[list[history.Exchange], str]:
        """The earlier messages with their answers, and the new one."""
        spoken = [
            message for message in self.messages if message.role in ("user", "assistant") and message.content
        ]
        if not spoken or spoken[-1].role != "user":
            raise InputError("serve.bad_field", field="messages", cause=Phrase("serve.no_user_message"))
        if isinstance(parts := spoken[-1].content, list) and any(part.type != "text" for part in parts):
            raise InputError("serve.bad_field", field="messages", cause=Phrase("serve.only_text"))
        earlier = [
            (said.text[:MAX_MESSAGE], answer.text[-MAX_MESSAGE:])
            for said, answer in pairwise(spoken)
            if (said.role, answer.role) == ("user", "assistant")
        ]
        return earlier, spoken[-1].text


class _ChatReply(Listener):
    """The protocol cannot take text back, as a retry does. So the trace streams and the answer is whole."""

    def __init__(self, job: Job, chat: ChatRequest) -> None:
        self._job, self._chat = job, chat
        self._envelope = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": MODEL}

    def on_reasoning(self, piece: str) -> None:
        if self._chat.stream:
            self._delta({"reasoning_content": piece})

    def on_call(self, call: Call) -> None:
        self.on_reasoning(f"\n{call.tool} {json.dumps(call.input, ensure_ascii=False)}\n")

    def on_step(self, step: Step) -> None:
        self.on_reasoning(f"{step.result.text}\n")

    def finish(self, answer: dict[str, Any]) -> None:
        # An app shows nothing but the text, so the warnings must be in it.
        content = "\n\n".join([answer["answer"], *(f"⚠ {warning}" for warning in answer["warnings"])])
        given, written = (answer["usage"].get(name, 0) for name in ("input_tokens", "output_tokens"))
        usage = {"prompt_tokens": given, "completion_tokens": written, "total_tokens": given + written}
        if not self._chat.stream:
            message = {"role": "assistant", "content": content}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            more = {name: answer[name] for name in ("conversation", "saved", "cited", "warnings")}
            whole = {"object": "chat.completion", "choices": [choice], "usage": usage, MODEL: more}
            self._job.reply(Json(self._envelope | whole))
            return
        self._delta({"content": content})
        self._delta({}, "stop")
        if self._chat.stream_options and self._chat.stream_options.include_usage:
            self._chunk(choices=[], usage=usage)
        self._job.write(b"data: [DONE]\n\n")
        self._job.end()

    def _delta(self, delta: dict[str, str], finish: str | None = None) -> None:
        role = {} if self._job.is_streaming else {"role": "assistant"}
        self._chunk(choices=[{"index": 0, "delta": role | delta, "finish_reason": finish}])

    def _chunk(self, **fields: object) -> None:
        self._job.write(
            b"data: %s\n\n" % encoded({**self._envelope, "object": "chat.completion.chunk", **fields})
        )


@contextmanager
def _answered_once(
    state: State, profile: Profile, given: Ticket | None, chat: ChatRequest
) -> Iterator[dict[str, Any]]:
    """Apps give no idempotency key, so the chat itself stands for one."""
    context, (earlier, text) = profile.context, chat.exchanges()
    ticket = given or history.ticket_for(keys.token(state.home), earlier, text)
    with state.one_at_a_time(context, ("chat", ticket.key)):
        is_repeat = not given and history.is_repeat(profile, ticket)
        conversation = None if is_repeat else history.conversation_of(profile, earlier)
        profile = profile.within(replace(context, conversation=conversation))
        with answered(state, profile, ticket, text) as answer:
            if is_repeat:
                answer["warnings"].append(Phrase("apps.repeated").say(language_of(text) or context.lang))
            elif not given:
                history.settle(profile, ticket, earlier, answer)
            yield answer


@router.post(
    "/v1/chat/completions", response_class=Json, response_model=schemas.CompletionBody, responses=STREAM
)
async def chat_completions(caller: Calling, ticket: Once, body: ChatRequest) -> Job:
    """OpenAI's protocol. The earlier messages tell which conversation this is."""

    def work(job: Job) -> None:
        completion = _ChatReply(job, body)
        messages = [(message.role, message.text) for message in body.messages]
        if (reply := reply_to_an_app(messages, caller.context(body).lang)) is not None:
            completion.finish(_NO_TURN | {"answer": reply})
            return
        profile = caller.profile(body, audience=completion, cancelled=job.cancelled)
        with (
            errors_in_the_stream(job, profile),
            _answered_once(caller.state, profile, ticket, body) as answer,
        ):
            # Clients retry an error, which must not repeat a write. A failed tool's words are an answer.
            if answer["status"] == "error" and not answer["steps"]:
                raise UnavailableError("serve.failed", cause=answer["answer"])
            completion.finish(answer)

    return Job(work)


@router.get("/v1/models", response_model=schemas.ModelList)
async def list_models() -> Json:
    return Json(
        {"object": "list", "data": [{"id": MODEL, "object": "model", "created": 0, "owned_by": "user"}]}
    )
