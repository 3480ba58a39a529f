"""A model can give all the structure that the parser reads, and its answers have cards too."""

from tests.durability.support import holders
from tests.servers.openai_compatible import calls, calls_many, says


def test_several_amounts_are_counted_apart(say, model_server, cli):
    fact = "Market day: a score went on cheese and the jam brought in thirty"
    amounts = [
        {"value": 20, "unit": "£", "topic": "Cheese"},
        {"value": "30", "unit": "GBP", "topic": "jam", "flow": "earned", "party": ""},
    ]
    model_server.script(calls("add_memory", {"fact": fact, "amounts": amounts}), says("Noted."))
    [card] = say(fact).as_json()["cards"]
    read = [(each["value"], each["unit"], each["topic"], each["flow"]) for each in card["memory"]["amounts"]]
    assert read == [(20, "GBP", "cheese", "spent"), (30, "GBP", "jam", "earned")]
    assert cli("totals", "--json").json["totals"] == [{"value": 20, "unit": "GBP", "count": 1}]


def test_claims_reach_the_persons_card(say, model_server, cli):
    fact = "Ilse, who raised me, can be had on 555 0303"
    claims = [
        {"subject": "I", "relation": "Mum", "value": "Ilse"},
        {"subject": "Ilse", "relation": "phone", "value": "555 0303"},
    ]
    made_up = [{"subject": "Ilse", "relation": "phone", "value": "555 9999"}]
    model_server.script(
        *(calls("add_memory", {"fact": fact, "claims": c}) for c in (made_up, claims)), says("OK.")
    )
    assert [step.result.failed for step in say(fact).steps[1:]] == [True, False]
    assert [each["value"] for each in cli("people", "my mother", "--json").json["details"]] == ["555 0303"]


def test_a_purge_takes_a_message_out_of_other_memories_cards(say, model_server, cli, home):
    facts = [("add_memory", {"fact": fact}) for fact in ("My safe opens with walrus", "My gate is green")]
    model_server.script(calls_many(*facts), says("Noted."), says("Green (#2)."))
    say("Remember: walrus is the word for my safe, and my gate is green")
    assert "walrus" in say("What colour is my gate?").as_json()["cards"][0]["memories"][0]["original"]
    cli("memory", "forget", 1, "--purge", "--yes")
    assert holders(home, "walrus") == []
