from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from assistant.core.dates import describe
from assistant.core.errors import InputError
from assistant.understand.dates import amended, parse_notice, parse_schedule, read_notice, redated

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


TUESDAY = datetime(2027, 1, 12, 9, tzinfo=ZoneInfo("Asia/Shanghai"))
CHANGES = """
Jan 20 at 4:15pm | optician moved to the 27th | Wed 27 Jan 2027 16:15
Jan 20 at 4:15pm | 2027-01-27 | Wed 27 Jan 2027 16:15
Jan 20 at 4:15pm | moved to 5 | Wed 20 Jan 2027 17:00
Jan 20 at 4:15pm | it's Friday instead of Wednesday | Fri 22 Jan 2027 16:15
Jan 20 at 4:15pm | moved from Wednesday to Friday | Fri 22 Jan 2027 16:15
Jan 20 at 4:15pm | tomorrow morning | Wed 13 Jan 2027
Jan 20 at 4:15pm | an hour later | Wed 20 Jan 2027 17:15
Jan 20 at 4:15pm | by a week | Wed 27 Jan 2027 16:15
Jan 20 at 4:15pm | dentist pushed back 2 wks | Wed 3 Feb 2027 16:15
Jan 20 at 4:15pm | brought forward half an hour | Wed 20 Jan 2027 15:45
Jan 20 at 4:15pm | flight delayed 40 mins | Wed 20 Jan 2027 16:55
Jan 20 at 4:15pm | 提前一天 | Tue 19 Jan 2027 16:15
Jan 20 at 4:15pm | 航班延误两个半小时 | Wed 20 Jan 2027 18:45
Jan 14 at 4:15pm | moved to next week | Thu 21 Jan 2027 16:15
Feb 26 at 9am | postponed to the 2nd | Tue 2 Mar 2027 09:00
下周一上午十点 | 体检改到下周二了 | Tue 19 Jan 2027 10:00
下周一上午十点 | 周一的体检改到下午三点 | Mon 18 Jan 2027 15:00
March 4 at 9:00 | we're flying to Harris instead, at 11 | Thu 4 Mar 2027 11:00
Friday 3-5pm | 4pm | Fri 15 Jan 2027 16:00–18:00
Friday 3-5pm | Saturday | Sat 16 Jan 2027 15:00–17:00
1月20日到23日 | 去厦门推迟两天 | Fri 22 Jan 2027 – Mon 25 Jan 2027
1月20日到23日 | 改到25号 | Mon 25 Jan 2027 – Thu 28 Jan 2027
1月20日到23日 | 延长到25号 | Wed 20 Jan 2027 – Mon 25 Jan 2027
next week | Thursday | Thu 21 Jan 2027
5 January | it was the 4th | Mon 4 Jan 2027
every Monday at 7pm | every Wednesday | every Wednesday 19:00
every Monday at 7pm | 钢琴课以后改成周五 | every Friday 19:00
every Monday at 7pm | make it 8 | every Monday 20:00
every Monday at 7pm | half an hour earlier | every Monday 18:30
every Monday at 7pm | a day later | every Tuesday 19:00
every Monday at 7pm | next Tuesday | Tue 19 Jan 2027 19:00
every Monday at 7pm | now fortnightly | every 2 weeks on Monday 19:00, from Mon 18 Jan 2027
every Friday at 8pm | actually every other Friday | every 2 weeks on Friday 20:00, from Fri 15 Jan 2027
every Monday 7-8pm until 1 March | Tuesdays | every Tuesday 19:00–20:00, until Mon 1 Mar 2027
每周一和周四晚上7点 | 周四的改到周五 | every Monday, Friday 19:00
every month on the 5th | the 8th | every month on the 8th
birthday 3 May | 4 May | every year on the 4th of May
"""


@pytest.mark.parametrize(("old", "words", "new"), [row.split(" | ") for row in CHANGES.strip().splitlines()])
def test_what_a_change_does_not_mention_stays(old, words, new):
    assert describe(amended(parse_schedule(old, TUESDAY), words, TUESDAY), "en", TUESDAY.tzinfo) == new


@pytest.mark.parametrize(
    ("words", "minutes"),
    [
        ("3 days", (4320,)),
        ("半小时", (30,)),
        ("提前一周和提前两小时", (10080, 120)),
        ("1d, 10m", (1440, 10)),
        ("an hour and a half before", (90,)),
        ("the day before", (1440,)),
        ("45", (45,)),
        ("none", ()),
    ],
)
def test_a_time_before_is_read_as_minutes(words, minutes):
    assert parse_notice(words) == minutes


@pytest.mark.parametrize("words", ["", "soon", "5 years", "-3 days", "1 day, whenever", "10000 minutes"])
def test_other_words_are_no_time_before(words):
    with pytest.raises(InputError):
        parse_notice(words)


def test_a_time_before_is_found_in_a_sentence():
    text = "Remind me three days before Ivo's birthday to post a card"
    found = read_notice(text)
    assert (found.minutes, text[found.start : found.end]) == (4320, "three days before")
