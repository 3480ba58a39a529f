"""What the grammar makes of words that are known to be a date, at 08:00 on Tuesday 1 June 2027."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from assistant.core.dates import Schedule, describe
from assistant.core.text import has_han
from assistant.understand.dates import Purposes, amended, read_told
from assistant.understand.dates.passage import Mark


def now_for(text):
    return datetime(2027, 6, 1, 8, tzinfo=ZoneInfo("Asia/Shanghai" if has_han(text) else "Europe/London"))


def told(marked, is_task=False, is_plan=True, is_surely_past=True):
    """Square brackets mark what is to come, and braces what is past."""
    marks = [
        Mark(found.start() - 2 * at, found.end() - 2 * at - 2, 1 if found[0][0] == "[" else -1)
        for at, found in enumerate(re.finditer(r"\[.*?\]|\{.*?\}", marked))
    ]
    text = re.sub(r"[][{}]", "", marked)
    return read_told(text, now_for(text), Purposes(marks, is_plan, is_task, is_surely_past))


def short(schedule):
    dates = "/".join(filter(None, [schedule.when, schedule.until]))
    return re.sub(r"2027-|:00\+0\d:00|FREQ=", "", f"{dates} {schedule.repeats or ''}").strip()


def rows(table):
    return [row.split(" | ") for row in table.strip().splitlines()]


EVENTS = """
had his cast seen to, back [24 june at 10.30] | 06-24T10:30
saw the vet {24 march} | 03-24
vet [tmrw half 3] | 06-02T15:30
vet [thurs 1400] | 06-03T14:00
vet [fryday 845a] | 06-04T08:45
vet [the twentieth ten to two] | 06-20T13:50
vet [saturday eleven] | 06-05T11:00
gas man [friday between 9 and 1] | 06-04T09:00/06-04T13:00
away [20 to 23 July] | 07-20/07-23
away [21 and 22 November] | 11-21/11-22
away [the weekend of the 15th] | 06-19/06-20
away [mon to weds] | 06-07/06-09
vet [tuesday] | 06-08
vet [two weeks on friday] | 06-18
vet [the last friday in june] | 06-25
vet [midday weds] | 06-02T12:00
vet [tuesday 3pm] | 06-01T15:00
[friday] collect the rug, they shut at 6pm | 06-04
flight 0645 [on the 18th] | 06-18T06:45
[friday] x-ray 9.50 fasting | 06-04T09:50
valentines day table [8pm] | 2028-02-14T20:00
results [in 10] days | 06-11
moved here {2019} | 2019
lease ends [2031] | 2031
[周四]1400评审 | 06-03T14:00
[周六晚8点6]个人的包间 | 06-05T20:00
[周日下午3点5号]楼开会 | 06-06T15:00
会员还有[5]天到期 | 06-06
每6周剪一次头 下次[6月26] | 06-26 WEEKLY;INTERVAL=6;BYDAY=SA
vet [tom 2pm] | 06-02T14:00
ferry [thursday oh six hundred] | 06-03T06:00
scan [21.6 at 10] | 06-21T10:00
rent [first of the month every month] | 06-01 MONTHLY;BYMONTHDAY=1
[周五1600]周会 | 06-04T16:00
证件[二八年三月]到期 | 2028-03
签证8.9到期 | 08-09
lease ends [in three months on 2 sept] | 09-02
[仨月以后]复查 | 09-01
[五四那天]有活动 | 2028-05-04
cleaner [tue thu at 10] | 06-01T10:00 WEEKLY;BYDAY=TU,TH
gym [mon n weds 6pm] | 06-02T18:00 WEEKLY;BYDAY=MO,WE
club [Monday nights at 6] | 06-07T18:00 WEEKLY;BYDAY=MO
choir [every 2nd and 4th Thursday] | 06-10 MONTHLY;BYDAY=2TH,4TH
market [first and third Saturday of the month] | 06-05 MONTHLY;BYDAY=1SA,3SA
payroll [the last working day of every month] | 06-30 MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1
VAT [the last day of each quarter] | 06-30 MONTHLY;INTERVAL=3;BYMONTHDAY=-1
复查改在[二十三]了 | 06-23
[听朝九点]覆诊 | 06-02T09:00
[后个儿下晌三点]理发 | 06-03T15:00
[周三8am-1pm]值班 | 06-02T08:00/06-02T13:00
[周一到周五早上8点半]送孩子 | 06-01T08:30 WEEKLY;BYDAY=MO,TU,WE,TH,FR
[本月二十日之前]交材料 | 06-20
[8月23到25]出差 | 08-23/08-25
舅舅生日[8月26] 按农历算 | 09-26 RSCALE=CHINESE;YEARLY;BYMONTH=8;BYMONTHDAY=26
[每月第3个工作日]报税 | 06-03 MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=3
vet [friday at 3] actually make that [4] | 06-04T16:00
vet [monday 9am] scratch that [thursday] | 06-03T09:00
flight [6pm on the 20th], no sorry [7] | 06-20T19:00
MOT [3rd july] oops 4th | 07-04
essay was {the 19th} but got extended to [the 25th] | 06-25
brought forward from the 30th to [the 24th] | 06-24
[周四下午三点]拿蛋糕 算了四点吧 | 06-03T16:00
比赛[7月12号] 不对不对 [19号] | 07-19
游泳[周五下午五点] 不是四点 | 06-04T17:00
Nan rang [sunday], she's coming on [the 26th] | 06-26
roofer came {thursday} and he'll be back on [the 22nd] | 06-22
promised the kids cinema {on sunday} | 06-06
went to Leeds {thursday} and York {friday} | 05-27
{昨晚}外套落她家了 周六去拿 | 06-05
vet [thurs twenty] to [three] | 06-03T14:40
train 0742 [on 2 July] | 07-02T07:42
table for [6 at 8] [tomorrow night] | 06-02T20:00
halloween party at Gem's | 10-31
Theo turns 4 on [3 July] | 07-03 YEARLY;BYMONTH=7;BYMONTHDAY=3
married {22 june 2013}, save our anniversary | 2013-06-22 YEARLY;BYMONTH=6;BYMONTHDAY=22
我姐生日正好是平安夜 | 12-24 YEARLY;BYMONTH=12;BYMONTHDAY=24
sync [monday 10am] repeat weekly | 06-07T10:00 WEEKLY;BYDAY=MO
吉他课[9月8号]开始 以后每周一次 | 09-08 WEEKLY;BYDAY=WE
"""
TASKS = """
bins [tonight] | 06-01T20:00
bins [in the morning] | 06-02T09:00
bins [first thing monday morning] | 06-07T09:00
bins [every day at 9pm except sunday] | 06-01T21:00 DAILY;BYDAY=MO,TU,WE,TH,FR,SA
[明早]退掉周六的火车票 | 06-02T09:00
bins [in 15] | 06-01T08:15
bins [in three quarters of an hour] | 06-01T08:45
{in the morning} lunch is in the fridge | 06-02T09:00
[tomorrow] cancel the 3pm meeting | 06-02
drops [every day at 9am and 8.30pm] | 06-01T09:00 DAILY;BYHOUR=9,20;BYMINUTE=0,30;BYSETPOS=1,4
drops [every morning and night] | 06-01T09:00 DAILY;BYHOUR=9,20;BYMINUTE=0
drops [three times a day for 5 days] | 06-01T08:00 DAILY;BYHOUR=8,14,20;BYMINUTE=0;UNTIL=20270605T225959Z
drops [every 8 hours] | 06-01T08:00 DAILY;BYHOUR=0,8,16;BYMINUTE=0
drops [tomorrow at 9am and 9pm] | 06-02T09:00 DAILY;BYHOUR=9,21;BYMINUTE=0;COUNT=2
[每天早晚7点]滴眼药 | 06-01T19:00 DAILY;BYHOUR=7,19;BYMINUTE=0
[每日六时、十一时、十七时]量血压 | 06-01T11:00 DAILY;BYHOUR=6,11,17;BYMINUTE=0
"""


@pytest.mark.parametrize(
    ("marked", "expected", "is_task"),
    [(*row, table is TASKS) for table in (EVENTS, TASKS) for row in rows(table)],
)
def test_marked_words_are_read_whole(marked, expected, is_task):
    found = told(marked, is_task)
    assert (short(found.schedule), found.unread, found.not_kept) == (expected, (), ())


@pytest.mark.parametrize("marked", ["screws need to be [5/16]", "I usually walk [at 7]", "我平时[七点]遛狗"])
def test_a_size_or_a_habit_is_no_date_though_marked(marked):
    assert told(marked).schedule is None


def test_unmarked_words_are_a_date_only_in_a_plan_or_if_they_name_one_day():
    assert told("the market is every Thursday", is_plan=False).schedule is None
    assert told("the market is every Thursday").schedule.repeats
    assert told("petrol was 40 yesterday", is_plan=False).schedule.when == "2027-05-31"


@pytest.mark.parametrize(
    ("marked", "said"),
    rows("""
ring Jo [tomorrow after drop off] | “drop off”
ring Jo [after payday] | “payday”
vet [at the weekend at 10] | “at the weekend at 10”
vet [31 June] | “31 June”
vet [3 July] and again [9 August] | “9 August” is not on the calendar
vet [20 May] | in 2028
saw the vet {24 June} | in 2026
vet [Monday 16 June] | weekday and the date do not agree
vet [tuesday] | today's weekday
garage phoned, car ready {monday} | past or still to come
saw the gp {monday}, bloods {on the 19th} | took it to be Sat 19 Jun
{周六}把头发剪了 | past or still to come
vet [friday at 7] | if you meant 19:00
vet 17.6 room B [11am] | “17.6”
gig [3 July] doors 7 | “7”
vet [3 July], jab 9 August | “9 August” is not on the calendar
renew it [every year] | count from Tue 1 Jun 2027
egg hunt [every Easter] | only the next one
payroll [the last working day of every month] | Monday to Friday
"""),
)
def test_what_was_left_out_or_guessed_is_said(marked, said):
    assert said in " ".join(told(marked).warnings("en"))


def test_a_date_that_a_plain_fact_does_not_keep_is_said():
    found = told("train 18:03 friday", is_plan=False)
    assert found.schedule is None and "“18:03 friday” on the calendar" in found.warnings("en")[0]
    assert told("the pharmacy is only open on Sundays", is_plan=False).warnings("en") == []


def test_a_name_is_no_date():
    text, name = "周一鸣来面试", Mark(0, 3)
    assert read_told(text, now_for(text), Purposes([], True, False, True)).schedule
    assert read_told(text, now_for(text), Purposes([], True, False, True, [name])).schedule is None


@pytest.mark.parametrize(("zone", "first"), [("Europe/London", "2027-06"), ("Australia/Sydney", "2027-12")])
def test_summer_is_the_readers_own(zone, first):
    now = datetime(2027, 4, 1, tzinfo=ZoneInfo(zone))
    assert read_told("paint the fence next summer", now, None).schedule.when == first


def test_a_year_in_doubt_is_the_nearer_one():
    found = told("cast removed {24 June}", is_surely_past=False)
    assert (found.schedule.when, found.doubts) == ("2027-06-24", ("year",))
    found = told("[5月20号]车做的保养")
    assert (found.schedule.when, found.doubts) == ("2027-05-20", ("year",))


@pytest.mark.parametrize(
    ("words", "expected"),
    rows("""
the 18th same time | 06-18T14:00
half 4 | 06-10T16:30
6.45 | 06-10T18:45
four | 06-10T16:00
23 | 06-23T14:00
the following monday at 3:45 | 06-14T15:45
same time the week after | 06-17T14:00
by two days | 06-12T14:00
hour earlier | 06-10T13:00
between eight and noon | 06-10T08:00/06-10T12:00
16 may | 2028-05-16T14:00
推迟两天 | 06-12T14:00
俩钟头 | 06-10T16:00
周五同一时间 | 06-11T14:00
"""),
)
def test_the_bare_words_of_a_move(words, expected):
    now = now_for(words)
    old = Schedule(now.replace(day=10, hour=14).isoformat(), None, now.tzinfo.key, None)
    assert short(amended(old, words, now)) == expected


def test_a_bare_length_goes_the_way_that_its_message_says():
    old = Schedule("2027-06-10", None, "Europe/London", None)
    assert amended(old, "by a week", now_for(""), said="MOT brought forward by a week").when == "2027-06-03"


@pytest.mark.parametrize(
    ("words", "times"),
    [("9pm", "09:00, 21:00"), ("an hour earlier", "08:00, 19:00"), ("10am and 6pm", "10:00, 18:00")],
)
def test_moving_a_rule_of_several_times_a_day(words, times):
    now, old = now_for(""), told("[every day at 9am and 8pm]").schedule
    assert describe(amended(old, words, now), "en", now.tzinfo) == f"every day {times}"
