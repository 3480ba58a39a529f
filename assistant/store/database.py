"""The SQLite file that is a profile's record: connections, transactions and migrations."""

import errno
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from assistant.core.catalogue import Phrase
from assistant.core.disk import private_folder
from assistant.core.errors import StoreError
from assistant.core.reporting import Reporter
from assistant.store.locks import Wait, locked
from assistant.store.upkeep.backups import Backups, connect, write_copy
from assistant.store.upkeep.snapshot import Snapshot
from assistant.understand.secrets import is_secret

# Files that share a number make one format version together.
MIGRATIONS = Path(__file__).parent / "migrations"

_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNUSABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_NO_WRITING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)
# SQLite's own wait is deaf to Ctrl-C and says nothing, so it is kept short and repeated.
_BUSY_SECONDS = 0.1
LONG_LOG = 4 * 1024 * 1024  # Bytes.
_PRAGMAS = (
    *("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "foreign_keys = ON"),
    f"journal_size_limit = {LONG_LOG}",
)


class DamagedError(StoreError):
    """The record is damaged or gone, and only a backup can bring it back."""


class UnwritableError(StoreError):
    """The disk is full or read-only."""


def newest_format(migrations: Path = MIGRATIONS) -> int:
    return max(int(path.name[:4]) for path in migrations.glob("*.sql"))


def upgrade(connection: sqlite3.Connection, migrations: Path = MIGRATIONS) -> None:
    """Brings a record to the newest format, in one transaction."""
    version = connection.execute("PRAGMA user_version").fetchall()[0][0]
    scripts = (path for path in sorted(migrations.glob("*.sql")) if int(path.name[:4]) > version)
    pending = "\n".join(path.read_text("utf-8") for path in scripts)
    connection.executescript(
        f"BEGIN IMMEDIATE;\n{pending}\nPRAGMA user_version = {newest_format(migrations)}; COMMIT;"
    )


class _Owner:
    """Closes a connection as soon as its thread has ended, or its database has been dropped.

    A connection is in a cycle with its own cache of statements. Left alone, it would keep its descriptors and
    two megabytes of pages until the next full collection, and each turn runs its tools in new threads.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def __del__(self) -> None:
        self.connection.close()


class Database:
    """Safe to share between threads, each of which gets its own connection."""

    def __init__(
        self, path: Path, timeout: float, migrations: Path = MIGRATIONS, reporter: Reporter | None = None
    ) -> None:
        self.path = path
        self._log = path.with_name(f"{path.name}-wal")
        self.timeout = timeout
        self.reporter = reporter or Reporter()
        self.backups = Backups(path.parent / "backups")
        self._local = threading.local()
        self._format = newest_format(migrations)
        self._snapshot: Snapshot | None = None
        self.unwritable: UnwritableError | None = None
        """Why nothing can be saved, if that was so from the start."""
        try:
            self._open(migrations)
        except BaseException:
            self.close()
            raise
        self._file = path.stat()

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        with self.explained():
            cursor = self._patiently(self.connection, sql, parameters)
        if not (self.connection.in_transaction or self.unwritable) and _size(self._log) > LONG_LOG:
            with suppress(StoreError):  # The change is safe in the log, and the next one tries again.
                self.checkpoint()
        return cursor

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        with self.explained():
            return self._patiently(self.connection, sql, parameters).fetchall()

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[sqlite3.Row]:
        """Rows one at a time, from one snapshot, for results of any size."""
        connection = self.connection
        if connection.in_transaction:
            with self.explained():
                yield from connection.execute(sql, parameters)
            return
        # A connection that reads an old snapshot cannot write, so the caller gets another meanwhile.
        owner = vars(self._local).pop("owner")
        try:
            with self.explained(), closing(self._patiently(connection, sql, parameters)) as cursor:
                yield from cursor
        finally:
            if vars(self._local).setdefault("owner", owner) is not owner:
                connection.close()

    def column(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.rows(sql, parameters)]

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
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        try:
            self.execute("BEGIN IMMEDIATE")
            # A chat may stay open while the file is upgraded, deleted or swapped beneath it.
            self._version(connection)
            if not (self.path.exists() and os.path.samestat(self.path.stat(), self._file)):
                raise StoreError("store.moved", path=self.path)
            yield
            self.execute("COMMIT")
        finally:
            connection.rollback()

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """Lets what can be worked out again be written, even to a snapshot that nothing is saved from."""
        self.execute("PRAGMA query_only = OFF")
        try:
            yield
        finally:
            self.execute(f"PRAGMA query_only = {self._snapshot is not None}")

    def checkpoint(self, empty: bool = False) -> bool:
        """Moves the log into the file, and returns whether all of it went. It does not wait for others.

        Up to version 3.51.2, SQLite can corrupt a file if one connection commits while another checkpoints
        (sqlite.org/wal.html, "The WAL-Reset Bug"). So its automatic checkpoints are off, and another
        connection holds the write lock during this one. The modes that take that lock themselves are no
        help, as they go on without it when it is busy.
        """
        with self.explained(), closing(self._connect()) as mover, closing(self._connect()) as guard:
            try:
                guard.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if _code(error) in _BUSY:
                    return False
                raise
            is_busy, frames, moved = mover.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()[0]
            if is_busy or moved < frames or not empty:
                return not is_busy and moved == frames
            # Truncating needs the write lock itself. A reader that began when the log was all moved keeps
            # any more from being moved meanwhile, and does not stand in the way.
            with closing(self._connect()) as reader:
                reader.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
                guard.rollback()
                return not mover.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]

    def lock(self) -> AbstractContextManager[None]:
        """Held to migrate the record and to change its backups. Reading and saving do not need it."""
        if self.unwritable:
            raise self.unwritable
        return locked(self.path.with_suffix(".lock"), self.timeout, self.reporter, self.busy())

    def copy_to(self, target: Path) -> None:
        """Writes a consistent and checked copy, even while others write."""
        with self.explained(target):
            write_copy(self.connection, target)

    def back_up(self, reason: str) -> Path:
        """Adds an automatic backup, and only then drops an older one. The caller holds `lock`."""
        target = self.backups.new(reason)
        self.copy_to(target)
        self.backups.rotate(reason, target)
        return target

    def close(self) -> None:
        """Closes this thread's connection. Further use opens another."""
        if owner := vars(self._local).pop("owner", None):
            owner.connection.close()

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "owner"):
            self._local.owner = _Owner(self._connect())
        connection: sqlite3.Connection = self._local.owner.connection
        return connection

    @contextmanager
    def explained(self, written: Path | None = None) -> Iterator[None]:
        """Turns SQLite's failures into sentences. Faults in the SQL itself stay exceptions."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _code(error) in _BUSY:
                raise self.busy() from error
            if _code(error) in _DAMAGED:
                raise self.damaged() from error
            if _code(error) in _UNUSABLE:
                refusal = UnwritableError("store.cannot_write", path=written or self.path, cause=error)
                raise (refusal if written else self.unwritable or refusal) from error
            raise

    def busy(self) -> StoreError:
        return StoreError("store.busy", seconds=f"{self.timeout:g}")

    def damaged(self) -> DamagedError:
        if backup := self.backups.latest():
            return DamagedError("store.damaged", path=self.path, backup=backup)
        return DamagedError("store.damaged_without_backup", path=self.path)

    def _connect(self) -> sqlite3.Connection:
        with self.explained():
            opened = self._snapshot.reader() if self._snapshot else connect(self.path, "rw", _BUSY_SECONDS)
            try:
                for pragma in _PRAGMAS:
                    self._patiently(opened, f"PRAGMA {pragma}")
                opened.create_function("is_secret", 1, is_secret)
            except BaseException:
                opened.close()
                raise
        return opened

    def _patiently(
        self, connection: sqlite3.Connection, sql: str, parameters: Sequence[object] = ()
    ) -> sqlite3.Cursor:
        wait = Wait(self.timeout, self.reporter)
        while True:
            try:
                return connection.execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or not wait.goes_on():
                    raise

    def _open(self, migrations: Path) -> None:
        try:
            self._inspect()
            self._migrate(migrations)
        except UnwritableError as error:
            self._open_to_read(migrations, error.phrase.values["cause"])
        except OSError as error:
            if error.errno not in _NO_WRITING:
                raise
            self._open_to_read(migrations, error.strerror)

    def _open_to_read(self, migrations: Path, cause: object) -> None:
        self.close()
        self.unwritable = UnwritableError("store.cannot_write", path=self.path, cause=cause)
        if not _size(self.path):
            raise self.unwritable
        with self.explained():
            self._snapshot = Snapshot(self.path, self._has_log())
            if not self._version(self._snapshot.writer):
                raise self.unwritable
            upgrade(self._snapshot.writer, migrations)
        self.reporter.warn(Phrase("store.only_reading", path=self.path, cause=cause))

    def _has_log(self) -> bool:
        return _size(self._log) > 0

    def _inspect(self) -> None:
        """Refuses a file before SQLite can change it, and creates one for a new profile."""
        has_log = self._has_log()
        if not _size(self.path):
            if backup := self.backups.latest():
                raise DamagedError("store.missing", path=self.path, backup=backup, folder=self.path.parent)
            if has_log:  # SQLite would delete it.
                raise self.damaged()
            private_folder(self.path.parent)
            self.path.touch(mode=0o600)
        elif has_log:
            # A connection that may write would fold the log into the file as it closed.
            with self.explained(), closing(connect(self.path, "ro", _BUSY_SECONDS)) as reader:
                self._version(reader)

    def _migrate(self, migrations: Path) -> None:
        if self._version(self.connection) == self._format:
            return
        with self.lock(), self.explained():
            version = self._version(self.connection)
            if version == self._format:
                return
            if version:
                self.back_up("before-upgrade")
            elif self.value("SELECT count(*) FROM sqlite_master"):  # Some other program's database.
                raise self.damaged()
            self.execute("PRAGMA journal_mode = WAL")
            with closing(connect(self.path, "rw", self.timeout)) as writer:
                upgrade(writer, migrations)

    def _version(self, connection: sqlite3.Connection) -> int:
        with self.explained():
            version: int = self._patiently(connection, "PRAGMA user_version").fetchall()[0][0]
        if version > self._format:
            raise StoreError("store.newer", path=self.path)
        return version


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
