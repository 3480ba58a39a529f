"""The plan when there is no model: it quotes memories, invents nothing, and asks when it cannot tell."""

from assistant.agent import pending
from assistant.agent.offline import doubts
from assistant.agent.offline.answers import Answers
from assistant.agent.offline.changes import Changes
from assistant.agent.offline.exact import (
    amounts,
    changes,
    daily,
    lists,
    notes,
    pages,
    people,
    reminders,
    report,
    time,
    to_dos,
)
from assistant.agent.turn import Turn
from assistant.core.catalogue import Phrase
from assistant.core.steps import Call, Plan
from assistant.operations.memories.tools import add_memory, undo
from assistant.operations.recall.trips import is_known
from assistant.operations.utilities.arithmetic import calculate
from assistant.remote.weather import asked_place, destination, find_places
from assistant.understand.arithmetic import find_expression
from assistant.understand.intents import ASKING, Intent, Request, premise
from assistant.understand.overlap import says, share_in, without
from assistant.understand.reader.tagging import units

_HANDLERS = (reminders, daily, pages, report, time, amounts, to_dos, lists, changes, notes, people)
"""In the order that they are tried. Each `handle` gives a plan if it is sure, and otherwise None."""
_PLAIN_QUESTION = {"en": 10, "zh": 18}
"""Words, or characters. A longer question usually has a condition that no handler reads."""


def plan(turn: Turn) -> Plan:
    # A model may have written before it failed. That is reported, and not done again.
    replies = _writes_so_far(turn)
    if not replies and (whole := _for_material(turn) or doubts.take_again(turn) or _for_a_city(turn)):
        return (yield from whole)
    has_written = bool(replies)
    for request in turn.requests:
        if not has_written and (trip := _new_trip_in(turn, request)):
            replies.append((yield from Changes(turn).save(trip)))
        if not has_written or request.intent in ASKING:
            replies.append((yield from exact_plan(turn, request) or _by_intent(turn, request)))
    return "\n".join(filter(None, replies))


def without_the_model(turn: Turn) -> Plan | None:
    """The plan for a message that has one right answer, which a model could only make worse."""
    if turn.material or turn.image or len(turn.requests) > 1:
        return None
    [request] = turn.requests
    if request.intent in ASKING and len(units(request.said)) > _PLAIN_QUESTION[turn.lang]:
        return None
    return _by_intent(turn, request) if request.intent is Intent.undo else exact_plan(turn, request)


def exact_plan(turn: Turn, request: Request) -> Plan | None:
    if request.is_taught:  # The user's word outranks any handler's reading.
        return None
    return next(filter(None, (each.handle(turn, request) for each in _HANDLERS)), None)


def _by_intent(turn: Turn, request: Request) -> Plan:
    if not request.is_taught and (expression := find_expression(request.text)):
        return _run(turn, calculate.call(turn.say("planner.arithmetic"), expression=expression))
    match request.intent:
        case Intent.statement | Intent.todo if request.otherwise:
            return doubts.save_if_wanted(turn, request)
        case Intent.statement | Intent.todo | Intent.cancel:
            return Changes(turn).save(request)
        case Intent.done | Intent.forget:
            return Changes(turn).settle(request)
        case Intent.correction:
            return Changes(turn).correct(request)
        case Intent.undo:
            return _run(turn, undo.call(request.reason.say(turn.lang)))
        case Intent.question | Intent.weather | Intent.agenda | Intent.unclear:
            return Answers(turn).answer(request)
        case Intent.task:
            return turn.reply("intents.cannot")
    return turn.reply(f"planner.{request.intent}")


def _writes_so_far(turn: Turn) -> list[str]:
    """A save that only merged into one of this turn's is no news."""
    notices: list[str] = []
    written: set[int] = set()
    for step in turn.steps:
        ids = {memory.id for memory in step.result.written}
        if ids and not (step.call.tool == add_memory.name and ids <= written):
            notices.append(step.result.text)
        written |= ids
    return notices


def _new_trip_in(turn: Turn, request: Request) -> Request | None:
    """The trip that a question about packing tells of in passing, unless it is known already."""
    told = premise(request) if request.about_packing else None
    if told is None or not destination(told.text):
        return None
    return None if is_known(turn.profile.store, told.text, turn.context.zone) else told


def _for_material(turn: Turn) -> Plan | None:
    """Piped text can be saved, if the user's own words ask for that. It is never read as a request."""
    if not (turn.image or turn.material):
        return None
    if turn.image or not says("asks_to_keep", turn.message):
        turn.status = "stopped"
        return turn.reply("planner.task")
    return Changes(turn).save(Request(Intent.statement, turn.material, Phrase("planner.keep_input")))


def _for_a_city(turn: Turn) -> Plan | None:
    """The plan for a message that names the home city which the last turn asked for."""
    asked, text = pending.awaited(turn), turn.requests[0].text
    if asked is None or (asked.options and turn.previous.focus.topic != "weather") or len(turn.requests) > 1:
        return None
    place = asked_place(text) or next(iter(find_places(text)), None)
    return (
        Answers(turn).at_home(place) if place and share_in(without("i_am_in", text), place) >= 0.5 else None
    )


def _run(turn: Turn, call: Call) -> Plan:
    [result] = yield [call]
    return turn.outcome(result)
