"""The day's brief: what is due, what is near, the weather, and a memory from an earlier year."""

from dataclasses import replace
from datetime import date, timedelta

from assistant.core.catalogue import Phrase
from assistant.core.dates import Period, describe_day, extent, precision
from assistant.core.errors import InputError, UnavailableError
from assistant.core.memory import Memory
from assistant.core.text import shortened
from assistant.operations.agenda import due as agenda
from assistant.operations.agenda import recurring
from assistant.operations.daily.digest import Digest
from assistant.operations.lists import editing
from assistant.operations.recall.trips import Trip, trips_in
from assistant.operations.time.births import death_of
from assistant.operations.upkeep import copies
from assistant.profile import Profile
from assistant.remote.weather import Weather
from assistant.remote.weather.days import short_day
from assistant.render.quotes import Wording
from assistant.store import diary
from assistant.store.agenda import scheduled_in
from assistant.understand import templates

NOTICE_DAYS = {"brief.celebration": 14, "brief.expiry": 30}
TRIP_NOTICE = timedelta(days=2)
FORECAST_SECONDS = 3600
_LONG_LINE = 140
_MOST_TODAY, _MOST_OTHERS = 8, 3  # With every part full, it fits a screen of 40 lines.


def brief(profile: Profile, is_pushed: bool = False) -> Digest:
    context, wording = profile.context, Wording.of(profile.context)
    today = context.now().date()
    digest = Digest(context, context.say("daily.brief", day=describe_day(today, context.lang)))
    found = agenda.agenda(profile.store, Period(today, today))

    def first_day(memory: Memory) -> date:
        assert memory.schedule
        return extent(memory.schedule, context.zone).first

    def line(memory: Memory) -> str:
        """Nobody should be prompted to send a card to the dead."""
        is_a_birthday = memory.about and templates.find("time.tells_birth", memory.text)
        if death := is_a_birthday and death_of(profile, memory.about[0]):
            return context.say("daily.in_memory", line=digest.line(memory), death=digest.line(death))
        return digest.line(memory)

    def dated(memory: Memory) -> str:
        return f"{short_day(first_day(memory), context.lang)}  {line(memory)}"

    def timed(memory: Memory) -> str:
        when = wording.occurrence(memory).removeprefix(describe_day(today, context.lang)).strip()
        return f"{when}  {line(memory)}".lstrip()

    # What is for "some time this month" would otherwise head every day of it.
    due = [m for m in found.due if m.schedule and precision(m.schedule) in ("day", "time")]
    digest.add("daily.today", due, timed, _MOST_TODAY)
    digest.add("daily.overdue", found.overdue[::-1], dated, _MOST_OTHERS)
    digest.add("daily.ahead", sorted(_ahead(profile, today), key=first_day), dated, _MOST_OTHERS + 2)
    if not digest.parts:
        digest.parts.append(("", [context.say("daily.nothing_due")]))
    _add_weather(digest, profile, today)
    if late := copies.overdue(profile):
        digest.parts.append(("", [late.say(context.lang)]))
    # Nobody chose this memory, and it may be a diagnosis, so it never goes through a notification service.
    earlier = [] if is_pushed else diary.on_this_day(profile.store, today)
    if kept := next((m for m in earlier if not templates.find("brief.secret", m.text)), None):
        year = (kept.when or kept.said_at)[:4]
        digest.add(
            "daily.on_this_day", [kept], lambda memory: f"{year}  {digest.line(memory, _LONG_LINE)}", 1
        )
    return digest


def _ahead(profile: Profile, today: date) -> list[Memory]:
    """Birthdays, anniversaries and expiries, each with the date of its next occurrence."""
    zone, tomorrow = profile.context.zone, today + timedelta(1)
    periods = {name: agenda.days_from(tomorrow, days) for name, days in NOTICE_DAYS.items()}
    found = []
    for memory in scheduled_in(profile.store, agenda.days_from(tomorrow, max(NOTICE_DAYS.values()))):
        period = next((days for name, days in periods.items() if templates.find(name, memory.text)), None)
        coming = next(recurring.still_open(memory, period, zone), None) if period else None
        if coming and extent(coming, zone).first > today:
            found.append(memory.scheduled(coming))
    # "Born 19 March 2017" has no rule, and is a birthday all the same.
    last = today + timedelta(NOTICE_DAYS["brief.celebration"])
    days = {f"{day:%m-%d}": day for day in Period(today, last).days()}
    for memory in diary.births(profile.store, before=today):
        if day := days.get((memory.when or "")[5:10]):
            found.append(replace(memory, when=str(day), until=None))
    return found


def _add_weather(digest: Digest, profile: Profile, today: date) -> None:
    """For where the user is today, and for a trip that is about to start."""
    context = profile.context
    trips = trips_in(profile.store, Period(today, today + TRIP_NOTICE), context.zone)
    legs = [
        (leg, leg.days)
        for trip in trips
        if trip.is_dated and not (trip.is_anothers or trip.is_a_ticket or trip.memory.private)
        for leg in trip.legs(context.zone)
        if leg.days
    ]
    here = next((leg for leg, days in reversed(legs) if today in days), None)
    if place := here.place if here else context.settings.city:
        _add_forecast(digest, profile, place, today, here)
    for leg, days in legs:
        if today < days.first <= today + TRIP_NOTICE:
            _add_forecast(digest, profile, leg.place, days.first, leg)
            break


def _add_forecast(digest: Digest, profile: Profile, place: str, day: date, trip: Trip | None) -> None:
    context, lang = profile.context, profile.context.lang
    label, lines = place, []
    try:
        report = Weather(context.settings, FORECAST_SECONDS).report(place, day)
        label = report.place.label(lang)
        lines = [*(each.summary(lang) for each in report.days), *report.advice(lang)]
    except (InputError, UnavailableError) as error:
        context.warn(Phrase("daily.no_weather", place=place, cause=error.phrase))
    credit = [context.say("weather.credit")] if lines else []
    if trip and trip.days and trip.days.first == day:
        if trip.memory.id not in {memory.id for memory in digest.shown}:
            lines.append(digest.line(trip.memory, _LONG_LINE))
            digest.shown.append(trip.memory)
        if (packing := editing.packing_for(profile, place)) and packing.open:
            items = shortened(context.say("lists.comma").join(item.text for item in packing.open), _LONG_LINE)
            lines.append(context.say("daily.to_pack", items=items, count=len(packing.open)))
            digest.shown += packing.memories
    for _, earlier in digest.parts:  # The credit stands once, after the last forecast.
        if credit and earlier[-1:] == credit:
            earlier.pop()
    if lines:
        title = context.say("daily.weather", place=label, day=short_day(day, lang))
        digest.parts.append((title, lines + credit))
