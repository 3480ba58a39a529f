"""Recurrence rules (RFC 5545, and RFC 7529 for lunar dates) and the days that they give."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice, product, takewhile
from typing import Self

from assistant.core.dates import lunar

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")

_SHORTEST_MONTH = 28
_MOST_TIMES = 48
_LIMITS = {"BYMONTH": 12, "BYMONTHDAY": 31, "BYYEARDAY": 366, "BYWEEKNO": 53, "BYSETPOS": 366}
_FILTERS = {
    "DAILY": {"BYDAY", "BYMONTH"},
    "WEEKLY": {"BYDAY", "BYMONTH"},
    "MONTHLY": {"BYDAY", "BYMONTH", "BYMONTHDAY", "BYSETPOS"},
    "YEARLY": {"BYDAY", *_LIMITS},
}
_LUNAR_FILTERS = {"MONTHLY": {"BYMONTHDAY"}, "YEARLY": {"BYMONTH", "BYMONTHDAY"}}


@dataclass(frozen=True)
class Rule:
    """An RRULE. `by` holds the BY… parts that pick its days, such as BYDAY: MO, FR."""

    frequency: str
    by: dict[str, list[str]] = field(default_factory=dict)
    interval: int = 1
    count: int | None = None
    until: str | None = None
    week_start: str = "MO"
    is_lunar: bool = False
    times: tuple[time, ...] = ()
    """In order, if it occurs several times on each of its days."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError for a rule that is malformed or of a kind that is not supported."""
        parts = dict(part.split("=") for part in text.upper().removesuffix(";").split(";"))
        scale, skip = parts.pop("RSCALE", "GREGORIAN"), parts.pop("SKIP", "BACKWARD")
        times = _times(parts)
        rule = cls(
            frequency=parts.pop("FREQ", ""),
            interval=int(parts.pop("INTERVAL", 1)),
            count=int(parts.pop("COUNT")) if "COUNT" in parts else None,
            until=parts.pop("UNTIL", None),
            week_start=parts.pop("WKST", "MO"),
            is_lunar=scale == "CHINESE",
            by={name: values.split(",") for name, values in parts.items()},
            times=times,
        )
        if scale not in ("GREGORIAN", "CHINESE") or skip != "BACKWARD" or not rule._is_sound():
            raise ValueError(text)
        return rule

    def _is_sound(self) -> bool:
        filters = (_LUNAR_FILTERS if self.is_lunar else _FILTERS).get(self.frequency)
        return (
            filters is not None
            and filters.issuperset(self.by)
            and all(self._allows(name, value) for name, values in self.by.items() for value in values)
            and 1 <= self.interval <= 1000
            and self.week_start in WEEKDAYS
            and (self.count is None or (1 <= self.count <= 10_000 and self.until is None))
            and (self.until is None or re.fullmatch(r"[12]\d{7}(T\d{6}Z?)?", self.until) is not None)
        )

    def _allows(self, name: str, value: str) -> bool:
        if name == "BYDAY":
            return value[-2:] in WEEKDAYS and value[:-2] in (
                "",
                *(f"{s}{n}" for s in ("", "+", "-") for n in "12345"),
            )
        number = int(value.removesuffix("L") if self.is_lunar and name == "BYMONTH" else value)
        return 1 <= (number if name == "BYMONTH" else abs(number)) <= _LIMITS[name]

    def __str__(self) -> str:
        parts = {
            "RSCALE": self.is_lunar and "CHINESE",
            "FREQ": self.frequency,
            "INTERVAL": self.interval > 1 and self.interval,
            **{name: ",".join(values) for name, values in self.by.items()},
            **_time_parts(self.times),
            "SKIP": self.is_lunar and "30" in self.by.get("BYMONTHDAY", ()) and "BACKWARD",
            "WKST": self.week_start != "MO" and self.week_start,
            "COUNT": self.count,
            "UNTIL": self.until,
        }
        return ";".join(f"{name}={value}" for name, value in parts.items() if value)

    def at_times(self, times: Iterable[time]) -> Self:
        """The rule at these times of each of its days. Raises ValueError if no RRULE can say that."""
        ordered = tuple(sorted(set(times)))
        rule = replace(self, times=ordered if ordered[1:] else ())
        if rule.times and (self.frequency, self.interval) == ("WEEKLY", 1):
            return replace(rule, frequency="DAILY")
        is_picked = "BYSETPOS" in self.by | _time_parts(rule.times)
        if rule.times and is_picked and self.frequency != "DAILY":
            raise ValueError("BYSETPOS would count days and times together")
        return rule

    def spelled_out(self, start: date) -> Self:
        """The same rule, stating what it leaves to its first day, and never skipping a short month."""
        by = dict(self.by)
        month, day = start.month, start.day
        if self.is_lunar:
            found = lunar.month_of(start)
            month, day = found.number, (start - found.first).days + 1
        if not by.keys() & {"BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"}:
            if self.frequency == "WEEKLY":
                by["BYDAY"] = [WEEKDAYS[start.weekday()]]
            elif self.frequency != "DAILY":
                if self.frequency == "YEARLY":
                    by.setdefault("BYMONTH", [str(month)])
                by["BYMONTHDAY"] = [str(day)]
        if self.is_lunar and self.frequency == "YEARLY":
            by.setdefault("BYMONTH", [str(month)])
        return replace(self, by=by if self.is_lunar else by | self._month_end(by))

    def _month_end(self, by: dict[str, list[str]]) -> dict[str, list[str]]:
        """Parts that make the 29th, 30th or 31st fall on the last day of a month that lacks it."""
        if by.keys() - {"BYMONTH"} != {"BYMONTHDAY"}:
            return {}
        days = by["BYMONTHDAY"]
        if self.frequency == "YEARLY":
            return {"BYMONTHDAY": ["-1"]} if (by.get("BYMONTH"), days) == (["2"], ["29"]) else {}
        if days in (["29"], ["30"]) and not self.times:
            return {
                "BYMONTHDAY": [str(n) for n in range(_SHORTEST_MONTH, int(days[0]) + 1)],
                "BYSETPOS": ["-1"],
            }
        return {"BYMONTHDAY": ["-1" if day == "31" else day for day in days]}

    def last_day(self, clock: time, zone: tzinfo) -> date:
        """The last day that UNTIL allows to something that happens at `clock` in `zone`."""
        if self.until is None:
            return date.max
        if "T" not in self.until:
            return date.fromisoformat(self.until)
        end = datetime.fromisoformat(self.until)
        end = end.astimezone(zone) if end.tzinfo else end
        return end.date() - timedelta(days=end.time() < min(self.times, default=clock))

    def ending(self, last: date, zone: tzinfo | None) -> Self:
        """The rule with an UNTIL of the type that the standard wants: UTC for times, else a date."""
        if zone is None:
            return replace(self, until=f"{last:%Y%m%d}")
        return replace(self, until=f"{datetime.combine(last, time.max, zone).astimezone(UTC):%Y%m%dT%H%M%SZ}")

    def days(self, start: date, since: date, last: date = date.max) -> Iterator[date]:
        """The days from `since` to `last` of the rule begun on `start`. UNTIL is the caller's to apply."""
        rule = self.spelled_out(start)
        if self.is_lunar:
            days = rule._lunar_days(start)
        else:
            days = rule._solar_days(start if self.count else self._skip_ahead(start, since))
        return (day for day in takewhile(last.__ge__, islice(days, self.count)) if day >= since)

    def ever_occurs(self, start: date) -> bool:
        if self.is_lunar:
            return any(self.days(start, start))
        # dateutil searches up to the year 9999, and the calendar repeats every 400 years.
        return any(self.spelled_out(start)._solar_days(start.replace(year=9200 + start.year % 400)))

    def _skip_ahead(self, start: date, since: date) -> date:
        """A later start, whole intervals on, from which the rule gives the same days from `since` on."""
        if self.frequency in ("DAILY", "WEEKLY"):
            step = timedelta(days=self.interval * (7 if self.frequency == "WEEKLY" else 1))
            return start + max((since - start) // step, 0) * step
        months = self.interval * (12 if self.frequency == "YEARLY" else 1)
        steps = ((since.year - start.year) * 12 + since.month - start.month) // months
        year, month = divmod(start.year * 12 + start.month - 1 + steps * months, 12)
        return date(year, month + 1, 1) if steps > 0 else start

    def _solar_days(self, start: date) -> Iterator[date]:
        from dateutil.rrule import rrulestr

        endless = replace(self, count=None, until=None, times=())
        moments = rrulestr(f"{endless};WKST={self.week_start}", dtstart=datetime.combine(start, time.min))
        return (moment.date() for moment in moments)

    def _lunar_days(self, start: date) -> Iterator[date]:
        if self.frequency == "MONTHLY":
            months = islice(lunar.months_from(start), 0, None, self.interval)
            groups = ([month] for month in months)
        else:
            years = range(lunar.month_of(start).year, lunar.LAST_YEAR + 1, self.interval)
            wanted = [(int(name.removesuffix("L")), name.endswith("L")) for name in self.by["BYMONTH"]]
            groups = ([lunar.month_in(year, *month) for month in wanted] for year in years)
        for group in groups:
            days = {month.day(int(number)) for month in group for number in self.by["BYMONTHDAY"]}
            yield from sorted(day for day in days if day >= start)


def _times(parts: dict[str, str]) -> tuple[time, ...]:
    """Takes out of a rule's parts those that give times of day."""
    if "BYHOUR" not in parts:
        return ()
    hours, minutes = (sorted({*map(int, parts.pop(name, "").split(","))}) for name in ("BYHOUR", "BYMINUTE"))
    if not (0 <= hours[0] <= hours[-1] < 24 and 0 <= minutes[0] <= minutes[-1] < 60):
        raise ValueError("no such time")
    times = [time(*pair) for pair in product(hours, minutes)]
    if "BYSETPOS" in parts:
        picked = {*map(int, parts.pop("BYSETPOS").split(","))} if parts.get("FREQ") == "DAILY" else set()
        times = [each for at, each in enumerate(times, 1) if picked & {at, at - len(times) - 1}]
    if not 1 < len(times) <= _MOST_TIMES:
        raise ValueError("not several times a day")
    return tuple(times)


def _time_parts(times: tuple[time, ...]) -> dict[str, str]:
    """BYHOUR and BYMINUTE give every pairing of the two, so 08:00 and 20:30 need BYSETPOS as well."""
    hours, minutes = sorted({each.hour for each in times}), sorted({each.minute for each in times})
    paired = [time(*pair) for pair in product(hours, minutes)]
    positions = [paired.index(each) + 1 for each in times] if len(paired) > len(times) else []
    parts = {"BYHOUR": hours, "BYMINUTE": minutes, "BYSETPOS": positions}
    return {name: ",".join(map(str, numbers)) for name, numbers in parts.items() if numbers}
