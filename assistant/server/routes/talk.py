"""Conversation over HTTP: `/v1/ask` and `/v1/report`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Header
from pydantic import Field

from assistant.agent.assistant import MAX_MESSAGE
from assistant.agent.report import write_report
from assistant.agent.turn import Turn
from assistant.core.catalogue import Phrase
from assistant.core.context import Audience
from assistant.core.steps import Call, Step
from assistant.files.attachments import Upload
from assistant.operations.conversations import resumed
from assistant.operations.idempotency import Ticket, answered_once
from assistant.profile import Profile
from assistant.remote.llm.providers import chosen_model
from assistant.server import schemas
from assistant.server.hints import why_nothing_rings
from assistant.server.replies import Json, encoded, failure
from assistant.server.routes.attachments import Sent
from assistant.server.routes.callers import Addressed, Calling, Id, Once
from assistant.server.routes.jobs import Job
from assistant.server.state import State

router = APIRouter()
STREAM = schemas.text_response("text/event-stream")


class Listener(Audience):
    """Somebody who answers questions with their next message."""

    will_reply = True


@contextmanager
def answered(
    state: State,
    profile: Profile,
    ticket: Ticket | None,
    text: str,
    material: str = "",
    uploads: Sequence[Upload] = (),
    is_in_the_app: bool = False,
) -> Iterator[dict[str, Any]]:
    """Send the answer inside the block: the work that can wait follows it."""
    context, assistant = profile.context, state.assistant(profile.settings)
    turns: list[Turn] = []

    def answer(conversation: int | None) -> dict[str, Any]:
        turn = assistant.answer(
            profile.within(replace(context, conversation=conversation)), text, material, uploads=uploads
        )
        state.meter.add(**asdict(turn.usage), failures=turn.status == "error")
        turns.append(turn)
        written = (memory for step in turn.steps for memory in step.result.written)
        if hint := why_nothing_rings(profile, written, is_in_the_app):
            turn.context.warn(hint)
        return turn.as_json()

    with (
        state.one_at_a_time(context, ticket and ticket.key),
        state.one_at_a_time(context, context.conversation),
    ):
        outcome = answered_once(profile, ticket, answer) if ticket else answer(context.conversation)
    yield outcome
    for turn in turns:
        assistant.tidy_up(turn)


@contextmanager
def errors_in_the_stream(job: Job, profile: Profile, name: bytes = b"") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not job.is_streaming:
            raise
        job.write(name + b"data: " + bytes(failure(error, profile.context.lang).body) + b"\n\n")


class AskRequest(Addressed):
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


@router.post("/v1/ask", response_class=Json, response_model=schemas.AnswerBody, responses=STREAM)
async def ask(caller: Calling, ticket: Once, body: AskRequest, accept: Annotated[str, Header()] = "") -> Job:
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
            errors_in_the_stream(job, profile, b"event: error\n"),
            answered(
                caller.state, profile, ticket, body.text, body.material, (), bool(caller.device)
            ) as answer,
        ):
            if events:
                events.send("answer", answer)
                job.end()
            else:
                job.reply(Json(answer))

    return Job(work)


@router.post("/v1/ask/attachments", response_class=Json, response_model=schemas.AnswerBody)
async def ask_with_files(
    caller: Calling, sent: Sent, conversation: Annotated[Id | None, Form()] = None
) -> Job:
    """Saves the files with the text. The answer quotes them, and asks about a receipt or an appointment."""

    def work(job: Job) -> None:
        profile = caller.profile(audience=Listener(), conversation=conversation)
        resumed(profile, conversation)
        with answered(
            caller.state, profile, sent.ticket, sent.text, "", sent.uploads, bool(caller.device)
        ) as answer:
            job.reply(Json(answer))

    return Job(work)


class ReportRequest(Addressed):
    topic: str = Field(max_length=2000)


@router.post("/v1/report", response_class=Json, response_model=schemas.CitingText)
async def report(caller: Calling, body: ReportRequest) -> Job:
    """The JSON of `report --json`. It may take minutes."""

    def work(job: Job) -> None:
        profile = caller.profile(body, cancelled=job.cancelled)
        job.reply(Json(write_report(profile, body.topic, chosen_model(profile.settings)).as_json()))

    return Job(work)
