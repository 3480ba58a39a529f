"""Forecasts from Open-Meteo, and the places that sentences name."""

from assistant.weather.days import Day
from assistant.weather.forecast import Weather
from assistant.weather.geocoding import Place
from assistant.weather.mentions import asked_place, destination, find_places
from assistant.weather.report import Report

__all__ = ["Day", "Place", "Report", "Weather", "asked_place", "destination", "find_places"]
