"""One server for each home: claiming that place, and asking after or stopping whoever has it."""

import json
import os
import signal
import socket
import subprocess
import sys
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
_STARTING = "server.starting"


def running(home: Path) -> Address | None:
    """Waits for one that is starting. Only the lock's holder publishes, so the id is no stranger's."""
    until = time.monotonic() + STARTING_SECONDS
    while address.is_running(home):
        if (found := address.published(home)) or time.monotonic() > until:
            return found
        time.sleep(0.1)
    return None


def spawn(home: Path, for_the_app: bool = False) -> bool:
    """Returns False if one that another command started is still on its way."""
    import fcntl

    from assistant.operations.devices import pairing

    # A browser keeps the app and its outbox under the port, which should therefore stay the same.
    port = free_port(address.USUAL_PORT) if for_the_app or pairing.expected(home) else 0
    # The server holds this lock from its first instruction until it is ready.
    starting = os.open(private_folder(home) / _STARTING, os.O_CREAT | os.O_RDWR, 0o600)
    log = os.open(home / address.LOG, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)
    # A clock that stands still would never ring, and the profile is each request's to name.
    unset = ("ASSISTANT_NOW", "ASSISTANT_PROFILE")
    environment = {name: value for name, value in os.environ.items() if name.upper() not in unset}
    try:
        fcntl.flock(starting, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.ftruncate(log, 0)
        subprocess.Popen(
            [sys.executable, "-P", "-m", "assistant", "serve", f"--port={port}", f"--background={starting}"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env=environment | {"ASSISTANT_HOME": str(home)},
            pass_fds=[starting],
            start_new_session=True,
        )
    except BlockingIOError:
        return False
    finally:
        os.close(starting)
        os.close(log)
    return True


def start(home: Path) -> Address | None:
    """Starts one for the web app, and waits until it is ready or has failed."""
    if os.name == "nt":
        raise InputError("devices.no_server")
    spawn(home, for_the_app=True)
    with FileLock(home / _STARTING, mode=0o600):
        return running(home)


def free_port(port: int) -> int:
    """That port if it can be had, or else another."""
    try:
        listener = socket.create_server(("", port))
    except OSError:
        listener = socket.create_server(("", 0))
    with listener:
        return int(listener.getsockname()[1])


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
