"""What is due; marking it done; and skipping, moving, snoozing or ending what repeats."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from assistant.core.agenda import Agenda
from assistant.core.dates import Period, Schedule, describe
from assistant.core.errors import InputError
from assistant.core.memory import Filters, Kind, Memory, Status
from assistant.core.requests import Ref
from assistant.operations.agenda import due, recurring
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.understand.dates import Told, describe_notice, parse_notice, redated

_LONGEST_NOTICE = timedelta(days=366)


def due_in(profile: Profile, start: str | None = None, days: int | None = None) -> Agenda:
    """The days that words such as "next month" name, or `days` from their first. By default, a week."""
    return due.agenda(profile.store, due.period_asked(start, days, profile.context.now()))


def due_from(profile: Profile, start: str | None = None, days: int | None = None) -> Agenda:
    """Likewise, but one day names where a week starts."""
    period = due.period_asked(start, days, profile.context.now())
    return due_in(profile, start, days or (due.DEFAULT_DAYS if period.first == period.last else None))


def calendar(profile: Profile, start: str | None = None, days: int | None = None) -> bytes:
    """An iCalendar file. With no `days`, it holds everything to come."""
    period = due.period_asked(start, days, profile.context.now())
    context, name = profile.context, profile.settings.profile
    title = context.say("agenda.calendar" if name == "default" else "agenda.calendar_of", profile=name)
    return due.as_calendar(
        profile.store, period if days else Period(period.first, date.max), context.lang, title
    )


def mark_done(profile: Profile, memory_id: int, day: date | None = None) -> tuple[Memory, date | None]:
    """Returns the memory and, if it repeats, the one occurrence that is now done."""
    store, now = profile.store, profile.context.now()
    with store.database.transaction():
        memory = store.changeable(memory_id)
        if memory.status in (Status.REPLACED, Status.FORGOTTEN):
            raise InputError("agenda.not_open", id=memory_id)
        named = day or now
        moment = named if isinstance(named, datetime) else datetime.combine(named, now.timetz())
        occurrence = recurring.due_now(memory, moment) if memory.repeats else None
        if occurrence:
            done = replace(memory, done_on=tuple(sorted({*memory.done_on, recurring.mark_of(occurrence)})))
        elif memory.status is Status.ACTIVE:
            done = replace(memory, status=Status.DONE, done_on=(str(moment.date()),))
        else:
            done = memory
        done = store.update(done, store.begin_change("done"))
        return done, recurring.day_of(occurrence) if occurrence else None


@dataclass(frozen=True)
class Managed:
    """What one undoable change wrote, the memory itself first, and the change in words."""

    written: list[Memory]
    text: str


def manage(
    profile: Profile,
    memory_id: int,
    skip: str | None = None,
    end: str | None = None,
    remind: str | None = None,
) -> Managed:
    """`skip` is a day, a period or "next"; `end` the last day or "now"; `remind` a time before or "none"."""
    context, store, wording = profile.context, profile.store, Wording.of(profile.context)
    with store.one_change("edit") as change:
        memory, lines = store.changeable(memory_id), []
        if skip is not None:
            memory, gone = recurring.skipping(memory, skip, context.now())
            days = [describe(each, context.lang, context.zone) for each in gone]
            listed = context.say("when.comma").join(days) if len(days) <= 3 else f"{days[0]} … {days[-1]}"
            lines.append(context.say("agenda.skipped", days=listed, memory=wording.brief(memory)))
        if end is not None:
            memory = recurring.ending(memory, end, context.now())
            lines.append(context.say("agenda.ended", memory=wording.brief(memory)))
        if remind is not None:
            memory = replace(memory, remind=parse_notice(remind))
            if memory.remind and not memory.when:
                raise InputError("agenda.needs_a_date", id=memory_id)
            key = "agenda.reminding" if memory.remind else "agenda.usual_reminder"
            notice = describe_notice(memory.remind, context.lang)
            lines.append(context.say(key, notice=notice, memory=wording.brief(memory)))
        return Managed([store.update(memory, change)], "\n".join(lines))


def move_one(profile: Profile, memory_id: int, to: str, which: str | None = None) -> Managed:
    """Moves one occurrence, by default the next: the rule skips it, and a memory of its own takes it."""
    with profile.store.one_change("edit") as change:
        memory = profile.store.changeable(memory_id)
        return _moved(profile, change, *recurring.moving_one(memory, which, to, profile.context.now()))


def snooze(profile: Profile, memory_id: int, until: str | None = None) -> Managed:
    """Puts off what is due now until "Friday" or for "10 minutes"; by default, for a day."""
    with profile.store.one_change("edit") as change:
        memory = profile.store.changeable(memory_id)
        return _moved(profile, change, *recurring.snoozing(memory, until, profile.context.now()))


def _moved(profile: Profile, change: int, memory: Memory, old: Schedule | None, new: Schedule) -> Managed:
    context, store = profile.context, profile.store
    before, after = (describe(each, context.lang, context.zone) if each else "" for each in (old, new))
    text = redated(memory.text, after) or memory.text
    if not memory.repeats:
        written = [store.update(replace(memory, text=text), change)]
        shown = Wording.of(context).text(memory)
        return Managed(written, context.say("agenda.snoozed", new=after, id=memory.id, text=shown))
    written = [store.update(memory, change)]
    once = store.draft(text, told=Told(new), kind=memory.kind, tags=memory.tags, importance=memory.importance)
    written.append(store.insert(replace(once, remind=memory.remind, private=memory.private), change))
    told = context.say("agenda.moved_once", text=memory.text, old=before, new=after, id=written[1].id)
    return Managed(written, told)


def alarms(profile: Profile, after: datetime, until: datetime) -> list[recurring.Alarm]:
    """Every alarm later than `after` and up to `until`, in order."""
    until = until.astimezone(profile.context.zone)
    plans = due.own_plans(profile.store, Period(after.date(), until.date() + _LONGEST_NOTICE))
    found = (alarm for memory in plans for alarm in recurring.alarms(memory, after, until))
    return sorted(found, key=lambda alarm: alarm.at.timestamp())


def named(profile: Profile, words: str) -> int:
    """The id of the one to-do or event that a number or some words mean."""
    if (number := words.strip().removeprefix("#")).isdecimal():
        return int(number)
    from assistant.operations.resolver import resolve

    candidates = resolve(profile, Ref(words), words, pools=[Filters(kinds=(Kind.TODO, Kind.EVENT))]).sure
    if not candidates:
        raise InputError("agenda.no_such_item", words=words)
    if len(candidates) > 1:
        items = "\n".join(map(Wording.of(profile.context).brief, candidates))
        raise InputError("agenda.which_item", items=items)
    return candidates[0].id
