"""Following files and web pages, and showing a note whole."""

from assistant.core.catalogue import Language
from assistant.files.notes import by_name
from assistant.files.notes.by_name import Note
from assistant.files.notes.library import Holding, Library
from assistant.files.notes.locations import is_address
from assistant.files.notes.sync import Outcome
from assistant.profile import Profile
from assistant.store.sources.notes import NoteRegister
from assistant.store.sources.skipped import SkippedError

__all__ = ["Holding", "Outcome"]


def add(profile: Profile, place: str, encoding: str | None = None) -> Outcome:
    return Library(profile).add(place, encoding)


def sync(profile: Profile, only: str | None = None) -> Outcome | None:
    """Every source, or those at or inside the location `only`. None if nothing is followed."""
    library = Library(profile)
    return None if library.is_empty() else library.sync(only)


def followed(profile: Profile) -> list[str]:
    """The folders and files that were added, without the web pages."""
    return [
        source.location for source in NoteRegister(profile.store).sources() if not is_address(source.location)
    ]


def holdings(profile: Profile) -> list[Holding]:
    return Library(profile).holdings()


def remove(profile: Profile, place: str) -> Holding:
    return Library(profile).remove(place)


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
