"""The one way to ask the user: at once where somebody can answer, and otherwise by their next message."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any

from assistant.agent.turn import Turn
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.core.requests import Request
from assistant.core.steps import Call, Option, Pending, Plan, Result
from assistant.operations.tool import Caller, Tool
from assistant.operations.weather.forecasts import keep_home_city
from assistant.understand.overlap import position_named, share_in

LIFETIME = timedelta(hours=1)
"""After this, a "yes" is more likely meant for something else."""
LONGEST_CHOICE = 20


def perform(turn: Turn, tool: Tool[Any, Any], call: Call, is_doubtful: bool) -> Result[Any]:
    """Runs a call, asking the user first if it needs that."""
    result, context = tool.run(turn.caller, call, is_doubtful), turn.context
    if not (pending := result.pending):
        return result
    if not context.audience.can_be_asked:
        turn.focus.pending = pending
        return result
    if pending.options:
        if context.audience.confirm(pending.question):
            return tool.run(turn.caller, pending.options[0].calls[0])
        return Result(turn.say("agent.declined"), failed=True, declined=True)
    if not (city := context.audience.ask(pending.question)):
        return result
    try:
        keep_home_city(context, city)
    except InputError as error:
        return Result(error.phrase.say(turn.lang), failed=True)
    return tool.run(turn.caller, replace(call, input=call.input | {"city": city}))


def offer(turn: Turn, question: str, calls: list[Call], otherwise: str) -> Plan:
    """Makes the calls on a yes. `otherwise` is the reply if that has to wait for the next message."""
    option, audience = Option([replace(call, approved=True) for call in calls]), turn.context.audience
    if not audience.can_be_asked:
        turn.focus.pending = Pending(question, [option])
        return otherwise
    return (yield from _carry_out(turn, option)) if audience.confirm(question) else ""


def choose(turn: Turn, calls: dict[Memory, list[Call]]) -> Plan:
    """Makes the calls for the one memory that is meant. It never guesses among several."""
    if len(calls) == 1:
        return "\n".join(map(turn.outcome, (yield next(iter(calls.values())))))
    turn.also_seen += calls
    question = turn.say("planner.which_one", items="\n".join(f"- {turn.wording.brief(m)}" for m in calls))
    turn.focus.pending = Pending(question, [Option(each, memory.id) for memory, each in calls.items()])
    return question


def awaited(turn: Turn) -> Pending | None:
    """What the last turn of this conversation asked, unless that has expired."""
    return turn.previous.focus.pending if turn.now - turn.previous.at <= LIFETIME else None


def answer(turn: Turn) -> Plan | None:
    """The plan for a message that answers a pending yes or choice, or None if it does not."""
    pending, request = awaited(turn), turn.requests[0]
    if not (pending and pending.options) or len(turn.requests) > 1 or turn.material:
        return None
    if request.operation == "no":
        return turn.reply("planner.left_as_is")
    chosen = _chosen(turn.caller, request, pending.options)
    return _carry_out(turn, chosen) if chosen else None


def _carry_out(turn: Turn, option: Option) -> Plan:
    results = yield [replace(call, thought=turn.say("planner.confirmed")) for call in option.calls]
    return "\n".join(map(turn.outcome, results))


def _chosen(caller: Caller, request: Request, options: list[Option]) -> Option | None:
    text, by_id = request.text, {option.memory_id: option for option in options if option.memory_id}
    if request.operation == "yes":
        return options[0] if len(options) == 1 else None
    if len(text) > LONGEST_CHOICE or not by_id:
        return None
    position = position_named(text)
    if position is not None and not text.endswith(("?", "？")):
        return options[position] if position < len(options) else None
    if number := re.fullmatch(r"\W*(\d{1,18})\W*", text):
        return by_id.get(int(number[1]))
    named = [memory.id for memory in caller.profile.store.many(by_id) if share_in(text, memory.text) > 0.6]
    return by_id[named[0]] if len(named) == 1 < len(options) else None
