"""The record as anybody but the user sees it: a model, another program, a notification or a calendar.

Every query made through it reads stand-ins for the tables that it names, so an operation needs no filter of
its own. A private memory keeps its number, kind and dates, and its text is a mask. Whatever a migration adds
later, as a column of `memories` or a table with a `memory_id`, is hidden unless it is listed here.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence

from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.store.database import Database

_PLAIN_COLUMNS = {
    *("id", "uid", "kind", "status", "importance", "pinned", "private", "replaces", "list", "read_by"),
    *("said", "said_at", "said_day", "repeated_at", "repeated_on", "done_on", "skipped", "remind"),
    *("when", "until", "zone", "repeats", "first_day", "last_day", "fingerprint", "thread", "source", "ref"),
}
_PLAIN_TABLES = {"unembedded", "vectors", "rings", "turn_memories", "note_passages", "note_tasks"}
_PRIVATE = "SELECT id FROM main.memories WHERE private"
# A turn may quote a memory without being tied to it, as when a chat app sent it.
_PLAIN_TURN = f"""
    NOT EXISTS (SELECT 1 FROM main.turn_memories WHERE turn_id = turns.id AND memory_id IN ({_PRIVATE}))
    AND NOT EXISTS ({_PRIVATE} AND (instr(message, text) OR instr(answer, text)))
    AND NOT is_secret(message) AND NOT is_secret(answer)"""
_OF_A_PLAIN_TURN = f"EXISTS (SELECT 1 FROM main.turns WHERE turns.id = turn_id AND {_PLAIN_TURN})"
_CONDITIONS = {
    "turns": _PLAIN_TURN,
    "steps": _OF_A_PLAIN_TURN,
    "cards": _OF_A_PLAIN_TURN,
    "note_texts": f"file_id NOT IN (SELECT file_id FROM main.note_passages WHERE memory_id IN ({_PRIVATE}))",
}
_QUERY = re.compile(r"\s*(?:WITH(?:\s+RECURSIVE)?\s|(?=SELECT\s))", re.IGNORECASE)


class VeiledDatabase(Database):
    """It shares the connections and transactions of the whole. With no `mask`, it hides nothing."""

    def __init__(self, whole: Database, mask: str | None) -> None:
        vars(self).update(vars(whole))
        self.mask = mask
        self._tables = {} if mask is None else _stand_ins(whole, mask)

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        return super().execute(self._veiled(sql), parameters)

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        return super().rows(self._veiled(sql), parameters)

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[sqlite3.Row]:
        return super().stream(self._veiled(sql), parameters)

    def _veiled(self, sql: str) -> str:
        """SQLite takes a name from WITH before a table of that name, and still uses the table's indexes."""
        if self._tables:  # Or a search would tell whether a guess at a PIN is right.
            sql = re.sub(r"keywords MATCH \?\d*", rf"\g<0> AND +keywords.rowid NOT IN ({_PRIVATE})", sql)
        named = [table for table in self._tables if re.search(rf"\b{table}\b", sql)]
        if not (named and (opening := _QUERY.match(sql))):
            return sql
        rowids = {table: "rowid AS rowid," if f"{table}.rowid" in sql else "" for table in named}
        stand_ins = ", ".join(
            f"{t} AS NOT MATERIALIZED (SELECT {rowids[t]} {self._tables[t]})" for t in named
        )
        rest = re.sub(r"\bINDEXED BY \w+", "", sql[opening.end() :])
        return f"{opening[0]}{stand_ins}, {rest}" if opening[0].strip() else f"WITH {stand_ins} {rest}"


def _stand_ins(database: Database, mask: str) -> dict[str, str]:
    """For each table, what follows SELECT."""
    blanks = {"text": "'{}'".format(mask.replace("'", "''")), "tags": "'[]'"}
    columns = [
        f'"{name}"'
        if name in _PLAIN_COLUMNS
        else f'iif(private, {blanks.get(name, default or "NULL")}, "{name}") AS "{name}"'
        for name, default in database.rows("SELECT name, dflt_value FROM pragma_table_info('memories')")
    ]
    dependent = database.rows(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%memory_id %'"
    )
    conditions = {
        name: f"memory_id NOT IN ({_PRIVATE})" for (name,) in dependent if name not in _PLAIN_TABLES
    } | _CONDITIONS
    return {"memories": f"{', '.join(columns)} FROM main.memories"} | {
        table: f"* FROM main.{table} WHERE {condition}" for table, condition in conditions.items()
    }


def has_private(database: Database) -> bool:
    return bool(database.value(f"{_PRIVATE} LIMIT 1"))


def is_masked(database: Database, memory: Memory) -> bool:
    return memory.private and isinstance(database, VeiledDatabase) and database.mask is not None


def check_change(database: Database, before: Memory, after: Memory) -> None:
    """Nobody but the user unmarks a memory, and nobody changes one that they cannot read."""
    is_unmarked = isinstance(database, VeiledDatabase) and before.private and not after.private
    if is_unmarked or is_masked(database, before):
        raise InputError("privacy.cannot_change", id=before.id)
