"""What a question is answered with: the memories that answer, the closest, or nothing."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.core.errors import UnavailableError
from assistant.core.memory import Filters, Kind
from assistant.search.recall import recall
from assistant.understand.sentence import Sentence

TRIP = "我下个月15号要去上海出差，需要带雨伞和充电宝"
CASES = [
    (["I have a cat named Orange"], "Do I have any pets?", [0]),
    (["My father's blood type is O"], "What's my blood type?", []),
    (["我表弟是当医生的"], "我表妹是做什么的", []),
    (["Tom's number is 555-1234"], "What's Lin's number?", []),
    (["My passport is in the desk drawer"], "What's my passport number?", []),
    (["My passport is in the desk drawer"], "wheres my pasport", [0]),
    (["我对花生过敏"], "我不能吃什么", [0]),
    (["我对花生过敏", "I'm allergic to penicillin"], "What am I allergic to?", [1, 0]),
    (["我的护照放在书房抽屉里", "护照挪到保险箱了"], "我的護照在哪", [1, 0]),
    (["我住在杭州", "我搬到成都了"], "我住在哪", [1, 0]),
    (["I work at Acme", "I started a new job at Globex"], "Where do I work?", [1, 0]),
    (["My sister Anna lives in Leeds", "Anna's birthday is 3 May"], "When is my sister's birthday?", [1]),
    ([TRIP], "我下周出差要带什么", [0]),
    ([TRIP], "我下周去上海天气怎么样需要特别带什么吗", [0]),
]


def add(profile, text, **fields):
    return profile.store.add(replace(profile.store.draft(text), **fields)).memory


def offered(profile, question):
    return recall(profile, question, Filters()).offered


@pytest.mark.parametrize("has_vectors", [True, False])
def test_only_what_answers_is_offered_newest_first(profile, monkeypatch, has_vectors):
    def unavailable(*_):
        raise UnavailableError("index.no_download", cause="offline")

    if not has_vectors:
        monkeypatch.setattr("assistant.index.embedder.load_embedder", unavailable)
    wrong = {}
    for facts, question, expected in CASES:
        stored = [add(profile, fact) for fact in facts]
        if (found := offered(profile, question)) != [stored[at] for at in expected]:
            wrong[question] = [memory.text for memory in found]
        profile.store.forget(memory.id for memory in stored)
    assert wrong == {}


def test_a_question_about_a_time_lists_that_period(profile):
    week = [add(profile, f"Idea {day}", said_at=f"2026-03-0{day}T10:00:00+08:00") for day in range(2, 9)]
    today = add(profile, "The shed needs a new lock")
    assert offered(profile, "What did I note last week?") == week
    assert offered(profile, "what did I tell you today") == [today]
    assert recall(profile, "我昨天干了什么", Filters()).verdict == "nothing"


def test_a_question_about_everything_gives_the_pinned_then_the_newest(profile):
    pinned, newer = add(profile, "I am allergic to peanuts", pinned=True), add(profile, "I like jazz")
    assert offered(profile, "what do you know about me") == [pinned, newer]
    assert offered(profile, "你都记得什么") == [pinned, newer]


def test_notes_follow_the_users_word_and_another_assistant_never_answers(profile):
    add(profile, "The wifi password is probably hunter2", kind=Kind.MESSAGE, speaker="ChatGPT")
    assert recall(profile, "What's the wifi password?", Filters()).verdict == "closest"
    told = add(profile, "The wifi password is bluefish42")
    note = add(profile, "Router setup. The wifi password is on its label.", kind=Kind.NOTE)
    assert offered(profile, "What's the wifi password?") == [told, note]


@given(st.text("老王小李的是在护照了我 Tom's İ1.?", max_size=30))
def test_a_text_holds_each_of_its_own_words(text):
    gist = Sentence(text)
    assert all(gist.covers(word) == 1 for word in gist.words)
    assert set(gist.owner) <= set(gist.words)
