"""Erases memories for good, from the record and from every other file of the profile.

The record changes last, so a purge that was killed is finished by running it again.
"""

import json
import shutil
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from assistant.core.catalogue import Phrase
from assistant.core.errors import AssistantError, InputError, explained
from assistant.core.memory import Kind, Memory
from assistant.core.text import decode
from assistant.index.chroma.folder import ChromaFolder
from assistant.remote.targets import shown
from assistant.remote.weather.service import CACHE_FOLDER
from assistant.store.database import Database
from assistant.store.history import chain
from assistant.store.memories import Store
from assistant.store.sources import attachments
from assistant.store.upkeep import offsite
from assistant.store.upkeep.backups import connect
from assistant.store.upkeep.erasure import Eraser, Wordings, clean_backup, scrub


@dataclass
class Purged:
    ids: list[int]
    turns: int = 0
    backups: int = 0
    linked: list[int] = field(default_factory=list)
    """Memories that replaced these or were replaced by them. They stay."""
    others: list[int] = field(default_factory=list)
    """Other memories that hold the same words. They stay too."""
    profiles: list[str] = field(default_factory=list)
    """Other profiles that hold the same words."""
    target: str | None = None
    copies: list[str] = field(default_factory=list)
    """The encrypted copies at the target that still hold them. With no key here, they cannot be cleaned."""
    foreign: list[str] = field(default_factory=list)
    """Copies there that another installation made, which may."""
    uncleaned: dict[Path, Phrase] = field(default_factory=dict)
    """Files that may still hold the words, and why."""

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"uncleaned": [str(path) for path in self.uncleaned]}


def unfinished(database: Database) -> dict[int, str]:
    """The ids and uids of memories whose purge has begun and not ended."""
    return dict(json.loads(database.meta("purging") or "[]"))


def purgeable(store: Store, ids: Iterable[int]) -> list[Memory]:
    """Refuses unknown ids and notes. An id that only awaits the end of its purge is left out."""
    begun = unfinished(store.database)
    memories = [store.get(i) for i in dict.fromkeys(ids) if i not in begun or store.many([i])]
    for memory in memories:
        if memory.kind is Kind.NOTE and memory.source:
            raise InputError("upkeep.is_a_note", id=memory.id, source=memory.source)
    return memories


def purge(store: Store, ids: Iterable[int]) -> Purged:
    """Also finishes any purge that was interrupted."""
    database = store.database
    with database.lock(), database.explained():
        with database.transaction():
            targets = unfinished(database) | {memory.id: memory.uid for memory in purgeable(store, ids)}
            database.set_meta("purging", json.dumps([*targets.items()]))
        linked = {other.id for memory in store.many(targets) for other in chain(store, memory.id)}
        purged, wordings = Purged([*targets], linked=sorted(linked - targets.keys())), Wordings()
        eraser = Eraser(database.connection, targets.values(), wordings)
        purged.others = sorted(eraser.others())
        purged.profiles = _profiles_holding(database, wordings)
        files = _files_to_erase(database, purged, [*targets.values()])
        with _noting_failure(purged, database.path.with_name(offsite.FILE), "upkeep.delete_it"):
            _mark_copies(database, purged, eraser.turns(), files)

        backups = database.backups.all()
        with database.reporter.progress(Phrase("upkeep.purging"), len(backups) + 1) as advance:
            _remove_leftovers(database, wordings, purged)
            paths = [attachments.path_of(database.path, each) for each in files]
            for path in (*paths, *attachments.half_written(database.path)):
                with _noting_failure(purged, path, "upkeep.delete_it"):
                    path.unlink(missing_ok=True)
            for backup in backups:
                with _noting_failure(purged, backup, "upkeep.delete_it"):
                    clean_backup(database, backup, [*targets.values()], wordings)
                    purged.backups += 1
                advance(1)
            with database.transaction():
                purged.turns = eraser.erase()
                database.set_meta("purges", uuid.uuid4())  # A server sees it, and empties its caches.
            folder = ChromaFolder(database)
            with _noting_failure(purged, folder.folder, "upkeep.purge_again"):
                folder.discard()
            with _noting_failure(purged, database.path, "upkeep.purge_again"):
                scrub(database)
        if not purged.uncleaned.keys() & {database.path, folder.folder}:
            database.set_meta("purging", "[]")
    return purged


def _files_to_erase(database: Database, purged: Purged, uids: list[str]) -> set[str]:
    """A file that another memory has too stays, and that memory is named among the others."""
    files = {each.id for each in attachments.named_in(database.connection, uids)}
    for backup in database.backups.all():  # A restore may have taken a file off its memory.
        with suppress(sqlite3.Error), closing(connect(backup, "ro")) as copy:
            files |= {each.id for each in attachments.named_in(copy, uids)}
    holders = attachments.holders(database.connection)
    sharing = {each: holders[each] - {*purged.ids} for each in files}
    purged.others = sorted(set(purged.others).union(*sharing.values()))
    return {each for each in files if not sharing[each]}


def _profiles_holding(database: Database, wordings: Wordings) -> list[str]:
    found = []
    for path in sorted(database.path.parents[1].glob(f"*/{database.path.name}")):
        if path != database.path:
            with suppress(sqlite3.Error), closing(connect(path, "ro", database.timeout)) as other:
                if Eraser(other, [], wordings).others():
                    found.append(unquote(path.parent.name))
    return found


def _mark_copies(database: Database, purged: Purged, turns: list[int], files: set[str]) -> None:
    def holds(copy: offsite.SentCopy) -> bool:
        return any(i <= copy.last_memory for i in purged.ids) or any(i <= copy.last_turn for i in turns)

    if arrangement := offsite.mark_erased(database, holds, files):
        purged.target, purged.foreign = shown(arrangement.target), arrangement.others
        purged.copies = [copy.name for copy in arrangement.copies if holds(copy)]


@contextmanager
def _noting_failure(purged: Purged, path: Path, advice: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        purged.uncleaned[path] = Phrase(advice, path=path, cause=f"SQLite: {error}.")
    except (AssistantError, OSError) as error:
        purged.uncleaned[path] = Phrase(advice, path=path, cause=explained(error))


def _remove_leftovers(database: Database, wordings: Wordings, purged: Purged) -> None:
    """Killed processes leave half-made copies and the editor's files; a restore, the damaged record.

    The cached weather goes too, since it names the places of trips.
    """
    folder = database.path.parent
    with _noting_failure(purged, database.backups.folder, "upkeep.delete_it"):
        database.backups.sweep()
    drafts = {
        path.parent
        for path in folder.glob("tmp*/*")
        if path.is_file() and wordings.occur_in(decode(path.read_bytes()))
    }
    for leftover in (*folder.glob(".restoring.*.part"), *drafts, *folder.glob(CACHE_FOLDER)):
        with _noting_failure(purged, leftover, "upkeep.delete_it"):
            shutil.rmtree(leftover)
    for path in set(database.backups.folder.glob("[!.]*")).difference(database.backups.all()):
        if path.stat().st_size:
            purged.uncleaned[path] = Phrase("upkeep.delete_it", path=path, cause=Phrase("upkeep.no_backup"))
