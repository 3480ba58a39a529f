import pytest

from assistant.core.catalogue import say as worded
from assistant.core.memory import Kind, Status
from assistant.search.ranking import search
from assistant.search.signals import WEIGHTS
from benchmarks.recall_sets import facts

PEANUTS = "我对花生过敏"


def test_an_allergy_is_found_among_fifty_in_either_language(say, find):
    english, chinese = ([memory.text for memory in each.memories] for each in facts())
    say(*english[1:11], *chinese)
    for query in (
        "我不能吃什么",
        "what am I allergic to",
        "我有什么忌口",
        "Which foods must I avoid eating?",
    ):
        assert PEANUTS in find(query, 3), query


def test_exact_wording_comes_first(say, find):
    texts = ["Invoice INV-20417 went to the roofer", "INV-20471", "INV-204170", "Order 20417, INV pending"]
    say(*texts, "the red door is old", "The old red door")
    assert find("INV-20417")[0] == find("who got inv-20417?")[0] == texts[0]
    assert find('"red door is"')[0] == "the red door is old"


def test_fruit_is_not_the_company(say, profile):
    say("我喜欢吃苹果", "苹果公司发布了新手机")
    fruit, company = search(profile, "水果")
    assert fruit.memory.text == "我喜欢吃苹果"
    assert fruit.score > 1.5 * company.score


def test_a_score_hardly_depends_on_what_else_is_stored(say, profile):
    assert search(profile, "cat") == []
    say("I have a cat named Orange")
    alone, unrelated = (search(profile, query)[0].score for query in ("my cat's name", "tax deadline"))
    say("Rent is 1,350", "My bike is green", "我住在杭州", "Ann likes jazz")
    assert search(profile, "my cat's name")[0].score == pytest.approx(alone, abs=0.02)
    assert alone > 0.8 > 0.2 > unrelated


@pytest.mark.parametrize("mark", [{"importance": 5}, {"pinned": True}])
def test_importance_and_pins_break_ties_and_no_more(say, find, mark):
    say("The locker code is 4417", **mark)
    say("The locker code is 9052", "The gate code is 1188")
    assert find("locker code")[0] == "The locker code is 4417"
    assert find("gate code")[0] == "The gate code is 1188"


def test_the_newer_comes_first_among_equals_but_age_hides_nothing(say, profile, find):
    newer = say("Parked on level 3", on="2026-03-09")
    say("Parked on level 3", on="2026-03-01")
    say("My blood type is AB", on="2006-01-01")
    say("My blood pressure is fine", importance=5, pinned=True)
    assert search(profile, "parked")[0].memory == newer
    assert find("what is my blood type")[0] == "My blood type is AB"


def test_notes_and_assistants_yield_to_the_user_unless_they_are_the_answer(say, find):
    say("I keep my passport in the safe")
    say(*(f"Passport tip {n}: where to keep a passport" for n in range(70)), kind=Kind.NOTE)
    say("You can keep your passport in a drawer", kind=Kind.MESSAGE, speaker="ChatGPT", thread="t")
    say("Sourdough needs 75% hydration", kind=Kind.NOTE)
    assert find("where do I keep my passport")[0] == "I keep my passport in the safe"
    assert find("sourdough hydration")[0] == "Sourdough needs 75% hydration"
    assert find("what did ChatGPT say about my passport")[0] == "You can keep your passport in a drawer"


def test_filters_apply_before_the_cut(say, find):
    say("Something else altogether", tags=("rare",))
    say("coffee at noon", status=Status.FORGOTTEN)
    say(*(f"coffee {n}" for n in range(130)))
    assert find("coffee", tags=("rare",)) == ["Something else altogether"]
    assert "coffee at noon" not in find("coffee at noon")
    assert find("coffee at noon", include_inactive=True)[0] == "coffee at noon"


@pytest.fixture
def talk(say):
    def store(thread, *turns, **fields):
        for turn in turns:
            speaker, text = turn.split(": ")
            say(text, kind=Kind.MESSAGE, speaker=speaker, thread=thread, **fields)

    return store


def test_a_reply_is_found_by_its_question(talk, find):
    talk("a", "Ann: Hello", "Ann: What did you name the puppy?", "Bob: Biscuit, after a long debate.")
    talk("b", "Ann: Hello", "Bob: Off to the shops.", "Bob: The name on the parcel was wrong.")
    assert find("What did Bob name his puppy?")[0] == "Biscuit, after a long debate."


def test_a_forgotten_message_lends_nothing_to_its_neighbours(talk, find, no_vectors):
    talk("a", "Ann: What did you name the puppy?", status=Status.FORGOTTEN)
    talk("a", "Bob: Biscuit.")
    assert find("puppy") == []
    assert set(find("puppy", include_inactive=True)) == {"What did you name the puppy?", "Biscuit."}


def test_the_person_named_is_preferred(talk, find):
    talk(
        "a", "Ann: I play the violin.", "Bob: I play the drums, Ann.", "张伟: 我住在成都", "李娜: 我住在西安"
    )
    assert find("What does Ann play?")[0] == "I play the violin."
    assert find("What does Bob play?")[0] == "I play the drums, Ann."
    assert find("李娜住在哪里")[0] == "我住在西安"
    assert find("张伟住在哪里")[0] == "我住在成都"


def test_a_question_about_when_prefers_a_dated_memory(say, find):
    say("The dentist is on 3 May", "The dentist is on the corner")
    assert find("When is the dentist?")[0] == "The dentist is on 3 May"


def test_explain_accounts_for_the_whole_score(say, cli):
    say("Paid INV-20417 yesterday", pinned=True)
    [hit] = cli("memory", "search", "INV-20417 yesterday", "--explain", "--json").json
    assert {"keywords", "meaning", "exact", "period", "pinned"} <= hit["explain"].keys()
    assert sum(hit["explain"].values()) == pytest.approx(hit["score"], abs=0.001)
    assert "exact wording +" in cli("memory", "search", "INV-20417", "--explain").out
    assert all(
        worded("zh", f"search.{name}") for name in WEIGHTS.keys() - {"answers"}
    )  # Part of the reranker


def test_traditional_and_simplified_characters_mean_the_same(profile):
    traditional, simplified = profile.embedder.embed(["護照放在書房的抽屜裡", "护照放在书房的抽屉里"])
    assert traditional[0] @ simplified[0] == pytest.approx(1, abs=0.01)
