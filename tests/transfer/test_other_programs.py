import json

import pytest

TICKTICK = """"Date: 2026-03-01+0000"
"Status:
0 Normal
2 Archived"
"List Name","Title","Kind","Content","Due Date","Repeat","Priority","Status","Timezone","Is All Day"
"Flat","Bleed pipes","TEXT","","2026-03-14T16:00:00+0000","RRULE:FREQ=YEARLY","5","0","Asia/Shanghai","true"
"Flat","Post the keys","TEXT","","2026-02-01T02:30:00+0000","","0","2","Asia/Shanghai","false"
"""


def calendar(kind, *lines):
    return "\n".join(
        ["BEGIN:VCALENDAR", f"BEGIN:{kind}", "UID:x", "SUMMARY:Thing", *lines, f"END:{kind}", "END:VCALENDAR"]
    )


@pytest.mark.parametrize(
    "opening",
    [
        "2/14/26, 7:05\u202fPM - ",
        "14/2/2026, 7:05 p. m. - ",
        "\u200e[14.02.26, 19:05:00] ",
        "[2026/2/14 晚上7:05:00] ",
        "14.2.2026 19.05 - ",
    ],
)
def test_whatsapp_leaves_peoples_words_their_own(bring, stored, opening):
    lines = [
        "Calls are encrypted.",
        "Noor: I spent $60\nand I can't eat eggs",
        "Al: <Media omitted>",
        "Al: ok",
        "Al: ok",
    ]
    chat = "".join(f"{opening}{line}\n" for line in lines)
    assert (bring(chat, name="chat.txt")["reasons"], bring(chat, name="again.txt")["known"]) == (
        {"message": 2},
        3,
    )
    assert stored("speaker", "text") == [
        ("Noor", "I spent $60\nand I can't eat eggs"),
        ("Al", "ok"),
        ("Al", "ok"),
    ]
    assert stored("kind", "said_at", "amounts", "claims")[0] == (
        "message",
        "2026-02-14T19:05:00+08:00",
        [],
        [],
    )


def test_whatsapps_zip_and_dates_that_could_be_either_way(bring, cli, zipped, stored):
    chat = "[01/02/2025, 10:00:00] Noor: hello\n"
    assert "--day-first" in cli("memory", "import", "-", stdin=chat).err
    bring(zipped({"_chat.txt": chat, "photo.jpg": "x"}), "--day-first")
    assert stored("said_at") == ["2025-02-01T10:00:00+08:00"]


def test_telegram(bring, stored):
    messages = [
        {"id": 1, "type": "service", "date": "2026-01-01T09:00:00", "actor": "Al", "text": ""},
        {
            "id": 2,
            "type": "message",
            "date": "2026-01-01T10:00:00",
            "from": "Al",
            "text": ["see ", {"type": "bold", "text": "this"}],
        },
    ]
    chat = {"name": "Family", "id": 7, "messages": messages}
    bring(json.dumps(chat, indent=1))
    assert bring(json.dumps({"chats": {"list": [chat]}}, indent=1))["known"] == 1
    assert stored("speaker", "text", "source") == [("Al", "see this", "Telegram: Family")]


def test_ticktick_keeps_its_days_in_their_own_zone(bring, stored):
    bring(TICKTICK)
    assert stored("text", "when", "status", "repeats") == [
        ("Bleed pipes", "2026-03-15", "active", "FREQ=YEARLY"),
        ("Post the keys", "2026-02-01T10:30:00+08:00", "done", None),
    ]


def test_todoists_short_rules_repeat_and_a_day_just_past_is_overdue(bring, stored):
    dates = ["every! 20 days", "ev day", "every 2 weeks", "ev fri", "Feb 20"]
    bring("TYPE,CONTENT,INDENT,DATE\n" + "".join(f"task,Job {n},1,{day}\n" for n, day in enumerate(dates)))
    assert ([bool(rule) for rule in stored("repeats")], stored("when")[-1]) == (
        [True] * 4 + [False],
        "2026-02-20",
    )


def test_flomo(bring, stored):
    memo = '<div class="memo"><div class="time">{}</div><div class="content"><p>{}</p></div></div>'
    memos = memo.format("2025-06-02 08:10:00", "#读书 先看目录") + memo.format("2025-07-09 21:30:00", "早睡")
    bring(f'<!DOCTYPE html>\n<html><body><div class="memos">{memos}</div></body></html>', name="notes.html")
    assert stored("text", "tags", "said_at") == [
        ("#读书 先看目录", ["读书"], "2025-06-02T08:10:00+08:00"),
        ("早睡", [], "2025-07-09T21:30:00+08:00"),
    ]


def test_outlooks_title_is_no_name_and_its_zeros_no_date(bring, stored):
    report = bring(
        "Title,First Name,Last Name,Business Phone,Mobile Phone,Anniversary,Birthday,Gender,"
        "Priority,Private\n"
        "Dr.,Ira,Shah,0100,,0/0/00,0/0/00,Unspecified,Normal,False\nDr.,Ben,Ode,,0200,0/0/00,"
        "4/23/1975,Unspecified,Normal,True\n"
    )
    assert (report["code"], stored("text", "private")) == (
        0,
        [
            ("Ira Shah's work phone is 0100", False),
            ("Ben Ode's phone number is 0200", True),
            ("Ben Ode's birthday is 23 April 1975", True),
        ],
    )


@pytest.mark.parametrize(
    "lines",
    [
        "ORG;ENCODING=QUOTED-PRINTABLE:=41=63=6D=65=\n\nTEL;CELL:0123",
        "ORG:Acme\nTEL;X-CUSTOM(CHARSET=UTF-8,ENCODING=QUOTED-PRINTABLE,=61=62):0123",
    ],
)
def test_phones_odd_vcards(bring, stored, lines):
    bring(f"BEGIN:VCARD\nVERSION:2.1\nFN:Kit\n{lines}\nEND:VCARD\n")
    assert stored("text") == ["Kit's employer is Acme", "Kit's phone number is 0123"]


def test_evernotes_clock_of_twelve_hours_and_a_tasks_reminder(bring, stored):
    bring(
        "<en-export><note><title>Car</title><content>Tyres</content><created>"
        "20250601T41500 PMZ</created><task><title>Book it</title>"
        "<dueDate>20260401T100000Z</dueDate><reminder><reminderDate>20260401T090000Z</reminderDate>"
        "</reminder></task></note></en-export>"
    )
    assert stored("said_at", "remind") == [
        ("2025-06-02T00:15:00+08:00", []),
        ("2025-06-02T00:15:00+08:00", [60]),
    ]


@pytest.mark.parametrize(
    ("moment", "more"), [("20260101T030000Z", []), ("20260501T030000Z", [("2026-05-01T03:00:00+00:00", [0])])]
)
def test_an_alarm_for_one_moment_does_not_ring_for_each_occurrence(bring, stored, moment, more):
    alarm = f"BEGIN:VALARM\nTRIGGER;VALUE=DATE-TIME:{moment}\nEND:VALARM"
    bring(calendar("VEVENT", "DTSTART:20260106T100000Z", "RRULE:FREQ=WEEKLY", alarm))
    assert stored("when", "remind") == [*more, ("2026-01-06T10:00:00+00:00", [])]


@pytest.mark.parametrize(
    ("kind", "lines", "expected"),
    [
        (
            "VTODO",
            "DTSTART:20260105\nDUE:20260108\nRRULE:FREQ=WEEKLY;BYDAY=MO",
            ("2026-01-08", "FREQ=WEEKLY;BYDAY=TH"),
        ),
        (
            "VEVENT",
            "DTSTART;TZID=Tokyo Standard Time:20260407T000000\nX-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
            ("2026-04-07", None),
        ),
        (
            "VEVENT",
            "DTSTART:20260407\nRRULE:FREQ=YEARLY;UNTIL=45001231T000000Z",
            ("2026-04-07", "FREQ=YEARLY"),
        ),
        (
            "VEVENT",
            "DTSTART;TZID=/x.org/1/America/Indiana/Knox:20260107T090000",
            ("2026-01-07T09:00:00-06:00", None),
        ),
        ("VEVENT", "DTSTART;TZID=GMT+03:00:20260107T090000", ("2026-01-07T09:00:00+03:00", None)),
    ],
)
def test_calendars_own_habits(bring, stored, kind, lines, expected):
    assert bring(calendar(kind, lines))["warnings"] == []
    assert stored("when", "repeats") == [expected]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "!Type:Bank\nD01/02/2026\nT-5.00\n^\n"),
        ("a.txt", "2026-01-02 10:00:00 小王(12345)\n我对花生过敏\n\n2026-01-02 10:01:00 小李(678)\n好\n"),
        ("a.txt", "<notes>\n<note>Tea</note>\n</notes>\n"),
        ("a.yaml", "notes:\n  - title: Tea\n"),
    ],
)
def test_a_format_that_is_not_known_is_refused(cli, stored, tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert ("format that cannot be imported" in cli("memory", "import", tmp_path / name).err, stored()) == (
        True,
        [],
    )
