"""Times of day: which half of the day is meant, and in which zone."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from assistant.core.dates.schedule import named_zone
from assistant.understand.dates.slots import Slots

HALF_DAY = timedelta(hours=12)
# With nothing else to go by, an hour before this one is in the afternoon.
_EARLIEST_HOUR = 7
_END_OF_NIGHT = 5


def time_of_day(slots: Slots) -> timedelta:
    """The time since midnight; a day or more for the small hours of "tonight". Raises ValueError."""
    hour, minute = slots["hour"], slots.get("minute", 0)
    meridiem, part = slots.get("meridiem"), slots.get("part")
    if not (0 <= hour <= 24 and 0 <= minute < 60) or (meridiem == "am" and hour > 12):
        raise ValueError("no such time")
    if hour > 12:
        pass
    elif part == "night" and meridiem != "pm" and hour % 12 < _END_OF_NIGHT:
        hour = hour % 12 + 24
    elif meridiem in ("am", "pm"):
        hour = hour % 12 + (12 if meridiem == "pm" else 0)
    elif part == "small_hours":
        hour %= 12
    elif part in ("afternoon", "evening", "night"):
        hour = hour % 12 + 12
    elif part != "morning" and meridiem is None and 0 < hour < _EARLIEST_HOUR:
        hour += 12
    return timedelta(hours=hour, minutes=minute - slots.get("minutes_to", 0))


def is_open(slots: Slots) -> bool:
    """Whether the hour could be in either half of the day."""
    return 0 < slots["hour"] <= 12 and not slots.keys() & {"meridiem", "part"}


def zone_named(slots: Slots, said_at: datetime) -> ZoneInfo:
    """The zone in which the slots give their time: the speaker's, unless they name another."""
    if "zone" in slots:
        return ZoneInfo(slots["zone"])
    if "offset" not in slots:
        return named_zone(said_at)
    digits = slots["offset"].lstrip("z+-").replace(":", "") or "0"
    hours, minutes = (digits, "0") if len(digits) <= 2 else (digits[:-2], digits[-2:])
    offset = timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if slots["offset"][0] == "-" else 1)
    there = said_at.astimezone(timezone(offset) if offset else UTC)
    return named_zone(said_at if offset == said_at.utcoffset() else there)


def at(day: date, since_midnight: timedelta, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time.min, zone) + since_midnight
