"""Requests to Open-Meteo, with a cache on disk."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from assistant.core.disk import private_folder, replacing
from assistant.core.errors import UnavailableError

Reply = TypeVar("Reply", bound=BaseModel)
Query = dict[str, str | int | float]

TIMEOUT_SECONDS = 6
CACHE_FOLDER = "weather"
CACHE_SECONDS = 600
KEPT_SECONDS = 90 * 86400
_STARTED = time.time() - 0.02  # A file's time is coarser than the clock.


class WeatherRefusedError(UnavailableError):
    """The service answered 400: it will not serve this request."""


class Service:
    """Reuses replies of the last `seconds`. By default a new command fetches anew, and a chat does not."""

    def __init__(self, folder: Path, seconds: float | None = None) -> None:
        self._folder, self._seconds = folder, seconds

    def get(self, address: str, query: Query, shape: type[Reply], lasts: bool = False) -> Reply:
        """A reply that `lasts` is about days long past, and will not change."""
        now = time.time()
        seconds = min(CACHE_SECONDS, now - _STARTED) if self._seconds is None else self._seconds
        path = self._folder / hashlib.sha256(f"{address} {query}".encode()).hexdigest()
        with suppress(OSError, ValidationError):
            if now - path.stat().st_mtime < (KEPT_SECONDS if lasts else seconds):
                return shape.model_validate_json(path.read_bytes())
        body = _fetch(address, query)
        try:
            reply = shape.model_validate_json(body)
        except ValidationError as error:
            raise UnavailableError("weather.unreadable") from error
        with suppress(OSError):  # The weather needs no room on the disk.
            for old in private_folder(self._folder).iterdir():
                if now - old.stat().st_mtime > KEPT_SECONDS:
                    old.unlink()
            with replacing(path) as part:
                part.write_bytes(body)
        return reply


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
        # The reason starts with the limit that was passed: "Daily API request limit exceeded."
        limit = next((name for name in ("daily", "hourly") if name in response.text.lower()), None)
        raise UnavailableError(f"weather.busy_{limit}" if limit else "weather.busy")
    if response.status_code == httpx.codes.BAD_REQUEST:
        raise WeatherRefusedError("weather.refused")
    if not response.is_success:
        raise UnavailableError("weather.failed", status=response.status_code)
    return response.content
