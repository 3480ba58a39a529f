import os
import pty
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import replace

import pytest

from assistant.index.chroma.folder import ChromaFolder
from assistant.store.upkeep.backups import Backups
from assistant.store.upkeep.erasure import Eraser, Wordings
from tests.conftest import COMMAND
from tests.durability.support import (
    add,
    by_vector,
    exit_code,
    holders,
    opened,
    pass_a_day,
    signalled_command,
    texts,
)

PURGE = ("memory", "forget", "1", "--purge", "--yes")


def test_no_file_holds_what_was_purged_while_a_chat_is_open(cli, home, folder, embeddings):
    with opened() as chat:
        add(chat, "zebra-7741", *(f"filler number {number} " * 20 for number in range(100)))
        cli("memory", "edit", 1, "保险箱密码 okapi-9902", "--tag", "wombat")
        cli("ask", "what is okapi-9902")
        for reason in ("daily", "before-upgrade"):
            chat.database.back_up(reason)
        (folder / "backups" / ".killed.db.x1.part").write_text("zebra-7741")
        (folder / "tmpeditor").mkdir()
        (folder / "tmpeditor" / "memory.txt").write_text("zebra-7741\n")
        assert len(holders(home, "zebra")) >= 5

        result = cli(*PURGE)
        assert (result.code, "own backups and exports" in result.err) == (0, True)
        assert [holders(home, words) for words in ("zebra", "okapi", "保险", "密码", "wombat")] == [[]] * 5
        assert not (folder / "index").exists()
        assert by_vector(chat, "filler number 7") == ("filler number 7 " * 20).strip()
    for backup in sorted(folder.glob("backups/*.db"), reverse=True):
        assert cli("backup", "--restore", backup, "--json").json["memories"] == 100


def test_conversations_lose_every_copy_and_keep_the_rest(cli, home, embeddings, profile):
    cli("ask", "what is zebra-7741")
    cli("ask", "what is 6 * 7", "--continue")
    cli("ask", "My locker code is zebra-7741")
    cli("ask", "what is my locker code")
    profile.database.execute("UPDATE conversations SET summary = 'A striped animal', summarised_up_to = 1")
    assert cli(*PURGE, "--json").json["turns"] == 3
    assert [holders(home, words) for words in ("zebra", "locker", "striped")] == [[]] * 3
    assert [entry["title"] for entry in cli("conversations", "--json").json] == ["what is 6 * 7"]
    assert cli("ask", "I like tea", "--continue").code == 0


def test_a_memory_from_the_same_message_stays_without_the_message(cli, home, profile):
    store, message = profile.store, "the gerbil's name is my password, and I like tea"
    for text in ("My password is my pet's name", "I like tea"):
        store.add(replace(store.draft(text), original=message))
    cli("memory", "edit", 2, "--pin")
    cli(*PURGE)
    assert holders(home, "gerbil") == []
    (kept,) = cli("undo", "--json").json
    assert (kept["text"], kept["original"], kept["pinned"]) == ("I like tea", None, False)


def test_memories_that_stay_are_mentioned(cli):
    cli("memory", "add", "My code is zebra-7741")
    cli("memory", "add", "My code is okapi-9902", "--replaces", 1)
    cli("memory", "add", "Tell Ann: ZEBRA-7741")
    cli("memory", "add", "I like tea")
    result = cli(*PURGE, "--json")
    assert (result.json["linked"], result.json["others"]) == ([2], [3])
    assert "#2" in result.err and "#3" in result.err
    assert [memory["id"] for memory in cli("memory", "history", 2, "--json").json] == [2]


def test_a_twin_that_only_a_backup_holds_goes_too(cli, home, tmp_path):
    cli("backup", tmp_path / "empty.db")
    cli("memory", "add", "zebra-7741")
    cli("backup", "--restore", tmp_path / "empty.db")
    again = cli("memory", "add", "zebra-7741", "--json").json["id"]
    assert cli("memory", "forget", again, "--purge", "--yes").code == 0
    assert holders(home, "zebra") == []


@pytest.mark.parametrize(
    ("wording", "text", "is_a_copy"),
    [
        ("My PIN is 4821.", "you said:  my  pin is ４８２１, right?", True),
        ('She said "no"\ntwice', '{"fact": "She said \\"no\\"\\ntwice"}', True),
        ("我对花生过敏", '{"fact": "\\u6211\\u5bf9\\u82b1\\u751f\\u8fc7\\u654f"}', True),
        ("老王的电话是13800138000", "13800138000是谁的", True),
        ("4821", "is it 4821?", True),
        ("4821", "order 148210", False),
        ("rain", "my train leaves", False),
        ("好", "你好", False),
        ("好", "好。", True),
        ("Dentist on 2026-04-15", "Flight on 2026-04-15", False),
        ("...", "well...", False),
    ],
)
def test_what_counts_as_a_copy(wording, text, is_a_copy):
    wordings = Wordings()
    wordings.add(wording)
    assert wordings.occur_in(None, text) is is_a_copy


def test_nothing_is_purged_unasked_or_with_a_bad_id(cli, profile):
    cli("memory", "add", "zebra-7741")
    profile.store.insert(replace(profile.store.draft("A passage", kind="note"), source="notes.md"), None)
    for arguments, says in (([], "--yes"), ([9, "--yes"], "9"), ([2, "--yes"], "notes remove")):
        result = cli("memory", "forget", "--purge", 1, *arguments)
        assert (result.code, says in result.err) == (1, True)
    assert texts(cli) == ["zebra-7741"]


@pytest.mark.parametrize(("key", "left"), [(b"n", ["zebra-7741"]), (b"y", [])])
def test_a_terminal_is_asked(cli, key, left):
    cli("memory", "add", "zebra-7741")
    keyboard, terminal = pty.openpty()
    with subprocess.Popen([COMMAND, *PURGE[:-1]], stdin=terminal, stderr=terminal, stdout=terminal) as child:
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(keyboard, 1000)
        while child.poll() is None:  # A key typed before the terminal is made raw is dropped.
            os.write(keyboard, key)
            time.sleep(0.1)
    os.close(keyboard)
    os.close(terminal)
    assert b"zebra-7741" in shown
    assert texts(cli) == left


@pytest.mark.parametrize("finish", [PURGE, ("doctor", "--fix")])
@pytest.mark.parametrize("moment", [(Backups, "sweep"), (Eraser, "erase"), (ChromaFolder, "discard")])
def test_a_purge_that_was_killed_can_be_finished(cli, home, embeddings, moment, finish):
    cli("memory", "add", "zebra-7741")
    assert exit_code(signalled_command, signal.SIGKILL, *moment, *PURGE) == -signal.SIGKILL
    assert "did not end" in cli("doctor").out
    assert cli(*finish).code == 0
    assert holders(home, "zebra") == []
    assert cli("doctor").code == 0


def test_a_backup_that_cannot_be_cleaned_is_named(cli, home, folder):
    cli("memory", "add", "zebra-7741")
    pass_a_day(folder)
    (broken,) = folder.glob("backups/*.db")
    broken.write_bytes(b"garbage!" + broken.read_bytes()[8:])
    result = cli(*PURGE)
    assert (result.code, "Erased" in result.out, str(broken) in result.err) == (1, False, True)
    assert holders(home, "zebra") == [str(broken.relative_to(home))]


def test_a_reader_that_holds_the_log_open_is_reported(cli, home, folder, monkeypatch):
    monkeypatch.setenv("ASSISTANT_LOCK_TIMEOUT", "0.3")
    cli("memory", "add", "zebra-7741")
    with closing(sqlite3.connect(folder / "memory.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM memories").fetchall()
        result = cli(*PURGE)
        assert (result.code, "reading" in result.err) == (1, True)
        reader.rollback()
        assert cli(*PURGE).code == 0
        assert holders(home, "zebra") == []
