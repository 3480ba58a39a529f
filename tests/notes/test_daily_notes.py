from datetime import date

import pytest

from assistant.files.notes.drafts import diary_day


@pytest.fixture(autouse=True)
def tuesday(home, configure):
    configure(now="2027-01-12T09:00")


@pytest.fixture
def due(cli):
    return lambda: [(m["text"], m["when"]) for m in cli("agenda", "--days", 30, "--json").json]


@pytest.mark.parametrize(
    "name",
    [
        "2027-01-11",
        "2027_01_11",
        "20270111",
        "2027年1月11日",
        "2027-01-11 Monday",
        "Jan 11th, 2027",
        "2027/01/11",
    ],
)
def test_a_diary_is_known_by_its_name(name):
    assert diary_day(f"/vault/{name}.md") == date(2027, 1, 11)


@pytest.mark.parametrize(
    "name", ["2027", "2027-01", "Budget 2027", "03-04-2027", "202701111230 Idea", "1984 notes"]
)
def test_other_names_are_no_day(name):
    assert diary_day(f"/vault/{name}.md") is None


def test_yesterdays_note_answers_what_i_did(library, vault, say):
    vault.write("2027-01-11.md", "Walked to the lighthouse with Mei.")
    vault.write("2027-01-04.md", "Painted the fence.")
    library.add(str(vault))
    answer = say("what did I do yesterday").answer
    assert "lighthouse" in answer
    assert "fence" not in answer


def test_a_logseq_graph_is_read_without_its_bookkeeping(library, vault, stored, due):
    vault.write("logseq/config.edn", "{}")
    vault.write("logseq/bak/journals/2027_01_08/2027-01-09T10.md", "- Stale copy")
    vault.write("logseq/version-files/local/a.md", "- Stale copy")
    vault.write("pages/boiler.md", "title:: Boiler\ntags:: house\n\n- Serviced in May")
    vault.write(
        "journals/2027_01_08.md",
        "- Saw the otters\n  id:: 659b1f2e-0000-4000-8000-000000000001\n  collapsed:: true\n"
        "- TODO [#A] Pay rent\n  SCHEDULED: <2027-01-20 Wed 9:30 .+1m>\n"
        "  :LOGBOOK:\n  CLOCK: [2027-01-08 Fri 10:00]\n  :END:\n- DONE Post it\n  DEADLINE: <2027-01-21 Thu>",
    )
    assert library.add(str(vault)).skipped == {}
    journal, page = stored()
    assert (journal.when, page.when, page.tags) == ("2027-01-08", None, ("house",))
    assert not [word for word in ("::", "LOGBOOK", "CLOCK") if word in journal.text + page.text]
    assert due() == [("Pay rent", "2027-01-20T09:30:00+08:00")]


def test_open_dated_tasks_reach_the_agenda_and_follow_the_note(library, vault, due, cli):
    note = (
        "- [ ] Renew visa ⏫ 📅 2027-01-20\n- [ ] 周五交房租\n- [ ] Some day\n- [x] Paid [due:: 2027-01-13]\n"
    )
    vault.write("2027-01-11.md", note)
    vault.write("Project.md", "- [ ] Renew visa 📅 2027-01-20\n- [ ] Dentist tomorrow")
    library.add(str(vault))
    assert due() == [("周五交房租", "2027-01-15"), ("Renew visa", "2027-01-20")]

    assert cli("done", cli("agenda", "--json").json[0]["id"]).code == 0
    vault.write("2027-01-11.md", note.replace("01-20", "01-25"))
    library.sync()
    assert due() == [("Renew visa", "2027-01-20"), ("Renew visa", "2027-01-25")]

    vault.write("Project.md", "- [x] Renew visa 📅 2027-01-20 ✅ 2027-01-12")
    library.sync()
    assert due() == [("Renew visa", "2027-01-25")]
    library.remove(str(vault))
    assert due() == []
