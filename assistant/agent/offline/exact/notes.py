"""A note that is asked for by its name is shown whole."""

from assistant.agent.turn import Turn
from assistant.core.steps import Plan
from assistant.operations.recall.tools import read
from assistant.understand import templates
from assistant.understand.intents import Request


def handle(turn: Turn, request: Request) -> Plan | None:
    if turn.mode != "offline":  # A model has `read`, and may have been asked for more than the text.
        return None
    for phrasing in ("called", "shown"):
        for slots in templates.matches(f"notes.{phrasing}", request.said):
            from assistant.operations import notes

            if len(found := notes.named(turn.profile, slots["name"], loosely=phrasing == "called")) == 1:
                return _show(turn, found[0])
    return None


def _show(turn: Turn, memory_id: int) -> Plan:
    [result] = yield [read.call(turn.say("notes.showing"), ref=f"#{memory_id}")]
    text = turn.quoting(result)
    return f"{text}\n{turn.say('search.say_more')}" if result.more else text
