"""Changes to what is planned: moving, cancelling, ending, snoozing and reminding."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from assistant.agent import pending
from assistant.agent.offline.saving import keep
from assistant.agent.turn import Turn
from assistant.core.dates import precision, starts_at
from assistant.core.memory import Kind, Memory
from assistant.core.requests import Reschedule
from assistant.core.steps import Call, Plan
from assistant.operations import resolver
from assistant.operations.agenda import recurring
from assistant.operations.memories.tools import NO_DATE, add_memory, update_memory
from assistant.operations.reminders.latest import just_rung
from assistant.understand.dates import amended, date_places, read_dates, read_notice
from assistant.understand.overlap import naming_terms, says, without

_ABOUT_ITS_ALARM = ("snooze", "silence", "remind")


def reschedule(turn: Turn, request: Reschedule) -> Plan:
    message = request.ref.words if request.task else request.text  # The task is no part of the plan.
    meant = resolver.plans(turn.profile, request.ref, message, _in_hand(turn, request))
    if request.operation == "move" and request.ref.is_implied and not meant.sure:
        meant = resolver.resolve(turn.profile, request.ref, request.text, turn.in_hand, pools=())
    making = partial(_CALLS[request.operation], turn, request)
    calls = {memory: [call] for memory in meant.sure if (call := making(memory))}
    if calls and request.is_sure:
        is_kept_apart = request.says_more and request.operation in ("move", "end") and len(calls) == 1
        # First, so that "undo" takes back the change.
        news = [(yield from keep(turn, request, dated=False))] if is_kept_apart else []
        return "\n".join([(yield from pending.choose(turn, calls)), *news])
    likeliest = next(iter([*meant.sure, *meant.likely]), None)
    if request.operation in _ABOUT_ITS_ALARM:
        return (yield from _unsure_of_an_alarm(turn, request, likeliest, making))
    # With no plan to change, "the auction ends on Sunday" and "off work Monday" tell of a day to come.
    is_off = says("called_off", request.text) or (request.is_sure and not request.when)
    is_dated = request.operation == "move" or (not likeliest and (request.operation == "end" or not is_off))
    kept = yield from keep(turn, request, dated=is_dated, may_update=likeliest)
    if not (is_dated or likeliest) and date_places(request.text, is_sure=True):
        kept = "\n".join([kept, turn.say("when.left_off")])
    if likeliest or not request.ref.words:
        return kept
    return "\n".join([turn.say("planner.no_such_plan", what=request.ref.words), kept])


def _in_hand(turn: Turn, request: Reschedule) -> list[int]:
    """A reminder that has rung since the last message is nearer than what that spoke of."""
    if request.operation == "remind" or turn.saved:
        return turn.in_hand
    rung = just_rung(turn.profile, since=turn.previous.at if turn.in_hand else None)
    is_a_reply = request.operation in _ABOUT_ITS_ALARM or request.ref.is_implied
    return [memory.id for memory in rung if is_a_reply] or turn.in_hand


def _unsure_of_an_alarm(
    turn: Turn, request: Reschedule, likeliest: Memory | None, making: Callable[[Memory], Call | None]
) -> Plan:
    if likeliest and (call := making(likeliest)):
        turn.also_seen.append(likeliest)
        question = turn.say("planner.this_one", memory=turn.wording.brief(likeliest))
        return (yield from pending.offer(turn, question, [call], question)) or turn.say("planner.left_as_is")
    is_dated = read_dates(request.text, turn.now) or read_dates(request.when, turn.now)
    subject = request.ref.words or naming_terms(without("changing", request.text.replace(request.when, "")))
    if request.task or (request.operation != "silence" and subject and is_dated):
        # Nothing like it is stored, so it asks for a new reminder.
        return (
            yield from turn.run(add_memory.call(turn.say("intents.todo"), fact=request.text, kind="todo"))
        )
    if not request.is_sure:  # It may have been news all along.
        return (yield from keep(turn, request))
    return turn.say("planner.no_such_plan", what=request.ref.words or request.text)


def _move(turn: Turn, request: Reschedule, memory: Memory) -> Call | None:
    if not memory.schedule:
        return _update(turn, memory, date=request.when) if read_dates(request.when, turn.now) else None
    schedule, is_task = memory.schedule, memory.kind is Kind.TODO
    # The span may hold less than the grammar needs, as in "back a week".
    tries = filter(None, (request.when, request.text * (not request.ref.days)))
    found = (
        (w, new) for w in tries if (new := amended(schedule, w, turn.now, said=request.text, is_task=is_task))
    )
    words, new = next(found, ("", None))
    if new is None:
        return None
    if amended(schedule, new.when, turn.now) == new:  # The tool need not read the words again.
        words = new.when
    is_a_series = memory.repeats and "YEARLY" not in memory.repeats
    if is_a_series and not request.is_for_good and (request.ref.days or not new.repeats):
        is_just_told = request.ref.is_implied and memory.id in turn.previous.saved
        if not is_just_told:
            return _update(turn, memory, skip=request.ref.days or recurring.NEXT, date=words)
    if new.until and not memory.until and new.when == memory.when:  # "The 20th to the 23rd" is no span.
        words = new.until
    return _update(turn, memory, date=words)


def _cancel(turn: Turn, request: Reschedule, memory: Memory) -> Call | None:
    if memory.repeats and not request.is_for_good and (days := request.ref.days or request.when):
        return _update(turn, memory, skip=days)
    if memory.repeats and not request.is_for_good and memory.kind is not Kind.TODO:
        return _update(turn, memory, skip=recurring.NEXT)
    fact = request.text if request.ref.words else turn.say("planner.called_off", text=memory.text)
    return add_memory.call(_thought(turn, memory), fact=fact, date=NO_DATE, replaces=memory.id)


def _end(turn: Turn, request: Reschedule, memory: Memory) -> Call | None:
    return _update(turn, memory, end=request.when or request.ref.days or "now") if memory.repeats else None


def _snooze(turn: Turn, request: Reschedule, memory: Memory) -> Call | None:
    return _update(turn, memory, snooze=request.when or "1 hour")


def _silence(turn: Turn, request: Reschedule, memory: Memory) -> Call | None:
    return _update(turn, memory, end="now") if memory.repeats else _update(turn, memory, status="done")


def _remind(turn: Turn, request: Reschedule, memory: Memory) -> Call | None:
    if not (occurrence := recurring.coming(memory, turn.now)):
        return None
    if (notice := read_notice(request.text)) and request.task:
        due = starts_at(occurrence, turn.context.zone) - timedelta(minutes=notice.minutes)
        is_timed = precision(occurrence) == "time" and notice.minutes < 24 * 60
        fact = turn.say("planner.errand", task=request.task, what=request.ref.words or memory.text)
        when = due.isoformat() if is_timed else str(due.date())
        return add_memory.call(_thought(turn, memory), fact=fact, kind="todo", date=when, remind="none")
    if notice:
        return _update(turn, memory, remind=request.text[notice.start : notice.end])
    if not read_dates(request.when, turn.now):
        return _update(turn, memory, remind="1 hour" if "T" in (memory.when or "") else "1 day")
    # A moment of its own is a reminder of its own.
    return add_memory.call(_thought(turn, memory), fact=memory.text, kind="todo", date=request.when)


def _update(turn: Turn, memory: Memory, **values: str | None) -> Call:
    return update_memory.call(_thought(turn, memory), id=memory.id, **values)


def _thought(turn: Turn, memory: Memory) -> str:
    return turn.say("planner.changes", id=memory.id)


_CALLS = {
    "move": _move,
    "cancel": _cancel,
    "end": _end,
    "snooze": _snooze,
    "silence": _silence,
    "remind": _remind,
}
"""For each operation, the call that makes its change to a memory, or None if that cannot take it."""
