"""Everyday exchanges with no model, in which a message leans on what was said before."""

import pytest


@pytest.mark.parametrize(
    ("told", "question"),
    [
        ("I drive a 2019 Mazda", "What car do I have?"),
        ("我打算12月考研", "我有什么考试计划"),
        ("my frequent flyer no is LH 99201133", "frequent flyer"),
        ("we moved to Cardiff", "where do I live"),
    ],
)
def test_a_fact_is_found_in_other_words(say, texts, told, question):
    say(told)
    say("Dentist on Friday at 3pm")
    turn = say(question)
    assert (turn.cited, "closest" in turn.answer, len(texts())) == ([1], False, 2)


@pytest.mark.parametrize(
    ("told", "question"),
    [
        ("roomate jess is alergic to cats", "am i allergic to anything"),
        ("子涵对芒果过敏", "我对什么过敏"),
        ("我爸高血压 我妈糖尿病", "我有高血压吗"),
        ("张总喜欢喝普洱 女儿在英国读书", "我女儿在哪读书"),
        ("My sister's flying to Paris on Friday", "what should I pack"),
    ],
)
def test_anothers_fact_is_not_the_users(say, told, question):
    say(told)
    say("the locker code is 4417")
    assert say(question).cited == []


@pytest.mark.parametrize(
    ("question", "saved"),
    [
        ("I'm off to Rome next week, what should I pack?", ["I'm off to Rome next week"]),
        ("im going to london on saturday do i need a jacket", ["im going to london on saturday"]),
        ("我下周三去东京，天气怎么样", ["我下周三去东京"]),
        ("Rome next week, what should I pack?", ["Rome next week"]),
        ("what should I pack for Rome next week?", []),
    ],
)
def test_a_trip_told_in_passing_is_saved_once(say, texts, question, saved):
    assert say(question).steps[-1].call.tool == "get_weather"
    say(question)
    assert [text.rstrip(",，") for text in texts()] == saved


@pytest.mark.parametrize(
    "question",
    [
        "do I need a coat",
        "anything i should bring",
        "is it cold there",
        "what'll the weather be like",
        "要不要带厚衣服",
    ],
)
def test_the_trip_just_told_of_is_the_one_asked_about(say, question):
    say("Flying to London on Thursday")
    say("Flying to Paris on 20 March")
    forecast = say(question).steps[-1].result.text
    assert "Paris" in forecast or "巴黎" in forecast
    assert "20" in forecast


def test_the_next_trip_is_the_soonest(say):
    say("trip to Tokyo july 3-10")
    say("Paris next thurs for work")
    assert say("when's my next trip").cited == [2]


@pytest.mark.parametrize(
    ("told", "report"),
    [
        ("remind me to check in for the flight", "checked in"),
        ("lab report due friday", "handed in the lab report"),
        ("瓦斯費月底前要繳", "瓦斯費繳了"),
        ("flying to Paris on friday for a client visit", "cancel paris"),
        ("下周五带孩子去北京玩三天", "北京不去了"),
    ],
)
def test_a_short_report_settles_what_it_means(say, texts, profile, told, report):
    say(told)
    say(report)
    assert profile.store.get(1).status != "active"


@pytest.mark.parametrize(
    ("old", "new", "when"),
    [
        ("周六晚上和小王吃饭", "小王的饭局改到周日", "2026-03-15"),
        ("tutoring thursday 4pm", "tutoring got moved to 5", "2026-03-12T17:00:00+08:00"),
        ("跟李总约了后天上午十点", "李总那个改下午三点", "2026-03-12T15:00:00+08:00"),
        ("swimming on friday at 5pm", "swimming moved to the lido", "2026-03-13T17:00:00+08:00"),
        ("车停B2 117", "车停在B3 205", None),
    ],
)
def test_a_change_leaves_one_current_memory(say, person, profile, texts, old, new, when):
    say(old)
    memory = profile.store.get(say(new, person()).saved[-1])
    assert (texts(), memory.when, memory.text != old) == ([memory.text], when, True)


@pytest.mark.parametrize(
    ("reply", "text"), [("actually its 3319", "bike lock 3319"), ("no, I meant the shed", "bike lock 3391")]
)
def test_a_quoted_memory_is_corrected_only_by_a_value(say, texts, reply, text):
    say("bike lock 3391")
    say("bike lock?")
    say(reply)
    assert texts()[0] == text


@pytest.mark.parametrize(
    ("old", "new", "formerly", "now"),
    [
        ("I live in Bristol", "I moved to Cardiff", "Where did I use to live?", "where do I live"),
        ("我住在杭州", "我搬到成都了", "我以前住在哪", "我住在哪"),
    ],
)
def test_what_used_to_be_is_found_until_it_is_forgotten(say, person, profile, old, new, formerly, now):
    say(old)
    say(new, person())
    assert (say(formerly).cited, say(now).cited) == ([1, 2], [2])
    profile.store.forget([2])
    assert say(formerly).cited == []


def test_a_follow_up_can_ask_the_same_of_another_person(say):
    for text in ("Leo's birthday is 3 May", "Emma's birthday is 9 June", "Emma plays the cello"):
        say(text)
    say("when is Leo's birthday")
    assert say("and emma?").cited == [2]


def test_a_cancelled_occurrence_is_not_called_done(say):
    say("每周六上午十点游泳课")
    assert "已跳过" in say("这周六游泳课不上了").answer
    assert (say("这周有什么安排").cited, say("下周有什么安排").cited) == ([], [1])


@pytest.mark.parametrize(
    ("told", "order", "when", "kept"),
    [
        ("eye test 3rd oct 10.30 at Boots", "can you move the eye test to the 5th", "10-05T10:30", "Boots"),
        (
            "demo with Initech on Wednesday 10am",
            "push the Initech demo to thursday",
            "03-12T10:00",
            "demo with",
        ),
        ("禮拜五晚上七點跟阿明吃火鍋", "把火锅改到八点", "03-13T20:00", "阿明"),
        ("下周二上午十点产品评审", "把评审推到周三", "03-18T10:00", "产品评审"),
        ("牙医约的十七号上午九点半", "帮我把牙医改到18号", "03-18T09:30", "牙医约的"),
    ],
)
def test_an_order_to_move_a_plan_changes_only_its_date(say, profile, texts, told, order, when, kept):
    say(told)
    say("the locker code is 4417")
    memory = profile.store.get(say(order).saved[0])
    assert (memory.when[5:16], kept in memory.text, len(texts())) == (when, True, 2)


def test_packing_with_no_trip_quotes_only_what_is_about_packing(say):
    say("Brian brought the ladder back")
    say("I take 10mg ramipril")
    assert say("what should I pack").cited == []
    assert say("how much ramipril do i take").cited == [2]
    say("Always pack earplugs")
    assert say("what should I pack").cited == [3]


def test_the_weather_at_a_trips_place_is_for_its_days(say):
    say("we're off to London on the 14th")
    for question in ("whats the forecast for london", "rain?"):
        assert "14 Mar" in say(question).answer


def test_a_trip_told_with_the_question_outranks_the_last_one(say):
    say("Flying to Rome on Friday")
    say("what should I pack")
    turn = say("Im flying to tokyo on the 16th, back the 18th. what's the weather going to be like?")
    assert ("Tokyo" in turn.answer, "Rome" in turn.answer) == (True, False)
    assert say("what about shoes").status == "ok"
    say("not going to tokyo anymore")
    assert say("what should I pack for my trip").cited == [1]


def test_anothers_trip_to_the_same_place_is_kept_apart(say, texts):
    say("我同事下周去北京")
    assert 2 in say("我下周一去北京，周三回，要带啥衣服").cited
    say("北京不去了")
    assert texts() == ["我同事下周去北京", "北京不去了"]


def test_the_agenda_looks_ahead(say):
    say("haircut on Saturday")
    assert say("what have i got saturday").cited == [1]


@pytest.mark.parametrize(
    ("told", "day"),
    [
        ("I've got the dentist saturday", "2026-03-14"),
        ("got a meeting friday", "2026-03-13"),
        ("got a new bike on friday", "2026-03-06"),
    ],
)
def test_having_got_something_on_is_not_in_the_past(say, profile, told, day):
    assert profile.store.get(say(told).saved[0]).when == day


@pytest.mark.parametrize("later", ["瑜伽改八点", "瑜伽不去了"])
def test_changing_one_of_two_plans_does_not_lose_the_other(say, person, texts, later):
    say("明天下午三点接孩子 晚上七点瑜伽")
    say(later, person())
    assert "接孩子" in texts()[0]


def test_a_part_repayment_is_quoted_with_the_debt(say, person):
    say("我欠老刘三千")
    say("还了老刘一千", person())
    assert (answer := say("我还欠老刘多少")).cited in ([1, 2], [2, 1])
    assert "2000元" in answer.answer
