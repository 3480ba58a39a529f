"""Saving, showing and changing memories."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from assistant.core.dates import Schedule, describe
from assistant.core.memory import (
    MAX_TEXT,
    OWN_KINDS,
    Attachment,
    Filters,
    Kind,
    Memory,
    Status,
    checked_tags,
    checked_text,
)
from assistant.core.structure import Amount, Claim
from assistant.core.text import language_of, well_formed
from assistant.operations.agenda import remarks
from assistant.operations.agenda.scheduling import manage
from assistant.operations.money.told import link_to_rows
from assistant.operations.reminders.locale import note_locale
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store import history, keywords
from assistant.store.history import Undone
from assistant.store.memories import Added
from assistant.understand import templates
from assistant.understand.dates import (
    Told,
    amended,
    parse_notice,
    parse_schedule,
    read_given,
    read_notice,
    redated,
)
from assistant.understand.terms import terms

if TYPE_CHECKING:
    from assistant.operations.people.values import Retired


@dataclass(frozen=True, kw_only=True)
class Edit:
    """What to set. Whatever is None stays as it is or, in a new memory, takes its default."""

    text: str | None = None
    when: str | Schedule | None = None
    no_date: bool = False
    tags: Sequence[str] | None = None
    kind: Kind | None = None
    status: Status | None = None
    importance: int | None = None
    pinned: bool | None = None
    replaces: int | None = None
    skip: str | None = None
    end: str | None = None
    remind: str | None = None
    about: Sequence[str] | None = None
    amounts: tuple[Amount, ...] | None = None
    claims: tuple[Claim, ...] | None = None
    list: str | None = None
    """An empty name takes it off its list."""
    private: bool | None = None
    attachments: tuple[Attachment, ...] = ()
    """For a new memory. Their files are kept already."""
    original: str = ""
    """The user's own words, kept beside a text that was made from them."""

    def schedule(self, now: datetime, old: Schedule | None = None) -> Schedule | None:
        """The new date. What its words leave out, such as the hour, is kept from the old."""
        if self.no_date:
            return None
        if not isinstance(self.when, str):
            return self.when or old
        return (old and amended(old, self.when, now)) or parse_schedule(self.when, now)

    def structuring(self, memory: Memory) -> Memory:
        """The memory with the parts of its structure that are given here."""
        about = None if self.about is None else tuple(self.about)
        parts = {"list": self.list, "amounts": self.amounts, "claims": self.claims, "about": about}
        given = {name: None if value == "" else value for name, value in parts.items() if value is not None}
        return memory.giving(**given) if given else memory

    def original_of(self, text: str) -> str | None:
        return well_formed(self.original[:MAX_TEXT]) if self.original not in ("", text) else None


@dataclass(frozen=True)
class Saved:
    added: Added
    retired: bool
    """Whether it gave a new value for something that an older memory said."""
    outdated: list[Memory]
    text: str


def add(profile: Profile, text: str, given: Edit, just_saved: Collection[int] = ()) -> Saved:
    store, wording = profile.store, Wording.of(profile.context)
    profile.obtain_parser()
    told = _told(profile, checked_text(text), given)
    draft = store.draft(
        text,
        told=told,
        kind=given.kind,
        tags=given.tags or (),
        importance=given.importance,
        pinned=bool(given.pinned),
        about=tuple(given.about or ()),
    )
    draft = replace(draft, original=given.original_of(draft.text))
    draft = replace(given, about=None).structuring(replace(draft, private=given.private or draft.private))
    draft = replace(draft, attachments=given.attachments)
    if draft.when:
        draft = replace(draft, remind=_notice(given.remind, draft.original or draft.text))
    with store.one_change("replace" if given.replaces else "add") as change:
        added = store.add(draft, given.replaces, just_saved)
        note_locale(profile)
        listed = link_to_rows(store, added.memory, change)
        if (retired := _retire_outdated(profile, added.memory)) or listed:
            added = replace(added, memory=store.get(added.memory.id))
    outdated = [*filter(None, [added.replaced]), *{each.memory.id: each.memory for each in retired}.values()]
    lines = [wording.added(added), *remarks.on_saving(profile, added.memory, told)]
    lines += [each.line(wording.lang) for each in retired]
    lines += [each.say(wording.lang) for each in listed]
    lines += [wording.say("memory.to_undo")] if outdated else []
    return Saved(added, bool(retired), outdated, "\n".join(lines))


def _told(profile: Profile, text: str, given: Edit) -> Told:
    if given.no_date:
        return Told(None)
    if isinstance(given.when, str):
        return read_given(given.when, text, profile.context.now(), given.kind is Kind.TODO)
    return Told(given.when) if given.when else profile.store.told(text, given.kind)


def _retire_outdated(profile: Profile, memory: Memory) -> "list[Retired]":
    if not memory.claims:
        return []
    from assistant.operations.people.values import retire_outdated

    return retire_outdated(profile.store, memory)


def _notice(given: str | None, said: str) -> tuple[int, ...]:
    """As given, or as in "Dentist on Friday, remind me an hour before"."""
    if given is not None:
        return parse_notice(given)
    notice = read_notice(said[: templates.LONGEST_TEXT]) if templates.find("cues.remind", said) else None
    return (notice.minutes,) if notice else ()


def edit(profile: Profile, memory_id: int, given: Edit) -> Memory:
    """Changes the memory in place. Its earlier version stays in its history."""
    if given.private is not None and given == Edit(private=given.private):  # Even a note may be marked.
        with profile.store.one_change("edit") as change:
            return profile.store.update(replace(profile.store.get(memory_id), private=given.private), change)

    def edited(memory: Memory) -> Memory:
        if given.text is not None:
            memory = profile.store.reworded(memory, given.text)
        if given.when is not None or given.no_date:
            schedule = given.schedule(profile.context.now(), memory.schedule)
            if schedule and schedule != memory.schedule and given.text is None and memory.when:
                memory = with_date_reworded(profile, memory, schedule)
            memory = memory.scheduled(schedule)
        return replace(
            given.structuring(memory),
            private=memory.private if given.private is None else given.private,
            tags=memory.tags if given.tags is None else checked_tags(given.tags),
            kind=given.kind or memory.kind,
            status=given.status or memory.status,
            importance=given.importance or memory.importance,
            pinned=memory.pinned if given.pinned is None else given.pinned,
        )

    with profile.store.one_change("edit" if given.replaces is None else "replace"):
        memory = profile.store.edit(memory_id, edited, given.replaces)
        if (given.skip, given.end, given.remind) != (None, None, None):
            memory = manage(profile, memory_id, given.skip, given.end, given.remind).written[0]
    return memory


def with_date_reworded(profile: Profile, memory: Memory, schedule: Schedule) -> Memory:
    """The memory with the words for its date, if it has any, saying the new one."""
    context = profile.context
    text = redated(memory.text, describe(schedule, language_of(memory.text) or context.lang, context.zone))
    return profile.store.reworded(memory, text or memory.text)


def mentioning(profile: Profile, name: str) -> list[Memory]:
    """Every one of the user's own memories that names somebody or something, oldest first."""
    wanted, filters = set(terms(name)), Filters(kinds=OWN_KINDS, include_done=True)
    found = keywords.candidates(profile.database, keywords.holders(profile.database, wanted), filters, 10_000)
    worded = [memory for memory in profile.store.many(found) if wanted <= set(terms(memory.text))]
    about = profile.store.newest(replace(filters, about=(name,)))
    return sorted({*worded, *about}, key=lambda memory: memory.id)


def show(profile: Profile, memory_id: int) -> Memory:
    return profile.store.get(memory_id)


def editable_text(profile: Profile, memory_id: int) -> str:
    return profile.store.changeable(memory_id).text


def newest(profile: Profile, filters: Filters, limit: int | None = None, offset: int = 0) -> Iterator[Memory]:
    return profile.store.newest(filters, limit, offset)


def count(profile: Profile, filters: Filters) -> int:
    return profile.store.count(filters)


def versions(profile: Profile, memory_id: int) -> list[Memory]:
    return history.history(profile.store, memory_id)


def forget(profile: Profile, ids: Iterable[int]) -> list[Memory]:
    return profile.store.forget(ids)


def restore(profile: Profile, memory_id: int) -> Memory:
    return profile.store.restore(memory_id)


def undo(profile: Profile) -> Undone:
    return history.undo(profile.store)
