"""One message and everything done to answer it."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from assistant.core.cards import Card
from assistant.core.dates import Schedule
from assistant.core.memory import Memory
from assistant.core.requests import AddTasks, Question, Request, Save
from assistant.core.steps import Call, Plan, Result, Step
from assistant.core.text import folded
from assistant.operations.tool import Caller
from assistant.operations.understanding import reading_of
from assistant.profile import Profile
from assistant.store.conversations import Conversation, Focus, PastTurn
from assistant.understand.dates import read_dates
from assistant.understand.overlap import clauses, words

_FIXED = ("undo", "more", "report", "clock", "brief", "changes", "revert", "was_a_question", "was_to_keep")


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
    has_a_model: bool = False
    has_gone_outside: bool = False
    """A tool has brought text from the web or another program."""
    also_seen: list[Memory] = field(default_factory=list)
    """Memories that reached the model or the answer by no tool."""
    cards: list[Card] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._whole = self.profile
        self.context = context = self.profile.context
        self.lang, self.now, self.say = context.lang, context.now(), context.say
        self.conversation = Conversation(self.profile.database, context.conversation)
        self.caller = Caller(
            self.profile, self.message, self._date_said, lambda: self.saved if self.mode == "model" else []
        )
        self.wording = self.caller.wording

    def hand_to(self, mode: Literal["model", "offline"]) -> None:
        """In a model's hands, the turn's tools and its history show nothing private."""
        self.mode, self.profile = mode, self._whole.for_a_model() if mode == "model" else self._whole
        self.caller = replace(self.caller, profile=self.profile)
        self.conversation = Conversation(self.profile.database, self.conversation.id)

    @cached_property
    def previous(self) -> PastTurn:
        """The conversation's last turn, or an empty one."""
        return next(iter(self.conversation.last_turns(1)), PastTurn(self.now))

    @cached_property
    def requests(self) -> list[Request]:
        return reading_of(self.profile, self.message, self.previous.focus.operation or "")

    @property
    def only_asks(self) -> bool:
        return not self.image and all(isinstance(request, Question) for request in self.requests)

    @property
    def is_one_statement(self) -> bool:
        is_told = isinstance(self.requests[0], Save | AddTasks)
        return is_told and not (self.requests[1:] or self.material or self.image)

    @property
    def is_fixed(self) -> bool:
        """A command with one right outcome, which goes round a model."""
        return self.requests[0].operation in _FIXED and not (self.requests[1:] or self.material or self.image)

    @property
    def in_hand(self) -> list[int]:
        """What "it" may mean: the memory just saved, or those just quoted."""
        return self.saved[-1:] or self.previous.saved[-1:] or self.previous.cited

    @property
    def list_in_hand(self) -> str | None:
        return self.focus.list_name or self.previous.focus.list_name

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

    def run(self, call: Call) -> Plan:
        """A plan of one call, whose result is the answer."""
        [result] = yield [call]
        return self.outcome(result)

    def quote(self, call: Call) -> Plan:
        [result] = yield [call]
        return self.quoting(result)

    def reply(self, key: str, /, **values: object) -> Plan:
        """A plan that only says something. Small talk does not end a subject."""
        yield from ()
        self.focus = replace(self.previous.focus, pending=None)
        return self.say(key, **values)

    def as_past(self) -> PastTurn:
        focus = replace(self.focus, operation=self.requests[-1].operation if self.status != "error" else None)
        return PastTurn(self.now, self.message, self.answer, self.saved, self.cited, focus)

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
