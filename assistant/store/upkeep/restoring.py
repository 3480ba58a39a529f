"""Puts a backup in the place of a record, which is kept."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from assistant.core.disk import flush_to_disk, private_folder
from assistant.core.errors import InputError, StoreError
from assistant.core.reporting import Reporter
from assistant.store.database import DamagedError, Database, newest_format, upgrade
from assistant.store.locks import Wait
from assistant.store.serving import rings
from assistant.store.sources import attachments
from assistant.store.upkeep.backups import Backups, connect, is_a_record, verify, write_copy


def restore(path: Path, source: Path, timeout: float, reporter: Reporter, name: str = "") -> Path | None:
    """Returns where the record that the backup displaced is kept. `name` is that of a decrypted source."""
    if path.exists() and source.samefile(path):
        raise InputError("upkeep.restoring_itself", path=source)
    with staging(path) as folder:
        staged = folder / path.name
        _stage(source, staged, name or str(source))
        with closing(connect(staged, "rw")) as copy:
            attachments.unpack(path, copy)
        if path.exists():
            try:
                with closing(Database(path, timeout, reporter=reporter)) as database:
                    return _overwrite(database, staged)
            except DamagedError:
                pass
        kept = _set_aside(path)
        with closing(connect(staged, "rw")) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        staged.replace(path)
        flush_to_disk(path.parent)
        return kept


@contextmanager
def staging(record: Path) -> Iterator[Path]:
    """A private folder on the record's disk. A purge removes one that a kill left."""
    with tempfile.TemporaryDirectory(".part", ".restoring.", private_folder(record.parent)) as folder:
        yield Path(folder)


def _stage(source: Path, staged: Path, name: str) -> None:
    """Checks a copy of the backup in full before anything is displaced."""
    try:
        with closing(connect(source, "ro")) as backup:
            if backup.execute("PRAGMA user_version").fetchone()[0] > newest_format():
                raise StoreError("store.newer", path=name)
            if not is_a_record(backup):
                raise InputError("upkeep.not_a_backup", path=name)
            write_copy(backup, staged, _verify_and_upgrade)
    except sqlite3.DatabaseError as error:
        raise InputError("upkeep.unusable_backup", path=name, cause=error) from error


def _verify_and_upgrade(copy: sqlite3.Connection) -> None:
    """A chat that is open would not find today's tables in an older format."""
    verify(copy)
    upgrade(copy)


def _overwrite(database: Database, staged: Path) -> Path:
    """Goes through SQLite, in one transaction, so that an open chat simply sees the restored memories."""
    wait = Wait(database.timeout, database.reporter)

    def on_step(status: int, left: int, total: int) -> None:
        if status == sqlite3.SQLITE_BUSY and not wait.goes_on():
            raise database.busy()

    with database.lock():
        kept = database.back_up("before-restore")
        with database.explained(), closing(connect(staged, "rw")) as backup:
            # An id that was given out since the backup is not given out again.
            for name, last in database.rows("SELECT name, seq FROM sqlite_sequence"):
                backup.execute("DELETE FROM sqlite_sequence WHERE name = ? AND seq <= ?", [name, last])
                if not backup.execute("SELECT 1 FROM sqlite_sequence WHERE name = ?", [name]).fetchall():
                    backup.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [name, last])
            rings.carry_over(database, backup)
            backup.backup(database.connection, progress=on_step, sleep=0)
    return kept


def _set_aside(path: Path) -> Path | None:
    """Keeps a damaged record for salvage. Its log goes with it, or SQLite would apply it to the backup."""
    kept = Backups(path.parent / "backups").new("damaged").with_suffix(".broken")
    path.with_name(f"{path.name}-shm").unlink(missing_ok=True)
    files = [(path.with_name(path.name + end), kept.with_name(kept.name + end)) for end in ("-wal", "")]
    moved = None
    for old, new in files:
        if old.exists() and old.stat().st_size:
            moved = old.rename(new)
    return moved
