"""The record of which sources are followed, which files were read, and whose passages are whose."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from assistant.memory import Memory
from assistant.notes.document import SkippedError
from assistant.store.memories import Store


@dataclass(frozen=True)
class Source:
    location: str
    identity: str | None = None
    synced_at: str | None = None
    problem: SkippedError | None = None


@dataclass(frozen=True)
class File:
    location: str
    stamp: str | None = None
    digest: bytes | None = None
    problem: SkippedError | None = None
    passages: int = 0


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database

    def sources(self) -> list[Source]:
        rows = self._database.rows("SELECT location, identity, synced_at, cause, detail FROM note_sources")
        return [
            Source(os.fsdecode(location), identity, synced_at, cause and SkippedError(cause, detail))
            for location, identity, synced_at, cause, detail in rows
        ]

    def save_source(self, source: Source) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO note_sources VALUES (?, ?, ?, ?, ?)",
            [os.fsencode(source.location), source.identity, source.synced_at, *_columns(source.problem)],
        )

    def drop_source(self, location: str) -> None:
        self._database.execute("DELETE FROM note_sources WHERE location = ?", [os.fsencode(location)])

    def files(self) -> list[File]:
        rows = self._database.rows(
            """SELECT location, stamp, digest, cause, detail,
                      (SELECT count(*) FROM note_passages WHERE file_id = id) FROM note_files"""
        )
        return [
            File(os.fsdecode(location), stamp, digest, cause and SkippedError(cause, detail), passages)
            for location, stamp, digest, cause, detail, passages in rows
        ]

    def save_file(self, file: File) -> None:
        self._database.execute(
            """INSERT INTO note_files (location, stamp, digest, cause, detail) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT (location) DO UPDATE SET (stamp, digest, cause, detail) = (?2, ?3, ?4, ?5)""",
            [os.fsencode(file.location), file.stamp, file.digest, *_columns(file.problem)],
        )

    def drop_file(self, location: str) -> int:
        """Deletes the file's passages too, and returns how many they were."""
        with self._database.transaction():
            dropped = self._database.execute(
                f"DELETE FROM memories WHERE {_OF_FILE}", [os.fsencode(location)]
            )
            self._database.execute("DELETE FROM note_files WHERE location = ?", [os.fsencode(location)])
        return dropped.rowcount

    def passages(self, location: str) -> list[Memory]:
        return list(self._store.where(f"{_OF_FILE} ORDER BY id", [os.fsencode(location)]))

    def assign(self, memory_id: int, location: str) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO note_passages SELECT ?, id FROM note_files WHERE location = ?",
            [memory_id, os.fsencode(location)],
        )

    def drop_passages(self, ids: Iterable[int]) -> None:
        for memory_id in ids:
            self._database.execute("DELETE FROM memories WHERE id = ?", [memory_id])

    def unembedded(self) -> int:
        count: int = self._database.value(
            "SELECT count(*) FROM unembedded JOIN note_passages USING (memory_id)"
        )
        return count


_OF_FILE = "id IN (SELECT memory_id FROM note_passages JOIN note_files ON file_id = id WHERE location = ?)"


def _columns(problem: SkippedError | None) -> tuple[str | None, str | None]:
    return (problem.cause, problem.detail) if problem else (None, None)
