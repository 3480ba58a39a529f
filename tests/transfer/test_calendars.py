import pytest

from benchmarks.calendars import compared, generated

OUTLOOKS_ZONE = """BEGIN:VTIMEZONE
TZID:Customized Time Zone
BEGIN:STANDARD
DTSTART:16011028T030000
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010325T020000
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
END:DAYLIGHT
END:VTIMEZONE"""


def event(*lines, uid="one", title="Yoga", kind="VEVENT"):
    return "\n".join([f"BEGIN:{kind}", f"UID:{uid}", f"SUMMARY:{title}", *lines, f"END:{kind}"])


def calendar(*parts):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""])


def alarm(trigger):
    return f"BEGIN:VALARM\nACTION:DISPLAY\nTRIGGER{trigger}\nEND:VALARM"


START = "DTSTART;TZID=Europe/London:20260317T180000"
WEEKLY = event(START, "RRULE:FREQ=WEEKLY;COUNT=4")


@pytest.fixture
def due(cli):
    return lambda: [(each["text"], each["when"]) for each in cli("agenda", "--days", 60, "--json").json]


def test_a_year_of_the_agenda_is_what_another_reader_finds():
    results = [compared(generated(seed)) for seed in (*range(25), 117)]
    assert [each for each in results if each["missing"] or each["extra"]] == []
    assert sum(each["occurrences"] for each in results) > 200


def test_skipped_moved_and_cancelled_occurrences(bring, due):
    moved = event("RECURRENCE-ID:20260324T180000Z", "DTSTART:20260325T100000Z", title="Late yoga")
    cancelled = event("RECURRENCE-ID:20260407T170000Z", "DTSTART:20260407T170000Z", "STATUS:CANCELLED")
    series = event(START, "RRULE:FREQ=WEEKLY;COUNT=4", "EXDATE;TZID=Europe/London:20260317T180000")
    assert bring(calendar(moved, series, cancelled))["reasons"] == {"cancelled": 1}
    assert due() == [("Late yoga", "2026-03-25T18:00:00+08:00"), ("Yoga", "2026-03-31T18:00:00+01:00")]


def test_a_zone_that_only_the_file_defines_follows_its_clocks(bring, due):
    start = 'DTSTART;TZID="Customized Time Zone":20260324T090000'
    assert bring(calendar(event(start, "RRULE:FREQ=WEEKLY;COUNT=2"), OUTLOOKS_ZONE))["warnings"] == []
    assert [when for _, when in due()] == ["2026-03-24T09:00:00+01:00", "2026-03-31T09:00:00+02:00"]


def test_to_dos_and_what_describes_an_event(bring, stored):
    described = ["LOCATION:Hall\\, upstairs", "ATTENDEE;CN=Mei:mailto:m@example.org", "CATEGORIES:Sport,Fun"]
    report = bring(
        calendar(
            event(START, *described, "DESCRIPTION:Bring a <b>mat</b><br>£5", "ATTACH:https://example.org/a"),
            event("DUE;VALUE=DATE:20260320", "PRIORITY:1", kind="VTODO", uid="2", title="Tax"),
            event("STATUS:COMPLETED", kind="VTODO", uid="3", title="Post it on Friday"),
        )
    )
    assert stored("text", "kind", "status", "tags", "importance", "amounts") == [
        ("Yoga\nHall, upstairs\nWith Mei\nBring a mat\n£5", "event", "active", ["sport", "fun"], 3, []),
        ("Tax", "todo", "active", [], 5, []),
        ("Post it on Friday", "todo", "done", [], 3, []),
    ]
    assert (stored("when")[1:], report["ignored"]) == (["2026-03-20", None], ["ATTACH"])


@pytest.mark.parametrize(
    ("lines", "written"),
    [
        ([START, alarm(":-PT45M")], "TRIGGER:-PT45M"),
        ([START, "DURATION:PT1H", alarm(";RELATED=END:-PT100M")], "TRIGGER:-PT40M"),
        ([START, alarm(";VALUE=DATE-TIME:20260317T160000Z")], "TRIGGER:-PT2H"),
        (["DTSTART;VALUE=DATE:20260317", alarm(":-PT15H")], "TRIGGER:-PT15H"),
    ],
)
def test_an_alarm_rings_when_it_did(bring, cli, lines, written):
    bring(calendar(event(*lines)))
    assert written in cli("agenda", "--ics").out


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ([START, "RRULE:FREQ=HOURLY;INTERVAL=7"], "FREQ=HOURLY;INTERVAL=7"),
        ([START, "RRULE:FREQ=DAILY;BYSECOND=0,30"], "BYSECOND=0,30"),
        ([START, "RRULE:FREQ=DAILY", "EXRULE:FREQ=WEEKLY"], "EXRULE"),
        ([START, "RECURRENCE-ID;RANGE=THISANDFUTURE:20260317T180000Z"], "later occurrences"),
        (["DTSTART;TZID=Atlantis:20260317T180000"], "Atlantis"),
    ],
)
def test_what_cannot_be_kept_is_said(bring, lines, named):
    report = bring(calendar(event(*lines)))
    assert (report["added"], report["warnings"][0]["line"]) == (1, 3)
    assert named in report["warnings"][0]["message"]


def test_a_broken_event_is_named_and_the_rest_goes_in(bring, stored):
    report = bring(calendar(event("DTSTART:soon", uid="a"), event(uid="b"), WEEKLY) + "BEGIN:VEVENT\nUID:c")
    assert ([error["line"] for error in report["errors"]], report["code"]) == ([3, 8, 19], 1)
    assert stored("text") == ["Yoga"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("gb18030"),
        lambda text: text.replace("\n", "\n\n").encode(),
        lambda text: text.encode().replace("伽".encode(), b"\xe4\xbc\r\n \xbd"),
    ],
)
def test_a_calendar_reads_the_same_however_saved(bring, stored, saved):
    bring(saved(calendar(event(START, title="每周二晚上 和 朋友 一起上 瑜伽课"))))
    assert stored("text", "when") == [("每周二晚上 和 朋友 一起上 瑜伽课", "2026-03-17T18:00:00+00:00")]


def test_a_newer_export_updates_and_keeps_the_users_edits(bring, cli, stored):
    old = calendar(event(START, "LAST-MODIFIED:20260101T000000Z"), event(START, uid="2", title="Choir"))
    later = START.replace("T18", "T19")
    new = calendar(
        event(later, "LAST-MODIFIED:20260201T000000Z", title="Hot yoga"),
        event(START, "STATUS:CANCELLED", uid="2", title="Choir"),
    )
    bring(old)
    assert cli("memory", "edit", 1, "Yoga with Mei").code == 0
    before, planned = stored(), bring(new, "--dry-run")
    assert stored() == before
    report = bring(new)
    assert planned == report | {"dry_run": True}
    assert [report[name] for name in ("added", "updated", "removed", "kept")] == [0, 1, 1, 1]
    assert stored("text", "status") == [("Yoga with Mei", "active"), ("Choir", "forgotten")]
    assert stored("when")[0] == "2026-03-17T19:00:00+00:00"

    assert bring(calendar(event(START, "LAST-MODIFIED:20260101T000000Z")))["updated"] == 0
    cli("undo")
    assert stored("text", "when", "status") == [(m["text"], m["when"], m["status"]) for m in before]
    assert bring(new)["updated"] == 1


def test_one_undo_takes_a_calendar_back_and_it_can_come_again(bring, cli, due, stored):
    bring(calendar(WEEKLY, event(START, uid="2", title="Choir")))
    shown = due()
    cli("undo")
    assert due() == []
    assert bring(calendar(WEEKLY, event(START, uid="2", title="Choir")))["added"] == 2
    assert (due(), len(stored())) == (shown, 2)


def test_our_own_calendar_comes_back_the_same(bring, cli, stored):
    bring(
        [
            {
                "text": "Yoga; mat, C:\\New",
                "when": "every Tuesday 6pm",
                "skipped": ["2026-03-17"],
                "remind": [45],
            },
            {
                "text": "Bins",
                "kind": "todo",
                "when": "every Monday",
                "done_on": ["2026-03-16"],
                "tags": ["home"],
            },
            {"text": "妈妈生日", "when": "每年农历八月十五"},
            {"text": "Rent", "when": "2026-03-31", "repeats": "FREQ=MONTHLY", "importance": 5},
            {"text": "Japan", "when": "2026-11"},
            {"text": "Fair", "when": "2026-04-03", "until": "2026-04-06"},
        ]
    )
    written = cli("agenda", "--ics").out
    fields = [
        "uid",
        "text",
        "kind",
        "tags",
        "importance",
        "when",
        "until",
        "zone",
        "repeats",
        "skipped",
        "done_on",
        "remind",
        "said_at",
    ]
    assert bring(written, profile="new")["added"] == 6
    assert sorted(stored(*fields, profile="new")) == sorted(stored(*fields))
    assert (bring(written)["known"], len(stored())) == (6, 6)
