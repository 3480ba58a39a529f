import pytest

from assistant.core.config import load_settings


@pytest.fixture
def embeddings(model_server, monkeypatch):
    """Vectors come from the loopback provider, which costs a process far less than the built-in model."""
    monkeypatch.delenv("ASSISTANT_MODEL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.setenv("ASSISTANT_BASE_URLS", f'{{"compatible": "{model_server.url}"}}')
    monkeypatch.setenv("ASSISTANT_EMBEDDINGS", "compatible:one")
    monkeypatch.setenv("ASSISTANT_RERANK", "false")
    return model_server


@pytest.fixture
def folder(home):
    return load_settings().profile_folder
