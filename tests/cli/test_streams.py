"""Standard streams that are closed, broken, left open or in another encoding."""

import os
import signal
import subprocess
import sys
from unittest.mock import patch

import pytest

from assistant.cli.terminal import Terminal

START = [sys.executable, "-m", "assistant"]


def saved(cli):
    return [memory["text"] for memory in cli("memory", "list", "--json").json]


@pytest.fixture
def broken_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_stops_nothing(cli, closing):
    line = f'"$@" memory add tea --json {closing}'
    ended = subprocess.run(["sh", "-c", line, "sh", *START], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr, saved(cli)) == (0, "", ["tea"])


def test_a_reader_that_has_left_is_no_failure(cli, broken_pipe):
    cli("memory", "add", "tea")
    ended = subprocess.run([*START, "memory", "export"], stdout=broken_pipe, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_work_goes_on_when_nobody_reads_the_warnings(cli, home, broken_pipe):
    cli("memory", "add", "tea")
    backups = home / "profiles/default/backups"
    backups.rename(home / "elsewhere")
    backups.write_text("in the way, so that every command starts with a warning")
    ended = subprocess.run([*START, "memory", "add", "jazz"], stdout=subprocess.PIPE, stderr=broken_pipe)
    assert (ended.returncode, b"Saved" in ended.stdout, saved(cli)) == (0, True, ["jazz", "tea"])


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="There is no device that is always full.")
def test_results_that_cannot_be_written_are_a_failure(cli):
    cli("memory", "add", "tea")
    line = '"$@" memory export > /dev/full'
    ended = subprocess.run(["sh", "-c", line, "sh", *START], capture_output=True, text=True)
    assert (ended.returncode, "No space" in ended.stderr, ended.stderr.count("\n")) == (1, True, 1)


@pytest.mark.parametrize("loading", ["typer", "pydantic"])
def test_ctrl_c_while_it_loads_prints_no_traceback(loading):
    program = f"""if True:
        import os, signal, sys
        sys.addaudithook(lambda event, values: event == "import" and values[0] == {loading!r}
                         and os.kill(os.getpid(), signal.SIGINT))
        from assistant.__main__ import main
        main()"""
    ended = subprocess.run([sys.executable, "-c", program, "memory", "list"], capture_output=True, text=True)
    assert (ended.returncode in (130, -signal.SIGINT), ended.stderr.strip()) == (True, "")


def test_ask_says_that_it_waits_for_a_pipe_left_open():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*START, "ask", "what is 6 * 7"], text=True, **pipes) as child:
        assert "Waiting for the piped input" in child.stderr.readline()
        child.kill()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("我对花生过敏", "utf-8"), ("我对花生过敏", "utf-16"), ("My café is in Zürich", "cp1252")],
)
def test_what_is_piped_to_chat_is_saved_intact_under_a_western_locale(cli, text, encoding):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    data = f"{text}\r\n".encode(encoding)
    assert subprocess.run([*START, "chat"], input=data, env=environment, capture_output=True).returncode == 0
    assert saved(cli) == [text]


@pytest.mark.parametrize(
    ("typed", "is_yes"), [("Y", True), ("是", True), ("好的", True), ("不是", False), ("\r", False)]
)
def test_yes_may_be_said_in_chinese(typed, is_yes):
    with patch.object(Terminal, "interactive", True), patch("typer.getchar", return_value=typed):
        assert Terminal("zh").confirm("?") is is_yes
