"""One message and everything done to answer it, as plain data. Drawing it is somebody else's job."""

from collections.abc import Generator
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from assistant.agent.intents import ASKING, Intent, Request, understand
from assistant.catalogue import Language, Phrase, say
from assistant.memory.model import Memory


@dataclass
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def count(self, input_tokens: int, output_tokens: int) -> None:
        self.model_calls += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens


@dataclass(frozen=True)
class Call:
    """A planner's wish to run a tool. With a `refusal`, that is its result and the tool is not run."""

    tool: str
    input: dict[str, Any]
    thought: str
    refusal: str | None = None
    tokens: tuple[int, int] = (0, 0)
    """Input and output of the model call that asked for it."""


@dataclass(frozen=True)
class Result:
    text: str
    failed: bool = False
    declined: bool = False
    """It failed only because the user said no."""
    shown: list[Memory] = field(default_factory=list)
    """The memories that the text quotes."""
    written: list[Memory] = field(default_factory=list)
    value: Any = None
    """What the text was made from, such as a weather report."""
    hint: str = ""
    """What a model might do next."""

    @property
    def for_a_model(self) -> str:
        return f"{self.text}\n{self.hint}".rstrip()


@dataclass(frozen=True)
class Step:
    call: Call
    result: Result
    seconds: float

    def as_json(self) -> dict[str, Any]:
        call = self.call
        shown = {"thought": call.thought, "tool": call.tool, "input": call.input, "output": self.result.text}
        return shown | {"seconds": round(self.seconds, 3)}


Plan = Generator[list[Call], list[Result], str]
"""Yields the calls to run next, receives their results, and returns the answer."""


class Audience:
    """Whoever follows a turn. This one sees nothing and cannot be asked."""

    can_be_asked = False

    def confirm(self, question: str) -> bool:
        return False

    def ask(self, question: str) -> str:
        return ""

    def on_call(self, call: Call) -> None: ...

    def on_step(self, step: Step) -> None: ...

    def on_reasoning(self, piece: str) -> None: ...

    def on_text(self, piece: str) -> None:
        """A piece of what may be the answer. A call or a retry voids the pieces so far."""

    def on_retry(self, why: Phrase) -> None: ...


@dataclass
class Focus:
    """What the next message may lean on."""

    topic: str | None = None  # question, agenda or weather
    query: str | None = None
    place: str | None = None
    days: tuple[str, str] | None = None
    awaiting: str | None = None  # what the answer asked for: replace, done, cancel, forget, save or city
    choices: list[int] = field(default_factory=list)


@dataclass
class Turn:
    message: str
    lang: Language
    now: datetime
    material: str = ""
    image: dict[str, Any] | None = None
    answer: str = ""
    status: Literal["ok", "stopped", "error"] = "ok"
    mode: Literal["model", "offline"] = "offline"
    conversation: int | None = None
    cited: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    focus: Focus = field(default_factory=Focus)
    also_seen: list[Memory] = field(default_factory=list)
    """Memories that reached the model or the answer by no tool."""

    @cached_property
    def requests(self) -> list[Request]:
        return understand(self.message, self.now)

    @property
    def only_asks(self) -> bool:
        return not self.image and all(request.intent in ASKING for request in self.requests)

    @property
    def is_one_statement(self) -> bool:
        intents = [request.intent for request in self.requests]
        return intents in ([Intent.statement], [Intent.todo]) and not (self.material or self.image)

    @property
    def saved(self) -> list[int]:
        return list(dict.fromkeys(memory.id for step in self.steps for memory in step.result.written))

    @property
    def seen(self) -> list[Memory]:
        found = (m for step in self.steps for m in (*step.result.written, *step.result.shown))
        return list({memory.id: memory for memory in (*found, *self.also_seen)}.values())

    def say(self, key: str, /, **values: object) -> str:
        return say(self.lang, key, **values)

    def outcome(self, result: Result) -> str:
        """The result's text as the answer. If the tool failed, so has the turn."""
        if result.failed and not result.declined:
            self.status = "error"
        return result.text

    def as_json(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "status": self.status,
            "mode": self.mode,
            "conversation": self.conversation,
            "saved": self.saved,
            "cited": list(dict.fromkeys(self.cited)),
            "warnings": self.warnings,
            "steps": [step.as_json() for step in self.steps],
            "usage": asdict(self.usage),
        }
