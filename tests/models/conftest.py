import pytest

from assistant.core.config import load_settings
from assistant.remote.llm.client import ModelClient


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("assistant.remote.llm.requests.FIRST_WAIT", 0.01)


@pytest.fixture
def connect(model_server):
    return lambda spec="openai:scripted", **flags: ModelClient(load_settings(**flags), spec)
