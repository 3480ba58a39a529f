"""A real Chroma server, started with `chroma run`."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import httpx
import pytest

from assistant.index.chroma import server as chroma_server
from assistant.search.ranking import search
from assistant.store import locks
from tests.durability.support import PATIENCE, add, by_vector, free_port, opened, process, warnings_of
from tests.servers.loopback import LoopbackServer

COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"


@contextmanager
def chroma_run(path, port):
    address = ["--path", str(path), "--host", "127.0.0.1", "--port", str(port)]
    program = Path(sys.executable).with_name("chroma")
    with subprocess.Popen([program, "run", *address], stdout=subprocess.DEVNULL) as server:
        server.url = f"http://127.0.0.1:{port}"
        try:
            while not answers(server.url):
                assert server.poll() is None
                time.sleep(0.1)
            yield server
        finally:
            server.kill()


def answers(url):
    try:
        return httpx.get(f"{url}/api/v2/heartbeat").is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with chroma_run(tmp_path_factory.mktemp("chroma"), free_port()) as running:
        yield running


@pytest.fixture
def server(shared_server, embeddings, monkeypatch):
    monkeypatch.setenv("ASSISTANT_CHROMA_URL", shared_server.url + "/")
    return shared_server


def test_stores_that_share_a_server_never_mix(server, folder):
    with opened() as home, opened(profile="work") as work:
        add(home, "green tea", "red wine")
        add(work, "red tape", "green field")
        assert [by_vector(p, "green") for p in (home, work, home)] == [
            "green tea",
            "green field",
            "green tea",
        ]
        assert home.index.is_sound()
    assert not (folder / "index").exists()


def test_a_copied_store_keeps_apart_from_its_original(server, home, tmp_path):
    with opened() as original:
        add(original, "green tea")
        original.catch_up()
    shutil.copytree(home, tmp_path / "copy")
    with opened() as original, opened(home=tmp_path / "copy") as copy:
        add(original, "red wine")
        original.store.edit(1, lambda memory: original.store.reworded(memory, "white bread"))
        add(copy, "black coffee")
        for _ in range(2):
            assert [by_vector(original, word) for word in ("wine", "bread")] == ["red wine", "white bread"]
            assert [by_vector(copy, word) for word in ("coffee", "tea")] == ["black coffee", "green tea"]
        assert copy.database.meta("store") != original.database.meta("store")


def test_a_restored_store_does_not_trust_what_came_after_it(cli, server, tmp_path):
    with opened() as profile:
        add(profile, "green tea", "green apples")
        profile.catch_up()
        cli("backup", tmp_path / "copy.db")
        profile.store.edit(1, lambda memory: profile.store.reworded(memory, "red wine"))
        profile.catch_up()
        cli("backup", "--restore", tmp_path / "copy.db")
        assert by_vector(profile, "green tea") == "green tea"


def test_switching_between_the_folder_and_the_server(server, monkeypatch):
    facts = ["green tea", "red wine", "black coffee", "white bread"]
    monkeypatch.delenv("ASSISTANT_CHROMA_URL")
    stores = set()
    for count, url in enumerate([None, server.url] * 2, 1):
        with opened(chroma_url=url) as profile:
            add(profile, facts[count - 1])
            assert [by_vector(profile, fact) for fact in facts[:count]] == facts[:count]
            stores.add(profile.database.meta("store"))
    assert len(stores) == 1


def add_and_find(name):
    with opened() as profile:
        for number in range(5):
            add(profile, text := f"{name} number{number}")
            assert by_vector(profile, text) == text


def test_local_processes_take_turns(server):
    with ExitStack() as stack:
        for child in [stack.enter_context(process(add_and_find, name)) for name in ("ann", "bo")]:
            child.join(PATIENCE)
            assert child.exitcode == 0
    with opened() as profile:
        assert profile.index.is_sound()


def test_a_server_that_was_down_or_wiped_catches_up(cli, embeddings, tmp_path, monkeypatch):
    port = free_port()
    monkeypatch.setenv("ASSISTANT_CHROMA_URL", f"http://127.0.0.1:{port}")
    with opened() as chat:
        with chroma_run(tmp_path / "first", port):
            add(chat, "green tea")
            chat.catch_up()
        assert cli("memory", "add", "red wine").code == 0
        assert search(chat, "wine")[0].memory.text == "red wine"
        assert "keyword only" in warnings_of(chat) and f"127.0.0.1:{port} does not answer" in warnings_of(
            chat
        )
        assert "ASSISTANT_CHROMA_URL" in cli("doctor").out
        for path in ("first", "wiped"):
            with chroma_run(tmp_path / path, port):
                assert [by_vector(chat, word) for word in ("tea", "wine")] == ["green tea", "red wine"]


@pytest.mark.parametrize("connected_before", [False, True])
def test_a_server_that_hangs_is_given_up_on(server, monkeypatch, connected_before):
    with opened() as chat:
        add(chat, "green tea")
        if connected_before:
            chat.catch_up()
        server.send_signal(signal.SIGSTOP)
        try:
            with monkeypatch.context() as patch:
                patch.setattr(chroma_server, "ANSWER_SECONDS", 0.3)
                patch.setattr(locks, "QUIET_SECONDS", 0.2)
                assert search(chat, "tea")[0].memory.text == "green tea"
        finally:
            server.send_signal(signal.SIGCONT)
        assert "does not answer" in warnings_of(chat)
    with opened() as later:
        assert by_vector(later, "tea") == "green tea"


@pytest.mark.parametrize(
    ("action", "body"), [("delete", {"ids": ["1"]}), ("update", {"ids": ["1"], "embeddings": [[1.0] * 384]})]
)
def test_doctor_finds_and_mends_vectors_that_the_server_lost(cli, server, action, body):
    with opened() as profile:
        add(profile, "green tea", "red wine")
        profile.catch_up()
        collection = profile.database.meta("index_of").split()[0]
    httpx.post(f"{server.url}{COLLECTIONS}/{collection}/{action}", json=body).raise_for_status()
    result = cli("doctor")
    assert (result.code, "does not match the record" in result.out) == (1, True)
    assert cli("doctor", "--fix").code == 0


class _Gate(BaseHTTPRequestHandler):
    """Chroma has no authentication of its own, so a proxy in front of it asks for the token."""

    def log_message(self, *arguments):
        pass

    def relay(self):
        gate, body = self.server.owner, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        gate.bodies.append(body)
        reply = httpx.Response(401, text="Who is there?")
        if self.headers["Authorization"] == "Bearer open-sesame":
            headers = {"Content-Type": "application/json"}
            reply = gate.client.request(self.command, self.path, content=body, headers=headers)
        self.send_response(reply.status_code)
        self.send_header("Content-Type", reply.headers.get("Content-Type", ""))
        self.end_headers()
        self.wfile.write(reply.content)

    do_GET = do_POST = do_PUT = do_DELETE = relay


def test_the_token_is_sent_and_the_text_is_not(cli, server, monkeypatch):
    cli("memory", "add", "zebra crossing")
    with LoopbackServer(_Gate) as gate, httpx.Client(base_url=server.url) as gate.client:
        gate.bodies = []
        monkeypatch.setenv("ASSISTANT_CHROMA_URL", gate.url)
        for token in ("", "wrong-secret", "secret\nline", "密码secret"):
            monkeypatch.setenv("ASSISTANT_CHROMA_TOKEN", token)
            result = cli("memory", "search", "zebra", "--json")
            assert (len(result.json), "ASSISTANT_CHROMA_TOKEN" in result.err) == (1, True)
            assert "secret" not in result.err
        monkeypatch.setenv("ASSISTANT_CHROMA_TOKEN", "open-sesame")
        assert cli("memory", "search", "zebra").err == ""
    assert any(b"embeddings" in body for body in gate.bodies)
    assert not any(b"zebra" in body for body in gate.bodies)
