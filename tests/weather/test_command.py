import pytest
from rich.cells import cell_len

from assistant.cli.terminal import Terminal
from assistant.core.config import load_settings


@pytest.mark.parametrize(("lang", "words"), [("en", "Take an umbrella"), ("zh", "记得带伞")])
def test_the_table_fits_80_columns(cli, open_meteo, monkeypatch, lang, words):
    monkeypatch.setenv("ASSISTANT_LANG", lang)
    open_meteo.set_day("2026-03-11", code=99, low=-12.5, high=-10.5, rain_chance=100, wind=120.5)
    out = cli("weather", "new", "york", "--days", 3).out
    assert max(map(cell_len, out.split("\n\n")[0].splitlines())) <= 80
    assert all(part in out for part in (words, "-10.5°C", "100%", "https://open-meteo.com/"))


def test_a_period_in_json_for_the_home_city(cli, monkeypatch):
    monkeypatch.setenv("ASSISTANT_CITY", "杭州")
    report = cli("weather", "--date", "下周", "--json").json
    assert report["place"]["name"] == "杭州"
    assert [day["date"] for day in report["days"]] == [f"2026-03-{day}" for day in range(16, 23)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([], "ASSISTANT_CITY"), (["[red]x"], "[red]x"), (["Paris", "--days", 999], "between 1 and 366")],
)
def test_bad_input_gets_one_sentence(cli, arguments, words):
    result = cli("weather", *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert words in result.err


def test_the_home_city_is_asked_for_once_and_kept_only_if_found(cli, monkeypatch):
    monkeypatch.setattr(Terminal, "interactive", True)
    assert (cli("weather", stdin="Xyzzyville\n").code, load_settings().city) == (1, None)
    assert (cli("weather", stdin="成都\n").code, load_settings().city) == (0, "成都")
    assert "Chengdu" in cli("weather").out
