"""What users stored with any release opens whole."""

import sqlite3
from contextlib import closing

import pytest

from assistant.store.database import Database
from tests.compatibility import releases
from tests.compatibility.releases import FORMATS, answers, folder_of, recorded, script, unpack, unpack_store
from tests.durability.support import holders, opened

REREAD = ("read_by", "amounts", "claims", "about")
"""A newer reader works these columns out again. What they give is checked through the commands."""


def cut_to(old, new):
    """The new value without the keys that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        if "about" in old:  # The other party to a loan now counts among its people.
            parties = {amount["party"] for amount in new["amounts"]} - set(old["about"])
            new = new | {"about": [name for name in new["about"] if name not in parties]}
        return {key: cut_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.fixture(params=FORMATS)
def version(request):
    return request.param


@pytest.fixture(params=["store", "backup"])
def inherited(request, version, cli, home, tmp_path):
    if request.param == "store":
        unpack_store(version, home)
    else:
        cli("memory", "add", "Something newer")
        (home / "config.toml").write_text(releases.CONFIG)
        assert cli("backup", "--restore", unpack(version, "backup", tmp_path / "backup.db")).code == 0


def test_it_shows_what_its_release_showed(inherited, version):
    assert cut_to(recorded(version, "contents"), answers(script("views", version))) == recorded(
        version, "contents"
    )


def test_no_row_is_changed_or_lost(inherited, version, tmp_path):
    with opened() as profile, closing(sqlite3.connect(unpack(version, "backup", tmp_path / "old.db"))) as old:
        for table in ("memories", "changes", "versions", "vectors", "note_files", "note_sources", "turns"):
            names = [name for _, name, *_ in old.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(f'"{name}"' for name in names if name not in REREAD)
            rows = old.execute(f"SELECT {columns} FROM {table} ORDER BY 1")
            now = profile.database.rows(f"SELECT {columns} FROM {table} ORDER BY 1")
            assert [tuple(row) for row in now] == rows.fetchall() != []


def test_it_can_be_searched_changed_and_erased(inherited, version, cli, home):
    assert cli("memory", "search", "护照", "--json").json[0]["tags"] == ["证件"]
    for day in ("2026-03-03", "2026-03-10"):
        assert cli("memory", "search", "护照", "--since", day, "--until", day, "--json").json[0]["id"] == 1
    undone = {1: "I like tea", 2: "Dentist on 16 April at 3pm"}[version]
    assert [(m["text"], m["status"]) for m in cli("undo", "--json").json] == [(undone, "active")]
    assert cli("memory", "add", "I like jazz", "--json").json["id"] == {1: 20, 2: 27}[version]
    assert cli("ask", "what is my locker code", "--continue", "--json").json["cited"] == [3]
    assert cli("memory", "forget", 3, "--purge", "--yes").code == 0
    assert holders(home, "zebra") == []


def test_old_changes_are_listed_and_can_be_taken_back(inherited, version, cli):
    changes = cli("changes", "--json").json
    assert changes[0]["message"] == {1: None, 2: "The dentist has moved to 17 April at 4pm"}[version]
    [moved] = [each for each in changes if each["before"][0]["text"] == "I live in Hull"]
    assert [m["status"] for m in cli("changes", "--revert", moved["id"], "--json").json] == ["active"] * 2


def test_old_memories_gain_their_structure(inherited, cli):
    lentils, lunch, brother = (cli("memory", "show", number, "--json").json for number in (8, 11, 12))
    assert (lentils["kind"], lentils["list"]) == ("todo", "shopping")
    assert [(amount["value"], amount["unit"]) for amount in lunch["amounts"]] == [(12.5, "GBP")]
    assert "Ivo" in brother["about"]


def test_the_upgrade_follows_a_backup_in_the_old_format(version, cli, home):
    path = unpack_store(version, home)
    assert cli("memory", "list").code == 0
    (backup,) = path.parent.glob("backups/*-before-upgrade.db")
    with closing(sqlite3.connect(backup)) as kept:
        assert kept.execute(
            "SELECT user_version, count(*) FROM pragma_user_version, memories"
        ).fetchone() == (version, {1: 18, 2: 25}[version])


def test_an_old_export_is_imported_whole(version, cli):
    assert cli("memory", "import", folder_of(version) / "export.jsonl", "--no-index").code == 0
    views = ["memory list --all", "memory history 2", "memory history 5"]
    expected = {view: recorded(version, "contents")[view] for view in views}
    assert cut_to(expected, answers(views)) == expected


def test_an_old_format_migrates_to_the_schema_of_a_new_store(version, home, tmp_path):
    """It fails if a released migration is edited, where a new one should have been added."""
    schemas = []
    for path in (unpack_store(version, home), tmp_path / "new" / "memory.db"):
        with closing(Database(path, 1)) as database:
            schemas.append({row[0] for row in database.rows("SELECT sql FROM sqlite_master")})
    assert schemas[0] == schemas[1]
