"""A model's code, in the real sandbox."""

import pytest

from assistant.operations.registry import registry
from assistant.operations.tool import Caller, Reach
from assistant.operations.utilities import python
from assistant.operations.utilities.python import run_python
from tests.servers.openai_compatible import calls, says
from tests.servers.searxng import SearXNG


@pytest.fixture
def run(profile):
    return lambda code, **more: run_python.run(Caller(profile), run_python.call("", code=code, **more))


def test_a_model_works_on_the_chosen_memories(model_server, say, cli):
    for text in ("Weight today: 81 kg", "Weight today: 79 kg", "My bike has 21 gears"):
        cli("memory", "add", text)
    code = "import re\nprint([(m['day'], int(re.search(r'\\d+', m['text']).group())) for m in memories])"
    model_server.script(calls("run_python", {"code": code, "query": "weight"}), says("It varies by 2."))
    turn = say("Is there a pattern in my weight?")
    assert turn.steps[-1].result.text == "[('2026-03-10', 81), ('2026-03-10', 79)]"


def test_the_last_value_is_the_result_and_the_clock_is_the_users(run):
    assert (
        run("import datetime\nprint('today')\nstr(datetime.datetime.now())").text
        == "today\n2026-03-10 09:00:00"
    )


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("while True: pass", "loop without end"),
        (
            "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
            "loop without end",
        ),
        ("x = []\nwhile True: x.append('a' * 10**7)", "200 MB"),
        ("'a' * 10**12", "200 MB"),
        ("for _ in range(20): print('a' * 10**5)", "print 1 MB"),
        ("x = []\nfor _ in range(60): x = [x, x]\nx", "was stopped"),
        ("def f(): f()\nf()", "RecursionError"),
        ("1 / 0", "ZeroDivisionError"),
        ("def", "SyntaxError"),
    ],
)
def test_code_that_runs_away_is_stopped_with_the_cause(run, monkeypatch, code, words):
    monkeypatch.setattr(python, "SECONDS", 1 if "MB" not in words else 30)
    result = run(code)
    assert result.failed and words in result.text


def test_code_has_no_files_and_no_network(run, tmp_path):
    mine, new = tmp_path / "mine.txt", tmp_path / "new.txt"
    mine.write_text("private")
    with SearXNG() as server:
        for code in (
            f"open({str(mine)!r}).read()",
            f"from pathlib import Path\nPath({str(new)!r}).write_text('x')",
            f"import urllib.request\nurllib.request.urlopen({server.url!r})",
        ):
            result = run(code)
            assert result.failed and "no files, network" in result.text and "private" not in result.text
    assert server.queries == [] and not new.exists()


def test_too_many_memories_are_refused_rather_than_cut(run, cli, monkeypatch):
    for text in ("red kite", "blue boat"):
        cli("memory", "add", text)
    assert run("len(memories)").text == "2"
    monkeypatch.setattr(python, "MOST_MEMORIES", 1)
    assert "narrow them" in run("len(memories)").text


def test_it_is_offered_only_to_a_model_and_only_when_installed(profile, monkeypatch):
    assert "run_python" in registry(profile.settings, Reach.MODEL).keys() - registry(
        profile.settings, Reach.MCP
    )
    monkeypatch.setattr(python, "find_spec", lambda name: None)
    assert "run_python" not in registry(profile.settings, Reach.MODEL)
