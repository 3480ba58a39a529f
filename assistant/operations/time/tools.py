"""The tool that works out dates."""

from typing import Literal

from pydantic import Field

from assistant.core.dates import Period
from assistant.core.steps import Result
from assistant.operations.time import calendar, questions
from assistant.operations.time.questions import Answer
from assistant.operations.tool import Arguments, Caller, tool
from assistant.profile import Profile
from assistant.understand.dates import parse_period
from assistant.understand.dates.slots import Lean

Ask = Literal["next", "last", "began", "between", "length", "age", "free", "overdue", "day", "holidays"]


class WorkOutDate(Arguments):
    ask: Ask
    what: str = Field(default="", max_length=400)
    date: str | None = Field(default=None, max_length=400)
    unit: Literal["hour", "workday", "week", "month", "year"] | None = None


@tool()
def work_out_date(caller: Caller, given: WorkOutDate) -> Result[Answer]:
    found = answer(caller.profile, given)
    return Result(found.text, found, shown=found.memories)


def answer(profile: Profile, given: WorkOutDate) -> Answer:
    context, what, when, unit = profile.context, given.what, given.date, given.unit
    match given.ask:
        case "next" if what and when:
            return questions.takes_place(profile, what, when)
        case "next" if what.lower() in ("", "appointment") and not when:
            return questions.next_booking(profile, is_appointment=bool(what))
        case "next":
            return questions.until(profile, what or when or "", unit)
        case "last" | "began":
            return questions.since(profile, what or when or "", unit, given.ask == "began")
        case "between":
            return questions.between(profile, when or "today", what, unit)
        case "length":
            return questions.length(profile, what)
        case "age":
            return questions.age(profile, what, when)
        case "free":
            return questions.free(profile, when or what or "today")
        case "overdue":
            return questions.overdue(profile)
        case "day":
            days = _days(profile, when or what or "today", 0)
            return Answer(calendar.about_day(context, days, unit, with_lunar=True), days=days)
        case "holidays":
            return Answer(calendar.public_holidays(context, _days(profile, when, 1) if when else None, what))


def _days(profile: Profile, words: str, lean: Lean) -> Period:
    named = None if words[0].isdigit() and "/" in words[4:] else questions.days_alone(profile, words, lean)
    return named or parse_period(words, profile.context.now())
