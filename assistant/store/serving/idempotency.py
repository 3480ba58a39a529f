"""What was done for a request, so that repeating it does not do it again."""

import json
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from assistant.store import conversations
from assistant.store.database import Database

KEPT_SECONDS = 400 * 86_400
"""As long as a device stays paired without calling, so that no outbox outlasts its keys."""


def find(database: Database, key: str) -> tuple[str, dict[str, Any]] | None:
    """The request's digest, and its outcome."""
    rows = database.rows("SELECT request, outcome FROM idempotency_keys WHERE key = ?", [key])
    return (rows[0][0], json.loads(rows[0][1])) if rows else None


def keep(database: Database, key: str, request: str, outcome: dict[str, Any]) -> None:
    now = int(time.time())
    with database.transaction():
        database.execute("DELETE FROM idempotency_keys WHERE at < ?", [now - KEPT_SECONDS])
        database.execute(
            "INSERT OR REPLACE INTO idempotency_keys VALUES (?, ?, ?, ?)",
            [key, request, now, json.dumps(outcome)],
        )


def drop(database: Database, key: str) -> None:
    database.execute("DELETE FROM idempotency_keys WHERE key = ?", [key])


@dataclass(frozen=True)
class TurnStart:
    """Where a conversation stood before a turn."""

    conversation: int
    change: int
    turn: int


def mark(database: Database, conversation: int | None, now: datetime) -> TurnStart:
    """A new conversation gets its id now, so that each of its changes is written with it."""
    if conversation is None:
        started = database.execute("INSERT INTO conversations (started_at) VALUES (?)", [now.isoformat()])
        conversation = started.lastrowid or 0
    lasts = (database.value(f"SELECT coalesce(max(id), 0) FROM {table}") for table in ("changes", "turns"))
    return TurnStart(conversation, *lasts)


def written_since(database: Database, since: TurnStart) -> list[int]:
    return database.column(
        """SELECT DISTINCT memory_id FROM changes JOIN versions ON change_id = changes.id
           WHERE conversation_id = ? AND changes.id > ? ORDER BY versions.id""",
        [since.conversation, since.change],
    )


def turn_after(database: Database, since: TurnStart) -> dict[str, Any] | None:
    """What the record holds of the conversation's next turn, as a part of an answer's JSON."""
    for turn in conversations.turns(database, since.conversation, since.turn)[:1]:
        kept = conversations.turn_json(database, turn)
        return {name: kept[name] for name in kept if name not in ("id", "at", "message")}
    return None
