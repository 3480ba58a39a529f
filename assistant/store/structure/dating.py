"""Reads a statement's date, with the days of the birthdays and anniversaries that the record holds."""

import re
from datetime import date, datetime
from functools import partial

from assistant.core.dates import Schedule, next_occurrence, starts_at
from assistant.core.dates.schedule import named_zone
from assistant.core.text import folded
from assistant.store.database import Database
from assistant.understand.dates import Purposes, Told, read_told

_OCCASION = re.compile(r"(?:'?s|的)? ?(?:wedding |结婚)?(?:(birthday|b-?day|生日)|(anniversary|纪念日))")
_LONGEST_MESSAGE = 1000
_PRONOUNS = ("his", "her", "their", "他", "她")


def told(database: Database, text: str, now: datetime, is_task: bool = False) -> Told:
    from assistant.understand.encoder import labels_of

    # The parser knows messages. The date of a page of text is the grammar's to find.
    parts = labels_of(text) if len(text) <= _LONGEST_MESSAGE else None
    return read_told(
        text, now, Purposes.of(parts) if parts else None, is_task, partial(_day_of, database, now)
    )


def _day_of(database: Database, now: datetime, words: str) -> date | None:
    """The next day of "mum's birthday" or 奶奶生日. "Her birthday" is the one last told."""
    if not (wanted := _OCCASION.search(words)):
        return None
    owner, zone = words[: wanted.start()].split(" ")[-1], named_zone(now)
    is_a_pronoun = words.split(" ")[0] in _PRONOUNS or owner in _PRONOUNS
    rows = database.rows(
        """SELECT text, about, "when", zone, repeats FROM memories
           WHERE status = 'active' AND repeats LIKE '%YEARLY%' ORDER BY said DESC, id DESC"""
    )
    for text, about, when, home, repeats in rows:
        found = _OCCASION.search(plain := folded(text).replace("’", "'"))
        if not found or found.lastindex != wanted.lastindex:
            continue
        named = plain[: found.start()].split(" ")[-1]
        is_theirs = named == owner or (not owner.isascii() and _ends_alike(named, owner))
        if is_theirs or (is_a_pronoun and named not in ("my", "我")) or f'"{owner}"' in folded(about):
            coming = next_occurrence(Schedule(when, None, home, repeats), now.date(), zone)
            return starts_at(coming, zone).date() if coming else None
    return None


def _ends_alike(one: str, other: str) -> bool:
    """Chinese has no spaces to tell where 奶奶 begins in 我奶奶 or 提醒我奶奶."""
    shorter, longer = sorted((name.rpartition("我")[2] or name[-1:] for name in (one, other)), key=len)
    return longer == shorter or (len(shorter) > 1 and longer.endswith(shorter))
