"""Recognises the memories that are trips still to come."""

from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

from assistant.dates import Period, extent, next_occurrence, precision, read_period
from assistant.knowledge.agenda import scheduled_in
from assistant.language.overlap import says
from assistant.language.sentence import Sentence
from assistant.memory import Kind, Memory, Status
from assistant.search.verdict import EXCERPT
from assistant.store.memories import Store
from assistant.weather import destination
from assistant.weather.gazetteer import look_up
from assistant.weather.report import REACH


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

    def is_in_reach(self, today: date) -> bool:
        return self.is_dated and self.days is not None and self.days.first <= today + REACH

    def excludes(self, memory: Memory) -> bool:
        """Whether the memory is about going somewhere else."""
        elsewhere = destination(memory.text)
        return elsewhere is not None and not self.goes_to(elsewhere)

    def goes_to(self, place: str) -> bool:
        """上海 and Shanghai are one place."""
        one, other = look_up(self.place), look_up(place)
        return one.entry == other.entry if one and other else self.place.casefold() == place.casefold()


def is_anothers(text: str) -> bool:
    return bool(Sentence(text[:EXCERPT]).owner)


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
