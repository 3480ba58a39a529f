"""Real processes, real signals and a real limit on the size of files."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, redirect_stdout

import pytest
from chromadb.api.models.Collection import Collection

from assistant.cli.main import run
from assistant.index.chroma import collection
from assistant.index.chroma.folder import index_lock
from assistant.store import locks
from assistant.store.memories import Store
from tests.conftest import COMMAND
from tests.durability.support import (
    PATIENCE,
    SAVING,
    add,
    by_vector,
    command_on_a_full_disk,
    exit_code,
    holders,
    opened,
    pass_a_day,
    process,
    signalled_command,
    texts,
    warnings_of,
)

FACTS = ["green tea", "black coffee", "red wine"]
SEARCH = ("memory", "search", "tea")


def collection_of(profile):
    return profile.database.meta("index_of")


@pytest.fixture
def indexed(embeddings):
    with opened() as profile:
        add(profile, *FACTS)
        profile.catch_up()
        yield profile


def add_fifty(name, log):
    with log.open("w", encoding="utf-8") as file, redirect_stdout(file):
        for number in range(50):
            assert run(["memory", "add", f"{name} keeps parcel {name}{number}x", "--json"]) == 0


def test_a_chat_is_open_while_four_processes_add_fifty_and_one_is_killed(cli, home, embeddings, tmp_path):
    logs = {name: tmp_path / name for name in ("ann", "bo", "cy", "di")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([COMMAND, "chat", "--json"], **pipes) as chat, ExitStack() as stack:

        def say(message):
            print(message, file=chat.stdin, flush=True)
            return json.loads(chat.stdout.readline())

        assert say("My locker code is zebra-7741")["saved"] == [1]
        logs["ann"].touch()
        writers = [stack.enter_context(process(add_fifty, *pair)) for pair in logs.items()]
        while logs["ann"].read_text().count("\n") < 10:
            assert writers[0].is_alive()
            time.sleep(0.01)
        writers[0].kill()
        assert say("What is my locker code?")["cited"] == [1]
        for writer in writers:
            writer.join(PATIENCE)
        assert [writer.exitcode for writer in writers] == [-signal.SIGKILL, 0, 0, 0]

        acknowledged = [[json.loads(line) for line in log.read_text().splitlines()] for log in logs.values()]
        for memory in (lines[position] for lines in acknowledged for position in (0, -1)):
            answer = say(f"Who keeps parcel {memory['text'].split()[-1]}?")
            assert (memory["id"] in answer["cited"], answer["warnings"]) == (True, [])
        assert cli("memory", "forget", 1, "--purge", "--yes").code == 0
        assert holders(home, "zebra") == []
        assert say("What is my locker code?")["cited"] == []

    saved = [memory["text"] for lines in acknowledged for memory in lines]
    assert len(saved) >= 160
    assert set(saved) <= set(texts(cli))
    with opened() as restarted:
        restarted.catch_up()
        with restarted.index._current() as index:
            queries = [rows[0].tolist() for rows in restarted.embedder.embed(saved)]
            distances = index.collection.query(queries, n_results=1)["distances"]
        assert max(distance for (distance,) in distances) < 1e-5


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGHUP, signal.SIGINT])
@pytest.mark.parametrize(("moment", "kept"), [((Store, "insert"), []), ((SAVING, "add"), ["green tea"])])
def test_a_save_that_is_cut_off_is_whole_or_absent(cli, number, moment, kept):
    code = exit_code(signalled_command, number, *moment, "memory", "add", "green tea")
    assert code == (130 if number == signal.SIGINT else -number)
    assert texts(cli) == kept


@pytest.mark.parametrize("moment", ["modify", "upsert", "query"])
def test_a_kill_within_the_index_costs_only_a_rebuild(indexed, moment):
    before = collection_of(indexed)
    add(indexed, "white bread")
    assert exit_code(signalled_command, signal.SIGKILL, Collection, moment, *SEARCH) == -signal.SIGKILL
    assert [by_vector(indexed, fact) for fact in (*FACTS, "white bread")] == [*FACTS, "white bread"]
    assert (collection_of(indexed) != before, warnings_of(indexed)) == (True, "")


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGHUP, -signal.SIGHUP)])
@pytest.mark.parametrize("moment", ["upsert", "query"])
def test_ctrl_c_or_a_closed_terminal_costs_no_rebuild(indexed, number, code, moment):
    before = collection_of(indexed)
    add(indexed, "white bread")
    assert exit_code(signalled_command, number, Collection, moment, *SEARCH) == code
    assert by_vector(indexed, "bread") == "white bread"
    assert collection_of(indexed) == before


HARM = {
    "deleted": shutil.rmtree,
    "file missing": lambda folder: next(folder.glob("*/header.bin")).unlink(),
    "truncated": lambda folder: os.truncate(folder / "chroma.sqlite3", 5000),
    "overwritten": lambda folder: next(folder.glob("*/header.bin")).write_bytes(b"\xff" * 100),
    "seal cut short": lambda folder: os.truncate(folder.with_suffix(".seal"), 9),
}


@pytest.mark.parametrize("harm", HARM)
def test_a_harmed_index_is_rebuilt_unasked_from_the_stored_vectors(
    indexed, embeddings, folder, tmp_path, harm
):
    before = collection_of(indexed)
    HARM[harm](folder / "index")
    embeddings.embedded.clear()
    # Opening a damaged index can fill the disk, hence the limit.
    assert exit_code(command_on_a_full_disk, 50_000_000, tmp_path / "log", *SEARCH) == 0
    assert "keyword only" not in (tmp_path / "log").read_text()
    assert (collection_of(indexed) != before, embeddings.embedded) == (True, ["tea"])
    assert by_vector(indexed, "wine") == "red wine"


def test_an_index_larger_than_a_batch_is_built_in_turns(embeddings, monkeypatch):
    monkeypatch.setattr(collection, "BATCH", 4)
    facts = [f"fact number{number}" for number in range(11)]
    with opened() as profile:
        ids = add(profile, *facts)
        assert by_vector(profile, "number10") == "fact number10"
        for memory_id in ids[:9]:
            profile.store.edit(memory_id, lambda memory: profile.store.reworded(memory, f"new {memory.text}"))
        assert by_vector(profile, "number8") == "new fact number8"
        assert profile.index.is_sound()


def test_a_full_disk_refuses_a_save_and_loses_nothing(cli, indexed, folder, tmp_path):
    indexed.close()
    log, long = tmp_path / "log", " ".join(f"word{number}" for number in range(9000))
    pass_a_day(folder)
    assert exit_code(command_on_a_full_disk, 40_000, log, "memory", "add", long) == 1
    assert "was not saved" in log.read_text() and "Saved" not in log.read_text()
    assert texts(cli) == sorted(FACTS)
    assert len(list(folder.glob("backups/*.db*"))) == 1
    assert cli("doctor", "--fix").code == 0


@pytest.mark.parametrize("limit", [33_000, 100_000, 180_000])
def test_a_full_disk_leaves_keyword_search(indexed, folder, tmp_path, limit):
    add(indexed, *(f"fact number{number}" for number in range(30)))
    shutil.rmtree(folder / "index")
    indexed.close()
    assert exit_code(command_on_a_full_disk, limit, tmp_path / "log", *SEARCH) == 0
    assert "keyword only" in (tmp_path / "log").read_text() and "green tea" in (tmp_path / "log").read_text()
    assert by_vector(indexed, "number17") == "fact number17"


def test_a_wait_for_the_index_is_explained_and_ends_in_keyword_search(cli, indexed, monkeypatch):
    monkeypatch.setattr(locks, "QUIET_SECONDS", 0)
    monkeypatch.setenv("ASSISTANT_LOCK_TIMEOUT", "0.3")
    with index_lock(indexed.database):
        result = cli(*SEARCH, "--json")
    assert result.json[0]["text"] == "green tea"
    assert "Waiting for another process" in result.err and "held the index" in result.err


def test_a_long_write_elsewhere_does_not_stop_a_search(cli, indexed, monkeypatch):
    monkeypatch.setenv("ASSISTANT_LOCK_TIMEOUT", "0.3")
    with indexed.database.transaction():
        assert cli(*SEARCH).err == ""
    add(indexed, "iced tea")
    with indexed.database.transaction():
        result = cli(*SEARCH, "--json")
    assert (len(result.json), "keyword only" in result.err) == (2, True)


def test_an_env_file_that_chroma_cannot_read_leaves_keyword_search(command, indexed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("NAME=value", encoding="utf-16")
    result = command(*SEARCH, "--json")
    assert (result.json[0]["text"], ".env" in result.err) == ("green tea", True)
