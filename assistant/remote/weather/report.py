"""The answer to a weather request, in words or as JSON."""

from dataclasses import asdict, dataclass
from datetime import date, timedelta
from typing import Any

from assistant.core.catalogue import Language, say
from assistant.core.dates import describe_day
from assistant.remote.weather.advice import RAIN, advise, answer
from assistant.remote.weather.days import Day, Units, name_days
from assistant.remote.weather.geocoding import Place
from assistant.remote.weather.usual import Usual

REACH = timedelta(days=15)


@dataclass(frozen=True)
class WeatherReport:
    """Each day asked for is in one of `days`, `past`, `missing` (no figures came) and `beyond` (too far)."""

    place: Place
    days: tuple[Day, ...] = ()
    past: tuple[date, ...] = ()
    missing: tuple[date, ...] = ()
    beyond: tuple[date, ...] = ()
    units: Units = "metric"
    recorded: tuple[Day, ...] = ()
    """Those of the past days that the archive holds."""
    usual: Usual | None = None
    """For the days beyond."""
    archive_failed: bool = False

    @property
    def has_figures(self) -> bool:
        return bool(self.days or self.recorded or self.usual)

    @property
    def rain_expected(self) -> bool | None:
        return RAIN.over(self.days)

    @property
    def ask_from(self) -> date | None:
        """When the forecast will reach the first day that is beyond it now."""
        return self.beyond[0] - REACH if self.beyond else None

    def verdict(self, question: str, lang: Language) -> str | None:
        """A leading yes or no, if the question is about rain, snow, cold, heat or wind."""
        return answer(question, self.days, lang)

    def heading(self, lang: Language) -> str:
        return say(lang, "weather.heading", place=self.place.label(lang))

    def advice(self, lang: Language) -> list[str]:
        return advise(self.days, lang)

    def gaps(self, lang: Language) -> list[str]:
        """Why some of the days asked for have no forecast, and what is usual on those too far ahead."""
        ask_from = describe_day(self.ask_from, lang) if self.ask_from else None
        unrecorded = sorted({*self.past} - {day.date for day in self.recorded})
        reasons = (("past", unrecorded), ("missing", self.missing), ("beyond", self.beyond))
        lines = []
        for key, days in reasons:
            if days:
                named = name_days(days, lang, describe_day)
                lines.append(say(lang, f"weather.{key}", days=named, count=len(days), ask_from=ask_from))
        lines += self.usual.lines(lang) if self.usual else []
        return [*lines, say(lang, "weather.no_archive")] if self.archive_failed else lines

    def record(self, lang: Language) -> list[str]:
        return [_line(day, lang, "weather.recorded") for day in self.recorded]

    def text(self, lang: Language) -> str:
        lines = [self.heading(lang), *self.record(lang), *(_line(day, lang) for day in self.days)]
        lines += [*self.advice(lang), *self.gaps(lang)]
        return "\n".join([*lines, say(lang, "weather.credit")] if self.has_figures else lines)

    def as_json(self, lang: Language = "en") -> dict[str, Any]:
        return {
            "place": {**asdict(self.place), "label": self.place.label(lang)},
            "units": self.units,
            "days": [_day_json(day, lang) for day in self.days],
            "rain_expected": self.rain_expected,
            "advice": self.advice(lang),
            "past": [day.isoformat() for day in self.past],
            "missing": [day.isoformat() for day in self.missing],
            "beyond": [day.isoformat() for day in self.beyond],
            "recorded": [_day_json(day, lang) for day in self.recorded],
            "usual": self.usual.as_json() if self.usual else None,
            "ask_from": self.ask_from.isoformat() if self.ask_from else None,
            "credit": say(lang, "weather.credit"),
        }


def _line(day: Day, lang: Language, key: str = "weather.line") -> str:
    return say(lang, key, day=describe_day(day.date, lang), summary=day.summary(lang))


def _day_json(day: Day, lang: Language) -> dict[str, Any]:
    figures = {name: value for name, value in asdict(day).items() if name != "units"}
    return {**figures, "date": day.date.isoformat(), "conditions": day.conditions(lang)}
