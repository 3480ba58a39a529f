"""Nothing is cut silently: sets come whole, long ones in pages, and date filters filter."""

import re
from dataclasses import replace

import pytest

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Kind
from assistant.operations.recall import reading
from assistant.operations.recall.tools import read, search_memory
from assistant.operations.tool import Caller

ALLERGIES = [
    "I'm allergic to peanuts",
    "I'm allergic to penicillin",
    "allergic to cats",
    "I have a latex allergy",
    "I'm allergic to bee stings",
    "我对芒果过敏",
]
BIRTHDAYS = [
    "Lena was born on 20 January 1990",
    "妈妈生日是1月25日",
    "my birthday is 9 May",
    "Ivo's birthday is 3 July",
]


@pytest.fixture
def keep(profile, say, configure):
    """Stores texts as they are, on a day, and gives their ids."""

    def store(*texts, on="2027-01-12", **fields):

        configure(now=f"{on}T09:00")
        then = profile.within(Context(load_settings())).store
        with then.database.transaction():
            return [then.add(then.draft(text, **fields)).memory.id for text in texts]

    return store


@pytest.fixture
def use(profile):
    return lambda tool, **arguments: tool.run(Caller(profile), tool.call("", **arguments))


def test_every_allergy_is_given_and_nobody_elses(keep, say):
    ids = keep(*ALLERGIES)
    keep("Ivo is allergic to dust", "I like cats")
    assert sorted(say("What am I allergic to?").cited) == ids
    assert say("more").answer == "That is all I have on it."


@pytest.mark.parametrize(
    ("question", "more"), [("What am I allergic to?", "more"), ("我对哪些东西过敏", "继续")]
)
def test_a_long_answer_says_how_many_are_left_and_goes_on(keep, say, texts, question, more):
    ids = keep(*(f"I'm allergic to dye E{number}" for number in range(100, 165)))
    turn = say(question)
    cited = [*turn.cited]
    while len(cited) < len(ids):
        assert re.search(rf"\b{len(ids) - len(cited)} (more|条)", turn.answer) and "65" in turn.answer
        turn = say(more)
        assert turn.cited
        cited += turn.cited
    assert (sorted(cited), turn.focus.more, len(texts())) == (ids, None, len(ids))


def test_a_set_is_whole_and_in_date_order(keep, say):
    ids = keep(*reversed(BIRTHDAYS), on="2027-01-05")[::-1]
    keep("Birthday present idea: a kite", "Dentist on 20 January")
    assert say("list all the birthdays").cited == ids
    assert say("这个月谁过生日").cited == ids[:2]
    assert say("八月谁过生日").cited == []


def test_a_period_gives_what_happened_in_it_and_no_other(keep, say):
    keep("Saw a play", on="2026-02-28")
    zoo, _ = keep("Went to the zoo", "Dentist on 9 April", on="2026-03-05")
    [shed] = keep("Painted the shed on 2 March 2026", on="2026-04-02")
    assert say("what did I do in March", on="2027-01-12").cited == [shed, zoo]


def test_an_old_today_is_not_today(keep, say):
    keep("今天跑了步", on="2026-12-12")
    ids = keep("今天看了电影")
    assert say("今天干了什么").cited == ids


@pytest.mark.parametrize("query", ["birthday", ""])
def test_a_date_filter_filters_what_repeats(keep, use, cli, query):
    [birthday] = keep("Ivo's birthday is 3 July", on="2026-01-12")
    for since, until, ids in [("2026-11-03", "2026-11-05", []), ("2028-07-01", "2028-07-03", [birthday])]:
        result = use(search_memory, query=query, since=since, until=until)
        assert ([memory.id for memory in result.shown], "Ivo" in result.for_a_model) == (ids, bool(ids))
        found = cli("memory", "search", query, "--since", since, "--until", until, "--json").json
        assert [memory["id"] for memory in found] == ids


def test_filters_alone_list_in_date_order_with_a_count(keep, use, cli):
    ids = keep(*(f"Shift on {day} March 2027" for day in range(25, 0, -1)), tags=["rota"])[::-1]
    keep("Untagged")
    first = use(search_memory, tag="rota", limit=6)
    assert first.text.startswith("6 of 25:") and "offset=6" in first.hint
    assert [memory.id for memory in first.shown + use(search_memory, **first.more.input).shown] == ids[:12]
    assert use(search_memory, tag="rota", offset=24).more is None
    assert use(search_memory, tag="rota", offset=99).text == "0 of 25:"
    assert use(search_memory, limit=101).failed
    result = cli("memory", "search", "--tag", "rota", "--limit", 6, "--offset", 6, "--json")
    assert ([memory["id"] for memory in result.json], "6 of 25" in result.err) == (ids[6:12], True)


def test_a_ranked_search_is_counted_and_paged(keep, cli):
    ids = keep(*(f"Lent the ladder to neighbour {name}" for name in "ABCDEFGH"))
    keep("The gate is green")
    first, second = (cli("memory", "search", "ladder", "--limit", 4, "--offset", n, "--json") for n in (0, 4))
    assert sorted(memory["id"] for memory in first.json + second.json) == ids
    assert ("4 of 8" in first.err, second.err) == (True, "")


@pytest.mark.parametrize(
    ("fact", "question", "is_yes"),
    [
        ("Lena is coeliac", "is Lena coeliac?", True),
        ("小周对花生过敏", "小周对花生过敏吗", True),
        ("Lena is coeliac", "is Lena vegan?", False),
        ("Lena isn't coeliac", "is Lena coeliac?", False),
        ("Lena might be coeliac", "is Lena coeliac?", False),
        ("Lena's mum is coeliac", "is Lena coeliac?", False),
        ("Lena is a nurse and Ivo is coeliac", "is Lena coeliac?", False),
        ("Tom likes Ann", "does Ann like Tom?", False),
        ("The gate code is 1188", "is the gate code 1189?", False),
        ("小周对花生不过敏", "小周对花生过敏吗", False),
    ],
)
def test_yes_is_said_only_of_what_the_user_plainly_told(keep, say, fact, question, is_yes):
    ids = keep(fact)
    turn = say(question)
    assert turn.answer.startswith(("Yes", "是的")) == is_yes
    assert not is_yes or (turn.cited == ids and fact in turn.answer)


@pytest.mark.parametrize("speaker", ["ChatGPT", "Gemini", "deepseek", "Copilot"])
def test_what_any_assistant_said_is_only_the_closest(profile, say, speaker):

    profile.store.add(replace(profile.store.draft("Lena is coeliac", kind=Kind.MESSAGE), speaker=speaker))
    assert say("is Lena coeliac?").answer.startswith("I am not sure")


@pytest.mark.parametrize(
    ("ticket", "questions"),
    [
        (
            "【12306】订单E123456789，张三您已购1月13日G7301次05车12A号，上海虹桥站08:15开。",
            ["明天几点的车"],
        ),
        (
            "Booking confirmed. Euston to Manchester, 13 Jan 09:20, Coach C Seat 42",
            ["what time is my train tomorrow", "my seat?"],
        ),
    ],
)
def test_a_pasted_ticket_answers_for_its_time_and_seat(keep, say, ticket, questions):
    keep("我的车停在B2", "My car is blue")
    saved = say(ticket, on="2027-01-12").saved
    for question in questions:
        assert say(question).cited == saved


def test_a_days_conversations_are_read_in_pages(say, use, monkeypatch):
    say("The boiler is a Vaillant", on="2027-01-10")
    for number in range(6):
        say(f"Locker {number} holds a kite", on="2027-01-11")
    monkeypatch.setattr(reading, "PAGE", 200)
    answers = [(turn := say("what did we talk about yesterday", on="2027-01-12")).answer]
    while turn.focus.more:
        answers.append((turn := say("go on")).answer)
    assert len(answers) > 2 and "Vaillant" not in "".join(answers)
    assert re.findall(r"User: Locker (\d)", "".join(answers)) == list("012345")
    assert use(read, ref="2027-01-11", page=99).failed


def test_a_whole_note_is_read_by_its_name_or_by_a_passage(cli, use, tmp_path):
    lines = [f"Step {number}: bleed the radiator and check the pressure." for number in range(200)]
    (tmp_path / "boiler.md").write_text("\n\n".join(lines), "utf-8")
    assert cli("notes", "add", tmp_path / "boiler.md").code == 0
    for ref in ("boiler", "#2"):
        first = use(read, ref=ref)
        second = use(read, **first.more.input)
        assert (first.text.startswith("Page 1 of 2"), second.more) == (True, None)
        assert all(line in first.text + second.text for line in lines)
