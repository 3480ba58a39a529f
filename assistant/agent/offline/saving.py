"""Saves what a message tells: a sentence, or tasks."""

import re
from dataclasses import replace
from typing import Any

from assistant.agent import pending
from assistant.agent.turn import Turn
from assistant.core.memory import Memory
from assistant.core.requests import AddTasks, Ref, Request, Save, Telling
from assistant.core.steps import Call, Plan
from assistant.core.structure import REPAYMENT, USER, Flow
from assistant.operations import resolver
from assistant.operations.lists import editing
from assistant.operations.lists.finding import items_named
from assistant.operations.lists.tools import edit_list
from assistant.operations.memories.tools import NO_DATE, add_memory, update_memory
from assistant.operations.money import accounts
from assistant.operations.money.figures import Query
from assistant.operations.money.wording import described
from assistant.operations.people.identities import Identities
from assistant.operations.people.records import meant_by, named_in, salient
from assistant.store import lessons
from assistant.store.structure import amounts
from assistant.understand.commands import fixed, unframed
from assistant.understand.dates import amended
from assistant.understand.encoder import labels_of
from assistant.understand.labels import KEPT
from assistant.understand.overlap import naming_terms, says, speaks_of_oneself
from assistant.understand.reader.claims import reading
from assistant.understand.terms import terms

TURNS_BACK = 3


def save(turn: Turn, request: Save) -> Plan:
    if not _is_wanted(turn, request):
        return turn.say("intents.not_saved")
    moved = (
        resolver.plans(turn.profile, Ref(request.text), request.text)
        if request.may_move
        else resolver.Meant()
    )
    lines = [(yield from keep(turn, request, may_update=next(iter([*moved.sure, *moved.likely]), None)))]
    open_items = editing.open_items(turn.profile) if request.bought and request.is_sure else []
    # A purchase names no list, so it must hold all of an item's words: new boots are not the walking boots.
    open_items = [item for item in open_items if naming_terms(item.text) <= naming_terms(request.text)]
    for item in (found[0] for words in request.bought if len(found := items_named(words, open_items)) == 1):
        ticking = edit_list.call(turn.say("lists.changing"), name=item.list, done=[item.text])
        lines.append((yield from turn.run(ticking)))
    return "\n".join([*lines, *_doubt(turn, request)])


def add_tasks(turn: Turn, request: AddTasks) -> Plan:
    if not _is_wanted(turn, request):
        return turn.say("intents.not_saved")
    thought, lines = turn.say("intents.todo"), []
    for task in request.tasks:
        call = add_memory.call(thought, fact=task.text, kind="todo", about=people_in(turn, task.text))
        [result] = yield [Call(call.tool, call.input | {"date": task.when}, thought) if task.when else call]
        if result.failed and task.when and not (result.pending or result.declined):
            [result] = yield [add_memory.call(thought, fact=f"{task.text} {task.when}", kind="todo")]
        lines.append(turn.outcome(result))
    if request.amounts:  # A to-do counts towards no total.
        lines.append((yield from keep(turn, request, dated=False)))
    return "\n".join([*lines, *_doubt(turn, request)])


def keep(
    turn: Turn, request: Request, dated: bool = True, may_update: Memory | None = None, asks: bool = True
) -> Plan:
    """Saves the words as they stand. If they may update an older memory, both stay until the user decides."""
    fact = request.fact if isinstance(request, Save) else unframed("statement", request.text)
    result = yield from add_memory.step(
        turn.say("intents.statement" if isinstance(request, Save) else "planner.keeps_the_words"),
        fact=fact,
        date=None if dated else NO_DATE,
        about=people_in(turn, fact),
        **_as_a_payment(turn, request),
    )
    result = replace(result, text="\n".join([result.text, *_counted(turn, request, result.written)]))
    old = may_update or next(iter(result.value or ()), None)
    if not asks or old is None or not result.written or old.id == result.written[0].id or turn.focus.pending:
        return turn.outcome(result)
    if turn.profile.store.get(old.id) != old:  # Saving has retired what was outdated.
        return turn.outcome(result)
    new, wording = result.written[0], turn.wording
    keeps_its_day = dated and old.schedule and amended(old.schedule, new.text, turn.now)
    call = update_memory.call("", id=old.id, replaced_by=new.id, date=new.text if keeps_its_day else None)
    question = turn.say("planner.replace_it", old=wording.quote(old, length=200))
    hint = turn.say("planner.may_update", old=wording.quote(old), old_id=old.id, new_id=new.id)
    turn.also_seen.append(old)
    return (yield from pending.offer(turn, question, [call], f"{result.text}\n{hint}")) or result.text


def _as_a_payment(turn: Turn, request: Request) -> dict[str, Any]:
    """Only the ledger knows that "Ann paid me £40" settles no debt, or which way "tutoring £30" goes."""
    [paid] = request.amounts if isinstance(request, Telling) and len(request.amounts) == 1 else [None]
    if paid and paid.flow in accounts.MONEY and paid.topic and _is_bare(request.text, paid.topic):
        usual = _usual_flow(turn, paid.topic)
        return {"flow": usual} if usual and usual != paid.flow else {}
    if not paid or paid.topic != REPAYMENT or says("of_a_debt", request.text):
        return {}
    if accounts.total(turn.profile, Query(person=paid.party or "", find="balance")).entries:
        return {}
    flow = "earned" if paid.flow == "borrowed" else "spent"
    return {"amounts": [{"value": str(paid.value), "unit": paid.unit, "flow": flow, "party": paid.party}]}


def _usual_flow(turn: Turn, topic: str) -> Flow | None:
    """The way that all of the topic's entries go. A single income may be a refund."""
    like = amounts.entries(turn.profile.database, accounts.MONEY, terms=terms(topic)[:1])
    flows = [entry.flow for entry in like if entry.topic == topic]
    return flows[0] if len(set(flows)) == 1 and flows != ["earned"] else None


def _is_bare(text: str, topic: str) -> bool:
    """Whether it is a topic and a figure, with no word that says who paid."""
    return not re.sub(r"[\W\d]|quid|bucks|[块元]", "", text.lower().replace(topic, ""))


def _counted(turn: Turn, request: Request, saved: list[Memory]) -> list[str]:
    """How its figures count is said at once, so that a misreading is seen before it is in a total."""
    if saved and saved[0].amounts:
        return [turn.say("totals.counts_as", amounts=described(saved[0], turn.wording))]
    unsure = request.unsure_sum if saved and isinstance(request, Telling) else ""
    return [turn.say("totals.not_counted", sum=unsure)] if unsure else []


def holds_news(request: Request) -> bool:
    """Whether its words would be missed. A bare "done" would not."""
    if request.operation not in KEPT or request.ref.ids or (fixed(request.text) and request.ref.is_implied):
        return False
    return isinstance(request, Save | AddTasks) or len(naming_terms(request.text)) > request.ref.is_implied


def people_in(turn: Turn, text: str) -> list[str] | None:
    """What the sentence alone does not tell: whom "she" means, and which of its words are known names."""
    identities = Identities(turn.profile.store)
    informed = reading(text, (), identities.known)
    recent = spoken_of(turn, identities) if informed.wanted else []
    if recent and any(part.tagged("medicine", "health") for part in labels_of(text) or ()):
        recent.sort(key=lambda name: says("a_doctor", name))  # "Her" is the patient.
    if informed.wanted and (meant := meant_by(identities, informed.wanted, recent)):
        informed = reading(text, (meant.written(informed.is_chinese),), identities.known)
    elif not any(p.anchor != USER or (p.last and p.last.kin) for p in informed.people) and (
        owner := _opens_the_message(turn, text)
    ):
        return [owner]
    alone = reading(text)
    return (
        list(informed.about) or None
        if (informed.about, informed.claims) != (alone.about, alone.claims)
        else None
    )


def _opens_the_message(turn: Turn, text: str) -> str | None:
    """Whose a later part is, in "mum has a test on Monday and the dentist on Friday"."""
    first = turn.requests[0]
    if not (turn.saved and first.operation == turn.requests[-1].operation == "event") or speaks_of_oneself(
        text
    ):
        return None
    opener = next(named_in(Identities(turn.profile.store), first.text), None)
    return (
        first.text[opener.mention.start : opener.mention.end] if opener and opener.mention.start < 4 else None
    )


def spoken_of(turn: Turn, identities: Identities) -> list[str]:
    """Those last spoken of, the likeliest meaning of a pronoun first."""

    def in_memories(ids: list[int]) -> list[str]:
        return [
            name for m in identities.store.many(ids[::-1]) for name in salient(identities, m.text, m.about)
        ]

    found = in_memories(turn.saved)
    for past in reversed(turn.conversation.last_turns(TURNS_BACK)):
        found += past.focus.people or in_memories(past.saved) or salient(identities, past.message, ())
    return found


def _is_wanted(turn: Turn, request: Request) -> bool:
    """With nobody to ask it is saved, since a lost fact is worse than a stray one."""
    audience = turn.context.audience
    if request.is_sure or not audience.can_be_asked:
        return True
    if is_wanted := audience.confirm(turn.say("intents.save_it", text=request.text)):
        lessons.learn(turn.profile.database, request.text, "statement")
    return is_wanted


def _doubt(turn: Turn, request: Request) -> list[str]:
    return [] if request.is_sure or turn.context.audience.can_be_asked else [turn.say("intents.saved_unsure")]
