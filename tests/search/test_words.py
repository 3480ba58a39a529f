import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.core.memory import Kind
from assistant.search.ranking import search
from assistant.store import keywords
from assistant.understand.terms import terms

pytestmark = pytest.mark.usefixtures("no_vectors")


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("房东", "周五和房东续签合同"),
        ("合同", "周五和房东续签合同"),
        ("護照", "我的护照放在书房抽屉里"),
        ("护照", "護照在保險箱"),
        ("猫", "我养了一只猫"),
        ("painting", "She paints landscapes"),
        ("What did I buy?", "Bought a kettle"),
        ("cafe", "Met at the Café Noir"),
        ("ＷＩＦＩ", "wifi: tulip"),
        ("mum", "Mother loves orchids"),
        ("老婆", "妻子爱喝龙井"),
        ("passport", "我的护照放在书房抽屉里"),
        ("inv20417", "Paid INV-20417"),
        ("13800138000", "老陈 138-0013-8000"),
        ("138 0013 8000", "老陈13800138000"),
        ("The Who", "Tickets for The Who"),
        ("note", "A note from Ann"),
        ("Christmas", "The Christmas lights are in the loft"),
    ],
)
def test_keywords_alone_find_it(say, find, profile, query, text):
    say(text, "Garage code 7731", "车位在地下二层", on="2025-06-01")
    assert find(query)[0] == text
    assert profile.context.warnings[0].key == "index.keywords_only"


def test_shared_little_words_are_no_match(say, profile, find):
    say("The key is in the shed", "我的车是蓝色的")
    assert find("what is the capital of Peru") == find("我的生日是什么") == []
    assert search(profile, "key")[0].similarity is None


def test_tags_are_keywords(say, find):
    say("Renew it", tags=("visa",))
    assert find("visa") == ["Renew it"]


def test_a_term_that_every_memory_holds_still_counts(say, profile):
    say("bike lock", "bike shop")
    assert all(hit.reasons["keywords"] > 0.1 for hit in search(profile, "bike"))


def test_common_terms_narrow_where_they_cannot_rank(say, find, monkeypatch):
    monkeypatch.setattr(keywords, "RANKED_ROWS", 20)
    say("red kettle")
    say("kettle descaler", tags=("rare",))
    say(*(f"{word} {n}" for n in range(80) for word in ("red", "kettle")))
    assert find("red kettle")[0] == "red kettle"
    assert find("kettle", tags=("rare",)) == ["kettle descaler"]
    assert len(find("kettle", limit=1000)) == 82


@pytest.mark.parametrize("rows", [20, 2000])
def test_notes_do_not_crowd_out_the_users_words(say, find, monkeypatch, rows):
    monkeypatch.setattr(keywords, "RANKED_ROWS", rows)
    say("My visa is in the blue folder")
    say(*(f"visa rule {n}" for n in range(100)), kind=Kind.NOTE)
    assert find("visa")[0] == "My visa is in the blue folder"


@pytest.mark.parametrize("filler", ["lorem ipsum ", "天地玄黄", '"', "1-", "a", "3月", "“"])
def test_the_ends_of_a_very_long_query_are_read(say, find, filler):
    say("zebra crossing", "walrus tusk")
    assert set(find(f"zebra {filler * (100_000 // len(filler))} walrus")) == {"zebra crossing", "walrus tusk"}


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("\"'*-:^(){}§ \0\ud800NEAROR护照3月́") | st.characters()))
def test_no_query_is_syntax(say, find, profile, noise):
    if not profile.store.many([1]):
        say("zebra crossing")
    assert find(f'zebra {noise} what\'s "NEAR" a-b*') == ["zebra crossing"]


@given(st.text())
def test_terms_are_what_the_index_cuts_them_into(text):
    for term in terms(text):
        assert term.split() == [term]
        assert all(character.isalnum() or not character.isascii() for character in term)
