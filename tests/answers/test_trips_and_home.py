"""Which places a question about packing or the weather gets a forecast for."""

import pytest

from assistant.core.config import load_settings
from tests.servers import open_meteo as stand_in

WUHAN = (1791247, "Wuhan/武汉", "PPLA", "CN", "Hubei/湖北", 10392693, 30.58, 114.27, "Asia/Shanghai")
KUNMING = (1804651, "Kunming/昆明", "PPLA", "CN", "Yunnan/云南", 3855346, 25.04, 102.72, "Asia/Shanghai")


def forecasts(turn):
    return [tuple(step.call.input.values()) for step in turn.steps if step.call.tool == "get_weather"]


@pytest.mark.parametrize(
    ("journey", "question", "expected"),
    [
        (
            "周一去武汉，周三从武汉飞昆明，周五回家",
            "要带什么",
            [("武汉", "2027-01-18", 3), ("昆明", "2027-01-20", 3)],
        ),
        (
            "Flying to Paris on Thursday, then on to Rome on Saturday, home on Monday",
            "what should I pack",
            [("Paris", "2027-01-14", 3), ("Rome", "2027-01-16", 3)],
        ),
    ],
)
def test_each_place_of_a_journey_gets_the_forecast_for_its_days(
    say, monkeypatch, journey, question, expected
):
    monkeypatch.setattr(stand_in, "PLACES", [*stand_in.PLACES, WUHAN, KUNMING])
    say(journey, on="2027-01-12")
    turn = say(question)
    assert forecasts(turn) == expected
    assert not any(step.result.failed for step in turn.steps)


@pytest.fixture
def addresses(profile):
    for text in (
        "I live in London",
        "My address is 4 Rue Cler, Paris",
        "We moved to Rome",
        "Ivo lives in Tokyo",
    ):
        profile.store.add(profile.store.draft(text))


@pytest.mark.parametrize(("reply", "city"), [("yes", "Rome"), ("Chengdu", "Chengdu")])
def test_with_no_home_city_that_of_the_latest_address_is_offered(addresses, say, reply, city):
    offer = say("will it rain")
    assert ("Are you in Rome" in offer.answer, forecasts(offer), load_settings().city) == (True, [], None)
    assert forecasts(say(reply)) == [(city,)]
    assert load_settings().city == city


def test_at_a_terminal_a_no_leads_to_the_usual_question(addresses, say, person):
    user = person(agrees=False, city="Chengdu")
    assert "Chengdu" in say("will it rain", user).answer
    assert len(user.questions) == 2


@pytest.mark.parametrize(
    ("told", "question", "wanted", "packed"),
    [
        (
            ["Flying to Paris on Thursday", "Packing list: adapter, scarf", "tick off the scarf"],
            "what should I pack for Paris",
            "adapter",
            "scarf",
        ),
        (["周四去成都出差", "行李清单：转换插头、围巾", "围巾带了"], "去成都要带什么", "转换插头", "围巾"),
    ],
)
def test_what_is_left_on_the_packing_list_joins_the_trips_forecast(say, told, question, wanted, packed):
    for message in told:
        say(message, on="2027-01-12")
    turn = say(question)
    assert len(forecasts(turn)) == 1
    assert (turn.answer.count(wanted), turn.answer.count(packed)) == (1, 0)
