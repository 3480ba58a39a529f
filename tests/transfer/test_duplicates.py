import os
import pty
import select
import subprocess
import termios
import time

import numpy as np
import pytest

from assistant.operations.upkeep import duplicates
from assistant.store.history import history, undo
from tests.conftest import COMMAND


@pytest.fixture
def add(profile):
    return lambda text, replaces=None, **fields: profile.store.add(
        profile.store.draft(text, **fields), replaces
    )


def ids(pairs):
    return {(pair["older"]["id"], pair["newer"]["id"]) for pair in pairs}


def test_look_alikes_are_listed_and_nothing_is_merged_unasked(add, bring, cli, stored):
    for text in [
        "I am allergic to peanuts",
        "I have a peanut allergy",
        "我的护照放在书房抽屉里",
        "护照在书房的抽屉里",
        "Dentist on April 3",
        "Dentist on April 4",
        "Dentist appointment on April 3",
        "I am allergic to cats",
    ]:
        add(text)
    same = {"text": "I am allergic to peanuts"}
    bring(
        [
            same | {"speaker": "user"},
            same | {"ref": "1", "status": "forgotten"},
            same | {"ref": "2", "kind": "note"},
        ]
    )
    before = stored()
    assert ids(cli("memory", "duplicates", "--json").json) == {(1, 2), (3, 4), (5, 7)}
    listed = cli("memory", "duplicates", stdin="nnn")
    assert "Pair 3 of 3" in listed.out
    assert "Nothing was changed" in listed.err
    assert stored() == before


def test_without_an_embedder_wording_decides(add, cli, monkeypatch):
    for text in ("My wifi password is tiger42", "The wifi password is tiger42", "Buy eggs"):
        add(text)
    monkeypatch.setenv("ASSISTANT_EMBEDDINGS", "openai:text-embedding-3-small")  # With no key.
    result = cli("memory", "duplicates", "--json")
    assert ids(result.json) == {(1, 2)}
    assert "wording alone" in result.err


def test_blocks_find_what_one_whole_matrix_would(monkeypatch):
    monkeypatch.setattr(duplicates, "_BLOCK", 16)
    points = np.random.default_rng(0).normal(size=(100, 4))
    matrix = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float16)
    cosines = np.tril(matrix.astype(np.float32) @ matrix.astype(np.float32).T, -1)
    expected = {
        (other, row)
        for row in range(100)
        for other in np.argsort(-cosines[row])[:3]
        if cosines[row, other] > duplicates.FAIR_MEANING
    }
    assert {found[:2] for found in duplicates._neighbours(matrix, lambda amount: None)} == expected
    assert len(expected) > 100


def test_a_merge_keeps_both_histories_and_is_undone_at_once(add, profile, stored):
    add("Passport in the desk")
    add("Passport in the drawer", replaces=1, tags=["papers"])
    add("The passport is in the drawer", tags=["travel"], pinned=True, importance=5)
    before = stored()
    kept = duplicates.merge(profile.store, 2, 3)
    assert (kept.tags, kept.pinned, kept.importance) == (("papers", "travel"), True, 5)
    assert stored("status") == ["replaced", "active", "replaced"]
    assert [memory.id for memory in history(profile.store, 2)] == [1, 2, 3]
    assert undo(profile.store).action == "merge"
    assert stored() == before


def test_a_merge_does_not_bring_back_a_skipped_occurrence(add, cli, profile):
    add("Choir every Thursday at 7pm")
    add("Choir practice every Thursday at 7pm")
    skipped = cli("memory", "edit", 2, "--skip", "next", "--json").json["skipped"]
    assert [*duplicates.merge(profile.store, 1, 2).skipped] == skipped != []


def reviewed(keys):
    """Answers each question in a real terminal with the next key."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [COMMAND, "memory", "duplicates"], stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        for key in keys:
            shown = b""
            while b"skips." not in shown:
                assert process.poll() is None, shown
                if select.select([ours], [], [], 0.1)[0]:
                    shown += os.read(ours, 4096)
            while termios.tcgetattr(theirs)[3] & termios.ICANON:  # Keys typed before raw mode are dropped.
                time.sleep(0.01)
            os.write(ours, key.encode())
        assert process.wait(60) == 0
    os.close(ours)
    os.close(theirs)


def test_one_key_decides_each_pair(bring, profile, stored):
    texts = ["Buy milk", "护照在书房的抽屉里", "The wifi password is tiger42", "I am allergic to peanuts"]
    bring([{"text": text, "ref": f"{copy}"} for text in texts for copy in (1, 2)])
    assert [pair.older.id for pair in duplicates.look_alikes(profile)] == [1, 3, 5, 7]
    reviewed("nobq")
    assert stored("status") == ["replaced", "active", "active", "replaced"] + ["active"] * 4
    reviewed("n")
    assert stored("status")[4:] == ["active", "active", "replaced", "active"]
