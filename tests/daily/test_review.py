import pytest

from tests.servers.openai_compatible import says


@pytest.fixture
def week(cli, configure):
    for day, *arguments in [
        ("2027-01-02", "Spent £10 on food"),
        ("2027-01-04", "Water the plants", "--kind", "todo", "--when", "every day"),
        ("2027-01-06", "Spent £30 on food and £45 on fuel"),
        ("2027-01-07", "The boiler man is called Pete"),
        ("2027-01-07", "Send the tax form", "--kind", "todo", "--when", "2027-01-08"),
        ("2027-01-07", "Book the ferry", "--kind", "todo"),
        ("2027-01-11", "Went to the zoo", "--when", "2027-01-09"),
        ("2027-01-11", "Dentist on 20 January"),
    ]:
        configure(now=f"{day}T09:00")
        cli("memory", "add", *arguments)
    cli("done", 6)
    cli("done", 2)
    configure(now="2027-01-12T09:00")


def test_a_week_in_review(cli, week):
    assert cli("review").out.splitlines()[2:] == [
        "What happened",
        "- Wed 6 Jan  #3 Spent £30 on food and £45 on fuel",
        "- Thu 7 Jan  #4 The boiler man is called Pete",
        "- Sat 9 Jan  #7 Went to the zoo",
        "",
        "Done",
        "- Mon 11 Jan  #2 Water the plants",
        "- Mon 11 Jan  #6 Book the ferry",
        "",
        "Slipped",
        "- 5 times  #2 Water the plants",
        "- Fri 8 Jan  #5 Send the tax form",
        "",
        "Totals, beside Wed 30 Dec 2026 – Tue 5 Jan 2027",
        "- Spent: £75 (before: £10)",
        "  - fuel: £45 (before: 0)",
        "  - food: £30 (before: £10)",
    ]


def test_a_month_stands_beside_the_month_before(cli, week, configure):
    configure(now="2027-03-05T09:00")
    text = cli("review", "--since", "February", "--until", "February", "--json").json["text"]
    assert "Spent: 0 (before: £85)" in text


@pytest.mark.parametrize(
    "days", [("2027-01-10", "2027-01-01"), ("1990-01-01", "2027-01-01"), ("zzz", "today")]
)
def test_a_period_that_cannot_be_reviewed_is_refused(cli, days):
    result = cli("review", "--since", days[0], "--until", days[1])
    assert (result.code, result.out) == (1, "")
    assert result.err


@pytest.mark.parametrize(("summary", "is_kept"), [("You spent £75.00.", True), ("You spent £57.", False)])
def test_a_model_adds_a_summary_and_cannot_alter_a_figure(
    cli, week, model_server, configure, summary, is_kept
):
    configure(model="openai:scripted")
    model_server.script(says(summary))
    review = cli("review", "--json").json
    assert "Spent: £75 (before: £10)" in review["text"]
    assert (summary in review["text"], bool(review["warnings"])) == (is_kept, not is_kept)


@pytest.mark.parametrize("message", ["review my week", "recap last week", "总结一下上周"])
def test_the_chat_gives_it_too(say, week, message):
    turn = say(message)
    assert ([step.call.tool for step in turn.steps], turn.saved) == (["review"], [])
    assert "zoo" in turn.answer
