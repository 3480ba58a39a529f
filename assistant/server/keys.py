"""The token and the calendar's keys, which outlast restarts."""

import hashlib
import hmac
import secrets
from pathlib import Path
from urllib.parse import urlencode

from assistant.core.disk import private_folder, replacing

FILE = "server.token"


def token(home: Path) -> str:
    """Read for each request, so that a new one shuts the old one out at once."""
    try:
        return (home / FILE).read_text("utf-8").strip() or renew(home)
    except FileNotFoundError:
        return renew(home)


def renew(home: Path) -> str:
    fresh = secrets.token_urlsafe(32)
    with replacing(private_folder(home) / FILE) as part:
        part.write_text(fresh + "\n", "utf-8")
    return fresh


def calendar_key(token: str, profile: str) -> str:
    """It opens one profile's calendar, and tells nothing of the token."""
    return hmac.new(token.encode(), f"calendar {profile}".encode(), hashlib.sha256).hexdigest()[:32]


def calendar_url(url: str, token: str, profile: str) -> str:
    named = {} if profile == "default" else {"profile": profile}
    return f"{url}/calendar.ics?{urlencode({'key': calendar_key(token, profile), **named})}"


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
