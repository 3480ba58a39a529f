import sys

import pytest

KEYS = """id uid text original kind status tags importance pinned said_at when until zone repeats done_on
replaces speaker thread source ref"""


def ids(result):
    return [memory["id"] for memory in result.json]


def test_add_prints_the_memory_with_its_date_resolved(cli):
    result = cli("memory", "add", "我下个月15号要去上海出差", "--tag", "Travel", "--json")
    assert "上海" in result.out
    assert set(KEYS.split()) <= result.json.keys()
    expected = {"id": 1, "kind": "event", "tags": ["travel"], "when": "2026-04-15", "zone": "Asia/Shanghai"}
    assert expected.items() <= result.json.items()
    assert result.json["said_at"] == "2026-03-10T09:00:00+08:00"
    assert cli("memory", "show", 1, "--json").json == result.json


def test_the_date_is_shown_back_in_the_users_language(cli, monkeypatch):
    assert "Fri 13 Mar 2026 15:00" in cli("memory", "add", "Dentist on Friday at 3pm").out
    monkeypatch.setenv("ASSISTANT_LANG", "zh")
    assert cli("memory", "add", "周五看牙").out.startswith("已记住 #2 周五看牙 → 2026年3月13日（周五）\n")


@pytest.mark.parametrize("text", ["May said the locker code is 4417", "我住在三月小区"])
def test_a_name_is_no_date(cli, text):
    assert cli("memory", "add", text, "--json").json["when"] is None


def test_only_identical_text_with_the_same_date_merges(cli):
    for text in ("My bike is green", "my  bike is GREEN.", "Ｍy bike is green!"):
        assert cli("memory", "add", text, "--json").json["id"] == 1
    for text in ("Dentist on 3 May", "Dentist on 8 May", "Tom owes me 50", "I owe Tom 50"):
        cli("memory", "add", text)
    cli("memory", "add", "My bike is green", "--when", "tomorrow")
    assert len(ids(cli("memory", "list", "--json"))) == 6


def test_saying_a_thing_again_makes_it_the_newest(cli, monkeypatch):
    for day, level in ((10, 3), (11, 5), (12, 3)):
        monkeypatch.setenv("ASSISTANT_NOW", f"2026-03-{day}T09:00")
        cli("memory", "add", f"The car is on level {level}")
    assert ids(cli("memory", "list", "--json")) == [1, 2]


def test_a_replacement_keeps_the_chain_and_can_be_undone(cli):
    old = cli("memory", "add", "我住在杭州", "--pin", "--json").json
    new = cli("memory", "add", "我搬到成都了", "--replaces", 1, "--json").json
    assert (new["replaces"], new["pinned"]) == (old["uid"], True)
    assert ids(cli("memory", "list", "--json")) == [2]
    assert ids(cli("memory", "history", 1, "--json")) == ids(cli("memory", "history", 2, "--json")) == [1, 2]
    assert cli("undo").code == 0
    assert cli("memory", "list", "--json").json == [old]


def test_an_edit_keeps_the_ids_and_the_old_text(cli):
    before = cli("memory", "add", "My bike is green", "--json").json
    after = cli("memory", "edit", 1, "My bike is red", "--importance", 5, "--json").json
    assert (after["uid"], after["text"], after["importance"]) == (before["uid"], "My bike is red", 5)
    assert ids(cli("memory", "search", "red", "--json")) == [1]
    cli("undo")
    assert cli("memory", "show", 1, "--json").json == before
    texts = [memory["text"] for memory in cli("memory", "history", 1, "--json").json]
    assert texts == ["My bike is green", "My bike is red", "My bike is green"]


def test_an_edit_moves_the_date_only_if_its_words_changed(cli, monkeypatch):
    cli("memory", "add", "Dentst tomorrow")
    monkeypatch.setenv("ASSISTANT_NOW", "2026-03-20T09:00")

    def when(*arguments):
        return cli("memory", "edit", 1, *arguments, "--json").json["when"]

    assert when("Dentist tomorrow") == "2026-03-11"
    assert when("Dentist in three days") == "2026-03-23"
    assert when("--when", "2026-05") == "2026-05"
    assert when("--no-date") is None


def test_an_edit_with_only_an_id_opens_the_editor(cli, monkeypatch, tmp_path):
    script = tmp_path / "editor.py"
    script.write_text(
        "import sys; open(sys.argv[1], 'a', encoding='utf-8').write('有铃铛')", encoding="utf-8"
    )
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{script}"')
    cli("memory", "add", "My bike is green")
    assert cli("memory", "edit", 1, "--json").json["text"] == "My bike is green\n有铃铛"


def test_forgetting_hides_and_restoring_brings_back(cli):
    for text in ("red kite", "blue kite"):
        cli("memory", "add", text)
    cli("memory", "forget", 1, 2)
    assert ids(cli("memory", "list", "--json")) == ids(cli("memory", "search", "kite", "--json")) == []
    assert len(ids(cli("memory", "search", "kite", "--all", "--json"))) == 2
    cli("memory", "restore", 1)
    assert cli("memory", "stats", "--json").json["statuses"] == {"active": 1, "forgotten": 1}


def test_filters_and_limits(cli):
    cli("memory", "add", "red kite", "--tag", "toys")
    cli("memory", "add", "buy a kite", "--kind", "todo")
    cli("memory", "add", "kite festival on 2 May")
    for command in (("list",), ("search", "kite")):
        assert ids(cli("memory", *command, "--tag", "Toys", "--json")) == [1]
        assert ids(cli("memory", *command, "--kind", "todo", "--json")) == [2]
        assert len(ids(cli("memory", *command, "--limit", 2, "--json"))) == 2
    assert ids(cli("memory", "search", "kite", "--since", "2026-04", "--json")) == [3]


def test_markup_and_escape_codes_are_printed_as_text(cli):
    text = "see [/tmp/x] and [red] :smile: {id}"
    outputs = [
        cli("memory", "add", text + "\x1b[2J", "--when", "tomorrow", "--tag", "[b]").out,
        *(
            cli("memory", *command).out
            for command in (["list"], ["show", 1], ["history", 1], ["search", "see"])
        ),
        cli("agenda").out,
        cli("ask", "What did I say about /tmp/x?").out,
        cli("ask", text, "--verbose").err,
        cli("memory", "add", "x", "--when", text).err,
    ]
    for output in outputs:
        assert text in output
        assert "\x1b" not in output


@pytest.mark.parametrize(
    "arguments",
    [
        ["memory", "add", "  "],
        ["memory", "add", "x" * 100_001],
        ["memory", "add", "x", "--when", "purple"],
        ["memory", "add", "x", "--replaces", "9"],
        ["memory", "search", " "],
        ["memory", "show", "9"],
        ["memory", "show", "9" * 30],
        ["memory", "edit", "1", ""],
        ["memory", "edit", "1", "--replaces", "1"],
        ["memory", "forget", "1", "9"],
        ["agenda", "--from", "never"],
        ["agenda", "--days", "9" * 30],
        ["done", "9"],
        ["ask", " "],
        ["ask", "x" * 100_001],
        ["ask", "hello", "--conversation", "9" * 30],
        ["ask", "hello", "--image", "missing.png"],
        ["ask", "hello", "--model", "nobody:nothing"],
        ["eval", "agent", "missing.jsonl"],
    ],
    ids=lambda arguments: " ".join(arguments)[:40],
)
def test_bad_input_gets_one_sentence_and_loses_nothing(cli, arguments):
    kept = cli("memory", "add", "My bike is green", "--json").json
    result = cli(*arguments)
    assert (result.code, result.out, len(result.err.splitlines())) == (1, "", 1)
    assert "Something went wrong" not in result.err
    assert cli("memory", "list", "--all", "--json").json == [kept]


@pytest.mark.parametrize(
    "arguments",
    [
        ["memory", "add"],
        ["memory", "add", "x", "--importance", "6"],
        ["ask", "x", "--offline", "--model", "m"],
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    assert cli(*arguments).code == 2
