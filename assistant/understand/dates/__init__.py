"""The grammar of dates, in Chinese and English."""

from assistant.understand.dates.amendments import amended, redated
from assistant.understand.dates.durations import (
    describe_distance,
    describe_notice,
    parse_notice,
    read_duration,
    read_notice,
)
from assistant.understand.dates.options import means_now, parse_period, parse_schedule
from assistant.understand.dates.purposes import Purposes, Told, read_given, read_told
from assistant.understand.dates.questions import read_day_of_year, read_days, read_hours, read_period
from assistant.understand.dates.relative import read_relatives
from assistant.understand.dates.statements import date_places, has_date_words, read_dates, read_schedule

__all__ = [
    "Purposes",
    "Told",
    "amended",
    "date_places",
    "describe_distance",
    "describe_notice",
    "has_date_words",
    "means_now",
    "parse_notice",
    "parse_period",
    "parse_schedule",
    "read_dates",
    "read_day_of_year",
    "read_days",
    "read_duration",
    "read_given",
    "read_hours",
    "read_notice",
    "read_period",
    "read_relatives",
    "read_schedule",
    "read_told",
    "redated",
]
