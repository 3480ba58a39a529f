"""The memories that a question about time names, and the days on which they happened or will."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from assistant.core.dates import Period, Schedule, is_over, starts_at
from assistant.core.dates.schedule import days_touched, named_zone
from assistant.core.memory import Filters, Kind, Memory, Status
from assistant.core.text import has_han
from assistant.operations.agenda import recurring
from assistant.operations.people.identities import Circle
from assistant.operations.people.records import memories_of, named_in
from assistant.profile import Profile
from assistant.search.recall import worded_like
from assistant.understand import templates
from assistant.understand.dates import read_dates
from assistant.understand.sentence import Sentence, are_rivals, is_somebody, weight
from assistant.understand.vocabulary import Word

_KINDS = (Kind.FACT, Kind.EVENT, Kind.TODO)
_HELD = 0.6
_LEAST_FIT = 0.5
_WHOLE_FIT = 0.85
_RECENT = timedelta(days=60)
_BILL_FOLLOWS = timedelta(days=7)
_LONGEST_CYCLE = timedelta(days=800)


@dataclass(frozen=True)
class Candidate:
    memory: Memory
    fit: float
    """The share of the question's words that it holds."""
    is_anothers: bool
    is_a_part: bool
    """It is about something named after the subject: the birthday party, not the birthday."""


@dataclass(frozen=True)
class Occasion:
    memory: Memory
    schedule: Schedule
    """This one occurrence."""
    is_sure: bool = True
    """False if the memory lacks some of the question's words."""


def subject_words(text: str) -> list[Word]:
    """The words that could name something."""
    return [
        word
        for word in Sentence(text).words
        if (word.role == "content" or word.senses) and not templates.is_word("time.vague", word.text)
    ]


def candidates(profile: Profile, subject: str) -> list[Candidate]:
    """A person is held by any memory about them, under whichever name."""
    circle, people, rest = Circle(profile.store), [], subject
    for named in named_in(circle, subject):
        if theirs := {memory for route in named.routes for memory in memories_of(circle, route)}:
            people.append(theirs)
            start, end = named.mention.start, named.mention.end
            rest = rest[:start] + " " * (end - start) + rest[end:]
    words, asked = subject_words(rest), subject_words(subject)
    filters = Filters(kinds=_KINDS, include_done=True)
    # Asked apart, so that years of runs cannot crowd out the latest.
    lately = replace(filters, since=profile.context.now().date() - _RECENT)
    found = {m for each in (filters, lately) if asked for m in worded_like(profile, words or asked, each)}
    found |= {memory for theirs in people for memory in theirs if memory.kind in _KINDS}
    scored = (_candidate(memory, words, [memory in theirs for theirs in people]) for memory in found)
    return sorted((each for each in scored if each.fit >= _LEAST_FIT), key=lambda each: -each.memory.id)


def _candidate(memory: Memory, words: list[Word], people_held: list[bool]) -> Candidate:
    text = memory.text[: templates.LONGEST_TEXT]
    said = Sentence(text)
    # 跳了操 and 理了个发 hold 跳操 and 理发.
    closed = Sentence(re.sub(r"[了过完]一?[个次下回趟]?|一?[个次趟]", "", text)) if has_han(text) else said
    held = [word for word in words if max(said.covers(word), closed.covers(word)) >= _HELD]
    verbs = {found.slots["verb"] for found in templates.find_all("time.verb_and_measure", text)}
    held += [word for word in words if word not in held and word.text[0] in verbs]
    missing = [word for word in words if word not in held]
    things = [word for word in words if not (word.is_action or is_somebody(word) or _is_any_doing(word))]
    is_another = any(are_rivals(word, other) for word in missing for other in said.words)
    names_others = bool(said.people) and (not all(people_held) or any(map(is_somebody, missing)))
    if is_another or names_others or (things and not set(things) & set(held)):
        return Candidate(memory, 0, False, False)
    whole = sum(map(_weight, words)) + 0.6 * len(people_held)
    fit = (sum(map(_weight, held)) + 0.6 * sum(people_held)) / whole if whole else 0
    asked = Sentence(" ".join(word.text for word in words))
    is_a_part = any(asked.covers(first) >= _HELD > asked.covers(head) for first, head in said.compounds())
    return Candidate(memory, fit, bool(said.owner) and not people_held, is_a_part)


def _is_any_doing(word: Word) -> bool:
    return templates.is_word("time.any_doing", word.text)


def _weight(word: Word) -> float:
    return 0.1 if _is_any_doing(word) else max(weight(word), 0.6)


def next_time(found: list[Candidate], now: datetime) -> Occasion | None:
    """The soonest. A plan comes before an errand for it."""
    dated = {c: s for c in found if c.memory.status is Status.ACTIVE and (s := _coming(c.memory, now))}
    best = _best(list(dated), lambda c: (c.memory.kind is not Kind.TODO or c.memory.repeats is not None,))
    first = min(best, key=lambda c: (starts_at(dated[c], named_zone(now)).date(), c.is_a_part), default=None)
    return Occasion(first.memory, dated[first], first.fit >= _WHOLE_FIT) if first else None


def last_time(found: list[Candidate], now: datetime, from_the_start: bool = False) -> Occasion | None:
    """The latest that has happened or, `from_the_start`, the one with which the thing began."""
    zone = named_zone(now)
    dated = {c: past for c in found if (past := list(_happened(c.memory, now)))}

    def begins(candidate: Candidate) -> bool:
        return from_the_start and templates.find("time.beginning", candidate.memory.text) is not None

    best = _best(list(dated), lambda c: (begins(c), not c.is_anothers))
    times = [(days_touched(each, zone).first, c, each) for c in best for each in dated[c]]
    booked = [day for day, c, _ in times if c.memory.when and day > c.memory.last_said.date()]
    # "The service cost £95" is told some days after the appointment, and is no second one.
    times = [
        (day, c, each)
        for day, c, each in times
        if c.memory.when
        or not (
            templates.find("time.bill", c.memory.text)
            and any(day - _BILL_FOLLOWS <= b <= day for b in booked)
        )
    ]
    if not times:
        return None
    _, last, schedule = max(times, key=lambda each: (each[0], each[1].memory.when is not None))
    return Occasion(last.memory, schedule, last.fit >= _WHOLE_FIT)


def _best(found: list[Candidate], preferred: Callable[[Candidate], tuple[bool, ...]]) -> list[Candidate]:
    ranks = {each: (min(each.fit, _WHOLE_FIT), *preferred(each)) for each in found}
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
