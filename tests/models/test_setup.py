import pytest

from assistant.core.config import load_settings, save_settings
from assistant.remote.llm.providers import chosen_model, endpoint
from tests.servers.openai_compatible import KEY, ModelServer, calls, fails, says

WORKS = calls("confirm", {"word": "ready"}), says("Done.")


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def set_up(cli, server):
    def run(model="deepseek:m", key=f"{KEY}\r\n"):
        return cli("setup", "--model", model, "--base-url", server.url, "--key-stdin", stdin=key)

    return run


def test_a_model_that_calls_a_tool_is_saved_with_its_key(set_up, server):
    server.script(*WORKS)
    result = set_up()
    assert result.code == 0 and KEY not in result.out + result.err
    saved = endpoint(load_settings(), chosen_model(load_settings()))
    assert (saved.provider, saved.model, saved.base_url) == ("deepseek", "m", server.url)
    assert server.headers[0]["authorization"] == f"Bearer {saved.key.get_secret_value()}" == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([fails(401, message=KEY)], "did not accept the API key"),
        ([fails(404)], "no model 'm'"),
        ([says("ready")], "no valid tool call"),
        ([calls("confirm", '{"word": "rea')], "no valid tool call"),
        ([WORKS[0], fails(400, message="Unknown role: tool")], "Unknown role"),
    ],
)
def test_what_does_not_work_is_not_saved(set_up, server, home, replies, words):
    server.script(*replies)
    result = set_up()
    assert result.code == 1 and words in result.err and KEY not in result.err
    assert not (home / "config.toml").exists()


def test_a_saved_key_serves_a_new_model_but_not_a_new_address(set_up, server):
    save_settings(load_settings(), keys={"ollama": KEY}, base_urls={"ollama": server.url})
    server.script(*WORKS, *WORKS)
    assert set_up("ollama:next", key="").code == 0
    save_settings(load_settings(), base_urls={"ollama": "https://old.example/v1"})
    assert set_up("ollama:next", key="").code == 0
    assert [KEY in str(headers) for headers in server.headers] == [True, True, False, False]
    assert endpoint(load_settings(), "ollama:next").key is None


@pytest.mark.parametrize(("model", "variable"), [("qwen:m", "DASHSCOPE_API_KEY"), ("m", "OPENAI_BASE_URL")])
def test_a_variable_that_would_override_the_new_settings_is_named(
    set_up, server, monkeypatch, model, variable
):
    monkeypatch.setenv(variable, f"{server.url}/other")
    result = set_up(model)
    assert result.code == 1 and f"{variable} is set" in result.err
    assert server.headers == []


def test_without_a_terminal_or_flags_it_says_how_to_script_it(cli):
    result = cli("setup")
    assert result.code == 1 and "--key-stdin" in result.err


def test_config_gives_each_origin_and_no_secret(cli, monkeypatch):
    save_settings(load_settings(), city="[red]上海", keys={"qwen": KEY}, chroma_token=KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://me:{KEY}@example.org/v1")
    as_json, as_table = cli("--profile", "work", "config", "--json"), cli("config")
    origins = {"city": "file", "keys.qwen": "file", "OPENAI_API_KEY": "environment", "profile": "flag"}
    assert {name: as_json.json[name]["origin"] for name in origins} == origins
    assert as_json.json["units"] == {"value": "metric", "origin": "default"}
    assert "[red]上海" in as_table.out and "example.org/v1" in as_table.out
    assert KEY[-6:] not in as_json.out + as_table.out + as_table.err
