"""What a forecast means for someone going out: advice, and answers to yes-or-no questions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from assistant.core.catalogue import Language, say
from assistant.core.text import folded
from assistant.remote.weather.days import DEGREES, SPEED, Day, figure, name_days

LIKELY_RAIN = 40
STRONG_SUN = 8
# Each limit in metric and imperial units.
WET = {"metric": 1, "imperial": 0.04}
FREEZING: dict[str, float] = {"metric": 0, "imperial": 32}
COLD = {"metric": 8, "imperial": 46.4}
COOL: dict[str, float] = {"metric": 15, "imperial": 59}
HOT = {"metric": 30, "imperial": 86}
WINDY = {"metric": 39, "imperial": 24.2}


def rainy(day: Day) -> bool | None:
    if day.sky in ("rain", "ice", "storm"):
        return True
    if day.sky == "snow":
        return False
    if day.rain_chance is not None:
        return day.rain_chance >= LIKELY_RAIN
    if day.precipitation is not None:
        return day.precipitation >= WET[day.units]
    return False if day.sky else None


def _sky(kind: str) -> Callable[[Day], bool | None]:
    return lambda day: day.sky == kind if day.sky else None


def _below(limit: dict[str, float]) -> Callable[[Day], bool | None]:
    return lambda day: None if day.low is None else day.low <= limit[day.units]


def _hot(day: Day) -> bool | None:
    return None if day.high is None else day.high >= HOT[day.units]


def _windy(day: Day) -> bool | None:
    return None if day.wind is None else day.wind >= WINDY[day.units]


def _lowest(days: Sequence[Day]) -> str:
    return figure(min(day.low for day in days if day.low is not None), DEGREES[days[0].units])


def _highest(days: Sequence[Day]) -> str:
    return figure(max(day.high for day in days if day.high is not None), DEGREES[days[0].units])


def _strongest(days: Sequence[Day]) -> str:
    return figure(max(day.wind for day in days if day.wind is not None), f" {SPEED[days[0].units]}")


@dataclass(frozen=True)
class Concern:
    """Something to prepare for. `holds` is None for a day that lacks the figure; `extreme` is quoted."""

    name: str
    holds: Callable[[Day], bool | None]
    extreme: Callable[[Sequence[Day]], str] = lambda days: ""

    def over(self, days: Sequence[Day]) -> bool | None:
        """True if it holds on any day, False if it is known to hold on none."""
        answers = {self.holds(day) for day in days}
        return True if True in answers else False if answers == {False} else None

    def say(self, kind: str, days: Sequence[Day], lang: Language) -> str:
        named = name_days([day.date for day in days], lang)
        return say(lang, f"weather.{self.name}_{kind}", days=named, extreme=self.extreme(days))


RAIN = Concern("rain", rainy)
_UMBRELLA = Concern("umbrella", rainy)
_SNOW = Concern("snow", _sky("snow"))
_COLD = Concern("cold", _below(COLD), _lowest)
_COAT = Concern("coat", _below(COOL), _lowest)
_HEAT = Concern("heat", _hot, _highest)
_WIND = Concern("wind", _windy, _strongest)
# Of each group only the first that holds is advised: a frost covers the cool days around it.
_ADVISED = (
    [_UMBRELLA],
    [Concern("storm", _sky("storm"))],
    [_SNOW],
    [Concern("ice", _sky("ice"))],
    [Concern("frost", _below(FREEZING), _lowest), _COLD, _COAT],
    [_HEAT],
    [_WIND],
    [Concern("sun", lambda day: (day.uv_index or 0) >= STRONG_SUN)],
    [Concern("fog", _sky("fog"))],
)
_ASKED = (
    (_UMBRELLA, r"\b(?:umbrellas?|brolly|raincoat|rain jacket)\b|(?<![阳伞])伞|雨衣|雨具"),
    (RAIN, r"\b(?:rain(?:s|y|ing)?|showers|drizzle|wet)\b|雨"),
    (_SNOW, r"\bsnow(?:s|y|ing)?\b|[下有降]雪"),
    (_COAT, r"\b(?:coat|jacket|sweater|jumper)\b|外套|大衣|夹克|毛衣|[加添]衣|多穿"),
    (_COLD, r"\b(?:cold|chilly|freezing|warm clothes)\b|冷|羽绒服|厚衣|秋裤"),
    (_HEAT, r"\b(?:hot|heat|heatwave)\b|热(?![门闹水])"),
    (_WIND, r"\bwindy\b|[刮大有]风|风大"),
)
# These want a figure, a time or a choice, which yes or no would not give.
_OPEN = re.compile(
    r"^\W*(?:what|which|when|where|why)\b(?! about)|\bhow (?:hot|cold|much|likely|windy|wet)\b"
    r"|多[冷热大少]|哪[天一些里]|什么时候|几[点号度]|还是"
)


def advise(days: Sequence[Day], lang: Language) -> list[str]:
    """Each piece of advice once, naming the days that it is for."""
    advice = []
    for group in _ADVISED:
        if concern := next((concern for concern in group if concern.over(days)), None):
            advice.append(concern.say("advice", [day for day in days if concern.holds(day)], lang))
    if not advice and all(concern.over(days) is False for concern in (RAIN, _COAT, _HEAT)):
        advice.append(say(lang, "weather.mild"))
    return advice


def answer(question: str, days: Sequence[Day], lang: Language) -> str | None:
    """Yes or no with the reason, if the question asks for that and the figures can tell."""
    asked = folded(question)
    concern = next((concern for concern, words in _ASKED if re.search(words, asked)), None)
    if concern is None or _OPEN.search(asked):
        return None
    if concern.over(days):
        return concern.say("yes", [day for day in days if concern.holds(day)], lang)
    if concern.holds is rainy and _SNOW.over(days):
        return _SNOW.say("instead", [day for day in days if _SNOW.holds(day)], lang)
    known = [day for day in days if concern.holds(day) is False]
    return concern.say("no", known, lang) if known else None
