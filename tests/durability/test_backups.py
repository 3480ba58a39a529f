import shutil
import signal
import sqlite3
import threading
from contextlib import closing

import pytest

from assistant.store.upkeep.backups import KEPT
from tests.durability.support import (
    SAVING,
    add,
    by_vector,
    exit_code,
    opened,
    pass_a_day,
    signalled_command,
    texts,
)


def value(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchone()[0]


def test_a_backup_is_one_snapshot_while_another_writes(cli, profile, tmp_path):
    stop = threading.Event()

    def write_pairs():
        number = 0
        while not stop.wait(0.001):
            add(profile, f"left {(number := number + 1)}", f"right {number}")

    writer = threading.Thread(target=write_pairs)
    writer.start()
    counts = set()
    try:
        while len(counts) < 4:
            assert cli("backup", tmp_path / "copy.db").code == 0
            counts.add(count := value(tmp_path / "copy.db", "SELECT count(*) FROM memories"))
            assert count % 2 == 0
            assert value(tmp_path / "copy.db", "SELECT count(*) FROM keywords") == count
    finally:
        stop.set()
        writer.join()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy.db", "home"]


def test_a_backup_replaces_nothing_but_an_earlier_backup(cli, folder, tmp_path):
    cli("memory", "add", "I like tea")
    cli("--profile", "work", "memory", "add", "I like jazz")
    (tmp_path / "thesis.txt").write_text("Ten years of work")
    (tmp_path / "link").symlink_to(folder / "memory.db")
    (tmp_path / "hard").hardlink_to(folder / "memory.db")
    shutil.copy(folder / "memory.db", tmp_path / "another-home.db")
    targets = [folder / "memory.db", folder.with_name("work") / "memory.db"]
    targets += [tmp_path / name for name in ("thesis.txt", "link", "hard", "another-home.db")]
    for target in targets:
        before = target.stat().st_ino
        assert cli("backup", target).code == 1
        assert target.stat().st_ino == before
    assert cli("backup", folder / "memory.db-wal").code == 1
    assert "does not exist" in cli("backup", tmp_path / "nowhere" / "copy.db").err


def test_a_backup_into_a_folder_restores_on_another_machine(cli, tmp_path, monkeypatch):
    saved = cli("memory", "add", "我的护照放在书房抽屉里", "--json").json
    file = cli("backup", tmp_path, "--json").json["file"]
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "elsewhere"))
    assert cli("backup", "--restore", file, "--json").json == {"file": file, "memories": 1, "displaced": None}
    assert cli("memory", "list", "--json").json == [saved]
    assert value(tmp_path / "elsewhere/profiles/default/memory.db", "PRAGMA journal_mode") == "wal"


def test_a_restore_reaches_an_open_profile_and_can_be_taken_back(cli, embeddings, tmp_path):
    with opened() as chat:
        add(chat, "green tea")
        assert by_vector(chat, "green tea") == "green tea"
        cli("backup", tmp_path / "copy.db")
        chat.store.edit(1, lambda memory: chat.store.reworded(memory, "black coffee"))
        add(chat, "green apples")
        assert by_vector(chat, "green tea") == "green apples"

        displaced = cli("backup", "--restore", tmp_path / "copy.db", "--json").json["displaced"]
        assert by_vector(chat, "green tea") == "green tea"
        assert add(chat, "red wine") == [3]
    assert texts(cli) == ["green tea", "red wine"]
    cli("backup", "--restore", displaced)
    assert texts(cli) == ["black coffee", "green apples"]


@pytest.mark.parametrize("record_is_lost", [False, True])
def test_a_stale_log_is_not_applied_to_a_restored_backup(cli, folder, tmp_path, record_is_lost):
    cli("memory", "add", "I like tea")
    cli("backup", tmp_path / "copy.db")
    cli("memory", "add", "I like jazz")
    assert exit_code(signalled_command, signal.SIGKILL, SAVING, "add", "memory", "add", "I like rain")
    assert (folder / "memory.db-wal").stat().st_size
    if record_is_lost:
        (folder / "memory.db").unlink()
    assert cli("backup", "--restore", tmp_path / "copy.db").code == 0
    assert texts(cli) == ["I like tea"]


def test_what_is_no_sound_backup_is_not_restored(cli, folder, tmp_path):
    cli("memory", "add", "I like tea")
    cli("backup", tmp_path / "newer.db")
    whole = (tmp_path / "newer.db").read_bytes()
    with closing(sqlite3.connect(tmp_path / "newer.db")) as connection:
        connection.execute("PRAGMA user_version = 999")
    files = {"cut": whole[:-5000], "torn": whole[:8192] + bytes(4096) + whole[12288:], "empty": b""}
    for name, data in (files | {"export": b'{"text": "I like jazz"}\n'}).items():
        (tmp_path / name).write_bytes(data)
    for source in (
        *(tmp_path / name for name in (*files, "export", "newer.db", "absent")),
        folder / "memory.db",
    ):
        result = cli("backup", "--restore", source)
        assert (result.code, str(source) in result.err) == (1, True)
    assert texts(cli) == ["I like tea"]


def test_a_few_daily_backups_rotate(cli, folder):
    for day in range(KEPT + 2):
        cli("memory", "add", f"morning {day}")
        cli("memory", "add", f"evening {day}")
        pass_a_day(folder)
    counts = [value(path, "SELECT count(*) FROM memories") for path in sorted(folder.glob("backups/*.db"))]
    assert counts == [4, 6, 8]


def test_a_damaged_record_rotates_no_backup_away(cli, folder, tmp_path):
    for day in range(KEPT):
        cli("memory", "add", f"day {day}")
        pass_a_day(folder)
    cli("backup", tmp_path / "mine.db")
    pass_a_day(folder)
    good = {path: path.read_bytes() for path in (tmp_path / "mine.db", *folder.glob("backups/*.db"))}
    page = value(folder / "memory.db", "SELECT rootpage FROM sqlite_master WHERE name = 'usage'")
    with (folder / "memory.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)

    result = cli("memory", "add", "I like tea")
    assert (result.code, "damaged" in result.err) == (0, True)
    assert cli("memory", "add", "I like jazz").err == ""
    assert cli("backup", tmp_path / "mine.db").code == 1
    assert {path: path.read_bytes() for path in (tmp_path / "mine.db", *folder.glob("backups/*.db"))} == good


def test_a_backup_that_fails_does_not_fail_the_command(cli, folder):
    cli("memory", "list")
    (folder / "backups").write_text("in the way")
    result = cli("memory", "add", "I like tea")
    assert (result.code, "backup failed" in result.err) == (0, True)
    assert texts(cli) == ["I like tea"]


def test_a_backup_of_another_store_is_not_overwritten(cli, tmp_path, monkeypatch):
    cli("memory", "add", "Ten years of my life")
    cli("backup", mine := tmp_path / "mine.db")
    before = mine.read_bytes()
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "new"))
    for _ in ("empty", "in use"):
        result = cli("backup", mine)
        assert (result.code, "--restore" in result.err, mine.read_bytes()) == (1, False, before)
        cli("memory", "add", "I like tea")


def test_a_backup_is_overwritten_only_by_a_store_that_grew_out_of_it(cli, tmp_path):
    old, new = tmp_path / "old.db", tmp_path / "new.db"
    cli("memory", "add", "I like tea")
    cli("backup", old)
    cli("memory", "add", "zebra-7741")
    cli("backup", new)
    cli("backup", "--restore", old)
    cli("memory", "add", "I like jazz")
    assert "changes that this profile lacks" in cli("backup", new).err
    cli("backup", "--restore", new)
    cli("memory", "forget", 2, "--purge", "--yes")
    assert cli("backup", new).code == 0
    assert b"zebra" not in new.read_bytes()


def test_restoring_again_and_again_keeps_the_only_copy_of_a_memory(cli, folder, tmp_path):
    cli("memory", "add", "I like tea")
    cli("backup", tmp_path / "copy.db")
    cli("memory", "add", "zebra-7741")
    for _ in range(KEPT + 3):
        assert cli("backup", "--restore", tmp_path / "copy.db").code == 0
        pass_a_day(folder)
    displaced = sorted(folder.glob("backups/*-before-restore.db"))
    assert [b"zebra" in path.read_bytes() for path in displaced] == [True] + [False] * KEPT


def test_rotation_spares_a_file_that_the_user_put_there(cli, folder):
    cli("memory", "add", "I like tea")
    mine = shutil.copy(next(folder.glob("backups/*.db")), folder / "backups" / "1999 my daily.db")
    with opened() as profile:
        for _ in range(KEPT + 1):
            profile.database.back_up("daily")
    assert (mine.exists(), len(list(folder.glob("backups/*.db")))) == (True, KEPT + 1)
