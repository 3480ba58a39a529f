"""Recognises the memories that are trips still to come."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.core.dates import Period, extent, next_occurrence, precision
from assistant.core.memory import Filters, Kind, Memory, Status
from assistant.profile import Profile
from assistant.remote.weather import destination
from assistant.remote.weather.gazetteer import look_up
from assistant.remote.weather.report import REACH
from assistant.store import keywords
from assistant.store.agenda import scheduled_in
from assistant.store.memories import Store
from assistant.understand import templates
from assistant.understand.dates import read_period, read_schedule
from assistant.understand.overlap import says
from assistant.understand.reader.mentions import mentions
from assistant.understand.terms import terms

EXCERPT = 600  # Characters of a long text that are read.
_OF_HOME = "live moved relocated address 住 搬 居"


@dataclass(frozen=True)
class Trip:
    memory: Memory
    place: str
    days: Period | None
    is_dated: bool
    """Whether its days are known, and not only its month or year."""

    @property
    def is_anothers(self) -> bool:
        return is_anothers(self.memory.text)

    @property
    def is_a_ticket(self) -> bool:
        """A ticket names where it leaves from as readily as where it goes."""
        return templates.find("search.ticket", self.memory.text[:EXCERPT]) is not None

    def is_in_reach(self, today: date) -> bool:
        return self.is_dated and self.days is not None and self.days.first <= today + REACH

    def excludes(self, memory: Memory) -> bool:
        """Whether the memory is about going somewhere else."""
        elsewhere = destination(memory.text)
        return elsewhere is not None and not self.goes_to(elsewhere)

    def legs(self, zone: ZoneInfo) -> "list[Trip]":
        """Each place of a journey that was told in one go, with the days from arriving to leaving."""
        said = datetime.fromisoformat(self.memory.said_at)
        as_told = read_schedule(self.memory.text, said)
        stops = _stops((self.memory.original or self.memory.text)[:EXCERPT], said, zone)
        # Once it has been moved, the days in its words no longer hold.
        holds = (
            as_told
            and self.days
            and self.days.first in (extent(as_told, zone).first, *(d.first for d, _ in stops))
        )
        if not holds or len({place for _, place in stops if place}) < 2:
            return [self]
        ends = [days.first for days, _ in stops[1:]] + [stops[-1][0].last]
        return [
            replace(self, place=place, days=Period(days.first, end))
            for (days, place), end in zip(stops, ends, strict=True)
            if place
        ]

    def goes_to(self, place: str) -> bool:
        """上海 and Shanghai are one place."""
        one, other = look_up(self.place), look_up(place)
        return one.entry == other.entry if one and other else self.place.casefold() == place.casefold()


def _stops(text: str, said: datetime, zone: ZoneInfo) -> list[tuple[Period, str | None]]:
    """The days and goal of each dated clause. A weekday counts on from the stop before it."""
    stops: list[tuple[Period, str | None]] = []
    for clause in re.split(r"[,;。，；\n]| (?:and )?then |然后", text):
        if schedule := read_schedule(clause, said):
            days = extent(schedule, zone)
            if stops and days.first == days.last < stops[-1][0].first:
                days = Period(*[days.first + timedelta(weeks=1)] * 2)
            if stops and days.first < stops[-1][0].first:
                return []
            stops.append((days, destination(clause)))
    return stops


def city_lived_in(profile: Profile) -> tuple[str, Memory] | None:
    """The city in the newest memory of where the user lives."""
    ids = keywords.holding_each(
        profile.database, [set(terms(_OF_HOME))], Filters(kinds=(Kind.FACT, Kind.EVENT)), 50
    )
    for memory in sorted(profile.store.many(ids), key=lambda memory: memory.last_said, reverse=True):
        text = memory.text[:EXCERPT]
        if templates.find("search.home", text) and not is_anothers(text) and (city := destination(text)):
            return city, memory
    return None


def is_anothers(text: str) -> bool:
    """Whether it opens with somebody, and the user is nowhere in it: "Dad flies to Rome"."""
    people = mentions(text[:EXCERPT], frozenset())
    is_company = people and templates.find("search.company", text[: people[0].start])
    return bool(people and not is_company) and not any(each.reference.is_user for each in people)


def coming_trip(memory: Memory, today: date, zone: ZoneInfo) -> Trip | None:
    is_a_plan = memory.status is Status.ACTIVE and memory.kind not in (Kind.NOTE, Kind.MESSAGE)
    if not is_a_plan or says("called_off", memory.text[:EXCERPT]) or not (place := destination(memory.text)):
        return None
    if memory.schedule is None:
        return Trip(memory, place, None, is_dated=False)
    occurrence = next_occurrence(memory.schedule, today, zone)
    if occurrence is None:
        return None
    days = extent(replace(occurrence, repeats=None), zone)
    return Trip(memory, place, days, is_dated=precision(occurrence) in ("day", "time"))


def told_with(store: Store, memory: Memory) -> list[Memory]:
    """The memory and the other coming plans that were saved from the same message."""
    coming = scheduled_in(store, Period(store.clock().date(), date.max)) if memory.original else []
    return [
        each for each in coming if (each.original, each.said_at) == (memory.original, memory.said_at)
    ] or [memory]


def own_trips(store: Store, zone: ZoneInfo) -> list[Trip]:
    """The coming trips that are not somebody else's, soonest first."""
    trips = trips_in(store, Period(store.clock().date(), date.max), zone)
    return [trip for trip in trips if not trip.is_anothers]


def is_known(store: Store, text: str, zone: ZoneInfo) -> bool:
    """Whether the trip that the words tell of is among those to come."""
    now, place = store.clock(), destination(text)
    reading = read_period(text, now)
    trips = trips_in(store, reading.period if reading else Period(now.date(), date.max), zone)
    return any(place and trip.goes_to(place) and trip.is_anothers == is_anothers(text) for trip in trips)


def trips_in(store: Store, period: Period, zone: ZoneInfo) -> list[Trip]:
    """Soonest first."""
    today = store.clock().date()
    trips = (coming_trip(memory, today, zone) for memory in scheduled_in(store, period))
    found = [(trip.days.first, trip) for trip in trips if trip and trip.days and trip.days.overlaps(period)]
    return [trip for _, trip in sorted(found, key=lambda pair: pair[0])]
