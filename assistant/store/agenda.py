"""The memories that have a place in the calendar."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime

from assistant.core.dates import Period
from assistant.core.memory import Memory
from assistant.store.memories import Store

# Dates inside notes and other people's messages are not the user's appointments.
_OWN = "kind IN ('fact', 'event', 'todo')"


def scheduled_in(store: Store, period: Period) -> list[Memory]:
    """The active memories that may occur in the period. The margin allows for other time zones."""
    # Each + keeps SQLite off another index, since the one by day is far quicker.
    return list(
        store.where(
            f"""+status = 'active' AND +{_OWN} AND last_day >= coalesce(date(?, '-2 days'), '')
                AND date(first_day, '-2 days') <= ? ORDER BY +id""",
            [str(period.first), str(period.last)],
        )
    )


def open_todos(store: Store) -> list[Memory]:
    return list(store.where("kind = 'todo' AND status = 'active' ORDER BY first_day, importance DESC, id"))


def revisions(store: Store, ids: Iterable[int]) -> dict[int, tuple[int, datetime]]:
    """For each memory that was ever changed: how often, and when last."""
    rows = store.database.rows(
        """SELECT memory_id, count(*), at, max(versions.id)
           FROM versions JOIN changes ON changes.id = change_id
           WHERE before IS NOT NULL AND memory_id IN (SELECT value FROM json_each(?)) GROUP BY memory_id""",
        [json.dumps(list(ids))],
    )
    return {memory_id: (count, datetime.fromisoformat(at)) for memory_id, count, at, _ in rows}


def has_earlier_dates(store: Store) -> bool:
    return store.database.meta("dated_before") is not None


def dated_by_an_earlier_release(store: Store) -> Iterator[Memory]:
    """What the user told before the upgrade, less what was imported or has been moved."""
    return store.where(
        f"""id <= ? AND status = 'active' AND {_OWN} AND source IS NULL AND ref IS NULL AND NOT EXISTS (
                SELECT 1 FROM versions JOIN changes ON changes.id = change_id
                WHERE memory_id = memories.id AND (action = 'import' OR NOT undone AND before IS NOT NULL
                    AND (json_extract(before, '$.when') IS NOT "when"
                         OR json_extract(before, '$.repeats') IS NOT repeats)))
            ORDER BY id DESC""",
        [int(store.database.meta("dated_before") or 0)],
    )
