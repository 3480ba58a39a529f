"""Entries that only a question gives a meaning: that "swam" is one swim, or that a figure may count."""

import re
from datetime import date, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from assistant.core.dates import Period, extent
from assistant.core.memory import Filters, Kind, Memory, Status
from assistant.core.structure import Flow
from assistant.operations.money.subjects import Subject, Term, asking_tagger
from assistant.store import keywords
from assistant.store.memories import Store
from assistant.store.structure import indexing
from assistant.store.structure.amounts import AmountEntry
from assistant.understand.encoder import labels_of
from assistant.understand.reader.quantities import quantities, tagger
from assistant.understand.reader.tagging import TaggedWord, classes_of

MOST_MENTIONS = 10_000
LONGEST_MENTION = 300
_CLAUSE = re.compile(r"[,，;；。!！]|\.(?!\d)| - | but ")
_PIECES = "本件张瓶盒包袋双条只份箱支台套碗根顿节部把颗片场单篇首集"


def mentioning(
    store: Store, subject: Subject, period: Period | None, limit: int = MOST_MENTIONS
) -> list[Memory]:
    """The user's own memories that may be about the subject, oldest first."""
    held = keywords.holders(store.database, {key for term in subject.terms for key in term.keys})
    strongest = max(term.weight for term in subject.terms)
    strong = [term.keys for term in subject.terms if term.weight == strongest]
    group = min(
        (keys for keys in strong if any(map(held.get, keys))),
        key=lambda keys: sum(held[k] for k in keys),
        default=set(),
    )
    filters = Filters(
        kinds=(Kind.FACT, Kind.EVENT, Kind.TODO),
        since=period.first if period else None,
        until=period.last if period else None,
        include_done=True,
    )
    ids = keywords.holding_each(store.database, [set(filter(held.get, group))], filters, limit)
    short = (memory for memory in store.many(ids[::-1]) if len(memory.text) <= LONGEST_MENTION)
    return [m for m in short if m.kind is not Kind.TODO or m.status is Status.DONE or m.done_on]


def days_of(memory: Memory) -> list[str]:
    """The same words on another day are kept as one memory, and are another time that it happened."""
    if memory.repeats:
        return [day[:10] for day in memory.done_on]
    return [indexing.day_of(memory), *(() if memory.when else memory.repeated_on)]


def might_count(memory: Memory, flow: Flow) -> bool:
    """Whether it may tell of paying or being paid, with a figure too unsure to be added."""
    if memory.amounts or memory.list or memory.kind is Kind.TODO or "amounts" in memory.given:
        return False
    words = tagger().words(memory.text)
    if not (quantities(words) and classes_of(words) & {"spend", "earn", "spending", "income", "unit"}):
        return False  # This spares the encoder most sentences.
    return any(part.tagged(flow) for part in labels_of(memory.text) or ())


def occasions(
    memories: list[Memory], subject: Subject, today: date, counts_things: bool
) -> list[AmountEntry]:
    """An entry for each time that it happened, worth more than 1 for "swam twice" or "sold 3 cakes"."""
    found: list[AmountEntry] = []
    planned: list[AmountEntry] = []
    for memory in memories:
        clauses = [c for c in _CLAUSE.split(memory.text) if any(term.is_in(c) for term in subject.terms)]
        words = tagger().words(clauses[0] if clauses else memory.text)
        if not memory.done_on and memory.status is not Status.DONE and not _happened(memory, words, subject):
            continue
        value = _how_many(words, subject, counts_things)
        if _is_planned(memory) and memory.when and not memory.repeats:
            planned.append(AmountEntry(memory.id, memory.text, memory.when[:10], value))
        else:
            found += [AmountEntry(memory.id, memory.text, day, value) for day in days_of(memory)]
    reported = {entry.day for entry in found}
    found += [entry for entry in planned if entry.day < str(today) and entry.day not in reported]
    return sorted(found, key=lambda entry: entry.day)


def _is_planned(memory: Memory) -> bool:
    is_ahead = bool(memory.when and memory.when[:10] > memory.said_at[:10])
    return is_ahead and not any(map(_is_past, tagger().words(memory.text)))


def _is_past(word: TaggedWord) -> bool:
    return word.is_a("did", "past_day") or word.text.endswith(("ed", "了"))


def _happened(memory: Memory, words: list[TaggedWord], subject: Subject) -> bool:
    classes = classes_of(words)
    if (
        not words
        or classes & {"not", "habit", "label"}
        or (classes & {"later", "state"} and not any(w.is_a("did") for w in words[:2]))
    ):
        return False
    is_anothers = words[0].is_unlisted and any(
        name.lower().startswith(words[0].text) for name in memory.about
    )
    if is_anothers and not any(t.is_in(name) for t in subject.terms for name in memory.about):
        return any(word.text in ("i", "me", "we", "我") for word in words)
    is_for_it = "buy" in classes or any(
        w.is_a("spending:shoes", "spending:clothes", "spending:subscriptions") for w in words
    )
    return not (subject.has("activity") and is_for_it)


def _how_many(words: list[TaggedWord], subject: Subject, counts_things: bool) -> Decimal:
    for found in quantities(words):
        if found.value % 1 or found.written in ("clock", "k"):
            continue
        after = "".join(w.text + " " * w.text.isascii() for w in words[found.last + 1 : found.last + 4])
        before = words[found.first - 1].text if found.first else ""
        is_of_it = any(term.is_in(after) for term in subject.terms) or after[:1] in tuple(_PIECES)
        is_bare = (
            not after
            and not found.unit
            and (before in (":", "x") or not subject.has(("spending", "activity")))
        )
        is_plural = (
            found.unit in (None, "个", "cups") and found.value < 1000 and (is_of_it or is_bare or found.unit)
        )
        if found.unit == "times" or (counts_things and is_plural):
            return found.value
    return Decimal(1)


def days_named_by(store: Store, term: Term, festival: Period | None) -> Period | None:
    """The days around a festival, or those of the one trip that the term names."""
    if festival:
        return Period(festival.first - timedelta(days=20), festival.last + timedelta(days=15))
    events = Filters(kinds=(Kind.EVENT,), include_done=True)
    ids = keywords.holding_each(store.database, [term.keys], events, 50)
    trips = [m for m in store.many(ids) if m.until and not m.repeats and term.is_in(m.text) and _is_a_trip(m)]
    if len(trips) != 1 or not trips[0].schedule:
        return None
    days = extent(trips[0].schedule, ZoneInfo(trips[0].zone))
    return days if timedelta(0) < days.last - days.first <= timedelta(days=31) else None


def _is_a_trip(memory: Memory) -> bool:
    return "trip" in classes_of(asking_tagger().words(memory.text[:LONGEST_MENTION]))


def unread_loans(store: Store, names: list[str]) -> list[Memory]:
    """What speaks of lending or repaying with this person, and gave no amount."""
    person = Term(names[0].lower(), aliases=tuple(name.lower() for name in names[1:]))
    named = mentioning(store, Subject([person]), None, 100) if person.keys else []
    plain = (memory for memory in named if not memory.amounts and person.is_in(memory.text))
    return [m for m in plain if classes_of(asking_tagger().words(m.text)) & {"owe", "loan"}]
