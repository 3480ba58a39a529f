"""The record's vectors, the memories that await theirs, and how far the index has followed."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from assistant.core.memory import Filters
from assistant.store.database import Database
from assistant.store.filters import condition_of


class Queued(NamedTuple):
    ticket: int
    memory_id: int
    text: str
    private: bool


def queue(database: Database) -> tuple[int, int]:
    """How many memories await vectors, and the newest ticket."""
    count, last = database.rows("SELECT count(*), max(ticket) FROM unembedded")[0]
    return count, last or 0


def queued(database: Database, below: int, limit: int) -> list[Queued]:
    """Newest first. They are whole even through a veil, or a mask would be embedded for good."""
    rows = database.rows(
        """SELECT ticket, memory_id, text || coalesce((SELECT char(10) ||
               group_concat(json_extract(value, '$.text'), char(10)) FROM json_each(attachments)), ''),
           private FROM unembedded JOIN main.memories ON memories.id = memory_id
           WHERE ticket < ? ORDER BY ticket DESC LIMIT ?""",
        [below, limit],
    )
    return list(map(Queued._make, rows))


def keep(database: Database, entry: Queued, vectors: Iterable[bytes]) -> None:
    """Does nothing if the text has been edited since the ticket was read. The caller holds a transaction."""
    if database.execute("DELETE FROM unembedded WHERE ticket = ?", [entry.ticket]).rowcount:
        for vector in vectors:
            database.execute(
                "INSERT INTO vectors (memory_id, vector) VALUES (?, ?)", [entry.memory_id, vector]
            )


def queue_all(database: Database) -> None:
    database.execute("DELETE FROM vectors")
    database.execute("INSERT OR IGNORE INTO unembedded (memory_id) SELECT id FROM memories")


def of_memories(database: Database, memory_ids: Iterable[int], size: int) -> Iterator[tuple[int, bytes]]:
    rows = database.stream(
        """SELECT memory_id, vector FROM vectors
           WHERE memory_id IN (SELECT value FROM json_each(?)) AND length(vector) = ?""",
        [json.dumps(list(memory_ids)), size],
    )
    return ((row["memory_id"], row["vector"]) for row in rows)


def after(database: Database, position: int, limit: int) -> dict[int, bytes]:
    """By id, in order."""
    rows = database.rows("SELECT id, vector FROM vectors WHERE id > ? ORDER BY id LIMIT ?", [position, limit])
    return {row["id"]: row["vector"] for row in rows}


def count(database: Database, above: int = 0, up_to: int = 2**63 - 1) -> int:
    return int(database.value("SELECT count(*) FROM vectors WHERE id > ? AND id <= ?", [above, up_to]))


def last_id(database: Database) -> int:
    return int(database.value("SELECT max(id) FROM vectors") or 0)


def sample(database: Database, up_to: int, limit: int) -> list[bytes]:
    return database.column(
        """SELECT vector FROM vectors
           WHERE id IN (SELECT id FROM vectors WHERE id <= ? ORDER BY random() LIMIT ?)""",
        [up_to, limit],
    )


def owners(database: Database, ids: list[int], filters: Filters) -> dict[int, int]:
    """The memory of each of these vectors, if it passes the filters."""
    condition, parameters = condition_of(filters)
    rows = database.rows(
        f"""SELECT vectors.id, memory_id FROM vectors CROSS JOIN memories ON memories.id = memory_id
            WHERE {condition} AND vectors.id IN (SELECT value FROM json_each(?))""",
        [*parameters, json.dumps(ids)],
    )
    return {row["id"]: row["memory_id"] for row in rows}


def allowed(database: Database, filters: Filters, up_to: int) -> dict[int, int]:
    """The vectors of all the memories that pass the filters, each with its memory."""
    condition, parameters = condition_of(filters)
    rows = database.rows(
        f"""SELECT vectors.id, memory_id FROM memories CROSS JOIN vectors ON memories.id = memory_id
            WHERE {condition} AND +vectors.id <= ?""",
        [*parameters, up_to],
    )
    return {row["id"]: row["memory_id"] for row in rows}


def dropped(database: Database, limit: int = -1) -> list[int]:
    """Deleted vectors that the index may still hold."""
    return database.column("SELECT id FROM dropped_vectors LIMIT ?", [limit])


def note_removed(database: Database, ids: list[int]) -> None:
    query = "DELETE FROM dropped_vectors WHERE id IN (SELECT value FROM json_each(?))"
    database.execute(query, [json.dumps(ids)])
