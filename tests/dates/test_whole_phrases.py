"""A phrase is read whole or not at all, since a wrong date is worse than none."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.core.dates import describe
from assistant.understand.dates import read_schedule
from tests.dates.test_statements import short

NOW = datetime(2027, 1, 12, 9, tzinfo=ZoneInfo("Asia/Shanghai"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("下个月月底还信用卡", "2027-02-28"),
        ("六月月底交房租", "2027-06-30"),
        ("Book club every month on the 3rd Thursday", "2027-01-21 FREQ=MONTHLY;BYDAY=3TH"),
        ("Reception duty on Thursday 10-2", "2027-01-14T10:00/2027-01-14T14:00"),
        ("每两个月换一次牙刷", "2027-01-12 FREQ=MONTHLY;INTERVAL=2;BYMONTHDAY=12"),
        ("每半年洗一次牙", "2027-01-12 FREQ=MONTHLY;INTERVAL=6;BYMONTHDAY=12"),
        ("奶奶腊月初九过生日", "2027-01-16 RSCALE=CHINESE;FREQ=YEARLY;BYMONTH=12;BYMONTHDAY=9"),
        ("Recycling goes out every Thursday", "2027-01-14 FREQ=WEEKLY;BYDAY=TH"),
        ("每周三19点瑜伽", "2027-01-13T19:00 FREQ=WEEKLY;BYDAY=WE"),
        ("昨天纪念日吃了火锅", "2027-01-11"),
        ("saturday 11", "2027-01-16T11:00"),
        ("周五去苏州，住两个晚上", "2027-01-15/2027-01-17"),
        ("mot fri 22nd 8.30", "2027-01-22T08:30"),
        ("25号部门年会", "2027-01-25"),
    ],
)
def test_the_whole_phrase_is_read(text, expected):
    assert short(read_schedule(text, NOW)) == expected


@pytest.mark.parametrize(
    "text", ["取件码 8-2-2038", "侄子今年大一", "Idea: a list of what's on this week", "去苏州，住两个晚上"]
)
def test_it_has_no_place_in_the_calendar(profile, text):
    assert profile.store.draft(text).schedule is None


@pytest.mark.parametrize(
    ("text", "right"),
    [("She moved here on 2 May of 91", "1991-05-02"), ("It cost $ 15 March 22", "2027-03-22")],
)
def test_unread_date_words_never_yield_a_guess(text, right):
    schedule = read_schedule(text, NOW)
    assert schedule is None or schedule.when == right


_DAYS = st.sampled_from(["Monday", "Thursday", "Sunday"])
RULES = st.one_of(
    st.builds("every {} {}".format, st.integers(2, 9), st.sampled_from(["days", "weeks", "months", "years"])),
    st.builds("every {}{}".format, st.sampled_from(["", "other "]), _DAYS),
    st.builds("every {} and Friday".format, _DAYS),
    st.builds("the {} {} of every month".format, st.sampled_from(["first", "3rd", "last"]), _DAYS),
    st.builds("every month on the {}".format, st.sampled_from(["1st", "15th", "30th", "31st"])),
    st.builds("every year on {} {}".format, st.integers(1, 29), st.sampled_from(["February", "July"])),
    st.sampled_from(["every day", "every weekday", "每月最后一天", "每年农历八月十五", "农历每月初一"]),
)


@given(RULES, st.sampled_from(["", " at 7pm"]), st.sampled_from(["en", "zh"]))
def test_a_rule_as_it_is_worded_reads_back_as_itself(rule, time, lang):
    schedule = read_schedule(f"Club {rule}{time}", NOW)
    assert schedule.repeats
    assert read_schedule(describe(schedule, lang, NOW.tzinfo), NOW) == schedule
