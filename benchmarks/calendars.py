"""Compares a year of the agenda after an import with what `recurring-ical-events` reads in the same file.

Run as `python -m benchmarks.calendars DATA_FOLDER`. It covers a year from each event's start.
"""

import argparse
import io
import json
import random
import tempfile
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.operations import transfer
from assistant.operations.agenda import scheduling
from assistant.profile import Profile

HOME = ZoneInfo("Asia/Shanghai")
_ZONES = ("Europe/London", "America/New_York", "Australia/Sydney", "Asia/Shanghai", "W. Europe Standard Time")
_RULES = (
    *("DAILY", "WEEKLY", "MONTHLY", "YEARLY", "WEEKLY;BYDAY=MO,TH", "WEEKLY;BYDAY=SU,TU;WKST=SU"),
    *("MONTHLY;BYDAY=-1FR", "MONTHLY;BYDAY=2TU", "MONTHLY;BYMONTHDAY=31", "MONTHLY;BYMONTHDAY=30"),
    *("MONTHLY;BYMONTHDAY=1,31", "MONTHLY;BYMONTHDAY=-1", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"),
    *("YEARLY;BYMONTH=3,9", "YEARLY;BYMONTH=11;BYDAY=4TH", "YEARLY;BYWEEKNO=20;BYDAY=MO", "DAILY;BYDAY=SA"),
)


def generated(seed: int) -> bytes:
    """One repeating event, with an end, and with occurrences skipped, moved and added."""
    rng = random.Random(seed)
    zone = rng.choice([*_ZONES, "day", "day", "floating", "UTC"])
    start = datetime.fromisoformat("2027-01-25") + timedelta(
        rng.randrange(70), hours=rng.choice([0, 9, 18, 23])
    )

    def line(name: str, moment: datetime) -> str:
        if zone == "day":
            return f"{name};VALUE=DATE:{moment:%Y%m%d}"
        place = f";TZID={zone}" if zone in _ZONES else ""
        return f"{name}{place}:{moment:%Y%m%dT%H%M%S}{'Z' * (zone == 'UTC')}"

    def event(moment: datetime, *more: str) -> list[str]:
        end = moment + (timedelta(rng.choice([1, 3])) if zone == "day" else timedelta(minutes=45))
        return ["BEGIN:VEVENT", "UID:one", line("DTSTART", moment), line("DTEND", end), *more, "END:VEVENT"]

    def written(*lines: str) -> bytes:
        return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *lines, "END:VCALENDAR", ""]).encode()

    last = "20271015" + ("" if zone == "day" else "T090000" + "Z" * (zone != "floating"))
    rule = f"RRULE:FREQ={rng.choice(_RULES)};INTERVAL={rng.choice([1, 1, 2, 3])}"
    rule += rng.choice(["", ";COUNT=7", f";UNTIL={last}"])
    plain = recurring_ical_events.of(icalendar.Calendar.from_ical(written(*event(start, rule))))
    days = [each.start for each in plain.between(2027, 2028)]
    gone = [datetime.combine(day, start.time()) for day in rng.sample(days, min(len(days), rng.randrange(4)))]
    more = [line("EXDATE", moment) for moment in gone[1:]]
    more += [line("RDATE", start + timedelta(100))] * rng.randrange(2)
    moved = gone and event(
        gone[0] + timedelta(1, hours=rng.choice([0, 10])), line("RECURRENCE-ID", gone[0]), "SUMMARY:Moved"
    )
    return written(*event(start, rule, *more, "SUMMARY:Class"), *moved)


def _shown(moment: date) -> str:
    if not isinstance(moment, datetime):
        return str(moment)
    return (moment.astimezone(HOME) if moment.tzinfo else moment.replace(tzinfo=HOME)).isoformat()


def compared(data: bytes) -> dict[str, Any]:
    """Titles, starts and ends. The library lists cancelled occurrences too, and those are dropped."""
    calendar = icalendar.Calendar.from_ical(data)
    starts = [date.fromisoformat(_shown(event.start)[:10]) for event in calendar.events]
    first, days = min(starts), (max(starts) - min(starts)).days + 365
    begins = datetime.combine(first, datetime.min.time(), HOME)
    theirs: Counter[tuple[str, ...]] = Counter()
    for event in recurring_ical_events.of(calendar).between(begins, begins + timedelta(days)):
        last = event.end if isinstance(event.end, datetime) else max(event.end - timedelta(1), event.start)
        if event.get("STATUS") != "CANCELLED":
            theirs[str(event["SUMMARY"]), _shown(event.start), _shown(last)] += 1
    with tempfile.TemporaryDirectory() as home:
        profile = Profile(Context(load_settings({}, HOME, home=home, now=begins)))
        report = transfer.bring_in(profile, io.BytesIO(data), index=False)
        listed = scheduling.due_in(profile, str(first), days).due
        profile.close()
    ours = Counter(
        (
            each.text.partition("\n")[0],
            *(
                _shown(datetime.fromisoformat(at)) if "T" in at else at
                for at in (each.when, each.until or each.when)
            ),
        )
        for each in listed
    )
    return {
        "occurrences": theirs.total(),
        "missing": sorted(theirs - ours),
        "extra": sorted(ours - theirs),
        "said": [entry.fault.say("en") for entry in (*report.faults, *report.caveats) if entry.fault],
    }


def run(data: Path, count: int = 500) -> dict[str, Any]:
    public = {path.name: compared(path.read_bytes()) for path in sorted(data.glob("calendars/*.ics"))}
    made = {seed: compared(generated(seed)) for seed in range(count)}
    return {
        "public": public,
        "generated": count,
        "generated_occurrences": sum(each["occurrences"] for each in made.values()),
        "generated_that_differ": [seed for seed, each in made.items() if each["missing"] or each["extra"]],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=500)
    print(json.dumps(run(**vars(parser.parse_args())), ensure_ascii=False))
