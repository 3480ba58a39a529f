"""A command imports only what it uses, and models load behind it without harm."""

import subprocess
import sys

import pytest

HEAVY = {
    *("chromadb", "ctranslate2", "httpx", "huggingface_hub", "langchain", "langchain_chroma"),
    *("langchain_classic", "langchain_community", "langchain_core", "langchain_openai", "langsmith"),
    *("mcp", "numpy", "openai", "prompt_toolkit", "sentencepiece", "tokenizers"),
}


@pytest.fixture
def imported_by(command):
    def packages(*arguments):
        result = command(*arguments, PYTHONPROFILEIMPORTTIME="1")
        assert result.code == 0, result.err[-500:]
        lines = [line for line in result.err.splitlines() if line.startswith("import time:")]
        found = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
        assert "typer" in found
        return found

    return packages


def python(program, *options):
    arguments = [sys.executable, *options, "-c", program]
    ended = subprocess.run(arguments, capture_output=True, encoding="utf-8", timeout=300)
    return ended.returncode, ended.stdout, ended.stderr


def test_help_imports_nothing_heavy(imported_by, home):
    assert imported_by("--help") & {*HEAVY, "pydantic_settings", "rich", "sqlite3"} == set()
    assert not home.exists()


@pytest.mark.parametrize("arguments", [("memory", "add", "明天看牙医"), ("memory", "list"), ("agenda",)])
def test_everyday_commands_import_nothing_heavy(cli, imported_by, arguments):
    cli("memory", "add", "Pay the rent every Friday")
    reading = {"ctranslate2", "numpy", "sentencepiece"} if "add" in arguments else set()  # The parser's.
    assert imported_by(*arguments) & HEAVY <= reading


WARM_UP_TWICE = """
import threading
from assistant.core.config import load_settings
from assistant.profile import Profile
from assistant.core.context import Context
profile = Profile(Context(load_settings()))
profile.warm_up()
profile.warm_up()
print(sum(thread.name == "warm-up" for thread in threading.enumerate()))
"""


@pytest.mark.parametrize(
    ("ending", "code"), [("", 0), ("from assistant.cli.streams import leave; leave(3)", 3)]
)
def test_a_process_may_end_while_the_models_load(cli, profile, ending, code):
    cli("memory", "add", "green tea")
    profile.embedder.embed(["Fetches the model, if need be."])
    assert python(WARM_UP_TWICE + ending) == (code, "1\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="Moves the cache folder as Linux allows.")
def test_warming_up_downloads_nothing(cli, tmp_path, monkeypatch):
    cli("memory", "add", "green tea")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert python(WARM_UP_TWICE) == (0, "0\n", "")
    assert not (tmp_path / "cache").exists()
