"""Which memories may ring, since when, and which of their alarms have rung."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime

from assistant.core.memory import Memory
from assistant.store.database import Database
from assistant.store.memories import Store

FINISHED = ""
"""In place of a channel: none is owed the alarm any more."""
Key = tuple[int, str]
"""A memory's id, and a name for one of its alarms."""
_DECIDING = ("when", "zone", "repeats", "remind", "status", "kind")


def candidates(store: Store, first: date, last: date) -> Iterator[Memory]:
    """Those that may ring on the days. The margin allows for other time zones."""
    return store.where(
        """last_day >= date(?, '-2 days') AND +status = 'active'
           AND (remind != '[]' OR (+kind IN ('event', 'todo') AND first_day <= date(?, '+2 days')))""",
        [str(first), str(last)],
    )


def set_at(database: Database, memory: Memory) -> datetime:
    """When its alarms became what they are: it was saved, imported, moved or restored."""
    rows = database.rows(
        """SELECT at, before FROM versions JOIN changes ON changes.id = change_id
           WHERE memory_id = ? ORDER BY versions.id DESC""",
        [memory.id],
    )
    for at, before in rows:
        earlier = before and Memory.from_json(json.loads(before))
        if not earlier or any(getattr(earlier, name) != getattr(memory, name) for name in _DECIDING):
            return datetime.fromisoformat(at)
    return datetime.fromisoformat(memory.said_at)


def rung(database: Database, since: datetime, by: datetime) -> defaultdict[Key, set[str]]:
    """The channels that have had each alarm. What was sent after `by` went under a clock that was ahead."""
    channels = defaultdict[Key, set[str]](set)
    for row in database.rows(
        "SELECT memory_id, alarm, channel FROM rings WHERE at >= ? AND sent <= ?",
        [since.timestamp(), by.timestamp()],
    ):
        channels[row[0], row[1]].add(row[2])
    return channels


def record(database: Database, alarms: Iterable[tuple[Key, datetime]], channel: str, now: datetime) -> None:
    """A memory that has been purged meanwhile is passed over."""
    with database.transaction():
        for (memory_id, name), at in alarms:
            database.execute(
                "INSERT OR REPLACE INTO rings SELECT id, ?, ?, ?, ? FROM memories WHERE id = ?",
                [name, channel, int(at.timestamp()), int(now.timestamp()), memory_id],
            )


def carry_over(database: Database, backup: sqlite3.Connection) -> None:
    """Tells a backup that is about to be restored what has been sent since it was made."""
    backup.executemany(
        "INSERT OR REPLACE INTO rings SELECT id, ?, ?, ?, ? FROM memories WHERE uid = ?",
        database.rows("SELECT alarm, channel, at, sent, uid FROM rings JOIN memories ON id = memory_id"),
    )
    backup.executemany(
        "INSERT OR REPLACE INTO meta VALUES (?, ?)",
        [(key, value) for key in ("rung_until", "brief_sent") if (value := database.meta(key))],
    )


def settled(database: Database) -> datetime | None:
    """Every alarm up to this time has been seen to."""
    value = database.meta("rung_until")
    return datetime.fromisoformat(value) if value else None


def settle(database: Database, until: datetime, forget_before: datetime) -> None:
    with database.transaction():
        database.set_meta("rung_until", until.isoformat())
        database.execute("DELETE FROM rings WHERE at < ?", [forget_before.timestamp()])
