"""The memories that a question about time names, and the days on which they happened or will."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import IntEnum

from assistant.core.dates import Period, Schedule, is_over, starts_at
from assistant.core.dates.schedule import days_touched, named_zone
from assistant.core.memory import Filters, Kind, Memory, Status
from assistant.operations.agenda import recurring
from assistant.operations.people.identities import Identities
from assistant.operations.people.questions import inquire
from assistant.operations.recall import trips
from assistant.profile import Profile
from assistant.render.current import given_names
from assistant.search import matcher
from assistant.search.question import subject_of
from assistant.search.ranking import search
from assistant.store import keywords
from assistant.understand import templates
from assistant.understand.dates import read_dates

_KINDS = (Kind.FACT, Kind.EVENT, Kind.TODO)
_MOST = 8
_CLOSE, _ALIKE, _SAME = 0.24, 0.32, 0.55
_RECENT = timedelta(days=60)
_BILL_FOLLOWS = timedelta(days=7)
_LONGEST_CYCLE = timedelta(days=800)


class Fit(IntEnum):
    """How surely a memory is on the subject."""

    NONE = 0
    PERHAPS = 1
    IN_OTHER_WORDS = 2
    NAMED = 3


@dataclass(frozen=True)
class OccasionMatch:
    memory: Memory
    fit: Fit
    is_anothers: bool
    other_words: int
    """How many it has beside the subject's: more for the birthday party than for the birthday."""


@dataclass(frozen=True)
class Occasion:
    memory: Memory
    schedule: Schedule
    """This one occurrence."""
    fit: Fit = Fit.NAMED

    @property
    def is_sure(self) -> bool:
        return self.fit > Fit.PERHAPS


def candidates(profile: Profile, subject: str) -> list[OccasionMatch]:
    """The memories on the subject. Without the models, those that hold its words."""
    if not subject.strip():
        return []
    inquiry = inquire(Identities(profile.store), subject)
    called = inquiry.called() if inquiry else {}
    names = [name for name in dict.fromkeys(called.values()) if name not in subject]
    filters, sought = Filters(kinds=_KINDS, include_done=True), " ".join([subject, *names[:3]])
    # Of years of runs the search gives any few, so the newest that hold the words are read too.
    newest = keywords.holding_each(profile.database, ({term} for term in _terms(subject)), filters, _MOST)
    lately = replace(filters, since=profile.context.now().date() - _RECENT)
    hits = (hit for each in (filters, lately) for hit in search(profile, sought, each, _MOST, rerank=False))
    cosines = {hit.memory: hit.similarity or 0 for hit in hits}
    by_wording = defaultdict(list)
    for memory in dict.fromkeys([*cosines, *profile.store.many(newest)]):
        words = inquiry.with_name(called[memory]) if inquiry and memory in called else subject
        by_wording[words].append(memory)
    found = []
    for words, memories in by_wording.items():
        chances = matcher.belonging(profile, words, memories) or [0] * len(memories)
        for memory, chance in zip(memories, chances, strict=True):
            text = memory.text[: templates.LONGEST_TEXT]
            is_anothers = not inquiry and trips.is_anothers(text)
            text = " ".join([text, *given_names(memory)])  # Whom "her" means.
            # Each model alone takes a swim for a haircut now and then, so both must agree.
            if fit := _fit(words, text, is_anothers, likeness=chance * cosines.get(memory, 0)):
                found.append(OccasionMatch(memory, fit, is_anothers, len(_terms(text) - _terms(words))))
    return sorted(found, key=lambda each: -each.memory.id)


def _terms(subject: str) -> set[str]:
    return {*(subject_of(" ".join(templates.split("time.any_occasion", subject))) or subject_of(subject))}


def _fit(subject: str, text: str, is_anothers: bool, likeness: float) -> Fit:
    holds_the_words = set() < _terms(subject) <= {*subject_of(text)}
    holds_the_verb = len(subject) == 2 and f"{subject[0]}了" in text  # 游了1000米 is 游泳.
    if likeness >= _ALIKE:
        return Fit.NAMED if holds_the_words or holds_the_verb or likeness >= _SAME else Fit.IN_OTHER_WORDS
    if holds_the_words:
        return Fit.PERHAPS if is_anothers else Fit.NAMED
    return Fit.PERHAPS if likeness >= _CLOSE else Fit.NONE


def next_time(found: list[OccasionMatch], now: datetime) -> Occasion | None:
    """The soonest. A plan comes before an errand for it."""
    dated = {c: s for c in found if c.memory.status is Status.ACTIVE and (s := _coming(c.memory, now))}
    best = _best(list(dated), lambda c: (c.memory.kind is not Kind.TODO or c.memory.repeats is not None,))
    first = min(
        best, key=lambda c: (starts_at(dated[c], named_zone(now)).date(), c.other_words), default=None
    )
    return Occasion(first.memory, dated[first], first.fit) if first else None


def last_time(found: list[OccasionMatch], now: datetime, from_the_start: bool = False) -> Occasion | None:
    """The latest that has happened or, `from_the_start`, the one with which the thing began."""
    zone = named_zone(now)
    dated = {c: past for c in found if (past := list(_happened(c.memory, now)))}

    def begins(candidate: OccasionMatch) -> bool:
        return from_the_start and templates.find("time.beginning", candidate.memory.text) is not None

    best = _best(list(dated), lambda c: (begins(c), not c.is_anothers))
    times = [(days_touched(each, zone).first, c, each) for c in best for each in dated[c]]
    booked = [day for day, c, _ in times if c.memory.when and day > c.memory.last_said.date()]

    def is_a_bill(day: date, memory: Memory) -> bool:
        """ "The service cost £95" is told some days after the appointment, and is no second one."""
        follows = any(day - _BILL_FOLLOWS <= each <= day for each in booked)
        return follows and not memory.when and templates.find("time.bill", memory.text) is not None

    times = [(day, c, each) for day, c, each in times if not is_a_bill(day, c.memory)]
    if not times:
        return None
    _, last, schedule = max(times, key=lambda each: (each[0], each[1].memory.when is not None))
    return Occasion(last.memory, schedule, last.fit)


def _best(
    found: list[OccasionMatch], preferred: Callable[[OccasionMatch], tuple[bool, ...]]
) -> list[OccasionMatch]:
    ranks = {each: (each.fit, *preferred(each)) for each in found}
    top = max(ranks.values(), default=None)
    return [each for each in found if ranks[each] == top]


def _coming(memory: Memory, now: datetime) -> Schedule | None:
    found = recurring.coming(memory, now)
    return found and replace(found, repeats=None)


def _happened(memory: Memory, now: datetime) -> Iterator[Schedule]:
    """Its latest occurrences, if it tells of something that took place."""
    zone, text = named_zone(now), memory.text[: templates.LONGEST_TEXT]

    def on(day: date | str) -> Schedule:
        return Schedule(str(day)[:10], None, zone.key, None)

    said = memory.last_said.astimezone(zone)
    if memory.kind is Kind.TODO:
        yield from map(on, memory.done_on[-1:])
    elif templates.find("time.did_not_happen", text):
        return
    elif memory.repeats:
        since = Period(now.date() - _LONGEST_CYCLE, now.date())
        past = [each for each in recurring.taking_place(memory, since, zone) if is_over(each, now)]
        yield from (replace(each, repeats=None) for each in past[-1:])
        yield from map(on, memory.done_on[-1:])
    elif memory.schedule is None:
        if templates.find("time.happened", text) or not templates.find("time.standing", text):
            yield on(said.date())
    elif starts_at(memory.schedule, zone) <= max(now, said + timedelta(minutes=1)):
        is_told_again = memory.repeated_on and memory.said_at[:10] == memory.schedule.when[:10]
        yield on(said.date()) if is_told_again else memory.schedule
    elif memory.status is Status.DONE:
        yield from map(on, memory.done_on[-1:])
    else:  # "Serviced today, next one due in May"
        yield from (
            each.schedule for each in read_dates(text, said) if starts_at(each.schedule, zone) <= said
        )
