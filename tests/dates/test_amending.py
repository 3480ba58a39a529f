from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from assistant.dates import amended, parse_schedule, redated

NOW = datetime(2026, 3, 10, 9, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.mark.parametrize(
    ("old", "words", "when"),
    [
        ("2026-04-15", "the 16th", "2026-04-16"),
        ("2026-04-15", "tomorrow", "2026-03-11"),
        ("2026-04-15 19:00-21:00", "周四", "2026-04-16T19:00:00+08:00"),
        ("2026-04-15 19:00", "at 8", "2026-04-15T20:00:00+08:00"),
        ("2026-04-15 9:00-10:00", "4pm", "2026-04-15T16:00:00+08:00"),
    ],
)
def test_a_correction_keeps_what_it_does_not_name(old, words, when):
    assert amended(parse_schedule(old, NOW), words, NOW).when == when


def test_words_without_a_date_amend_nothing():
    assert amended(parse_schedule("2026-04-15", NOW), "room 12", NOW) is None


def test_only_a_single_date_is_reworded():
    assert redated("tomorrow call the bank at 3pm", "NEW") == "NEW call the bank"
    assert redated("parents evening 18 june 6pm", "NEW") == "parents evening NEW"
    assert redated("Dentist on Monday, and the vet on 3 May", "NEW") is None
