"""Times of day: which half of the day is meant, and in which zone."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from assistant.core.dates.schedule import named_zone
from assistant.core.resources import table
from assistant.understand.dates.slots import Slots, only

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


def times_of_day(slots: Slots) -> list[time]:
    """Each time at which something happens several times a day. Raises ValueError."""
    is_early = "more_times" in slots and is_open(slots) and slots["hour"] == _EARLIEST_HOUR - 1
    found = [time_of_day(slots | {"meridiem": "am"} if is_early else slots)]
    for more in slots.get("more_times", []):
        more = only(slots, {"hour", "minute"}) | more if "hour" not in more else more  # 早晚8点
        each = time_of_day(more)
        # In "8 and 8" the second is the evening's.
        found.append(each + HALF_DAY if is_open(more) and each <= found[-1] else each)
    if hours := slots.get("hours_apart"):
        if 24 % hours:
            raise ValueError("no two days would be alike")
        found += [found[0] + timedelta(hours=step) for step in range(hours, 24, hours)]
    return [time(*divmod(each.seconds // 60, 60)) for each in found]


def with_hours(slots: Slots, said_at: datetime) -> Slots:
    """The slots of a task, with the usual hour for "tonight", "morning and evening" or "twice a day"."""
    usual = table("data/dates.toml")["usual_hours"]
    if "hour" in slots:
        return slots
    if "part" in slots:
        more = [with_hours(each, said_at) for each in slots.get("more_times", [])]
        hour: int = usual[slots["part"]]
        if "weekend" in slots or (slots.get("day_step") == 0 and hour <= said_at.hour):
            return slots
        return slots | {"hour": hour, "meridiem": "none"} | (Slots(more_times=more) if more else {})
    if "hours_apart" in slots:
        hour = (said_at.hour + slots["hours_apart"]) % 24
        return slots | {"hour": hour, "minute": said_at.minute, "meridiem": "none"}
    first, *rest = [
        Slots(hour=hour, meridiem="none") for hour in usual.get(str(slots.get("times_a_day")), [])
    ] or [Slots()]
    return slots | first | (Slots(more_times=rest) if rest else {})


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
