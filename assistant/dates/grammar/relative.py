"""Words such as "tomorrow" and 上周, which mean another day when they are read later."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from assistant.dates.grammar.passage import Passage
from assistant.dates.grammar.resolution import resolved
from assistant.dates.grammar.slots import PINNING
from assistant.dates.grammar.spans import is_date, phrases
from assistant.dates.grammar.statements import mentions
from assistant.dates.schedule import Schedule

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
    for mention in mentions(passage, [piece for piece in phrases(passage) if is_date(piece)], said_at):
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
