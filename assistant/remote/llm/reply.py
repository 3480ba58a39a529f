"""Puts a streamed reply together, taking nothing in it on trust."""

import json
import math
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import add_ai_message_chunks

from assistant.core.catalogue import Phrase
from assistant.core.resources import table
from assistant.core.text import well_formed
from assistant.remote.llm.pieces import CallPiece, Function, ReplyPiece
from assistant.remote.llm.reasoning_tags import Listener, TagReader, TextCollector

CALL_EXTRAS = "call_extras"
"""The key in a message's `additional_kwargs` for each call's `extra_content`, by id."""
_STREAMED_DETAILS = {"reasoning.text": "text", "reasoning.summary": "summary"}


@dataclass(frozen=True)
class ModelCall:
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
    calls: list[ModelCall]
    input_tokens: int
    output_tokens: int
    cut_off: bool
    warnings: list[Phrase] = field(default_factory=list)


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


@dataclass
class _PartialCall:
    id: str | None = None
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    extra: dict[str, Any] | None = None
    parsed: int = 0

    def is_followed_by(self, call_id: str | None, function: Function) -> bool:
        """Whether the piece opens another call. Some servers give all calls one index, or none."""
        if not (function.name and self.name):
            return False
        if function.name != self.name or (call_id and call_id != self.id):
            return True
        # Other servers repeat the name with every piece. Parsing again only as the text doubles is linear.
        meet = self.pieces and self.pieces[-1].rstrip()[-1:] + (function.arguments or "").lstrip()[:1] == "}{"
        if not meet or len(self.pieces) < 2 * self.parsed:
            return False
        self.parsed = len(self.pieces)
        return strict_arguments("".join(self.pieces)) is not None


class PartialReply:
    """A reply while it arrives. `on_void` and `quoted` are `TagReader`'s."""

    def __init__(
        self,
        on_text: Listener | None = None,
        on_reasoning: Listener | None = None,
        on_void: Callable[[], None] = lambda: None,
        quoted: bool = False,
    ) -> None:
        self._text, self._reasoning = TextCollector(on_text), TextCollector(on_reasoning)
        self._content = TagReader(self._text, self._reasoning, on_void, quoted)
        self._pieces: list[ReplyPiece] = []
        self._calls: list[_PartialCall] = []
        self._latest: dict[int | None, _PartialCall] = {}
        self.finish_reason: str | None = None

    def ended(self, kind: str) -> bool:
        """Whether the finish reason is of this kind in `data/model_replies.toml`."""
        return (self.finish_reason or "").lower() in table("data/model_replies.toml")["finish"][kind]

    def add(self, piece: ReplyPiece) -> None:
        self._pieces.append(piece)
        self._reasoning.add(piece.reasoning)
        self._content.add(piece.text)
        for call in piece.calls:
            self._add_to_call(call)
        # A gateway may close with "stop" after passing on the provider's own reason.
        if piece.finish_reason and (self.finish_reason is None or self.ended("whole")):
            self.finish_reason = piece.finish_reason

    def _add_to_call(self, piece: CallPiece) -> None:
        call, function = self._latest.get(piece.index), piece.function or Function()
        if call is None and not (function.name or function.arguments) and self._calls:
            call = self._calls[-1]  # A signature may come alone, and without an index.
        elif call is None or call.is_followed_by(piece.id, function):
            call = self._latest[piece.index] = _PartialCall()
            self._calls.append(call)
        call.id, call.name = call.id or piece.id, call.name or function.name or ""
        call.extra = call.extra or piece.extra_content
        if function.arguments:
            call.pieces.append(function.arguments)

    def finish(self, used_ids: set[str]) -> Completion:
        """`used_ids` are those of the calls already in the conversation."""
        self._content.flush()
        is_whole, taken = self.ended("whole"), set(used_ids)
        calls: list[ModelCall] = []
        for partial in self._calls:
            call_id, raw = well_formed(partial.id or ""), "".join(partial.pieces)
            if not call_id or call_id in taken:
                call_id = f"call_{uuid.uuid4().hex[:24]}"
            taken.add(call_id)
            # In a reply that was stopped, no arguments may mean that they had yet to come.
            arguments = strict_arguments(raw) if is_whole or raw.strip() else None
            calls.append(
                ModelCall(call_id, well_formed(partial.name) or "unnamed", arguments, well_formed(raw))
            )
        natives = [piece.native for piece in self._pieces if piece.native]
        blocks, extras = _native_parts(natives) if natives else ([], self._extras(calls))
        # LangChain's packages report increments. Servers report usage once, or as running totals.
        total = sum if natives else max
        return Completion(
            message=AIMessage(
                content=blocks or str(self._text),
                additional_kwargs=extras,
                tool_calls=[
                    {"id": call.id, "name": call.name, "args": call.arguments or {}} for call in calls
                ],
            ),
            text=str(self._text),
            reasoning=str(self._reasoning),
            calls=calls,
            input_tokens=total([0, *(piece.tokens[0] for piece in self._pieces)]),
            output_tokens=total([0, *(piece.tokens[1] for piece in self._pieces)]),
            cut_off=not is_whole,
        )

    def _extras(self, calls: list[ModelCall]) -> dict[str, Any]:
        """What the server wants back with the message."""
        reasoned = [piece for piece in self._pieces if piece.reasoning_field]
        extras: dict[str | None, Any] = {
            "reasoning_details": _joined([detail for piece in self._pieces for detail in piece.details]),
            CALL_EXTRAS: {c.id: part.extra for c, part in zip(calls, self._calls, strict=True) if part.extra},
        }
        if reasoned:
            extras[reasoned[0].reasoning_field] = "".join(piece.reasoning for piece in reasoned)
        sendable = well_formed(json.dumps(extras, ensure_ascii=False))
        return {name: value for name, value in json.loads(sendable, parse_constant=str).items() if value}


def _native_parts(chunks: list[AIMessageChunk]) -> tuple[list[Any], dict[str, Any]]:
    """A list holds the provider's own blocks, such as signed reasoning, which it wants back."""
    whole = add_ai_message_chunks(*chunks)
    blocks = list(filter(None, whole.content)) if isinstance(whole.content, list) else []
    return blocks, whole.additional_kwargs


def _joined(fragments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A signature covers a whole block's text, so the block's fragments must go back as one."""
    blocks: list[tuple[dict[str, Any], list[str]]] = []
    for fragment in fragments:
        name = _STREAMED_DETAILS.get(str(fragment.get("type")))
        last = blocks[-1][0] if blocks else {}
        is_same = all(last.get(key) == fragment.get(key) for key in ("type", "index"))
        if not (name and is_same) or last.get("signature"):
            blocks.append((dict(fragment), []))
        blocks[-1][0].update({key: value for key, value in fragment.items() if value})
        if name:
            blocks[-1][1].append(str(fragment.get(name) or ""))
    return [
        block | {_STREAMED_DETAILS[block["type"]]: "".join(texts)} if texts else block
        for block, texts in blocks
    ]
