"""Fetches the forecast for a place and a run of days."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from pydantic import BaseModel, FiniteFloat

from assistant.config import Settings
from assistant.errors import InputError
from assistant.weather.days import Day
from assistant.weather.geocoding import Geocoder, Place
from assistant.weather.report import REACH, Report
from assistant.weather.service import Query, RefusedError, service_for

MOST_DAYS = 366
_IMPERIAL = {"temperature_unit": "fahrenheit", "wind_speed_unit": "mph", "precipitation_unit": "inch"}
# Open-Meteo's daily variables, by the fields of `Day` that they fill.
_VARIABLES = {
    "code": "weather_code",
    "low": "temperature_2m_min",
    "high": "temperature_2m_max",
    "rain_chance": "precipitation_probability_max",
    "precipitation": "precipitation_sum",
    "wind": "wind_speed_10m_max",
    "uv_index": "uv_index_max",
}


class _Daily(BaseModel, extra="allow"):
    __pydantic_extra__: dict[str, list[int | FiniteFloat | None]]
    time: list[date]


class _Forecast(BaseModel):
    daily: _Daily


class Weather:
    """Forecasts from Open-Meteo."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._service = service_for(settings.home)
        self._geocoder = Geocoder(self._service, settings.geocoding_url)

    def locate(self, place: str) -> Place:
        return self._geocoder.locate(place)

    def report(self, place: str, first: date | None = None, days: int = 1) -> Report:
        """The forecast from `first`, or from today: the user's, unless that is already over in the place."""
        if not 1 <= days <= MOST_DAYS:
            raise InputError("weather.bad_days", limit=MOST_DAYS)
        found, now = self.locate(place), self._settings.clock()
        todays = now.date(), _today_in(found, now)
        first = first or max(todays)
        asked = [first + timedelta(offset) for offset in range(min(days, (date.max - first).days + 1))]
        earliest, latest = min(todays), now.date() + REACH
        try:
            forecast = self._fetch(found, [day for day in asked if earliest <= day <= latest])
        except RefusedError:
            # The service counts its reach from today in UTC, which each morning in Asia is a day behind.
            utc_latest = now.astimezone(UTC).date() + REACH
            if min(asked[-1], latest) <= utc_latest:
                raise
            latest = utc_latest
            forecast = self._fetch(found, [day for day in asked if earliest <= day <= latest])
        had = {day.date for day in forecast}
        return Report(
            found,
            days=forecast,
            past=tuple(day for day in asked if day < earliest),
            missing=tuple(day for day in asked if earliest <= day <= latest and day not in had),
            beyond=tuple(day for day in asked if day > latest),
            units=self._settings.units,
        )

    def _fetch(self, place: Place, dates: list[date]) -> tuple[Day, ...]:
        if not dates:
            return ()
        units = self._settings.units
        query: Query = {
            "latitude": place.latitude,
            "longitude": place.longitude,
            "daily": ",".join(_VARIABLES.values()),
            "timezone": place.timezone or "auto",
            "start_date": dates[0].isoformat(),
            "end_date": dates[-1].isoformat(),
            **(_IMPERIAL if units == "imperial" else {}),
        }
        daily = self._service.get(self._settings.forecast_url, query, _Forecast).daily
        columns = {
            field: dict(zip(daily.time, getattr(daily, variable, []), strict=False))
            for field, variable in _VARIABLES.items()
        }
        days = (
            Day(day, units=units, **{f: column.get(day) for f, column in columns.items()}) for day in dates
        )
        return tuple(day for day in days if day.sky or {day.low, day.high, day.rain_chance} != {None})


def _today_in(place: Place, now: datetime) -> date:
    try:
        return now.astimezone(ZoneInfo(place.timezone or "")).date()
    except (LookupError, ValueError, OSError):
        return now.date()
