import pytest

LINES = [
    '{"query": "护照在哪", "relevant": ["passport"]}',
    '{"query": "bike colour", "relevant": [2, "gone"]}',
]


@pytest.fixture
def questions(say, tmp_path):
    say("我的护照放在书房抽屉里", ref="passport")
    say("My bike is green")
    return tmp_path / "questions.jsonl"


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n\r\n"), ("gb18030", "\r")],
)
def test_recall_is_the_mean_share_found(cli, questions, encoding, newline):
    questions.write_bytes((newline.join(LINES) + newline).encode(encoding))
    result = cli("eval", "recall", questions, "--json")
    assert result.json == {
        "recall": {"5": 0.75, "10": 0.75},
        "questions": [
            {"query": "护照在哪", "found": ["passport", "2"]},
            {"query": "bike colour", "found": ["2", "passport"]},
        ],
    }
    assert "counts as missed: gone" in result.err


def test_the_table_lists_what_was_missed(cli, questions):
    questions.write_text("\n".join(LINES), "utf-8")
    out = cli("eval", "recall", questions).out
    assert "bike colour" in out
    assert "护照在哪" not in out
    assert "Recall over 2 questions: 75.0% in the top 5" in out


def test_a_ref_that_looks_like_an_id_means_the_ref(cli, say, questions, no_vectors):
    say("The gate code is 1188", ref="2")
    questions.write_text('{"query": "bike", "relevant": ["2"]}\n{"query": "护照", "relevant": 1}', "utf-8")
    assert cli("eval", "recall", questions, "--json").json["recall"]["5"] == 0.5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "holds no questions"),
        (bytes(range(256)), "not a text file"),
        (b'\n{"query": "a", "relevant": [1]}\n{"query": ', "Line 3 is not a JSON object"),
        (b"[" * 5000, "Line 1 is not a JSON object"),
        (b'{"query": " ", "relevant": [1]}', 'Line 1 needs a "query"'),
        (b'{"query": "a", "relevant": []}', 'Line 1 needs "relevant"'),
        (b'{"query": "a", "relevant": [true]}', 'Line 1 needs "relevant"'),
        (None, "No such file"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_explained(cli, questions, content, message):
    if content:
        questions.write_bytes(content)
    result = cli("eval", "recall", questions)
    assert (result.code, result.out) == (1, "")
    assert message in result.err
