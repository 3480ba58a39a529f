"""Reads what a query seeks: its terms and their weights, exact wording, people and days."""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from assistant.core.resources import table
from assistant.core.text import HAN, folded, has_han, well_formed
from assistant.search.days import DaysAsked
from assistant.store import keywords, lookups
from assistant.store.database import Database
from assistant.understand import terms
from assistant.understand.dates import read_period

END_LENGTH = 500
"""Of a long query only the two ends are read, which is where people put the question."""
MOST_TERMS = 120
MOST_GROUPS = 6

FAINT = 0.1
"""The weight of a word such as "the", where a word that only one memory holds weighs 1."""
PAIR = 0.3
"""What two Chinese characters add by standing together, having each counted already."""
AKIN = 0.75
"""The share of a word's weight that another for much the same thing gets."""
SMALLEST_STORE = 200
"""Rarity is judged as if this many more memories were there, since a few prove nothing."""
RARITY_POWER = 0.75
"""Below 1, so that one rare word does not outweigh all the others."""

_QUOTED = re.compile('"([^"]+)"|“([^“”]+)”|「([^「」]+)」|《([^《》]+)》')
_CODE = re.compile(r"[a-z\d]+(?:[-_./@:+][a-z\d]+)*")
_PIECES = re.compile(f"[{HAN}]|\\d+|[^\\W\\d_{HAN}]+")


@dataclass(frozen=True)
class StandIns:
    """Terms any one of which may take the place of some of the query's own."""

    replaced: frozenset[str]
    weights: dict[str, float]


@dataclass(frozen=True)
class SearchQuery:
    text: str
    weights: dict[str, float]
    """What a match of each term is worth."""
    stand_ins: tuple[StandIns, ...]
    sought: dict[str, int]
    """The terms and marks by which to look for memories, with how many hold each."""
    names: frozenset[str]
    """The terms that name a speaker."""
    exact: tuple[str, ...]
    """Identifiers and quoted phrases, as `spelled` gives them."""
    subject: frozenset[str]
    """The terms of its telling words, apart from those for days."""
    days: DaysAsked | None
    is_only_days: bool
    """Whether it asks for nothing but a period, as "what did I note last week?" does."""
    asks_when: bool
    asks_amount: bool


def read_query(database: Database, text: str, now: datetime) -> SearchQuery:
    text = well_formed(text.strip())
    if len(text) > 2 * END_LENGTH:
        text = f"{text[:END_LENGTH]} {text[-END_LENGTH:]}"
    days, date_words, rest = _dated(text, now)
    every = terms.terms(word_pattern("asking").sub(" ", folded(text))) or terms.terms(text)
    subject, dates = telling_terms(rest), telling_terms(word_pattern("relative").sub(" ", date_words))
    # With nothing else to go by, as in "The Who", even the faintest words must serve.
    telling = subject + dates if subject or days else every
    telling = sorted(dict.fromkeys(telling), key=len, reverse=True)[:MOST_TERMS]
    akin = _akin(rest)

    held = keywords.holders(database, [*telling, *(term for _, others in akin for term in others)])
    marks = keywords.holders(database, map(keywords.spoken_by, telling))
    total = lookups.count(database)
    # A speaker's name belongs to all that they say, so it is no rarer than that.
    rarity = {term: _rarity(held[term] + marks.get(keywords.spoken_by(term), 0), total) for term in held}
    weights = {term: FAINT * _share(term) for term in every[:MOST_TERMS]}
    weights |= {term: rarity[term] * _share(term) for term in telling}
    # Divided so, a match of a long query counts for more than one of a short query, but not in proportion.
    scale = math.sqrt(sum(weights.values()) or 1)
    weights = {term: weight / scale for term, weight in weights.items()}
    return SearchQuery(
        text=text,
        weights=weights,
        stand_ins=tuple(
            StandIns(
                asked, {term: AKIN * rarity[term] * sum(weights.get(t, 0) for t in asked) for term in others}
            )
            for asked, others in akin
        ),
        sought=held | {mark: count for mark, count in marks.items() if count},
        names=frozenset(term for term in telling if marks[keywords.spoken_by(term)]),
        exact=_exact(folded(text), rest),
        subject=frozenset(subject[:MOST_TERMS]),
        days=days,
        # "Christmas" or "2019" on its own is a keyword first.
        is_only_days=bool(days and not subject and (not dates or spelled(rest).strip())),
        asks_when=bool(word_pattern("asking_when").search(rest)),
        asks_amount=bool(word_pattern("asking_amount").search(rest)),
    )


def spelled(text: str) -> str:
    """Folded text without its punctuation, in a form in which `in` finds only whole words and numbers."""
    return f" {' '.join(_PIECES.findall(text))} "


def holds_amount(text: str) -> bool:
    return any(map(str.isdecimal, text)) or bool(word_pattern("amounts").search(text))


def _dated(text: str, now: datetime) -> tuple[DaysAsked | None, str, str]:
    """The days that the text names, the words for them and the rest of it, both folded."""
    reading = read_period(text, now)
    if reading is None:
        return None, "", folded(text)
    words = folded(text[reading.start : reading.end])
    in_any_year = not word_pattern("relative").search(words) and not re.search(r"\d{4}", words)
    return (
        DaysAsked(reading.period, in_any_year),
        words,
        folded(f"{text[: reading.start]} {text[reading.end :]}"),
    )


def _akin(text: str) -> list[tuple[frozenset[str], list[str]]]:
    """For each group that the text touches, the terms of the words that do so and of the others."""
    said, found = spelled(text), []
    for entries, others in _akin_groups():
        if asked := frozenset(
            term for entry, cue in entries.items() if cue in said for term in terms.terms(entry)
        ):
            found.append((asked, [term for term in others if term not in asked]))
    return found[:MOST_GROUPS]


def with_akin_words(text: str) -> set[str]:
    """Its terms, and those of the words that mean much the same."""
    akin = (terms.terms(other) for _, others in _akin(folded(text)) for other in others)
    return set(terms.terms(text)).union(*akin)


@cache
def _akin_groups() -> list[tuple[dict[str, str], list[str]]]:
    """For each group, its entries as `spelled` gives them, and the terms of those that are one word."""
    groups = [group.split() for group in table(terms.WORDS)["akin"].split(",")]
    return [
        ({e: spelled(e) for e in group}, [terms.terms_of(e)[0] for e in group if e in terms.words(e)])
        for group in groups
    ]


def telling_terms(text: str) -> list[str]:
    """Those of a folded text that say what it is about, in order."""
    faint = listed_words("stop")
    words = terms.words(word_pattern("recalling").sub(" ", word_pattern("asking").sub(" ", text)))
    return [term for word in words if word not in faint for term in terms.terms_of(word)]


def _share(term: str) -> float:
    return PAIR if len(term) == 2 and has_han(term) else 1.0


def _rarity(holders: int, total: int) -> float:
    total += SMALLEST_STORE
    return math.pow(max(math.log(total / max(holders, 1)), 0) / math.log(total), RARITY_POWER)


def _exact(text: str, undated: str) -> tuple[str, ...]:
    quoted = ["".join(groups) for groups in _QUOTED.findall(text)]
    codes = [code for code in _CODE.findall(undated) if len(code) > 3 and re.search(r"[\d_@]", code)]
    return tuple(dict.fromkeys(filter(str.strip, map(spelled, quoted + codes))))


@cache
def listed_words(name: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in table(terms.WORDS)[name].split())


@cache
def word_pattern(name: str) -> re.Pattern[str]:
    """Finds a list's entries: the longest first, and English only as whole words."""
    entries = sorted(listed_words(name), key=lambda entry: (-len(entry), entry))
    english, chinese = ("|".join(e for e in entries if e.isascii() == wanted) for wanted in (True, False))
    return re.compile("|".join(filter(None, [english and f"(?<![a-z])(?:{english})(?![a-z])", chinese])))
