"""A tool call, its result, and a question that holds calls back until the user answers."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from assistant.core.memory import Memory

if TYPE_CHECKING:
    from assistant.core.cards import Card

T = TypeVar("T")


@dataclass(frozen=True)
class Call:
    """A planner's wish to run a tool. With a `refusal`, that is its result and the tool is not run."""

    tool: str
    input: dict[str, Any]
    thought: str = ""
    refusal: str | None = None
    tokens: tuple[int, int] = (0, 0)
    """Input and output of the model call that asked for it."""
    approved: bool = False
    """The user has said yes to it. A model gives only `input`, so it cannot set this."""


@dataclass(frozen=True)
class Option:
    calls: list[Call]
    memory_id: int | None = None
    """The memory by which the user may name this option."""


@dataclass(frozen=True)
class Pending:
    """A question for the user. One option needs a yes, several a choice, and none the home city."""

    question: str
    options: list[Option] = field(default_factory=list)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        options = [
            Option([Call(**call) for call in option["calls"]], option["memory_id"])
            for option in values["options"]
        ]
        return cls(values["question"], options)


@dataclass(frozen=True)
class Result(Generic[T]):
    text: str
    value: T | None = None
    """What the text was made from, such as a weather report."""
    failed: bool = False
    declined: bool = False
    """It failed only because the user said no."""
    pending: Pending | None = None
    """It did nothing, and waits for the user's answer to this."""
    shown: list[Memory] = field(default_factory=list)
    """The memories that the text quotes."""
    written: list[Memory] = field(default_factory=list)
    more: Call | None = None
    """The text is one page of more, and this call gives the next."""
    hint: str = ""
    """What a model might do next."""
    cards: "list[Card]" = field(default_factory=list)
    """What it read, for a front end to draw. Cards for what it wrote come from the record of changes."""

    @property
    def for_a_model(self) -> str:
        return f"{self.text}\n{self.hint}".rstrip()


@dataclass(frozen=True)
class Step:
    call: Call
    result: Result[Any]
    seconds: float

    def as_json(self) -> dict[str, Any]:
        call = self.call
        shown = {"thought": call.thought, "tool": call.tool, "input": call.input, "output": self.result.text}
        return shown | {"seconds": round(self.seconds, 3)}


Steps = Generator[list[Call], list[Result[Any]], T]
"""Yields the calls to run next, and receives their results."""
Plan = Steps[str]
"""Steps that end in the answer."""
