"""Stores entries in short transactions that together make one change."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.memory import PARTS, Kind, Memory, Status, checked_tags
from assistant.files.transfer import updates
from assistant.files.transfer.entries import Entry, Origin, digest, meaning
from assistant.files.transfer.fields import Draft, draft_of
from assistant.files.transfer.known import Known
from assistant.files.transfer.namesakes import Namesakes
from assistant.files.transfer.reading import Options
from assistant.files.transfer.report import Outcome, Report
from assistant.files.transfer.statements.bookkeeper import Bookkeeper
from assistant.files.transfer.statements.payments import Statement
from assistant.store.history import earlier
from assistant.store.memories import Store
from assistant.store.sources import attachments
from assistant.store.sources.imports import Imports, Link

# A batch is checked without the write lock and stored with it, so others can write in between.
_BATCH_LINES = 500
_BATCH_CHARACTERS = 300_000


class Importer:
    """For a dry run, `store` is a copy that will be thrown away."""

    def __init__(self, store: Store, context: Context, options: Options, dry_run: bool = False) -> None:
        self.report = Report()
        self._store, self._context, self._options = store, context, options
        self._imports = Imports(store)
        self._dry_run = dry_run
        self._now = store.clock()
        self._last_old_id = self._imports.last_id()
        self._change: int | None = None
        self._keys: set[str] = set()
        self._families: dict[str, str | None] = {}
        """Each with when the source last changed it."""

    @cached_property
    def _known(self) -> Known:
        """It grows with the record, and statements do without it."""
        return Known(self._store, self._now)

    def run(self, entries: Iterable[Entry]) -> Report:
        """If it is interrupted, the report counts what is safely stored."""
        for batch in _batches(self._drafts(Namesakes(self._store).told_apart(entries))):
            self._commit(self._take_all(batch, self._known))
        self._commit(self._drop_missing())
        return self.report

    def _take_all(self, batch: list[Draft], known: Known) -> Iterator[Outcome]:
        known.catch_up()
        for draft in batch:
            yield from self._take(draft)

    def _commit(self, work: Iterator[Outcome]) -> None:
        with self._store.database.transaction():
            outcomes = Counter(work)
        for name, count in outcomes.items():
            setattr(self.report, name, getattr(self.report, name) + count)

    def _enter(self, statement: Statement) -> None:
        keeper = Bookkeeper(statement, self._store, self._context, self._options, self.report)
        for batch in keeper.batches(self._open_change):
            self._commit(batch)
        if statement.answers:
            self._imports.keep_answers(*statement.answers)

    def _drafts(self, entries: Iterable[Entry]) -> Iterator[Draft]:
        for entry in entries:
            if origin := entry.origin:
                self._keys.add(origin.key)
                if origin.family:
                    self._families[origin.family] = origin.modified
            for caveat in entry.caveats:
                self.report.qualify(entry, caveat)
            if entry.statement:
                self._enter(entry.statement)
            elif entry.fault:
                self.report.fail(entry, entry.fault)
            elif entry.skipped:
                self.report.reasons[entry.skipped] += 1
            elif entry.values:
                for name, value in entry.values.items():
                    if value and meaning(name) != name:
                        self.report.ignore(name)
                try:
                    draft = draft_of(entry.values, self._now)
                    tags = checked_tags(draft.memory.tags + self._options.tags)
                    yield replace(draft, memory=replace(draft.memory, tags=tags), origin=origin)
                except InputError as error:
                    self.report.fail(entry, error.phrase)

    def _take(self, draft: Draft) -> list[Outcome]:
        if draft.origin:
            return self._take_by_id(draft, draft.origin)
        if self._known.holds(draft):
            return ["known"]
        undone = self._known.claim_undone(draft)
        self._known.add(draft.memory, draft.earlier)
        if undone and draft.memory.status is Status.FORGOTTEN:
            return ["known"]
        self._add(draft, undone)
        return ["added"]

    def _take_by_id(self, draft: Draft, origin: Origin) -> list[Outcome]:
        renamed = (link for link in self._imports.by_alias(origin.alias) if link.key not in self._keys)
        if link := self._imports.by_key(origin.key) or next(renamed, None):
            return self._update(link, draft, origin)
        uid = origin.uid or str(uuid.uuid5(uuid.NAMESPACE_OID, origin.key))
        stored, undone = self._imports.by_uid(uid), None
        if stored is None:
            may_be_held = draft.memory.kind not in (Kind.NOTE, Kind.ITEM) and not draft.memory.amounts
            if may_be_held and self._known.held_before(draft):
                return ["known"]
        elif self._known.claim_id(stored.id):
            undone = stored.id
        elif origin.uid:
            return ["known"]
        elif self._imports.is_linked(stored.id):  # Another note has been taken for this one, renamed.
            uid = draft.memory.uid
        else:  # It came here through `memory export`, which carries no links.
            first = replace(next(iter(earlier(self._store, stored)), stored), status=Status.ACTIVE)
            state = updates.state_of(replace(first, tags=(), skipped=(), done_on=()))
            return self._update(Link(stored.id, origin.key, None, None, state), draft, origin)
        self._link(self._add(replace(draft, memory=replace(draft.memory, uid=uid)), undone), draft, origin)
        return ["added"]

    def _update(self, link: Link, draft: Draft, origin: Origin) -> list[Outcome]:
        is_same = link.state.get("source") == digest(draft.values) and link.key == origin.key
        if is_same and link.state.get("place") != origin.place and origin.place:
            self._imports.save(replace(link, state=link.state | {"place": origin.place}), self._open_change())
        if is_same or _is_older(origin.modified, link):
            return ["known"]
        memory = self._store.get(link.memory_id)
        merged, has_lost = updates.merged(memory, link.state, draft.memory)
        self._store.update(merged, self._open_change())
        self._link(memory.id, draft, origin)
        if merged != memory:
            self.report.name("updated", merged, memory)
        outcomes: list[Outcome] = ["known" if merged == memory else "updated"]
        return [*outcomes, "kept"] if has_lost else outcomes

    def _link(self, memory_id: int, draft: Draft, origin: Origin) -> None:
        state = updates.state_of(draft.memory) | {"source": digest(draft.values), "modified": origin.modified}
        link = Link(memory_id, origin.key, origin.alias, origin.family, state | {"place": origin.place})
        self._imports.save(link, self._open_change())

    def _drop_missing(self) -> Iterator[Outcome]:
        """Forgets what an event, a note or a contact no longer has, unless the user changed it."""
        for family, modified in self._families.items():
            for link in self._imports.by_family(family):
                if link.key in self._keys or _is_older(modified, link):
                    continue
                memory = self._store.get(link.memory_id)
                if memory.status is not Status.FORGOTTEN and updates.is_untouched(memory, link.state):
                    change = self._open_change()
                    gone = self._store.update(replace(memory, status=Status.FORGOTTEN), change)
                    state = {"status": updates.state_of(gone)["status"], "source": None, "modified": modified}
                    self._imports.save(replace(link, state=link.state | state), change)
                    self.report.name("removed", memory)
                    yield "removed"

    def _add(self, draft: Draft, undone: int | None) -> int:
        store, change, memory = self._store, self._open_change(), draft.memory
        if self._dry_run:  # Reading it for parts and secrets takes most of the time, and changes no count.
            memory = replace(memory, given=PARTS, private=True)
        else:
            for data in draft.files:
                attachments.keep(store.database.path, data)
        if old := store.many([undone]) if undone else None:
            stored = store.update(replace(memory, id=old[0].id, uid=old[0].uid), change)
        else:
            stored = store.insert(memory, change, self._imports.free_id(memory.id))
            store.keep_earlier(stored, draft.earlier)
            self._known.last_id = stored.id
        self._retire_predecessor(memory, change)
        return stored.id

    def _retire_predecessor(self, memory: Memory, change: int) -> None:
        """A newer export may replace what an older one brought, which must then stop being current."""
        if memory.replaces and memory.status is not Status.FORGOTTEN:
            old = self._imports.by_uid(memory.replaces)
            if old and old.status is Status.ACTIVE and old.id <= self._last_old_id:
                replaced = self._store.update(replace(old, status=Status.REPLACED), change)
                self.report.name("replaced", replaced, memory)

    def _open_change(self) -> int:
        """The import's change, or a new one if somebody undid it meanwhile."""
        if self._change is None or not self._imports.stands(self._change):
            self._change = self._store.begin_change("import")
        return self._change


def _is_older(modified: str | None, link: Link) -> bool:
    return modified is not None and modified < (link.state.get("modified") or "")


def _batches(drafts: Iterable[Draft]) -> Iterator[list[Draft]]:
    batch: list[Draft] = []
    characters = 0
    for draft in drafts:
        batch.append(draft)
        characters += len(draft.memory.text) + sum(map(len, draft.files))
        if len(batch) == _BATCH_LINES or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
