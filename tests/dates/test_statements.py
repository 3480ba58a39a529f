"""What statements are read as, when said at 09:00 on Tuesday 10 March 2026 in Shanghai."""

from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from assistant.core.dates import Schedule
from assistant.understand.dates import read_dates, read_schedule

NOW = datetime(2026, 3, 10, 9, tzinfo=ZoneInfo("Asia/Shanghai"))

# Statement | when[/until][ rule], with "2026-" and ":00+08:00" left out.
DAYS = """
请记住，我下个月15号要去上海出差，需要带雨伞和充电宝。 | 04-15
昨天修了车 | 03-09
周五和房东续签合同 | 03-13
4 月 15 日体检 | 04-15
４月１５日 | 04-15
二〇二六年五月二十日领证 | 05-20
民国115年5月3日 | 05-03
女儿2018年5月3日出生 | 2018-05-03
上上個週三 | 02-25
下周三（3月18日）开会 | 03-18
下个月去上海，15号出发 | 04-15
月底交房租 | 03-31
下个月底 | 04-30
三天后 | 03-13
两周后的周三 | 03-25
4个工作日内 | 03-16
4/15去上海 | 04-15
中秋回家 | 09-25
八月十五 | 09-25
除夕 | 2027-02-05
清明节扫墓 | 04-05
农历2015年十月初一 | 2015-11-12
Dentist on 3 May | 05-03
the 15th of next month | 04-15
the twenty third day of September | 09-23
born on twenty five January nineteen eighty six | 1986-01-25
Bought the laptop on Nov 12 last year | 2025-11-12
next Friday | 03-20
this Friday | 03-13
Dentist this Monday | 03-16
last Friday | 03-06
the 20th of the next month | 04-20
next Easter | 04-05
快要过年了 | 2027-02-06
Dentist Fri | 03-13
Dentist Friday 11 | 03-13T11:00
Tuesday the 14th | 04-14
Thursday week | 03-19
a week from tomorrow | 03-18
the Friday before Christmas | 12-18
the day before Thanksgiving | 11-25
on Easter 2018 | 2018-04-01
by the end of the month | 03-31
Lunch with May on Friday | 03-13
Dentist 4/15 | 04-15
on 22/04 | 04-22
"""
MONTHS_AND_SPANS = """
我下个月要去上海出差，记得提醒我带雨伞和充电宝 | 04
护照2031年6月到期 | 2031-06
2019年毕业 | 2019
年底结婚 | 12
下周去北京 | 03-16/03-22
下周一起吃饭 | 03-16/03-22
下周天气 | 03-16/03-22
15号到18号去成都 | 03-15/03-18
4月3号去东京住4晚 | 04-03/04-07
下个月15到18号 | 04-15/04-18
3月28日到4月2日 | 03-28/04-02
下月中旬 | 04-11/04-20
去年夏天去了青岛 | 2025-06/2025-08
Passport expires June 2031 | 2031-06
paid 2000 in March | 03
worked there from 2019 to 2021 | 2019/2021
Trip May 3-5 | 05-03/05-05
Away 12-15 April | 04-12/04-15
Dec 30 - Jan 2 | 12-30/2027-01-02
Monday to Wednesday next week | 03-16/03-18
Team offsite next Thurs and Fri | 03-19/03-20
in Paris from 3 May for two weeks | 05-03/05-16
the first weekend of June | 06-06/06-07
last weekend | 03-07/03-08
"""
TIMES = """
下禮拜三晚上七點半吃飯 | 03-18T19:30
明天给老王打电话，下午三点 | 03-11T15:00
周三三点 | 03-11T15:00
明天一点开会 | 03-11T13:00
明天3pm开会 | 03-11T15:00
今晚12点截止 | 03-11T00:00
凌晨两点 | 03-11T02:00
十一点睡觉 | 03-10T23:00
一个半小时后 | 03-10T10:30
下午3点到5点 | 03-10T15:00/03-10T17:00
tomorrow call Bob at 3pm | 03-11T15:00
Mia's recital is at 5 on the 21st | 03-21T17:00
Haircut tomorrow 11.30 | 03-11T11:30
Physio Weds 11ish | 03-11T11:00
dinner at 7 | 03-10T19:00
back 8 tonight | 03-10T20:00
tomorrow at 0530 | 03-11T05:30
today at 8 | 03-10T20:00
quarter to five | 03-10T16:45
Take the bread out in 40 mins | 03-10T09:40
Friday 3-5pm | 03-13T15:00/03-13T17:00
Friday 10pm to 2am | 03-13T22:00/03-14T02:00
from 9 to 5 tomorrow | 03-11T09:00/03-11T17:00
Friday 10am for 2 hours | 03-13T10:00/03-13T12:00
Wed Oct 26 15:50:06 2016 | 2016-10-26T15:50
"""
TENSE_AND_CHOICE = """
周三去了医院 | 03-04
周三约了牙医 | 03-11
订了周三的票 | 03-11
周四之前把报销单交了 | 03-12
3月5日体检 | 03-05
今天医生说下周三复查 | 03-18
今天医生说下周三要复查 | 03-18
今天下午3点开会讨论下周的计划 | 03-10T15:00
原定周三的会改到周五 | 03-13
明天提醒我买下周三的票 | 03-11
过两天去看奶奶，周日吧 | 03-15
went on Monday | 03-09
going on Monday | 03-16
I saw her on 3 May | 2025-05-03
I booked a flight for Friday | 03-13
Doctor said come back on Friday | 03-13
The parcel I ordered arrives Friday | 03-13
Moved dentist from Tuesday to Thursday | 03-12
Remind me tomorrow to book for next Friday | 03-11
We met in 2019 and two years later we married | 2019
"""
REPETITIONS = """
妈妈生日是农历八月初三 | 09-13 RSCALE=CHINESE;FREQ=YEARLY;BYMONTH=8;BYMONTHDAY=3
明天是妈妈的生日 | 03-11 FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=11
明天给妈妈买生日礼物 | 03-11
每周一三五跑步 | 03-11 FREQ=WEEKLY;BYDAY=MO,WE,FR
每周一到周五9点打卡 | 03-10T09:00 FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
每隔一周的周三 | 03-11 FREQ=WEEKLY;INTERVAL=2;BYDAY=WE
每月31号还信用卡 | 03-31 FREQ=MONTHLY;BYMONTHDAY=-1
每月1号和15号 | 03-15 FREQ=MONTHLY;BYMONTHDAY=1,15
每个月最后一个周五 | 03-27 FREQ=MONTHLY;BYDAY=-1FR
每月初一十五吃素 | 03-19 RSCALE=CHINESE;FREQ=MONTHLY;BYMONTHDAY=1,15
每天吃药，直到月底 | 03-10 FREQ=DAILY;UNTIL=20260331
每天早上8点吃药，连续7天 | 03-11T08:00 FREQ=DAILY;UNTIL=20260317T155959Z
从明天开始每天跑步 | 03-11 FREQ=DAILY
房租每季度交一次，下次是4月1号 | 04-01 FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=1
Mum's birthday is 3 May | 05-03 FREQ=YEARLY;BYMONTH=5;BYMONTHDAY=3
Birthday party on 3 May | 05-03
I lent my drill to Tom on Monday | 03-09
Tokyo on 3 April for 4 nights | 04-03/04-07
Take the pill every night for 5 nights | 03-10 FREQ=DAILY;UNTIL=20260314
Yoga every Tuesday at 7pm | 03-10T19:00 FREQ=WEEKLY;BYDAY=TU
Cat's pill every Monday | 03-16 FREQ=WEEKLY;BYDAY=MO
Tuesdays and Thursdays at 6pm | 03-10T18:00 FREQ=WEEKLY;BYDAY=TU,TH
every weekday at 8:30 | 03-11T08:30 FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
every other Friday | 03-13 FREQ=WEEKLY;INTERVAL=2;BYDAY=FR
on the 30th of every month | 03-30 FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1
monthly on the last Friday | 03-27 FREQ=MONTHLY;BYDAY=-1FR
first Monday of the month | 04-06 FREQ=MONTHLY;BYDAY=1MO
every year on 29 February | 2027-02-28 FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=-1
every Thanksgiving | 11-26 FREQ=YEARLY;BYMONTH=11;BYDAY=4TH
every Monday until June | 03-16 FREQ=WEEKLY;BYDAY=MO;UNTIL=20260630
Physio every Monday, 6 times | 03-16 FREQ=WEEKLY;BYDAY=MO;COUNT=6
"""
NOT_DATES = """
我住在三月小区 | 我现在住在成都 | 有一点累 | 晚一点再说 | 住3号楼 | 坐2号线 | 穿42号鞋 | 中山路15号
车位是12号 | 车停在B2层15号 | 这条裤子是29号的 | 5号电池 | 神舟五号的模型 | 五月天的歌 | 王国庆是我同事
女儿上初三 | 一日三餐 | 每周三次 | 每周1~2次 | 每月房租3000元 | 我每天喝咖啡 | 营业时间9点到18点
我有三点建议 | 三点五公斤 | 血压120/80 | 写一下周报 | 我喜欢秋天 | 我今年30岁 | 十一个人 | 保修三年
三年前端经验 | 目前年薪30万 | 7日年化3.2% | 今日头条 | 我在看《明天会更好》 | 神龙二年正月初一 | 同年7月停工
2月30日 | 138-1234-5678 | 192.168.1.1 | INV-2026-04-15 | May said the locker code is 4417 | I may go
April is my sister | I sat in the sun | Sun Wei is my boss | Python 3.11.4 | version 2024.1.2
add 3/4 cup sugar | rated 9/10 | open 24/7 | we won 3-1 | costs $12.50 | My PIN is 2019 | 5 May Street
John 3:16 | the second floor | He came 3rd | takes 2 hours | I read it in 3 days | rent is 1200 per month
I usually get up at 7am | I live in Leeds now | I love Christmas | weekly report template
房东姓周，每季度收一次房租
Christmas tree is in the attic | I can run 5k in 25 minutes | I used to swim every day | Dentist on Feb 30
My passport number ends in 1987
"""


def short(schedule):
    dates = (
        "/".join(filter(None, [schedule.when, schedule.until])).replace("2026-", "").replace(":00+08:00", "")
    )
    return f"{dates} {schedule.repeats}" if schedule.repeats else dates


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        row.split(" | ")
        for rows in (DAYS, MONTHS_AND_SPANS, TIMES, TENSE_AND_CHOICE, REPETITIONS)
        for row in rows.strip().splitlines()
    ],
)
def test_statement_is_read(text, expected):
    assert short(read_schedule(text, NOW)) == expected


@pytest.mark.parametrize("text", NOT_DATES.strip().replace("\n", " | ").split(" | "))
def test_statement_holds_no_date(text):
    assert read_dates(text, NOW) == []


def test_dates_resolve_against_when_they_were_said():
    assert read_schedule("昨天修了车", NOW.replace(year=2024, day=1)).when == "2024-02-29"


def test_a_span_under_way_is_the_current_one():
    assert short(read_schedule("15号到18号在成都", NOW.replace(day=16))) == "03-15/03-18"


def test_this_years_spring_festival_is_the_coming_one_in_december():
    assert read_schedule("今年春节回家", NOW.replace(month=12)).when == "2027-02-06"


def test_readings_come_in_order_with_their_place_in_the_original():
    text = "  護照：４ 月  15 日 申請，下週三領，Friday  3pm call"
    readings = read_dates(text, NOW)
    assert [text[r.start : r.end] for r in readings] == ["４ 月  15 日", "下週三", "Friday  3pm"]


def test_a_later_date_takes_what_it_lacks_from_the_one_before():
    def whens(text):
        return [short(reading.schedule) for reading in read_dates(text, NOW)]

    assert whens("下周一和周三") == ["03-16", "03-18"]
    assert whens("明天9点开会，下午3点看牙") == ["03-11T09:00", "03-11T15:00"]
    assert whens("We began in March 2021 and finished in October") == ["2021-03", "2021-10"]


@pytest.mark.parametrize(
    ("text", "when", "zone"),
    [
        ("Call at 3pm London time", "2026-03-10T15:00:00+00:00", "Europe/London"),
        ("伦敦时间4月1日下午3点开会", "2026-04-01T15:00:00+01:00", "Europe/London"),
        ("3pm EST tomorrow", "2026-03-11T15:00:00-04:00", "America/New_York"),
        ("9am Sao Paulo time on Friday", "2026-03-13T09:00:00-03:00", "America/Sao_Paulo"),
        ("tomorrow 15:00 UTC+2", "2026-03-11T15:00:00+02:00", "Etc/GMT-2"),
    ],
)
def test_a_named_zone_is_kept(text, when, zone):
    assert read_schedule(text, NOW) == Schedule(when, None, zone, None)


@pytest.mark.parametrize(("hours", "zone"), [(8, "Etc/GMT-8"), (0, "UTC"), (5.5, "Asia/Kolkata")])
def test_a_bare_offset_gets_a_zone_that_keeps_it(hours, zone):
    said_at = NOW.replace(tzinfo=timezone(timedelta(hours=hours)))
    expected = said_at.replace(day=11, hour=15).isoformat()
    assert read_schedule("tomorrow 3pm", said_at) == Schedule(expected, None, zone, None)


@pytest.mark.parametrize(
    ("text", "zone", "when"),
    [
        ("Dentist on 5/6", "America/New_York", "2026-05-06"),
        ("Dentist on 5/6", "Europe/London", "2026-06-05"),
        ("5/6去看牙", "Europe/London", "2026-05-06"),
        ("5/6/2026去看牙", "Asia/Hong_Kong", "2026-06-05"),
    ],
)
def test_the_order_of_day_and_month_follows_language_and_place(text, zone, when):
    assert read_schedule(text, NOW.replace(tzinfo=ZoneInfo(zone))).when == when
