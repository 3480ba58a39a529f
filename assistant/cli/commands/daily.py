"""The `brief` and `review` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session

if TYPE_CHECKING:
    from assistant.operations.daily.digest import Digest


def brief(session: Session, as_json: AsJson = False) -> None:
    """Show today: what is due, overdue and near, and the weather."""
    from assistant.operations.daily import brief as service

    _draw(session, service.brief(session.profile), as_json)


def review(
    session: Session,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Default: six days before the last.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Default: today.")] = None,
    as_json: AsJson = False,
) -> None:
    """Look back on a week or any period, with its totals."""
    from assistant.operations.daily import review as service

    digest = service.summarised(session.profile, service.period_of(session.profile, since, until))
    _draw(session, digest, as_json)


def _draw(session: Session, digest: "Digest", as_json: bool) -> None:
    terminal = session.terminal
    if as_json:
        terminal.json(digest)
        return
    terminal.print(digest.title, "bold")
    for heading, lines in digest.parts:
        terminal.print("")
        if heading:
            terminal.print(heading, "bold cyan")
        for line in lines:
            terminal.print(line, "dim" if line == terminal.say("weather.credit") else "")
