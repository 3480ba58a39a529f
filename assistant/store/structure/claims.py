"""Queries on claims, and on the names that memories are about."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from assistant.core.memory import Filters, Memory
from assistant.core.structure import Claim
from assistant.store.database import Database
from assistant.store.filters import condition_of
from assistant.store.memories import Store
from assistant.understand.terms import terms

_TOLD = "kind IN ('fact', 'event', 'todo', 'item')"
_EACH = "(SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class DatedClaim:
    """A claim, and where and when it was made."""

    claim: Claim
    memory_id: int
    said: int
    text: str


def names(database: Database) -> list[str]:
    """Every name, also of memories that are no longer active."""
    return _distinct(database, "names", "name")


def relations(database: Database) -> list[str]:
    return _distinct(database, "claims", "relation")


def _distinct(database: Database, table: str, column: str) -> list[str]:
    """Hops along the index, so the cost grows with the values and not with the rows."""
    return database.column(
        f"""WITH RECURSIVE found(word) AS (
                SELECT min({column}) FROM {table} UNION ALL
                SELECT (SELECT min({column}) FROM {table} WHERE {table}.{column} > word) FROM found
                WHERE word IS NOT NULL)
            SELECT word FROM found WHERE word IS NOT NULL"""
    )


def of_relations(database: Database, wanted: Iterable[str]) -> list[DatedClaim]:
    """The last telling of each claim, oldest first. One in a replaced memory counts as retired."""
    rows = database.rows(
        f"""SELECT subject, relation, claims.value, retired OR status = 'replaced' AS past,
                   memory_id, max(said * 4294967296.0 + memory_id), said, substr(text, 1, 200)
            FROM claims CROSS JOIN memories ON memories.id = memory_id
            WHERE relation IN {_EACH} AND status != 'forgotten'
            GROUP BY subject, relation, claims.value COLLATE BINARY, past ORDER BY said, memory_id""",
        [json.dumps(list(wanted))],
    )
    return [DatedClaim(Claim(row[0], row[1], row[2], bool(row[3])), row[4], row[6], row[7]) for row in rows]


def claiming(store: Store, subjects: Iterable[str], wanted: Iterable[str]) -> list[Memory]:
    """The active memories with a claim of one of these relations about one of the subjects, newest first."""
    held = f"SELECT memory_id FROM claims WHERE subject IN {_EACH} AND relation IN {_EACH}"
    parameters = [json.dumps(list(subjects)), json.dumps(list(wanted))]
    return list(store.where(f"+status = 'active' AND id IN ({held}) ORDER BY said DESC, id DESC", parameters))


def naming(store: Store, references: Iterable[str], words: Iterable[str]) -> list[Memory]:
    """The active memories about one of the references, or told with one of the words, newest first."""
    held = f"id IN (SELECT memory_id FROM names WHERE name IN {_EACH})"
    parameters = [json.dumps(list(references))]
    if sought := " OR ".join(f"({each})" for word in words if (each := _all_of(terms(word)))):
        held += f" OR (id IN (SELECT rowid FROM keywords WHERE keywords MATCH ?) AND +{_TOLD})"
        parameters.append(sought)
    return list(store.where(f"+status = 'active' AND ({held}) ORDER BY said DESC, id DESC", parameters))


def passing(database: Database, ids: list[int], filters: Filters) -> set[int]:
    condition, parameters = condition_of(filters)
    query = f"SELECT id FROM memories WHERE id IN {_EACH} AND {condition}"
    return set(database.column(query, [json.dumps(ids), *parameters]))


def counts(database: Database) -> dict[str, int]:
    """How many active memories are about each name. All less the others is far the quicker to count."""
    rows = database.rows(
        """SELECT name, sum(found) FROM (
               SELECT name, count(*) AS found FROM names GROUP BY name UNION ALL
               SELECT name, -1 FROM memories CROSS JOIN names ON id = memory_id WHERE status != 'active')
           GROUP BY name COLLATE NOCASE HAVING sum(found)"""
    )
    return {row[0]: row[1] for row in rows}


def _all_of(sought: list[str]) -> str:
    return " AND ".join(f'"{term}"' for term in sought)
