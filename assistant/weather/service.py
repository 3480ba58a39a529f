"""Requests to Open-Meteo, with a short cache."""

import time
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from assistant.errors import UnavailableError

Reply = TypeVar("Reply", bound=BaseModel)
Query = dict[str, str | int | float]

TIMEOUT_SECONDS = 6
CACHE_SECONDS = 600


class RefusedError(UnavailableError):
    """The service answered 400: it will not serve this request."""


class Service:
    def __init__(self) -> None:
        self._cache: dict[str, tuple[float, bytes]] = {}

    def get(self, address: str, query: Query, shape: type[Reply]) -> Reply:
        now, key = time.monotonic(), f"{address} {query}"
        fetched, body = self._cache.get(key, (now, b""))
        if not body or now - fetched > CACHE_SECONDS:
            fetched, body = now, _fetch(address, query)
        try:
            reply = shape.model_validate_json(body)
        except ValidationError as error:
            raise UnavailableError("weather.unreadable") from error
        fresh = {old: kept for old, kept in self._cache.items() if now - kept[0] <= CACHE_SECONDS}
        self._cache = {**fresh, key: (fetched, body)}
        return reply


@cache
def service_for(home: Path) -> Service:
    """Requests share what was fetched in the last few minutes."""
    return Service()


def _fetch(address: str, query: Query) -> bytes:
    import httpx

    try:
        # Merging keeps an `apikey` that the address carries.
        url = httpx.URL(address).copy_merge_params(query)
        response = httpx.get(url, timeout=TIMEOUT_SECONDS, follow_redirects=True)
    # The last two are how httpx rejects a proxy setting.
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, ValueError) as error:
        raise UnavailableError("weather.unreachable") from error
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise UnavailableError("weather.busy")
    if response.status_code == httpx.codes.BAD_REQUEST:
        raise RefusedError("weather.refused")
    if not response.is_success:
        raise UnavailableError("weather.failed", status=response.status_code)
    return response.content
