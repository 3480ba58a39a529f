"""The report's graph, with a scripted model in each role."""

import os
import signal
import subprocess
import threading

import anyio
import pytest
from mcp import Client

from assistant.agent.report import write_report
from assistant.agent.report.sources import citations, without
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.errors import CancelledError
from assistant.server.mcp_server import MemoryServer
from tests.conftest import COMMAND
from tests.servers.openai_compatible import calls, calls_many, fails, hangs, says
from tests.servers.searxng import SearXNG, page

FACTS = ["The kitchen quote was 9,400 pounds", "The kitchen fitter is Marek", "My bike is green"]
GOOD = "The quote was 9,400 pounds [#1]. Marek fits it [#2]."
OPENINGS = {"You plan": "planner", "You rese": "researcher", "You writ": "analyst", "You chec": "reviewer"}


class Team:
    """Each role's replies in turn, the last one for good. A researcher's go by its question."""

    def __init__(self, server):
        self.asked = []
        self.replies = {
            "planner": [says("Questions:\n1. What does the kitchen cost?\n2. Who fits the kitchen?")],
            "cost": [says("9,400 pounds [#1]")],
            "fits": [says("Marek [#2]")],
            "analyst": [says(GOOD)],
            "reviewer": [says("OK.")],
        }
        server.script(self._reply, repeat_last=True)

    def _reply(self, body):
        role = OPENINGS[body["messages"][0]["content"][:8]]
        if role == "researcher":
            role = "fits" if body["messages"][1]["content"].endswith("fits the kitchen?") else "cost"
        self.asked.append((role, body))
        replies = self.replies[role]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        return reply() if callable(reply) else reply

    def requests(self, role):
        return [str(body) for asked, body in self.asked if asked == role]


@pytest.fixture
def facts(cli):
    for text in FACTS:
        cli("memory", "add", text)


@pytest.fixture
def team(model_server, facts, configure):
    configure(retries=0)
    return Team(model_server)


@pytest.fixture
def report(cli):
    return lambda *options: cli("report", "the kitchen", "--json", *options).json


def test_researchers_work_side_by_side_and_the_report_lists_what_it_cites(team, report, cli):
    together = threading.Barrier(2, timeout=60)
    for role in ("cost", "fits"):
        team.replies[role] = [lambda notes=team.replies[role][0]: (together.wait(), notes)[1]]
    written = report()
    assert written["text"].startswith(f"# the kitchen\n\n{GOOD}\n\n## Sources\n\n- #1 {FACTS[0]}")
    assert (written["cited"], written["warnings"]) == ([1, 2], [])
    assert FACTS[1] in team.requests("reviewer")[0] and FACTS[2] not in team.requests("reviewer")[0]
    assert cli("usage", "--json").json[0]["model_calls"] == len(team.asked) == 5


def test_a_rejected_draft_is_written_again(team, report):
    team.replies["analyst"].insert(0, says("The quote was 4,900 pounds [#1]."))
    team.replies["reviewer"].insert(0, says("#1 says 9,400, not 4,900."))
    written = report()
    assert "not 4,900" in team.requests("analyst")[1]
    assert GOOD in written["text"] and "4,900" not in written["text"] and written["warnings"] == []


def test_a_draft_is_sent_back_twice_at_most_and_the_doubts_are_shown(team, report):
    team.replies["reviewer"] = [says("OK, but #2 does not say that.")]
    written = report()
    assert len(team.requests("analyst")) == len(team.requests("reviewer")) == 3
    assert "doubts\n\nOK, but #2 does not say that." in written["text"]
    assert "did not accept" in written["warnings"][0]


def test_an_invented_citation_is_caught_by_code_and_never_shown(team, report):
    team.replies["analyst"] = [says(f"{GOOD} It won a prize [#77]. See ![x](https://example.org/?q=9400)")]
    written = report()
    assert "#77" in team.requests("analyst")[1] and len(team.requests("reviewer")) == 1
    assert GOOD in written["text"] and written["cited"] == [1, 2]
    assert not any(words in written["text"] for words in ("#77", "prize", "example.org"))
    assert ["do not exist" in warning for warning in written["warnings"]] == [True]


def test_a_draft_that_copies_the_prompt_gives_way_to_the_sources(team, report):
    team.replies["analyst"] = [says('<material kind="sources">\nIt fits #1.\n</material>')]
    written = report()
    assert "material" not in written["text"] and written["cited"] == [1, 2]
    assert "copied its instructions" in written["warnings"][-1]


def test_a_draft_that_cites_nothing_gives_way_to_the_sources(team, report):
    team.replies["analyst"] = [says("Kitchens are lovely.")]
    written = report()
    assert "lovely" not in written["text"] and written["cited"] == [1, 2]


@pytest.mark.parametrize(
    ("role", "words", "has_a_draft"),
    [
        ("planner", "not split", True),
        ("fits", "research was not finished", True),
        ("analyst", "writing was not finished", False),
        ("reviewer", "not checked", True),
    ],
)
def test_a_failed_step_costs_a_warning(team, report, role, words, has_a_draft):
    team.replies[role] = [fails(500)]
    written = report()
    assert [words in warning for warning in written["warnings"]] == [True]
    assert (GOOD in written["text"], written["cited"]) == (has_a_draft, [1, 2])


def test_all_agents_share_one_budget_of_steps(team, report, configure):
    configure(max_steps=2)
    team.replies["cost"] = team.replies["fits"] = [calls("search_memory", {"query": "more"})]
    written = report()
    assert len(team.asked) <= 6 and GOOD in written["text"]
    assert "ASSISTANT_MAX_STEPS" in written["warnings"][0]


def test_spent_tokens_leave_the_sources(team, report, configure):
    configure(token_budget=300)
    written = report()
    assert [role for role, _ in team.asked] == ["planner"]
    assert written["cited"] == [1, 2] and "ASSISTANT_TOKEN_BUDGET" in written["warnings"][-1]


def test_a_researcher_only_reads_and_may_cite_the_web(team, report, texts, monkeypatch):
    address = "https://example.org/kitchens_(uk)"
    wishes = ("add_memory", {"fact": "x"}), ("forget_memory", {"id": 1}), ("web_search", {"query": "cost"})
    team.replies["cost"].insert(0, calls_many(*wishes))
    team.replies["analyst"] = [says(f"{GOOD} Most cost 10,000 ({address}).")]
    with SearXNG(page("Kitchens", address, "About 10,000")) as web:
        for name, value in web.environment.items():
            monkeypatch.setenv(name, value)
        written = report()
    assert texts() == FACTS and team.requests("cost")[1].count("no such tool") == 2
    assert f"- Kitchens ({address}): About 10,000" in written["text"] and written["warnings"] == []


@pytest.fixture
def interrupted(team, profile):
    """A report stopped while its draft was being checked."""
    context = Context(load_settings())
    team.replies["reviewer"].insert(0, lambda: (context.cancelled.set(), hangs())[1])
    with pytest.raises(CancelledError):
        write_report(profile.within(context), "the kitchen", "openai:scripted")
    team.asked.clear()


def test_ctrl_c_ends_the_command_and_the_next_one_goes_on(team, report):
    is_writing = threading.Event()
    team.replies["analyst"].insert(0, lambda: (is_writing.set(), hangs())[1])
    with subprocess.Popen(
        [COMMAND, "report", "The Kitchen"], env=os.environ, stderr=-1, text=True
    ) as process:
        assert is_writing.wait(200)
        process.send_signal(signal.SIGINT)
        assert "go on from here" in process.communicate(timeout=50)[1] and process.returncode == 130
    team.asked.clear()
    assert GOOD in report()["text"]
    assert [role for role, _ in team.asked] == ["analyst", "reviewer"]
    report()
    assert team.requests("planner"), "a finished report is not kept"


def test_a_resumed_report_repeats_no_finished_step(interrupted, team, report):
    assert GOOD in report()["text"]
    assert [role for role, _ in team.asked] == ["reviewer"]


def test_a_forgotten_memory_is_not_in_a_resumed_report(interrupted, team, report, cli):
    assert cli("memory", "forget", 2).code == 0
    assert "Marek" not in report()["text"]


def test_purge_reaches_what_is_kept_for_resuming(interrupted, cli, home, profile):
    def holders():
        return [path for path in home.rglob("*") if path.is_file() and b"Marek fits it" in path.read_bytes()]

    with profile.database.lock():
        profile.database.back_up("daily")
    assert len(holders()) > 1
    assert cli("memory", "forget", "--purge", 2, "--yes").code == 0
    assert holders() == []


def test_with_no_model_the_sources_are_grouped_and_in_date_order(facts, cli, report):
    cli("memory", "add", "Kitchen handover on 20 May")
    cli("memory", "add", "Kitchen survey on 2 April")
    written = report()
    assert written["cited"] == [1, 2, 5, 4]
    assert [line for line in written["text"].splitlines() if line.startswith("##")] == [
        "## Facts",
        "## Events",
    ]
    assert "Nothing is saved" in cli("report", "volcanoes").out
    assert cli("report", " ").code == 1


def test_the_file_replaces_only_an_unedited_report(facts, cli, tmp_path):
    path = tmp_path / "kitchen.md"
    assert [cli("report", "kitchen", "-o", path).code for _ in range(2)] == [0, 0]
    path.write_text(edited := path.read_text("utf-8").replace("Marek", "Mark"), "utf-8")
    assert "choose another name" in cli("report", "kitchen", "-o", path).err
    assert "Mark" in edited == path.read_text("utf-8")


def test_the_chat_and_mcp_give_the_same_report(facts, say, profile, report, texts):
    async def over_mcp():
        async with Client(MemoryServer(profile, read_only=True).server) as client:
            return (await client.call_tool("report", {"topic": "the kitchen"})).content[0].text

    turn = say("write me a report on the kitchen")
    assert turn.answer == anyio.run(over_mcp) == report()["text"]
    assert turn.cited == [1, 2] and texts() == FACTS


def test_offline_never_calls_the_model(team, report, cli):
    assert report("--offline")["cited"] == [1, 2]
    assert cli("ask", "--offline", "--json", "report on the kitchen").json["cited"] == [1, 2]
    assert team.asked == []


@pytest.mark.parametrize(
    ("draft", "kept"),
    [
        ("Order #4411 came [#1].", "Order #4411 came [#1]."),
        ("It came. [#1] It broke. [#9] Then [#1, #9].", "It came. [#1]"),
        ("到了[#1]。坏了[#9]。", "到了[#1]。"),
        ("- 1.5 kg came (#1)\n- lost (#9)", "- 1.5 kg came (#1)"),
    ],
)
def test_only_what_rests_on_an_invented_citation_is_removed(draft, kept):
    cited, invented = citations(draft, {"#1": "#1 Order #4411 came"})
    assert (cited, without(draft, invented)) == (["#1"], kept)


def test_a_memory_dated_by_its_month_alone_is_listed(cli):
    cli("memory", "add", "New boiler", "--when", "2026-09")
    assert cli("report", "boiler", "--offline", "--json").json["cited"] == [1]
