"""Now is Tuesday 10 March 2026."""

from datetime import date

import pytest

from assistant.core.memory import Kind
from assistant.search.ranking import search


@pytest.mark.parametrize(
    "query", ["What did I note last week?", "上周我记了什么", "last week", "我上週說了些什麼"]
)
@pytest.mark.parametrize("has_vectors", [True, False])
def test_a_period_alone_gives_its_memories(say, find, request, query, has_vectors):
    if not has_vectors:
        request.getfixturevalue("no_vectors")
    say("I noted a leak last week", "上周我记了一笔账", on="2025-11-20")
    say("Wrote a note to myself", on="2026-03-01")
    say("The boiler is a Vaillant", "小区换了门禁卡", on="2026-03-03")
    say("Saw the vet on 5 March 2026", on="2026-03-10")
    assert set(find(query, 3)) == {
        "The boiler is a Vaillant",
        "小区换了门禁卡",
        "Saw the vet on 5 March 2026",
    }


def test_the_period_chooses_among_like_memories(say, find):
    for day, dish in [("2026-01-14", "soup"), ("2026-02-11", "pasta"), ("2026-03-09", "curry")]:
        say(f"Had {dish} for lunch", on=day)
    assert find("What did I have for lunch last month?")[0] == "Had pasta for lunch"
    assert find("lunch in January")[0] == "Had soup for lunch"
    assert find("lunch yesterday")[0] == "Had curry for lunch"
    assert find("lunch last month", since=date(2026, 3, 1)) == ["Had curry for lunch"]


def test_a_month_without_a_year_may_be_any_years(say, find):
    say("Went camping at the lake", on="2022-07-09")
    say("Went camping", on="2022-10-09")
    assert find("Where did I go camping in July?")[0] == "Went camping at the lake"


def test_a_period_steers_and_does_not_exclude(say, find):
    trip = say("我下个月15号要去上海出差，需要带雨伞和充电宝")
    say("下周一看牙", "下周二要交房租", "下周三带猫打疫苗", "下周四开会", "下周五聚餐")
    assert find("我下周出差要带什么")[0] == trip.text


def test_a_recurring_item_counts_on_its_days_only(say, profile):
    say("Yoga every Thursday at 7pm", "Choir every Wednesday at 7pm", on="2025-01-01")
    fits = {
        hit.memory.text[:4]: "period" in hit.reasons and hit.reasons["period"] > 0.1
        for hit in search(profile, "tomorrow")
    }
    assert fits == {"Yoga": False, "Choi": True}


def test_a_full_period_still_yields_the_users_words_and_the_match(say, find, no_vectors):
    say("Lent the ladder to Tom", on="2026-02-01")
    say("ladder safety", on="2026-02-02", kind=Kind.NOTE)
    say(*(f"page {n}" for n in range(70)), on="2026-02-20", kind=Kind.NOTE)
    say(*(f"ladder {n}" for n in range(70)), on="2025-06-01", kind=Kind.NOTE)
    assert find("what did I note last month")[0] == "Lent the ladder to Tom"
    assert set(find("ladder last month", 2)) == {"Lent the ladder to Tom", "ladder safety"}
