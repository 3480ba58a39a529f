"""What a message can ask for. The parser makes these, and knows nothing of what is stored."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from assistant.core.structure import Amount

TO_DOS = "to-do"
"""The to-dos' name, where they are spoken of as a list."""


@dataclass(frozen=True)
class Ref:
    """How a request names a memory: by id, by words and perhaps its day, or not at all."""

    words: str = ""
    days: str = ""
    ids: tuple[int, ...] = ()

    @property
    def is_implied(self) -> bool:
        """It means whatever the conversation has in hand."""
        return not (self.words or self.days or self.ids)


@dataclass(frozen=True, kw_only=True)
class Request:
    operation: str
    """One of the parser's labels, or the name of a fixed command."""
    text: str
    """The user's words for this request."""
    confidence: float = 1.0
    is_sure: bool = True
    """If not, nothing that is stored may be changed without a yes."""
    ref: Ref = field(default_factory=Ref)

    def as_json(self) -> dict[str, Any]:
        values = asdict(self) | {"confidence": round(self.confidence, 3)}
        if isinstance(self, Telling):
            values["amounts"] = [amount.as_json() for amount in self.amounts]
        return values


@dataclass(frozen=True, kw_only=True)
class Telling(Request):
    """A request that tells something, whose words are kept whatever else it does."""

    amounts: tuple[Amount, ...] = ()
    unsure_sum: str = ""
    """A figure that may be money spent or earned, and was left out of the amounts."""
    says_more: bool = False
    """It holds news beside the change that it asks for."""
    may_be_keywords: bool = False
    """It is a few bare words, such as "van insurer", which may be a search."""


@dataclass(frozen=True, kw_only=True)
class Save(Telling):
    fact: str
    """The text without framing such as "remember that"."""
    bought: tuple[str, ...] = ()
    """What it paid for, which may be on a list."""
    may_move: bool = False
    """It could be a new date for a plan that is stored."""


@dataclass(frozen=True)
class Task:
    text: str
    when: str = ""
    """Words for its date, if they are not in its own text."""


@dataclass(frozen=True, kw_only=True)
class AddTasks(Telling):
    tasks: tuple[Task, ...]


@dataclass(frozen=True, kw_only=True)
class Complete(Telling):
    """Only the store knows whether these are on a list, among the to-dos, or neither."""

    items: tuple[str, ...] = ()
    list: str = ""


@dataclass(frozen=True, kw_only=True)
class Reschedule(Telling):
    """`move`, `cancel`, `end`, `snooze`, `silence` or `remind`."""

    when: str = ""
    task: str = ""
    """What to be reminded of before the plan, if not of the plan itself."""
    is_for_good: bool = False
    """Of something that repeats, it means the rule and not one occurrence."""


@dataclass(frozen=True, kw_only=True)
class Revise(Telling):
    """`revise` says that something has changed, and `correct` that it was told wrongly."""

    new: str = ""
    old: str = ""
    detail: str | None = None
    """What kind of value the new one is, such as `medicine`."""
    counts_as: Literal["spent", "earned", "uncounted"] | None = None


@dataclass(frozen=True, kw_only=True)
class Repay(Telling):
    """The ledger gives its direction and, for a share, its sum."""

    party: str = ""
    share: float | None = None


@dataclass(frozen=True, kw_only=True)
class Forget(Request):
    everything: bool = False


@dataclass(frozen=True, kw_only=True)
class MarkPrivate(Request):
    private: bool


@dataclass(frozen=True, kw_only=True)
class ChangeList(Request):
    """`list_add`, `list_remove` or `list_clear`."""

    list: str = ""
    items: tuple[str, ...] = ()
    are_done: bool = False
    is_shopping: bool = False
    """With no list named, it tells of something to buy, and so does not mean the list in hand."""


@dataclass(frozen=True, kw_only=True)
class Question(Request):
    """`recall`, `agenda`, `weather`, `brief` or `review`, and the base of the other questions."""

    question: str
    """The text without framing such as "do you know"."""
    when: str = ""
    person: str = ""
    follows_up: bool = False
    scope: Literal["all", "card", "former", "packing"] | None = None
    may_tell: bool = False
    """It could be a note, so the user is offered a save if nothing answers it."""


@dataclass(frozen=True, kw_only=True)
class ShowList(Question):
    list: str = ""
    items: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class AskTotal(Question):
    topic: str = ""
    flow: str | None = None
    find: str | None = None


@dataclass(frozen=True, kw_only=True)
class AskTime(Question):
    ask: str
    until: str = ""
    unit: str | None = None
