"""How a command finds the server of its home. Commands import this first, so it imports almost nothing."""

import json
import os
import zlib
from pathlib import Path
from typing import NamedTuple

import assistant

FILE, LOCK, LOG = "server.json", "server.lock", "server.log"
USUAL_PORT = 8765


class Address(NamedTuple):
    """The contents of `server.json`."""

    url: str
    token: str
    pid: int
    version: str
    build: str
    socket: str | None
    calendar: str
    background: bool
    """A command started it, so it leaves when idle and gives way to another."""
    rings: bool
    """Its own environment gives it somewhere to send reminders."""


def published(home: Path) -> Address | None:
    """What the last server wrote. It may have died since."""
    try:
        return Address(**json.loads((home / FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def is_running(home: Path) -> bool:
    """Whether a process holds the server's lock, which ends with it."""
    from filelock import FileLock, Timeout

    if not (home / LOCK).exists():
        return False
    try:
        with FileLock(home / LOCK, mode=0o600).acquire(blocking=False):
            return False
    except Timeout:
        return True


def build() -> str:
    """Changes with the code, which an upgrade from a checkout does under the same version."""
    root = assistant.__path__[0]
    newest = max(
        os.stat(f"{folder}/{name}").st_mtime_ns  # noqa: PTH116
        for folder, _, names in os.walk(root)
        for name in names
        if name.endswith((".py", ".toml", ".sql", ".js", ".css"))
    )
    return f"{zlib.crc32(os.fsencode(root)):x}-{newest:x}"
