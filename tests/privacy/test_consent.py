"""A key that is merely in the environment may be another program's."""

import pytest

from assistant.cli.terminal import Terminal
from tests.servers.openai_compatible import says

QUESTION = "Why is the sky blue?"


@pytest.fixture
def exported(model_server, monkeypatch):
    monkeypatch.delenv("ASSISTANT_MODEL")
    model_server.script(says("Scattering."), repeat_last=True)
    return model_server


def test_a_script_stays_offline_and_is_told_the_setting(cli, exported):
    asked = cli("ask", QUESTION, "--json")
    assert asked.json["mode"] == "offline" and "ASSISTANT_MODEL=openai:" in asked.err
    for command in (["report", "sky"], ["review"], ["doctor"]):
        cli(*command)
    assert exported.requests == []


@pytest.mark.parametrize(("key", "mode"), [("y", "model"), ("n", "offline")])
def test_a_terminal_is_asked_once(cli, exported, monkeypatch, key, mode):
    with monkeypatch.context() as patch:
        patch.setattr(Terminal, "interactive", True)
        patch.setattr("assistant.cli.streams.key", lambda: key)
        first, second = cli("ask", QUESTION, "--json"), cli("ask", QUESTION, "--json")
    assert "would be sent to 127.0.0.1" in " ".join(first.err.split()) and "would be sent" not in second.err
    assert (first.json["mode"], second.json["mode"], bool(exported.requests)) == (mode, mode, key == "y")
    assert "OPENAI_API_KEY" not in cli("ask", QUESTION).err
