"""One call to a chat model: streamed, bounded in time and retried."""

import math
import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langsmith import tracing_context

from assistant.catalogue import Phrase
from assistant.config import Settings
from assistant.errors import AssistantError, UnavailableError
from assistant.llm.chat_model import CompatibleChat, chat_model
from assistant.llm.providers import endpoint
from assistant.llm.reply import Call, Completion, Draft, Listener
from assistant.llm.requests import RefusedError, TransientError, requesting, retrying

__all__ = ["Call", "Completion", "ModelClient"]


class ModelClient:
    def __init__(self, settings: Settings, spec: str) -> None:
        self.spec = spec
        self.endpoint = endpoint(settings, spec)
        self._settings = settings
        self._model = chat_model(settings, self.endpoint)

    def complete(
        self,
        messages: list[BaseMessage],
        tools: list[dict[str, Any]],
        *,
        on_text: Listener | None = None,
        on_reasoning: Listener | None = None,
        on_retry: Callable[[Phrase], None] | None = None,
        deadline: float | None = None,
    ) -> Completion:
        """The model's next message, or a `SettingError` or an `UnavailableError`.

        A retry starts the reply again, so `on_retry` voids what was streamed before it. An answer
        that is still arriving at `deadline` (on `time.monotonic`) is returned as cut off.
        """

        def attempt() -> Completion:
            while True:
                try:
                    return self._attempt(messages, tools, Draft(on_text, on_reasoning), deadline or math.inf)
                except RefusedError as refusal:
                    reason = str(refusal.phrase.values["reason"])
                    if not (isinstance(self._model, CompatibleChat) and self._model.adapt(reason)):
                        raise

        return retrying(attempt, self._settings.retries, deadline, on_retry)

    def _attempt(
        self, messages: list[BaseMessage], tools: list[dict[str, Any]], draft: Draft, deadline: float
    ) -> Completion:
        with closing(self._chunks(messages, tools, deadline)) as chunks:
            for chunk in chunks:
                draft.add(chunk)
        if draft.finish_reason is None:
            if time.monotonic() < deadline:
                raise TransientError("models.broke_off", host=self.endpoint.host)
            if not draft.is_plain_answer:
                raise UnavailableError("models.out_of_time", host=self.endpoint.host)
        earlier = (
            call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls
        )
        return draft.finish({call["id"] or "" for call in earlier})

    def _chunks(
        self, messages: list[BaseMessage], tools: list[dict[str, Any]], deadline: float
    ) -> Generator[AIMessageChunk, None, None]:
        """The reply's chunks until the deadline.

        A busy server sends keep-alive comments for minutes, and each resets the socket's timeout.
        So a thread reads the stream, and this one keeps the time.
        """
        arrivals: queue.SimpleQueue[AIMessageChunk | AssistantError | None] = queue.SimpleQueue()
        abandoned = threading.Event()

        def read() -> None:
            try:
                # With LANGSMITH_TRACING set for other work, LangChain would upload the conversation.
                with requesting(self.endpoint), tracing_context(enabled=False):
                    for chunk in (self._model.bind_tools(tools) if tools else self._model).stream(messages):
                        if abandoned.is_set():
                            return
                        arrivals.put(_as_chunk(chunk))
                arrivals.put(None)
            except AssistantError as error:
                arrivals.put(error)

        if time.monotonic() < deadline:
            threading.Thread(target=read, daemon=True).start()
        try:
            while (left := deadline - time.monotonic()) > 0:
                arrival = arrivals.get(timeout=min(left, self._settings.timeout))
                if arrival is None:
                    return
                if isinstance(arrival, AssistantError):
                    raise arrival
                yield arrival
        except queue.Empty:
            if time.monotonic() < deadline:
                raise TransientError("models.timed_out", host=self.endpoint.host) from None
        finally:
            abandoned.set()


def _as_chunk(message: AIMessage) -> AIMessageChunk:
    """A model that cannot stream yields its whole message, which is then its own last chunk."""
    if isinstance(message, AIMessageChunk):
        return message
    fields = message.model_dump(exclude={"type"})
    fields["response_metadata"].setdefault("finish_reason", "stop")
    return AIMessageChunk(**fields)
