"""An import updates only what came from the same source."""

import pytest


def calendar(title, start="20260401T100000Z", more=""):
    event = f"BEGIN:VEVENT\nUID:1\nSUMMARY:{title}\nDTSTART:{start}\n{more}END:VEVENT\n"
    return f"BEGIN:VCALENDAR\n{event}END:VCALENDAR\n"


def card(*lines):
    return "\n".join(["BEGIN:VCARD", "VERSION:3.0", "FN:David", *lines, "END:VCARD", ""])


@pytest.fixture(autouse=True)
def folders(tmp_path):
    for name in ("work", "house", "later"):
        (tmp_path / name).mkdir()


@pytest.mark.parametrize(
    ("name", "one", "other", "newer"),
    [
        ("Ideas.md", "Hire a designer", "Paint the shed", "Buy a boat"),
        ("2026-03-01.md", "Long meeting", "Picnic by the lake", "Rain all day"),
        (
            "a.ics",
            calendar("Board meeting"),
            calendar("School play"),
            calendar("Concert", "20260402T100000Z"),
        ),
        ("a.vcf", card("TEL:0111"), card("TEL:0222"), card("TEL:0333")),
        ("a.csv", "ID,Task\nT1,File the report", "ID,Task\nT1,Clean the oven", "ID,Task\nT1,Fix the gate"),
    ],
    ids=["notes", "diaries", "events", "contacts", "rows"],
)
def test_namesakes_both_stay_and_each_follows_its_own_file(bring, stored, name, one, other, newer):
    assert [bring(one, name=f"work/{name}")["added"], bring(other, name=f"house/{name}")["added"]] == [1, 1]
    before = stored("text")
    report = bring(newer, name=f"house/{name}")
    assert [(each["outcome"], each["id"]) for each in report["changes"]] == [("updated", 2)]
    assert [text == was for text, was in zip(stored("text"), before, strict=True)] == [True, False]
    assert bring(one, name=f"work/{name}")["known"] == 1


def test_a_newer_export_in_another_place_is_known_by_what_it_keeps(bring):
    bring("Paint the shed and oil the gate", name="house/Ideas.md")
    bring(card("TEL:0111", "EMAIL:d@example.org"), name="house/a.vcf")
    bring(calendar("School play"), name="house/a.ics")
    assert bring("Paint the shed and oil the gate\nSow beans", name="later/Ideas.md")["updated"] == 1
    assert bring(card("TEL:0999", "EMAIL:d@example.org"), name="later/b.vcf")["updated"] == 1
    assert bring(calendar("School play", "20260402T100000Z"), name="later/b.ics")["updated"] == 1


def test_two_davids_in_one_file_are_not_swapped_by_their_order(bring):
    report = bring(card("TEL:0111") + card("TEL:0222"))
    assert (report["added"], "Another contact is called David" in report["warnings"][0]["message"]) == (
        2,
        True,
    )
    assert bring(card("TEL:0222") + card("TEL:0111"))["known"] == 2


def test_only_its_own_calendar_cancels_an_event_and_the_report_names_it(bring, cli, tmp_path):
    bring(calendar("Board meeting"), name="work/a.ics")
    assert bring(calendar("School play", more="STATUS:CANCELLED\n"), name="house/a.ics")["removed"] == 0
    (path := tmp_path / "later" / "a.ics").write_text(calendar("Board meeting", more="STATUS:CANCELLED\n"))
    assert "Forgotten #1: Board meeting" in cli("memory", "import", path, "--no-index").out
