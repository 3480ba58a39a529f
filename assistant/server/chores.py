"""What the server does unasked: it rings, follows notes, tidies up, and knows when to leave."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import tzlocal

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.context import Audience, Context
from assistant.core.errors import AssistantError, explained
from assistant.operations import notes
from assistant.operations.devices import pairing
from assistant.operations.reminders.channels import channels
from assistant.operations.reminders.locale import in_owners_locale
from assistant.operations.reminders.morning import send_brief
from assistant.operations.reminders.ringing import ring
from assistant.operations.upkeep import copies
from assistant.profile import record_path
from assistant.server import address, control
from assistant.server.replies import log_fault
from assistant.server.state import State
from assistant.server.watching import Watchers

TICK_SECONDS = 1.0
COPY_TICKS = 30
IDLE_SECONDS = 2 * 3600
FIRST_RETRY_SECONDS = 5.0
LONGEST_PAUSE_SECONDS = 300.0


class Log(Audience):
    """Says each thing once in a row, so that a lasting fault does not fill the disk."""

    _last = ""

    def warn(self, phrase: Phrase) -> None:
        if (said := phrase.say("en")) != self._last:
            self._last = said
            logging.getLogger("assistant").warning("%s", said)

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except (AssistantError, OSError) as error:
            self.warn(explained(error))
        except Exception as error:
            self.warn(Phrase("serve.failed", cause=type(error).__name__))
            log_fault(error)


@dataclass
class _LastVisit:
    """The last look at a profile. Times are the wall clock's, which also runs while the machine sleeps."""

    sign: object = None
    rested_at: float = 0
    next_at: float = 0
    failures: int = 0
    has_one_coming: bool = False


class Chores:
    def __init__(self, state: State, background: bool, leave: Callable[[], None]) -> None:
        self._state, self._background, self._leave = state, background, leave
        self.log, self._stopped = Log(), threading.Event()
        self._looks: dict[str, _LastVisit] = {}
        self._watchers = Watchers(self._sync, self.log.faults)
        # Apart, so that a slow send never holds up a purge's tidying, nor a backup a reminder.
        self._threads = [
            threading.Thread(target=self._repeat, args=[chore], name=chore.__name__, daemon=True)
            for chore in (self._ring, self._tidy, self._send_copies)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopped.set()
        for thread in self._threads:
            if thread.ident:
                thread.join(2)
        self._watchers.stop()

    def _repeat(self, chore: Callable[[], None]) -> None:
        while not self._stopped.wait(TICK_SECONDS):
            with self.log.faults():
                chore()

    def _tidy(self) -> None:
        state, found = self._state, address.published(self._state.home)
        is_idle = not state.meter.active and time.time() - state.meter.last_request > IDLE_SECONDS
        is_awaited = not self._looks.keys() >= {*state.first.profile_names()} or any(
            look.has_one_coming for look in [*self._looks.values()]
        )
        is_lost = not (found and Path(found.socket or state.home).exists())
        if not (state.home / address.LOCK).exists() or (
            self._background
            and (is_lost or (is_idle and not is_awaited and not pairing.expected(state.home)))
        ):
            return self._leave()
        state.profiles.look_after()
        if found and found.rings != bool(channels(state.settings())):
            control.publish(state.home, found._replace(rings=not found.rings))
        return None

    def _send_copies(self) -> None:
        settings = self._state.settings()
        for name in settings.profile_names():
            with self.log.faults():
                if copies.is_due(chosen := settings.changed(profile=name)):
                    profile = self._state.profiles.visit(Context(chosen, self.log))
                    with closing(profile.database):
                        profile.send_copy_if_due()
        self._stopped.wait(COPY_TICKS * TICK_SECONDS)

    def _ring(self) -> None:
        tzlocal.reload_localzone()  # A laptop travels.
        settings = self._state.settings()
        names = settings.profile_names()
        for name in self._looks.keys() - {*names}:
            del self._looks[name]
            self._watchers.follow(name, [])
        for name in names:
            with self.log.faults():
                self._look_at(settings.changed(profile=name))

    def _look_at(self, settings: Settings) -> None:
        """Opens the profile only if an alarm is due or something has changed."""
        look, started = self._looks.get(settings.profile, _LastVisit()), time.time()
        files = sorted(record_path(settings).parent.glob("memory.db*"))
        stamps = [file.stat().st_mtime_ns for file in files if not file.name.endswith("-shm")]
        sign = (stamps, settings.zone, settings.now, settings.brief_at, channels(settings))
        if started < look.next_at and (sign == look.sign or started < look.rested_at):
            return
        look.sign, look.next_at = sign, started + LONGEST_PAUSE_SECONDS
        try:
            self._visit(settings, look)
        finally:
            self._looks[settings.profile] = look
            if look.failures:
                pause = min(FIRST_RETRY_SECONDS * 2 ** min(look.failures - 1, 10), LONGEST_PAUSE_SECONDS)
                look.next_at = min(look.next_at, time.time() + pause)

    def _visit(self, settings: Settings, look: _LastVisit) -> None:
        look.failures += 1
        worked, profile = time.thread_time(), self._state.profiles.visit(Context(settings, self.log))
        try:
            self._watchers.follow(settings.profile, notes.followed(profile))
            is_first = settings.profile == self._state.first.profile
            ringing = in_owners_locale(profile, is_owners_process=is_first and not self._background)
            rounds = [ring(ringing)] if channels(settings) else []
            if rounds and is_first:
                rounds.append(send_brief(ringing))
        finally:
            profile.database.close()
        # In a busy profile with many dates, looking takes a small share of the time.
        look.rested_at = time.time() + min(20 * (time.thread_time() - worked), 30)
        look.has_one_coming = any(rung.coming or rung.has_failed for rung in rounds)
        look.failures = look.failures if any(rung.has_failed for rung in rounds) else 0
        self._state.meter.add(reminders=sum(len(rung.sent) for rung in rounds))
        now = settings.clock().timestamp()
        waits = (rung.coming.timestamp() - now for rung in rounds if rung.coming)
        look.next_at = min([look.next_at, *(time.time() + wait for wait in waits)])

    def _sync(self, name: str, location: str) -> None:
        notes.sync(self._state.profiles.visit(Context(self._state.settings(name), self.log)), only=location)
