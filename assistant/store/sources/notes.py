"""The record of which sources are followed, which files were read, and whose passages are whose."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from assistant.core.memory import Memory, Status
from assistant.store.memories import Store
from assistant.store.sources.skipped import SkippedError


@dataclass(frozen=True)
class Source:
    location: str
    identity: str | None = None
    synced_at: str | None = None
    problem: SkippedError | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class NoteFile:
    location: str
    stamp: str | None = None
    digest: bytes | None = None
    problem: SkippedError | None = None
    passages: int = 0
    has_text: bool = False


class NoteRegister:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database

    def sources(self) -> list[Source]:
        rows = self._database.rows(
            "SELECT location, identity, synced_at, cause, detail, encoding FROM note_sources"
        )
        return [
            Source(os.fsdecode(location), identity, synced_at, _problem(cause, detail), encoding)
            for location, identity, synced_at, cause, detail, encoding in rows
        ]

    def save_source(self, source: Source) -> None:
        location = os.fsencode(source.location)
        self._database.execute(
            "INSERT OR REPLACE INTO note_sources VALUES (?, ?, ?, ?, ?, ?)",
            [location, source.identity, source.synced_at, *_columns(source.problem), source.encoding],
        )

    def drop_source(self, location: str) -> None:
        self._database.execute("DELETE FROM note_sources WHERE location = ?", [os.fsencode(location)])

    def files(self) -> list[NoteFile]:
        rows = self._database.rows(
            """SELECT location, stamp, digest, cause, detail,
                      (SELECT count(*) FROM note_passages WHERE file_id = id),
                      id IN (SELECT file_id FROM note_texts) FROM note_files"""
        )
        return [
            NoteFile(os.fsdecode(location), stamp, digest, _problem(cause, detail), passages, has_text)
            for location, stamp, digest, cause, detail, passages, has_text in rows
        ]

    def save_file(self, file: NoteFile) -> None:
        self._database.execute(
            """INSERT INTO note_files (location, stamp, digest, cause, detail) VALUES (?1, ?2, ?3, ?4, ?5)
               ON CONFLICT (location) DO UPDATE SET (stamp, digest, cause, detail) = (?2, ?3, ?4, ?5)""",
            [os.fsencode(file.location), file.stamp, file.digest, *_columns(file.problem)],
        )

    def drop_file(self, location: str) -> int:
        """Deletes the file's passages too, and returns how many they were."""
        with self._database.transaction():
            self.keep_tasks(location, [])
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

    def read_again(self, locations: Iterable[str]) -> None:
        for location in locations:
            self._database.execute(
                "UPDATE note_files SET stamp = NULL, digest = NULL WHERE location = ?",
                [os.fsencode(location)],
            )

    def keep_text(self, location: str, names: list[str], text: str) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO note_texts SELECT id, ?, ? FROM note_files WHERE location = ?",
            [json.dumps(names), text, os.fsencode(location)],
        )

    def text(self, location: str) -> str | None:
        text: str | None = self._database.value(
            "SELECT text FROM note_texts JOIN note_files ON file_id = id WHERE location = ?",
            [os.fsencode(location)],
        )
        return text

    def location_of(self, memory_id: int) -> str | None:
        location = self._database.value(
            "SELECT location FROM note_passages JOIN note_files ON file_id = id WHERE memory_id = ?",
            [memory_id],
        )
        return os.fsdecode(location) if location else None

    def titles(self) -> Iterator[tuple[int, str, list[str]]]:
        """For every note: a memory of it, its location or "", and its title and aliases."""
        for memory_id, location, names in self._database.rows(
            """SELECT min(memory_id), location, names FROM note_files
               JOIN note_passages ON note_passages.file_id = id
               LEFT JOIN note_texts ON note_texts.file_id = id GROUP BY id"""
        ):
            yield memory_id, os.fsdecode(location), json.loads(names or "[]")
        for memory_id, opening in self._database.rows(
            """SELECT id, substr(text, 1, 200) FROM memories
               WHERE kind = 'note' AND status = 'active' AND source IS NULL"""
        ):
            yield memory_id, "", [opening.partition("\n")[0]]

    def keep_tasks(self, location: str, tasks: Iterable[Memory]) -> None:
        """Makes these the file's tasks. A to-do follows its box only when that changes, so `done` holds."""
        execute, store = self._database.execute, self._store
        file_id = self._database.value(
            "SELECT id FROM note_files WHERE location = ?", [os.fsencode(location)]
        )
        rows = self._database.rows("SELECT memory_id, is_ticked FROM note_tasks WHERE file_id = ?", [file_id])
        before = {memory_id: bool(is_ticked) for memory_id, is_ticked in rows}
        for task in {task.uid: task for task in tasks}.values():
            is_ticked = task.status is Status.DONE
            stored = next(iter(list(store.where("uid = ?", [task.uid]))), None)
            if stored is None and is_ticked:
                continue
            stored = stored or store.insert(task, store.change_past_undo("import"))
            if before.pop(stored.id, False) != is_ticked and stored.status in (Status.ACTIVE, Status.DONE):
                store.update(replace(stored, status=task.status), None)
            execute("INSERT OR REPLACE INTO note_tasks VALUES (?, ?, ?)", [file_id, stored.id, is_ticked])
        for memory_id in before:  # It goes with its last note, unless the user has made it their own.
            execute("DELETE FROM note_tasks WHERE file_id = ? AND memory_id = ?", [file_id, memory_id])
            execute(
                """DELETE FROM memories WHERE id = ?1
                   AND NOT EXISTS (SELECT 1 FROM note_tasks WHERE memory_id = ?1)
                   AND NOT EXISTS (SELECT 1 FROM versions JOIN changes ON changes.id = change_id
                                   WHERE memory_id = ?1 AND (before IS NOT NULL OR NOT undone))""",
                [memory_id],
            )

    def unembedded(self) -> int:
        return int(
            self._database.value("SELECT count(*) FROM unembedded JOIN note_passages USING (memory_id)")
        )


_OF_FILE = "id IN (SELECT memory_id FROM note_passages JOIN note_files ON file_id = id WHERE location = ?)"


def _problem(cause: str | None, detail: str | None) -> SkippedError | None:
    return SkippedError(cause, detail) if cause else None


def _columns(problem: SkippedError | None) -> tuple[str | None, str | None]:
    return (problem.cause, problem.detail) if problem else (None, None)
