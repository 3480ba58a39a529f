"""The SQLite file that is a profile's record: connections, transactions and migrations."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from assistant.errors import StoreError
from assistant.files import private_folder, replacing

# Files that share a number make one format version together.
MIGRATIONS = Path(__file__).parent / "migrations"


class Database:
    """Safe to share between threads, each of which gets its own connection."""

    def __init__(self, path: Path, timeout: float, migrations: Path = MIGRATIONS) -> None:
        self.path = path
        self._timeout = timeout
        self._local = threading.local()
        self._migrate(migrations)

    @property
    def backup_folder(self) -> Path:
        return self.path.parent / "backups"

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        with self._explained():
            return self._connection.execute(sql, parameters)

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[sqlite3.Row]:
        """Rows one at a time, from one snapshot, for results of any size."""
        with self._explained():
            yield from self._connection.execute(sql, parameters)

    def value(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def meta(self, key: str) -> str | None:
        value: str | None = self.value("SELECT value FROM meta WHERE key = ?", [key])
        return value

    def set_meta(self, key: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, str(value)])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds the write lock, and is on disk when it ends. An inner one joins the outer."""
        connection = self._connection
        if connection.in_transaction:
            yield
            return
        try:
            self.execute("BEGIN IMMEDIATE")
            yield
            self.execute("COMMIT")
        finally:
            connection.rollback()

    def copy_to(self, target: Path) -> None:
        """Writes a consistent copy, even while others write."""
        with replacing(target) as part, self._explained(), closing(sqlite3.connect(part)) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    def close(self) -> None:
        """Closes this thread's connection. Further use opens another."""
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            private_folder(self.path.parent)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            with self._explained():
                opened = sqlite3.connect(self.path, timeout=self._timeout, isolation_level=None)
                opened.row_factory = sqlite3.Row
                for pragma in ("synchronous = FULL", "secure_delete = ON", "foreign_keys = ON"):
                    opened.execute(f"PRAGMA {pragma}")
            self._local.connection = opened
        connection: sqlite3.Connection = self._local.connection
        return connection

    def _migrate(self, migrations: Path) -> None:
        scripts = sorted(migrations.glob("*.sql"))
        newest = int(scripts[-1].name[:4])
        if self._version(newest) == newest:
            return
        # Changing the journal mode does not wait for other connections, so first runs take turns.
        with self._explained(), FileLock(self.path.with_suffix(".lock"), self._timeout, mode=0o600):
            version = self._version(newest)
            if 0 < version < newest:
                self.copy_to(private_folder(self.backup_folder) / f"format-{version}.db")
            pending = "\n".join(path.read_text("utf-8") for path in scripts if int(path.name[:4]) > version)
            self.execute("PRAGMA journal_mode = WAL")
            try:
                self._connection.executescript(
                    f"BEGIN IMMEDIATE; {pending} PRAGMA user_version = {newest}; COMMIT;"
                )
            finally:
                self._connection.rollback()

    def _version(self, newest: int) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > newest:
            raise StoreError("store.newer", path=self.path)
        return version

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turns SQLite's failures into sentences. Faults in the SQL itself stay exceptions."""
        try:
            yield
        except Timeout as error:
            raise StoreError("store.busy", seconds=f"{self._timeout:g}") from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise StoreError("store.busy", seconds=f"{self._timeout:g}") from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged() from error
            if code in (
                sqlite3.SQLITE_FULL,
                sqlite3.SQLITE_IOERR,
                sqlite3.SQLITE_READONLY,
                sqlite3.SQLITE_CANTOPEN,
            ):
                raise StoreError("store.cannot_write", path=self.path, cause=error) from error
            raise

    def _damaged(self) -> StoreError:
        backups = sorted(self.backup_folder.glob("*.db"), key=lambda path: path.stat().st_mtime)
        if not backups:
            return StoreError("store.damaged_without_backup", path=self.path)
        return StoreError("store.damaged", path=self.path, backup=backups[-1])
