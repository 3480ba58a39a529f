"""The weather, and the home city for questions that name no place."""

from typing import TYPE_CHECKING

from assistant.core.cards import UsualWeather, WeatherCard, WeatherDay, WeatherPlace
from assistant.core.catalogue import Language
from assistant.core.config import save_settings
from assistant.core.context import Context
from assistant.core.memory import Memory
from assistant.remote.weather import Weather, WeatherReport
from assistant.remote.weather.geocoding import Place
from assistant.understand.dates import parse_period

if TYPE_CHECKING:
    from assistant.profile import Profile


def forecast(context: Context, place: str, when: str | None = None, days: int | None = None) -> WeatherReport:
    """For the days that the words name, or `days` from their first. By default, today."""
    period = None if when is None else parse_period(when, context.now())
    length = (period.last - period.first).days + 1 if period else 1
    return Weather(context.settings).report(place, period.first if period else None, days or length)


def keep_home_city(context: Context, city: str) -> Place:
    found = Weather(context.settings).locate(city)  # A name that finds nothing is not kept.
    save_settings(context.settings, city=city)
    return found


def for_next_trip(profile: "Profile") -> tuple[Memory, WeatherReport] | None:
    """The first days of a trip that starts within a week. A private one's place is not sent unasked."""
    from assistant.operations.agenda.due import days_from
    from assistant.operations.recall.trips import trips_in

    today = profile.context.now().date()
    for trip in trips_in(profile.store, days_from(today, 7), profile.context.zone):
        if trip.is_dated and trip.days and not (trip.is_anothers or trip.is_a_ticket or trip.memory.private):
            first = max(trip.days.first, today)
            days = min((trip.days.last - first).days + 1, 3)
            return trip.memory, forecast(profile.context, trip.place, str(first), days)
    return None


def weather_card(report: WeatherReport, lang: Language) -> WeatherCard:
    values = report.as_json(lang)
    values |= {name: [WeatherDay(**day) for day in values[name]] for name in ("days", "recorded")}
    values["place"] = WeatherPlace(**values["place"])
    values["usual"] = values["usual"] and UsualWeather(**values["usual"])
    return WeatherCard(**values)
