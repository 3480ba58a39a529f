"""What was said in the conversations of some days."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.core.dates import Period
from assistant.store.database import Database


@dataclass(frozen=True)
class Exchange:
    at: datetime
    message: str
    answer: str
    memory_ids: list[int]
    """Those that it may quote."""


def exchanges(database: Database, period: Period, zone: ZoneInfo) -> list[Exchange]:
    """In order, by the calendar of the zone, whichever zone each was said in."""
    rows = database.rows(
        """SELECT at, message, answer,
                  (SELECT json_group_array(memory_id) FROM turn_memories WHERE turn_id = turns.id)
           FROM turns WHERE at >= ? AND date(at, '-2 days') <= ? ORDER BY id""",
        [str(period.first - timedelta(min(2, period.first.toordinal() - 1))), str(period.last)],
    )
    found = (
        Exchange(datetime.fromisoformat(at).astimezone(zone), message, answer, json.loads(ids))
        for at, message, answer, ids in rows
    )
    return [exchange for exchange in found if exchange.at.date() in period]
