"""The tools that save, change and forget memories."""

from dataclasses import replace
from typing import Literal

from pydantic import Field, field_validator

from assistant.core.catalogue import Phrase
from assistant.core.dates import Schedule, describe
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory, Status
from assistant.core.resources import prompt_piece
from assistant.core.steps import Result
from assistant.core.structure import Amount, Claim, Flow
from assistant.core.text import folded, shortened
from assistant.operations import resolver
from assistant.operations.agenda import scheduling
from assistant.operations.memories import changes, saving
from assistant.operations.memories.structure import MOST_PARTS, GivenAmount, GivenClaim
from assistant.operations.money.wording import counting
from assistant.operations.tool import Arguments, Caller, Id, Reach, tool
from assistant.understand import reader, templates
from assistant.understand.dates import parse_schedule
from assistant.understand.reader.amounts import given_amounts

NO_DATE = "none"


class Saving(Arguments):
    date: str | None = None
    pinned: bool | None = None
    remind: str | None = None
    amount: str | None = None
    flow: Flow | None = None
    topic: str | None = None
    party: str | None = None
    amounts: list[GivenAmount] | None = Field(None, max_length=MOST_PARTS)

    @field_validator("amount", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        """Models send a bare number as a number."""
        return str(value) if type(value) in (int, float) else value

    def counted(self, text: str, read: tuple[Amount, ...] | None = None) -> tuple[Amount, ...] | None:
        """None leaves the amounts to be read from the text."""
        if self.amounts:
            return tuple(each.amount() for each in self.amounts)
        if not (self.amount or self.flow or self.topic or self.party):
            return None
        read = read or reader.read(text, "fact", (), ["amounts"])["amounts"]
        return given_amounts(read, self.amount, self.flow, self.topic, self.party)


class AddMemory(Saving):
    fact: str
    kind: Literal["fact", "event", "todo"] | None = None
    tags: list[str] | None = None
    importance: int | None = Field(None, ge=1, le=5)
    replaces: Id | None = None
    about: list[str] | None = None
    claims: list[GivenClaim] | None = Field(None, max_length=MOST_PARTS)

    def claimed(self) -> tuple[Claim, ...] | None:
        """A claim may retire an older one, so its value has to be in the sentence that is kept."""
        for each in self.claims or ():
            if folded(each.value) not in folded(self.fact):
                raise InputError("agent.not_in_the_fact", value=shortened(each.value, 80))
        return tuple(each.claim() for each in self.claims) if self.claims else None


class UpdateMemory(Saving):
    id: Id
    text: str | None = None
    status: Literal["done", "active"] | None = None
    replaced_by: Id | None = None
    skip: str | None = None
    end: str | None = None
    snooze: str | None = None
    private: bool | None = None


class ForgetMemory(Arguments):
    id: Id | None = None
    ids: list[Id] | None = None

    @property
    def every_id(self) -> list[int]:
        if self.id is None and not self.ids:
            raise InputError("agent.nothing_to_forget")
        return list(dict.fromkeys([*([] if self.id is None else [self.id]), *(self.ids or [])]))


def _may_change(caller: Caller, memory_id: int, given: Saving) -> Phrase:
    """It shows every new value, since the user cannot agree to what they have not seen."""
    values = given.model_dump(mode="json", exclude={"id", "replaces"}, exclude_none=True)
    told = (str(value) if name in ("fact", "text") else f"{name}: {value}" for name, value in values.items())
    subject = caller.wording.brief(caller.profile.store.changeable(memory_id))
    return Phrase("agent.may_change", subject=subject, new=shortened(", ".join(told), 400))


def _may_add(caller: Caller, given: AddMemory) -> Phrase:
    if given.replaces:
        return _may_change(caller, given.replaces, given)
    return Phrase("agent.may_save", subject=shortened(given.fact, 200))


def _may_forget(caller: Caller, given: ForgetMemory) -> Phrase:
    named = [caller.wording.brief(caller.profile.store.changeable(each)) for each in given.every_id]
    return (
        Phrase("agent.may_forget", count=len(named), subject="\n".join(named))
        if named[1:]
        else Phrase("agent.may_forget_one", subject=named[0])
    )


@tool("write", guard=_may_add)
def add_memory(caller: Caller, given: AddMemory) -> Result[list[Memory]]:
    """The value is the older memories that the new one may update."""
    profile, wording = caller.profile, caller.wording
    is_undated = (given.date or "").lower() == NO_DATE
    edit = saving.Edit(
        when=None if is_undated else _date_for(caller, given),
        no_date=is_undated,
        kind=given.kind and Kind(given.kind),
        tags=given.tags,
        importance=given.importance,
        pinned=given.pinned,
        replaces=given.replaces or None,
        remind=given.remind,
        about=given.about,
        amounts=given.counted(given.fact),
        claims=given.claimed(),
        original=caller.message,
    )
    if caller.uploads:  # The picture that the model read it from.
        from assistant.operations.attachments import keeping

        saved = keeping.add(profile, given.fact, caller.uploads, edit)
    else:
        saved = saving.add(profile, given.fact, edit, caller.just_saved())
    memory, is_settled = saved.added.memory, saved.added.replaced or saved.retired or not saved.added.is_new
    older = [] if is_settled else resolver.may_be_outdated_by(profile, memory)
    quotes = "\n".join(wording.quote(each, length=200) for each in older)
    hint = quotes and prompt_piece("may_update", id=memory.id, memories=quotes)
    return Result(saved.text, older, shown=[*saved.outdated, *older], written=[memory], hint=hint)


@tool("overwrite", guard=lambda caller, given: _may_change(caller, given.id, given))
def update_memory(caller: Caller, given: UpdateMemory) -> Result[None]:
    old = caller.profile.store.changeable(given.id)
    if not given.model_dump(exclude={"id"}, exclude_none=True):
        raise InputError("agent.nothing_to_update")
    is_undated = (given.date or "").lower() == NO_DATE
    edit = saving.Edit(
        text=given.text,
        when=None if is_undated else given.date,
        no_date=is_undated,
        status=given.status and Status(given.status),
        pinned=given.pinned,
        skip=given.skip,
        end=given.end,
        private=given.private,
        remind=given.remind,
        original=caller.message,
    )
    if (counted := given.counted(given.text or old.text, None if given.text else old.amounts)) is not None:
        memory = saving.edit(caller.profile, old.id, replace(edit, amounts=counted))
        return Result(
            f"{counting(memory, caller.wording)}\n{caller.wording.say('memory.to_undo')}", written=[memory]
        )
    if given.snooze:
        changed = scheduling.snooze(caller.profile, old.id, given.snooze)
    elif given.replaced_by:
        changed = changes.supersede(caller.profile, old.id, given.replaced_by, edit)
    else:
        changed = changes.revise(caller.profile, old.id, edit)
    lines = [changed.text, *[caller.wording.say("memory.to_undo")] * bool(changed.written)]
    return Result("\n".join(lines), shown=[old], written=changed.written)


@tool(
    "destructive",
    guard=_may_forget,
    command=lambda given: " ".join(["assistant memory forget", *map(str, given.every_id)]),
)
def forget_memory(caller: Caller, given: ForgetMemory) -> Result[None]:
    wording, forgotten = caller.wording, saving.forget(caller.profile, given.every_id)
    lines = (wording.say("memory.forgot", memory=wording.brief(memory)) for memory in forgotten)
    return Result("\n".join(lines), written=forgotten)


# Never offered to a model, since undoing a save would forget without the user's yes.
@tool("overwrite", guard=lambda caller, given: Phrase("agent.may_undo"), reach=Reach.USER)
def undo(caller: Caller, given: Arguments) -> Result[None]:
    undone = saving.undo(caller.profile)
    return Result(caller.wording.undone(undone), shown=undone.memories[:5])


def _date_for(caller: Caller, given: AddMemory) -> str | Schedule | None:
    """Models drop and miscount dates, so the user's words win unless they need more than the grammar."""
    context, said = caller.profile.context, caller.date_said(given.fact)
    if not (said and given.date):
        return said or given.date
    try:
        sent = parse_schedule(given.date, context.now())
    except InputError:
        return said
    if (sent.when[:10], sent.repeats) == (said.when[:10], said.repeats):
        return max(said, sent, key=lambda schedule: len(schedule.when))
    kept, other = (sent, said) if templates.find("cues.reckoned", caller.message) else (said, sent)
    shown = {"kept": kept, "other": other}
    context.warn(
        Phrase("agent.dates_differ", **{k: describe(v, context.lang, context.zone) for k, v in shown.items()})
    )
    return kept
