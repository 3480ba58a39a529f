"""Any one change can be seen and taken back, however much has happened since."""

from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.core.errors import InputError
from assistant.core.memory import Status
from assistant.operations.history import changes
from assistant.operations.memories import saving
from assistant.operations.memories.saving import Edit
from tests.servers.openai_compatible import calls, says


def test_additions_and_repeats_are_not_changes(cli, configure):
    cli("memory", "add", "The gate is green")
    configure(now="2026-03-12T09:00")
    cli("memory", "add", "The gate is green")
    assert cli("changes", "--json").json == []
    assert cli("changes").out == "No saved memory has been changed.\n"


def test_one_change_is_taken_back_weeks_later_and_the_rest_stay(cli, configure):
    cli("memory", "add", "Dentist on Friday at 3pm")
    cli("memory", "edit", 1, "--when", "Thursday")
    configure(now="2026-04-20T09:00")
    cli("memory", "edit", 1, "--tag", "health")
    cli("memory", "add", "The gate is green")
    tagging, move = cli("changes", "--json").json
    assert [each["when"][:10] for each in (*move["before"], *move["after"])] == ["2026-03-13", "2026-03-12"]
    assert "Friday" not in move["after"][0]["text"] and move["message"] is None
    assert cli("changes", "--since", "2026-04-01", "--json").json == [tagging]

    [memory] = cli("changes", "--revert", move["id"], "--json").json
    assert (memory["text"], memory["when"][:10]) == ("Dentist on Friday at 3pm", "2026-03-13")
    assert memory["tags"] == ["health"] and len(cli("memory", "list", "--json").json) == 2
    assert "already" in cli("changes", "--revert", move["id"]).err
    cli("undo")
    assert [each["id"] for each in cli("changes", "--json").json][1:] == [tagging["id"], move["id"]]


def test_an_undo_is_a_change_that_can_be_taken_back(cli, texts):
    cli("memory", "add", "The gate is green")
    cli("undo")
    [undoing] = cli("changes", "--json").json
    cli("changes", "--revert", undoing["id"])
    assert texts() == ["The gate is green"]


def test_the_newer_sentence_stays_beside_what_it_replaced(cli, texts):
    cli("memory", "add", "Rent is £900 a month")
    cli("memory", "add", "The garage rent is £80 a month", "--replaces", 1)
    cli("changes", "--revert", cli("changes", "--json").json[0]["id"])
    assert texts() == ["Rent is £900 a month", "The garage rent is £80 a month"]
    assert cli("memory", "show", 2, "--json").json["replaces"] is None


def test_a_retired_value_is_current_again(cli, texts):
    cli("memory", "add", "Anna's phone number is 555 0101")
    cli("memory", "add", "Anna's phone number is 555 0202")
    cli("changes", "--revert", cli("changes", "--json").json[0]["id"])
    assert [each["value"] for each in cli("people", "Anna", "--json").json["details"]] == ["555 0101"]
    assert len(texts()) == 2


def test_a_value_that_was_changed_again_is_not_overwritten(cli, texts):
    cli("memory", "add", "The gate is green")
    cli("memory", "edit", 1, "The gate is blue")
    cli("memory", "edit", 1, "The gate is red")
    refused = cli("changes", "--revert", cli("changes", "--json").json[1]["id"])
    assert refused.code == 1 and "changed again" in refused.err and texts() == ["The gate is red"]


def test_one_occurrence_is_undone_without_the_later_ones(cli, configure):
    cli("memory", "add", "Water the ferns every Tuesday")
    cli("done", 1)
    configure(now="2026-03-17T09:00")
    cli("done", 1)
    first = cli("changes", "--json").json[1]
    assert cli("changes", "--revert", first["id"], "--json").json[0]["done_on"] == ["2026-03-17"]


@pytest.mark.parametrize("number", [0, 99, 10**30])
def test_an_unknown_change_is_refused(cli, number):
    assert "There is no change" in cli("changes", "--revert", number).err


def test_a_change_has_the_message_that_asked_for_it_until_that_is_purged(say, model_server, cli, profile):
    cli("memory", "add", "The shed code is 4471 north")
    cli("memory", "add", "The gate is green")
    model_server.script(calls("forget_memory", {"ids": [2]}), says("Shall I?"))
    say("Forget that the gate is green. The shed code is 4471 north")
    say("yes")
    assert [each.message for each in changes.recent(profile)] == [
        "Forget that the gate is green. The shed code is 4471 north"
    ]
    cli("memory", "forget", 1, "--purge", "--yes")
    assert [each.message for each in changes.recent(profile)] == [None]


EDITS = {
    "tags": Edit(tags=["home"]),
    "text": Edit(text="The gate is blue"),
    "pinned": Edit(pinned=True),
    "importance": Edit(importance=5),
    "status": Edit(status=Status.DONE),
    "when": Edit(when="2026-05-01"),
}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(sorted(EDITS)), st.sampled_from(sorted(EDITS)))
def test_reverting_alters_only_what_that_change_did(profile, order, chosen):
    store = profile.store
    first = store.insert(store.draft("The gate is green"), None)
    for name in order:
        last = saving.edit(profile, first.id, EDITS[name])
    change = changes.recent(profile, len(order))[::-1][order.index(chosen)]
    assert changes.revert(profile, change.id) == [replace(last, **{chosen: getattr(first, chosen)})]
    with pytest.raises(InputError):
        changes.revert(profile, change.id)
