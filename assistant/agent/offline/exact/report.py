"""A request for a report."""

from assistant.agent.turn import Turn
from assistant.core.steps import Plan
from assistant.understand import templates
from assistant.understand.intents import Request


def handle(turn: Turn, request: Request) -> Plan | None:
    slots = templates.match("reports.request", request.text)
    return _report(turn, slots["topic"], turn.mode == "model") if slots else None


def _report(turn: Turn, topic: str, has_a_model: bool) -> Plan:
    from assistant.agent.report import write_report
    from assistant.remote.llm.providers import chosen_model

    yield from ()  # Its researchers run plans of their own.
    model = chosen_model(turn.profile.settings) if has_a_model else None
    report = write_report(turn.profile, topic, model, turn.usage)
    turn.cited += report.cited
    turn.also_seen += report.seen
    return report.text
