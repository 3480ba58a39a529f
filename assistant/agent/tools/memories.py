"""The tools that save, change and forget memories."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from assistant.agent.tool import Arguments, Caller, Id, Reach, tool
from assistant.catalogue import Phrase
from assistant.dates import parse_period, parse_schedule
from assistant.errors import InputError
from assistant.knowledge.candidates import related
from assistant.memory import MAX_TEXT, Kind, Memory, Status
from assistant.resources import prompt_piece
from assistant.service import agenda, memories
from assistant.steps import Result
from assistant.text import shortened, well_formed

NO_DATE = "none"


class AddMemory(Arguments):
    fact: str
    date: str | None = None
    kind: Literal["fact", "event", "todo"] | None = None
    tags: list[str] | None = None
    importance: int | None = Field(None, ge=1, le=5)
    replaces: Id | None = None


class UpdateMemory(Arguments):
    id: Id
    text: str | None = None
    date: str | None = None
    status: Literal["done", "active"] | None = None
    replaced_by: Id | None = None


class ForgetMemory(Arguments):
    id: Id


def _about(caller: Caller, question: str, memory_id: int) -> Phrase:
    return Phrase(question, subject=caller.wording.brief(caller.profile.store.changeable(memory_id)))


def _may_add(caller: Caller, given: AddMemory) -> Phrase:
    if given.replaces:
        return _about(caller, "agent.may_change", given.replaces)
    return Phrase("agent.may_save", subject=shortened(given.fact, 200))


@tool("write", guard=_may_add)
def add_memory(caller: Caller, given: AddMemory) -> Result[list[Memory]]:
    """The value is the older memories that the new one may update."""
    profile, wording = caller.profile, caller.wording
    draft = _draft(caller, given.fact, given.date, given.kind and Kind(given.kind), given.tags or [])
    draft = replace(draft, importance=given.importance or draft.importance)
    added = profile.store.add(draft, given.replaces or None)
    older = related(profile, added.memory) if added.is_new and not added.replaced else []
    shown = [added.replaced] if added.replaced else older
    quotes = "\n".join(wording.quote(memory, length=200) for memory in older)
    hint = quotes and prompt_piece("may_update", id=added.memory.id, memories=quotes)
    return Result(wording.added(added), older, shown=shown, written=[added.memory], hint=hint)


@tool("overwrite", guard=lambda caller, given: _about(caller, "agent.may_change", given.id))
def update_memory(caller: Caller, given: UpdateMemory) -> Result[None]:
    profile, wording, store = caller.profile, caller.wording, caller.profile.store
    old = store.changeable(given.id)
    if not (given.text or given.date or given.status or given.replaced_by):
        raise InputError("agent.nothing_to_update")
    if given.status == "done":
        day = parse_period(given.date, store.clock()).first if given.date else None
        memory, occurrence = agenda.mark_done(profile, old.id, day)
        return Result(wording.done(memory, occurrence), written=[memory])
    if given.text and given.text != old.text:
        draft = _draft(caller, given.text, given.date, Kind.TODO if old.kind is Kind.TODO else None, [])
        if old.when and not (given.date or caller.date_said(given.text)):
            draft = replace(draft.scheduled(store.reworded(old, given.text).schedule), kind=old.kind)
        added = store.add(draft, old.id)
        return Result(wording.added(added), shown=[old], written=[added.memory])
    is_undated = (given.date or "").lower() == NO_DATE
    edit = memories.Edit(
        when=None if is_undated else given.date,
        no_date=is_undated,
        status=Status.ACTIVE if given.status else None,
        replaces=old.id if given.replaced_by else None,
    )
    memory = memories.edit(profile, given.replaced_by or old.id, edit)
    if given.replaced_by:
        text = wording.say("memory.succeeds", new=wording.brief(memory), old=wording.brief(old))
        return Result(text, shown=[old], written=[memory])
    return Result(wording.say("memory.edited", memory=wording.brief(memory)), written=[memory])


@tool(
    "destructive",
    guard=lambda caller, given: _about(caller, "agent.may_forget", given.id),
    command=lambda given: f"assistant memory forget {given.id}",
)
def forget_memory(caller: Caller, given: ForgetMemory) -> Result[None]:
    [forgotten] = memories.forget(caller.profile, [given.id])
    return Result(
        caller.wording.say("memory.forgot", memory=caller.wording.brief(forgotten)), written=[forgotten]
    )


# Never offered to a model, since undoing a save would forget without the user's yes.
@tool("overwrite", guard=lambda caller, given: Phrase("agent.may_undo"), reach=Reach.USER)
def undo(caller: Caller, given: Arguments) -> Result[None]:
    undone = memories.undo(caller.profile)
    return Result(caller.wording.undone(undone), shown=undone.memories[:5])


def _draft(caller: Caller, text: str, date: str | None, kind: Kind | None, tags: list[str]) -> Memory:
    store = caller.profile.store
    if date and date.lower() == NO_DATE:
        draft = store.draft(text, kind=kind or Kind.FACT, tags=tags).scheduled(None)
    else:
        schedule = caller.date_said(text) or (parse_schedule(date, store.clock()) if date else None)
        draft = store.draft(text, schedule=schedule, kind=kind, tags=tags)
    differs = caller.message not in ("", draft.text)
    return replace(draft, original=well_formed(caller.message[:MAX_TEXT]) if differs else None)
