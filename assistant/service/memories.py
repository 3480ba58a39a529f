"""Saving, showing and changing memories."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from assistant.dates import parse_schedule
from assistant.memory import Filters, Kind, Memory, Status, checked_tags
from assistant.profile import Profile
from assistant.store import history
from assistant.store.history import Undone
from assistant.store.memories import Added


@dataclass(frozen=True, kw_only=True)
class Edit:
    """What to set. Whatever is None stays as it is or, in a new memory, takes its default."""

    text: str | None = None
    when: str | None = None
    no_date: bool = False
    tags: Sequence[str] | None = None
    kind: Kind | None = None
    status: Status | None = None
    importance: int | None = None
    pinned: bool | None = None
    replaces: int | None = None


def add(profile: Profile, text: str, given: Edit) -> Added:
    draft = profile.store.draft(
        text,
        schedule=None if given.when is None else parse_schedule(given.when, profile.context.now()),
        kind=given.kind,
        tags=given.tags or (),
        importance=given.importance,
        pinned=bool(given.pinned),
    )
    return profile.store.add(draft, given.replaces)


def edit(profile: Profile, memory_id: int, given: Edit) -> Memory:
    def edited(memory: Memory) -> Memory:
        if given.text is not None:
            memory = profile.store.reworded(memory, given.text)
        if given.when is not None:
            memory = memory.scheduled(parse_schedule(given.when, profile.context.now()))
        return replace(
            memory.scheduled(None) if given.no_date else memory,
            tags=memory.tags if given.tags is None else checked_tags(given.tags),
            kind=given.kind or memory.kind,
            status=given.status or memory.status,
            importance=given.importance or memory.importance,
            pinned=memory.pinned if given.pinned is None else given.pinned,
        )

    return profile.store.edit(memory_id, edited, given.replaces)


def show(profile: Profile, memory_id: int) -> Memory:
    return profile.store.get(memory_id)


def editable_text(profile: Profile, memory_id: int) -> str:
    return profile.store.changeable(memory_id).text


def newest(profile: Profile, filters: Filters, limit: int | None = None) -> Iterator[Memory]:
    return profile.store.newest(filters, limit)


def versions(profile: Profile, memory_id: int) -> list[Memory]:
    return history.history(profile.store, memory_id)


def forget(profile: Profile, ids: Iterable[int]) -> list[Memory]:
    return profile.store.forget(ids)


def restore(profile: Profile, memory_id: int) -> Memory:
    return profile.store.restore(memory_id)


def undo(profile: Profile) -> Undone:
    return history.undo(profile.store)
