"""A loopback stand-in for Open-Meteo's `/v1/search`, `/v1/forecast` and `/v1/archive`."""

import json
import os
import threading
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

COUNTRIES = {
    "AT": "Austria/奥地利",
    "CN": "China/中国",
    "FR": "France/法国",
    "GB": "United Kingdom/英国",
    "IT": "Italy/意大利",
    "JP": "Japan/日本",
    "US": "United States/美国",
}
# Id, name, feature code, country, region, population, latitude, longitude, zone; in the order listed.
PLACES = [
    (9900001, "Beijing/北京", "PPL", "CN", "Shanxi/山西", None, 35.2, 110.73, "Asia/Shanghai"),
    (1816670, "Beijing/北京", "PPLC", "CN", "Beijing/北京市", 18960744, 39.91, 116.4, "Asia/Shanghai"),
    (1796236, "Shanghai/上海", "PPLA", "CN", "Shanghai/上海市", 24874500, 31.22, 121.46, "Asia/Shanghai"),
    (1808926, "Hangzhou/杭州", "PPLA", "CN", "Zhejiang/浙江", 9236032, 30.29, 120.16, "Asia/Shanghai"),
    (1815286, "Chengdu/成都", "PPLA", "CN", "Sichuan/四川", 13568357, 30.67, 104.07, "Asia/Shanghai"),
    (1795565, "Shenzhen/深圳", "PPLA2", "CN", "Guangdong/广东", 17494398, 22.55, 114.07, "Asia/Shanghai"),
    (1809858, "Guangzhou/广州", "PPLA", "CN", "Guangdong/广东", 16096724, 23.12, 113.25, "Asia/Shanghai"),
    (9900002, "Wuyuan/婺源", "PPLA3", "CN", "Jiangxi/江西", None, 29.25, 117.86, "Asia/Shanghai"),
    (1850147, "Tokyo/东京", "PPLC", "JP", "Tokyo/东京都", 9733276, 35.69, 139.69, "Asia/Tokyo"),
    (2643743, "London/伦敦", "PPLC", "GB", "England/英格兰", 8961989, 51.51, -0.13, "Europe/London"),
    (4931972, "Cambridge", "PPL", "US", "Massachusetts", 110402, 42.38, -71.11, "America/New_York"),
    (2653941, "Cambridge/剑桥", "PPLA2", "GB", "England/英格兰", 145674, 52.2, 0.12, "Europe/London"),
    (2988507, "Paris/巴黎", "PPLC", "FR", "Île-de-France", 2138551, 48.85, 2.35, "Europe/Paris"),
    (4717560, "Paris", "PPLA2", "US", "Texas", 24782, 33.66, -95.56, "America/Chicago"),
    (3169070, "Rome/罗马", "PPLC", "IT", "Lazio", 2318895, 41.89, 12.51, "Europe/Rome"),
    (5128581, "New York", "PPL", "US", "New York", 8804190, 40.71, -74.01, "America/New_York"),
    (2776943, "Hallstatt", "PPLA3", "AT", "Upper Austria", 779, 47.56, 13.65, "Europe/Vienna"),
]
# Each daily variable, with the name that `set_day` gives it and its unit.
VARIABLES = {
    "weather_code": ("code", "wmo code"),
    "temperature_2m_min": ("low", "°C"),
    "temperature_2m_max": ("high", "°C"),
    "precipitation_probability_max": ("rain_chance", "%"),
    "precipitation_sum": ("precipitation", "mm"),
    "wind_speed_10m_max": ("wind", "km/h"),
    "uv_index_max": ("uv_index", ""),
}
CONVERSIONS = {
    "°C": ("temperature_unit", "fahrenheit", "°F", lambda value: round(value * 1.8 + 32, 1)),
    "mm": ("precipitation_unit", "inch", "inch", lambda value: round(value / 25.4, 3)),
    "km/h": ("wind_speed_unit", "mph", "mp/h", lambda value: round(value / 1.609344, 1)),
}
MILD_DAY = {"code": 2, "low": 16.0, "high": 23.0, "rain_chance": 10, "precipitation": 0.0, "wind": 12.0}


@dataclass(frozen=True)
class Request:
    path: str
    query: dict[str, str]


class OpenMeteo:
    """Every day is mild and dry everywhere, until `set_day` says otherwise.

    `down` makes every answer a 503. `canned` maps a path to the status and body that it then answers with.
    """

    def __init__(self):
        self.requests = []
        self.down = False
        self.canned = {}
        self._today = None
        self._days = {}

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    @property
    def environment(self):
        base = f"http://127.0.0.1:{self._server.server_port}/v1"
        paths = {"FORECAST": "forecast", "GEOCODING": "search", "ARCHIVE": "archive"}
        return {f"ASSISTANT_{name}_URL": f"{base}/{path}" for name, path in paths.items()}

    @property
    def today(self):
        now = os.environ.get("ASSISTANT_NOW")
        return self._today or (datetime.fromisoformat(now).date() if now else date.today())

    @today.setter
    def today(self, day):
        self._today = date.fromisoformat(str(day))

    def set_day(self, day, **figures):
        """Sets a day's metric figures, by the names in `VARIABLES`. None is sent as null."""
        assert set(figures) <= {name for name, _ in VARIABLES.values()}, figures
        self._days.setdefault(str(day), {}).update(figures)

    def answer(self, request):
        self.requests.append(request)
        if self.down:
            return 503, "<html>Service Unavailable</html>"
        if request.path in self.canned:
            return self.canned[request.path]
        routes = {"/v1/search": self._search, "/v1/forecast": self._forecast, "/v1/archive": self._archive}
        route = routes.get(request.path)
        try:
            return (200, route(request.query)) if route else (404, {"error": True, "reason": "Not Found"})
        except (KeyError, ValueError) as error:
            return 400, {"error": True, "reason": str(error)}

    def _search(self, query):
        wanted = query["name"].lower()

        def local(names):
            return names.split("/")[-1 if query.get("language") == "zh" else 0]

        results = []
        for id_, names, feature, country, region, population, latitude, longitude, zone in PLACES:
            name = local(names).lower()
            if name == wanted or (len(wanted) > 2 and name.startswith(wanted)):
                result = {
                    "id": id_,
                    "name": local(names),
                    "latitude": latitude,
                    "longitude": longitude,
                    "feature_code": feature,
                    "country_code": country,
                    "timezone": zone,
                    "population": population,
                    "country": local(COUNTRIES[country]),
                    "admin1": local(region),
                }
                if query.get("countryCode", country) == country:
                    results.append({key: value for key, value in result.items() if value is not None})
        found = {"results": results[: int(query.get("count", 10))]} if results else {}
        return {**found, "generationtime_ms": 0.5}

    def _forecast(self, query):
        return self._figures(
            query, self._asked_days(query, self.today - timedelta(92), self.today + timedelta(15))
        )

    def _archive(self, query):
        """Lists of dates give an array. The last five days are not in yet."""
        if "precipitation_probability_max" in query["daily"] or "uv_index_max" in query["daily"]:
            raise ValueError("Cannot initialize the variable from an invalid value")
        ranges = zip(query["start_date"].split(","), query["end_date"].split(","), strict=True)
        asked = [
            self._asked_days({"start_date": a, "end_date": b}, date(1940, 1, 1), self.today)
            for a, b in ranges
        ]
        results = [self._figures(query, days, str(self.today - timedelta(5))) for days in asked]
        return results if len(results) > 1 else results[0]

    def _figures(self, query, days, last_known="9999"):
        daily, units = {"time": days}, {"time": "iso8601"}
        for variable in query["daily"].split(","):
            if variable not in VARIABLES:
                raise ValueError(f"Cannot initialize ForecastVariableDaily from invalid value {variable}")
            name, unit = VARIABLES[variable]
            values = [
                {**MILD_DAY, **self._days.get(day, {})}.get(name) if day <= last_known else None
                for day in days
            ]
            if unit in CONVERSIONS and query.get(CONVERSIONS[unit][0]) == CONVERSIONS[unit][1]:
                unit, convert = CONVERSIONS[unit][2:]
                values = [None if value is None else convert(value) for value in values]
            daily[variable], units[variable] = values, unit
        return {
            "latitude": float(query["latitude"]),
            "longitude": float(query["longitude"]),
            "timezone": query.get("timezone", "GMT"),
            "daily_units": units,
            "daily": daily,
        }

    def _asked_days(self, query, earliest, latest):
        first, last = self.today, self.today + timedelta(int(query.get("forecast_days", 7)) - 1)
        if "start_date" in query or "end_date" in query:
            first, last = date.fromisoformat(query["start_date"]), date.fromisoformat(query["end_date"])
        for name, day in (("start_date", first), ("end_date", last)):
            if not earliest <= day <= latest:
                raise ValueError(f"Parameter '{name}' is out of allowed range from {earliest} to {latest}")
        if last < first:
            raise ValueError("End-date must be larger or equals than start-date")
        return [str(first + timedelta(offset)) for offset in range((last - first).days + 1)]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        status, body = self.server.service.answer(Request(address.path, dict(parse_qsl(address.query))))
        data = (body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
