"""The user's own backups, and bringing any backup back."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from assistant.config import Settings
from assistant.errors import InputError, StoreError
from assistant.files import flush_to_disk, private_folder
from assistant.profile import Profile, record_path
from assistant.reporting import Reporter
from assistant.store.care.backups import STAMP, Backups, connect, verify, write_copy
from assistant.store.database import DamagedError, Database, newest_format
from assistant.store.locks import Wait

_HEADER = b"SQLite format 3\0"


def back_up(profile: Profile, target: Path) -> Path:
    """Writes a backup to the file, or into the folder, and returns where it is."""
    settings = profile.settings
    target = target.expanduser().resolve()
    if target.is_dir():
        target /= f"assistant-{settings.profile_folder.name}-{settings.clock():{STAMP}}.db"
    if target.is_relative_to((settings.home / "profiles").resolve()) or (
        target.exists() and target.samefile(profile.database.path)
    ):
        raise InputError("upkeep.inside_the_profiles", path=target)
    if not target.parent.is_dir():
        raise InputError("upkeep.no_folder", folder=target.parent)
    if target.exists() and not _is_replaceable(target):
        raise InputError("upkeep.not_ours_to_replace", path=target)
    profile.database.copy_to(target)
    return target


def _is_replaceable(path: Path) -> bool:
    """Only an empty file or an earlier backup is."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(20)
    # The two bytes after the page size are 2 in a live record, which has a write-ahead log.
    if not header.startswith(_HEADER) or header[18:] != b"\1\1":
        return not header
    try:
        with closing(connect(path, "ro")) as connection:
            return _is_a_record(connection)
    except sqlite3.DatabaseError:
        return False


def _is_a_record(connection: sqlite3.Connection) -> bool:
    names = {row[0] for row in connection.execute("SELECT name FROM sqlite_master")}
    return {"meta", "memories", "versions"} <= names


def restore(settings: Settings, source: Path, reporter: Reporter) -> Path | None:
    """Makes the backup the profile's record, and returns where the record that it displaced is kept."""
    path, source = record_path(settings), source.expanduser()
    if not source.is_file():
        raise InputError("upkeep.no_such_backup", path=source)
    if path.exists() and source.samefile(path):
        raise InputError("upkeep.restoring_itself", path=source)
    with tempfile.TemporaryDirectory(".part", ".restoring.", private_folder(path.parent)) as folder:
        staged = Path(folder) / path.name
        _stage(source, staged)
        if path.exists():
            try:
                with closing(Database(path, settings.lock_timeout, reporter=reporter)) as database:
                    return _overwrite(database, staged)
            except DamagedError:
                pass
        kept = _set_aside(path)
        with closing(connect(staged, "rw")) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        staged.replace(path)
        flush_to_disk(path.parent)
        return kept


def _stage(source: Path, staged: Path) -> None:
    """Checks a copy of the backup in full before anything is displaced."""
    try:
        with closing(connect(source, "ro")) as backup:
            if backup.execute("PRAGMA user_version").fetchone()[0] > newest_format():
                raise StoreError("store.newer", path=source)
            if not _is_a_record(backup):
                raise InputError("upkeep.not_a_backup", path=source)
            write_copy(backup, staged, verify)
    except sqlite3.DatabaseError as error:
        raise InputError("upkeep.unusable_backup", path=source, cause=error) from error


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
