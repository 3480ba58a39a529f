"""Counts what the record holds, and checks and rebuilds the tables that only index it."""

from collections import Counter
from typing import Any, Literal

from assistant.store import keywords
from assistant.store.database import DamagedError, Database
from assistant.store.memories import Store
from assistant.store.structure import indexing
from assistant.store.upkeep.backups import verify

_HAS_STRUCTURE = "amounts != '[]' OR claims != '[]' OR about != '[]'"


def count(database: Database, table: Literal["memories", "unembedded", "vectors"]) -> int:
    return int(database.value(f"SELECT count(*) FROM {table}"))


def is_empty(database: Database) -> bool:
    return not database.value("SELECT 1 FROM memories LIMIT 1")


def census(database: Database) -> dict[str, Any]:
    """Kinds and tags are counted over active memories."""

    def counts(column: str, source: str) -> dict[str, int]:
        rows = database.rows(f"SELECT {column}, count(*) FROM {source} GROUP BY 1 ORDER BY 2 DESC, 1")
        return {row[0]: row[1] for row in rows}

    statuses = counts("status", "memories")
    return {
        "total": sum(statuses.values()),
        "statuses": statuses,
        "kinds": counts("kind", "memories WHERE status = 'active'"),
        "tags": counts("value", "memories, json_each(tags) WHERE status = 'active'"),
        "first_said": database.value("SELECT min(said_day) FROM memories"),
        "last_said": database.value("SELECT max(said_day) FROM memories"),
        "unembedded": count(database, "unembedded"),
        "embedder": database.meta("embedder"),
    }


def check_pages(database: Database) -> None:
    with database.explained():
        verify(database.connection)


def are_keywords_sound(store: Store) -> bool:
    try:
        store.database.execute("INSERT INTO keywords (keywords) VALUES ('integrity-check')")
    except DamagedError:
        return False
    return not store.database.value("SELECT 1 FROM memories WHERE id NOT IN (SELECT rowid FROM keywords)")


def rebuild_keywords(store: Store) -> None:
    database = store.database
    with database.transaction():
        database.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
        database.execute("DELETE FROM keywords")
        for memory in store.where("1"):
            keywords.index(database, memory)


def is_structure_sound(store: Store) -> bool:
    with store.database.transaction():  # Both sides must be of one moment.
        expected = Counter(
            (table, memory.id, *row)
            for memory in store.where(_HAS_STRUCTURE)
            for table, rows in indexing.rows_of(memory).items()
            for row in rows
        )
        found = Counter(
            (table, *row)
            for table in indexing.TABLES
            for row in store.database.stream(f"SELECT * FROM {table}")
        )
    return expected == found


def rebuild_structure(store: Store) -> None:
    database = store.database
    with database.transaction():
        for table in indexing.TABLES:
            database.execute(f"DELETE FROM {table}")
        for memory in store.where(_HAS_STRUCTURE):
            indexing.index(database, memory)
