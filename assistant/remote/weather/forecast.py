"""Fetches the weather for a place and a run of days: as recorded, as forecast, or as it usually is."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from pydantic import BaseModel, FiniteFloat, RootModel

from assistant.core.config import Settings
from assistant.core.dates import Period
from assistant.core.errors import InputError, UnavailableError
from assistant.remote.weather import usual
from assistant.remote.weather.days import Day
from assistant.remote.weather.geocoding import Place, locate
from assistant.remote.weather.report import REACH, WeatherReport
from assistant.remote.weather.service import CACHE_FOLDER, Query, Service, WeatherRefusedError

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
_ARCHIVED = {field: name for field, name in _VARIABLES.items() if field not in ("rain_chance", "uv_index")}
_ARCHIVE_START = date(1940, 1, 1)


class _Daily(BaseModel, extra="allow"):
    __pydantic_extra__: dict[str, list[int | FiniteFloat | None]]
    time: list[date]


class _Range(BaseModel):
    daily: _Daily


_Ranges = RootModel[list[_Range] | _Range]


class Weather:
    """From Open-Meteo. `cache_seconds` is how old a forecast may be, for a caller in a hurry."""

    def __init__(self, settings: Settings, cache_seconds: float | None = None) -> None:
        self._settings = settings
        self._service = Service(settings.profile_folder / CACHE_FOLDER, cache_seconds)

    def locate(self, place: str) -> Place:
        return locate(place, self._service, self._settings.geocoding_url)

    def report(self, place: str, first: date | None = None, days: int = 1) -> WeatherReport:
        """The forecast from `first`, or from today: the user's, unless that is already over in the place."""
        if not 1 <= days <= MOST_DAYS:
            raise InputError("weather.bad_days", limit=MOST_DAYS)
        found, now = self.locate(place), self._settings.clock()
        todays = now.date(), _today_in(found, now)
        first = first or max(todays)
        asked = [first + timedelta(offset) for offset in range(min(days, (date.max - first).days + 1))]
        earliest, latest = min(todays), now.date() + REACH
        try:
            forecast = self._forecast(found, [day for day in asked if earliest <= day <= latest])
        except WeatherRefusedError:
            # The service counts its reach from today in UTC, which each morning in Asia is a day behind.
            utc_latest = now.astimezone(UTC).date() + REACH
            if min(asked[-1], latest) <= utc_latest:
                raise
            latest = utc_latest
            forecast = self._forecast(found, [day for day in asked if earliest <= day <= latest])
        had = {day.date for day in forecast}
        report = WeatherReport(
            found,
            days=forecast,
            past=tuple(day for day in asked if day < earliest),
            missing=tuple(day for day in asked if earliest <= day <= latest and day not in had),
            beyond=tuple(day for day in asked if day > latest),
            units=self._settings.units,
        )
        try:
            report = replace(report, recorded=self._recorded(found, report.past, now.date()))
            return replace(report, usual=self._usual(found, report.beyond[: usual.LONGEST], now.date()))
        except UnavailableError:
            return replace(report, archive_failed=True)

    def _forecast(self, place: Place, dates: list[date]) -> tuple[Day, ...]:
        if not dates:
            return ()
        return self._fetch(self._settings.forecast_url, _VARIABLES, place, [Period(dates[0], dates[-1])])[0]

    def _recorded(self, place: Place, dates: tuple[date, ...], today: date) -> tuple[Day, ...]:
        if not dates or dates[-1] < _ARCHIVE_START:
            return ()
        days, lasts = Period(max(dates[0], _ARCHIVE_START), dates[-1]), dates[-1] < today - usual.ARCHIVE_LAG
        return self._fetch(self._settings.archive_url, _ARCHIVED, place, [days], lasts)[0]

    def _usual(self, place: Place, dates: tuple[date, ...], today: date) -> usual.Usual | None:
        if not dates:
            return None
        years = self._fetch(self._settings.archive_url, _ARCHIVED, place, usual.windows(dates, today), True)
        return usual.Usual.of(dates, years, self._settings.units)

    def _fetch(
        self,
        address: str,
        variables: dict[str, str],
        place: Place,
        periods: list[Period],
        lasts: bool = False,
    ) -> list[tuple[Day, ...]]:
        """For each period, its days that have figures."""
        query: Query = {
            "latitude": place.latitude,
            "longitude": place.longitude,
            "daily": ",".join(variables.values()),
            "timezone": place.timezone or "auto",
            "start_date": ",".join(str(period.first) for period in periods),
            "end_date": ",".join(str(period.last) for period in periods),
            **(_IMPERIAL if self._settings.units == "imperial" else {}),
        }
        reply = self._service.get(address, query, _Ranges, lasts).root
        ranges = reply if isinstance(reply, list) else [reply]
        if len(ranges) != len(periods):
            raise UnavailableError("weather.unreadable")
        return [self._days(each.daily, period) for each, period in zip(ranges, periods, strict=True)]

    def _days(self, daily: _Daily, period: Period) -> tuple[Day, ...]:
        columns = {
            field: dict(zip(daily.time, getattr(daily, variable, []), strict=False))
            for field, variable in _VARIABLES.items()
        }
        days = (
            Day(day, units=self._settings.units, **{f: column.get(day) for f, column in columns.items()})
            for day in sorted(set(daily.time))
            if day in period
        )
        return tuple(day for day in days if day.sky or {day.low, day.high, day.rain_chance} != {None})


def _today_in(place: Place, now: datetime) -> date:
    try:
        return now.astimezone(ZoneInfo(place.timezone or "")).date()
    except (LookupError, ValueError, OSError):
        return now.date()
