"""How the days that a query names bear on a memory."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from assistant.core.dates import Period, extent, precision
from assistant.core.memory import Memory
from assistant.search.listing import day_due, days_said

NEAR = 0.7
"""The fit of a memory just outside the period. People misremember dates, and tell of things days later."""
HALVING_DAYS = 5
OTHER_YEAR = 0.8
VAGUE = 0.5
"""The fit of a memory that gives only its year, where the query is more exact."""


@dataclass(frozen=True)
class DaysAsked:
    period: Period
    in_any_year: bool
    """Whether the words were such as "in March", which every year has."""

    def fit(self, memory: Memory) -> float:
        """From 0 to 1, for a memory that happened or was said within the period."""
        fits = [self._fit(Period(day, day)) for day in days_said(memory)]
        if schedule := memory.schedule:
            zone = ZoneInfo(schedule.zone)
            if schedule.repeats:
                fits.append(day_due(memory, self.period) is not None)
            else:
                is_vague = precision(schedule) == "year" and (self.period.last - self.period.first).days < 364
                fits.append(self._fit(extent(schedule, zone)) * (VAGUE if is_vague else 1))
        return float(max(fits))

    def _fit(self, days: Period) -> float:
        fit = self._fit_shifted(days, 0)
        if self.in_any_year:
            years = days.first.year - self.period.first.year
            fit = max(fit, *(OTHER_YEAR * self._fit_shifted(days, years + step) for step in (-1, 0, 1)))
        return fit

    def _fit_shifted(self, days: Period, years: int) -> float:
        shift = round(years * 365.25)
        gap = max((days.first - self.period.last).days - shift, (self.period.first - days.last).days + shift)
        return 1.0 if gap <= 0 else NEAR * 0.5 ** (gap / HALVING_DAYS)
