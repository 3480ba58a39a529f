"""Commands through a server process: this machine's, by its socket, and another's, by HTTP."""

import inspect
import json
import os
import re
import select
import signal
import stat
import subprocess
import time
from pathlib import Path

import httpx
import pytest
import typer

from assistant.cli.main import app
from assistant.cli.relay import routes
from assistant.server import address, control
from tests.conftest import COMMAND
from tests.servers.openai_compatible import calls, hangs

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Needs Unix sockets and terminals.")


class Terminal:
    def __init__(self, *arguments, **environment):
        self.keyboard, theirs = os.openpty()
        self.process = subprocess.Popen(
            [COMMAND, *arguments],
            env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | environment,
            **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
        )
        os.close(theirs)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)

    def shows(self, text):
        """Returns what came before it."""
        while text.encode() not in self.unread:
            assert select.select([self.keyboard], [], [], 120)[0], self.unread
            self.unread += os.read(self.keyboard, 65536)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def says(self, line):
        self.shows("\x1b[?2004h")
        os.write(self.keyboard, f"{line}\r".encode())


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    """Its server is started in another zone and language than any caller's."""
    home = tmp_path_factory.mktemp("served")
    kept = {n: v for n, v in os.environ.items() if not re.match("ASSISTANT_|OPENAI_|.*_API_KEY", n)}
    own = {"ASSISTANT_HOME": str(home), "ASSISTANT_DESKTOP": "no", "TZ": "Europe/Paris", "LC_ALL": "zh_CN"}
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], env=kept | own, stderr=-1) as server:
        try:
            assert b"http://127.0.0.1" in server.stderr.readline()
            yield home
        finally:
            server.send_signal(signal.SIGCONT)
            server.terminate()
    assert server.returncode == 0 and not (home / "server.json").exists()


@pytest.fixture
def served(shared_home, configure, request):
    configure(home=shared_home, profile=request.node.name[:60])
    return address.published(shared_home)


@pytest.fixture
def remote(served, configure, home):
    configure(home=home, server=served.url, token=served.token)
    return served


def test_a_command_gets_what_it_would_by_itself(served, command, cli, configure):
    cases = [
        (("ask", "Dentist on Friday at 3pm", "-v"), ""),
        (("ask", "我的护照在抽屉里", "--json"), ""),
        (("ask", "Remember this"), "The gate code is 7731"),
        (("chat", "--json"), "I like tea\nWhat do I like?\n/list\n/nonsense\n"),
        (("memory", "search", "passport", "--explain"), ""),
        (("ask", "--conversation", "99", "hi"), ""),
        (("ask", "--no-such-flag"), ""),
    ]
    before = control.figures(served)["requests"]
    through = [command(*arguments, stdin=stdin) for arguments, stdin in cases]
    assert control.figures(served)["requests"] - before >= 2 * len(cases)
    configure(profile="by itself")
    alone = [cli(*arguments, stdin=stdin) for arguments, stdin in cases]
    varying = r'\d+\.\d+ s|"seconds": [\d.]+|"uid": "[^"]+"'
    for pair in zip(through, alone, strict=True):
        one, other = (re.split(r"(\d\.\d\d)\b", re.sub(varying, "", repr(each))) for each in pair)
        assert one[::2] == other[::2]
        # The built-in embedder's vectors vary a little with the batch, and the server's batches are its own.
        assert [*map(float, one[1::2])] == pytest.approx([*map(float, other[1::2])], abs=0.03)


def test_the_client_imports_nothing_slow(served, command):
    result = command("ask", "I like tea", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.err.splitlines()}
    assert "Saved" in result.out and "tzlocal" in imported
    assert imported & {"pydantic", "langchain_core", "typer", "rich", "httpx", "sqlite3"} == set()


def test_the_callers_model_and_key_are_used_and_ctrl_c_cancels(served, model_server, eventually):
    model_server.script(calls("add_memory", {"fact": "I like tea"}), hangs())
    with Terminal("ask", "I like tea; write a poem on it") as terminal:
        terminal.shows("add_memory")
        eventually(lambda: len(model_server.requests) == 2)
        assert control.figures(served)["active"] == 1
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.process.wait(60) == 130
    eventually(lambda: control.figures(served)["active"] == 0)


def test_a_chat_at_the_prompt_asks_and_keeps_its_conversation(served, cli):
    with Terminal("chat") as terminal:
        terminal.says("My locker code is 4417")
        terminal.shows("Saved")
        terminal.says("Forget my locker code")
        terminal.shows("[y/N]")
        assert control.figures(served)["active"] == 1
        time.sleep(1)  # What is typed before the key is awaited is thrown away.
        os.write(terminal.keyboard, b"y")
        terminal.says("/quit")
        assert terminal.process.wait(60) == 0
    assert cli("memory", "list", "--json").json == []
    assert [c["turns"] for c in cli("conversations", "--json").json] == [2]


def test_the_trace_leaves_out_what_the_reply_says(served):
    with Terminal("ask", "My locker code is 4417") as terminal:
        drawn = terminal.shows("Offline mode")
    # The passing area is wiped before the cursor is shown again.
    lasting = drawn.rpartition("\x1b[?25h")[2]
    assert "add_memory" in lasting and "Observation" in lasting and lasting.count("Saved") == 1


def test_a_stuck_server_is_bypassed_and_never_repeats_the_write(served, command, cli, eventually):
    os.kill(served.pid, signal.SIGSTOP)
    try:
        assert command("ask", "Paid 12 pounds for lunch").code == 0
    finally:
        os.kill(served.pid, signal.SIGCONT)
    assert command("ask", "hello").code == 0
    eventually(lambda: control.figures(served)["active"] == 0)
    assert len(cli("memory", "list", "--json").json) == 1


def test_only_the_users_socket_takes_settings(served):
    assert stat.S_IMODE(Path(served.socket).parent.stat().st_mode) == 0o700
    body = {"arguments": ["ask", "hi"], "environment": {"ASSISTANT_CITY": "Paris"}}
    headers = {"Authorization": f"Bearer {served.token}"}
    reply = httpx.post(f"{served.url}/v1/commands", json=body, headers=headers, trust_env=False)
    assert reply.json()["error"]["code"] == "serve.no_settings"


def test_a_second_machine_uses_the_same_memory_and_keeps_none(remote, command, home, shared_home):
    added = command("memory", "add", "Dentist on 2031-05-06 at 3pm", "--json").json
    assert added["when"] == "2031-05-06T15:00:00+08:00"
    assert "Dentist" in command("ask", "When is the dentist?").out
    assert "BEGIN:VEVENT" in command("agenda", "--ics").out
    assert command("--profile", "another", "memory", "list", "--json").json == []
    for arguments in [
        ("backup", "x.db"),
        ("ask", "hi", "--image=x.png"),
        ("ask", "hi", "--model", "a:b"),
        ("--debug", "agenda"),
    ]:
        assert "does not work through a server" in command(*arguments).err
    refused = command("chat", stdin=f"/edit 1\n/attach {home}/a.jpg\n/show 1 --save-to {home}").err
    assert "editor" in refused and refused.count("through a server") == 2
    wrong = command("memory", "add", "x", ASSISTANT_TOKEN="wrong")
    assert wrong.code == 1 and "nothing was done" in wrong.err
    assert not home.exists()


def test_a_second_machine_that_denies_writes_gets_none(remote, command):
    assert command("ask", "I like tea", ASSISTANT_WRITES="Deny").code == 1
    assert command("ask", "I like tea", ASSISTANT_WRITES="never").code == 1
    assert command("memory", "list", "--json").json == []


def test_the_server_itself_refuses_what_is_not_remote(remote, tmp_path, capfd):
    from assistant.cli.relay.link import ServerLink

    link = ServerLink(remote.url, remote.token, {"lang": "en"})
    for arguments in (
        ["backup", str(tmp_path / "x.db")],
        ["report", "tea", "--output", str(tmp_path / "x.db")],
    ):
        assert link.run(arguments) == 1 and "does not work through a server" in capfd.readouterr().err
    assert not (tmp_path / "x.db").exists()


def test_a_server_named_in_the_file_is_never_replaced_by_a_local_store(cli, command, home, model_server):
    home.mkdir()
    (home / "config.toml").write_text(f'Server = "{model_server.url}"\n', "utf-16")
    assert "nothing was done" in command("memory", "add", "I like tea").err
    assert cli("memory", "add", "I like tea").code == 1
    assert not (home / "profiles").exists()


def test_no_remote_command_takes_a_path():
    with_paths = []
    for name in routes.REMOTE:
        found = typer.main.get_command(app)
        for word in name.split():
            found = found.commands[word]
        hints = inspect.signature(found.callback).parameters
        with_paths += [p.opts for p in found.params if "Path" in str(hints[p.name].annotation)]
    assert with_paths and {option for options in with_paths for option in options} <= {*routes.FILE_OPTIONS}


def test_a_terminal_starts_a_server_and_replaces_an_outdated_one(command, configure, home, eventually):
    def search():
        with Terminal("memory", "search", "--tag", "tea") as terminal:
            return terminal.shows("No")

    configure(resident="true")
    command("memory", "search", "--tag", "tea")
    assert not (home / "server.log").exists()
    try:
        assert "Starting a server" in search()
        assert "Starting a server" not in search()
        first = eventually(lambda: address.published(home))
        (home / "server.json").write_text(json.dumps(first._replace(build="older")._asdict()))
        eventually(lambda: "Starting a server" in search())
        eventually(lambda: (found := address.published(home)) and found.pid != first.pid)
    finally:
        assert command("serve", "--stop").code == 0
    assert not address.is_running(home)
