"""Whole messages, from 08:00 on Tuesday 1 June 2027: in London if English, and in Shanghai if Chinese."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from icalendar import Calendar

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.dates import starts_at
from assistant.core.memory import Kind
from assistant.core.text import has_han
from assistant.operations.agenda import recurring
from assistant.operations.memories import saving
from assistant.profile import Profile
from tests.compatibility.releases import unpack_store
from tests.dates.test_properties import phrases


@pytest.fixture(autouse=True)
def june(configure, zone):
    zone("Europe/London")
    configure(now="2027-06-01T08:00")


@pytest.fixture
def say(cli, zone):
    def said(*messages):
        zone("Asia/Shanghai" if has_han(messages[0]) else "Europe/London")
        return [cli("ask", "--continue", message).out for message in messages][-1]

    return said


@pytest.fixture
def add(cli):
    return lambda text, when, kind="event": cli("memory", "add", text, "--when", when, "--kind", kind).out


def starts(cli, days, first="today"):
    return [each["when"][5:16] for each in cli("agenda", "--from", first, "--days", days, "--json").json]


def rings(days=2):
    with closing(Profile(Context(load_settings()))) as profile:
        now, memories = profile.context.now(), list(profile.store.where("status = 'active'"))
    alarms = (alarm for m in memories for alarm in recurring.alarms(m, now, now + timedelta(days)))
    return [f"{alarm.at:%d %H:%M}" for alarm in alarms]


@pytest.mark.parametrize(
    ("messages", "days", "expected"),
    [
        ("Alfie's getting his cast removed on 24 june at 10.30", 60, ["06-24T10:30"]),
        ("mums cleaner is Oksana from Sparkle, comes tue thu at 10", 7, ["06-01T10:00", "06-03T10:00"]),
        ("Choir is every 2nd and 4th Thursday", 45, ["06-10", "06-24", "07-08"]),
        ("每月第一个和第三个周二倒玻璃瓶", 45, ["06-01", "06-15", "07-06"]),
        ("Remind me to send the timesheet every month on the 3rd weekday", 90, ["06-03", "07-05", "08-04"]),
        ("物业费每个季度第一个月10号交", 150, ["07-10", "10-10"]),
        ("奶奶生日是6月20号 / 奶奶生日那天中午十二点在陶然居吃饭", 30, ["06-20", "06-20T12:00"]),
        ("Mum's birthday is 20 June / table booked on her birthday at 1pm", 30, ["06-20", "06-20T13:00"]),
        ("公公生日八月廿六 过的是农历", 365, ["09-26"]),
        ("遥控器的电池是七号的 / 老师说让每天练五道题 / 她每周四下午坐诊", 30, []),
        ("昨天把这个季度的水费交了 210 / 今天把电费交了 180", 7, []),
    ],
)
def test_it_is_on_the_agenda_on_its_days(cli, say, messages, days, expected):
    say(*messages.split(" / "))
    assert starts(cli, days) == expected


@pytest.mark.parametrize(
    ("messages", "shown"),
    [
        (
            "Ella has a dentist appt on 7 july at 2 / what appointments has Ella got in july",
            "7 Jul 2027 14:00",
        ),
        ("给娃挂了6月18号上午儿童医院的号 / 6月18号有什么安排", "儿童医院"),
        ("新来了个学徒叫小董 7月1号来报到 / 7月1号有什么安排", "小董"),
        ("张姐订了两床被子 交了订金300 约的6月15号送 / 6月15号有什么安排", "被子"),
        ("端午打算去乐山耍 8号去10号回 / 8号有什么安排", "6月8日（周二）至2027年6月10日"),
        ("公公生日八月廿六 过的是农历 / 公公还有几天生日", "117"),
        ("物业费每个季度第一个月10号交 / 下次交物业费是哪天", "7月10日"),
        ("Workshop on Monday from 2pm-3:30", "14:00–15:30"),
    ],
)
def test_it_is_found_on_its_day(say, messages, shown):
    assert shown in say(*messages.split(" / "))


@pytest.mark.parametrize(
    ("born", "others", "died", "question", "said"),
    [
        (
            "My aunt Vera's birthday is 9 June 1941",
            "Vera's dog died",
            "My aunt Vera passed away in 2022",
            "how old is Vera",
            "would be 85",
        ),
        ("我外婆是1941年6月9日出生的", "外婆的邻居去世了", "外婆2022年过世了", "外婆多大了", "在世的话是85"),
    ],
)
def test_a_death_is_mentioned_with_the_age_and_the_birthday(cli, say, born, others, died, question, said):
    assert said not in say(born, others, question)
    reply = say(died, question)
    assert said in reply and died in reply
    assert died in next(line for line in cli("brief").out.splitlines() if born in line)


def test_before_easter_is_the_coming_one(say, configure):
    configure(now="2027-03-01T08:00")
    assert "28 Mar 2027" in say("need to get the car serviced before easter")


@pytest.mark.parametrize(
    ("said_at", "message", "expected"),
    [
        ("08:00", "remind me at 3.30 to get Sam from football", ["01 15:30"]),
        ("07:00", "remind me every day at 8am and 8pm to give mum her eye drops", ["01 08:00", "01 20:00"]),
        ("10:20", "remind me to take the bins out tonight", ["01 20:00"]),
        ("21:30", "remind me to take the bins out tonight", ["01 21:45"]),
        ("10:20", "remind me to take the bins out today", ["01 12:00"]),
        ("10:20", "remind me to take the bins out this afternoon", ["01 15:00"]),
        ("10:20", "今晚提醒我吃药", ["01 20:00"]),
        ("19:00", "remind me tomorrow evening to lock the shed", ["02 18:00"]),
    ],
)
def test_a_reminder_rings_when_its_reply_says(say, configure, said_at, message, expected):
    configure(now=f"2027-06-01T{said_at}")
    reply = say(message)
    assert rings(days=1) == expected
    assert expected[0][3:] in next(
        line for line in reply.splitlines() if "will ring" in line or "将在" in line
    )


def test_an_event_saved_after_its_usual_alarm_rings_at_its_time(say):
    say("Dentist at 8:10")
    assert rings() == ["01 08:10"]


WORDINGS = """|today|tonight|this morning|at 7|yesterday|this week|this month|on 31 June|after payday|in 2031
|every day|twice a day|today at 9am|every Monday until yesterday|今晚|这周|下班前|每天早晚"""
PHRASES = st.sampled_from(WORDINGS.split("|"))


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(PHRASES | phrases, st.integers(0, 3 * 24 * 60))
def test_every_saved_reminder_has_a_next_ring_or_says_that_it_has_none(profile, phrase, minutes):
    now = datetime(2027, 10, 29, tzinfo=profile.context.zone) + timedelta(minutes=minutes)  # Clocks go back.
    later = profile.within(Context(profile.settings.changed(now=now)))
    saved = saving.add(later, f"feed cat {minutes}x {phrase}", saving.Edit(kind=Kind.TODO))
    alarms = recurring.alarms(saved.added.memory, now - timedelta(seconds=1), now + timedelta(days=1900))
    if not alarms and saved.added.memory.when:  # It may be further off than that.
        start = starts_at(saved.added.memory.schedule, now.tzinfo)
        alarms = recurring.alarms(saved.added.memory, now, max(start, now) + timedelta(days=2))
    assert f"{alarms[0].at:%b %Y %H:%M}." in saved.text if alarms else "will not ring" in saved.text, (
        saved.text
    )


def test_done_for_the_morning_leaves_the_evening(cli, add, configure):
    add("Eye drops", "every day at 9am and 8pm", "todo")
    configure(now="2027-06-01T09:40")
    cli("done", 1)
    assert starts(cli, 2) == ["06-01T20:00", "06-02T09:00", "06-02T20:00"]


@pytest.mark.parametrize(
    "rule",
    [
        "every day at 9am and 8.30pm",
        "every Monday and Friday at 9am and 8.30pm until 20 July",
        "tomorrow at 9am and 9pm",
        "every 2nd and 4th Thursday",
        "every month on the 3rd working day",
        "每个季度第一个月10号",
    ],
)
@pytest.mark.parametrize("is_ours", [True, False])
def test_a_rule_survives_a_calendar_file(cli, add, configure, tmp_path, rule, is_ours):
    """Another program keeps only what the standard has words for."""
    add("Eye drops", rule, "todo")
    cli("done", 1)
    expected, book = starts(cli, 200), Calendar.from_ical(cli("agenda", "--ics").out)
    if not is_ours:
        book["prodid"] = "-//another//EN"
        for event in book.events:
            del event["x-assistant-memory"]
    (tmp_path / "out.ics").write_bytes(book.to_ical())
    configure(profile="other")
    assert cli("memory", "import", tmp_path / "out.ics").code == 0
    assert expected and starts(cli, 200) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("FREQ=DAILY;BYHOUR=9,18;COUNT=3", ["06-01T09:30", "06-01T18:30", "06-02T09:30"]),
        ("FREQ=HOURLY;INTERVAL=8;UNTIL=20270602T010000Z", ["06-01T09:30", "06-01T17:30", "06-02T01:30"]),
    ],
)
def test_another_calendars_times_of_day_are_kept(cli, tmp_path, rule, expected):
    lines = [
        "BEGIN:VEVENT",
        "UID:a",
        "SUMMARY:Drops",
        "DTSTART:20270601T093000",
        f"RRULE:{rule}",
        "END:VEVENT",
    ]
    (tmp_path / "in.ics").write_text("\n".join(["BEGIN:VCALENDAR", *lines, "END:VCALENDAR"]))
    cli("memory", "import", tmp_path / "in.ics")
    assert starts(cli, 9) == expected


def test_what_is_overdue_belongs_to_today_and_a_past_meeting_is_not(cli, say, add, configure):
    say("meeting with the bank on Thursday at 2")
    add("Return the drill", "Friday", "todo")
    add("Sales push", "this quarter")
    configure(now="2027-08-02T08:00")
    today = cli("agenda").out
    assert "drill" in today and "bank" not in today
    assert "drill" not in cli("agenda", "--from", "tomorrow").out
    assert starts(cli, 1, "2027-06-15") == [] and len(starts(cli, 30, "2027-06-01")) == 3


def test_a_daily_routine_is_listed_once_in_a_week(say, add):
    add("Eye drops", "every day at 9am and 8pm", "todo")
    add("Vet", "Friday 10:00")
    assert say("what's on this week").splitlines()[1:] == [
        "- every day 09:00, 20:00  #1 Eye drops",
        "- Fri 4 Jun 2027 10:00  #2 Vet",
    ]


def test_a_clash_is_pointed_out_and_the_gaps_are_given(say, add):
    assert "clashes" not in add("Vet", "Friday 10:00") + add("Lunch", "Friday 1-2pm")
    assert "clashes with Fri 4 Jun 2027 10:00  #1 Vet" in add("Optician", "Friday 10:30")
    assert "08:00–10:00, 11:30–13:00, 14:00–22:00" in say("when am I free on Friday")


def test_the_calendar_has_a_name_every_birthday_and_what_is_overdue(cli, say, add):
    say("my brother is called Dev", "his birthday is 27 april", "my niece Mia was born on 19 March 2017")
    add("Return the drill", "2027-05-01", "todo")
    book = Calendar.from_ical(cli("agenda", "--ics").out)
    assert book["x-wr-calname"] == "Assistant" and {"REFRESH-INTERVAL", "X-PUBLISHED-TTL"} <= book.keys()
    titles = {f"{event.start:%m-%d}": event["summary"] for event in book.events}
    assert "Dev" in titles["04-27"] and "Mia" in titles["03-19"] and "drill" in titles["05-01"]


def test_an_upgrade_moves_no_date_and_doctor_offers_to(cli, home):
    path = unpack_store(2, home)
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("UPDATE memories SET status = 'forgotten'")
        for number, text in enumerate(["Cast removed on 24 june", "Vet on 3 July"], 1):
            old.execute("DELETE FROM versions WHERE memory_id = ?", [number])
            old.execute(
                """UPDATE memories SET text = ?, status = 'active', kind = 'event', "when" = ?, until = NULL,
                   repeats = NULL, source = NULL, ref = NULL,
                   said_at = '2027-05-30T08:00:00+01:00' WHERE id = ?""",
                [f"Booked: {text}", "2026-06-24" if number == 1 else "2027-07-03", number],
            )

    def when():
        return cli("memory", "show", 1, "--json").json["when"]

    listed = cli("doctor", "--fix").out
    assert "24 Jun 2026 → Thu 24 Jun 2027" in listed and "Vet" not in listed and when() == "2026-06-24"
    assert cli("doctor", "--redate", 2).code == cli("doctor", "--redate", "some").code == 1
    cli("doctor", "--redate", "all")
    assert when() == "2027-06-24"
    cli("undo")
    assert when() == "2026-06-24"
