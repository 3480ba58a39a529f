import pytest

from assistant.core.config import load_settings
from assistant.core.errors import SettingError
from assistant.remote.llm.providers import chosen_model, endpoint, split_spec


@pytest.mark.parametrize(
    ("spec", "parts"),
    [
        ("ollama:qwen2.5:7b", ("ollama", "qwen2.5:7b")),
        ("gpt-4o-mini", ("openai", "gpt-4o-mini")),
        ("qwen2.5:7b", ("openai", "qwen2.5:7b")),
        ("openrouter:meta/llama:free", ("openrouter", "meta/llama:free")),
        (" DashScope： Qwen-Plus ", ("qwen", "Qwen-Plus")),
        ("kimi", ("moonshot", "")),
        ("deepsek:chat", ("deepsek", "chat")),
    ],
)
def test_a_name_splits_into_provider_and_model(spec, parts):
    assert split_spec(spec) == parts


def test_a_model_is_chosen_by_its_setting_and_never_by_a_key_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://other.example/v1")
    assert chosen_model(load_settings()) is None
    assert chosen_model(load_settings(model="Offline")) is None
    assert chosen_model(load_settings(model="mine")) == "mine"


def test_the_environments_key_comes_before_the_saved_one_and_neither_is_shown(monkeypatch):
    settings = load_settings(keys={"deepseek": "saved-secret"})
    saved = endpoint(settings, "deepseek")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "exported-secret\r\n")
    exported = endpoint(settings, "deepseek")
    assert (saved.key.get_secret_value(), saved.key_setting) == ("saved-secret", "keys.deepseek")
    assert (exported.key.get_secret_value(), exported.key_setting) == ("exported-secret", "DEEPSEEK_API_KEY")
    assert "-secret" not in repr([saved, exported])


def test_a_saved_openai_key_does_not_follow_the_environment_to_another_server(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://other.example/v1/chat/completions")
    found = endpoint(load_settings(keys={"openai": "saved"}), "openai:m")
    assert (found.base_url, found.key) == ("https://other.example/v1", None)


@pytest.mark.parametrize(
    ("url", "host", "is_local"),
    [
        ("http://localhost:8080/v1", "localhost:8080", True),
        ("http://[::1]:8080/v1", "[::1]:8080", True),
        ("http://192.168.1.5/v1", "192.168.1.5", False),
        ("https://me:secret@localhost.example/v1", "localhost.example", False),
    ],
)
def test_any_name_with_an_address_is_a_provider(url, host, is_local):
    found = endpoint(load_settings(base_urls={"office": url}), "office:m")
    assert (found.host, found.is_local) == (host, is_local)


@pytest.mark.parametrize(
    ("spec", "variables", "words"),
    [
        ("qwen:m", {"OPENAI_API_KEY": "k"}, "set DASHSCOPE_API_KEY"),
        ("qwen:m", {"DASHSCOPE_API_KEY": "“sk-1”"}, "copy it again"),
        ("compatible:m", {}, "base_urls.compatible"),
        ("anthropic:", {}, "names no model"),
        ("m", {"OPENAI_BASE_URL": "other.example/v1"}, "OPENAI_BASE_URL is not a web address"),
        ("m", {"OPENAI_BASE_URL": "http://other.example:port"}, "OPENAI_BASE_URL is not a web address"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, spec, variables, words):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SettingError, match=words):
        endpoint(load_settings(), spec)


def test_a_providers_other_name_serves_in_the_tables_too():
    found = endpoint(
        load_settings(base_urls={"Kimi": "https://kimi.example"}, keys={"kimi": "k"}), "moonshot"
    )
    assert (found.base_url, found.key.get_secret_value()) == ("https://kimi.example", "k")
