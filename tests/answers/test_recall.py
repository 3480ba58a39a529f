"""What a question is answered with: what is true now, the closest, or nothing."""

from dataclasses import replace

import pytest

from assistant.core.context import Context
from assistant.core.memory import Filters, Kind
from assistant.operations.recall.answers import answers

TRIP = "我下个月15号要去上海出差，需要带雨伞和充电宝"
ANSWERED = [
    (["I have a cat named Orange"], "Do I have any pets?", [0]),
    (["My passport is in the desk drawer"], "wheres my pasport", [0]),
    (["我对花生过敏"], "我不能吃什么", [0]),
    (["My sister Anna lives in Leeds", "Anna's birthday is 3 May"], "When is my sister's birthday?", [1, 0]),
    ([TRIP], "我下周出差要带什么", [0]),
    (["lent the strimmer to Baz"], "who's got my grass trimmer", [0]),
    (["请了个阿姨叫小芳，一个月4500，每月5号发工资"], "请的那个保姆每个月开多少钱", [0]),
    (["the spare key is with the neighbours at 14"], "how do I get in if I'm locked out", [0]),
]
NEAR_MISSES = [
    (["My father's blood type is O"], "What's my blood type?"),
    (["我表弟是当医生的"], "我表妹是做什么的"),
    (["Tom's number is 555-1234"], "What's Lin's number?"),
    (["My passport is in the desk drawer"], "What's my passport number?"),
    (["wifi at mums is Larch12 password teapot55"], "what's the wifi password at the cottage"),
    (["我老公罗大伟", "大伟的护照10月9号到期"], "我的护照什么时候到期"),
    (["孙姐家书房窗户宽1米8"], "孙姐家厨房窗户多宽"),
]
CHANGED = [
    (["我的护照放在书房抽屉里", "护照挪到保险箱了"], "我的護照在哪"),
    (["I work at Acme", "I started a new job at Globex"], "Where do I work?"),
    (["Poppy has gone vegetarian", "Poppy's not veggie any more"], "is Poppy vegetarian"),
    (["Poppy is vegetarian", "Poppy eats meat again"], "is Poppy vegetarian"),
    (["Isla shoe size is 11 now", "Isla's feet have grown shes a 12"], "what size shoes is Isla"),
    (["妞妞的班主任姓方 方老师电话13500003333", "方老师调走了，现在班主任是秦老师"], "妞妞班主任是谁"),
    (["妞妞现在穿31码的鞋", "妞妞脚长了 现在得穿32的了"], "妞妞鞋子多大码"),
    (["王哥借走了我的电钻", "王哥把电钻还回来了"], "电钻还在王哥那儿吗"),
    (["The gate code is 1188", "gate code is now 2277", "changed the gate to 3366"], "what's the gate code"),
    (
        [
            "my mum is Edith",
            "mum takes amlodipine 5mg at breakfast and simvastatin at night",
            "mums off the simvastatin, doctor stopped it",
        ],
        "what tablets does mum take",
    ),
]


def add(profile, text, **fields):
    """Nothing is replaced, as after an import or a change that the resolver was unsure of."""
    return profile.store.add(replace(profile.store.draft(text), **fields)).memory


def offered(profile, question, **flags):
    return answers(profile, question, Filters(), **flags).offered


@pytest.mark.parametrize(("facts", "question", "expected"), ANSWERED)
def test_a_question_is_answered_in_other_words_too(profile, facts, question, expected):
    stored = [add(profile, fact) for fact in facts]
    assert offered(profile, question) == [stored[at] for at in expected]


@pytest.mark.parametrize(("facts", "question"), NEAR_MISSES)
def test_a_near_miss_cites_nothing_and_is_still_found_by_search(profile, facts, question):
    stored = [add(profile, fact) for fact in facts]
    found = answers(profile, question, Filters())
    assert (found.offered, stored[-1] in found.ranked) == ([], True)


@pytest.mark.parametrize(("facts", "question"), CHANGED)
def test_what_is_true_now_leads(profile, facts, question):
    stored = [add(profile, fact) for fact in facts]
    add(profile, "The shed needs a new lock")
    found = answers(profile, question, Filters())
    assert (found.offered[0], found.confirms) == (stored[-1], False)


def test_a_change_to_one_part_leaves_the_rest_answering(profile):
    both = add(profile, "保洁师傅老邱 13700001111 擦一次玻璃收80")
    add(profile, "老邱换号了 新号码13700002222")
    assert offered(profile, "擦玻璃多少钱")[0] == both


def test_what_used_to_be_is_given_when_asked_for(profile):
    old, _ = add(profile, "I live in Leeds"), add(profile, "I moved to Bristol")
    assert offered(profile, "where did I use to live")[0] == old


def test_a_reply_leads_with_the_words_and_a_miss_names_what_is_not_known(profile, say):
    add(profile, "The wifi password at mum's is teapot55")
    assert say("what's the wifi password at mum's").answer == (
        "The wifi password at mum's is teapot55 (#1, said 2026-03-10)"
    )
    missed = say("what's the wifi password at the cottage")
    assert (missed.answer, missed.cited) == ("I have nothing on the wifi password at the cottage.", [])


def test_without_the_model_only_the_very_words_answer(profile):
    plain = profile.within(Context(profile.settings.changed(rerank=False)))
    gate, _ = add(profile, "The gate code is 1188"), add(profile, "The gate is green")
    assert (offered(plain, "what's the gate code"), offered(plain, "what's the safe code")) == ([gate], [])


def test_a_question_about_a_time_lists_that_period(profile):
    week = [add(profile, f"Idea {day}", said_at=f"2026-03-0{day}T10:00:00+08:00") for day in range(2, 9)]
    today = add(profile, "The shed needs a new lock")
    assert offered(profile, "What did I note last week?") == week
    assert offered(profile, "what did I tell you today") == [today]
    assert offered(profile, "我昨天干了什么") == []


def test_a_question_about_everything_gives_the_pinned_then_the_newest(profile):
    pinned, newer = add(profile, "I am allergic to peanuts", pinned=True), add(profile, "I like jazz")
    assert offered(profile, "what do you know about me") == [pinned, newer]
    assert offered(profile, "你都记得什么") == [pinned, newer]


def test_all_on_a_subject_comes_by_date(profile):
    def on(day, text):
        return add(profile, text, said_at=f"{day}T10:00:00+08:00")

    on("2025-11-02", "dad had his flu jab")
    later, first = on("2026-02-20", "dad's scan came back clear"), on("2026-01-09", "dad had a dizzy spell")
    second, _ = (
        on("2026-02-01", "dad started on new heart tablets"),
        on("2026-02-03", "mum had a dizzy spell"),
    )
    car = [on("2026-01-04", "the car failed its MOT"), on("2026-02-11", "new brake pads on the car")]
    assert offered(profile, "what's happened with dad since january", everything=True) == [
        first,
        second,
        later,
    ]
    assert offered(profile, "everything about the car") == car


def test_notes_follow_the_users_word_and_another_assistant_never_answers(profile):
    add(profile, "The wifi password is probably hunter2", kind=Kind.MESSAGE, speaker="ChatGPT")
    assert answers(profile, "What's the wifi password?", Filters()).verdict == "closest"
    note = add(profile, "Router setup. The wifi password is bluefish42.", kind=Kind.NOTE)
    told = add(profile, "The wifi password is bluefish42")
    assert offered(profile, "What's the wifi password?") in ([told], [told, note])


def test_a_note_answers_for_the_person_whom_it_is_named_after(cli, profile, tmp_path):
    (tmp_path / "Dad.md").write_text("# Dad\n\nAllergies: penicillin\n", "utf-8")
    assert cli("notes", "add", tmp_path / "Dad.md").code == 0
    assert "penicillin" in offered(profile, "is dad allergic to anything")[0].text
    assert offered(profile, "is mum allergic to anything") == []
