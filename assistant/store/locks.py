"""Waits that are bounded and explained, and failures that are not waited for twice."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from assistant.core.catalogue import Phrase
from assistant.core.errors import AssistantError, UnavailableError
from assistant.core.reporting import Reporter

POLL_SECONDS = 0.02
QUIET_SECONDS = 2.0
LONGEST_REST = 600.0


class Wait:
    """One wait for another process. It is explained once it lasts long enough to be noticed."""

    def __init__(self, timeout: float, reporter: Reporter) -> None:
        self._timeout = timeout
        self._reporter = reporter
        self._started = time.monotonic()
        self._explained = False

    def goes_on(self) -> bool:
        """Pauses before the next try, or returns False if the time is up."""
        waited = time.monotonic() - self._started
        if waited >= self._timeout:
            return False
        if waited >= QUIET_SECONDS and not self._explained:
            self._explained = True
            self._reporter.inform(Phrase("store.waiting", seconds=f"{self._timeout:g}"))
        time.sleep(POLL_SECONDS)
        return True


@contextmanager
def locked(path: Path, timeout: float, reporter: Reporter, refusal: AssistantError) -> Iterator[None]:
    """Holds a lock that ends with its process, or raises `refusal`."""
    lock, wait = FileLock(path, mode=0o600), Wait(timeout, reporter)
    while True:
        try:
            held = lock.acquire(blocking=False)
            break
        except Timeout:
            if not wait.goes_on():
                raise refusal from None
    with held:
        yield


class Rest:
    """Repeats a failure without trying again, for twenty times as long as the failure took.

    So a service that hangs costs a chat one wait, and one that refuses at once is tried at each turn.
    """

    def __init__(self, at_least: float = 0) -> None:
        self._at_least = at_least
        self._failure: UnavailableError | None = None
        self._until = 0.0

    @contextmanager
    def attempt(self) -> Iterator[None]:
        started = time.monotonic()
        if self._failure and started < self._until:
            raise self._failure.with_traceback(None)
        try:
            yield
        except UnavailableError as failure:
            took = time.monotonic() - started
            rest = min(20 * took, LONGEST_REST) if took >= QUIET_SECONDS else 0
            self._failure, self._until = failure, time.monotonic() + max(rest, self._at_least)
            raise
