import os

import pytest

from assistant.config import load_settings
from assistant.providers import presets
from tests.servers.openai_compatible import ModelServer


@pytest.fixture(autouse=True)
def no_provider_settings(monkeypatch, tmp_path):
    keys = {preset.key_variable for preset in presets().values()}
    for name in list(os.environ):
        if name in keys or name.startswith(("OPENAI_", "ASSISTANT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ASSISTANT_LANG", "en")
    monkeypatch.setattr("assistant.provider_requests.FIRST_WAIT", 0.01)


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def connect(server):
    from assistant.agent.model_client import ModelClient

    def client(spec="openai:scripted", **flags):
        return ModelClient(load_settings(**flags), spec)

    return client
