"""Words such as "tomorrow" and 上周, which mean another day when they are read later."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from assistant.core.dates.schedule import Schedule
from assistant.understand.dates.passage import Passage
from assistant.understand.dates.resolution import resolved
from assistant.understand.dates.slots import PINNING
from assistant.understand.dates.spans import date_phrases
from assistant.understand.dates.statements import mentions

_RELATIVE = (PINNING - {"year", "window"}) | {"step"}
_NO_ONE_DAY = frozenset({"every", "implied", "only", "within", "anchored", "year"})


@dataclass(frozen=True)
class Relative:
    schedule: Schedule
    part: str | None
    """Of the day, where no time is given."""
    start: int
    end: int


def read_relatives(text: str, said_at: datetime) -> Iterator[Relative]:
    passage = Passage(text)
    for mention in mentions(passage, date_phrases(passage), said_at):
        piece, slots = mention.piece, mention.piece.slots
        if not slots.keys() & _RELATIVE or slots.keys() & _NO_ONE_DAY:
            continue
        if "shift" in slots and (passage.mentions("habit", piece) or not mention.lean):
            continue  # "Feed it after two hours" counts from no day in particular.
        try:
            schedule = resolved(slots, piece.until, said_at, mention.lean)
        except (ValueError, OverflowError):
            continue
        part = None if "hour" in slots else slots.get("part")
        yield Relative(schedule, part, *passage.origin(piece.start, piece.end))
