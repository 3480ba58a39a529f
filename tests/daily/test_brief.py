import pytest


@pytest.fixture
def add(cli, configure):
    def save(text, *options, on="2027-01-12"):
        configure(now=f"{on}T07:00")
        saved = cli("memory", "add", text, *options, "--json").json
        configure(now="2027-01-12T07:00")
        return saved["id"]

    return save


def test_a_brief_holds_the_day_and_what_is_near(cli, add, configure, open_meteo):
    configure(city="Shanghai")
    open_meteo.set_day("2027-01-12", code=63, rain_chance=90)
    shown = [
        add("Dentist today at 3pm"),
        add("Send the tax form", "--kind", "todo", "--when", "2027-01-08", on="2027-01-04"),
        add("Ivo's birthday is 15 January"),
        add("Imogen was born 19 January 2017"),
        add("Passport expires 9 February 2027"),
        add("Saw the northern lights today", on="2024-01-12"),
    ]
    add("Pottery on Thursday")
    add("Lena's birthday is 3 March")
    brief = cli("brief", "--json").json
    assert (brief["cited"], brief["warnings"]) == (shown, [])
    for words in ("15:00  #1 Dentist", "Fri 8 Jan  #2", "Tue 19 Jan  #4", "2024  #6", "Take an umbrella"):
        assert words in brief["text"]
    assert cli("brief").out == brief["text"] + "\n"


def test_empty_parts_are_left_out(cli):
    assert cli("brief").out == "Brief for Tue 10 Mar 2026\n\nNothing is due today.\n"


def test_the_rest_comes_when_the_weather_fails(cli, add, configure, open_meteo):
    configure(city="Shanghai", lang="zh")
    open_meteo.down = True
    add("今天下午三点看牙")
    brief = cli("brief", "--json").json
    assert "看牙" in brief["text"]
    assert "天气" not in brief["text"]
    assert "没有Shanghai的天气" in brief["warnings"][0]


def test_the_forecast_follows_the_user_and_a_trip_brings_its_list(cli, add, configure):
    configure(city="Shanghai")
    add("Going to Paris", "--when", "2027-01-10/2027-01-13", on="2027-01-04")
    add("Flying to Rome on 14 January")
    cli("lists", "packing", "--add", "adapter")
    text = cli("brief").out
    assert all(words in text for words in ("Weather for Paris", "Weather for Rome", "To pack (1): adapter"))
    assert "Shanghai" not in text
    assert text.count("Open-Meteo.com") == 1


def test_a_second_brief_needs_no_request(command, open_meteo):
    first = command("brief", ASSISTANT_CITY="Paris").out
    open_meteo.down = True
    assert "16–23°C" in first
    assert command("brief", ASSISTANT_CITY="Paris").out == first


def test_a_password_is_never_the_memory_of_the_day(cli, add):
    add("The wifi password is bluefish42", on="2025-01-12")
    assert cli("brief", "--json").json["cited"] == []


def test_a_full_day_is_cut_and_says_so(cli, add):
    for hour in range(8, 20):
        add(f"Patient {hour}", "--when", f"2027-01-12T{hour:02}:00")
    assert "4 more" in cli("brief").out


@pytest.mark.parametrize("message", ["give me my morning briefing", "今日简报"])
def test_the_chat_gives_it_too(say, add, message):
    saved = add("Dentist today at 3pm")
    turn = say(message)
    assert (turn.cited, turn.saved) == ([saved], [])
