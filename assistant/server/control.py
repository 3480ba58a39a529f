"""One server for each home: claiming that place, and asking after or stopping whoever has it."""

import json
import os
import signal
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from assistant.core.disk import private_folder, replacing
from assistant.core.errors import InputError
from assistant.server import address, keys
from assistant.server.address import Address

PATIENCE_SECONDS = 5.0
STARTING_SECONDS = 60.0


def running(home: Path) -> Address | None:
    """Waits for one that is starting. Only the lock's holder publishes, so the id is no stranger's."""
    until = time.monotonic() + STARTING_SECONDS
    while address.is_running(home):
        if (found := address.published(home)) or time.monotonic() > until:
            return found
        time.sleep(0.1)
    return None


def publish(home: Path, where: Address) -> None:
    with replacing(home / address.FILE) as part:
        part.write_text(json.dumps(where._asdict(), indent=2) + "\n", "utf-8")


def figures(found: Address) -> dict[str, Any] | None:
    """None if it does not answer."""
    request = urllib.request.Request(
        f"{found.url}/v1/status", headers={"Authorization": f"Bearer {found.token}"}
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request, timeout=PATIENCE_SECONDS
        ) as reply:
            return dict(json.load(reply))
    except (OSError, ValueError):
        return None


def stop(home: Path) -> bool:
    """Returns whether there was one."""
    if not (found := running(home)):
        return False
    for number in (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM)):
        with suppress(ProcessLookupError):
            os.kill(found.pid, number)
        until = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < until:
            if not address.is_running(home) or address.published(home) not in (None, found):
                return True
            time.sleep(0.05)
    return True


def new_token(home: Path, profile: str) -> str:
    token = keys.renew(home)
    if found := running(home):
        publish(home, found._replace(token=token, calendar=keys.calendar_url(found.url, token, profile)))
    return token


@contextmanager
def claimed(home: Path, background: bool) -> Iterator[None]:
    """One that a command started gives way to one that the user starts, and if it is outdated or stuck."""
    found = running(private_folder(home))
    if found and found.background and not (background and found.build == address.build() and figures(found)):
        stop(home)
    lock = FileLock(home / address.LOCK, mode=0o600)
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        raise InputError("serve.already_running") from None
    try:
        (home / address.FILE).unlink(missing_ok=True)
        yield
    finally:
        if (own := address.published(home)) and own.pid == os.getpid():
            (home / address.FILE).unlink()
        lock.release()
