"""Small questions about wording that both planners ask. The templates are in `data/language/cues.toml`."""

import re
from functools import cache

from assistant.core.resources import table
from assistant.core.text import folded, has_han
from assistant.understand import templates
from assistant.understand.dates import date_places
from assistant.understand.terms import WORDS, terms

_POSITIONS = ("first", "second", "third")


def says(cue: str, text: str) -> bool:
    return templates.shows(f"cues.{cue}", text)


def without(cue: str, text: str) -> str:
    return " ".join(templates.split(f"cues.{cue}", folded(text)))


def speaks_of_oneself(text: str) -> bool:
    return re.search(r"(?i)\b(?:i|my|we)\b|我", text) is not None


def position_named(text: str) -> int | None:
    """0 for "the first one", and so on."""
    return next((position for position, cue in enumerate(_POSITIONS) if says(cue, text)), None)


def clauses(text: str) -> list[str]:
    lines = folded(text).splitlines()
    return [part for line in lines for part in templates.split("cues.clause_break", line) if part]


def places_in(text: str) -> list[str]:
    """Such as "at Black Rock": capitals after a word of place, which are no date."""
    dates = date_places(text, is_sure=True)
    found = re.finditer(r"\b(?:at|in|to) (?:the )?[A-Z][\w']+(?: [A-Z][\w']+)*", text)
    return [each[0] for each in found if not any(a < each.end() and each.start() < b for a, b in dates)]


def words(text: str) -> set[str]:
    """The terms that are long enough to mean something by themselves."""
    return {
        term for term in terms(text) if len(term) > 2 or term.isdigit() or (len(term) == 2 and has_han(term))
    }


def share_in(part: str, whole: str) -> float:
    """How much of `part`'s wording `whole` holds, from 0 to 1."""
    wanted = words(part)
    return len(wanted & words(whole)) / len(wanted) if wanted else 0.0


def naming_terms(text: str, every: bool = False) -> set[str]:
    """The stems and Chinese characters that could name something. With `every`, the vague ones too."""
    text = folded(text) if every else " ".join(templates.split("cues.vague", folded(text)))
    found = (term for term in terms(text) if len(term) == 1 or not has_han(term))
    return {term for term in found if every or term not in _slight()}


@cache
def _slight() -> frozenset[str]:
    listed = table(WORDS)["stop"].split()
    return frozenset(term for word in listed if word.isascii() or len(word) == 1 for term in terms(word))
