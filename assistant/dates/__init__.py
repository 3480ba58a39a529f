"""Time: reading dates in Chinese and English, repeating them, and saying them back."""

from assistant.dates.amendments import amended, redated
from assistant.dates.descriptions import describe, describe_day, describe_lunar, describe_period
from assistant.dates.durations import (
    Duration,
    describe_distance,
    describe_notice,
    parse_notice,
    postponed,
    read_duration,
    read_notice,
    read_shift,
)
from assistant.dates.grammar.questions import (
    PeriodReading,
    read_day_of_year,
    read_days,
    read_hours,
    read_period,
)
from assistant.dates.grammar.relative import read_relatives
from assistant.dates.grammar.statements import Reading, read_dates, read_schedule
from assistant.dates.options import means_now, parse_period, parse_schedule
from assistant.dates.recurrence import ended, extent, moved, next_occurrence, occurrences, touching
from assistant.dates.schedule import Period, Schedule, is_over, precision, starts_at
from assistant.dates.validation import checked_schedule

__all__ = [
    "Duration",
    "Period",
    "PeriodReading",
    "Reading",
    "Schedule",
    "amended",
    "checked_schedule",
    "describe",
    "describe_day",
    "describe_distance",
    "describe_lunar",
    "describe_notice",
    "describe_period",
    "ended",
    "extent",
    "is_over",
    "means_now",
    "moved",
    "next_occurrence",
    "occurrences",
    "parse_notice",
    "parse_period",
    "parse_schedule",
    "postponed",
    "precision",
    "read_dates",
    "read_day_of_year",
    "read_days",
    "read_duration",
    "read_hours",
    "read_notice",
    "read_period",
    "read_relatives",
    "read_schedule",
    "read_shift",
    "redated",
    "starts_at",
    "touching",
]
