"""One call to a chat model: streamed, bounded in time and retried."""

import json
import math
import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langsmith import tracing_context

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.errors import AssistantError, CancelledError, UnavailableError
from assistant.core.text import printable, shortened
from assistant.remote.llm.chat_model import CompatibleChat, chat_model, pieces
from assistant.remote.llm.pieces import ReplyPiece
from assistant.remote.llm.providers import endpoint
from assistant.remote.llm.reasoning_tags import Listener, reasoning_tags
from assistant.remote.llm.reply import Completion, PartialReply
from assistant.remote.llm.requests import RefusedError, TransientError, requesting, retrying

__all__ = ["Completion", "ModelClient", "estimated_tokens"]

POLL_SECONDS = 0.05


class ModelClient:
    def __init__(self, settings: Settings, spec: str) -> None:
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
        cancelled: threading.Event | None = None,
    ) -> Completion:
        """The model's next message, or a `SettingError` or an `UnavailableError`.

        A retry starts the reply again, so `on_retry` voids what was streamed before it. An answer
        that is still arriving at `deadline` (on `time.monotonic`) is returned as cut off. Setting
        `cancelled` raises `CancelledError`, in any wait.
        """
        cancelled, notify = cancelled or threading.Event(), on_retry or (lambda why: None)
        quoted = any(tag in message.text for message in messages for tag in reasoning_tags().values())

        def attempt() -> Completion:
            while True:
                draft = PartialReply(
                    on_text, on_reasoning, lambda: notify(Phrase("models.was_reasoning")), quoted
                )
                try:
                    with closing(self._pieces(messages, tools, deadline or math.inf, cancelled)) as arriving:
                        for piece in arriving:
                            draft.add(piece)
                    return self._finished(draft, messages, deadline or math.inf)
                except RefusedError as refusal:
                    if not (isinstance(self._model, CompatibleChat) and self._model.adapt(refusal.said)):
                        raise

        reply = retrying(attempt, self._settings.retries, deadline, on_retry, cancelled)
        return replace(reply, warnings=[*reply.warnings, *self._overflow(messages, tools, reply)])

    def _finished(self, draft: PartialReply, messages: list[BaseMessage], deadline: float) -> Completion:
        earlier = (call for sent in messages if isinstance(sent, AIMessage) for call in sent.tool_calls)
        reply, host = draft.finish({call["id"] or "" for call in earlier}), self.endpoint.host
        is_plain_answer = reply.text and not reply.calls
        if draft.finish_reason is None:
            if time.monotonic() < deadline:
                raise TransientError("models.broke_off", host=host)
            if not is_plain_answer:
                raise UnavailableError("models.out_of_time", host=host)
        elif not (draft.ended("whole") or draft.ended("too_long")):
            kind = TransientError if draft.ended("passing") else UnavailableError
            stopped = kind("models.stopped", host=host, reason=printable(shortened(draft.finish_reason, 60)))
            if kind is TransientError or not is_plain_answer:
                raise stopped
            return replace(reply, warnings=[stopped.phrase])
        return reply

    def _overflow(
        self, messages: list[BaseMessage], tools: list[dict[str, Any]], reply: Completion
    ) -> list[Phrase]:
        """A server that cuts a long prompt says nothing of it, but counts only what it kept."""
        preset = self.endpoint.preset
        if not preset.context or (sent := estimated_tokens(messages, tools)) <= preset.context:
            return []
        if reply.input_tokens > max(preset.context, sent * 0.6):
            return []
        return [Phrase("models.prompt_cut", provider=preset.title, variable=preset.context_variable)]

    def _pieces(
        self,
        messages: list[BaseMessage],
        tools: list[dict[str, Any]],
        deadline: float,
        cancelled: threading.Event,
    ) -> Generator[ReplyPiece, None, None]:
        """The reply's pieces until the deadline.

        A busy server sends keep-alive comments for minutes, and each resets the socket's timeout.
        So a thread reads the stream, and this one keeps the time.
        """
        arrivals: queue.SimpleQueue[ReplyPiece | AssistantError | None] = queue.SimpleQueue()
        abandoned = threading.Event()

        def read() -> None:
            try:
                # With LANGSMITH_TRACING set for other work, LangChain would upload the conversation.
                with requesting(self.endpoint), tracing_context(enabled=False):
                    for piece in pieces(self._model, messages, tools):
                        if abandoned.is_set():
                            return
                        arrivals.put(piece)
                arrivals.put(None)
            except AssistantError as error:
                arrivals.put(error)

        heard = time.monotonic()
        if heard < deadline and not cancelled.is_set():
            threading.Thread(target=read, daemon=True).start()
        try:
            while not cancelled.is_set():
                if time.monotonic() >= deadline:
                    return
                try:
                    arrival = arrivals.get(timeout=POLL_SECONDS)
                except queue.Empty:
                    if time.monotonic() - heard > self._settings.timeout:
                        raise TransientError("models.timed_out", host=self.endpoint.host) from None
                    continue
                if arrival is None:
                    return
                if isinstance(arrival, AssistantError):
                    raise arrival
                yield arrival
                heard = time.monotonic()
            raise CancelledError
        finally:
            abandoned.set()


def estimated_tokens(messages: list[BaseMessage], tools: list[dict[str, Any]]) -> int:
    """Four bytes to a token is near the truth for English and for Chinese. Pictures are left out."""
    parts = [(message.text, getattr(message, "tool_calls", "")) for message in messages]
    return len(json.dumps([parts, tools], ensure_ascii=False).encode(errors="replace")) // 4
