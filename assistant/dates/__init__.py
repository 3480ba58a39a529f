"""Time: reading dates in Chinese and English, repeating them, and saying them back."""

from assistant.dates.amendments import amended, redated
from assistant.dates.descriptions import describe, describe_day, describe_period
from assistant.dates.grammar.questions import PeriodReading, read_period
from assistant.dates.grammar.statements import Reading, read_dates, read_schedule
from assistant.dates.options import parse_period, parse_schedule
from assistant.dates.recurrence import extent, next_occurrence, occurrences
from assistant.dates.schedule import Period, Schedule, precision, starts_at
from assistant.dates.validation import checked_schedule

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
