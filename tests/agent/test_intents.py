import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.core.resources import table
from assistant.understand.intents import ASKING, LONGEST_UTTERANCE, Intent, understand
from benchmarks.intents import FILES, NOW, outcomes, run


def only(message):
    (request,) = understand(message, NOW)
    return request


def test_hardly_a_labelled_message_is_misread():
    assert len(run()["misread"]) <= 20


@pytest.mark.parametrize("language", ["en", "zh"])
def test_statements_are_told_from_questions(language):
    score = run()[language]["statement_or_question"]
    assert score["of"] > 500
    assert score["right"] / score["of"] >= 0.98


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("请记住，我下个月15号要去上海出差，需要带雨伞。", "我下个月15号要去上海出差，需要带雨伞。"),
        ("記住，我的護照在抽屜裡", "我的護照在抽屜裡"),
        ("Hi, please remember that Ann's PIN is ＡＢ12.", "Ann's PIN is ＡＢ12."),
        ("btw Straße 5 is… İpek's house", "Straße 5 is… İpek's house"),
        ("Can you remind me to call Mum, thanks", "call Mum"),
        ("明天提醒我取快递", "明天取快递"),
        ("add Milk to my todo list", "Milk"),
        ("tell me about Lin", "Lin"),
        ("forget that I like tea", "I like tea"),
        ("删掉关于护照的记忆", "护照"),
        ("不对，是16号", "是16号"),
        ("sorry I meant 4pm", "4pm"),
        ("remember this:\nWhat to pack?\n  - socks", "What to pack?\n  - socks"),
    ],
)
def test_only_the_framing_is_cut(message, text):
    assert only(message).text == text


@pytest.mark.parametrize(
    "message",
    [
        "Hello Kitty is Mia's favourite",
        "OK Computer is my favourite album",
        "Note 10 is my phone",
        "PS 5 is in the attic",
        "请假条在桌上",
        "oil change done",
        "cancel Friday's lunch",
    ],
)
def test_words_that_carry_meaning_are_kept(message):
    assert only(message).text == message


@pytest.mark.parametrize(
    ("message", "texts"),
    [
        ("I parked on level 3. What's the weather?", ["I parked on level 3.", "What's the weather?"]),
        ("parked on level 3 whats the weather", ["parked on level 3", "whats the weather"]),
        ("Dentist on Monday and yoga on Friday", ["Dentist on Monday", "yoga on Friday"]),
        ("周三开会 周五体检，周日爬山", ["周三开会", "周五体检", "周日爬山"]),
        ("Dr. Lee is on Monday. Mrs. Fox is on Friday.", ["Dr. Lee is on Monday.", "Mrs. Fox is on Friday."]),
        ("车停B2了。对了，老王电话多少", ["车停B2了。", "老王电话多少"]),
    ],
)
def test_separate_things_are_cut_apart(message, texts):
    assert [request.text for request in understand(message, NOW)] == texts


@pytest.mark.parametrize(
    "message",
    [
        "I'm going to Shanghai on the 15th. Remind me to take an umbrella.",
        "Flight on Monday, back on Friday",
        "Meeting Monday at 3pm, ends at 5pm",
        "Rent is 1,200 a month, due on the 1st",
        "下周三开会，周五去体检",
        "sam cant do tmrw, friday same time",
        "Priya isn't free on Thursday, Saturday at 4",
        "老李明天没空，周五下午三点",
        "is allergic to penicillin",
        "计算服务器账号是geo_wen",
        "https://example.com/a?b=1 is the booking page",
        "The gardener, who comes on alternate Thursdays, is called Mr Okafor.",
        "Meeting notes\nWho owns the budget?\nDentist on Monday and yoga on Friday",
        "Why did it fail? " + "The disk was full. " * 5000 + "Who knew?",
    ],
    ids=lambda message: message[:30],
)
def test_what_belongs_together_is_one_statement(message):
    request = only(message)
    assert (request.intent, request.text) == (Intent.statement, message)


@pytest.mark.parametrize(
    "message",
    [
        "is alfies football still on tomorrow",
        "are bins out tonight",
        "4月12号到18号有啥事没",
        "物业费交过没有",
        "whats on next tuesday the 23rd",
        "钢琴课现在周几上",
        "都有谁给了我红包",
        "宿舍几点没热水",
        "把跑步记录都列出来",
        "贺鹏的事都列一下",
        "桐桐的身高记录都给我看看",
        "days until the stats exam",
        "钟点工现在一小时多少钱",
    ],
)
def test_a_question_needs_no_mark(message):
    assert only(message).intent in ASKING


def test_a_bare_description_is_not_saved_without_a_doubt():
    request = only("name of the place were staying in whitby")
    assert (request.otherwise or request.intent) in ASKING


def test_the_opening_of_a_pasted_text_can_ask_for_work_on_it():
    assert only("summarise this\nWho owns the budget?\nTom does.").intent is Intent.task


def test_a_greeting_on_its_own_line_does_not_make_a_note():
    assert only("hi\nwhere is my passport").intent is Intent.question


@pytest.mark.parametrize(
    ("flag", "shown_by", "not_by"),
    [
        (
            "changes",
            [
                "护照挪到保险箱了",
                "我搬到成都了",
                "我换了手机号",
                "my new number is 5",
                "I no longer eat meat",
            ],
            ["空调在客厅", "我不小心把手机摔了", "New York trip is in May", "has the meeting moved?"],
        ),
        (
            "follows_up",
            ["what about Tokyo?", "那后天呢", "and his wife?", "when is that?", "那边天气呢"],
            ["is it raining", "is there a spare key", "what did Tom say about his job", "我的护照呢"],
        ),
        (
            "about_packing",
            [
                "我下周出差要带什么？",
                "what should I wear",
                "do I need an umbrella for my trip",
                "出差会下雨吗",
            ],
            ["明天要带伞吗", "how long does it take", "will it rain", "pack the tent", "我穿什么码的鞋"],
        ),
    ],
)
def test_flags(flag, shown_by, not_by):
    assert [message for message in shown_by + not_by if getattr(only(message), flag)] == shown_by


@pytest.mark.parametrize(
    ("message", "intent", "ids"),
    [
        ("delete #12 and #13", Intent.forget, (12, 13)),
        ("mark 12 done", Intent.done, (12,)),
        ("删除第12条", Intent.forget, (12,)),
        ("what is ＃１２", Intent.question, (12,)),
        ("change #12 to Thursday", Intent.correction, (12,)),
        ("my locker is #12", Intent.statement, ()),
        ("forget the 12 eggs", Intent.forget, ()),
    ],
)
def test_ids(message, intent, ids):
    request = only(message)
    assert (request.intent, request.ids) == (intent, ids)


@pytest.mark.parametrize("message", ["forget it", "cancel", "取消", "算了"])
def test_backing_out_takes_nothing_back(message):
    assert only(message).intent is Intent.no


def test_the_reason_quotes_the_cue_as_it_was_typed():
    assert only("記住我不吃辣").reason.say("en") == "It says “記住”, so it is something to remember."


def test_every_reason_can_be_said_and_quotes_only_the_message():
    for message in (outcome.message for path in FILES for outcome in outcomes(path)):
        for request in understand(message, NOW):
            assert request.reason.say("en") != request.reason.say("zh")
            assert request.reason.values.get("cue", "").removesuffix("…") in message


@pytest.mark.parametrize("word", ["周一", "1:", "1 ", "weeks ", "哈", "ha", "no, ", "不对", "我，"])
def test_a_long_run_of_one_word_does_not_stall(word):
    message = (word * LONGEST_UTTERANCE)[: LONGEST_UTTERANCE - 10] + " zebra 7"
    assert understand(message, NOW)[-1].text.endswith("zebra 7")


CUE_WORDS = sorted(
    set(re.findall(r"[a-z']+|[一-鿿]+", " ".join(table("data/intents/classes.toml").values())))
)
CUE_SOUP = st.lists(st.sampled_from(CUE_WORDS) | st.sampled_from([*" ,.?，。\n#1", " and ", "remember "]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | CUE_SOUP.map("".join) | CUE_SOUP.map(" ".join))
def test_any_message_gives_requests_made_of_its_own_characters_in_order(message):
    requests = understand(message, NOW)
    assert requests
    assert all(request.text for request in requests) or not message.strip()
    remaining = iter(message)
    assert all(character in remaining for r in requests for character in "".join(r.text.split()))


def test_reading_a_message_loads_nothing_heavy():
    code = "import sys, benchmarks.intents as b; b.understand('我的护照在哪', b.NOW); print(*sys.modules)"
    root = FILES[0].parents[3]
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=root, capture_output=True, text=True, check=True
    )
    assert not {"langchain_core", "chromadb", "numpy", "pydantic"} & set(loaded.stdout.split())
