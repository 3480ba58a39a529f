"""Following files and web pages, and showing a note whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from filelock import FileLock, Timeout

from assistant.core.catalogue import Language, Phrase
from assistant.core.errors import InputError
from assistant.files.notes import by_name
from assistant.files.notes.by_name import Note
from assistant.files.notes.formats import checked_encoding
from assistant.files.notes.locations import covers, is_address, location_of, reaches
from assistant.files.notes.sync import Outcome, Sync
from assistant.profile import Profile
from assistant.store.sources.notes import NoteFile, NoteRegister, Source
from assistant.store.sources.skipped import SkippedError

__all__ = ["Outcome"]


@dataclass(frozen=True)
class Holding:
    """A source, and how much of it is stored."""

    source: Source
    files: int
    passages: int


def add(profile: Profile, place: str, encoding: str | None = None) -> Outcome:
    """Follows a folder, file or web page from now on, and reads it."""
    location, encoding = _checked(profile, place), checked_encoding(encoding)
    with _locked_register(profile) as register:
        known = next((source for source in register.sources() if source.location == location), None)
        # Saved first, so that `sync` finishes an interrupted `add`.
        register.save_source(replace(known or Source(location), encoding=encoding))
        if encoding != (known and known.encoding):
            register.read_again(file.location for file in register.files() if covers(location, file.location))
        outcome = _sync_within(profile, register, location)
        if not known and location in outcome.skipped:
            _drop(profile, location)
            raise InputError("notes.not_added", path=location, cause=outcome.skipped[location].phrase)
    return _embedded(profile, outcome)


def sync(profile: Profile, only: str | None = None) -> Outcome | None:
    """Every source, or those at or inside the location `only`. None if nothing is followed."""
    if not NoteRegister(profile.store).sources():
        return None
    with _locked_register(profile) as register:
        outcome = _sync_within(profile, register, only)
    return _embedded(profile, outcome)


def followed(profile: Profile) -> list[str]:
    """The folders and files that were added, without the web pages."""
    return [each.location for each in NoteRegister(profile.store).sources() if not is_address(each.location)]


def holdings(profile: Profile) -> list[Holding]:
    register = NoteRegister(profile.store)
    files = register.files()
    return [
        _holding(source, [file for file in files if reaches(source.location, file.location)])
        for source in register.sources()
    ]


def remove(profile: Profile, place: str) -> Holding:
    """Stops following a source, and returns what went with it: all that no other source holds."""
    location = location_of(place)
    with _locked_register(profile) as register:
        sources = {source.location: source for source in register.sources()}
        # The path as listed serves too, though a link may since have taken its place.
        if source := sources.get(place) or sources.get(location):
            return _holding(source, _drop(profile, source.location))
    if holder := next((known for known in sources if covers(known, location)), None):
        raise InputError("notes.inside_source", path=location, source=holder)
    raise InputError("notes.not_a_source", path=place)


def show(profile: Profile, ref: str) -> Note:
    """The note with that name or path, or with the passage `#ID`."""
    return by_name.note_meant(profile.store, ref)


def named(profile: Profile, words: str, loosely: bool) -> list[int]:
    """An id in each of the notes whose names fit the words best."""
    return list(by_name.notes_named(profile.store, words, loosely))


def note_json(note: Note) -> dict[str, object]:
    ids = [memory.id for memory in note.memories]
    return {"name": note.name, "path": note.location, "text": note.text, "ids": ids}


def holding_json(holding: Holding, lang: Language) -> dict[str, object]:
    source = holding.source
    counts = {"files": holding.files, "passages": holding.passages, "synced_at": source.synced_at}
    return {"path": source.location, **counts, **_problem_json(source.problem, lang)}


def outcome_json(outcome: Outcome, lang: Language) -> dict[str, object]:
    skipped = [
        {"path": path, **_problem_json(error, lang), "kept": path in outcome.kept}
        for path, error in sorted(outcome.skipped.items())
    ]
    return {name: value for name, value in vars(outcome).items() if name != "kept"} | {"skipped": skipped}


def _problem_json(problem: SkippedError | None, lang: Language) -> dict[str, object]:
    return {"cause": problem and problem.cause, "reason": problem and problem.phrase.say(lang)}


def _checked(profile: Profile, place: str) -> str:
    location, settings = location_of(place), profile.settings
    if is_address(location):
        return location
    if not place or not os.path.lexists(location):
        raise InputError("notes.no_such_path", path=place)
    own = [os.path.realpath(path) for path in (settings.profile_folder.parent, settings.config_file)]
    if location == os.path.realpath(settings.home) or any(covers(path, location) for path in own):
        raise InputError("notes.own_data", path=location)
    return location


def _sync_within(profile: Profile, register: NoteRegister, location: str | None) -> Outcome:
    sources = [each for each in register.sources() if not location or covers(location, each.location)]
    return Sync(profile, sources).run()


def _drop(profile: Profile, location: str) -> list[NoteFile]:
    register = NoteRegister(profile.store)
    others = [source.location for source in register.sources() if source.location != location]
    within = (file for file in register.files() if covers(location, file.location))
    dropped = [file for file in within if not any(reaches(other, file.location) for other in others)]
    with profile.database.transaction():
        for file in dropped:
            register.drop_file(file.location)
        register.drop_source(location)
    return dropped


def _embedded(profile: Profile, outcome: Outcome) -> Outcome:
    register = NoteRegister(profile.store)
    if waiting := register.unembedded():
        profile.catch_up()
        outcome.embedded = max(waiting - register.unembedded(), 0)
    return outcome


@contextmanager
def _locked_register(profile: Profile) -> Iterator[NoteRegister]:
    """One process reads notes at a time. Others wait for as long as it takes, and say so."""
    lock = FileLock(profile.settings.profile_folder / "notes.lock", mode=0o600)
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        profile.context.inform(Phrase("notes.waiting"))
        held = lock.acquire()
    with held:
        yield NoteRegister(profile.store)


def _holding(source: Source, files: list[NoteFile]) -> Holding:
    return Holding(source, sum(file.passages > 0 for file in files), sum(file.passages for file in files))
