"""One day's forecast, and the words for days and figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from assistant.core.catalogue import Language, say
from assistant.core.resources import table

Units = Literal["metric", "imperial"]
DEGREES: dict[Units, str] = {"metric": "°C", "imperial": "°F"}
SPEED: dict[Units, str] = {"metric": "km/h", "imperial": "mph"}
DEPTH: dict[Units, str] = {"metric": "mm", "imperial": "in"}


@dataclass(frozen=True)
class Day:
    """Figures are the service's own, in `units`, and None where it gave none. `code` is the WMO's."""

    date: date
    code: int | None = None
    low: float | None = None
    high: float | None = None
    rain_chance: float | None = None
    precipitation: float | None = None
    wind: float | None = None
    uv_index: float | None = None
    units: Units = "metric"

    @property
    def sky(self) -> str | None:
        """`dry`, `fog`, `rain`, `ice`, `storm` or `snow`; None for a code that is missing or unknown."""
        return self._entry().get("sky")

    def conditions(self, lang: Language) -> str | None:
        return self._entry().get(lang)

    def temperatures(self, lang: Language) -> str | None:
        unit = DEGREES[self.units]
        if self.low is not None and self.high is not None:
            key = "weather.range_below_zero" if self.low < 0 else "weather.range"
            return say(lang, key, low=figure(self.low), high=figure(self.high, unit))
        if self.low is not None:
            return say(lang, "weather.low", value=figure(self.low, unit))
        return None if self.high is None else say(lang, "weather.high", value=figure(self.high, unit))

    def summary(self, lang: Language) -> str:
        parts = [self.conditions(lang), self.temperatures(lang)]
        if self.rain_chance is not None:
            key = "weather.snow_chance" if self.sky == "snow" else "weather.rain_chance"
            parts.append(say(lang, key, chance=figure(self.rain_chance, "%")))
        elif self.precipitation:
            parts.append(say(lang, "weather.fell", depth=figure(self.precipitation, f" {DEPTH[self.units]}")))
        return say(lang, "weather.comma").join(filter(None, parts))

    def cells(self, lang: Language) -> list[str]:
        """A table's row: the day, conditions, temperatures, chance of rain and wind."""
        return [
            short_day(self.date, lang),
            self.conditions(lang) or "",
            self.temperatures(lang) or "",
            "" if self.rain_chance is None else figure(self.rain_chance, "%"),
            "" if self.wind is None else figure(self.wind, f" {SPEED[self.units]}"),
        ]

    def _entry(self) -> dict[str, str]:
        entry: dict[str, str] = table("data/weather_codes.toml").get(str(self.code), {})
        return entry


def figure(value: float, unit: str = "") -> str:
    return f"{value:zg}{unit}"


def short_day(day: date, lang: Language) -> str:
    """A day without its year, for one within the forecast's reach."""
    weekday = say(lang, "when.short_weekdays").split()[day.weekday()]
    month = say(lang, "when.months").split()[day.month - 1]
    return say(lang, "weather.day", weekday=weekday, month=month, day=day.day)


def name_days(days: Sequence[date], lang: Language, name: Callable[[date, Language], str] = short_day) -> str:
    """Days in order, with each run of three or more given by its ends."""
    runs: list[list[date]] = []
    for day in days:
        if runs and (day - runs[-1][-1]).days == 1:
            runs[-1].append(day)
        else:
            runs.append([day])
    names = []
    for run in runs:
        if len(run) < 3:
            names += [name(day, lang) for day in run]
        else:
            names.append(say(lang, "weather.span", first=name(run[0], lang), last=name(run[-1], lang)))
    if len(names) == 1:
        return names[0]
    return say(lang, "weather.list", most=say(lang, "weather.list_comma").join(names[:-1]), last=names[-1])
