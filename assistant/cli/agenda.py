"""The `agenda` and `done` commands."""

import sys
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session, session_of
from assistant.errors import InputError
from assistant.memory.model import Filters, Kind
from assistant.when import Period, describe_period, parse_period

if TYPE_CHECKING:
    from assistant.memory.agenda import Agenda


def agenda(
    context: typer.Context,
    start: Annotated[str | None, typer.Option("--from", metavar="DATE", help="Default: today.")] = None,
    days: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: 7; with --ics, everything to come.")
    ] = None,
    ics: Annotated[bool, typer.Option("--ics", help="Print a calendar file with alarms.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what is due, in order."""
    from assistant.memory import agenda as due

    session = session_of(context)
    store = session.profile.store
    period = due.period_asked(start, days, store.clock())
    if ics:
        sys.stdout.buffer.write(due.as_calendar(store, period if days else Period(period.first, date.max)))
        return
    if period.first == period.last and not days:  # --from names where the week starts.
        period = due.days_from(period.first, due.DEFAULT_DAYS)
    found = due.agenda(store, period)
    if as_json:
        session.terminal.json_array(memory.as_json() for memory in found.due)
    else:
        _draw(session, found)


def _draw(session: Session, found: "Agenda") -> None:
    terminal, period = session.terminal, describe_period(found.period, session.settings.lang)
    if not found.due:
        terminal.tell("agenda.nothing_due", period=period)
    for name, memories in found.sections():
        if name != "due":
            terminal.print("")
        rows = [(m.id, session.wording.occurrence(m), session.views.cell(m)) for m in memories]
        title = terminal.say(f"agenda.{name}", period=period)
        terminal.table(["memory.id", "memory.when", "memory.text"], rows, title)


def done(
    context: typer.Context,
    what: Annotated[str, typer.Argument(metavar="ID", help="The item's number, or words that name it.")],
    on: Annotated[str | None, typer.Option(metavar="DATE", help="Which occurrence, if it repeats.")] = None,
    as_json: AsJson = False,
) -> None:
    """Mark something done. A recurring item is done for one occurrence."""
    from assistant.memory.agenda import mark_done

    session = session_of(context)
    store = session.profile.store
    number = what.strip().removeprefix("#")
    memory_id = int(number) if number.isdecimal() else _named(session, what)
    memory, occurrence = mark_done(store, memory_id, parse_period(on, store.clock()).first if on else None)
    if as_json:
        session.terminal.json(memory.as_json())
    else:
        session.terminal.print(session.wording.done(memory, occurrence))


def _named(session: Session, words: str) -> int:
    from assistant.memory.answers.recall import meant

    candidates = meant(session.profile, words, Filters(kinds=(Kind.TODO, Kind.EVENT)))
    if not candidates:
        raise InputError("agenda.no_such_item", words=words)
    if len(candidates) > 1:
        raise InputError("agenda.which_item", items="\n".join(map(session.wording.brief, candidates)))
    return candidates[0].id
