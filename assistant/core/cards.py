"""Typed replies: what an answer holds, for a front end to draw. These classes give the API's schema too."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, ClassVar, Literal

from assistant.core.memory import Memory
from assistant.core.structure import Flow


class Shape:
    """A dataclass whose fields are its JSON."""

    __pydantic_config__: ClassVar = Memory.__pydantic_config__

    def as_json(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in vars(self).items()}


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.as_json() if isinstance(value, Shape | Memory) else value


def memories_in(value: Any) -> Iterator[Memory]:
    """Every memory in a card or a list of cards, at any depth."""
    if isinstance(value, Memory):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from memories_in(each)
    elif is_dataclass(value):
        yield from memories_in([getattr(value, entry.name) for entry in fields(value)])


@dataclass(frozen=True, kw_only=True)
class ShownMemory(Memory):
    """A memory with the words to show it by."""

    shown: str
    """The text as it holds today: without a retired value, and with "tomorrow" as the day that it meant."""
    date: str
    """Its date in words, or empty."""

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"shown": self.shown, "date": self.date}


@dataclass(kw_only=True)
class SavedCard(Shape):
    """A memory was saved. Its `date`, `amounts`, `list` and `about` show how it was read."""

    type: Literal["saved"] = "saved"
    memory: ShownMemory
    is_new: bool
    """False if it was known already."""
    change: int
    """Reverting this takes the save back."""


@dataclass(kw_only=True)
class ChangeCard(Shape):
    """Memories that existed were changed."""

    type: Literal["change"] = "change"
    id: int
    at: str
    action: str
    message: str | None
    """The user's words, unless a command or a route made the change."""
    before: list[ShownMemory]
    after: list[ShownMemory]
    """The same memories in the same order, and then any that the change added."""


@dataclass(kw_only=True)
class QuestionOption(Shape):
    label: str
    reply: str
    """The conversation's next message, if this is chosen."""
    memory: ShownMemory | None = None


@dataclass(kw_only=True)
class QuestionCard(Shape):
    """The assistant waits for an answer. With no options, it wants words, such as a city."""

    type: Literal["question"] = "question"
    question: str
    options: list[QuestionOption]


@dataclass(kw_only=True)
class MemoriesCard(Shape):
    """What the answer cites, in its order."""

    type: Literal["memories"] = "memories"
    memories: list[ShownMemory]


@dataclass(kw_only=True)
class AgendaCard(Shape):
    type: Literal["agenda"] = "agenda"
    first: str
    last: str
    due: list[ShownMemory]
    """One entry for each occurrence, with that occurrence's date."""
    overdue: list[ShownMemory]
    undated: list[ShownMemory]


@dataclass(kw_only=True)
class ListEntry(Shape):
    text: str
    """One sentence may hold several items, so tick an item by this."""
    memory: ShownMemory


@dataclass(kw_only=True)
class ListCard(Shape):
    """What is open on a list."""

    type: Literal["list"] = "list"
    name: str
    items: list[ListEntry]
    change: int | None = None
    """If the message added items, reverting this takes them off."""


@dataclass(kw_only=True)
class TotalFigure(Shape):
    value: float
    unit: str | None
    count: int


@dataclass(kw_only=True)
class TotalGroup(Shape):
    name: str
    """A month, a topic or a person."""
    totals: list[TotalFigure]


@dataclass(kw_only=True)
class TotalCard(Shape):
    type: Literal["total"] = "total"
    text: str
    """The figures in words."""
    totals: list[TotalFigure]
    """One for each unit. In a balance, above zero means that they owe the user."""
    entries: list[Memory]
    groups: list[TotalGroup]
    unread: list[Memory]
    """These might count, but are not in the figures."""
    find: str | None
    flow: Flow | Literal["net"] | None


@dataclass(kw_only=True)
class PersonRelation(Shape):
    """Their wife is Lena."""

    relation: str
    person: str


@dataclass(kw_only=True)
class PersonRole(Shape):
    """They are the brother of me."""

    relation: str
    of: str


@dataclass(kw_only=True)
class PersonDetail(Shape):
    relation: str
    label: str
    """The relation in the reader's language."""
    value: str
    id: int
    """The memory that says so."""


@dataclass(kw_only=True)
class PersonCard(Shape):
    type: Literal["person"] = "person"
    name: str
    heading: str
    aliases: list[str]
    relations: list[PersonRelation]
    roles: list[PersonRole]
    details: list[PersonDetail]
    memories: list[ShownMemory]


@dataclass(kw_only=True)
class WeatherPlace(Shape):
    name: str
    latitude: float
    longitude: float
    id: int | None
    region: str | None
    country: str | None
    country_code: str | None
    timezone: str | None
    label: str


@dataclass(kw_only=True)
class WeatherDay(Shape):
    date: str
    code: int | None
    """The WMO's."""
    low: float | None
    high: float | None
    rain_chance: float | None
    precipitation: float | None
    wind: float | None
    uv_index: float | None
    conditions: str | None


@dataclass(kw_only=True)
class UsualWeather(Shape):
    first: str
    last: str
    years: int
    low: int
    high: int
    wet_share: float | None


@dataclass(kw_only=True)
class WeatherCard(Shape):
    """Each day asked for is in one of `days`, `past`, `missing` (no figures came) and `beyond` (too far)."""

    type: Literal["weather"] = "weather"
    place: WeatherPlace
    units: Literal["metric", "imperial"]
    days: list[WeatherDay]
    rain_expected: bool | None
    advice: list[str]
    past: list[str]
    missing: list[str]
    beyond: list[str]
    recorded: list[WeatherDay]
    usual: UsualWeather | None
    ask_from: str | None
    credit: str


Card = (
    SavedCard
    | ChangeCard
    | QuestionCard
    | MemoriesCard
    | AgendaCard
    | ListCard
    | TotalCard
    | PersonCard
    | WeatherCard
)
