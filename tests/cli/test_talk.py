"""`ask` and `chat`: in pipes, and in a real terminal."""

import json
import os
import re
import select
import subprocess
import sys
import termios
import time
import tty

import pytest

from tests.conftest import COMMAND
from tests.servers.openai_compatible import hangs, says


def test_the_answer_goes_to_stdout_and_the_trace_only_where_asked(cli):
    plain = cli("ask", "My bike is green")
    assert plain.out == "Saved #1 My bike is green\n"
    assert ("Offline" in plain.err, "Thought" in plain.err) == (True, False)
    trace = cli("ask", "What colour is my bike?", "--verbose").err
    assert re.search(
        r"Thought: .+\nAction: search_memory\nAction Input: .+\nObservation: 1 of 1.*\n *#1 .+ s\)", trace
    )
    assert cli("ask", "What colour is my bike?", "--quiet").err == ""


def test_chat_reads_one_message_a_line(cli):
    result = cli("chat", "--json", stdin="我对花生过敏\n\n" + "x" * 250_000 + "\n我对什么过敏\n")
    saved, refused, recalled = map(json.loads, result.out.splitlines())
    assert (saved["saved"], refused["status"], recalled["cited"]) == ([1], "error", [1])
    assert saved["conversation"] == recalled["conversation"]
    assert result.code == 1


def test_slash_commands_share_the_chats_profile(cli):
    result = cli(
        "--profile",
        "工作",
        "chat",
        stdin="/tmp/x holds the logs\n/search the logs\n/forget #1\n/list\n/oops\n",
    )
    assert [line for line in result.out.splitlines() if line.startswith(("Saved", "Forgot", "Nothing"))] == [
        "Saved #1 /tmp/x holds the logs",
        "Forgot #1 /tmp/x holds the logs",
        'Nothing is saved yet. Try: assistant memory add "My passport is in the desk drawer"',
    ]
    assert "/oops is not a command" in result.err
    assert cli("memory", "list", "--all", "--json").json == []


def test_conversations_can_be_listed_and_continued(cli):
    first = cli("ask", "weather in London tomorrow", "--json").json["conversation"]
    second = cli("ask", "weather in Tokyo today", "--json").json["conversation"]
    assert cli("ask", "thanks", "--continue", "--json").json["conversation"] == second != first
    reply = cli("ask", "what about Paris?", "--conversation", first, "--json").json
    assert reply["steps"][0]["input"] == {"city": "Paris", "date": "2026-03-11", "days": 1}
    listed = cli("conversations", "--json").json
    assert [(entry["id"], entry["turns"]) for entry in listed] == [(first, 2), (second, 2)]
    assert "weather in London" in cli("conversations").out


def test_a_chinese_speaker_gets_chinese_whatever_the_locale(cli, monkeypatch):
    monkeypatch.delenv("ASSISTANT_LANG")
    monkeypatch.setenv("LC_ALL", "en_US.UTF-8")
    result = cli("chat", "--verbose", stdin="明天看牙\nok\n/agenda\n")
    assert not re.search("Saved|Thought|Offline|Due|I'm", result.out + result.err)


def test_piped_input_is_read_in_its_own_encoding(cli):
    cli("ask", "记住这个", stdin="周五和房东续签合同，押金不变".encode("gbk"))
    assert cli("memory", "show", 1, "--json").json["text"] == "周五和房东续签合同，押金不变"


def test_the_first_use_of_a_hosted_model_is_announced(cli, model_server, monkeypatch):
    monkeypatch.setattr("assistant.remote.llm.providers.Endpoint.is_local", False)
    model_server.script(says("Hello."), repeat_last=True)
    assert "will be sent to 127.0.0.1" in cli("ask", "hello").err
    assert "will be sent" not in cli("ask", "hello").err
    assert cli("ask", "hello", "--offline", "--json").json["mode"] == "offline"
    assert len(model_server.requests) == 2


def test_a_console_that_lacks_a_character_stops_nothing(command):
    assert command("memory", "add", "护照 🛂 café", PYTHONIOENCODING="ascii").code == 0
    assert command("memory", "list", PYTHONIOENCODING="ascii").code == 0
    assert command("memory", "list", "--json", PYTHONIOENCODING="ascii").json[0]["text"] == "护照 🛂 café"


@pytest.mark.parametrize("options", [["--json"], ["--limit", "3000"]])
def test_a_closed_pipe_ends_quietly(profile, options):
    with profile.database.transaction():
        for number in range(1500):
            profile.store.add(profile.store.draft(f"{'padding ' * 12}x{number}"))
    with subprocess.Popen([COMMAND, "memory", "list", *options], stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


class Screen:
    """The command, running in a pseudo-terminal."""

    def __init__(self, *arguments, **environment):
        self.keyboard, terminal = os.openpty()
        # The child opens the terminal by name, which makes it the one that Ctrl-C signals.
        adopt = (
            "import os, sys; os.close(os.open(os.ttyname(0), os.O_RDWR)); os.execv(sys.argv[1], sys.argv[1:])"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-c", adopt, COMMAND, *arguments],
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
            env=os.environ | {"TERM": "xterm", "COLUMNS": "80", "PROMPT_TOOLKIT_NO_CPR": "1"} | environment,
        )
        os.close(terminal)
        self.raw, self.read_to = b"", 0

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def answer(self, key):
        """Waits until single keys are read. Before that, a question or a Ctrl-C discards what is typed."""
        deadline = time.monotonic() + 120
        while termios.tcgetattr(self.keyboard)[tty.LFLAG] & termios.ICANON:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        self.type(key)

    def shows(self, wanted):
        """Waits for the text to appear after whatever was last waited for."""
        deadline = time.monotonic() + 120
        while True:
            text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", self.raw.decode(errors="ignore"))
            if (found := text.find(wanted, self.read_to)) >= 0:
                self.read_to = found + len(wanted)
                return
            assert time.monotonic() < deadline, text
            if select.select([self.keyboard], [], [], 0.1)[0]:
                self.raw += os.read(self.keyboard, 65536)


@pytest.fixture
def screen():
    opened = []
    yield lambda *arguments, **environment: opened.append(Screen(*arguments, **environment)) or opened[-1]
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.keyboard)


def test_the_chat_in_a_terminal(cli, screen):
    cli("memory", "add", "Flying to London tomorrow")
    cli("memory", "add", "My passport is in the desk drawer")
    chat = screen("chat", NO_COLOR="1")
    for opening in ("Offline mode", "assistant setup", "Coming up", "Flying to London", "Open-Meteo"):
        chat.shows(opening)
    chat.shows(">")
    chat.answer("half a thought\x03")
    chat.shows("half a thought")
    chat.shows(">")
    chat.type("\x1b[200~Gate code 9921\nSide door 1177\x1b[201~\r")
    for part in ("Thought", "add_memory", "Observation", "Offline mode", ">"):
        chat.shows(part)
    chat.type("I like green tea\r")
    for part in ("Saved #4", "Offline mode", ">"):
        chat.shows(part)
    chat.type("forget #1\r")
    chat.shows("[y/N]")
    chat.answer("y")
    for part in ("Forgot", "Offline mode", ">"):
        chat.shows(part)
    chat.type("\x04")
    assert chat.process.wait(60) == 0
    assert not re.search(rb"\x1b\[(?:[0-9]+;)*3[1-7][;m]", chat.raw)
    texts = [memory["text"] for memory in cli("memory", "list", "--json").json]
    assert texts == [
        "I like green tea",
        "Gate code 9921\nSide door 1177",
        "My passport is in the desk drawer",
    ]


def test_a_reply_streams_and_ctrl_c_ends_only_the_turn(screen, model_server):
    model_server.script(hangs(after="The first half of a reply"), says("A **bold** <b> reply"))
    chat = screen("chat")
    chat.shows(">")
    chat.type("tell me a story\r")
    chat.shows("The first half")
    chat.type("\x03")
    chat.shows("Stopped.")
    chat.shows(">")
    chat.type("\x1b[A\r")
    chat.shows("A bold <b> reply")
    assert model_server.requests[1]["messages"][-1]["content"].endswith("\ntell me a story")


def test_an_imported_question_comes_back_with_its_reply_and_speaker(cli):
    turns = [
        ("user", "How long should I boil an egg?"),
        ("Claude", "About seven minutes."),
        ("user", "Thanks"),
    ]
    lines = [json.dumps({"speaker": speaker, "text": text, "thread": "eggs"}) for speaker, text in turns]
    cli("memory", "import", "-", stdin="\n".join(lines))
    reply = cli("ask", "how long to boil an egg?", "--json").json
    assert (reply["cited"], "Claude: About seven minutes." in reply["answer"]) == ([1, 2], True)
