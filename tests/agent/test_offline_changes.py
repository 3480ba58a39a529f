"""Changing, finishing and forgetting things in words, with no model."""

import pytest

from assistant.store.history import history


def test_a_new_value_replaces_the_old_and_undo_restores(say, profile, texts):
    say("我住在杭州")
    assert "杭州" in say("我搬到成都了", on="2026-06-01").answer
    assert say("我住在哪").cited == [2]
    assert [memory.text for memory in history(profile.store, 2)] == ["我住在杭州", "我搬到成都了"]
    say("撤销")
    assert texts() == ["我住在杭州"]


def test_in_doubt_one_key_replaces(say, person, texts):
    say("My passport is in the desk drawer")
    user = person()
    say("My passport is in the safe", user)
    assert ("desk" in user.questions[0], texts()) == (True, ["My passport is in the safe"])


def test_with_nobody_to_ask_both_stay_and_the_newer_comes_first(say, texts):
    say("我的护照放在书房抽屉里")
    say("我的护照放在保险箱里", on="2026-05-01")
    turn = say("护照在哪")
    assert turn.cited[0] == 2
    assert len(texts()) == 2


@pytest.mark.parametrize(("reply", "left"), [("yes", 1), ("no", 2), ("I like jazz", 3)])
def test_the_next_message_can_agree_to_a_replacement(say, texts, reply, left):
    say("My passport is in the desk drawer")
    say("My passport is in the safe")
    say(reply)
    assert len(texts()) == left


def test_a_moved_appointment_keeps_what_did_not_change(say, profile, texts):
    say("Dentist on Friday at 3pm")
    say("The dentist appointment moved to 4pm")
    assert (profile.store.get(1).when, len(texts())) == ("2026-03-13T16:00:00+08:00", 1)


def test_two_facts_about_one_person_both_stay(say, person, texts):
    user = person()
    say("Lin is an engineer at Acme", user)
    say("Lin runs Acme's book club", user)
    assert (len(texts()), user.questions) == (2, [])


@pytest.mark.parametrize(
    ("said", "correction", "when", "repeats"),
    [
        ("我下个月15号要去上海出差", "不对，是16号", "2026-04-16", False),
        ("Dentist on Friday at 3pm", "sorry I meant 4pm", "2026-03-13T16:00:00+08:00", False),
        ("Review next Friday at 3pm", "no, it's on 25 March", "2026-03-25T15:00:00+08:00", False),
        ("下周五下午三点开会", "不对，是周四", "2026-03-19T15:00:00+08:00", False),
        ("Yoga every Tuesday at 7pm", "sorry, 8pm", "2026-03-10T20:00:00+08:00", True),
        ("Bins go out every Thursday", "no, it's Friday", "2026-03-13", True),
        ("每个月20号还信用卡", "不对，是22号", "2026-03-22", True),
    ],
)
def test_a_correction_changes_only_what_it_names(say, profile, texts, said, correction, when, repeats):
    say(said)
    memory = profile.store.get(say(correction).saved[0])
    assert (memory.when, bool(memory.repeats), texts()) == (when, repeats, [memory.text])


@pytest.mark.parametrize(
    ("said", "correction", "text"),
    [
        ("the locker code is 4417", "no, it's 4471", "the locker code is 4471"),
        ("我对海鲜过敏", "其实不是海鲜，只是虾", "我对虾过敏"),
        ("I lent the drill to Tom", "no, Sam, not Tom", "I lent the drill to Sam"),
    ],
)
def test_corrected_words_take_the_old_ones_place(say, texts, said, correction, text):
    say(said)
    say(correction)
    assert texts() == [text]


def test_a_correction_about_something_else_leaves_the_last_memory_alone(say, texts):
    say("my locker is 12")
    say("no wait the report is due next monday")
    assert texts() == ["my locker is 12", "no wait the report is due next monday"]


def test_what_is_done_answers_questions_about_the_past(say):
    say("the report is due Friday")
    say("report submitted")
    assert say("did I submit the report").answer.endswith("; done)")
    assert say("what's on this week").cited == []


def test_the_way_back_ends_a_trip(say, profile):
    for text in (
        "下个月15号去厦门，18号回来",
        "Berlin on Thursday, back on Sunday",
        "Call on Thursday, and ring Tom back on Sunday",
    ):
        say(text)
    assert [memory.until for memory in profile.store.many([1, 2, 3])] == ["2026-04-18", "2026-03-15", None]


def test_a_report_finishes_its_todo(say, profile, texts):
    say("记得买充电宝")
    say("记得交电费")
    say("充电宝买好了")
    assert (profile.store.get(1).status, texts()) == ("done", ["交电费"])


def test_two_candidates_get_a_question(say, texts):
    say("记得买充电宝")
    say("记得给妈妈买充电宝")
    turn = say("充电宝买好了")
    assert ("#1" in turn.answer, "#2" in turn.answer, turn.saved) == (True, True, [3])
    say("2")
    assert texts() == ["买充电宝", "充电宝买好了"]


def test_a_report_that_matches_no_todo_is_saved(say, texts):
    say("remind me to buy eggs")
    say("paid the rent")
    assert texts() == ["buy eggs", "paid the rent"]


def test_a_cancellation_clears_the_agenda_and_can_be_undone(say):
    say("Dentist on Friday at 3pm")
    say("the dentist is cancelled")
    assert say("what's on this week").cited == []
    say("undo")
    assert say("what's on this week").cited == [1]


def test_a_full_week_lists_all_that_is_to_come_in_order(say, profile):
    for day in (15, 11, 9, 13, 10, 14, 12, 16, 8):
        profile.store.add(profile.store.draft(f"2026年3月{day}日第{day}件事"))
    assert say("这周有什么安排？").cited == [5, 2, 7, 4, 6, 1]  # The 9th is past.
    assert say("那下周呢").cited == [8]


@pytest.mark.parametrize(("agrees", "left"), [(True, 0), (False, 1)])
def test_forgetting_needs_a_yes(say, person, texts, agrees, left):
    say("the locker code is 4417")
    turn = say("forget the locker code", person(agrees))
    assert (len(texts()), turn.status) == (left, "ok")


def test_forgetting_is_refused_where_nobody_can_be_asked(say, texts):
    say("the locker code is 4417")
    turn = say("forget #1")
    assert ("assistant memory forget 1" in turn.answer, turn.status, len(texts())) == (True, "error", 1)


@pytest.mark.parametrize(
    ("writes", "agrees", "saved"), [("deny", True, 0), ("ask", False, 0), ("ask", True, 1)]
)
def test_the_writes_setting_holds(say, person, configure, texts, writes, agrees, saved):
    configure(writes=writes)
    say("My bike is green", person(agrees))
    assert len(texts()) == saved
