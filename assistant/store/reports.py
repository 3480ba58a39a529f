"""Keeps the finished steps of a report, so that an interrupted one can go on."""

import hashlib
import json
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from assistant.core.errors import StoreError
from assistant.store.database import Database

LIFETIME = timedelta(days=1)
"""After this, too much may have been said since."""


class SavedSteps:
    """A report does not depend on them, so a disk that takes no writes is no error."""

    def __init__(self, database: Database, identity: object, now: datetime) -> None:
        self._database, key = database, _digest(identity)
        with suppress(StoreError), database.transaction():
            database.execute("DELETE FROM reports WHERE started < ?", [(now - LIFETIME).timestamp()])
            database.execute("INSERT OR IGNORE INTO reports VALUES (NULL, ?, ?)", [key, now.timestamp()])
        self._id = database.value("SELECT id FROM reports WHERE key = ?", [key])
        rows = database.rows("SELECT key, value FROM report_steps WHERE report_id = ?", [self._id])
        self._earlier = {key: json.loads(value) for key, value in rows}

    def __len__(self) -> int:
        return len(self._earlier)

    def get(self, given: object) -> Any:
        return self._earlier.get(_digest(given))

    def put(self, given: object, value: object) -> None:
        """Keeps nothing once a purge has removed the report."""
        with suppress(StoreError):
            self._database.execute(
                "INSERT OR REPLACE INTO report_steps SELECT id, ?, ? FROM reports WHERE id = ?",
                [_digest(given), json.dumps(value), self._id],
            )

    def discard(self) -> None:
        with suppress(StoreError):
            self._database.execute("DELETE FROM reports WHERE id = ?", [self._id])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
