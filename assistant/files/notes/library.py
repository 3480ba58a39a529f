"""The user's sources of notes: add, sync, list and remove."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from filelock import FileLock, Timeout

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.files.notes.formats import checked_encoding
from assistant.files.notes.locations import covers, is_address, location_of, reaches
from assistant.files.notes.sync import Outcome, Sync
from assistant.profile import Profile
from assistant.store.sources.notes import NoteFile, NoteRegister, Source


@dataclass(frozen=True)
class Holding:
    """A source, and how much of it is stored."""

    source: Source
    files: int
    passages: int


class Library:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._ledger = NoteRegister(profile.store)

    def add(self, given: str, encoding: str | None = None) -> Outcome:
        """Follows a folder, file or web page from now on, and reads it."""
        location, encoding = self._checked(given), checked_encoding(encoding)
        with self._turn():
            known = next((source for source in self._ledger.sources() if source.location == location), None)
            is_new = known is None
            # Saved first, so that `sync` finishes an interrupted `add`.
            self._ledger.save_source(replace(known or Source(location), encoding=encoding))
            if encoding != (known and known.encoding):
                files = (file.location for file in self._ledger.files())
                self._ledger.read_again(file for file in files if covers(location, file))
            within = [source for source in self._ledger.sources() if covers(location, source.location)]
            outcome = Sync(self._profile, within).run()
            if is_new and location in outcome.skipped:
                self._drop(location)
                raise InputError("notes.not_added", path=location, cause=outcome.skipped[location].phrase)
        return self._embedded(outcome)

    def sync(self, only: str | None = None) -> Outcome:
        with self._turn():
            sources = [each for each in self._ledger.sources() if not only or covers(only, each.location)]
            outcome = Sync(self._profile, sources).run()
        return self._embedded(outcome)

    def is_empty(self) -> bool:
        return not self._ledger.sources()

    def holdings(self) -> list[Holding]:
        files = self._ledger.files()
        return [
            _holding(source, [file for file in files if reaches(source.location, file.location)])
            for source in self._ledger.sources()
        ]

    def remove(self, given: str) -> Holding:
        """Stops following a source, and returns what went with it: all that no other source holds."""
        location = location_of(given)
        with self._turn():
            sources = {source.location: source for source in self._ledger.sources()}
            # The path as listed serves too, though a link may since have taken its place.
            if source := sources.get(given) or sources.get(location):
                return _holding(source, self._drop(source.location))
        if holder := next((known for known in sources if covers(known, location)), None):
            raise InputError("notes.inside_source", path=location, source=holder)
        raise InputError("notes.not_a_source", path=given)

    def _checked(self, given: str) -> str:
        location, settings = location_of(given), self._profile.settings
        if is_address(location):
            return location
        if not given or not os.path.lexists(location):
            raise InputError("notes.no_such_path", path=given)
        own = [os.path.realpath(path) for path in (settings.profile_folder.parent, settings.config_file)]
        if location == os.path.realpath(settings.home) or any(covers(path, location) for path in own):
            raise InputError("notes.own_data", path=location)
        return location

    def _drop(self, location: str) -> list[NoteFile]:
        others = [source.location for source in self._ledger.sources() if source.location != location]
        dropped = [
            file
            for file in self._ledger.files()
            if covers(location, file.location) and not any(reaches(other, file.location) for other in others)
        ]
        with self._profile.database.transaction():
            for file in dropped:
                self._ledger.drop_file(file.location)
            self._ledger.drop_source(location)
        return dropped

    def _embedded(self, outcome: Outcome) -> Outcome:
        if waiting := self._ledger.unembedded():
            self._profile.catch_up()
            outcome.embedded = max(waiting - self._ledger.unembedded(), 0)
        return outcome

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One process reads notes at a time. Others wait for as long as it takes, and say so."""
        lock = FileLock(self._profile.settings.profile_folder / "notes.lock", mode=0o600)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            self._profile.context.inform(Phrase("notes.waiting"))
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _holding(source: Source, files: list[NoteFile]) -> Holding:
    return Holding(source, sum(file.passages > 0 for file in files), sum(file.passages for file in files))
