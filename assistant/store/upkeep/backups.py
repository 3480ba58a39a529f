"""Copies of the record, and the folder in which the automatic ones rotate."""

import re
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from assistant.core.disk import private_folder, replacing

KEPT = 3  # For each reason.
DAY = 24 * 3600
STAMP = "%Y-%m-%d-%H%M%S"
_HEADER = b"SQLite format 3\0"


def connect(path: Path, mode: str, timeout: float = 0) -> sqlite3.Connection:
    """Opens a file that exists, as `ro` or `rw`."""
    return connect_to(f"{path.absolute().as_uri()}?mode={mode}", timeout)


def connect_to(address: str, timeout: float = 0) -> sqlite3.Connection:
    connection = sqlite3.connect(address, timeout, isolation_level=None, check_same_thread=False, uri=True)
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA wal_autocheckpoint = 0")  # `Database.checkpoint` says why.
    return connection


def verify(connection: sqlite3.Connection) -> None:
    """Reads every page, and raises what SQLite raises when it meets damage by itself."""
    verdict = connection.execute("PRAGMA integrity_check(1)").fetchall()[0][0]
    if verdict != "ok":
        error = sqlite3.DatabaseError(verdict)
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def write_copy(
    source: sqlite3.Connection, target: Path, finish: Callable[[sqlite3.Connection], None] = verify
) -> None:
    """Copies one snapshot into a file that stands alone. It takes its name once `finish` has passed it."""
    with replacing(target) as part, closing(connect(part, "rw")) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        finish(copy)


def is_a_record(connection: sqlite3.Connection) -> bool:
    names = {row[0] for row in connection.execute("SELECT name FROM sqlite_master")}
    return {"meta", "memories", "versions"} <= names


def obstacle_to_replacing(path: Path, record: sqlite3.Connection) -> str | None:
    """Why a copy of the record cannot take this file's place without loss, as the name of a message."""
    if not path.is_file():
        return "not_ours_to_replace"
    with path.open("rb") as file:
        header = file.read(20)
    # The two bytes after the page size are 2 in a live record, which has a write-ahead log.
    if not header.startswith(_HEADER) or header[18:] != b"\1\1":
        return "not_ours_to_replace" if header else None
    try:
        with closing(connect(path, "ro")) as backup:
            return _lacking(record, backup) if is_a_record(backup) else "not_ours_to_replace"
    except sqlite3.DatabaseError:
        return "not_ours_to_replace"


def _lacking(record: sqlite3.Connection, backup: sqlite3.Connection) -> str | None:
    """Nothing, if the record grew out of the backup. A purge keeps the rows of `changes`, so it counts."""

    def first(connection: sqlite3.Connection, sql: str, *parameters: object) -> tuple[object, ...]:
        return tuple(connection.execute(sql, parameters).fetchone() or ())

    newest = first(backup, "SELECT id, uid FROM memories ORDER BY id DESC LIMIT 1")
    if not newest:
        return None
    identity = "SELECT value FROM meta WHERE key = 'store'"
    if first(record, identity) != first(backup, identity):
        return "another_store"
    last = first(backup, "SELECT id, action, at FROM changes ORDER BY id DESC LIMIT 1")
    if last and not first(record, "SELECT 1 FROM changes WHERE (id, action, at) = (?, ?, ?)", *last):
        return "holds_more"
    is_another_memory = first(record, "SELECT 1 FROM memories WHERE id = ? AND uid != ?", *newest)
    return "holds_more" if is_another_memory else None


def _covers(later: Path, earlier: Path) -> bool:
    try:
        with closing(connect(later, "ro")) as connection:
            return obstacle_to_replacing(earlier, connection) is None
    except sqlite3.DatabaseError:
        return False


class Backups:
    """Each name starts with a time in UTC, since copying a folder loses its files' own times."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._attempt = folder / "last-attempt"

    def all(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("[0-9]*.db"))

    def latest(self) -> Path | None:
        return max(self.all(), default=None)

    def new(self, reason: str) -> Path:
        """A name that no backup has."""
        self.sweep()
        moment = datetime.now(UTC)
        while any(self.folder.glob(f"{moment:{STAMP}}-*")):
            moment += timedelta(seconds=1)
        return private_folder(self.folder) / f"{moment:{STAMP}}-{reason}.db"

    def rotate(self, reason: str, fresh: Path) -> None:
        """Drops only what another backup covers, so the memories that a restore displaced stay.

        The fresh one stays whatever its name, as the clock may once have been wrong.
        """
        ours = re.compile(rf"\d{{4}}-\d\d-\d\d-\d{{6}}-{reason}")
        older = [path for path in self.all() if ours.fullmatch(path.stem) and path != fresh]
        for path in older[: 1 - KEPT]:
            if any(_covers(other, path) for other in reversed(self.all()) if other != path):
                path.unlink()

    def sweep(self) -> None:
        """Deletes the unfinished copies that killed processes left. The caller holds the record's lock."""
        for path in self.folder.glob(".*.part*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def is_due(self) -> bool:
        return not self._attempt.exists() or abs(time.time() - self._attempt.stat().st_mtime) >= DAY

    def is_stale(self) -> bool:
        """Whether the day's attempt has left no backup."""
        latest = self.latest()
        return latest is None or latest.name < f"{datetime.now(UTC) - timedelta(days=2):{STAMP}}"

    def note_attempt(self) -> None:
        """Attempts count, so that a backup that keeps failing slows only one command a day."""
        private_folder(self.folder)
        self._attempt.touch(mode=0o600)
