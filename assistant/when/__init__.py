"""Time: reading dates in Chinese and English, repeating them, and saying them back."""

from assistant.when.amending import amended, redated
from assistant.when.checking import checked_schedule
from assistant.when.options import parse_period, parse_schedule
from assistant.when.questions import PeriodReading, read_period
from assistant.when.reading import Reading, read_dates, read_schedule
from assistant.when.recurrence import extent, next_occurrence, occurrences
from assistant.when.schedule import Period, Schedule, precision, starts_at
from assistant.when.wording import describe, describe_day, describe_period

__all__ = [
    "Period",
    "PeriodReading",
    "Reading",
    "Schedule",
    "amended",
    "checked_schedule",
    "describe",
    "describe_day",
    "describe_period",
    "extent",
    "next_occurrence",
    "occurrences",
    "parse_period",
    "parse_schedule",
    "precision",
    "read_dates",
    "read_period",
    "read_schedule",
    "redated",
    "starts_at",
]
