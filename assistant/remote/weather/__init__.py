"""Forecasts from Open-Meteo, and the places that sentences name."""

from assistant.remote.weather.days import Day
from assistant.remote.weather.forecast import Weather
from assistant.remote.weather.geocoding import Place
from assistant.remote.weather.mentions import asked_place, destination, find_places
from assistant.remote.weather.report import WeatherReport

__all__ = ["Day", "Place", "Weather", "WeatherReport", "asked_place", "destination", "find_places"]
