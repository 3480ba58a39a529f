"""A real server on loopback. It runs in a thread, which spares each test the imports."""

import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from assistant.cli.relay.host import run_for
from assistant.core.config import load_settings
from assistant.server import chores, control
from assistant.server.process import Server
from assistant.server.state import State
from tests.servers.receiver import Receiver


@contextmanager
def serving(host, background):
    ready, settings = threading.Event(), load_settings()
    state = State(settings, {})
    with control.claimed(settings.home, background):
        server = Server(state, host, 0, background, lambda where: ready.set(), run_for)
        thread = threading.Thread(target=server.serve_until_stopped)
        thread.start()
        try:
            assert ready.wait(120)
            where = control.running(settings.home)
            headers = {"Authorization": f"Bearer {where.token}"}
            with httpx.Client(base_url=where.url, headers=headers, timeout=120, trust_env=False) as client:
                client.where, client.state, client.thread = where, state, thread
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def start(home, monkeypatch):
    """Call it once the settings are made. Calling it again restarts the server."""
    monkeypatch.setattr(chores, "TICK_SECONDS", 0.05)
    with ExitStack() as stack:

        def started(host="127.0.0.1", background=False):
            stack.close()
            return stack.enter_context(serving(host, background))

        yield started


@pytest.fixture
def api(start):
    return start()


@pytest.fixture
def eventually():
    def wait(condition):
        until = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < until, "it never happened"
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture
def phone(configure):
    with Receiver() as receiver:
        configure(notify=receiver.address)
        yield receiver


@pytest.fixture
def todo(cli):
    return lambda text, *more: cli("memory", "add", text, "--kind", "todo", *more)


@pytest.fixture
def rung_at(cli, configure):
    def ring(moment):
        configure(now=moment if moment.startswith("20") else f"2026-03-{moment}")
        return [memory["id"] for memory in cli("remind", "--json").json]

    return ring
