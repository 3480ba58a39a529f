import pytest

from assistant.agent.model_client import ModelClient
from assistant.config import load_settings


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr("assistant.provider_requests.FIRST_WAIT", 0.01)


@pytest.fixture
def connect(model_server):
    return lambda spec="openai:scripted", **flags: ModelClient(load_settings(**flags), spec)
