"""Changes told in words. Whatever they do not mention stays, and each is one step of `undo`."""

from dataclasses import replace

from assistant.core.memory import Kind, Memory, Status
from assistant.operations.agenda import recurring, scheduling
from assistant.operations.agenda.scheduling import Managed
from assistant.operations.memories import saving
from assistant.operations.memories.saving import Edit
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.understand.dates import amended, read_schedule


def revise(profile: Profile, memory_id: int, given: Edit) -> Managed:
    """Applies an edit. With `skip`, its date moves that occurrence; with `done`, it names the one done."""
    store, wording, now = profile.store, Wording.of(profile.context), profile.context.now()
    if given.skip and isinstance(given.when, str):
        return scheduling.move_one(profile, memory_id, given.when, given.skip)
    is_done, lines = given.status is Status.DONE, []
    with store.one_change("done" if is_done else "edit"):
        memory = old = store.changeable(memory_id)
        wanted = replace(given, when=None, status=None) if is_done else given
        if wanted.text not in (None, old.text) or wanted.when or wanted.no_date:
            memory = _successor(profile, old, wanted)
        memory = saving.edit(
            profile, memory.id, Edit(status=wanted.status, pinned=given.pinned, private=given.private)
        )
        if (memory.text, memory.schedule) != (old.text, old.schedule):
            lines.append(wording.changed(old, memory))
        if memory.private != old.private:
            lines = lines or [wording.say("memory.edited", memory=wording.brief(memory))]
            lines.append(wording.say("privacy.marked" if memory.private else "privacy.unmarked"))
        if given.skip or given.end or given.remind:
            managed = scheduling.manage(profile, memory.id, given.skip, given.end, given.remind)
            memory, lines = managed.written[0], [*lines, managed.text]
        if is_done:
            day = recurring.day_named(given.when, now) if isinstance(given.when, str) else None
            memory, occurrence = scheduling.mark_done(profile, memory.id, day)
            lines.append(wording.done(memory, occurrence))
    if memory == old:
        return Managed([], wording.say("planner.unchanged", memory=wording.brief(memory)))
    return Managed([memory], "\n".join(lines) or wording.say("memory.edited", memory=wording.brief(memory)))


def supersede(profile: Profile, old_id: int, new_id: int, given: Edit) -> Managed:
    """Makes a memory that is already stored the successor of an older one."""
    wording, old = Wording.of(profile.context), profile.store.get(old_id)
    when = given.schedule(profile.context.now(), old.schedule) if given.when else None
    memory = saving.edit(profile, new_id, replace(given, when=when, replaces=old_id))
    return Managed(
        [memory], wording.say("memory.succeeds", new=wording.brief(memory), old=wording.brief(old))
    )


def _successor(profile: Profile, old: Memory, given: Edit) -> Memory:
    """A new date keeps the id, so that a calendar moves its event. New words make a new memory."""
    store, now = profile.store, profile.context.now()
    schedule = given.schedule(now, old.schedule)
    if given.text in (None, old.text):
        if schedule == old.schedule:
            return old
        moved = (saving.with_date_reworded(profile, old, schedule) if schedule else old).scheduled(schedule)
        return store.edit(old.id, lambda _: replace(moved, original=given.original_of(moved.text)))
    text = given.text or ""
    if not (given.when or given.no_date) and store.reworded(old, text).schedule != old.schedule:
        schedule = (old.schedule and amended(old.schedule, text, now)) or read_schedule(text, now)
    kind = old.kind if old.when or old.kind in (Kind.TODO, Kind.ITEM) else None
    kept = {part: getattr(old, part) for part in old.given if part in ("list", "about")}
    draft = store.draft(text, kind=kind or (Kind.EVENT if schedule else Kind.FACT), **kept).scheduled(
        schedule
    )
    if draft.repeats:
        draft = replace(draft, done_on=old.done_on, skipped=old.skipped)
    return store.add(replace(draft, original=given.original_of(draft.text)), old.id).memory
