"""What is asked of the amounts, and the arithmetic that answers it. It is decimal, and never across units."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from assistant.core.dates import Period
from assistant.core.memory import Memory
from assistant.core.structure import Flow
from assistant.store.structure.amounts import AmountEntry
from assistant.understand.reader.quantities import words_table

Find = Literal["sum", "balance", "count", "average", "latest", "change", "highest", "lowest", "fastest"]
By = Literal["month", "topic", "tag"]
Direction = Literal[Flow, "net"]


@dataclass(frozen=True)
class Query:
    """What is left out follows from the entries: a topic that is only measured gives its latest value."""

    topic: str = ""
    person: str = ""
    """With no topic and no flow, the balance with them or, if there are no loans, what went each way."""
    period: Period | None = None
    find: Find | None = None
    flow: Direction | None = None
    """For a balance, `lent` keeps only those who owe the user, and `borrowed` those whom the user owes.

    `net` is income less spending or, with a person, what went each way.
    """
    unit: str | None = None
    """A unit or a dimension, such as `distance`. For a count, `times` or `days` counts occasions."""
    by: By | None = None
    tag: str = ""


@dataclass(frozen=True)
class Figure:
    value: Decimal
    unit: str | None
    count: int


@dataclass
class Totals:
    query: Query
    """With `find` and `flow` settled, and only those words of the topic that were found."""
    figures: list[Figure] = field(default_factory=list)
    entries: list[AmountEntry] = field(default_factory=list)
    groups: dict[str, list[Figure]] = field(default_factory=dict)
    """By month, topic or tag; else by person for balances, and as `earned` and `spent` for a net sum."""
    unread: list[Memory] = field(default_factory=list)
    """They might count, but no amount could be read from them."""
    unmatched: str = ""
    """Words of the topic that no entry has."""


def in_common_units(entries: list[AmountEntry]) -> list[AmountEntry]:
    """Minutes beside hours, or metres beside kilometres, take the smaller unit. Only exact scales convert."""
    used = {entry.unit for entry in entries}
    for scale in words_table()["scales"].values():
        if len(present := used & scale.keys()) > 1:
            unit = min(present, key=scale.__getitem__)
            entries = [
                e._replace(value=e.value * scale[e.unit] / scale[unit], unit=unit) if e.unit in present else e
                for e in entries
            ]
    return entries


def grouped(
    entries: Iterable[AmountEntry], key: Callable[[AmountEntry], str]
) -> dict[str, list[AmountEntry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def worked_out(find: Find, entries: list[AmountEntry]) -> tuple[list[Figure], list[AmountEntry]]:
    """A figure for each unit, the most used first, and the entries that they rest on."""
    figures, used = [], []
    for alike in sorted(grouped(entries, lambda entry: entry.unit or "").values(), key=len, reverse=True):
        if find in ("highest", "lowest", "fastest"):
            alike = [(max if find == "highest" else min)(alike, key=lambda entry: entry.value)]
        elif find == "latest":
            if alike[-1] is not entries[-1]:
                continue
            alike = alike[-1:]
        value = sum((entry.value for entry in alike), Decimal(0))
        if find == "change":
            alike = alike[:1] + alike[1:][-1:]
            value = alike[-1].value - alike[0].value
        elif find == "average":
            value = round(value / len(alike), 2)
        figures.append(Figure(value, alike[0].unit, len(alike)))
        used += alike
    return figures, entries if len(used) == len(entries) else used
