"""One piece of a streamed reply, in the same form whoever sent it."""

from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk
from pydantic import BaseModel, Field

REASONING_FIELDS = ("reasoning_content", "reasoning")
_FINISH_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason")


class Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class CallPiece(BaseModel):
    index: int | None = None
    id: str | None = None
    function: Function | None = None
    extra_content: dict[str, Any] | None = None
    """Gemini's signature of the thought behind the call, which it wants back."""


@dataclass(frozen=True)
class ReplyPiece:
    text: str = ""
    reasoning: str = ""
    reasoning_field: str | None = None
    """Where the reasoning goes when it is sent back."""
    details: list[dict[str, Any]] = field(default_factory=list)
    """Fragments of OpenRouter's signed reasoning."""
    calls: list[CallPiece] = field(default_factory=list)
    finish_reason: str | None = None
    tokens: tuple[int, int] = (0, 0)
    native: AIMessageChunk | None = None
    """What a provider's own package made of it, which only that package can send back."""


class _Block(BaseModel):
    """Mistral's content is a list of these."""

    text: str = ""
    thinking: "list[_Block] | str" = ""

    @property
    def thought(self) -> str:
        return self.thinking if isinstance(self.thinking, str) else "".join(b.text for b in self.thinking)


class _Delta(BaseModel):
    content: str | list[_Block] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, Any]] | None = None
    tool_calls: list[CallPiece] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _ReportedUsage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=2**40)
    completion_tokens: int | None = Field(default=None, ge=0, lt=2**40)


class _Event(BaseModel):
    choices: list[_Choice] | None = None
    usage: _ReportedUsage | None = None


def from_event(data: object) -> ReplyPiece:
    """From an event of OpenAI's protocol. Raises ValueError for one of another shape."""
    event = _Event.model_validate(data)
    choice, usage = (event.choices or [_Choice()])[0], event.usage or _ReportedUsage()
    delta = choice.delta or _Delta()
    blocks = delta.content if isinstance(delta.content, list) else []
    # Some servers send the same words in both fields.
    name = next((name for name in REASONING_FIELDS if getattr(delta, name)), None)
    text = delta.content if isinstance(delta.content, str) else "".join(block.text for block in blocks)
    return ReplyPiece(
        text=text or delta.refusal or "",
        reasoning=getattr(delta, name) if name else "".join(block.thought for block in blocks),
        reasoning_field=name,
        details=delta.reasoning_details or [],
        calls=delta.tool_calls or [],
        finish_reason="refusal" if delta.refusal else choice.finish_reason,
        tokens=(usage.prompt_tokens or 0, usage.completion_tokens or 0),
    )


def from_message(message: AIMessage) -> ReplyPiece:
    """From a provider's own LangChain package. One that cannot stream yields its whole message."""
    if not isinstance(chunk := message, AIMessageChunk):
        fields = message.model_dump(exclude={"type"})
        if not any(map(message.response_metadata.get, _FINISH_FIELDS)):
            fields["response_metadata"]["finish_reason"] = "stop"
        chunk = AIMessageChunk(**fields)
    if isinstance(chunk.content, list):
        reasoning = "".join(b.get("reasoning", "") for b in chunk.content_blocks if b["type"] == "reasoning")
    else:
        values = map(chunk.additional_kwargs.get, REASONING_FIELDS)
        reasoning = next((value for value in values if isinstance(value, str)), "")
    usage = chunk.usage_metadata
    return ReplyPiece(
        text=chunk.text,
        reasoning=reasoning,
        calls=[
            CallPiece(index=c["index"], id=c["id"], function=Function(name=c["name"], arguments=c["args"]))
            for c in chunk.tool_call_chunks
        ],
        finish_reason=next(map(str, filter(None, map(chunk.response_metadata.get, _FINISH_FIELDS))), None),
        tokens=(usage["input_tokens"], usage["output_tokens"]) if usage else (0, 0),
        native=chunk,
    )
