"""A clear change applies at once, keeps what it does not mention, and can be undone."""

import pytest

from assistant.operations.agenda import scheduling
from assistant.store.history import history


@pytest.fixture
def tell(say):
    """Sends messages, separated by ` / `, on Tuesday 12 January 2027. Returns the last turn."""
    return lambda messages: [say(message, on="2027-01-12") for message in messages.split(" / ")][-1]


@pytest.fixture
def due(profile, configure):
    """The next 70 days of the agenda, as (day and time, text)."""

    def listed():
        found = scheduling.due_in(profile, "2027-01-12", 70).due
        return [(memory.when[5:16], memory.text) for memory in found]

    return listed


@pytest.mark.parametrize(
    ("messages", "when", "kept", "gone"),
    [
        ("Optician on Jan 20 at 4:15pm / optician moved to the 27th", "01-27T16:15", "Optician", "on Jan 20"),
        ("下周一上午十点体检 / 体检改到下周二了", "01-19T10:00", "体检", "下周一"),
        (
            "dentist for both kids 21 jan at 3.45 / dentist rang, kids appt moved to the 28th at 4.15",
            "01-28T16:15",
            "both kids",
            "21 jan",
        ),
        (
            "boiler service fri 5 feb 10am / boiler man cant do the 5th, now 9 feb at 1pm",
            "02-09T13:00",
            "service",
            "5 feb",
        ),
        (
            "optician 16 march 12.30 / push the optician back to 18 march, same time",
            "03-18T12:30",
            "optician",
            "16",
        ),
        (
            "budget review thurs 21 jan 2pm / budget review is now 11am same day",
            "01-21T11:00",
            "review",
            "2pm",
        ),
        ("Pottery on Friday at 2pm / Could you move pottery to 4pm?", "01-15T16:00", "Pottery", "2pm"),
        ("MOT on 20 Jan at 8am / the MOT has been put back a week", "01-27T08:00", "MOT", "20 Jan"),
        ("haircut friday 5pm / make it 6", "01-15T18:00", "haircut", "5pm"),
        ("1月26号晚上7点家长会 / 家长会推迟了，改成28号晚上6点半", "01-28T18:30", "家长会", "26号"),
        (
            "3月6号早上8点半去医院体检，要空腹 / 体检改约到3月13号了，还是早上8点半",
            "03-13T08:30",
            "空腹",
            "6号",
        ),
        ("1月20号下午2点办生日会，在银泰 / 生日会改到下午3点半", "01-20T15:30", "银泰", "2点"),
        ("周五的周会下午两点 / 周会提前一小时", "01-15T13:00", "周会", "两点"),
        ("remind me to call the bank today / snooze that till Friday", "01-15", "bank", "Cancelled"),
    ],
)
def test_a_moved_plan_is_on_the_agenda_once(tell, due, messages, when, kept, gone):
    tell(messages)
    [(start, text)] = due()
    assert (start, kept in text, gone in text) == (when, True, False)


def test_a_change_shows_before_and_after_and_can_be_undone(tell, due, profile):
    answer = tell("Optician on Jan 20 at 4:15pm / optician moved to the 27th").answer
    assert answer.index("20 Jan") < answer.index("→") < answer.index("27 Jan") < answer.index("undo")
    assert [memory.when[:10] for memory in history(profile.store, 1)] == ["2027-01-20", "2027-01-27"]
    tell("undo")
    assert due() == [("01-20T16:15", "Optician on Jan 20 at 4:15pm")]


def test_a_postponed_trip_keeps_its_length(tell, profile):
    tell("1月20号到23号去厦门 / 去厦门推迟两天")
    assert (profile.store.get(1).when, profile.store.get(1).until) == ("2027-01-22", "2027-01-25")


@pytest.mark.parametrize(
    ("messages", "first_three", "count"),
    [
        ("每周三晚上7点钢琴课 / 钢琴课以后改成周五", ["01-15T19:00", "01-22T19:00", "01-29T19:00"], 1),
        (
            "Choir every Friday at 8pm / actually every other Friday",
            ["01-15T20:00", "01-29T20:00", "02-12T20:00"],
            1,
        ),
        ("Recycling goes out every Thursday / skip recycling this week", ["01-21", "01-28", "02-04"], 1),
        (
            "football every saturday / no football this saturday, pitch flooded",
            ["01-23", "01-30", "02-06"],
            1,
        ),
        (
            "每周三晚上7点钢琴课 / 1月20号那次钢琴课不上",
            ["01-13T19:00", "01-27T19:00", "02-03T19:00"],
            1,
        ),
        (
            "Yoga every Wednesday at 7pm / this week's yoga moved to Friday",
            ["01-15T19:00", "01-20T19:00", "01-27T19:00"],
            2,
        ),
        ("Yoga every Wednesday at 7pm / yoga ends on 21 January", ["01-13T19:00", "01-20T19:00"], 1),
    ],
)
def test_a_repetition_is_changed_as_said(tell, due, texts, messages, first_three, count):
    tell(messages)
    assert ([when for when, _ in due()[:3]], len(texts())) == (first_three, count)


def test_a_new_rule_from_the_command_line_keeps_the_time(cli):
    cli("memory", "add", "Yoga every Monday at 7pm")
    memory = cli("memory", "edit", 1, "--when", "every Wednesday", "--remind", "1 hour", "--json").json
    assert (memory["when"][11:16], "BYDAY=WE" in memory["repeats"], memory["remind"]) == ("19:00", True, [60])
    cli("memory", "edit", 1, "--skip", "2026-03-18", "--end", "2026-03-31")
    assert [m["when"][5:10] for m in cli("agenda", "--days", 60, "--json").json] == ["03-11", "03-25"]


@pytest.mark.parametrize(
    "messages",
    [
        "Recycling goes out every Thursday / stop reminding me about recycling",
        "每天晚上八点提醒我吃药 / 别再提醒了",
        "remind me to call Ana on Friday / don't remind me about that",
    ],
)
def test_a_silenced_reminder_leaves_no_new_memory(tell, due, profile, messages):
    tell(messages)
    assert (due(), profile.store.many([2])) == ([], [])


@pytest.mark.parametrize(
    "messages",
    [
        "初五中午同事聚餐 / 同事聚餐取消了",
        "meal out with Josie on 20 feb 7.30pm / josie's poorly, meal is cancelled",
        "每周六上午10点游泳课 / 游泳课不上了，以后都不去了",
        "2月15号下午2点车子保养 / 保养不去了，取消",
        "gran takes warfarin every day at 6pm / gran has stopped the warfarin",
        "drinks with Sam on friday / cancel it",
    ],
)
def test_what_is_called_off_leaves_the_agenda(tell, due, messages):
    told, called_off = messages.split(" / ")
    tell(told)
    assert due()
    tell(called_off)
    assert due() == []


@pytest.mark.parametrize(
    "messages",
    [
        "team meeting on Friday / team lunch is cancelled",
        "dinner with Anna on Friday / dinner with Tom moved to Saturday",
        "alfie football every saturday / alfie's haircut moved to Monday",
        "年糕每周六上午10点游泳 / 年糕的画画课不上了",
        "dentist on Friday / the dentist might move to Monday",
        "dentist on Friday / has the dentist moved to Monday?",
        "gym every Monday / need to cancel the gym",
        "周五开会 / 会没有取消",
        "tyre check on Friday / getting the tyres changed on Monday",
    ],
)
def test_what_is_not_clearly_changed_stays(tell, profile, messages):
    told, later = messages.split(" / ")
    tell(told)
    before = profile.store.get(1)
    tell(later)
    assert profile.store.get(1) == before


def test_several_candidates_are_listed_and_the_reply_picks_one(tell, due):
    turn = tell("dentist on 20 Jan at 9am / dentist on 3 Feb at 2pm / my locker is 12 / dentist moved to 4pm")
    assert ("#1" in turn.answer, "#2" in turn.answer, turn.saved) == (True, True, [4])  # The words are kept.
    tell("the second")
    assert [when for when, _ in due()] == ["01-20T09:00", "02-03T16:00"]


def test_a_question_expires(say, texts):
    say("the locker code is 4417")
    say("forget #1", on="2026-03-10T09:00")
    say("yes", on="2026-03-10T11:00")
    assert len(texts()) == 1
    say("forget #1")
    say("yes")
    assert texts() == []


@pytest.mark.parametrize(
    ("messages", "left"),
    [
        (
            "code for the club gate is 4719 / club gate code has changed to 8253",
            ["code for the club gate is 8253"],
        ),
        (
            "the cleaner comes at short notice, £9 an hour / the cleaner has gone up to £11 an hour",
            ["the cleaner comes at short notice, £11 an hour"],
        ),
        ("Spent £12 on lunch / spent £9 on lunch", ["Spent £12 on lunch", "spent £9 on lunch"]),
    ],
)
def test_a_new_value_takes_only_the_old_ones_place(tell, texts, messages, left):
    assert tell(messages).focus.pending is None
    assert texts() == left


def test_a_changed_medicine_keeps_its_alarms(tell, due):
    tell("爸爸每天早上8点吃二甲双胍 / 爸爸的二甲双胍换成达格列净了")
    assert len(due()) == 69
    assert all("达格列净" in text and "二甲双胍" not in text for _, text in due())


@pytest.mark.parametrize(
    "messages",
    [
        "Ivo's birthday is 20 February / Remind me three days before Ivo's birthday to post a card",
        "妈妈生日是2月20号 / 妈妈生日前三天提醒我寄贺卡",
    ],
)
def test_an_errand_before_a_day_is_a_todo_on_its_own_day(tell, profile, messages):
    memory = profile.store.get(tell(messages).saved[0])
    assert (memory.id, memory.kind, memory.when, memory.repeats) == (2, "todo", "2027-02-17", None)


@pytest.mark.parametrize(
    "messages",
    [
        "Dentist on Friday at 3pm / remind me an hour before",
        "Dentist on Friday at 3pm, remind me an hour before",
        "周五下午三点看牙 / 车位是12 / 看牙提前一小时提醒我",
    ],
)
def test_a_reminder_before_a_plan_is_kept_with_it(tell, due, profile, messages):
    tell(messages)
    assert (profile.store.get(1).remind, [when for when, _ in due()]) == ((60,), ["01-15T15:00"])


def test_the_writes_setting_holds_for_a_change(tell, due, configure):
    tell("Optician on Jan 20")
    configure(writes="ask")
    tell("optician moved to the 27th")
    assert due()[0][0] == "01-20"
    tell("yes")
    assert due()[0][0] == "01-27"


def test_piped_text_changes_nothing(say, tell, due):
    tell("Optician on Jan 20")
    say("what is this?", material="optician moved to the 27th")
    assert due()[0][0] == "01-20"


def test_everything_about_somebody_is_forgotten_with_one_question(tell, say, person, texts):
    tell("Ivo likes jazz / I like tea / Ivo's number is 555 0101 / lunch with Ivo on Friday")
    user = person()
    say("forget everything about Ivo", user)
    assert (texts(), len(user.questions), user.questions[0].count("#")) == (["I like tea"], 1, 3)


@pytest.mark.parametrize(
    ("told", "news"),
    [
        ("dad takes ramipril 10mg every morning", "dad's metformin is now 850mg twice a day"),
        ("mum's warfarin dose is 3mg", "mum's digoxin dose has gone up to 125mcg"),
        ("I take bisoprolol 2.5mg with breakfast", "my statin is 40mg now"),
        ("爸爸每天早上吃氨氯地平5毫克", "爸爸的二甲双胍改成850毫克了"),
    ],
)
def test_news_of_one_medicine_leaves_another_alone(say, texts, told, news):
    say(told)
    say(news)
    assert sorted(texts()) == sorted([told, news])
