"""The `agenda` and `done` commands."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.dates import describe_period

if TYPE_CHECKING:
    from assistant.core.agenda import Agenda


def agenda(
    session: Session,
    start: Annotated[str | None, typer.Option("--from", metavar="DATE", help="Default: today.")] = None,
    days: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: 7; with --ics, everything to come.")
    ] = None,
    ics: Annotated[bool, typer.Option("--ics", help="Print a calendar file with alarms.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what is due, in order."""
    from assistant.operations.agenda.scheduling import calendar, due_from

    if ics:
        sys.stdout.buffer.write(calendar(session.profile, start, days))
        return
    found = due_from(session.profile, start, days)
    if as_json:
        session.terminal.json_array(found.due)
    else:
        _draw(session, found)


def _draw(session: Session, found: "Agenda") -> None:
    terminal, period = session.terminal, describe_period(found.period, session.terminal.lang)
    if not found.due:
        terminal.tell("agenda.nothing_due", period=period)
    for name, memories in found.sections():
        if name != "due":
            terminal.print("")
        rows = [(m.id, session.wording.occurrence(m), session.views.cell(m)) for m in memories]
        title = terminal.say(f"agenda.{name}", period=period)
        terminal.table(["memory.id", "memory.when", "memory.text"], rows, title)


def done(
    session: Session,
    what: Annotated[str, typer.Argument(metavar="ID", help="The item's number, or words that name it.")],
    on: Annotated[str | None, typer.Option(metavar="DATE", help="Which occurrence, if it repeats.")] = None,
    as_json: AsJson = False,
) -> None:
    """Mark something done. A recurring item is done for one occurrence."""
    from assistant.operations.agenda.recurring import day_named
    from assistant.operations.agenda.scheduling import mark_done, named

    day = day_named(on, session.context.now())
    memory, occurrence = mark_done(session.profile, named(session.profile, what), day)
    if as_json:
        session.terminal.json(memory)
    else:
        session.terminal.print(session.wording.done(memory, occurrence))
