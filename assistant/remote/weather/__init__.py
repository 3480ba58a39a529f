"""Forecasts from Open-Meteo, and the places that sentences name."""

from assistant.remote.weather.days import Day
from assistant.remote.weather.forecast import Weather
from assistant.remote.weather.geocoding import Place
from assistant.remote.weather.mentions import asked_place, destination, find_places
from assistant.remote.weather.report import Report

__all__ = ["Day", "Place", "Report", "Weather", "asked_place", "destination", "find_places"]
