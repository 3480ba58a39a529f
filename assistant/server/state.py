"""What all requests share."""

import statistics
import threading
import time
from collections import Counter, deque
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from weakref import WeakValueDictionary
from zoneinfo import ZoneInfo

from assistant import __version__
from assistant.agent.assistant import Assistant
from assistant.core.config import Settings, load_settings
from assistant.core.context import Context
from assistant.core.errors import InputError, SettingError
from assistant.remote.llm.providers import chosen_model
from assistant.server.profiles import Profiles


class State:
    def __init__(self, first: Settings, flags: Mapping[str, Any]) -> None:
        self.first, self.home = first, first.home
        self._flags = {**flags, "home": first.home}
        self.profiles = Profiles()
        self.meter = Meter()
        self._assistant: tuple[Settings, Assistant] | None = None
        self._turns: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def settings(
        self, profile: str | None = None, zone: str | None = None, lang: str | None = None
    ) -> Settings:
        """The server's own, read anew. These three are all that a request over HTTP may choose."""
        try:
            named = ZoneInfo(zone) if zone else None
        except (LookupError, ValueError, OSError) as error:
            raise InputError("serve.bad_field", field="zone", cause=zone) from error
        chosen = {
            name: value for name, value in {"profile": profile, "lang": lang}.items() if value is not None
        }
        try:
            return load_settings(None, named, **self._flags | chosen)
        except SettingError as error:
            field = str(error.phrase.values.get("where")).removeprefix("--")
            if field not in chosen:
                raise
            raise InputError("serve.bad_field", field=field, cause=error.phrase.values["cause"]) from error

    def assistant(self, settings: Settings) -> Assistant:
        """One is kept, with its connections, until the settings change."""
        plain = settings.changed(profile="", lang="en", now=None)
        with self._lock:
            if self._assistant is None or vars(self._assistant[0]) != vars(plain):
                self._assistant = plain, Assistant(chosen_model(settings))
            return self._assistant[1]

    @contextmanager
    def one_at_a_time(self, context: Context, subject: Hashable) -> Iterator[None]:
        """Requests on one subject of a profile take turns. None is no subject."""
        key = (context.settings.profile_folder, object() if subject is None else subject)
        with self._lock:
            turn = self._turns.setdefault(key, threading.Semaphore())
        while not turn.acquire(timeout=0.1):
            context.check()
        try:
            yield
        finally:
            turn.release()


class Meter:
    """Figures since the start. They hold no text of the user's."""

    def __init__(self) -> None:
        self.active = 0
        self.last_request = self._started = time.time()
        self._counts = Counter[str]()
        self._seconds: deque[float] = deque(maxlen=1000)
        self._lock = threading.Lock()

    def add(self, **counts: int) -> None:
        with self._lock:
            self._counts.update(counts)

    def record(self, status: int, seconds: float) -> None:
        self.add(requests=1, refusals=400 <= status < 500, failures=status >= 500)
        self._seconds.append(seconds)

    def as_json(self) -> dict[str, Any]:
        counts, recent = self._counts, sorted(self._seconds) or [0.0]
        return {
            "version": __version__,
            "uptime_seconds": round(time.time() - self._started),
            "active": self.active,
            **{name: int(counts[name]) for name in ("requests", "refusals", "failures", "reminders")},
            "latency_ms": {
                "median": round(1000 * statistics.median(recent), 1),
                "p95": round(1000 * recent[len(recent) * 95 // 100], 1),
            },
            "tokens": {name: counts[name] for name in ("model_calls", "input_tokens", "output_tokens")},
        }
