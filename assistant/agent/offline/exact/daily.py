"""Requests for the brief or a review."""

from assistant.agent.turn import Turn
from assistant.core.steps import Call, Plan
from assistant.operations.daily.tools import brief, review
from assistant.understand import templates
from assistant.understand.dates import read_hours, read_period
from assistant.understand.intents import Request


def handle(turn: Turn, request: Request) -> Plan | None:
    thought = turn.say("daily.thought")
    if templates.says("brief.asked", request.said):
        return _give(turn, brief.call(thought))
    for slots in templates.matches("brief.review", request.said):
        days = slots.get("days")
        if days is None or templates.says("brief.own_week", days):
            return _give(turn, review.call(thought))
        reading = read_period(days, turn.now)
        # "Review next Friday" is an appointment.
        if (
            reading
            and reading.end - reading.start == len(days)
            and reading.period.first <= turn.now.date()
            and not read_hours(days)
        ):
            return _give(turn, review.call(thought, since=days, until=days))
    return None


def _give(turn: Turn, call: Call) -> Plan:
    [result] = yield [call]
    return turn.quoting(result)
