"""A server that runs for months holds no more than it did on its first day."""

import gc
import os
import platform
import sqlite3
import subprocess
import sys
import threading

import pytest
from uvicorn.protocols.http.auto import AutoHTTPProtocol

from assistant.cli.relay.host import share_the_streams
from assistant.server import control, profiles


@pytest.mark.skipif(os.name == "nt", reason="it counts /dev/fd")
def test_taking_turns_over_more_profiles_than_stay_open_leaks_no_descriptor(start, configure, monkeypatch):
    configure(rerank=False)
    api = start()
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


@pytest.mark.skipif(os.name == "nt", reason="Needs Unix sockets.")
def test_commands_reach_a_uvicorn_that_gives_a_unix_socket_no_address(start, command, monkeypatch):
    """The oldest that is allowed, 0.35, does so."""
    protocol = sys.modules[AutoHTTPProtocol.__module__]
    newer = protocol.get_local_addr
    monkeypatch.setattr(protocol, "get_local_addr", lambda link: newer(link) if newer(link)[1] else None)
    for name in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, name, getattr(sys, name))  # So that they are put back.
    share_the_streams()
    api = start()
    before = control.figures(api.where)["requests"]
    assert "42" in command("ask", "what is 6 * 7").out
    assert control.figures(api.where)["requests"] - before >= 2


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


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it counts glibc's arenas")
def test_the_servers_threads_share_one_heap(home):
    """In a new process, since this one's threads have their heaps already."""
    script = """
import ctypes, os
from assistant.__main__ import main
from assistant.server.process import Server

async def once_up(self):
    ctypes.CDLL(None).malloc_stats()
    os._exit(0)

Server.main_loop = once_up
main()
"""
    command = [sys.executable, "-c", script, "serve", "--port=0"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert ended.stderr.count("Arena ") == 1
