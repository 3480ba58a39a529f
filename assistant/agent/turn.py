"""One message and everything done to answer it."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

from assistant.core.cards import Card
from assistant.core.dates import Schedule
from assistant.core.memory import Memory
from assistant.core.steps import Plan, Result, Step
from assistant.core.text import folded
from assistant.operations.tool import Caller
from assistant.profile import Profile
from assistant.store import lessons
from assistant.store.conversations import Conversation, Focus, PastTurn
from assistant.understand.dates import read_dates
from assistant.understand.intents import ASKING, Intent, Request, understand
from assistant.understand.overlap import clauses, words


@dataclass
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def count(self, input_tokens: int, output_tokens: int) -> None:
        self.model_calls += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens


@dataclass
class Turn:
    profile: Profile
    message: str
    material: str = ""
    image: dict[str, Any] | None = None
    answer: str = ""
    status: Literal["ok", "stopped", "error"] = "ok"
    mode: Literal["model", "offline"] = "offline"
    cited: list[int] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    focus: Focus = field(default_factory=Focus)
    is_exact: bool = False
    """An exact operation answered, so the model was not asked."""
    has_gone_outside: bool = False
    """A tool has brought text from the web or another program."""
    also_seen: list[Memory] = field(default_factory=list)
    """Memories that reached the model or the answer by no tool."""
    cards: list[Card] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.context = context = self.profile.context
        self.lang, self.now, self.say = context.lang, context.now(), context.say
        self.conversation = Conversation(self.profile.database, context.conversation)
        self.caller = Caller(
            self.profile, self.message, self._date_said, lambda: self.saved if self.mode == "model" else []
        )
        self.wording = self.caller.wording

    @cached_property
    def previous(self) -> PastTurn:
        """The conversation's last turn, or an empty one."""
        return next(iter(self.conversation.last_turns(1)), PastTurn(self.now))

    @cached_property
    def requests(self) -> list[Request]:
        return understand(self.message, self.now, partial(lessons.taught, self.profile.database))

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

    @property
    def warnings(self) -> list[str]:
        return self.context.warned()

    def outcome(self, result: Result[Any]) -> str:
        """The result's text as the answer. If the tool failed, so has the turn."""
        if result.pending and self.context.audience.will_reply:
            return result.pending.question
        if result.failed and not result.declined:
            self.status = "error"
        return result.text

    def quoting(self, result: Result[Any]) -> str:
        """Likewise, for an answer that draws on every memory in the result."""
        self.cited += [memory.id for memory in result.shown]
        self.focus.more = result.more
        return self.outcome(result)

    def reply(self, key: str, /, **values: object) -> Plan:
        """A plan that only says something. Small talk does not end a subject."""
        yield from ()
        self.focus = replace(self.previous.focus, pending=None)
        return self.say(key, **values)

    def as_past(self) -> PastTurn:
        return PastTurn(self.now, self.message, self.answer, self.saved, self.cited, self.focus)

    def as_json(self) -> dict[str, Any]:
        pending = self.focus.pending
        return {
            "answer": self.answer,
            "status": self.status,
            "mode": self.mode,
            "conversation": self.conversation.id,
            "saved": self.saved,
            "cited": list(dict.fromkeys(self.cited)),
            "warnings": self.warnings,
            "steps": [step.as_json() for step in self.steps],
            "cards": [card.as_json() for card in self.cards],
            "usage": asdict(self.usage),
            "pending": pending.question if pending else None,
        }

    def _date_said(self, fact: str) -> Schedule | None:
        """The date in a message that holds one fact and one date. Models drop and miscount dates."""
        readings = (
            read_dates(self.message, self.now) if self.mode == "model" and self.is_one_statement else []
        )
        if len(readings) != 1:
            return None
        # A model may find a second fact in the message, in a clause that the date has no part in.
        date_words = folded(self.message[readings[0].start : readings[0].end])
        shared = {clause: words(clause) & words(fact) for clause in clauses(self.message)}
        with_date = [common for clause, common in shared.items() if date_words in clause]
        if with_date and not any(with_date) and any(shared.values()):
            return None
        return readings[0].schedule
