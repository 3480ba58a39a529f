"""How a memory becomes private, and stops being so."""

import sqlite3
from contextlib import closing

import pytest

from assistant.core.config import load_settings
from assistant.core.memory import Filters
from assistant.core.steps import Call
from assistant.operations.memories.tools import update_memory
from assistant.operations.recall.tools import read
from assistant.operations.tool import Caller
from assistant.profile import record_path
from assistant.store import keywords
from assistant.store.database import MIGRATIONS


def is_private(cli, number):
    return cli("memory", "show", number, "--json").json["private"]


def test_a_secret_is_marked_as_it_is_saved_and_the_user_has_the_last_word(cli):
    assert "private" in cli("memory", "add", "My PIN is 4821").out
    assert "private" not in cli("memory", "add", "My bike is green").out
    assert "No longer private" in cli("memory", "edit", 1, "--no-private").out
    cli("memory", "edit", 1, "--tag", "bank")
    assert not is_private(cli, 1)
    cli("memory", "edit", 2, "My bike lock's code is 5531")
    assert is_private(cli, 2) and "Private" in cli("memory", "show", 2).out


def test_what_replaces_a_private_memory_is_private(cli):
    cli("memory", "add", "The biopsy is on its way", "--private")
    cli("memory", "add", "The biopsy was clear", "--replaces", 1)
    assert is_private(cli, 2)


@pytest.mark.parametrize("shares", [False, True])
def test_a_model_or_a_client_cannot_unmark(cli, profile, configure, shares):
    cli("memory", "add", "My PIN is 4821")
    profile.settings = profile.settings.changed(share_private=shares)
    seen = profile.for_a_model()
    assert ("4821" in seen.store.get(1).text) == shares
    result = update_memory.run(Caller(seen), Call("update_memory", {"id": 1, "private": False}))
    assert result.failed and "only the user" in result.text
    update_memory.run(Caller(seen), Call("update_memory", {"id": 1, "pinned": True}))
    assert (profile.store.get(1).text, profile.store.get(1).private) == ("My PIN is 4821", True)


def test_the_upgrade_marks_what_was_stored(cli):
    path = record_path(load_settings())
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as old:
        old.executescript("".join(script.read_text() for script in sorted(MIGRATIONS.glob("0001*"))))
        old.executemany(
            """INSERT INTO memories (uid, text, kind, status, tags, importance, pinned, said_at, zone,
                                     done_on, fingerprint, said, said_day)
               VALUES (?1, ?1, 'fact', 'active', '[]', 3, 0,
                       '2025-01-01T09:00:00+00:00', 'UTC', '[]', ?1, 0, '')""",
            [["门禁密码 4417"], ["I like tea"]],
        )
        old.executescript("PRAGMA user_version = 1")
    listed = cli("memory", "list", "--json")
    assert {memory["text"]: memory["private"] for memory in listed.json} == {
        "门禁密码 4417": True,
        "I like tea": False,
    }
    cli("memory", "edit", 1, "--no-private")
    assert not is_private(cli, 1)


def test_a_guess_at_a_secret_matches_nothing(cli, profile):
    cli("memory", "add", "My PIN is 4821")
    found = [
        keywords.candidates(database, keywords.holders(database, {"4821"}), Filters(), 10)
        for database in (profile.database, profile.veiled().database)
    ]
    assert list(map(list, found)) == [[1], []]


def test_a_passage_of_a_note_can_be_marked_and_stays_so(cli, profile, tmp_path):
    (note := tmp_path / "health.md").write_text("# Scan\n\nThe scan showed a cyst.")
    cli("notes", "add", note)
    assert cli("memory", "edit", 1, "--private").code == 0
    note.write_text("# Scan\n\nThe scan showed a cyst.\n\n# Diet\n\nLess salt.")
    cli("notes", "sync")
    assert "cyst" not in read.run(Caller(profile.veiled()), Call("read", {"ref": "health"})).text
