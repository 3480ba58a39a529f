"""Files as people really save them."""

import json

import pytest

TABLE = (
    "text,tags,importance,pinned,said_at\n"
    "昨天修了车，花了三百块钱,汽车,4,true,2024-03-01 10:00\n"
    '"Café, by the ""river""","food, friends",,,2024-03-25 18:30\n'
)
LINES = [
    {
        "text": "昨天修了车，花了三百块钱",
        "tags": ["汽车"],
        "importance": 4,
        "pinned": True,
        "said_at": "2024-03-01T10:00",
    },
    {"text": 'Café, by the "river"', "tags": ["food", "friends"], "said_at": "2024-03-25T18:30"},
]
JSONL = "\n".join(json.dumps(line, ensure_ascii=False) for line in LINES)
EXPECTED = [
    ("昨天修了车，花了三百块钱", ["汽车"], 4, True, "2024-03-01T10:00:00+08:00", "2024-02-29"),
    ('Café, by the "river"', ["food", "friends"], 3, False, "2024-03-25T18:30:00+08:00", None),
]


def separated(separator):
    return TABLE.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


def dated(first, second):
    return TABLE.replace("2024-03-01 10:00", first).replace("2024-03-25 18:30", second)


SAME = {
    "table": TABLE,
    "GBK": TABLE.encode("gb18030"),
    "BOM and CRLF": TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": TABLE.replace("\n", "\r"),
    "Excel's Unicode text": separated("\t").encode("utf-16"),
    "semicolons": "sep=;\n" + separated(";"),
    "title and blank rows": "Notes\nMarch,,,,\n\n" + TABLE.replace("\n", "\n,,,,\n"),
    "joined files": TABLE.replace('\n"Caf', "\n\ufeff" + TABLE.splitlines()[0] + '\n"Caf'),
    "header case": TABLE.replace("text,tags", " Text , TAGS").replace("said_at", "Created At"),
    "Chinese header": TABLE.replace("text,tags,importance,pinned,said_at", "內容,标签,重要性,置顶,记录时间"),
    "other words": TABLE.replace("4,true", "4.0,是").replace(",,,2024", ",N/A,No,2024"),
    "Python list": TABLE.replace("food, friends", "['food', 'friends']"),
    "hash tags": TABLE.replace("food, friends", "#Food #friends"),
    "day first": dated("1/3/2024 10:00", "25/3/2024 18:30"),
    "month first": dated("3/1/24 10:00 AM", "3/25/24 6:30 PM"),
    "dots": dated("01.03.2024 10:00", "2024.3.25 18:30"),
    "words": dated("2024年3月1日 上午10点", '"March 25, 2024 6:30 PM"'),
    "short words": dated("1-Mar-24 10:00", "25-Mar-24 18:30"),
    "numbers": dated("45352.4166666667", "1711362600000"),
    "lines": JSONL,
    "lines in UTF-16": JSONL.encode("utf-16"),
    "lines in GBK after much ASCII": ("\n" * 60_000 + " " * 300_000 + JSONL).encode("gb18030"),
    "fenced lines": f"```json\n// mine\n{JSONL}\n```\n",
    "array": json.dumps(LINES),
    "pretty array": json.dumps(LINES, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "fenced array": f"```json\n{json.dumps(LINES, indent=2)}\n```\n",
    "pretty objects": "\n".join(json.dumps(line, indent=2) for line in LINES),
    "wrapped": json.dumps({"memories": LINES}, indent=1),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_memories_however_saved(bring, stored, form):
    result = bring(SAME[form])
    assert (result["errors"], result["ignored"]) == ([], [])
    assert stored("text", "tags", "importance", "pinned", "said_at", "when") == EXPECTED


def test_a_little_gbk_among_much_english_is_chinese(bring, stored):
    bring(("text\n" + "I went to the market for apples\n" * 50 + "买牛奶\n").encode("gbk"))
    assert stored("text")[-1] == "买牛奶"


def test_an_empty_export_is_no_fault(bring):
    assert [bring(empty)["code"] for empty in ("", "[]", "[\n]", "text\n")] == [0] * 4


def test_one_column_keeps_its_commas(bring, stored):
    bring("Text\nTea, then cake; no milk\n")
    assert stored("text") == ["Tea, then cake; no milk"]


def test_a_blank_date_is_read_from_the_text(bring, stored):
    bring("text,date\nDentist tomorrow,\nTrip,2026-04-15/2026-04-18\nFair,2026-05-01 00:00:00\n")
    assert stored("when", "until") == [
        ("2026-03-11", None),
        ("2026-04-15", "2026-04-18"),
        ("2026-05-01", None),
    ]


@pytest.mark.parametrize("others", ["", "B,13/4/2026\nC,4/13/2026\n"])
def test_a_date_that_the_file_does_not_settle_is_refused(bring, stored, others):
    table = f"text,when\nA,3/4/2026\n{others}"
    [error] = bring(table)["errors"]
    assert error["message"].startswith("Line 2: 'when' is '3/4/2026', which could have the day or the month")
    bring(table, "--day-first")
    bring(table, "--month-first")
    assert stored("when")[-2:] == ["2026-04-03", "2026-03-04"]


def test_looking_ahead_for_the_order_of_dates_loses_no_row(bring, stored):
    rows = "".join(f"Row {n} {'.' * 300},3/4/2026,Ann\n" for n in range(300))
    assert bring(f"text,when,speaker\n{rows}Last,25/4/2026,Ann\n")["added"] == 301
    assert set(stored("when")) == {"2026-04-03", "2026-04-25"}


def test_bad_rows_are_named_by_their_line_in_the_file(bring, stored):
    result = bring(
        'Title\ntext,tags\n"Two\nlines",a\nToo,many,cells\n"Odd" quote,b\nGood,c\n"Open,d\nLost,e\n'
    )
    assert [error["line"] for error in result["errors"]] == [5, 6, 8]
    assert "up to line 9" in result["errors"][2]["message"]
    assert stored("text") == ["Two\nlines", "Good"]


@pytest.mark.parametrize("odd", ['{"text": "我对花生过敏"}'.encode("gbk"), '{"text": "护照'.encode()[:-1]])
def test_a_line_in_another_encoding_garbles_nothing(bring, stored, odd):
    result = bring(odd + b"\n" + JSONL.encode())
    assert result["errors"][0]["message"].startswith("Line 1: It is in another encoding")
    assert stored("text") == [line["text"] for line in LINES]


@pytest.mark.parametrize(
    ("rest", "cause"), [('{"text": "Tw', "broken or cut off"), ("[" * 100_000, "nested more than 100")]
)
def test_a_broken_array_keeps_what_came_before(bring, stored, rest, cause):
    [error] = bring('[{"text": "One"}, {"a": ' + rest)["errors"]
    assert error["item"] == 2
    assert cause in error["message"]
    assert stored("text") == ["One"]


def test_an_item_past_the_limit_is_refused(bring, monkeypatch):
    monkeypatch.setattr("assistant.files.transfer.sources.json_files.MAX_ITEM", 200_000)
    result = bring(
        json.dumps([{"text": f"{n}" * 90_000, "when": None} for n in range(3)] + [{"a": "x" * 400_000}])
    )
    assert result["added"] == 3
    assert "longer than 200,000" in result["errors"][0]["message"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "not a text file"),
        (b"PK\x03\x04 cut off", "cannot be unzipped"),
        (b"%PDF-1.4\n", "assistant notes add"),
        (None, "There is no file"),
    ],
)
def test_other_files_get_one_sentence(cli, tmp_path, content, cause):
    if content:
        (tmp_path / "file").write_bytes(content)
    result = cli("memory", "import", tmp_path / "file")
    assert (result.code, len(result.err.splitlines())) == (1, 1)
    assert cause in result.err
