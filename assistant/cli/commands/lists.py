"""The `lists` command."""

from typing import Annotated

import typer

from assistant.cli.session import AsJson, Session


def lists(
    session: Session,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Default: name every list.")] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="ITEM", help="Put an item on the list.")] = None,
    done: Annotated[list[str] | None, typer.Option(metavar="ITEM", help="Tick an item.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="ITEM", help="Take an item off.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take every item off.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show your lists, or show and change one."""
    from assistant.operations.lists import editing as service

    terminal, profile = session.terminal, session.profile
    if name is None and not (add or done or remove or clear):
        found = service.summaries(profile)
        if as_json:
            terminal.json_array(found)
        elif found:
            terminal.table(["lists.name", "lists.open"], [(each["name"], each["open"]) for each in found])
        else:
            terminal.tell("lists.none")
        return
    name = service.named(profile, name or "")
    listing = service.edit(profile, name, add or (), done or (), remove or (), clear)
    if as_json:
        terminal.json_array(listing.memories)
        return
    for change, texts in listing.changes.items():
        terminal.aside(terminal.say(f"lists.{change}", items=terminal.say("lists.comma").join(texts)))
    if listing.open:
        title = terminal.say("lists.heading", name=name, count=len(listing.open))
        terminal.table(["memory.id", "lists.item"], [(i.memory.id, i.text) for i in listing.open], title)
    else:
        terminal.tell("lists.empty", name=name)
