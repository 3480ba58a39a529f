"""Structure beside the sentence: given, read, indexed, taken back and erased."""

import os
import random
import signal
from contextlib import nullcontext
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from assistant.cli.main import run
from assistant.cli.terminal import Terminal
from assistant.core.errors import InputError
from assistant.core.memory import Filters, Kind, Memory
from assistant.core.structure import Amount, Claim, Structure
from assistant.store import history
from assistant.store.upkeep import checks, rereading
from assistant.understand import reader
from tests.durability.support import add, exit_code, holders, opened

LUNCH = Amount(Decimal("12.50"), "GBP", "lunch")
COELIAC = Claim("Lena", "health", "coeliac")


def save(profile, text, **given):
    return profile.store.add(profile.store.draft(text, **given)).memory


@pytest.fixture
def next_reader(monkeypatch):
    """Call it to install a later release's reader, for which every sentence is `NAME RELATION VALUE`."""

    def install():
        monkeypatch.setattr(reader, "VERSION", reader.VERSION + 1)
        monkeypatch.setattr(reader, "read", read)

    def read(text, kind, about, parts):
        found = Structure(claims=(Claim(*text.split(" ", 2)),))
        return {part: getattr(found, part) for part in parts}

    return install


@pytest.mark.parametrize("value", ["12.50", "0.1", "1250", "12345678901234567.89", "9007199254740993"])
def test_an_amount_is_kept_exactly(cli, profile, value):
    amount = Amount(Decimal(value), "GBP", "lunch")
    saved = save(profile, "lunch out", amounts=(amount,))
    cli("memory", "edit", saved.id, "--pin")
    assert Memory.from_json(cli("undo", "--json").json[0]).amounts == (amount,)
    assert Decimal(profile.database.value("SELECT value FROM amounts")) == Decimal(value)


def test_show_gives_the_structure(cli, profile, monkeypatch):
    claims = (COELIAC, Claim("Lena", "home", "Hull", retired=True))
    save(profile, "soap", kind=Kind.ITEM, list="shopping", amounts=(LUNCH,), claims=claims, about=("Lena",))
    shown = cli("memory", "show", 1).out
    for words in ("shopping", "spent £12.50 · lunch", "Lena · health: coeliac", "Hull (no longer)"):
        assert words in shown
    monkeypatch.setenv("ASSISTANT_LANG", "zh")
    assert "支出 £12.50" in cli("memory", "show", 1).out


def test_a_given_amount_lasts_until_its_number_is_reworded(cli, profile):
    save(profile, "the usual, 1250p", amounts=(LUNCH,))
    assert cli("memory", "edit", 1, "the same, 1250p", "--json").json["amounts"][0]["value"] == 12.5
    assert 12.5 not in [
        a["value"] for a in cli("memory", "edit", 1, "the same, 900p", "--json").json["amounts"]
    ]
    assert cli("undo", "--json").json[0]["amounts"][0]["value"] == 12.5
    assert checks.is_structure_sound(profile.store)


def test_what_is_said_twice_is_one_memory_unless_it_tells_of_two_things(profile, configure):
    store = profile.store
    lunches = [save(profile, "lunch out", amounts=(LUNCH,)).id for _ in range(2)]
    assert lunches == [1, 2]
    assert store.add(store.draft("lunch out", amounts=(LUNCH,)), just_saved=[2]).memory.id == 2
    assert [save(profile, "milk", kind=Kind.ITEM, list=name).id for name in ("a", "b", "A")] == [3, 4, 3]
    assert [save(profile, "She's coeliac", about=(name,)).id for name in ("Lena", "Mia", "Lena")] == [5, 6, 5]
    weight = (Amount(Decimal(70), "kg", "weight", flow="measured"),)
    assert [save(profile, "weight 70", amounts=weight).id for _ in range(2)] == [7, 7]
    configure(now="2026-03-11T09:00")
    with opened() as next_day:
        assert save(next_day, "weight 70", amounts=weight).id == 8


def test_a_fact_is_found_under_every_day_on_which_it_was_said(cli, configure):
    for day in (3, 10, 20):
        configure(now=f"2027-01-{day:02}T09:00")
        assert cli("memory", "add", "I like tea", "--json").json["id"] == 1
    with opened() as profile:
        days = [date(2027, 1, day) for day in range(1, 25)]
        assert [d.day for d in days if list(profile.store.newest(Filters(since=d, until=d)))] == [3, 10, 20]


def test_an_importance_that_is_said_again_counts_even_if_it_is_the_usual_one(cli):
    flags = (["--importance", 5], [], ["--importance", 3])
    assert [cli("memory", "add", "I like tea", *f, "--json").json["importance"] for f in flags] == [5, 5, 3]


def test_grouped_writes_are_one_change_or_none(profile):
    store = profile.store
    add(profile, "tea")
    with pytest.raises(ZeroDivisionError), store.one_change("add"):
        add(profile, "lost")
        raise ZeroDivisionError
    with store.one_change("add"):
        add(profile, "rice", "limes")
        store.forget([1])
    history.undo(store)
    assert [memory.text for memory in store.where("status = 'active'")] == ["tea"]


def test_a_conversation_takes_back_its_own_change_and_leaves_later_ones(cli, profile):
    def within(conversation):
        return profile.within(replace(profile.context, conversation=conversation))

    for _ in range(3):
        profile.database.execute("INSERT INTO conversations (started_at) VALUES ('')")
    add(within(2), "green tea")
    new = within(None).store
    new.edit(1, lambda memory: replace(memory, importance=5))
    new.attribute_changes(1)
    within(2).store.edit(1, lambda memory: replace(memory, pinned=True))

    (memory,) = history.undo(within(1).store).memories
    assert (memory.importance, memory.pinned) == (3, True)
    with pytest.raises(InputError, match="undo"):
        history.undo(within(1).store)
    assert not history.undo(within(3).store).memories[0].pinned
    assert cli("undo", "--json").json[0]["status"] == "forgotten"


def test_a_later_reader_changes_only_what_was_read(profile, next_reader):
    next_reader()
    add(profile, "Ivo home Hull", "odd one out")
    first = profile.store.get(1)
    profile.store.update(replace(first, claims=(replace(first.claims[0], retired=True),)), None)
    save(profile, "Lena job chef", claims=(COELIAC,))
    profile.store.insert(replace(profile.store.draft("Tom home York"), kind=Kind.MESSAGE), None)
    profile.database.execute("UPDATE memories SET claims = replace(claims, 'Hull', 'hull, uk')")
    profile.database.execute("UPDATE memories SET text = 'unreadable' WHERE id = 2")
    changes = profile.database.value("SELECT count(*) FROM versions")
    next_reader()
    with opened() as later:
        claims = [memory.claims for memory in later.store.many([1, 3, 4])]
        assert claims == [(Claim("Ivo", "home", "Hull", retired=True),), (COELIAC,), ()]
        assert later.database.value("SELECT count(*) FROM versions") == changes
        assert later.database.value("SELECT min(read_by) FROM memories") == reader.VERSION


def test_reading_an_old_store_resumes_after_a_kill(cli, profile, folder):
    add(
        profile,
        *(
            f"I like the word {chr(97 + number // 26)}{chr(97 + number % 26)}"
            for number in range(rereading.BATCH + 5)
        ),
    )
    before = list(profile.store.where("1"))
    profile.database.execute("UPDATE memories SET read_by = 0")
    assert exit_code(killed_after_a_batch) == -signal.SIGKILL
    assert profile.database.value("SELECT count(*) FROM memories WHERE NOT read_by") == 5
    assert cli("memory", "list").code == 0
    assert profile.database.value("SELECT count(*) FROM memories WHERE NOT read_by") == 0
    assert list(profile.store.where("1")) == before


def test_what_the_last_reader_invented_goes_a_batch_at_a_time(cli, profile):
    add(profile, "we're booked at the cottage from 10 July, ref TM-5520", "Spent £30 on food")
    before = list(profile.store.where("1"))
    invented = replace(before[0], amounts=(Amount(Decimal(5520)),), given=("amounts",))
    profile.store.update(invented, None)
    add(
        profile,
        *(
            f"I like the word {chr(97 + number // 26)}{chr(97 + number % 26)}"
            for number in range(rereading.BATCH)
        ),
    )
    profile.database.execute("UPDATE memories SET given = '[]', read_by = 1")
    cli("memory", "list")
    assert profile.database.value("SELECT count(*) FROM memories WHERE read_by = 1") == 2
    assert [total["value"] for total in cli("totals", "--json").json["totals"]] == [30]
    assert profile.store.many([1, 2]) == before


def killed_after_a_batch():

    Terminal.progress = lambda *_: nullcontext(lambda done: os.kill(os.getpid(), signal.SIGKILL))
    run(["memory", "list"])


@pytest.mark.parametrize(("name", "keyword"), [("Marta", "marta"), ("周明远", "明远")])
def test_a_purged_name_leaves_the_structure_of_other_memories(cli, home, profile, name, keyword):
    save(profile, f"Ivo's wife is {name}", about=("Ivo", name))
    save(profile, "Ivo is a chef", about=("Ivo",))
    save(profile, "She can't have gluten", about=(name, "Ivo"), claims=(Claim(name, "health", "coeliac"),))
    save(profile, "lent her a tenner", amounts=(Amount(Decimal(10), party=name, flow="lent"),))
    cli("memory", "edit", 3, "--pin")
    profile.database.back_up("daily")
    assert cli("memory", "forget", 1, "--purge", "--yes").code == 0
    assert holders(home, name) == holders(home, keyword) == []
    assert cli("undo", "--json").json[0]["about"] == ["Ivo"]
    assert profile.store.get(4).amounts == (Amount(Decimal(10), flow="lent"),)
    assert checks.is_structure_sound(profile.store)


def test_every_table_about_memories_is_emptied_with_them(profile):
    tables = profile.database.rows(
        """SELECT t.name, (SELECT on_delete FROM pragma_foreign_key_list(t.name) WHERE "from" = c.name)
           FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE c.name = 'memory_id'"""
    )
    assert {"amounts", "claims", "names"} <= {name for name, _ in tables}
    assert [name for name, on_delete in tables if on_delete != "CASCADE"] == []


@pytest.mark.parametrize("harm", ["DELETE FROM names", "UPDATE amounts SET value = '1'"])
def test_doctor_rebuilds_the_index_of_the_structure(cli, profile, embeddings, harm):
    save(profile, "lunch with her", amounts=(LUNCH,), about=("Lena",))
    profile.database.execute(harm)
    assert "does not match the memories" in cli("doctor").out
    assert cli("doctor", "--fix").code == 0
    assert [memory.id for memory in profile.store.newest(Filters(about=("lena",)))] == [1]
    assert profile.database.value("SELECT value FROM amounts") == "12.5"


@pytest.mark.parametrize("seed", range(3))
def test_undo_retraces_any_changes_and_the_index_follows(profile, seed):
    chance, store = random.Random(seed), profile.store
    sentences = [
        "Spent £4 on tea",
        "我表妹是医生",
        "Ivo lives in Hull",
        "add rice to my shopping list",
        "rain",
    ]
    given = [
        {"amounts": (LUNCH,)},
        {"amounts": ()},
        {"about": ("Lena",)},
        {"claims": (COELIAC,)},
        {"list": "a"},
    ]
    edits = [
        lambda memory: store.reworded(memory, chance.choice(sentences)),
        lambda memory: memory.giving(**chance.choice(given)),
        lambda memory: replace(memory, kind=chance.choice([Kind.FACT, Kind.TODO, Kind.MESSAGE])),
        lambda memory: replace(memory, claims=tuple(replace(c, retired=True) for c in memory.claims)),
    ]
    ids = add(profile, *sentences)
    states = [store.many(ids)]
    for _ in range(40):
        store.edit(chance.choice(ids), chance.choice(edits))
        if store.many(ids) != states[-1]:
            states.append(store.many(ids))
    for state in reversed(states):
        assert (store.many(ids), checks.is_structure_sound(store)) == (state, True)
        history.undo(store)
