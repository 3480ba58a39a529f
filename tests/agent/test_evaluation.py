import json

from assistant.agent.evaluation import read_cases
from assistant.core.resources import shipped
from tests.servers.openai_compatible import calls, says

MEMORIES = ["My bike is green"]
CASES = [
    {
        "name": "right",
        "memories": MEMORIES,
        "turns": [{"say": "What colour is my bike?", "expect": ["绿 | GREEN"]}],
    },
    {
        "name": "wrong",
        "memories": MEMORIES,
        "turns": [{"say": "What colour is my bike?", "unknown": True, "tools": "calculate"}],
    },
]


def written(tmp_path, cases):
    path = tmp_path / "cases.jsonl"
    path.write_text("\n".join(map(json.dumps, cases)))
    return path


def test_the_shipped_cases_are_readable_and_in_both_languages():
    names = [case.name for case in read_cases(shipped("data/agent_cases.jsonl"))]
    assert 40 <= len(set(names)) == len(names) <= 50
    assert {name[:2] for name in names} == {"en", "zh"}


def test_cases_are_scored_without_touching_the_users_memory(cli, tmp_path, home):
    report = cli("eval", "agent", written(tmp_path, CASES), "--json").json
    assert [report[name] for name in ("completion", "tool_accuracy", "expected_facts")] == [1, 0.5, 0.5]
    assert report["judge_score"] is None
    assert not home.exists()
    assert "wrong" in cli("eval", "agent", written(tmp_path, CASES)).out


def test_a_model_is_counted_and_judged(cli, tmp_path, model_server, monkeypatch):
    monkeypatch.setenv("ASSISTANT_JUDGE_MODEL", "openai:judge")
    model_server.script(
        says("Green (#1)."),
        says("5"),
        calls("calculate", {"expression": "1+1"}),
        says("No idea."),
        says("Score: 2"),
    )
    report = cli("eval", "agent", written(tmp_path, CASES), "--json").json
    assert [report[name] for name in ("tool_accuracy", "expected_facts", "judge_score", "model_calls")] == [
        1,
        1,
        3.5,
        3,
    ]
    assert report["input_tokens"] > 0


def test_a_bad_case_is_named_by_its_line(cli, tmp_path):
    result = cli("eval", "agent", written(tmp_path, [CASES[0], {"name": "no turns"}]))
    assert (result.code, "Line 2" in result.err, "turns" in result.err) == (1, True, True)
