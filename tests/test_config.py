import stat
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.core.config import Settings, load_settings, save_settings
from assistant.core.errors import SettingError


@pytest.fixture
def write(home):
    def config(text, encoding="utf-8"):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_bytes(text.encode(encoding))

    return config


def test_a_flag_beats_the_environment_which_beats_the_file(write, monkeypatch):
    write('city = "file"\nmodel = "file"\nprofile = "file"')
    monkeypatch.setenv("ASSISTANT_CITY", "")
    monkeypatch.setenv("ASSISTANT_MODEL", "environment")
    monkeypatch.setenv("ASSISTANT_PROFILE", "environment")
    settings = load_settings(profile="flag", model=None)
    names = ("city", "model", "profile")
    assert [getattr(settings, name) for name in names] == ["file", "environment", "flag"]
    assert [settings.origin(name) for name in (*names, "units")] == ["file", "environment", "flag", "default"]


def test_tables_merge_entry_by_entry(write, monkeypatch):
    write('[keys]\nQwen = "file"\nzhipu = "file"')
    monkeypatch.setenv("ASSISTANT_KEYS", '{"zhipu": "environment"}')
    settings = load_settings()
    assert settings.keys.keys() == {"qwen", "zhipu"}
    for provider, origin in (("qwen", "file"), ("zhipu", "environment")):
        assert settings.keys[provider].get_secret_value() == settings.origin(f"keys.{provider}") == origin


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_is_read_as_people_type_and_save_it(write, encoding):
    write('# 我的设置\r\nASSISTANT_CITY = " 上海 "\r\nUnits = "Ｉmperial"\r\nmax-steps = "3"\r\n', encoding)
    settings = load_settings()
    assert (settings.city, settings.units, settings.max_steps) == ("上海", "imperial", 3)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('units = "stone"', "'units' in .* has a bad value"),
        ("timeout = inf", "'timeout' in .* has a bad value"),
        ('citty = "Paris"', "'citty' in .* is not a setting"),
        ("city = Paris", "not valid TOML"),
        ('home = "/elsewhere"', "set ASSISTANT_HOME"),
        ('[base_urls]\nqwen = "example.com"', "'base_urls.qwen' in .* http"),
        ('[keys]\nqwen = "k"\nwrites = "deny"', r"'writes' in .* is under \[keys\]"),
    ],
)
def test_a_fault_in_the_file_is_named(write, text, words):
    write(text)
    with pytest.raises(SettingError, match=words):
        load_settings()


@pytest.mark.parametrize("name", ["ASSISTANT_RETRIES", "ASSISTANT_LANG", "ASSISTANT_NOW"])
def test_a_bad_variable_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "many")
    with pytest.raises(SettingError, match=name):
        load_settings()


def test_a_key_in_the_wrong_place_stays_out_of_the_traceback(write):
    write('api_key = "sk-secret"')
    with pytest.raises(SettingError) as caught:
        load_settings()
    assert "sk-secret" not in "".join(traceback.format_exception(caught.value))


def test_saved_settings_are_private_and_can_be_added_to_by_hand(home):
    save_settings(load_settings(), keys={"qwen": "a"})
    path = home / "config.toml"
    assert [stat.S_IMODE(p.stat().st_mode) for p in (home, path)] == [0o700, 0o600]
    path.write_text(path.read_text() + 'city = "Paris"\n')
    assert load_settings().city == "Paris"


def test_saving_keeps_the_rest_of_the_file(write, home):
    write('City = "Paris"  # home\n[keys]\nqwen = "a"\n')
    save_settings(load_settings(), city="Lyon", model="zhipu:m", keys={"zhipu": "b"})
    settings = load_settings()
    assert (settings.city, settings.model, settings.keys.keys()) == ("Lyon", "zhipu:m", {"qwen", "zhipu"})
    assert "# home" in (home / "config.toml").read_text()


@given(st.text("./\\%:~2E工作a", min_size=1, max_size=8), st.text("./%2E工作a", min_size=1, max_size=8))
def test_each_profile_has_a_folder_of_its_own_inside_the_home(first, second):
    one, other = Settings(profile=first), Settings(profile=second)
    assert one.profile_folder.resolve().parent == one.home.resolve() / "profiles"
    assert (one.profile_folder == other.profile_folder) == (first == second)
