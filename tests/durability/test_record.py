"""The SQLite file: formats, damage, waits and privacy."""

import os
import shutil
import signal
import sqlite3
import threading
from contextlib import closing

import pytest

from assistant.core.errors import StoreError
from assistant.store import locks
from assistant.store.database import MIGRATIONS, Database, newest_format
from tests.durability.support import SAVING, add, exit_code, opened, signalled_command, texts


def with_migration(tmp_path, script):
    migrations = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    (migrations / f"{newest_format() + 1:04}_next.sql").write_text(script)
    return migrations


def version_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_a_migration_runs_after_a_backup(cli, folder, tmp_path):
    cli("memory", "add", "I like tea")
    migrations = with_migration(tmp_path, "ALTER TABLE memories ADD COLUMN mood TEXT; -- the end")
    with closing(Database(folder / "memory.db", 1, migrations)) as database:
        assert tuple(database.rows("SELECT text, mood FROM memories")[0]) == ("I like tea", None)
    (backup,) = folder.glob("backups/*-before-upgrade.db")
    assert (version_of(backup), version_of(folder / "memory.db")) == (newest_format(), newest_format() + 1)


def test_a_migration_that_fails_changes_nothing(cli, folder, tmp_path):
    cli("memory", "add", "I like tea")
    with pytest.raises(sqlite3.OperationalError):
        Database(folder / "memory.db", 1, with_migration(tmp_path, "DELETE FROM memories; DROP TABLE none;"))
    assert texts(cli) == ["I like tea"]


def upgrade_and_die(path):
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 999")
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("in_the_log", [False, True])
def test_a_newer_format_is_refused_untouched(cli, folder, in_the_log):
    cli("memory", "add", "I like tea")
    path = folder / "memory.db"
    assert exit_code(upgrade_and_die, path) == -signal.SIGKILL
    if not in_the_log:
        assert version_of(path) == 999
    before = path.read_bytes()
    for arguments in (["memory", "add", "x"], ["memory", "list"], ["doctor", "--fix"]):
        result = cli(*arguments)
        assert result.code == 1
        assert "newer release" in result.out + result.err
    assert path.read_bytes() == before


def test_an_open_profile_stops_saving_once_a_newer_release_has_migrated(profile, tmp_path):
    Database(profile.database.path, 1, with_migration(tmp_path, "CREATE TABLE moods (name);")).close()
    with pytest.raises(StoreError, match="newer release"):
        add(profile, "I like tea")


def test_nothing_is_saved_into_a_file_that_was_deleted(profile):
    add(profile, "I like tea")
    profile.database.path.unlink()
    with pytest.raises(StoreError, match="not saved"):
        add(profile, "I like jazz")


DAMAGE = {
    "header": lambda data: b"garbage!" * 16 + data[128:],
    "truncated": lambda data: data[: len(data) // 2],
    "pages": lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    "empty": lambda data: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_record_is_left_alone_and_the_named_backup_mends_it(cli, folder, damage):
    cli("memory", "add", "I like tea")
    path, (backup,) = folder / "memory.db", folder.glob("backups/*.db")
    damaged = DAMAGE[damage](path.read_bytes())
    path.write_bytes(damaged)
    for arguments in (["memory", "add", "x"], ["memory", "list"], ["doctor", "--fix"]):
        result = cli(*arguments)
        assert result.code == 1
        assert str(backup) in result.out + result.err
    assert path.read_bytes() == damaged

    assert cli("backup", "--restore", backup).code == 0
    assert texts(cli) == ["I like tea"]
    assert [kept.read_bytes() for kept in folder.glob("backups/*.broken")] == ([damaged] if damaged else [])


def test_a_deleted_record_is_no_fresh_start(cli, folder):
    cli("memory", "add", "I like tea")
    (folder / "memory.db").unlink()
    result = cli("memory", "add", "I like jazz")
    assert (result.code, "--restore" in result.err, (folder / "memory.db").exists()) == (1, True, False)
    shutil.rmtree(folder)
    assert cli("memory", "add", "I like jazz").code == 0


def test_the_log_of_an_emptied_record_is_kept(cli, folder):
    assert exit_code(signalled_command, signal.SIGKILL, SAVING, "add", "memory", "add", "I like tea")
    (folder / "memory.db").write_bytes(b"")
    assert "damaged" in cli("memory", "list").err
    assert b"I like tea" in (folder / "memory.db-wal").read_bytes()


def test_the_database_of_another_program_is_not_taken_over(cli, folder):
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "memory.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    before = (folder / "memory.db").read_bytes()
    assert cli("memory", "add", "I like tea").code == 1
    assert (folder / "memory.db").read_bytes() == before


def test_a_wait_for_the_record_is_explained_and_bounded(cli, profile, monkeypatch):
    monkeypatch.setattr(locks, "QUIET_SECONDS", 0)
    monkeypatch.setenv("ASSISTANT_LOCK_TIMEOUT", "0.6")
    with profile.database.transaction():
        result = cli("memory", "add", "I like tea")
        assert cli("memory", "list").code == 0
    assert result.code == 1
    assert "Waiting for another process" in result.err
    assert "nothing was changed" in result.err


def test_a_wait_ends_when_the_other_writer_does(profile):
    with opened() as other:
        writer = threading.Thread(target=add, args=(other, "I like jazz"))
        with profile.database.transaction():
            writer.start()
            writer.join(0.3)
            assert writer.is_alive()
        writer.join()
    assert profile.store.get(1).text == "I like jazz"


def test_one_can_write_while_reading_what_another_has_since_changed(profile):
    add(profile, "one", "two", "three")
    with opened() as other:
        for memory in profile.store.where("1"):
            add(other, f"after {memory.text}")
            profile.store.forget([memory.id])
    assert [memory.id for memory in profile.store.where("status = 'forgotten'")] == [1, 2, 3]


def test_everything_is_private_whatever_the_umask(cli, home, embeddings, tmp_path):
    previous = os.umask(0)
    try:
        with opened() as profile:
            add(profile, "I like tea")
            cli("memory", "search", "tea")
            cli("backup", tmp_path / "mine.db")
            paths = [home, tmp_path / "mine.db", *home.rglob("*")]
            modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in paths}
    finally:
        os.umask(previous)
    assert {"memory.db-wal", "chroma.sqlite3", "backups"} <= {path.name for path in paths}
    assert modes == {(True, 0o700), (False, 0o600)}


NAMES = ["work", "家里", "..", "../up", "/absolute", "a/b", "a%2Fb", "what?#", "C:\\x"]


def test_profiles_stay_apart_and_inside_the_data_folder(cli, home, tmp_path):
    for name in NAMES:
        assert cli("--profile", name, "memory", "add", f"said in {name}").code == 0
    for name in NAMES:
        assert [m["text"] for m in cli("--profile", name, "memory", "list", "--json").json] == [
            f"said in {name}"
        ]
    listed = cli("--profile", "家里", "profiles", "--json").json
    assert {entry["name"]: entry["current"] for entry in listed} == {name: name == "家里" for name in NAMES}
    assert {path.parents[1] for path in tmp_path.rglob("memory.db")} == {home / "profiles"}
    assert "default" in cli("profiles").out
