"""Days off by law, and the weekend days that China works to make up for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

import holidays

from assistant.core.catalogue import Language
from assistant.core.dates.schedule import DAY, Period
from assistant.core.errors import InputError
from assistant.core.resources import table
from assistant.core.text import shortened

_MARGIN = timedelta(days=21)
"""No break is longer, and no make-up day is further from its break."""


@dataclass(frozen=True)
class Break:
    names: list[str]
    holidays: Period
    days_off: Period
    """With the weekend that it touches."""
    make_up_days: list[date]


def region_of(zone: ZoneInfo) -> str | None:
    """Such as "CN" or "GB-ENG". A zone like UTC lies in none."""
    return table("data/dates.toml")["holiday_regions"].get(zone.key) or _countries().get(zone.key)


def day_listed(country: str, name: str, year: int) -> date:
    """The first day of a festival in that year. Raises ValueError for a year that is not known."""
    return min(holidays.country_holidays(country, years=year, language="en_US").get_named(name))


class PublicHolidays:
    def __init__(self, region: str, lang: Language) -> None:
        country, _, part = region.upper().partition("-")
        try:
            language = "zh_CN" if lang == "zh" else "en_US"
            self._days = holidays.country_holidays(country, part or None, language=language)
        except NotImplementedError:
            raise InputError("time.no_such_region", region=shortened(region, 40)) from None
        self.region = region.upper()

    def name_of(self, day: date) -> str | None:
        return self._days.get(day)

    def is_worked(self, day: date) -> bool:
        return self._days.is_working_day(day)

    def is_make_up_day(self, day: date) -> bool:
        return self.is_worked(day) and day.weekday() in self._days.weekend

    def is_announced(self, year: int) -> bool:
        """China fixes each year's longer breaks only in the November before."""
        return self.region != "CN" or any(map(self.is_make_up_day, Period.of_months(year, 1, 12).days()))

    def named(self, period: Period) -> list[tuple[date, str]]:
        return [(day, name) for day in period.days() if (name := self.name_of(day))]

    def breaks(self, period: Period) -> Iterator[Break]:
        """Those whose days off, or make-up days, touch the period."""
        wide = Period(period.first - _MARGIN, period.last + _MARGIN)
        runs = [run for run in self._runs_off(wide) if self.named(run)]
        worked = [day for day in wide.days() if self.is_make_up_day(day)]
        for run in runs:
            named = self.named(run)
            # The library names a day off for the day that is worked in its place.
            make_up = [day for day in worked if any(_is_for(name, day) for _, name in named)]
            own = (name for _, names in named for name in names.split("; ") if not re.search(r"\d{4}", name))
            names = dict.fromkeys(re.sub(r" ?[(（].*", "", name) for name in own)
            if run.overlaps(period) or any(day in period for day in make_up):
                yield Break(list(names), Period(named[0][0], named[-1][0]), run, make_up)

    def _runs_off(self, period: Period) -> list[Period]:
        runs: list[Period] = []
        for day in period.days():
            if not self.is_worked(day):
                runs.append(Period(runs.pop().first if runs and runs[-1].last == day - DAY else day, day))
        return runs


def _is_for(name: str, day: date) -> bool:
    return str(day) in name or f"{day:%m/%d/%Y}" in name


@cache
def _countries() -> dict[str, str]:
    lines = files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}
