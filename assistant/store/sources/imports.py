"""Which memory stands for which thing in another program, and what an import needs to know besides."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from assistant.core.memory import Memory
from assistant.store.memories import Store

_STANDS = "NOT EXISTS (SELECT 1 FROM changes WHERE changes.id = {0}.change_id AND undone)"
_CURRENT = f"""{_STANDS.format("imports")} AND NOT EXISTS (SELECT 1 FROM imports AS later
    WHERE later.memory_id = imports.memory_id AND later.id > imports.id AND {_STANDS.format("later")})"""


@dataclass(frozen=True)
class Link:
    memory_id: int
    key: str
    alias: str | None
    family: str | None
    state: dict[str, Any]


class Imports:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.database

    def by_key(self, key: str) -> Link | None:
        return next(iter(self._links("key", key)), None)

    def by_alias(self, alias: str | None) -> list[Link]:
        return self._links("alias", alias) if alias else []

    def by_family(self, family: str) -> list[Link]:
        return self._links("family", family)

    def is_linked(self, memory_id: int) -> bool:
        return bool(self._links("memory_id", memory_id))

    def _links(self, column: str, value: object) -> list[Link]:
        rows = self._database.rows(
            f"SELECT memory_id, key, alias, family, state FROM imports WHERE {column} = ? AND {_CURRENT}",
            [value],
        )
        return [
            Link(memory_id, key, alias, family, json.loads(state))
            for memory_id, key, alias, family, state in rows
        ]

    def save(self, link: Link, change: int) -> None:
        state = json.dumps(link.state, ensure_ascii=False)
        self._database.execute(
            "INSERT INTO imports VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [link.memory_id, change, link.key, link.alias, link.family, state],
        )

    def by_uid(self, uid: str) -> Memory | None:
        return next(iter(list(self._store.where("uid = ?", [uid]))), None)

    def stands(self, change: int) -> bool:
        return bool(self._database.value("SELECT NOT undone FROM changes WHERE id = ?", [change]))

    def free_id(self, wanted: int) -> int | None:
        """Ids are never reused, so a line keeps its own only if the profile has not got that far."""
        highest = wanted and self._database.value("SELECT seq FROM sqlite_sequence WHERE name = 'memories'")
        return wanted if wanted > (highest or 0) else None

    def memories_after(self, memory_id: int) -> Iterator[Memory]:
        return self._store.where("id > ? ORDER BY id", [memory_id])

    def overwritten(self) -> Iterator[Memory]:
        """Every earlier version of every memory."""
        rows = self._database.stream("SELECT before FROM versions WHERE before IS NOT NULL")
        return (Memory.from_json(json.loads(before)) for (before,) in rows)

    def taken_back(self, only: int | None = None) -> set[int]:
        """The memories that are forgotten only because every change to them was undone."""
        rows = self._database.rows(
            f"""SELECT id FROM memories WHERE status = 'forgotten' {"AND id = ?" if only else ""}
                AND NOT EXISTS (
                    SELECT 1 FROM versions JOIN changes ON changes.id = change_id
                    WHERE memory_id = memories.id AND NOT undone AND action != 'undo')""",
            [only] if only else [],
        )
        return {row[0] for row in rows}

    def last_id(self) -> int:
        return self._database.value("SELECT max(id) FROM memories") or 0

    def answers(self, layout: str) -> dict[str, Any]:
        """What the user has said about how to read tables with these headings."""
        found: dict[str, Any] = json.loads(self._database.meta(f"layout {layout}") or "{}")
        return found

    def keep_answers(self, layout: str, answers: dict[str, Any]) -> None:
        if any(answer not in (None, {}) for answer in answers.values()) and answers != self.answers(layout):
            self._database.set_meta(f"layout {layout}", json.dumps(answers))
