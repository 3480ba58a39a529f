import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.core.memory import FIELDS, Kind
from assistant.files.transfer.tables.cells import cell_of, unguarded
from assistant.operations.transfer import export_to

AWKWARD = [
    "=1+1",
    "@SUM(A1)",
    "+86 138 0013 8000",
    "-5 degrees",
    "'tis the season",
    "'=already quoted",
    "110101199003071234",
    'She said "no", twice;\r\nthen\n\nleft\u2028for good',
    "null",
]


@pytest.fixture
def lived_in(cli, profile):
    """Every status, kind of date and kind of change, with a gap in the ids."""
    for arguments in [
        ("add", "我下个月15号到18号要去上海出差", "--tag", "旅行", "--tag", "a, b", "--pin"),
        ("add", "Bins go out every Tuesday at 7pm", "--kind", "todo"),
        ("add", "My passport is in the drawer", "--importance", "5"),
        ("add", "My passport is in the safe", "--replaces", "3"),
        ("add", "Moving house", "--when", "2026-09"),
        ("add", "Call Ann at 3pm New York time tomorrow"),
        ("edit", "5", "Moving to Leeds"),
        ("edit", "5", "--when", "2027"),
        ("forget", "6"),
    ]:
        assert cli("memory", *arguments).code == 0
    assert cli("done", "2").code == 0
    store = profile.store
    store.insert(replace(store.draft("A passage"), kind=Kind.NOTE, source="a.md"), None)
    for text in AWKWARD:
        store.add(replace(store.draft(text), original=f" {text} ", ref="007", private="=" in text))


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_an_export_comes_back_whole(lived_in, cli, bring, form):
    counts = bring(cli("memory", "export", "--format", form).out, profile="new")
    assert (counts["added"], counts["code"], counts["ignored"]) == (6 + len(AWKWARD), 0, [])
    for arguments in (["export"], ["history", "5", "--json"], ["history", "4", "--json"]):
        assert cli("--profile", "new", "memory", *arguments).out == cli("memory", *arguments).out


def test_lines_have_the_shape_of_a_memory_and_leave_out_notes(lived_in, cli, stored):
    memories = stored()
    assert memories[0] == cli("memory", "show", 1, "--json").json
    assert [m["id"] for m in memories if tuple(m) != FIELDS] == [5]
    assert memories[4]["history"] == [
        {"text": "Moving house", "when": "2026-09"},
        {"text": "Moving to Leeds", "when": "2026-09"},
    ]
    assert {m["status"] for m in memories} == {"active", "replaced", "forgotten"}
    assert "A passage" not in stored("text")


def test_a_note_with_no_file_behind_it_is_not_lost(cli, stored):
    cli("memory", "add", "Typed in", "--kind", "note")
    assert stored("text", "kind") == [("Typed in", "note")]


def test_a_spreadsheet_gets_text_and_never_a_formula(lived_in, cli):
    out = cli("memory", "export", "--format", "csv").out
    assert out.startswith("\ufeffid,uid,text")
    rows = list(csv.DictReader(io.StringIO(out, newline="")))
    assert not [cell for row in rows for cell in row.values() if cell.lstrip()[:1] in tuple("=@+-")]
    assert {"'=1+1", "'@SUM(A1)", "'110101199003071234", "'tis the season"} < {row["text"] for row in rows}
    assert (rows[0]["when"], rows[0]["pinned"]) == ("2026-04-15", "true")


@given(st.text("'=@+-1.a \t/"), st.sampled_from(["text", "ref"]))
def test_any_cell_comes_back_unchanged(text, column):
    assert unguarded(cell_of(column, text)) == text


def test_markdown_reads_as_what_was_said(cli, bring):
    cli("memory", "add", "# Not a *heading* <b>", "--tag", "odd")
    bring([{"text": "Hello\nthere", "speaker": "Ann", "thread": "t", "source": "A chat"}])
    assert cli("memory", "export", "--format", "markdown").out.splitlines() == [
        "# Memories",
        "",
        "## 2026-03",
        "",
        r"- \# Not a \*heading\* \<b\>  ",
        r"  *\#1 · said 2026-03-10 · #odd*",
        "",
        "## A chat",
        "",
        "- Ann: Hello  ",
        "  there  ",
        r"  *\#2 · said 2026-03-10*",
    ]


def test_bytes_are_utf8_whatever_the_console(cli, command):
    cli("memory", "add", "护照 🛂")
    assert '"text": "护照 🛂"' in command("memory", "export", PYTHONIOENCODING="ascii").out


def test_a_file_is_private_and_takes_its_format_from_its_name(cli, tmp_path):
    cli("memory", "add", "护照")
    for name in ("out.csv", "out.txt"):
        assert cli("memory", "export", "--output", tmp_path / name).out == ""
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("id,uid")
    assert json.loads((tmp_path / "out.txt").read_text("utf-8"))["text"] == "护照"


def test_an_export_never_overwrites_the_record(cli, profile, stored, tmp_path):
    cli("memory", "add", "Precious")
    for target in (profile.database.path, tmp_path, tmp_path / "missing" / "out.csv"):
        result = cli("memory", "export", "--output", target)
        assert result.code == 1
        assert "cannot take the export" in result.err
    assert stored("text") == ["Precious"]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "md"])
def test_an_export_replaces_only_an_export_of_the_same_profile(cli, tmp_path, ending):
    ours, theirs = tmp_path / f"out.{ending}", tmp_path / f"thesis.{ending}"
    theirs.write_text("Years of work")
    cli("memory", "add", "Precious")
    assert [cli("memory", "export", "-o", path).code for path in (ours, ours, theirs)] == [0, 0, 1]
    cli("--profile", "other", "memory", "add", "Something else")
    assert "not an earlier export" in cli("--profile", "other", "memory", "export", "-o", ours).err
    assert (theirs.read_text(), "Precious" in ours.read_text("utf-8")) == ("Years of work", True)


@pytest.mark.parametrize("form", ["jsonl", "csv", "markdown"])
def test_a_terminal_gets_no_control_character(bring, profile, form):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    bring([{"text": "a\x1b[2Jb\x9bc\x07d\re", "tags": ["\x1b[1m"], "speaker": "\x1bc", "thread": "\x9b"}])
    export_to(profile, shown := Terminal(), form)
    assert "2Jb" in shown.getvalue()
    assert not {*shown.getvalue().replace("\r\n", "")} & {*"\x1b\x9b\x07\r"}


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_structure_comes_back_given_or_read(bring, cli, stored, form):
    loan = {"value": 0.1, "exact": "0.10000000000000000001", "unit": "GBP", "party": "Mei", "flow": "lent"}
    claim = {"subject": "Mei", "relation": "home", "value": "Leeds", "retired": True}
    bring(
        [
            {"text": "A favour", "amounts": [loan], "claims": [claim], "about": ["Mei", "Lin, Tom"]},
            {"text": "milk", "list": "shopping"},
            {"text": "Lunch cost £12.50"},
            {"text": "Yoga", "when": "every Tuesday 6pm", "skipped": ["2026-03-17"], "remind": [45, 1440]},
        ]
    )
    favour, milk, lunch, _ = stored()
    assert (favour["amounts"][0]["exact"], favour["claims"]) == (loan["exact"], [claim])
    assert (milk["kind"], milk["given"], lunch["amounts"][0]["value"], lunch["given"]) == (
        "item",
        ["list"],
        12.5,
        [],
    )
    bring(cli("memory", "export", "--format", form).out, profile="new")
    assert stored(profile="new") == stored()
