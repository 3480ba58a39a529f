"""Offline mode saves what it is told and nothing else, asks when unsure, and learns from its user."""

import pytest

from assistant.operations.upkeep.purge import purge
from assistant.store import lessons
from assistant.understand.checkpoints import thresholds


@pytest.fixture
def unsure(monkeypatch):
    """No statement is sure, whatever the weights."""
    monkeypatch.setitem(thresholds(), "sure", 1.1)


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ("add milk to my shopping list", "read me my list"),
        ("Tom owes me £20", "list everyone who owes me"),
        ("health: blood pressure was 120/80 today", "give me a summary of my health"),
        ("门禁密码是8821", "门禁密码忘了"),
    ],
)
def test_a_request_to_read_is_answered_and_not_saved(say, told, message):
    say(told)
    turn = say(message)
    assert (turn.saved, turn.cited) == ([], [1])


def test_a_wish_to_know_the_weather_gets_the_forecast(say, configure):
    configure(city="London")
    assert [step.call.tool for step in say("I need to know the weather").steps] == ["get_weather"]


@pytest.mark.parametrize("message", ["flip a coin", "好的谢谢", "新年快乐", "、help", "播放周杰伦的歌"])
def test_small_talk_and_other_requests_get_a_reply_and_no_memory(say, texts, message):
    turn = say(message)
    assert (bool(turn.answer), turn.steps, texts()) == (True, [], [])


def test_what_it_cannot_do_it_says_with_what_it_can(say):
    answer = say("flip a coin").answer
    assert answer.startswith("I can't")
    assert "remember" in answer


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("Can you remember that the fuse box is in the porch?", "the fuse box is in the porch"),
        ("Delete key on my laptop is broken", "Delete key on my laptop is broken"),
        ("She's coeliac", "She's coeliac"),
        ("put the tent in the shed, blue bag", "put the tent in the shed, blue bag"),
        ("朵朵昨晚咳嗽，喝了药，今天好了", "朵朵昨晚咳嗽，喝了药，今天好了"),
    ],
)
def test_a_statement_is_one_memory_and_no_todo(say, profile, message, kept):
    [memory] = profile.store.many(say(message).saved)
    assert (memory.text, memory.kind != "todo") == (kept, True)


def test_with_nobody_to_ask_it_saves_and_says_so(say, texts, unsure):
    assert "not sure" in say("blue van outside number 4").answer
    assert texts() == ["blue van outside number 4"]


def test_when_unsure_it_asks_once(say, person, texts, unsure):
    user = person()
    say("blue van outside number 4", user)
    say("Blue van outside number 12", user)
    assert user.questions[0] == "Save “blue van outside number 4”?"
    assert not any(question.startswith("Save") for question in user.questions[1:])
    assert texts()[-1] == "Blue van outside number 12"


def test_a_no_saves_nothing(say, person, texts, unsure):
    assert "Nothing saved" in say("blue van outside number 4", person(agrees=False)).answer
    assert texts() == []


def test_being_told_to_remember_is_never_in_doubt(say, person, unsure):
    user = person()
    assert (say("remember that the van is blue", user).saved, user.questions) == ([1], [])


@pytest.mark.parametrize(
    ("fact", "misread", "correction"),
    [
        ("the spare key is under the blue pot", "the spare key is under a pot", "that was a question"),
        ("备用钥匙在鞋柜第二层", "备用钥匙放在鞋柜里", "我是在问你"),
    ],
)
def test_that_was_a_question_takes_it_back_answers_and_is_learnt(say, texts, fact, misread, correction):
    say(fact)
    assert say(misread).saved
    assert (say(correction).cited, texts()) == ([1], [fact])
    again = say(misread.upper() + "。")
    assert (again.saved, again.cited) == ([], [1])


@pytest.mark.parametrize(
    ("message", "correction"), [("Who let the dogs out", "no, save that"), ("播放周杰伦的歌", "不是，记下来")]
)
def test_save_that_saves_and_is_learnt(say, texts, message, correction):
    assert say(message).saved == []
    assert (say(correction).saved, texts()) == ([1], [message])
    assert say(message).saved == [1]


def test_a_correction_can_be_corrected(say, texts, profile):
    for message in ("Who let the dogs out", "no, save that", "that was a question"):
        say(message)
    assert (texts(), lessons.taught(profile.database, "who let the dogs out")) == ([], "question")


def test_a_correction_takes_back_all_of_the_last_message_and_nothing_older(say, texts):
    for message in ("my locker is 12", "Dentist on Monday and yoga on Friday", "that was a question"):
        say(message)
    assert texts() == ["my locker is 12"]
    say("that was a question")
    assert texts() == ["my locker is 12"]


def test_there_must_be_something_to_correct(say):
    assert "no earlier message" in say("no, save that").answer


def test_a_reply_cannot_be_taught_another_meaning(say):
    say("undo")
    say("no, save that")
    say("my locker is 12")
    assert say("undo").steps[0].call.tool == "undo"


@pytest.mark.parametrize(
    "messages",
    [["who knows the pin 7731?", "no, save that"], ["the safe opens with zq7731", "that was a question"]],
)
def test_a_purge_removes_the_lesson(say, profile, messages):
    for message in messages:
        say(message)
    assert lessons.taught(profile.database, messages[0])
    purge(profile.store, [1])
    assert profile.database.rows("SELECT * FROM lessons") == []
