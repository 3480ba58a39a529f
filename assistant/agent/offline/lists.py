"""Shows and changes lists, and the to-dos, which people speak of as one."""

from collections import defaultdict
from dataclasses import replace

from assistant.agent import pending
from assistant.agent.offline import answers
from assistant.agent.offline.saving import holds_news, keep
from assistant.agent.turn import Turn
from assistant.core.dates import extent
from assistant.core.memory import Filters, Kind, Memory
from assistant.core.requests import TO_DOS, ChangeList, Complete, Ref, ShowList
from assistant.core.steps import Call, Plan, Steps
from assistant.core.text import has_han
from assistant.operations import resolver
from assistant.operations.lists import editing
from assistant.operations.lists.finding import Item, items_named, lists_meant, mentions
from assistant.operations.lists.tools import EditList, edit_list, may_edit
from assistant.operations.memories.tools import add_memory, forget_memory, update_memory
from assistant.operations.recall.tools import search_memory
from assistant.operations.reminders.latest import just_rung
from assistant.store.agenda import open_todos
from assistant.understand import templates
from assistant.understand.dates import read_dates
from assistant.understand.overlap import naming_terms, says
from assistant.understand.reader.items import list_name, name_of

_TO_DOS_SHOWN = 50


def show(turn: Turn, request: ShowList) -> Plan:
    name = _stored(turn, request.list or request.text) or _stored(turn, request.text)
    if request.list == TO_DOS or (not name and says("of_tasks", request.list or request.text)):
        to_dos = yield from search_memory.step(turn.say("lists.asking"), kind="todo", limit=_TO_DOS_SHOWN)
        return turn.quoting(to_dos) if to_dos.shown or to_dos.failed else turn.say("lists.no_to_dos")
    if request.scope == "all" and not request.list:
        return turn.quoting((yield from edit_list.step(turn.say("lists.asking"))))
    is_of_a_list = name or request.list or says("of_lists", request.text) or request.follows_up
    if not is_of_a_list and not editing.items(turn.profile, _unnamed(turn, request.items)):
        return (yield from answers.answer(turn, replace(request, operation="recall")))
    if not is_of_a_list and (reply := (yield from answers.if_remembered(turn, request))):
        return reply
    name = name or (None if request.list else _unnamed(turn, request.items))
    if name is None or (request.scope == "packing" and name not in editing.overview(turn.profile)):
        return (yield from answers.answer(turn, replace(request, operation="recall")))
    result = yield from edit_list.step(turn.say("lists.asking"), name=name)
    turn.focus.list_name = name
    on_it = editing.items(turn.profile, name)
    verdicts = [
        turn.say("lists.is_on" if items_named(item, on_it) else "lists.is_not_on", item=item)
        for item in request.items
        if not naming_terms(item) <= naming_terms(name)
    ]
    return "\n".join([*verdicts, turn.quoting(result)])


def change(turn: Turn, request: ChangeList) -> Plan:
    if request.operation == "list_add":
        return (yield from _add(turn, request))
    if request.operation == "list_clear":
        return (yield from _clear(turn, request))
    found, others = _on_lists(turn, request.items, request.list)
    lines = yield from _edit(turn, request, {name: {"remove": texts} for name, texts in found.items()})
    for words in others:
        meant = resolver.resolve(
            turn.profile, Ref(words), request.text, pools=[Filters(kinds=(Kind.TODO,))]
        ).sure
        calls = {memory: [forget_memory.call(turn.say("lists.changing"), id=memory.id)] for memory in meant}
        lines.append(
            (yield from pending.choose(turn, calls)) if calls else turn.say("lists.nowhere", item=words)
        )
    return "\n".join(lines) or turn.say("lists.nowhere", item=request.text)


def complete(turn: Turn, request: Complete) -> Plan:
    """Ticks the items and finishes the to-dos that it names. What is neither is simply saved."""
    found, others = _on_lists(turn, request.items, request.list)
    finishing: list[dict[Memory, list[Call]]] = []
    for ref in [request.ref] if request.ref.ids or not request.items else map(Ref, others):
        if calls := _finishing(turn, request, ref):
            finishing += [{m: each} for m, each in calls.items()] if ref.ids else [calls]
    if not (found or finishing):
        return (yield from keep(turn, request)) if holds_news(request) else turn.say("remind.what_is_done")
    # First, so that "undo" takes back the tick.
    is_news = request.says_more or len(finishing) < len(others) or not request.is_sure
    lines = [(yield from keep(turn, request))] if is_news else []
    ticks = [
        edit_list.call(turn.say("lists.changing"), name=name, done=texts) for name, texts in found.items()
    ]
    turn.focus.list_name = next(iter(found), None)
    if not request.is_sure:
        meant = [next(iter(calls.items())) for calls in finishing]
        names = [*(memory.text for memory, _ in meant), *(text for texts in found.values() for text in texts)]
        question = turn.say("lists.tick_these", items=turn.say("lists.comma").join(names))
        ticks += [call for _, calls in meant for call in calls]
        return "\n".join([*lines, (yield from pending.offer(turn, question, ticks, question))])
    for calls in finishing:
        lines.append((yield from pending.choose(turn, calls)))
    return "\n".join([*lines, *map(turn.outcome, (yield ticks) if ticks else [])])


def _finishing(turn: Turn, request: Complete, ref: Ref) -> dict[Memory, list[Call]]:
    today, zone = turn.now.date(), turn.context.zone

    def is_open(memory: Memory) -> bool:
        """What merely happened cannot be finished, nor a later appointment finished early."""
        is_due = memory.schedule and not memory.amounts and today in extent(memory.schedule, zone)
        is_a_deadline = memory.schedule and not memory.amounts and says("deadline", memory.text)
        return not memory.list and (memory.kind is Kind.TODO or bool(is_due or is_a_deadline))

    rung = just_rung(turn.profile, since=turn.previous.at if turn.in_hand else None)
    in_hand = [memory.id for memory in rung] or turn.in_hand
    pools = [Filters(kinds=(Kind.TODO,)), Filters(kinds=(Kind.EVENT,), since=today)]
    if templates.says("commands.done", request.text):  # A bare "done" means only what is in hand.
        pools = []
    calls = {}
    # "Picked it up" names no thing, but its verb must be the reminder's own.
    verbs = (
        set()
        if not ref.is_implied or templates.says("commands.done", request.text)
        else naming_terms(request.text)
    )
    for memory in resolver.resolve(turn.profile, ref, request.text, in_hand, pools, is_open).sure:
        if verbs and not verbs & naming_terms(memory.text):
            continue
        days = [reading.schedule.when[:10] for reading in read_dates(request.text, turn.now)]
        day = next(iter(days), rung.get(memory)) if memory.repeats else None  # Only that occurrence is done.
        thought = turn.say("remind.just_rang" if memory in rung else "planner.changes", id=memory.id)
        calls[memory] = [update_memory.call(thought, id=memory.id, status="done", date=day)]
    return calls


def _add(turn: Turn, request: ChangeList) -> Plan:
    thought = turn.say("lists.changing")
    if request.list == TO_DOS and request.items:
        results = yield [add_memory.call(thought, fact=item, kind="todo") for item in request.items]
        return "\n".join(map(turn.outcome, results))
    name = list_name(request.list) if request.list else ""
    name = (
        editing.named(turn.profile, name, loosely=True)
        if name
        else _unnamed(turn, request.items, request.is_shopping)
    )
    if not request.items:
        turn.focus.list_name = name
        if request.list and editing.items(turn.profile, name):  # Only its name was said.
            return (yield from turn.quote(edit_list.call(turn.say("lists.asking"), name=name)))
        return turn.say("lists.started", name=name) if request.list else (yield from keep(turn, request))
    turn.focus.list_name = name
    return (yield from turn.run(edit_list.call(thought, name=name, add=list(request.items))))


def _clear(turn: Turn, request: ChangeList) -> Plan:
    if request.list == TO_DOS:
        ids = [memory.id for memory in open_todos(turn.profile.store)]
        if not ids:
            return turn.say("lists.no_to_dos")
        return (yield from turn.run(forget_memory.call(turn.say("lists.changing"), ids=ids)))
    name = _stored(turn, request.list) if request.list else _unnamed(turn, ())
    if not (name and (texts := [item.text for item in editing.items(turn.profile, name)])):
        return turn.quoting(
            (yield from edit_list.step(turn.say("lists.asking"), name=name or list_name(request.list)))
        )
    edits = {name: {"done" if request.are_done else "remove": list(dict.fromkeys(texts))}}
    return "\n".join((yield from _edit(turn, request, edits)))


def _edit(turn: Turn, request: ChangeList, edits: dict[str, dict[str, list[str]]]) -> Steps[list[str]]:
    calls = [edit_list.call(turn.say("lists.changing"), name=name, **each) for name, each in edits.items()]
    turn.focus.list_name = next(iter(edits), None)
    if calls and not request.is_sure:
        question = " ".join(may_edit(turn.caller, EditList(**call.input)).say(turn.lang) for call in calls)
        return [(yield from pending.offer(turn, question, calls, question)) or turn.say("planner.left_as_is")]
    return list(map(turn.outcome, (yield calls))) if calls else []


def _on_lists(turn: Turn, items: tuple[str, ...], words: str) -> tuple[dict[str, list[str]], list[str]]:
    """The open items that the words mean, by list, and the words that mean none."""
    name = _stored(turn, words) if words else turn.list_in_hand
    everywhere = [] if words == TO_DOS else editing.open_items(turn.profile)
    nearest = [item for item in everywhere if item.list == name]
    found: dict[str, list[str]] = defaultdict(list)
    others = []
    for each in items:
        pool = nearest if words and name else everywhere
        # One span may run over several things, of which some are listed.
        whole = [mention.item for mention in mentions(each, pool)[0] if mention.is_whole and has_han(each)]
        meant = items_named(each, nearest) or items_named(each, pool) or whole
        if not meant or _are_rivals(meant, each):
            others.append(each)
        else:
            for item in {item.text.casefold(): item for item in reversed(meant)}.values():
                found[item.list].append(item.text)
    return found, others


def _are_rivals(items: list[Item], words: str) -> bool:
    """ "Milk" may be oat milk or whole milk, but 陈醋灯泡 is both of its things."""
    texts = {item.text.casefold() for item in items}
    return len(texts) > 1 and not all(text in words.casefold() for text in texts)


def _stored(turn: Turn, words: str) -> str | None:
    return next(iter(lists_meant(name_of(words), editing.overview(turn.profile))), None)


def _unnamed(turn: Turn, items: tuple[str, ...], is_shopping: bool = False) -> str:
    """The list that holds the items already, or else the one in hand, or else the shopping."""
    holding = [item.list for item in editing.open_items(turn.profile) if item.text in items]
    shopping = turn.say("lists.shopping")
    in_hand = None if is_shopping else turn.list_in_hand
    return next(iter(holding), None) or in_hand or editing.named(turn.profile, shopping, loosely=True)
