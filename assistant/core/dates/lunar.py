"""The Chinese calendar, which is known from 1900 to 2100. Outside it, these raise ValueError."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

LAST_YEAR = 2100


@dataclass(frozen=True)
class LunarMonth:
    year: int
    number: int
    leap: bool
    first: date
    length: int

    def day(self, number: int) -> date:
        """That day of the month. -1 is its last, and so is the 30th of a short month."""
        index = min(number, self.length) - 1 if number > 0 else max(self.length + number, 0)
        return self.first + timedelta(days=index)


def months_of(year: int) -> list[LunarMonth]:
    from borax.calendars.lunardate import LCalendars, LunarDate

    first = LunarDate(year, 1, 1).to_solar_date()
    months = []
    for number, length, leap in LCalendars.iter_year_month(year):
        months.append(LunarMonth(year, number, bool(leap), first, length))
        first += timedelta(days=length)
    return months


def month_in(year: int, number: int, leap: bool = False) -> LunarMonth:
    """That month of a lunar year. Where the year has no such leap month, the ordinary one stands in."""
    found = [month for month in months_of(year) if month.number == number]
    if not found:
        raise ValueError(f"no lunar month {number}")
    return found[-1 if leap else 0]


def month_of(day: date) -> LunarMonth:
    months = months_of(day.year)
    if day < months[0].first:
        months = months_of(day.year - 1)
    return next(month for month in reversed(months) if month.first <= day)


def months_from(day: date) -> Iterator[LunarMonth]:
    """The month that holds `day` and all that follow."""
    start = month_of(day)
    for year in range(start.year, LAST_YEAR + 1):
        yield from (month for month in months_of(year) if month.first >= start.first)


def month_at(day: date, step: int) -> LunarMonth:
    """The month so many after, or before, the one that holds `day`."""
    return month_of(month_of(day).first + timedelta(days=29.53 * step + 14))


def solar_term(year: int, name: str) -> date:
    from borax.calendars.lunardate import TermUtils

    day: date = TermUtils.nth_term_day(year, term_name=name)
    return day
