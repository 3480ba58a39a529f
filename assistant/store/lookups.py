"""What a search asks of the record, apart from keywords and vectors."""

from collections.abc import Iterator
from typing import NamedTuple

from assistant.core.memory import Filters
from assistant.store.database import Database
from assistant.store.filters import condition_of


class Dated(NamedTuple):
    id: int
    said_day: str
    when: str | None
    is_plain: bool
    """It has no date of its own, or one that does not repeat, and was said only once."""
    first_day: str | None
    last_day: str | None


def count(database: Database) -> int:
    """Of all memories, whatever their status."""
    return int(database.value("SELECT count(*) FROM memories"))


def holds_any(database: Database, filters: Filters) -> bool:
    condition, parameters = condition_of(filters)
    return bool(database.value(f"SELECT 1 FROM memories WHERE {condition} LIMIT 1", parameters))


def newest_ids(database: Database, filters: Filters, limit: int) -> set[int]:
    """The user's own before notes and messages."""
    condition, parameters = condition_of(filters)
    rows = database.rows(
        f"SELECT id FROM memories WHERE {condition} ORDER BY kind IN ('note', 'message'), said DESC LIMIT ?",
        [*parameters, limit],
    )
    return {row[0] for row in rows}


def dates(database: Database, filters: Filters) -> list[Dated]:
    """Enough of each memory that passes the filters to put it in order."""
    condition, parameters = condition_of(filters)
    rows = database.rows(
        f"""SELECT id, said_day, "when", repeats IS NULL AND repeated_on = '[]', first_day, last_day
            FROM memories WHERE {condition}""",
        parameters,
    )
    return list(map(Dated._make, rows))


def refs(database: Database) -> Iterator[tuple[int, str | None]]:
    return ((row["id"], row["ref"]) for row in database.stream("SELECT id, ref FROM memories"))


def pinned_then_newest(database: Database, filters: Filters) -> list[int]:
    condition, parameters = condition_of(filters)
    query = f"SELECT id FROM memories WHERE {condition} ORDER BY pinned DESC, said DESC, id DESC"
    return database.column(query, parameters)


def thread(database: Database, name: str, after: int = 0, limit: int = -1) -> list[int]:
    """An imported conversation's messages, in order."""
    query = "SELECT id FROM memories WHERE thread = ? AND id > ? AND status = 'active' ORDER BY id LIMIT ?"
    return database.column(query, [name, after, limit])
