"""Cards, retired claims, and what the rest of the product does with them."""

import json
import re

import anyio
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.operations.memories import saving
from assistant.operations.memories.saving import Edit
from assistant.operations.people import directory
from tests.test_mcp import call, connect

IVO = ["My brother Ivo lives in Hull and is a chef", "Ivo's wife is Lena", "Ivo moved to Derby"]


@pytest.fixture
def ivo(cli):
    for text in IVO:
        cli("memory", "add", text)


def details(cli, name):
    return {each["relation"]: each["value"] for each in cli("people", name, "--json").json["details"]}


def test_a_card_has_current_values_relations_and_every_memory(cli, ivo):
    card = cli("people", "my brother", "--json").json
    assert card["name"] == "Ivo"
    assert {"relation": "wife", "person": "Lena"} in card["relations"]
    assert {memory["text"] for memory in card["memories"]} == set(IVO)
    assert details(cli, "ivo") == {"home": "Derby", "job": "chef"}


def test_a_card_is_found_by_an_alias(cli):
    cli("memory", "add", "小周就是周明远")
    cli("memory", "add", "小周电话13800138000")
    card = cli("people", "小周", "--json").json
    assert (card["name"], card["aliases"], len(card["memories"])) == ("周明远", ["小周"], 2)


def test_everybody_is_listed_and_a_stranger_is_an_error(cli, ivo):
    assert [each["name"] for each in cli("people", "--json").json] == ["Ivo", "Lena"]
    unknown = cli("people", "Zed")
    assert unknown.code and "Zed" in unknown.err


@pytest.mark.parametrize("arguments", [("memory", "list"), ("memory", "search", "Ivo"), ("people", "Ivo")])
def test_a_retired_value_is_not_shown(cli, ivo, arguments):
    shown = cli(*arguments).out
    assert "chef" in shown and "Hull" not in shown


def test_one_undo_brings_the_old_value_back(cli, ivo):
    cli("undo")
    assert details(cli, "Ivo") == {"home": "Hull", "job": "chef"}
    assert len(cli("memory", "list", "--json").json) == 2


def test_forgetting_the_new_value_does_not_lose_the_rest(cli, ivo):
    assert not cli("memory", "forget", "3").code
    assert details(cli, "Ivo")["job"] == "chef"


def test_export_and_import_keep_what_is_retired_and_whom_a_pronoun_meant(cli, say, configure, tmp_path):
    for text in (*IVO[:2], "She's coeliac", IVO[2]):
        say(text)
    assert not cli("memory", "export", "-o", tmp_path / "all.jsonl").code
    configure(home=tmp_path / "other")
    assert not cli("memory", "import", tmp_path / "all.jsonl").code
    assert details(cli, "Ivo") == {"home": "Derby", "job": "chef"}
    assert details(cli, "Lena") == {"diet": "coeliac"}
    assert "Hull" not in cli("memory", "list").out


def test_a_purged_name_is_in_no_table(cli, say, profile):
    for text in ("My colleague Wanjiru lives in Hull", "She's coeliac", "My brother is Ivo"):
        say(text)
    assert not cli("memory", "forget", "1", "2", "--purge", "--yes").code
    assert [each["name"] for each in cli("people", "--json").json] == ["Ivo"]
    for table in ("claims", "names", "memories"):
        assert "anjiru" not in json.dumps(
            [list(map(str, r)) for r in profile.database.rows(f"SELECT * FROM {table}")]
        )


def test_somebody_elses_habit_is_off_the_agenda(say):
    say("Ivo volunteers on Sundays")
    say("Choir on Sundays")
    week = say("what's on this week").answer
    assert "Choir" in week and "Ivo" not in week
    assert "Sundays" in say("when does Ivo volunteer").answer


TOLD = st.tuples(st.sampled_from(["Ivo", "Lena"]), st.sampled_from(["Hull", "Derby", "York"]), st.booleans())


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(st.one_of(TOLD, st.none()), max_size=8))
def test_a_home_is_the_last_one_told_through_any_moves_and_undos(profile, steps):
    states = [{}]
    for step in steps:
        if step:
            name, town, says_more = step
            saved = saving.add(profile, f"{name} lives in {town}" + " and likes jazz" * says_more, Edit())
            if saved.added.is_new or saved.retired:
                states.append(states[-1] | {name: town})
        elif states[1:]:
            saving.undo(profile)
            states.pop()
        for name, town in states[-1].items():
            assert [c.value for c, _ in directory.card(profile, name).facts if c.relation == "home"] == [town]
    for _ in states[1:]:
        saving.undo(profile)
    assert directory.everybody(profile) == []


def test_another_program_gets_a_card_and_follows_two_steps(cli, ivo):
    cli("memory", "add", "Lena is coeliac")

    async def use():
        async with connect() as client:
            _, card = await call(client, "search_memory", about="my brother")
            assert "home: Derby" in card and "chef" in card and "Hull" not in card
            _, related = await call(client, "search_memory", about="my brother's wife", query="diet")
            assert re.findall(r"#(\d)", related)[:3] == ["4", "1", "2"] and "That is Lena" in related
            _, described = await call(
                client, "search_memory", about="the one who lives in Derby", query="job"
            )
            assert "That is Ivo" in described and re.findall(r"#(\d)", described)[:2] == ["3", "1"]

    anyio.run(use)
