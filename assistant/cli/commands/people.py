"""The `people` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session

if TYPE_CHECKING:
    from assistant.operations.people.records import PersonRecord


def people(
    session: Session,
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help='A name, a nickname or a relation, such as "my sister".'),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the people you have spoken of, or show all about one."""
    from assistant.operations.people.directory import card, everybody
    from assistant.operations.people.records import person_card
    from assistant.operations.people.wording import roles

    terminal = session.terminal
    if name is not None:
        found = card(session.profile, name)
        return terminal.json(person_card(found, session.wording)) if as_json else _draw(session, found)
    entries = everybody(session.profile)
    if as_json:
        return terminal.json_array(entries)
    if not entries:
        return terminal.tell("people.nobody")
    rows = [(" / ".join([e.name, *e.aliases]), roles(e.roles, terminal.lang), e.count) for e in entries]
    return terminal.table(["people.name", "people.who", "people.count"], rows)


def _draw(session: Session, card: "PersonRecord") -> None:
    from assistant.operations.people.records import MOST_SHOWN

    terminal = session.terminal
    terminal.print(card.heading(terminal.lang), "bold")
    session.views.pairs(dict(card.values(terminal.lang)))
    terminal.print("")
    session.views.listing([*card.memories[:MOST_SHOWN], *card.links])
    if (more := len(card.memories) - MOST_SHOWN) > 0:
        terminal.tell("people.more_memories", count=more)
