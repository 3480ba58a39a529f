"""A server that runs for months holds no more than it did on its first day."""

import gc
import os
import sqlite3
import threading

import pytest

from assistant.server import profiles


@pytest.mark.skipif(os.name == "nt", reason="it counts /dev/fd")
def test_taking_turns_over_more_profiles_than_stay_open_leaks_no_descriptor(api, monkeypatch):
    monkeypatch.setattr(profiles, "MOST_OPEN", 2)

    def visit_each():
        for name in "abc":
            assert api.post(f"/v1/memories?profile={name}", json={"text": "I like tea"}).is_success
            assert api.get(f"/v1/search?profile={name}&q=tea").is_success
        return len(os.listdir("/dev/fd"))  # noqa: PTH208

    gc.disable()  # A large process seldom collects, so nothing may wait for that.
    try:
        counts = [visit_each() for _ in range(7)]
    finally:
        gc.enable()
    assert min(counts[-2:]) <= max(counts[:3]) + 2


def test_reading_a_mistyped_profile_makes_none(api, home):
    reply = api.get("/v1/memories?profile=wrok")
    assert reply.status_code == 404 and "wrok" in reply.json()["error"]["message"]
    assert not (home / "profiles" / "wrok").exists()
    assert api.get("/v1/memories").status_code == 200


def test_the_server_sends_the_days_encrypted_copy(cli, start, configure, eventually, tmp_path):
    cli("memory", "add", "I like tea")
    cli("backup", "--to", tmp_path / "usb", "--key", tmp_path / "key")
    configure(now="2026-03-11T09:00")
    start()
    eventually(lambda: len(list((tmp_path / "usb").glob("*.age"))) == 2)


def test_a_threads_connection_ends_with_it(profile):
    opened = []
    gc.disable()
    try:
        thread = threading.Thread(target=lambda: opened.append(profile.database.connection))
        thread.start()
        thread.join()
    finally:
        gc.enable()
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        opened[0].execute("SELECT 1")
