"""Reads a record whose disk is full or read-only, which is just when someone wants their data out.

SQLite writes a file beside the record before it reads one, and an old format must be upgraded. So the
record is copied into memory, and everything that reads works on the copy.
"""

import os
import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path

from assistant.store.upkeep.backups import connect, connect_to


class Snapshot:
    def __init__(self, path: Path, has_log: bool) -> None:
        self._address = f"file:{uuid.uuid4()}?mode=memory&cache=shared"
        self.writer = connect_to(self._address)
        """The copy lasts as long as this does."""
        with suppress(sqlite3.OperationalError), closing(connect(path, "ro")) as source:
            self._copy(source)
            return
        # That fails only if no process has the record open, so it can be read without locks.
        lockless = f"vfs={'win32' if os.name == 'nt' else 'unix'}-none" if has_log else "immutable=1"
        with closing(connect(path, f"ro&{lockless}")) as source:
            source.execute("PRAGMA locking_mode = EXCLUSIVE")  # The log's index is then kept in memory.
            self._copy(source)

    def reader(self) -> sqlite3.Connection:
        connection = connect_to(self._address)
        connection.executescript("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY")
        return connection

    def _copy(self, source: sqlite3.Connection) -> None:
        source.execute("PRAGMA user_version").fetchall()  # A backup would wait for ever on a busy file.
        source.backup(self.writer)
