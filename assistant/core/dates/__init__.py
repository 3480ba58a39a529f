"""Schedules and periods: what they are, how they repeat, and how they are said back."""

from assistant.core.dates.descriptions import describe, describe_day, describe_lunar, describe_period
from assistant.core.dates.recurrence import ended, extent, moved, next_occurrence, occurrences, touching
from assistant.core.dates.schedule import Period, Schedule, is_over, precision, starts_at
from assistant.core.dates.validation import checked_schedule

__all__ = [
    "Period",
    "Schedule",
    "checked_schedule",
    "describe",
    "describe_day",
    "describe_lunar",
    "describe_period",
    "ended",
    "extent",
    "is_over",
    "moved",
    "next_occurrence",
    "occurrences",
    "precision",
    "starts_at",
    "touching",
]
