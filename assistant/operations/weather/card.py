"""A forecast as a card."""

from assistant.core.cards import UsualWeather, WeatherCard, WeatherDay, WeatherPlace
from assistant.core.catalogue import Language
from assistant.remote.weather import WeatherReport


def weather_card(report: WeatherReport, lang: Language) -> WeatherCard:
    values = report.as_json(lang)
    values |= {name: [WeatherDay(**day) for day in values[name]] for name in ("days", "recorded")}
    values["place"] = WeatherPlace(**values["place"])
    values["usual"] = values["usual"] and UsualWeather(**values["usual"])
    return WeatherCard(**values)
