import json
import signal
import subprocess
import time

import pytest

from assistant.core.memory import PARTS
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.importer import Importer
from assistant.files.transfer.reading import MAX_LINE, Options
from tests.conftest import COMMAND


def plain_line(number):
    """With nothing in it that the parser would have to read, as it would a number of three digits."""
    return {"text": f"Line {number % 100} of page {number // 100}", "when": None, "given": [*PARTS]}


def counts(result):
    return result["added"], result["known"], result["failed"]


@pytest.mark.parametrize(
    ("line", "when"),
    [
        ({"said_at": "2024-03-01T10:00:00+08:00"}, "2024-02-29"),
        ({"said_at": "2024-03-01"}, "2024-02-29"),
        ({"said_at": "2024-03-01T23:30:00"}, "2024-02-29"),
        ({"said_at": "2024-03-01T23:30:00-08:00"}, "2024-02-29"),
        ({"said_at": "2024-03-01T23:30:00Z", "zone": "Asia/Tokyo"}, "2024-03-01"),
        ({"said_at": 1709258400}, "2024-02-29"),
        ({}, "2026-03-09"),
        ({"when": None}, None),
        ({"when": "2020-05"}, "2020-05"),
        ({"when": "上周五", "said_at": "2024-03-01"}, "2024-02-23"),
    ],
)
def test_yesterday_is_counted_from_when_it_was_said(bring, stored, line, when):
    bring([{"text": "昨天修了车", **line}])
    assert stored("when", "kind") == [(when, "event" if when else "fact")]


def test_a_time_without_an_offset_is_the_users(bring, stored, zone):
    zone("America/New_York")
    bring([{"text": "Hi", "said_at": "2024-07-01 09:00", "when": "2024-12-01 15:00", "speaker": "Ann"}])
    assert stored("said_at", "when", "zone", "kind") == [
        ("2024-07-01T09:00:00-04:00", "2024-12-01T15:00:00-05:00", "America/New_York", "message")
    ]


@pytest.mark.parametrize(
    ("first", "second", "merges"),
    [
        ({"uid": "u"}, {"uid": "u", "text": "Other words"}, True),
        ({"uid": "u"}, {"uid": "v"}, False),
        ({"ref": "1"}, {"ref": 1, "when": "2020"}, True),
        ({"ref": "1"}, {"ref": "1", "text": "Other words"}, False),
        ({"ref": "1"}, {"ref": "2"}, False),
        ({"ref": "1"}, {}, False),
        ({}, {"text": "ran  5K."}, True),
        ({"said_at": "2020-01-01"}, {}, True),
        ({"when": "2020-01-01"}, {"when": "2020-01-02"}, False),
        ({"said_at": "2020-01-01"}, {"said_at": "2020-01-02"}, False),
        ({"when": "2021", "said_at": "2020-01-01"}, {"when": "2021", "said_at": "2020-01-02"}, True),
        ({"speaker": "Ann"}, {"speaker": "Bo"}, False),
        (
            {"thread": "t", "said_at": "2020-01-01T09:00"},
            {"thread": "t", "said_at": "2020-01-01T09:05"},
            False,
        ),
    ],
)
def test_which_lines_are_one(bring, first, second, merges):
    lines = [{"text": "Ran 5k"} | first, {"text": "Ran 5k"} | second]
    expected = (1, 1, 0) if merges else (2, 0, 0)
    assert counts(bring(lines, "--dry-run")) == expected
    assert counts(bring(lines)) == expected
    assert counts(bring(lines)) == (0, 2, 0)


def test_a_rerun_later_that_day_adds_nothing(bring, monkeypatch):
    lines = [
        {"text": "Call Bo in two hours"},
        {"text": "Tea at 10am"},
        {"text": "Oven", "when": "in 20 minutes"},
    ]
    assert counts(bring(lines)) == (3, 0, 0)
    monkeypatch.setenv("ASSISTANT_NOW", "2026-03-10T23:10:00+08:00")
    assert counts(bring(lines)) == (0, 3, 0)


def test_what_was_forgotten_replaced_or_edited_does_not_come_back(bring, cli, stored):
    lines = [{"text": "One"}, {"text": "Two", "ref": "2"}, {"text": "Three", "ref": "3"}]
    bring(lines)
    cli("memory", "forget", 1)
    cli("memory", "add", "Deux", "--replaces", 2)
    cli("memory", "edit", 3, "Trois")
    before = stored()
    assert counts(bring(lines)) == (0, 3, 0)
    assert stored() == before


def test_one_undo_takes_it_all_back_and_a_rerun_restores_it(bring, cli, stored):
    cli("memory", "add", "Mine")
    lines = [plain_line(n) for n in range(600)]
    lines += [{"text": "Now", "uid": "u", "history": [{"text": "Before"}]}, {"text": "Hi", "ref": "r"}]
    bring(lines)
    imported = stored()
    cli("undo")
    assert stored("status") == ["active"] + ["forgotten"] * 602
    assert counts(bring(lines, "--dry-run")) == counts(bring(lines)) == (602, 0, 0)
    assert stored() == imported
    cli("undo")
    cli("undo")
    assert set(stored("status")) == {"forgotten"}


def test_a_newer_export_retires_what_it_replaces(bring, cli, stored):
    cli("memory", "add", "I live in York")
    bring(cli("memory", "export").out, profile="laptop")
    cli("memory", "add", "I live in Leeds", "--replaces", 1)
    bring(cli("memory", "export").out, profile="laptop")
    assert stored("status", profile="laptop") == ["replaced", "active"]


def test_ids_are_never_reused(bring, cli, stored):
    cli("memory", "add", "Mine")
    bring([{"id": 1, "uid": "u", "text": "Theirs"}, {"id": 10**30, "uid": "v", "text": "Huge"}])
    assert stored("id", "text") == [(1, "Mine"), (2, "Theirs"), (3, "Huge")]


def test_a_dry_run_writes_nothing(cli, profile):
    before = profile.database.value("PRAGMA data_version")
    result = cli("memory", "import", "-", "--dry-run", stdin='{"text": "One"}\n')
    assert result.out == "Would import 1 memory; nothing was saved.\n"
    assert profile.database.value("PRAGMA data_version") == before


BAD_LINES = {
    "not JSON": ("{oops}", "not valid JSON at column 2"),
    "not an object": ("[1, 2]", "not a JSON object"),
    "no text": ('{"tags": ["a"]}', "no 'text'"),
    "blank text": ('{"text": " "}', "no 'text'"),
    "text not a number": ('{"text": NaN}', "no 'text'"),
    "text an object": ('{"text": {"a": 1}}', "make it a string"),
    "long text": (json.dumps({"text": "x" * 100_001}), "may have 100,000"),
    "long line": ('{"text": "' + "x" * MAX_LINE + '"}', "longer than 10,000,000"),
    "deep": ('{"text": "a", "b": ' + "[" * 101 + "]" * 101 + "}", "nested more than 100"),
    "bottomless": ('{"a": ' + "[" * 200_000, "nested more than 100"),
    "kind": ('{"text": "a", "kind": "idea"}', "'kind' is 'idea'"),
    "importance": ('{"text": "a", "importance": 9}', "from 1 to 5"),
    "tags": ('{"text": "a", "tags": [{}]}', "list of strings"),
    "said_at": ('{"text": "a", "said_at": "Friday"}', "'said_at' is 'Friday'"),
    "offset": ('{"text": "a", "said_at": "2026-04-15T10:00+99:00"}', "'said_at' is"),
    "when": ('{"text": "a", "when": "2026-02-30"}', "2026-02-30"),
    "zone": ('{"text": "a", "zone": "Mars/Base"}', "not a known time zone"),
    "until alone": ('{"text": "a", "until": "2026-04-01"}', "add 'when'"),
    "rule": ('{"text": "a", "when": "2026-04-01", "repeats": "FREQ=SECONDLY"}', "'repeats' is"),
    "history": ('{"text": "a", "history": [1]}', "list of objects"),
}


@pytest.mark.parametrize("position", [0, 1])
@pytest.mark.parametrize("fault", BAD_LINES)
def test_a_bad_line_is_named_and_the_rest_kept(bring, stored, fault, position):
    line, cause = BAD_LINES[fault]
    lines = ['{"text": "One"}', '{"text": "Two"}']
    lines.insert(position, line)
    result = bring("\n".join(lines))
    [error] = result["errors"]
    assert (result["code"], error["line"]) == (1, position + 1)
    assert cause in error["message"]
    assert stored("text") == ["One", "Two"]


def test_only_so_many_faults_are_printed(cli):
    result = cli("memory", "import", "-", stdin='{"text": "One", "mood": "good"}\n' + "{}\n" * 50)
    lines = result.err.splitlines()
    assert lines[0] == "Line 2: It has no 'text'; every memory needs one."
    assert lines[20:22] == [
        "…and 30 more.",
        "These fields have no place in a memory and were left out: mood.",
    ]
    assert result.out.startswith("Imported 1 memory.\n50 could not be read")


def test_everything_is_indexed_after_it_is_said_to_be_saved(cli, profile):
    result = cli("memory", "import", "-", stdin='{"text": "我对花生过敏"}')
    assert (result.code, result.out) == (0, "Imported 1 memory.\n")
    assert "loses nothing" in result.err
    assert profile.database.meta("index_position") == "1"


def test_others_can_write_between_batches(profile, cli, stored):
    def entries():
        for number in range(1, 702):
            if number == 600:
                assert cli("memory", "add", "Line 0 of page 7").code == 0
            yield Entry("line", number, plain_line(number))

    tally = Importer(profile.store, profile.context, Options()).run(entries())
    assert (tally.added, tally.known) == (700, 1)
    assert stored("text").index("Line 0 of page 7") == 500


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_an_interrupted_import_is_finished_by_running_it_again(bring, profile, tmp_path, sent, code):
    lines = [plain_line(n) for n in range(2500)]
    path = tmp_path / "big.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))

    def count():
        return profile.database.value("SELECT count(*) FROM memories")

    with subprocess.Popen(
        [COMMAND, "memory", "import", path, "--no-index"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not count() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(sent)
        assert b"Traceback" not in process.stderr.read()
    saved = count()
    assert process.returncode == code
    assert 0 < saved < 2500
    assert counts(bring(lines)) == (2500 - saved, saved, 0)
    assert count() == 2500
