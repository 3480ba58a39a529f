"""A memory's earlier versions, and taking back the last change."""

import json
from dataclasses import dataclass, replace

from assistant.errors import InputError
from assistant.memory import Memory, Status
from assistant.store.memories import Action, Store


@dataclass(frozen=True)
class Undone:
    action: Action
    memories: list[Memory]


def history(store: Store, memory_id: int) -> list[Memory]:
    """Oldest first: the memories linked to this one by replacement, each after its earlier wordings."""
    return [version for memory in chain(store, memory_id) for version in (*earlier(store, memory), memory)]


def chain(store: Store, memory_id: int) -> list[Memory]:
    """The memory and all that are linked to it by replacement, oldest first."""
    linked = [store.get(memory_id)]
    for memory in linked:  # The list grows as links are found.
        neighbours = store.where("uid = ? OR replaces = ?", [memory.replaces, memory.uid])
        linked += [neighbour for neighbour in neighbours if neighbour not in linked]
    return sorted(linked, key=lambda memory: (memory.last_said, memory.id))


def earlier(store: Store, memory: Memory) -> list[Memory]:
    """The texts and dates that edits overwrote, oldest first, marked as replaced."""
    rows = store.database.rows(
        "SELECT before FROM versions WHERE memory_id = ? AND before IS NOT NULL ORDER BY id", [memory.id]
    )
    versions = [Memory.from_json(json.loads(row["before"])) for row in rows]
    return [
        replace(version, status=Status.REPLACED)
        for version, following in zip(versions, [*versions[1:], memory], strict=False)
        if (version.text, version.schedule) != (following.text, following.schedule)
    ]


def undo(store: Store) -> Undone:
    """Takes back the last change. What it had added is forgotten, so that nothing is lost."""
    database = store.database
    with database.transaction():
        last = database.rows(
            """SELECT id, action FROM changes WHERE NOT undone AND action != 'undo'
               AND EXISTS (SELECT 1 FROM versions WHERE change_id = changes.id) ORDER BY id DESC LIMIT 1"""
        )
        if not last:
            raise InputError("memory.nothing_to_undo")
        undone, action = last[0]
        database.execute("UPDATE changes SET undone = 1 WHERE id = ?", [undone])
        change = store.begin_change("undo")
        restored: dict[int, Memory] = {}
        for memory_id, before in database.rows(
            "SELECT memory_id, before FROM versions WHERE change_id = ? ORDER BY id DESC", [undone]
        ):
            if before is None:
                memory = replace(store.get(memory_id), status=Status.FORGOTTEN)
            else:
                memory = Memory.from_json(json.loads(before))
            restored[memory_id] = store.update(memory, change)
    return Undone(action, list(restored.values()))
