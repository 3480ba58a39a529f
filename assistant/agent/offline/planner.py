"""The plan when there is no model: each typed request goes to the module that carries it out."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from assistant.agent import attaching, pending
from assistant.agent.offline import answers, changes, commands, lists, money, plans, saving, time
from assistant.agent.turn import Turn
from assistant.core import requests
from assistant.core.requests import Request
from assistant.core.steps import Plan
from assistant.operations.memories.tools import add_memory
from assistant.remote.weather import asked_place, find_places
from assistant.understand.overlap import says, share_in, without

_PLANS: dict[type[Request], Callable[[Turn, Any], Plan]] = {
    requests.Save: saving.save,
    requests.AddTasks: saving.add_tasks,
    requests.Complete: lists.complete,
    requests.ChangeList: lists.change,
    requests.ShowList: lists.show,
    requests.Reschedule: plans.reschedule,
    requests.Revise: changes.revise,
    requests.Forget: changes.forget,
    requests.MarkPrivate: changes.mark_private,
    requests.Repay: money.repay,
    requests.AskTotal: money.total,
    requests.AskTime: time.work_out,
    requests.Question: answers.answer,
    Request: commands.obey,
}


def plan(turn: Turn) -> Plan:
    # A model may have written before it failed. That is reported, and not done again.
    replies = _writes_so_far(turn)
    if not replies and (whole := _for_material(turn) or _for_a_city(turn)):
        return (yield from whole)
    has_written = bool(replies)
    for request in turn.requests:
        if not has_written or isinstance(request, requests.Question):
            replies.append((yield from carry_out(turn, request)))
    return "\n".join(filter(None, replies))


def carry_out(turn: Turn, request: Request) -> Plan:
    """Whatever comes of a request, the news in it is kept."""
    steps_before = len(turn.steps)
    turn.caller = replace(turn.caller, message=request.text)
    if isinstance(request, requests.Telling) and (found := (yield from answers.if_searched(turn, request))):
        return found
    reply = yield from _PLANS[type(request)](turn, request)
    results = [step.result for step in turn.steps[steps_before:]]
    is_settled = any(result.written or result.pending or result.declined for result in results)
    is_a_change = isinstance(request, requests.Telling) and not isinstance(
        request, requests.Save | requests.AddTasks
    )
    if (
        is_settled
        or not (is_a_change and saving.holds_news(request))
        or turn.profile.settings.writes == "deny"
    ):
        return reply
    turn.status = "ok"
    return "\n".join(filter(None, [reply, (yield from saving.keep(turn, request, dated=False))]))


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


def _for_material(turn: Turn) -> Plan | None:
    """Piped text can be saved, if the user's own words ask for that. It is never read as a request."""
    if turn.image:
        return attaching.plan(turn)
    if not turn.material:
        return None
    if not says("asks_to_keep", turn.message):
        turn.status = "stopped"
        return turn.reply("planner.task")
    return turn.run(add_memory.call(turn.say("planner.keep_input"), fact=turn.material))


def _for_a_city(turn: Turn) -> Plan | None:
    """The plan for a message that names the home city which the last turn asked for, and nothing more."""
    asked, text = pending.awaited(turn), turn.message
    if asked is None or (asked.options and turn.previous.focus.topic != "weather") or len(turn.requests) > 1:
        return None
    named = without("i_am_in", text)
    is_bare = len(named.split()) < 4 and turn.requests[0].operation not in (
        "todo",
        "event",
        "list_add",
        "done",
    )
    place = next(iter(find_places(text)), None) or (asked_place(text) if is_bare else None)
    return answers.at_home(turn, place) if place and share_in(named, place) >= 0.5 else None
