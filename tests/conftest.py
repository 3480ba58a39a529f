"""Every test gets a throwaway home, a fixed clock, and no way to reach a remote service."""

import io
import json
import os
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from unittest.mock import patch

import pytest
import tzlocal
from hypothesis import settings as hypothesis_settings

from assistant.core.config import load_settings
from assistant.core.context import Audience, Context
from assistant.core.reporting import Reporter
from assistant.understand.bert import prepared
from assistant.understand.checkpoints import PARSER

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# Under nohup or in a background job these are ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

COMMAND = str(Path(sys.executable).with_name("assistant"))
NOW = "2026-03-10T09:00:00+08:00"  # A Tuesday.


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("ASSISTANT_", "OPENAI_", "LANGSMITH_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ASSISTANT_LANG", "en")
    monkeypatch.setenv("ASSISTANT_NOW", NOW)
    monkeypatch.setenv("ASSISTANT_RESIDENT", "false")
    monkeypatch.setenv("ASSISTANT_DESKTOP", "false")
    set_zone(monkeypatch, "Asia/Shanghai")
    return tmp_path / "home"


def set_zone(monkeypatch, name):
    monkeypatch.setenv("TZ", name)
    tzlocal.reload_localzone()


@pytest.fixture
def zone(monkeypatch):
    """Call it with a zone's name to move the user there."""
    return lambda name: set_zone(monkeypatch, name)


@pytest.fixture(autouse=True)
def open_meteo(home, monkeypatch):
    from tests.servers.open_meteo import OpenMeteo

    with OpenMeteo() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def model_server(monkeypatch):
    from tests.servers.openai_compatible import ModelServer

    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def profile(home):
    from assistant.profile import Profile

    opened = Profile(Context(load_settings()))
    yield opened
    opened.close()


@pytest.fixture(scope="session", autouse=True)
def encoder():
    """Fetched first, since some tests read with no profile to fetch it."""
    prepared(PARSER, Reporter())


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli():
    """Runs a command in this process, which spares each call the imports."""
    from assistant.cli.main import run

    def call(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        source = io.TextIOWrapper(io.BytesIO(data), "utf-8")
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
        with patch("sys.stdin", source), redirect_stdout(out), redirect_stderr(err):
            code = run([str(argument) for argument in arguments])
        return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    return call


@pytest.fixture
def command():
    """Runs the installed command in a process of its own. Keywords are environment variables."""

    def call(*arguments, stdin="", **environment):
        ended = subprocess.run(
            [COMMAND, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
            timeout=300,
        )
        return Result(ended.returncode, ended.stdout, ended.stderr)

    return call


class Person(Audience):
    """Somebody at a terminal, who gives the same answer to every question."""

    can_be_asked = True

    def __init__(self, agrees=True, city=""):
        self.agrees, self.city, self.questions = agrees, city, []

    def confirm(self, question):
        self.questions.append(question)
        return self.agrees

    def ask(self, question):
        self.questions.append(question)
        return self.city


@pytest.fixture
def person():
    return Person


@pytest.fixture
def configure(monkeypatch):
    """Call it with settings for the messages that follow."""

    def change(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"ASSISTANT_{name.upper()}", str(value))

    return change


@pytest.fixture
def say(request, profile, open_meteo, configure):
    """Sends a message in one conversation: to the scripted model if the test has one, else offline."""
    from assistant.agent.assistant import Assistant
    from assistant.remote.llm.providers import chosen_model

    if "model_server" in request.fixturenames:
        request.getfixturevalue("model_server")
        configure(model="openai:scripted")
    assistant, turns = Assistant(chosen_model(load_settings())), []

    def send(message, audience=None, on=None, **more):
        if on:
            configure(now=on if "T" in on else f"{on}T09:00")
            open_meteo.today = date.fromisoformat(on[:10])
        conversation = turns[-1].conversation.id if turns else None
        context = Context(load_settings(), audience or Audience(), conversation=conversation)
        turns.append(assistant.answer(profile.within(context), message, **more))
        assistant.tidy_up(turns[-1])
        return turns[-1]

    return send


@pytest.fixture
def texts(profile):
    """The active memories' texts, oldest first."""
    return lambda: [memory.text for memory in profile.store.where("status = 'active' ORDER BY id")]


def pytest_collection_modifyitems(items):
    """What the trained models get wrong keeps its right value here, as an expected failure."""
    lines = (Path(__file__).parent / "misread.txt").read_text(encoding="utf-8").splitlines()
    misread = {line for line in lines if not line.startswith("#")}
    for item in items:
        if item.nodeid.encode().decode("unicode_escape") in misread:
            item.add_marker(pytest.mark.xfail(reason="The parser or the matcher misreads it."))
