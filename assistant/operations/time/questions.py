"""Questions about time that memories answer: until, since, ages, free or busy, next and overdue.

A subject is words for a memory, or for a date. What cannot be answered raises InputError.
"""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from assistant.core.dates import Period, describe, describe_day, describe_period, precision, starts_at
from assistant.core.dates.schedule import DAY, days_touched
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.core.text import shortened
from assistant.operations.agenda import availability, due, recurring
from assistant.operations.people.identities import Identities
from assistant.operations.people.questions import inquire
from assistant.operations.time import calendar, occasions
from assistant.operations.time.births import Birth, birth_of, death_of
from assistant.operations.time.occasions import Fit, Occasion
from assistant.profile import Profile
from assistant.render.quotes import MOST_LINES, Wording
from assistant.search.question import subject_of
from assistant.understand import templates
from assistant.understand.dates import (
    describe_distance,
    parse_period,
    read_day_of_year,
    read_days,
    read_hours,
)
from assistant.understand.dates.durations import describe_count
from assistant.understand.dates.slots import Lean

_INFANCY = 3
_FEW_DAYS = timedelta(days=14)


@dataclass(frozen=True)
class Answer:
    text: str
    memories: list[Memory] = field(default_factory=list)
    days: Period | None = None
    is_sure: bool = True


def until(profile: Profile, subject: str, unit: str | None = None) -> Answer:
    """The next time, and how far off it is. Skipped occurrences do not count."""
    context, now = profile.context, profile.context.now()
    if days := days_alone(profile, subject, 1):
        return Answer(calendar.about_day(context, days, unit, _wants_lunar(subject)), days=days)
    if answer := _birthday(profile, subject, unit):
        return answer
    asks_its_end = templates.find("time.end", subject) is not None
    thing = " ".join(templates.split("time.end", subject)).strip() or subject
    found = occasions.candidates(profile, _without_days(profile, thing))
    if read_days(thing, now, 0):  # "The Christmas party" is no date, and "the exam in May" is one of many.
        found = _sure(profile, thing) or found
    coming, past = occasions.next_time(found, now), occasions.last_time(found, now)
    if templates.says("time.wedding_anniversary", subject):
        past = occasions.last_time(_sure(profile, context.say("time.married")), now) or past
    if coming and not (past and past.memory.when and past.fit > coming.fit):
        if coming.schedule.until and asks_its_end:
            end = replace(coming.schedule, when=coming.schedule.until, until=None)
            coming = replace(coming, schedule=end)
        return _answer_for(profile, coming, unit, _wants_lunar(subject))
    if holiday := calendar.holiday_named(context, subject):
        days = Period(holiday, holiday)
        return Answer(calendar.about_day(context, days, unit), days=days)
    if past and past.is_sure and past.memory.when:
        text = context.say("time.none_ahead", day=describe(past.schedule, context.lang, context.zone))
        return _anniversary(profile, subject, past, unit) or _cited(
            profile, text, [past.memory], is_sure=False
        )
    raise _unknown(subject)


def since(profile: Profile, subject: str, unit: str | None = None, from_the_start: bool = False) -> Answer:
    """The last time or, `from_the_start`, the day when it began; and how long ago that was."""
    context, now = profile.context, profile.context.now()
    if days := days_alone(profile, subject, -1):
        return Answer(calendar.about_day(context, days, unit), days=days)
    found = occasions.candidates(profile, subject)
    for memory in (each.memory for each in found if from_the_start and each.fit > Fit.PERHAPS):
        if "YEARLY" in (memory.repeats or "") and (origin := _origin(memory)):
            return _cited(profile, calendar.from_today(context, origin, unit=unit), [memory], origin)
    if last := occasions.last_time(found, now, from_the_start):
        return _answer_for(profile, last, unit)
    raise _unknown(subject)


def between(profile: Profile, one: str, other: str, unit: str | None = None) -> Answer:
    first = _next_or_last(profile, one)
    assert first.days
    # The second date follows the first: from 20 December to 5 January is 16 days.
    start = profile.context.now().replace(first.days.first.year, first.days.first.month, first.days.first.day)
    later = read_days(other, start, 1) if templates.says("time.day_and_month", other) else []
    second = Answer("", days=later[0].period) if later else _next_or_last(profile, other)
    assert second.days
    text = calendar.between(profile.context, first.days.first, second.days.first, unit)
    return _cited(profile, text, first.memories + second.memories, is_sure=first.is_sure and second.is_sure)


def length(profile: Profile, subject: str) -> Answer:
    """How many days a stay or a trip covers, both ends counted. What has one date lasts until then."""
    context, now = profile.context, profile.context.now()
    found = [each for each in occasions.candidates(profile, subject) if each.memory.until]
    occasion = occasions.next_time(found, now) or occasions.last_time(found, now)
    if not (occasion and occasion.is_sure):
        return replace(until(profile, subject), is_sure=False)
    if precision(occasion.schedule) != "day":
        raise _unknown(subject)
    days = days_touched(occasion.schedule, context.zone)
    nights = (days.last - days.first).days
    text = context.say("time.lasts", days=nights + 1, nights=nights)
    return _cited(profile, text, [occasion.memory], days)


def age(profile: Profile, who: str, on: str | None = None) -> Answer:
    """`on` is a date, or "birthday" for the next one."""
    context, today = profile.context, profile.context.now().date()
    if not (birth := birth_of(profile, who)):
        # A filter or a marriage is as old as the day it began, but a person is not as old as a visit.
        is_a_thing = not (on or inquire(Identities(profile.store), who))
        if is_a_thing and occasions.last_time(_sure(profile, who), context.now()):
            return since(profile, who, from_the_start=True)
        raise InputError("time.no_birth", what=shortened(who, 80))
    if birth.year is None:
        return _cited(profile, context.say("time.no_year"), birth.memories, is_sure=False)
    if death := death_of(profile, birth.name) or death_of(profile, who):
        text = context.say("time.would_be", **_aged(profile, birth, today))
        return _cited(profile, text, list(dict.fromkeys([*birth.memories, death])))
    days = Period(today, today) if on in (None, "birthday") else parse_period(on or "", context.now())
    lines, name = [], birth.name or context.say("time.you")
    if today in days and on != "birthday":
        key = "time.age" if birth.name else "time.own_age"
        lines.append(context.say(key, **_aged(profile, birth, today)))
    if on == "birthday" or days.last - days.first > _FEW_DAYS:
        birthday = birth.next_birthday(days.first)
        if birthday and (on == "birthday" or today < birthday <= days.last or today not in days):
            shown = describe_day(birthday, context.lang)
            lines.append(context.say("time.turns", count=birth.age_on(birthday), day=shown))
        elif not lines:
            year = days.first.year
            lines.append(context.say("time.turns_in", count=year - birth.year, year=year))
    elif not lines:
        shown = describe_day(days.first, context.lang)
        key = "time.age_then" if (birth.age_on(days.first) or 0) >= 0 else "time.not_born"
        lines.append(context.say(key, day=shown, **_aged(profile, birth, days.first) | {"name": name}))
    return _cited(profile, context.say("when.space").join(lines), birth.memories)


def free(profile: Profile, when: str) -> Answer:
    """Whether anything is booked on the days, or at the time, that the words name."""
    context, wording = profile.context, Wording.of(profile.context)
    hours, today = read_hours(when), context.now().date()
    named = [each.period for each in read_days(when, context.now(), 1)]
    days = Period(min(each.first for each in named), max(each.last for each in named)) if named else None
    days = days or (Period(today, today) if hours else parse_period(when, context.now()))
    days = Period(max(days.first, today), days.last) if today in days else days
    found = availability.bookings(profile.store, days, hours)
    busy, shown = [m for m in found if availability.takes_time(m)], describe_period(days, context.lang)
    if hours:
        start, end = ("{:02}:{:02}".format(*divmod(int(each.total_seconds()) // 60, 60)) for each in hours)
        shown = context.say("time.hours", day=shown, start=start, end=end)
    lines = [context.say("time.busy" if busy else "time.free", day=shown), *wording.entries(busy, MOST_LINES)]
    for day in days.days() if busy and days.last - days.first <= DAY else ():
        if free := availability.gaps(busy, day, hours, context.now()):
            gaps = context.say("when.comma").join(f"{start:%H:%M}–{end:%H:%M}" for start, end in free)
            lines.append(context.say("agenda.gaps", day=describe_day(day, context.lang), gaps=gaps))
    if busy and DAY < days.last - days.first < _FEW_DAYS:
        taken = [days_touched(memory.schedule, context.zone) for memory in busy if memory.schedule]
        left = [describe_day(day, context.lang) for day in days.days() if not any(day in t for t in taken)]
        lines += [context.say("time.open_days", days=context.say("when.comma").join(left))] if left else []
    if others := [memory for memory in found if memory not in busy]:
        lines += [context.say("time.also"), *wording.entries(others, MOST_LINES)]
    return Answer("\n".join(lines), found, days)


def takes_place(profile: Profile, subject: str, when: str) -> Answer:
    """Whether something that repeats is on, on those days."""
    context, now = profile.context, profile.context.now()
    days = parse_period(when, now)
    found = _sure(profile, subject)
    if not any(each.memory.repeats for each in found):
        raise _unknown(subject)
    for memory in (each.memory for each in found if each.memory.status == "active"):
        then = next(recurring.taking_place(memory, days, context.zone), None)
        if then and not templates.find("time.did_not_happen", memory.text):
            shown = describe(replace(then, repeats=None), context.lang, context.zone)
            return _cited(profile, context.say("time.is_on", day=shown), [memory], days)
    text = context.say("time.is_off", day=describe_period(days, context.lang))
    if coming := occasions.next_time(found, now):
        shown = describe(coming.schedule, context.lang, context.zone)
        text += context.say("when.space") + context.say("time.then_next", day=shown)
    return _cited(profile, text, [coming.memory if coming else found[0].memory], days)


def next_booking(profile: Profile, is_appointment: bool = False) -> Answer:
    memory = availability.next_booking(profile.store, is_appointment)
    if not (memory and memory.schedule):
        return Answer(profile.context.say("time.nothing_booked"))
    [stored] = profile.store.many([memory.id])
    return _answer_for(profile, Occasion(stored, replace(memory.schedule, repeats=None)))


def overdue(profile: Profile) -> Answer:
    context, today = profile.context, profile.context.now().date()
    late = due.agenda(profile.store, Period(today, today)).overdue
    if not late:
        return Answer(context.say("time.nothing_overdue"))
    heading = context.say("agenda.heading", title=context.say("agenda.overdue"))
    return Answer("\n".join([heading, *Wording.of(context).entries(late, MOST_LINES)]), late)


def days_alone(profile: Profile, words: str, lean: Lean) -> Period | None:
    """The days, if the words name nothing else. Of 过年 and 大年初一, the last counts."""
    found = read_days(words, profile.context.now(), lean)
    return found[-1].period if found and not subject_of(_without_days(profile, words)) else None


def _sure(profile: Profile, subject: str) -> list[occasions.OccasionMatch]:
    """The memories that fit best, if they surely do."""
    found = occasions.candidates(profile, subject)
    best = max([Fit.IN_OTHER_WORDS, *(each.fit for each in found)])
    return [each for each in found if each.fit == best]


def _without_days(profile: Profile, words: str) -> str:
    for each in reversed(read_days(words, profile.context.now(), 0)):
        words = f"{words[: each.start]} {words[each.end :]}"
    return words


def _wants_lunar(subject: str) -> bool:
    return templates.find("time.lunar", subject) is not None


def _unknown(subject: str) -> InputError:
    return InputError("time.unknown", what=shortened(" ".join(subject.split()), 80))


def _next_or_last(profile: Profile, subject: str) -> Answer:
    if days := days_alone(profile, subject, 0):
        return Answer("", days=days)
    try:
        coming = until(profile, subject)
    except InputError:
        return since(profile, subject)
    return coming if coming.days else since(profile, subject)


def _birthday(profile: Profile, subject: str, unit: str | None) -> Answer | None:
    if not (cue := templates.find("time.birthday", subject)):
        return None
    context, now = profile.context, profile.context.now()
    who = _without_days(profile, f"{subject[: cue.start]} {subject[cue.end :]}")
    years = [
        each.period for each in read_days(subject, now, 0) if each.period.last - each.period.first > 300 * DAY
    ]
    birth = birth_of(profile, who) or birth_of(profile, who.strip().removesuffix("s"))  # "Brothers birthday"
    if not (birth and (day := birth.next_birthday(years[0].first if years else now.date()))):
        return None
    days = Period(day, day)
    lunar = calendar.lunar_date(context, day) if birth.is_lunar or _wants_lunar(subject) else []
    text = context.say("when.space").join([calendar.from_today(context, days, unit=unit), *lunar])
    return _cited(profile, text, birth.memories, days)


def _anniversary(profile: Profile, subject: str, past: Occasion, unit: str | None) -> Answer | None:
    if not templates.find("time.anniversary", subject) or precision(past.schedule) != "day":
        return None
    first = date.fromisoformat(past.schedule.when)
    day = Birth("", month=first.month, day=first.day).next_birthday(profile.context.now().date())
    assert day
    days = Period(day, day)
    return _cited(profile, calendar.from_today(profile.context, days, unit=unit), [past.memory], days)


def _origin(memory: Memory) -> Period | None:
    """The day that a yearly date commemorates, if its year was told."""
    told = read_day_of_year(memory.text, memory.last_said, past=True)
    found = templates.find("time.some_year", memory.text)
    year = (told and told.year) or (found and int(found.slots["year"]))
    day = told and year and Birth("", [], year, told.month, told.day, told.is_lunar).birthday_in(year)
    return Period(day, day) if day and day <= memory.last_said.date() else None


def _aged(profile: Profile, birth: Birth, day: date) -> dict[str, str]:
    context, years = profile.context, birth.age_on(day) or 0
    born = birth.birthday_in(birth.year or day.year) or date(birth.year or day.year, birth.month or 1, 1)
    months = (day.year - born.year) * 12 + day.month - born.month - (day.day < born.day)
    if birth.is_estimate or not birth.month:
        is_stale = years and (not birth.month or (day - birth.memories[-1].last_said.date()).days > 90)
        text = context.say("time.about_years_old" if is_stale else "time.years_old", count=years)
    elif years == 0 and born <= day:
        length = describe_distance(born, day, context.lang, "month" if months > 2 else "week")
        length = length if birth.day else describe_count(months, "month", context.lang)
        text = context.say("time.young", length=length)
    else:
        key = "time.years_and_months" if years < _INFANCY else "time.years_old"
        text = context.say(key, count=years, months=months)
    return {"name": birth.name, "age": text}


def _answer_for(
    profile: Profile, occasion: Occasion, unit: str | None = None, with_lunar: bool = False
) -> Answer:
    context, schedule, now = profile.context, occasion.schedule, profile.context.now()
    days, shown = days_touched(schedule, context.zone), describe(schedule, context.lang, context.zone)
    left = round((starts_at(schedule, context.zone).timestamp() - now.timestamp()) / 60)
    if precision(schedule) == "time" and left > 0 and (unit == "hour" or days.first == now.date()):
        counts = zip(divmod(left, 60), ("hour", "minute"), strict=True)
        length = context.say("when.space").join(describe_count(n, u, context.lang) for n, u in counts if n)
        parts = [context.say("time.ahead", day=shown, length=length)]
    else:
        parts = [calendar.from_today(context, days, shown, None if unit == "hour" else unit)]
    parts += calendar.lunar_date(context, days.first) if with_lunar else []
    parts = parts if occasion.is_sure else [context.say("time.closest"), *parts]
    return _cited(profile, context.say("when.space").join(parts), [occasion.memory], days, occasion.is_sure)


def _cited(
    profile: Profile, text: str, memories: list[Memory], days: Period | None = None, is_sure: bool = True
) -> Answer:
    quotes = (f"- {Wording.of(profile.context).quote(memory, length=200)}" for memory in memories)
    return Answer("\n".join([text, *quotes]), memories, days, is_sure)
