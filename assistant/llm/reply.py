"""Puts a streamed reply together, taking nothing in it on trust."""

import json
import math
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, ToolCallChunk
from langchain_core.messages.ai import add_ai_message_chunks

from assistant.llm.chat_model import REASONING_FIELDS
from assistant.text import well_formed

Listener = Callable[[str], None]
_OPEN, _CLOSE = "<think>", "</think>"
_FINISH_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_CUT_OFF = {"length", "max_tokens", "content_filter"}


@dataclass(frozen=True)
class Call:
    """A tool call. `arguments` is None unless `raw`, as the model sent it, is a whole JSON object."""

    id: str
    name: str
    arguments: dict[str, Any] | None
    raw: str


@dataclass(frozen=True)
class Completion:
    """A model's reply. Any server accepts `message` as history, once each of its calls is answered."""

    message: AIMessage
    text: str
    reasoning: str
    calls: list[Call]
    input_tokens: int
    output_tokens: int
    cut_off: bool


def strict_arguments(raw: str) -> dict[str, Any] | None:
    """LangChain closes cut-off JSON by itself, which would save half a sentence as a fact."""
    try:
        value = json.loads(raw.strip() or "{}", parse_constant=_finite, parse_float=_finite)
        json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair could not be sent back.
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(number)
    return value


class _Channel:
    """Collects the answer or the reasoning, and passes it on from its first visible character."""

    def __init__(self, listener: Listener | None) -> None:
        self._listener = listener
        self._pieces: list[str] = []

    def add(self, piece: str) -> None:
        if piece := well_formed(piece if self._pieces else piece.lstrip()):
            self._pieces.append(piece)
            if self._listener:
                self._listener(piece)

    def __str__(self) -> str:
        return "".join(self._pieces).rstrip()


class _ThinkTags:
    """Sends a leading `<think>…</think>` to the reasoning, wherever the stream splits the tags."""

    def __init__(self, text: _Channel, reasoning: _Channel) -> None:
        self._text, self._reasoning = text, reasoning
        self._channel: _Channel | None = None
        self._held = ""

    def add(self, piece: str) -> None:
        self._held += piece
        if self._channel is None:
            self._held = self._held.lstrip()
            if _OPEN.startswith(self._held):
                return
            self._channel = self._reasoning if self._held.startswith(_OPEN) else self._text
            self._held = self._held.removeprefix(_OPEN)
        if self._channel is self._reasoning:
            thought, closed, rest = self._held.partition(_CLOSE)
            if not closed:
                self._reasoning.add(thought[: -len(_CLOSE)])
                self._held = thought[-len(_CLOSE) :]
                return
            self._reasoning.add(thought)
            self._channel, self._held = self._text, rest
        self.flush()

    def flush(self) -> None:
        (self._channel or self._text).add(self._held)
        self._held = ""


@dataclass
class _PartialCall:
    index: int | None
    id: str | None = None
    name: str = ""
    pieces: list[str] = field(default_factory=list)

    def is_followed_by(self, piece: ToolCallChunk) -> bool:
        """Whether the piece opens another call. Some servers give all calls one index, or none."""
        if not (piece["name"] and self.name):
            return False
        raw = "".join(self.pieces)
        other_id = bool(piece["id"]) and piece["id"] != self.id
        whole = bool(raw and piece["args"]) and strict_arguments(raw) is not None
        return other_id or whole or piece["name"] != self.name


class Draft:
    """A reply while it arrives."""

    def __init__(self, on_text: Listener | None, on_reasoning: Listener | None) -> None:
        self._text, self._reasoning = _Channel(on_text), _Channel(on_reasoning)
        self._content = _ThinkTags(self._text, self._reasoning)
        self._chunks: list[AIMessageChunk] = []
        self._calls: list[_PartialCall] = []
        self.finish_reason: str | None = None

    @property
    def is_plain_answer(self) -> bool:
        return bool(str(self._text)) and not self._calls

    def add(self, chunk: AIMessageChunk) -> None:
        self._chunks.append(chunk)
        self._reasoning.add(_reasoning_in(chunk))
        self._content.add(chunk.text)
        for piece in chunk.tool_call_chunks:
            self._add_to_call(piece)
        for name in _FINISH_FIELDS:
            self.finish_reason = chunk.response_metadata.get(name) or self.finish_reason

    def _add_to_call(self, piece: ToolCallChunk) -> None:
        call = next((call for call in reversed(self._calls) if call.index == piece["index"]), None)
        if call is None or call.is_followed_by(piece):
            call = _PartialCall(piece["index"])
            self._calls.append(call)
        call.id, call.name = call.id or piece["id"], call.name or piece["name"] or ""
        call.pieces.append(piece["args"] or "")

    def finish(self, used_ids: set[str]) -> Completion:
        """`used_ids` are those of the calls already in the conversation."""
        self._content.flush()
        calls: list[Call] = []
        for partial in self._calls:
            call_id, raw = partial.id, "".join(partial.pieces)
            if not call_id or call_id in used_ids or any(call.id == call_id for call in calls):
                call_id = f"call_{uuid.uuid4().hex[:24]}"
            calls.append(Call(call_id, partial.name or "unnamed", strict_arguments(raw), well_formed(raw)))
        whole = add_ai_message_chunks(*self._chunks)
        # A list holds the provider's own blocks, such as signed reasoning, which it wants back.
        blocks = [block for block in whole.content if block] if isinstance(whole.content, list) else []
        message = AIMessage(
            content=blocks or str(self._text),
            additional_kwargs=whole.additional_kwargs,
            tool_calls=[{"id": call.id, "name": call.name, "args": call.arguments or {}} for call in calls],
        )
        # Servers report usage once, or as running totals, or input first and output last.
        usage = [chunk.usage_metadata for chunk in self._chunks if chunk.usage_metadata]
        return Completion(
            message=message,
            text=str(self._text),
            reasoning=str(self._reasoning),
            calls=calls,
            input_tokens=max((part["input_tokens"] for part in usage), default=0),
            output_tokens=max((part["output_tokens"] for part in usage), default=0),
            cut_off=self.finish_reason is None or self.finish_reason.lower() in _CUT_OFF,
        )


def _reasoning_in(chunk: AIMessageChunk) -> str:
    if isinstance(chunk.content, list):
        return "".join(b.get("reasoning", "") for b in chunk.content_blocks if b["type"] == "reasoning")
    values = (chunk.additional_kwargs.get(name) for name in REASONING_FIELDS)
    return next((value for value in values if isinstance(value, str)), "")
