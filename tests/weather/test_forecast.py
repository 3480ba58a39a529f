import json
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.core.config import load_settings
from assistant.core.errors import InputError, UnavailableError
from assistant.remote.weather import Weather, service
from tests.servers.open_meteo import OpenMeteo

TODAY = date(2026, 3, 10)
TOMORROW = date(2026, 3, 11)


@pytest.fixture
def weather():
    return Weather(load_settings())


def forecasts(server):
    return [request.query for request in server.requests if request.path == "/v1/forecast"]


@pytest.mark.parametrize(
    ("typed", "english", "chinese"),
    [
        ("上海市", "Shanghai, China", "上海（中国）"),
        ("紐約", "New York, United States", "纽约（美国）"),
        ("  new  york. ", "New York, United States", "纽约（美国）"),
        ("浙江省杭州市", "Hangzhou, Zhejiang, China", "杭州（浙江，中国）"),
        ("上海市徐汇区", "Shanghai, China", "上海（中国）"),
        ("中国，成都", "Chengdu, Sichuan, China", "成都（四川，中国）"),
        ("Paris", "Paris, Île-de-France, France", "巴黎（法国）"),
        ("Paris, Texas", "Paris, Texas, United States", "Paris（得克萨斯，美国）"),
        ("paris tx", "Paris, Texas, United States", "Paris（得克萨斯，美国）"),
        ("Cambridge, UK", "Cambridge, England, United Kingdom", "剑桥（英国）"),
        ("Japan", "Tokyo, Japan", "东京（日本）"),
    ],
)
def test_places_as_people_type_them(weather, typed, english, chinese):
    place = weather.report(typed).place
    assert (place.label("en"), place.label("zh")) == (english, chinese)


def test_the_capital_wins_over_a_village_listed_first(weather, open_meteo):
    assert "北京（中国）" in weather.report("北京").text("zh")
    assert forecasts(open_meteo)[0]["latitude"] == "39.91"
    assert forecasts(open_meteo)[0]["timezone"] == "Asia/Shanghai"


@pytest.mark.parametrize("typed", ["Xyzzyville", "Paris, Narnia", "", " ,", "(", "x" * 101, "\ud800"])
def test_an_unknown_place_is_the_callers_to_correct(weather, open_meteo, typed):
    with pytest.raises(InputError):
        weather.report(typed)
    assert forecasts(open_meteo) == []


def test_a_day_out_of_reach_gets_the_usual_weather_and_says_when_to_ask(weather, open_meteo):
    for year in range(2016, 2026):
        for day in range(8, 23):
            open_meteo.set_day(date(year, 4, day), low=year - 2010, high=20, precipitation=5 * (day < 14))
    report = weather.report("Shanghai", date(2026, 4, 15))
    assert (report.days, report.rain_expected, forecasts(open_meteo)) == ((), None, [])
    assert report.text("en").splitlines()[1:-1] == [
        "Wed 15 Apr 2026 is beyond the forecast's reach; ask again from Tue 31 Mar 2026.",
        "Not a forecast: the usual weather around Wed 15 Apr, over 10 years, is 10–20°C, "
        "with about 4 wet days in 10.",
        "For a usual year, pack: a jacket, an umbrella.",
    ]
    assert report.as_json()["usual"]["wet_share"] == 0.4
    assert report.verdict("will it rain?", "en") is None


@pytest.mark.parametrize("day", [date(2028, 2, 29), date(2026, 12, 30), date(2027, 1, 2), date.max])
def test_the_usual_weather_takes_ten_whole_years_at_any_date(weather, day):
    assert weather.report("Shanghai", day).usual.years == 10


def test_the_usual_weather_is_fetched_once_for_all_commands(command, open_meteo):
    first, second = (command("weather", "Paris", "--date", "July").out for _ in range(2))
    assert first == second
    assert "Not a forecast" in first
    assert [request.path for request in open_meteo.requests].count("/v1/archive") == 1


def test_past_days_get_what_was_recorded(weather, open_meteo):
    open_meteo.set_day("2026-03-05", code=63, low=3, high=9, precipitation=12.5)
    assert weather.report("London", date(2026, 3, 5), 2).text("en").splitlines()[1:3] == [
        "Thu 5 Mar 2026, as recorded: moderate rain, 3–9°C, 12.5 mm of precipitation",
        "No record of the weather could be had for Fri 6 Mar 2026.",
    ]
    assert weather.report("London", date(1900, 1, 1)).recorded == ()


def test_the_forecast_comes_although_the_archive_fails(weather, open_meteo):
    open_meteo.canned["/v1/archive"] = 503, "down"
    report = weather.report("London", days=20)
    assert len(report.days) == 16
    assert "archive of past and usual weather is unavailable" in report.text("en")


def test_a_purge_removes_the_cached_places(cli, home):
    cli("memory", "add", "Going to Hallstatt tomorrow")
    cli("weather", "Hallstatt")
    assert cli("memory", "forget", 1, "--purge", "--yes").code == 0
    assert not [path for path in home.rglob("*") if path.is_file() and b"Hallstatt" in path.read_bytes()]


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(start=st.integers(-20, 20), count=st.integers(1, 40))
def test_every_day_asked_for_is_accounted_for(weather, start, count):
    asked = [TODAY + timedelta(start + offset) for offset in range(count)]
    report = weather.report("Shanghai", asked[0], count)
    had = [day.date for day in report.days]
    assert [*report.past, *had, *report.beyond] == asked
    assert had == [day for day in asked if 0 <= (day - TODAY).days <= 15]


def test_today_where_the_place_is_a_day_ahead_or_behind(zone):
    assert Weather(load_settings()).report("New York", date(2026, 3, 9)).days[0].date == date(2026, 3, 9)
    zone("America/Los_Angeles")
    assert load_settings().clock().date() == date(2026, 3, 9)
    assert Weather(load_settings()).report("Tokyo").days[0].date == TODAY


def test_the_last_day_is_dropped_while_the_service_is_still_on_yesterday(open_meteo):
    open_meteo.today = date(2026, 3, 9)
    report = Weather(load_settings(now="2026-03-10T06:00+08:00")).report("上海", days=16)
    assert (len(report.days), report.beyond) == (15, (date(2026, 3, 25),))


def test_imperial_units(open_meteo):
    open_meteo.set_day(TODAY, low=-5, high=10, wind=48.3)
    text = Weather(load_settings(units="imperial")).report("London").text("en")
    assert all(part in text for part in ("23–50°F", "winter coat", "30 mph"))


def test_nulls_unknown_codes_and_absent_variables(weather, open_meteo):
    daily = {
        "time": [str(TODAY), str(TOMORROW)],
        "weather_code": [42, None],
        "temperature_2m_max": [9.5, None],
    }
    open_meteo.canned["/v1/forecast"] = 200, {"daily": daily}
    report = weather.report("London", days=2)
    assert "Tue 10 Mar 2026: high 9.5°C" in report.text("en")
    assert (report.missing, report.rain_expected, report.verdict("rain?", "en")) == ((TOMORROW,), None, None)
    assert json.loads(json.dumps(report.as_json()))["days"][0]["low"] is None


@pytest.mark.parametrize("path", ["/v1/search", "/v1/forecast"])
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((503, "down"), "error 503"),
        ((429, {"error": True, "reason": "Limit exceeded"}), "too many requests"),
        ((429, {"error": True, "reason": "Daily API request limit exceeded."}), "try again tomorrow"),
        ((429, {"error": True, "reason": "Hourly API request limit exceeded."}), "in an hour"),
        ((400, {"error": True, "reason": "Bad"}), "refused"),
        ((200, "<html>Sign in to the Wi-Fi</html>"), "could not be read"),
        ((200, {"results": [{"name": 1}], "daily": {"time": 3}}), "could not be read"),
    ],
)
def test_a_failure_is_one_sentence_and_is_not_cached(weather, open_meteo, path, reply, words):
    open_meteo.canned[path] = reply
    with pytest.raises(UnavailableError) as caught:
        weather.report("London")
    assert words in str(caught.value)
    open_meteo.canned.clear()
    assert weather.report("London").days


def test_no_connection():
    with OpenMeteo() as stopped:
        address = stopped.environment["ASSISTANT_GEOCODING_URL"]
    with pytest.raises(UnavailableError) as caught:
        Weather(load_settings(geocoding_url=address)).report("London")
    assert "could not be reached" in str(caught.value)


def test_replies_are_kept_for_a_short_while(weather, open_meteo, monkeypatch):
    assert weather.report("London") == weather.report("London")
    assert len(open_meteo.requests) == 2
    monkeypatch.setattr(service, "CACHE_SECONDS", -1)
    weather.report("London")
    assert len(open_meteo.requests) == 4


def test_advice_is_said_once_and_names_its_days(weather, open_meteo):
    for offset in (0, 1, 2, 4):
        open_meteo.set_day(TODAY + timedelta(offset), code=63, rain_chance=80)
    report = weather.report("London", days=7)
    assert report.advice("en") == [
        "Take an umbrella: rain is likely on Tue 10 Mar to Thu 12 Mar and Sat 14 Mar."
    ]
    assert report.rain_expected is True
    assert "https://open-meteo.com/" in report.text("zh")


@pytest.mark.parametrize(
    ("question", "figures", "start"),
    [
        ("明天要带伞吗", {"rain_chance": 80}, "要带伞"),
        ("明天要帶傘嗎", {}, "不用带伞"),
        ("明天冷不冷", {"low": -2}, "会冷"),
        ("Will it rain?", {"code": 95}, "Yes, rain"),
        ("Will it rain?", {"code": 73, "rain_chance": 90}, "No rain is expected, but snow"),
        ("Any snow tomorrow?", {}, "No, there is no snow"),
        ("Do I need a coat?", {"low": 11}, "Yes, take a coat: it gets down to 11°C"),
        ("Is it going to be hot?", {"high": 35}, "Yes, it will be hot"),
        ("How hot will it be?", {}, None),
        ("Weather for my train to the hotel", {}, None),
        ("明天天气怎么样", {}, None),
    ],
)
def test_a_yes_or_no_question_gets_its_answer(weather, open_meteo, question, figures, start):
    open_meteo.set_day(TOMORROW, **figures)
    verdict = weather.report("上海", TOMORROW).verdict(question, "en" if question.isascii() else "zh")
    assert verdict.startswith(start) if start else verdict is None
