"""A memory's earlier versions, and taking back the last change."""

import json
from dataclasses import dataclass, replace

from assistant.core.errors import InputError
from assistant.core.memory import FIELDS, PARTS, Memory, Status
from assistant.store.memories import Action, Store

_INSEPARABLE = ({"when", "until", "zone", "repeats"}, {"given", *PARTS})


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
    """The texts, dates, amounts and lists that edits overwrote, oldest first, marked as replaced."""
    rows = store.database.rows(
        "SELECT before FROM versions WHERE memory_id = ? AND before IS NOT NULL ORDER BY id", [memory.id]
    )
    versions = [Memory.from_json(json.loads(row["before"])) for row in rows]
    return [
        replace(version, status=Status.REPLACED)
        for version, following in zip(versions, [*versions[1:], memory], strict=False)
        if _substance(version) != _substance(following)
    ]


def _substance(memory: Memory) -> tuple[object, ...]:
    corrected = memory.amounts if "amounts" in memory.given else None
    return memory.text, memory.schedule, corrected, memory.list if "list" in memory.given else None


def undo(store: Store) -> Undone:
    """Takes back the last change. What it had added is forgotten, so that nothing is lost."""
    database = store.database
    with database.transaction():
        undone, action = _last_change(store)
        database.execute("UPDATE changes SET undone = 1 WHERE id = ?", [undone])
        versions = database.rows(
            """SELECT memory_id, before, (SELECT before FROM versions AS later
                   WHERE later.memory_id = versions.memory_id AND later.id > versions.id ORDER BY id LIMIT 1)
               FROM versions WHERE change_id = ? ORDER BY id DESC""",
            [undone],
        )
        change = store.begin_change("undo")
        restored = {
            memory_id: store.update(_reverted(store.get(memory_id), before, after), change)
            for memory_id, before, after in versions
        }
    return Undone(action, list(restored.values()))


def last_changed(store: Store) -> set[int]:
    """The ids of the memories that `undo` would touch."""
    try:
        change, _ = _last_change(store)
    except InputError:
        return set()
    return {
        row[0] for row in store.database.rows("SELECT memory_id FROM versions WHERE change_id = ?", [change])
    }


def _last_change(store: Store) -> tuple[int, Action]:
    """A conversation that has made changes takes back its own first, and never another conversation's."""
    made = "action != 'undo' AND EXISTS (SELECT 1 FROM versions WHERE change_id = changes.id)"
    own = f"conversation_id = {store.conversation or 0:d}"
    has_own = store.database.value(f"SELECT 1 FROM changes WHERE {own} AND {made} LIMIT 1")
    for whose in (own, "conversation_id IS NULL") if has_own else ("1",):
        for change, action in store.database.rows(
            f"SELECT id, action FROM changes WHERE {whose} AND NOT undone AND {made} ORDER BY id DESC LIMIT 1"
        ):
            return change, action
    raise InputError("memory.nothing_to_undo")


def _reverted(memory: Memory, before: str | None, after: str | None) -> Memory:
    """Puts back only what the change altered, so that what others have altered since stays."""
    if before is None:
        return replace(memory, status=Status.FORGOTTEN)
    was = Memory.from_json(json.loads(before))
    became = Memory.from_json(json.loads(after)) if after else memory
    altered = {name for name in FIELDS if getattr(was, name) != getattr(became, name)}
    for together in _INSEPARABLE:
        if altered & together:
            altered |= together
    return replace(memory, **{name: getattr(was, name) for name in altered})
