"""A copy of the record for a dry run, which can then do just what the import would."""

import sqlite3
from collections.abc import Iterator, Sequence

from assistant.store.database import Database
from assistant.store.upkeep.backups import connect_to


class Rehearsal(Database):
    """SQLite keeps the copy in a file with no name, so that even a crash leaves nothing behind."""

    def __init__(self, record: Database) -> None:
        vars(self).update(vars(record))
        self._copy = connect_to("")
        with record.explained():
            record.connection.backup(self._copy)

    @property
    def connection(self) -> sqlite3.Connection:
        return self._copy

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[sqlite3.Row]:
        return self.execute(sql, parameters)

    def close(self) -> None:
        self._copy.close()
