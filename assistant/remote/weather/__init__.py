"""Forecasts from Open-Meteo, and the places that sentences name."""

from assistant.remote.weather.forecast import Weather
from assistant.remote.weather.mentions import asked_place, destination, find_places
from assistant.remote.weather.report import WeatherReport

__all__ = ["Weather", "WeatherReport", "asked_place", "destination", "find_places"]
