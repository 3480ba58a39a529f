"""The `totals` command."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from assistant.cli.session import AsJson, Session

if TYPE_CHECKING:
    from assistant.operations.money.figures import Direction, Totals

LONGEST_BAR = 30


def totals(
    session: Session,
    topic: Annotated[
        str | None,
        typer.Argument(
            metavar="[TOPIC]", help="Such as food, income, loans or weight. Default: all spending."
        ),
    ] = None,
    person: Annotated[
        str | None,
        typer.Option(
            "--with", metavar="PERSON", help="The balance of loans with them, or else what went each way."
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this day on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Up to this day.")] = None,
    tax_year: Annotated[
        str | None, typer.Option(metavar="YEAR", help="this, last, or the year in which it starts.")
    ] = None,
    tag: Annotated[
        str | None, typer.Option("--tag", metavar="TAG", help="Only entries with this tag.")
    ] = None,
    net: Annotated[bool, typer.Option("--net", help="Income less spending.")] = False,
    by: Annotated[Literal["month", "topic", "tag"] | None, typer.Option(help="Draw a bar for each.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add up spending, income, loans or what you did."""
    from assistant.operations.money import accounts
    from assistant.operations.money.queries import query_of
    from assistant.operations.money.wording import headline, told

    profile = session.profile
    flow: Direction | None = "net" if net else None
    query = query_of(profile.context, topic, person, since, until, tax_year, tag, flow=flow, by=by)
    found = accounts.total(profile, query)
    if as_json:
        session.terminal.json(accounts.total_card(profile, found))
    elif found.query.by and found.groups:
        session.terminal.print("\n".join(headline(found, session.wording)), "bold")
        _draw(session, found)
    else:
        session.terminal.print(told(found, session.wording))


def _draw(session: Session, found: "Totals") -> None:
    """Each unit has a scale of its own. A sum below zero is drawn hollow."""
    from assistant.operations.money.wording import written

    terminal, rows = session.terminal, []
    longest = max(5, min(LONGEST_BAR, terminal.out.width - 40))
    for unit in dict.fromkeys(figure.unit for each in found.groups.values() for figure in each):
        values = [(name, f.value) for name, each in found.groups.items() for f in each if f.unit == unit]
        largest = max(abs(value) for _, value in values) or 1
        for name, value in values:
            bar = ("█" if value > 0 else "░") * max(value != 0, round(longest * abs(value) / largest))
            rows.append((name or terminal.say("totals.other"), written(value, unit, terminal.lang), bar))
    terminal.table([f"totals.{found.query.by}", "totals.amount", "totals.bar"], rows)
    if found.unread:
        terminal.aside("\n".join([terminal.say("totals.unread"), *map(session.wording.brief, found.unread)]))
