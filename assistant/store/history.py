"""A memory's earlier versions, the changes that made them, and taking those back."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from assistant.core.errors import InputError
from assistant.core.memory import FIELDS, PARTS, Kind, Memory, Status, fingerprint
from assistant.store.memories import Action, Store

_INSEPARABLE = ({"when", "until", "zone", "repeats"}, {"given", *PARTS})
_SETS = ("tags", "done_on", "skipped", "repeated_on", "remind")


@dataclass(frozen=True)
class Change:
    id: int
    at: str
    action: Action
    message: str | None
    """The user's words, if it was made in a conversation."""
    is_undone: bool
    before: list[Memory]
    """The memories that existed and were altered, as they were."""
    altered: list[Memory]
    """The same, as the change left them."""
    added: list[Memory]
    repeated: list[Memory]
    """Those that were only said again."""

    @property
    def after(self) -> list[Memory]:
        return self.altered + self.added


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
        change = _begin_taking_back(store, undone, "undo")
        restored = [
            store.update(_undone(store.get(became.id), was, became), change)
            for was, became in reversed(_versions(store, undone))
        ]
    return Undone(action, restored)


def last_changed(store: Store) -> set[int]:
    """The ids of the memories that `undo` would touch."""
    try:
        change, _ = _last_change(store)
    except InputError:
        return set()
    return set(store.database.column("SELECT memory_id FROM versions WHERE change_id = ?", [change]))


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


def changes(store: Store, since: date | None = None) -> Iterator[Change]:
    """Newest first: the changes to memories that existed, less those that were taken back."""
    condition = """NOT undone AND changes.at >= ? AND EXISTS
        (SELECT 1 FROM versions WHERE change_id = changes.id AND before IS NOT NULL)
        ORDER BY changes.id DESC"""
    return (change for change in _changes(store, condition, [str(since or "")]) if change.before)


def just_made(store: Store) -> list[Change]:
    """What this request has written, oldest first."""
    condition = "changes.id = ? AND changes.at = ? AND NOT undone"
    return [change for made in store.made for change in _changes(store, condition, made)]


def revertible(store: Store, change_id: int) -> Change:
    found = list(_changes(store, "changes.id = ?", [str(change_id)]))  # No overflow.
    if not found:
        raise InputError("changes.unknown", id=change_id)
    if found[0].is_undone:
        raise InputError("changes.already_undone", id=change_id)
    return found[0]


def revert(store: Store, change_id: int) -> list[Memory]:
    """Takes back one change of any age. What was altered since stays, as does a sentence that the user added.

    Of a plain addition, it forgets what was added.
    """
    with store.database.transaction():
        change = revertible(store, change_id)
        wanted = [
            _put_back(store.get(was.id), was, became)
            for was, became in zip(change.before, change.altered, strict=True)
        ]
        restores = any(memory != store.get(memory.id) for memory in wanted)
        for added in change.added if restores or not wanted else ():
            memory = store.get(added.id)
            if _is_the_users_own(change, added):
                wanted.append(_beside(memory, change))
            elif memory.status is added.status:
                wanted.append(replace(memory, status=Status.FORGOTTEN))
        if all(memory == store.get(memory.id) for memory in wanted):
            raise InputError("changes.overtaken", id=change_id)
        reverting = _begin_taking_back(store, change_id, "revert")
        return [store.update(memory, reverting) for memory in wanted]


def _begin_taking_back(store: Store, change_id: int, action: Action) -> int:
    """Taking back an undo or a revert puts the change that it took back in force again, and so on down."""
    begun, is_undone = store.begin_change(action), True
    store.database.execute("UPDATE changes SET reverts = ? WHERE id = ?", [change_id, begun])
    while change_id:
        store.database.execute("UPDATE changes SET undone = ? WHERE id = ?", [is_undone, change_id])
        change_id = store.database.value("SELECT reverts FROM changes WHERE id = ?", [change_id])
        is_undone = not is_undone
    return begun


def _changes(store: Store, condition: str, parameters: Sequence[object]) -> Iterator[Change]:
    rows = store.database.rows(
        f"""SELECT changes.id, changes.at, action, message, undone
            FROM changes LEFT JOIN turns ON turns.id = turn_id WHERE {condition}""",
        parameters,
    )
    for change_id, at, action, message, undone in rows:
        change = Change(change_id, at, action, message, bool(undone), [], [], [], [])
        # An import's additions are many, and have no part in what it altered.
        for was, became in _versions(store, change_id, with_additions=action != "import"):
            if was is None:
                change.added.append(became)
            elif _altered(was, became) <= {"repeated_at", "repeated_on"}:
                change.repeated.append(became)
            else:
                change.before.append(was)
                change.altered.append(became)
        yield change


def _versions(
    store: Store, change_id: int, with_additions: bool = True
) -> list[tuple[Memory | None, Memory]]:
    """Each memory that the change wrote: as it was, if it existed, and as the change left it."""
    rows = store.database.rows(
        """SELECT memory_id, first.before, (SELECT before FROM versions AS later
               WHERE later.memory_id = first.memory_id AND later.id > last_id ORDER BY id LIMIT 1)
           FROM (SELECT min(id) AS first_id, max(id) AS last_id FROM versions
                 WHERE change_id = ? GROUP BY memory_id)
           JOIN versions AS first ON first.id = first_id
           WHERE ? OR first.before IS NOT NULL ORDER BY first_id""",
        [change_id, with_additions],
    )
    return [
        (
            Memory.from_json(json.loads(before)) if before else None,
            Memory.from_json(json.loads(after)) if after else store.get(memory_id),
        )
        for memory_id, before, after in rows
    ]


def _altered(was: Memory, became: Memory) -> set[str]:
    """The names of the fields that differ, with those that make no sense without them."""
    names = {name for name in FIELDS if getattr(was, name) != getattr(became, name)}
    return names.union(*(together for together in _INSEPARABLE if names & together))


def _undone(memory: Memory, was: Memory | None, became: Memory) -> Memory:
    """Puts back only what the change altered, so that what others have altered since stays."""
    if was is None:
        return replace(memory, status=Status.FORGOTTEN)
    return replace(memory, **{name: getattr(was, name) for name in _altered(was, became)})


def _put_back(memory: Memory, was: Memory, became: Memory) -> Memory:
    """Likewise, but a field that was altered again keeps its later value."""
    altered, since = _altered(was, became), _altered(became, memory)
    if "when" in altered & since:  # The text may spell the date out.
        since |= {"text", "original"}
    values: dict[str, Any] = {name: getattr(was, name) for name in altered - since}
    for name in (altered & since).intersection(_SETS):
        old, new, now = (getattr(each, name) for each in (was, became, memory))
        kept = [each for each in now if each in old or each not in new]
        values[name] = (*kept, *(each for each in old if each not in new and each not in kept))
    if "claims" in altered & since:
        retired = {replace(claim, retired=True) for claim in set(was.claims) - set(became.claims)}
        values["claims"] = tuple(replace(c, retired=False) if c in retired else c for c in memory.claims)
    return replace(memory, **values)


def _is_the_users_own(change: Change, added: Memory) -> bool:
    """Whether it is a sentence in its own right, and not a new wording or a piece of an older one."""
    if not change.before:
        return False
    if added.kind is Kind.ITEM and any(added.text in memory.text for memory in change.before):
        return False
    return change.action in ("add", "replace") or fingerprint(added.text) == fingerprint(change.message or "")


def _beside(memory: Memory, change: Change) -> Memory:
    """The newer sentence, no longer in the place of the older ones, whose values it would retire again."""
    if memory.replaces in {old.uid for old in change.before}:
        memory = replace(memory, replaces=None)
    displaced = {
        claim.relation
        for was, became in zip(change.before, change.altered, strict=True)
        for claim in became.claims
        if claim.retired and claim not in was.claims
    }
    kept = tuple(claim for claim in memory.claims if claim.relation not in displaced)
    return memory if kept == memory.claims else memory.giving(claims=kept)
