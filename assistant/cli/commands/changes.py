"""The `changes` command."""

from itertools import islice
from typing import Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase

MOST_SHOWN = 20


def changes(
    session: Session,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help=f"From this day on. Default: the last {MOST_SHOWN}.")
    ] = None,
    revert: Annotated[int | None, typer.Option(metavar="ID", help="Take back this change alone.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what was changed in saved memories, newest first, or take one change back."""
    from assistant.operations.history import changes as service
    from assistant.render.cards import change_card

    terminal, wording = session.terminal, session.wording
    if revert is not None:
        memories = service.revert(session.profile, revert)
        if as_json:
            return terminal.json_array(memories)
        return terminal.print(service.told_back(memories, wording))
    found = service.listed(session.profile, since)
    if as_json:
        return terminal.json_array(change_card(change, wording).as_json() for change in found)
    told = [service.told(change, wording) for change in islice(found, None if since else MOST_SHOWN)]
    if not told:
        return terminal.tell("changes.none")
    terminal.print("\n".join(told))
    return terminal.inform(Phrase("changes.how_to_revert"))
