"""The `conversations`, `logs` and `usage` commands."""

import json
from typing import Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.text import shortened

ROWS_IN_A_TABLE = 20
Limit = Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="How many of the latest.")]


def _minute(moment: str) -> str:
    return moment[:16].replace("T", " ")


def conversations(session: Session, limit: Limit = None, as_json: AsJson = False) -> None:
    """List conversations, for `chat --conversation ID`."""
    from assistant.operations.conversations import listed

    terminal = session.terminal
    if as_json:
        terminal.json_array(listed(session.profile, limit))
    elif found := list(listed(session.profile, limit or ROWS_IN_A_TABLE)):
        rows = [(c["id"], _minute(c["last_at"]), c["turns"], shortened(c["title"], 80)) for c in found]
        terminal.table(["memory.id", "chat.last_at", "chat.turns", "chat.title"], rows)
    else:
        terminal.tell("chat.no_conversations")


def logs(
    session: Session,
    conversation: Annotated[int | None, typer.Option(metavar="ID", help="Only this conversation.")] = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """Show the agent's steps, each with its time and tokens."""
    from assistant.operations.conversations import logged_steps

    terminal = session.terminal
    steps = logged_steps(session.profile, conversation, limit or (None if as_json else ROWS_IN_A_TABLE))
    if as_json:
        terminal.json_array(steps)
    elif steps:
        rows = [
            (
                step["conversation"],
                _minute(step["at"]),
                f"{step['tool']} {shortened(json.dumps(step['input'], ensure_ascii=False), 100)}\n"
                f"→ {shortened(step['output'], 100)}",
                f"{step['seconds']:.2f}",
                step["input_tokens"] + step["output_tokens"] or "",
            )
            for step in steps
        ]
        terminal.table(["memory.id", "chat.at", "chat.step", "chat.seconds", "chat.tokens"], rows)
    else:
        terminal.tell("chat.no_logs")


def usage(session: Session, as_json: AsJson = False) -> None:
    """Total the tokens by day and model, with their cost where `prices` is set."""
    from assistant.operations import conversations

    terminal, totals = session.terminal, conversations.usage(session.profile)
    if as_json:
        terminal.json_array(totals)
    elif totals:
        counts = ("model_calls", "input_tokens", "output_tokens")
        costs = [total["cost"] for total in totals if total["cost"] is not None]
        overall = {name: sum(total[name] for total in totals) for name in counts}
        overall |= {"day": terminal.say("chat.total"), "model": "", "cost": sum(costs) if costs else None}
        rows = []
        for total in (*totals, overall):
            cost = "" if total["cost"] is None else f"{total['cost']:.4f}"
            rows.append((total["day"], total["model"], *(f"{total[name]:,}" for name in counts), cost))
        terminal.table(
            ["chat.day", "chat.model_name", *(f"chat.{name}" for name in counts), "chat.cost"], rows
        )
    else:
        terminal.tell("chat.no_usage")
