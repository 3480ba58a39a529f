"""Reads and changes memories. Every change keeps what it overwrote, for `history` and `undo`."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from assistant.core.dates import extent, is_over
from assistant.core.errors import InputError
from assistant.core.memory import (
    ARRAYS,
    FIELDS,
    OWN_KINDS,
    PARTS,
    USUAL_IMPORTANCE,
    Filters,
    Kind,
    Memory,
    Status,
    checked_tags,
    checked_text,
    fingerprint,
)
from assistant.store import keywords, veil
from assistant.store.database import Database
from assistant.store.filters import condition_of
from assistant.store.structure import dating, indexing
from assistant.understand import reader
from assistant.understand.dates import Told
from assistant.understand.secrets import holds_secret, is_secret

Action = Literal["add", "edit", "replace", "done", "forget", "restore", "merge", "import", "undo", "revert"]

_COLUMNS = (*FIELDS, "fingerprint", "said", "said_day", "first_day", "last_day", "read_by")
_NAMES = ", ".join(f'"{name}"' for name in _COLUMNS)
_SLOTS = ", ".join("?" * len(_COLUMNS))
_READ_FROM = ("text", "kind", "source", "given", *PARTS)
_UNRATED = 0  # The importance of a draft for which none was named.


@dataclass(frozen=True)
class Added:
    memory: Memory
    is_new: bool
    replaced: Memory | None = None


def memory_of(row: sqlite3.Row) -> Memory:
    """The memory in a row of the table `memories`."""
    values = {name: row[name] for name in FIELDS}
    arrays = {name: () if values[name] == "[]" else json.loads(values[name]) for name in ARRAYS}
    return Memory.from_json(values | arrays)


class Store:
    """One request's way into the record."""

    def __init__(
        self, database: Database, clock: Callable[[], datetime], conversation: int | None = None
    ) -> None:
        self.database = database
        self.clock = clock
        self.conversation = conversation
        self._group: int | None = None
        self.made: list[tuple[int, str]] = []
        """The id and time of each change begun here. One that was rolled back has freed its id."""

    def get(self, memory_id: int) -> Memory:
        found = self.many([memory_id])
        if not found:
            raise InputError("memory.unknown_id", id=memory_id)
        return found[0]

    def many(self, ids: Iterable[int]) -> list[Memory]:
        """Those of the memories that exist, in the order asked."""
        wanted = list(ids)
        found = {m.id: m for m in self.where("id IN (SELECT value FROM json_each(?))", [json.dumps(wanted)])}
        return [found[memory_id] for memory_id in wanted if memory_id in found]

    def where(self, condition: str, parameters: Sequence[object] = ()) -> Iterator[Memory]:
        """The memories that meet an SQL condition, which may end in ORDER BY and LIMIT."""
        return map(memory_of, self.database.stream(f"SELECT * FROM memories WHERE {condition}", parameters))

    def newest(self, filters: Filters, limit: int | None = None, offset: int = 0) -> Iterator[Memory]:
        """Newest first. Notes are left out unless the filters ask for them."""
        condition, parameters = _listable(filters)
        order = "ORDER BY said DESC, id DESC LIMIT ? OFFSET ?"
        return self.where(f"{condition} {order}", [*parameters, limit or -1, offset])

    def count(self, filters: Filters) -> int:
        """How many `newest` can give."""
        condition, parameters = _listable(filters)
        return int(self.database.value(f"SELECT count(*) FROM memories WHERE {condition}", parameters))

    def pinned(self, limit: int) -> list[Memory]:
        return list(
            self.where("pinned AND status = 'active' ORDER BY importance DESC, id DESC LIMIT ?", [limit])
        )

    def mergeable(self) -> Iterator[Memory]:
        """The user's own active memories, oldest first, less those with amounts or files: each is its own."""
        own, parameters = condition_of(Filters(kinds=OWN_KINDS))
        return self.where(f"{own} AND amounts = '[]' AND attachments = '[]' ORDER BY said, id", parameters)

    def told(self, text: str, kind: Kind | None, at: datetime | None = None) -> Told:
        """The date in a text that is said now, or was said `at` that time."""
        if kind is Kind.ITEM:  # "Friday Night Lights" is a book.
            return Told(None)
        return dating.told(self.database, text, at or self.clock(), kind is Kind.TODO)

    def draft(
        self,
        text: str,
        *,
        told: Told | None = None,
        kind: Kind | None = None,
        tags: Iterable[str] = (),
        importance: int | None = None,
        pinned: bool = False,
        **given: Any,
    ) -> Memory:
        """A memory said now, not yet stored. Its date and structure are read from the text unless given."""
        now, text = self.clock(), checked_text(text)
        told = told or self.told(text, kind)
        schedule = told.schedule
        # "Paid the water bill today" is no plan for the rest of the day.
        is_a_remark = told.is_past and schedule is not None and not is_over(schedule, now)
        memory = Memory(
            text=text,
            kind=kind or (Kind.EVENT if schedule and not is_a_remark else Kind.FACT),
            tags=checked_tags(tags),
            importance=importance or _UNRATED,
            pinned=pinned,
            said_at=now.isoformat(),
            zone=str(now.tzinfo),
        )
        given = {part: value for part, value in given.items() if value}
        return indexing.structured(memory.scheduled(schedule).giving(**given))

    def add(self, draft: Memory, replaces: int | None = None, just_saved: Collection[int] = ()) -> Added:
        """Stores the draft, unless the same words with the same date are there already.

        The same expense twice is two expenses, unless the first is among those `just_saved`.
        """
        draft = indexing.structured(draft)
        with self.database.transaction():
            old = None if replaces is None else self.replaceable(replaces)
            twin = self.twin_of(draft, [*just_saved, old.id] if old else just_saved)
            if old and twin and old.id == twin.id:
                old = None
            change = self.begin_change("replace" if old else "add")
            if old:
                self.update(replace(old, status=Status.REPLACED), change)
                draft = replace(
                    draft,
                    replaces=old.uid,
                    tags=draft.tags or old.tags,
                    pinned=draft.pinned or old.pinned,
                    private=draft.private or old.private,
                    importance=draft.importance or old.importance,
                    remind=draft.remind or old.remind,
                )
            if twin is None:
                return Added(self.insert(draft, change), is_new=True, replaced=old)
            return Added(self.update(_said_again(twin, draft), change), is_new=False, replaced=old)

    def twin_of(self, draft: Memory, just_saved: Collection[int] = ()) -> Memory | None:
        """The active memory that says exactly the same. Similarity never decides this."""
        same = self.where(
            """fingerprint = ? AND +status = 'active' AND +kind != 'note' AND "when" IS ? AND until IS ?
               AND repeats IS ? AND speaker IS ? AND +thread IS ? AND ref IS ? AND +list IS ?""",
            [
                fingerprint(draft.text),
                *(draft.when, draft.until, draft.repeats, draft.speaker, draft.thread, draft.ref),
                draft.list,
            ],
        )
        readable = [memory for memory in same if not veil.is_masked(self.database, memory)]
        return next((m for m in readable if m.id in just_saved or _is_repeated_by(m, draft)), None)

    def changeable(self, memory_id: int) -> Memory:
        memory = self.get(memory_id)
        if memory.kind is Kind.NOTE and memory.source:
            raise InputError("memory.note_is_read_only", id=memory_id, source=memory.source)
        return memory

    def replaceable(self, memory_id: int) -> Memory:
        memory = self.changeable(memory_id)
        if memory.status is Status.REPLACED:
            raise InputError("memory.already_replaced", id=memory_id)
        return memory

    def edit(self, memory_id: int, edit: Callable[[Memory], Memory], replaces: int | None = None) -> Memory:
        """Applies `edit` to the memory as it is now, and may make it the successor of another."""
        with self.database.transaction():
            change = self.begin_change("edit" if replaces is None else "replace")
            memory = edit(self.changeable(memory_id))
            if replaces is not None:
                if replaces == memory_id:
                    raise InputError("memory.replaces_itself")
                old = self.update(replace(self.replaceable(replaces), status=Status.REPLACED), change)
                memory = replace(memory, replaces=old.uid, pinned=memory.pinned or old.pinned)
                memory = replace(memory, private=memory.private or old.private)
            return self.update(memory, change)

    def forget(self, ids: Iterable[int]) -> list[Memory]:
        return self._set_status("forget", ids, Status.FORGOTTEN)

    def restore(self, memory_id: int) -> Memory:
        return self._set_status("restore", [memory_id], Status.ACTIVE)[0]

    def _set_status(self, action: Action, ids: Iterable[int], status: Status) -> list[Memory]:
        """One change for all of the memories or, if any is unknown, for none."""
        with self.database.transaction():
            change = self.begin_change(action)
            memories = [self.changeable(memory_id) for memory_id in dict.fromkeys(ids)]
            return [self.update(replace(memory, status=status), change) for memory in memories]

    def reworded(self, memory: Memory, text: str) -> Memory:
        """The memory with new text. Its date moves only if the words for the date have changed."""
        text = checked_text(text)
        if text == memory.text:
            return memory
        then = datetime.fromisoformat(memory.said_at).astimezone(self.clock().tzinfo)
        if self.told(text, memory.kind, then).schedule != self.told(memory.text, memory.kind, then).schedule:
            memory = memory.scheduled(self.told(text, memory.kind).schedule or memory.schedule)
        return replace(indexing.with_text(memory, text), original=None)

    @contextmanager
    def one_change(self, action: Action) -> Iterator[int]:
        """The writes inside are made all or none, and one `undo` takes them back."""
        with self.database.transaction():
            outer, self._group = self._group, self.begin_change(action)
            try:
                yield self._group
            finally:
                self._group = outer

    def begin_change(self, action: Action) -> int:
        """A number that groups writes, so that `undo` takes them back together."""
        return self._group or self._new_change(action)

    def attribute_changes(self, conversation: int, turn: int | None = None) -> None:
        """Ties the changes made so far to their turn, which had no id when they were made."""
        for change, at in self.made:
            self.database.execute(
                """UPDATE changes SET conversation_id = ?, turn_id = (SELECT id FROM turns WHERE id = ?)
                   WHERE id = ? AND at = ?""",
                [conversation, turn, change, at],
            )

    def _new_change(self, action: Action, undone: bool = False) -> int:
        at = self.clock().isoformat()
        cursor = self.database.execute(
            """INSERT INTO changes (action, at, undone, conversation_id)
               VALUES (?, ?, ?, (SELECT id FROM conversations WHERE id = ?))""",
            [action, at, undone, self.conversation],
        )
        change = cursor.lastrowid or 0
        if (change, at) not in self.made[-1:]:
            self.made.append((change, at))
        return change

    def insert(self, memory: Memory, change: int | None, new_id: int | None = None) -> Memory:
        """Stores a checked memory under a new id. With no change, `undo` passes it by."""
        memory = indexing.structured(replace(memory, importance=memory.importance or USUAL_IMPORTANCE))
        memory = _marked(memory)
        with self.database.transaction():
            cursor = self.database.execute(
                f"INSERT INTO memories ({_NAMES}) VALUES ({_SLOTS})", [new_id, *_row(memory)[1:]]
            )
            stored = replace(memory, id=cursor.lastrowid or 0)
            keywords.index(self.database, stored)
            indexing.index(self.database, stored)
            self._keep_version(change, stored.id, None)
        return stored

    def update(self, memory: Memory, change: int | None) -> Memory:
        with self.database.transaction():
            before = self.get(memory.id)
            veil.check_change(self.database, before, memory)
            if memory.text != before.text:  # Otherwise the user's unmarking stands.
                memory = _marked(memory)
            memory = replace(memory, importance=memory.importance or before.importance)
            if any(getattr(memory, name) != getattr(before, name) for name in _READ_FROM):
                memory = indexing.structured(memory, reworded=memory.text != before.text)
            if memory != before:
                # The last column, the reader's version, stays: an old memory may still await its reading.
                self.database.execute(
                    f"UPDATE memories SET ({_NAMES}) = ({_SLOTS[:-1]}read_by) WHERE id = ?",
                    [*_row(memory)[:-1], memory.id],
                )
                indexing.index(self.database, memory, before)
                keywords.index(self.database, memory)
                self._keep_version(change, memory.id, before)
        return memory

    def change_past_undo(self, action: Action) -> int:
        """A change that records when something was written, and that `undo` passes by."""
        return self._new_change(action, undone=True)

    def keep_earlier(self, memory: Memory, versions: Sequence[Memory]) -> None:
        """Adds wordings from before the memory came here, under a change that `undo` passes by."""
        if versions:
            change = self.change_past_undo("edit")
            for version in versions:
                self._keep_version(change, memory.id, replace(version, id=memory.id, uid=memory.uid))

    def _keep_version(self, change: int | None, memory_id: int, before: Memory | None) -> None:
        if change is not None:
            self.database.execute(
                "INSERT INTO versions (change_id, memory_id, before) VALUES (?, ?, ?)",
                [change, memory_id, before and json.dumps(before.as_json(), ensure_ascii=False)],
            )


def _listable(filters: Filters) -> tuple[str, list[object]]:
    condition, parameters = condition_of(filters)
    return condition if filters.kinds else f"{condition} AND kind != 'note'", parameters


def _marked(memory: Memory) -> Memory:
    """Notes, chats and statements' rows come by the thousand, so they are spared the parser's opinion."""
    judge = is_secret if memory.kind in OWN_KINDS and not (memory.ref and memory.amounts) else holds_secret
    return replace(memory, private=True) if not memory.private and judge(memory.text) else memory


def _is_repeated_by(stored: Memory, draft: Memory) -> bool:
    """Whether the same words tell of the same thing: not of another payment, weighing or "she"."""
    if draft.attachments and draft.attachments != stored.attachments:
        return False
    if "about" in stored.given + draft.given and stored.about != draft.about:
        return False
    flows = {amount.flow for amount in draft.amounts}
    return not flows or (flows == {"measured"} and indexing.day_of(stored) == indexing.day_of(draft))


def _said_again(stored: Memory, draft: Memory) -> Memory:
    days = {*stored.repeated_on, draft.said_at[:10]} - {stored.said_at[:10]}
    current = tuple(replace(claim, retired=False) for claim in stored.claims)
    return replace(
        replace(stored, claims=current).giving(**{part: getattr(draft, part) for part in draft.given}),
        repeated_on=tuple(sorted(days)),
        remind=draft.remind or stored.remind,
        kind=Kind.TODO if draft.kind is Kind.TODO else stored.kind,
        tags=checked_tags(stored.tags + draft.tags),
        importance=draft.importance or stored.importance,
        pinned=stored.pinned or draft.pinned,
        private=stored.private or draft.private,
        replaces=draft.replaces or stored.replaces,
        repeated_at=draft.said_at if draft.last_said > stored.last_said else stored.repeated_at,
    )


def cells_of(memory: Memory) -> dict[str, object]:
    values = memory.as_json()
    for name in ARRAYS:
        values[name] = json.dumps(values[name], ensure_ascii=False) if values[name] else "[]"
    return values


def _row(memory: Memory) -> list[object]:
    days: tuple[date, date] | tuple[None, None] = (None, None)
    if memory.schedule:
        period = extent(memory.schedule, ZoneInfo(memory.zone))
        days = (period.first, period.last)
    return [
        *cells_of(memory).values(),
        fingerprint(memory.text),
        int(memory.last_said.timestamp()),
        memory.said_at[:10],
        *(day and str(day) for day in days),
        reader.version(),
    ]
