"""The bytes of photos and PDFs. Each is one file beside the record, named by its SHA-256.

The record and its automatic backups only name them, and nothing but a purge deletes one.
"""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from assistant.core.disk import private_folder, replacing
from assistant.core.memory import Attachment
from assistant.store import keywords
from assistant.store.memories import Store, cells_of
from assistant.understand.secrets import holds_secret

FOLDER = "attachments"
# Spelled as in the index `memories_unread`, which SQLite would not use otherwise.
_UNREAD = """instr(attachments, '"text": null')"""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def path_of(record: Path, digest: str) -> Path:
    return record.with_name(FOLDER) / digest


def keep(record: Path, data: bytes) -> None:
    """Writing one again mends it, if the disk has damaged it."""
    path = path_of(record, digest_of(data))
    private_folder(path.parent)
    with replacing(path) as part:
        part.write_bytes(data)


def held(record: Path) -> list[Path]:
    return sorted(record.with_name(FOLDER).glob("[!.]*"))


def half_written(record: Path) -> list[Path]:
    return list(record.with_name(FOLDER).glob(".*"))


def _listed(connection: sqlite3.Connection) -> Iterator[tuple[int, Attachment]]:
    """What each memory has or once had, in a record or backup of any format."""
    if "attachments" in {row[1] for row in connection.execute("PRAGMA table_info(memories)")}:
        for memory_id, listed in connection.execute(
            """SELECT * FROM (SELECT id, attachments AS listed FROM memories UNION ALL
               SELECT memory_id, json_extract(before, '$.attachments') FROM versions) WHERE listed != '[]'"""
        ).fetchall():
            yield from ((memory_id, Attachment(**each)) for each in json.loads(listed))


def named_in(connection: sqlite3.Connection, uids: Iterable[str]) -> list[Attachment]:
    query = "SELECT id FROM memories WHERE uid IN (SELECT value FROM json_each(?))"
    ids = {row[0] for row in connection.execute(query, [json.dumps([*uids])])}
    return [each for memory_id, each in _listed(connection) if memory_id in ids] if ids else []


def holders(connection: sqlite3.Connection) -> defaultdict[str, set[int]]:
    """The memories that name each file."""
    found = defaultdict(set)
    for memory_id, each in _listed(connection):
        found[each.id].add(memory_id)
    return found


def missing(connection: sqlite3.Connection, record: Path) -> set[str]:
    return holders(connection).keys() - {path.name for path in held(record)}


def pack(record: Path, copy: sqlite3.Connection) -> None:
    """Puts the files into a backup, so that it stands alone."""
    named = holders(copy)
    if paths := [path for path in held(record) if path.name in named]:
        copy.executescript("CREATE TABLE attached_files (id TEXT PRIMARY KEY, data BLOB NOT NULL); BEGIN")
        copy.executemany(
            "INSERT INTO attached_files VALUES (?, ?)", ((p.name, p.read_bytes()) for p in paths)
        )
        copy.commit()


def unpack(record: Path, copy: sqlite3.Connection) -> None:
    """Moves the files out of a backup that is about to become the record."""
    if copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'attached_files'").fetchall():
        for (data,) in copy.execute("SELECT data FROM attached_files"):
            keep(record, data)
        copy.executescript("DROP TABLE attached_files; VACUUM")


def unread(store: Store) -> list[int]:
    """The memories with a file to be read, newest first. Forgotten ones wait until they are restored."""
    query = f"SELECT id FROM memories WHERE {_UNREAD} AND +status IN ('active', 'done') ORDER BY id DESC"
    return store.database.column(query)


def note_text(store: Store, memory_id: int, digest: str, text: str) -> None:
    """Keeps what a file says. That is no change of the user's, so `undo` passes it by."""
    database = store.database
    with database.transaction():
        for memory in store.many([memory_id]):
            files = (replace(each, text=text) if each.id == digest else each for each in memory.attachments)
            read = replace(memory, attachments=tuple(files))
            database.execute(
                "UPDATE memories SET attachments = ? WHERE id = ?", [cells_of(read)["attachments"], read.id]
            )
            keywords.index(database, read)
            if not memory.private and holds_secret(text):
                store.update(replace(read, private=True), store.change_past_undo("edit"))
