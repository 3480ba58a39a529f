"""The usual weather at a time of year, for days that no forecast reaches."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from statistics import fmean
from typing import Any, Self

from dateutil.relativedelta import relativedelta

from assistant.core.catalogue import Language, say
from assistant.core.dates import Period
from assistant.remote.weather.advice import COLD, COOL, HOT, WET
from assistant.remote.weather.days import Day, Units, name_days

YEARS = 10
LONGEST = 31
"""Days. An average over more says little of any of them."""
_SHORTEST = 15  # Fewer days would let one wet week decide.
_OFTEN_WET = 0.25
ARCHIVE_LAG = timedelta(days=5)


def windows(days: Sequence[date], today: date) -> list[Period]:
    """The days and those around them, in each of the last ten years that the archive holds whole."""
    margin = timedelta(days=max(0, _SHORTEST - len(days) + 1) // 2)
    starts = (days[0] + relativedelta(year=today.year - back) for back in range(YEARS + 2))
    found = (Period(start - margin, start + (days[-1] - days[0]) + margin) for start in starts)
    return [window for window in found if window.last < today - ARCHIVE_LAG][:YEARS]


@dataclass(frozen=True)
class Usual:
    days: tuple[date, ...]
    years: int
    low: int
    high: int
    wet_share: float | None
    """Of the days on record, those with at least 1 mm of rain or snow."""
    units: Units

    @classmethod
    def of(cls, days: Sequence[date], years: Sequence[Sequence[Day]], units: Units) -> Self | None:
        recorded = [day for year in years for day in year]
        lows = [day.low for day in recorded if day.low is not None]
        highs = [day.high for day in recorded if day.high is not None]
        wet = [day.precipitation >= WET[units] for day in recorded if day.precipitation is not None]
        if not (lows and highs):
            return None
        share = round(fmean(wet), 2) if wet else None
        return cls(tuple(days), sum(map(bool, years)), round(fmean(lows)), round(fmean(highs)), share, units)

    def lines(self, lang: Language) -> list[str]:
        parts = [Day(self.days[0], low=self.low, high=self.high, units=self.units).temperatures(lang) or ""]
        if self.wet_share is not None:
            count = round(self.wet_share * 10)
            parts.append(say(lang, "weather.wet_days" if count else "weather.seldom_wet", count=count))
        figures = say(lang, "weather.comma").join(parts)
        lines = [
            say(lang, "weather.usual", days=name_days(self.days, lang), years=self.years, figures=figures)
        ]
        needed = {
            "warm": self.low <= COLD[self.units],
            "jacket": COLD[self.units] < self.low <= COOL[self.units],
            "light": self.high >= HOT[self.units],
            "umbrella": (self.wet_share or 0) >= _OFTEN_WET,
        }
        if things := [say(lang, f"weather.pack_{name}") for name, is_needed in needed.items() if is_needed]:
            lines.append(say(lang, "weather.pack", things=say(lang, "weather.list_comma").join(things)))
        return lines

    def as_json(self) -> dict[str, Any]:
        figures = {name: value for name, value in asdict(self).items() if name not in ("days", "units")}
        return {"first": str(self.days[0]), "last": str(self.days[-1]), **figures}
