"""What is due, and marking it done."""

from datetime import date

from assistant.dates import Period
from assistant.errors import InputError
from assistant.knowledge import agenda
from assistant.knowledge.agenda import Agenda
from assistant.knowledge.quotes import Wording
from assistant.memory import Filters, Kind, Memory
from assistant.profile import Profile


def due_in(profile: Profile, start: str | None = None, days: int | None = None) -> Agenda:
    """The days that words such as "next month" name, or `days` from their first. By default, a week."""
    return agenda.agenda(profile.store, agenda.period_asked(start, days, profile.context.now()))


def due_from(profile: Profile, start: str | None = None, days: int | None = None) -> Agenda:
    """Likewise, but one day names where a week starts."""
    period = agenda.period_asked(start, days, profile.context.now())
    return due_in(profile, start, days or (agenda.DEFAULT_DAYS if period.first == period.last else None))


def calendar(profile: Profile, start: str | None = None, days: int | None = None) -> bytes:
    """An iCalendar file. With no `days`, it holds everything to come."""
    period = agenda.period_asked(start, days, profile.context.now())
    return agenda.as_calendar(profile.store, period if days else Period(period.first, date.max))


def mark_done(profile: Profile, memory_id: int, day: date | None = None) -> tuple[Memory, date | None]:
    return agenda.mark_done(profile.store, memory_id, day)


def named(profile: Profile, words: str) -> int:
    """The id of the one to-do or event that a number or some words mean."""
    if (number := words.strip().removeprefix("#")).isdecimal():
        return int(number)
    from assistant.knowledge.candidates import meant

    candidates = meant(profile, words, Filters(kinds=(Kind.TODO, Kind.EVENT)))
    if not candidates:
        raise InputError("agenda.no_such_item", words=words)
    if len(candidates) > 1:
        items = "\n".join(map(Wording.of(profile.context).brief, candidates))
        raise InputError("agenda.which_item", items=items)
    return candidates[0].id
