"""Copies of the record, and the folder in which the automatic ones rotate."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from assistant.files import private_folder, replacing

KEPT = 3  # For each reason.
DAY = 24 * 3600
STAMP = "%Y-%m-%d-%H%M%S"


def connect(path: Path, mode: str, timeout: float = 0) -> sqlite3.Connection:
    """Opens a file that exists, as `ro` or `rw`."""
    address = f"{path.absolute().as_uri()}?mode={mode}"
    connection = sqlite3.connect(address, timeout, isolation_level=None, check_same_thread=False, uri=True)
    connection.row_factory = sqlite3.Row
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
        """The fresh one stays whatever its name, as the clock may once have been wrong."""
        older = [path for path in self.all() if path.stem.endswith(reason) and path != fresh]
        for path in older[: 1 - KEPT]:
            path.unlink()

    def sweep(self) -> None:
        """Deletes the unfinished copies that killed processes left. The caller holds the record's lock."""
        for path in self.folder.glob(".*.part*"):
            path.unlink()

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
