"""The commands that look after a profile's files: backups, erasure and the list of profiles."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from assistant.catalogue import Phrase
from assistant.cli.session import AsJson, Session, session_of
from assistant.errors import InputError


def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file, or a folder to put it in.")],
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring FILE back. What it displaces is kept as a backup.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the whole profile to one file, even while it is in use."""
    from assistant.upkeep.restore import back_up
    from assistant.upkeep.restore import restore as restore_from

    session = session_of(context)
    terminal, kept = session.terminal, None
    if restore:
        kept = restore_from(session.settings, file, terminal)
    else:
        file = back_up(session.profile, file)
    count = session.profile.database.value("SELECT count(*) FROM memories")
    if as_json:
        terminal.json({"file": str(file), "memories": count, "displaced": kept and str(kept)})
        return
    terminal.tell("upkeep.restored" if restore else "upkeep.backed_up", path=file, count=count)
    if kept:
        terminal.tell("upkeep.displaced", path=kept)


def profiles(context: typer.Context, as_json: AsJson = False) -> None:
    """List the profiles. A new one is made by using its name with --profile."""
    session = session_of(context)
    settings, terminal = session.settings, session.terminal
    folders = {
        settings.model_copy(update={"profile": name}).profile_folder: name
        for name in sorted({*settings.profile_names(), settings.profile})
    }
    found = [
        {"name": name, "current": folder == settings.profile_folder, "folder": str(folder)}
        for folder, name in folders.items()
    ]
    if as_json:
        terminal.json_array(found)
        return
    terminal.table(
        ["memory.profile", "upkeep.in_use", "upkeep.folder"],
        ([entry["name"], "*" if entry["current"] else "", entry["folder"]] for entry in found),
    )


def purge_memories(session: Session, ids: list[int], yes: bool, as_json: bool) -> None:
    from assistant.upkeep.purge import purge, purgeable

    store, terminal = session.profile.store, session.terminal
    memories = purgeable(store, ids)
    if memories and not yes:
        if not terminal.interactive:
            raise InputError("upkeep.needs_yes")
        for memory in memories:
            terminal.aside(session.wording.brief(memory), "")
        if not terminal.confirm(terminal.say("upkeep.sure", count=len(memories))):
            raise InputError("upkeep.not_erased")
    purged = purge(store, ids)
    if as_json:
        terminal.json(vars(purged) | {"uncleaned": [str(path) for path in purged.uncleaned]})
    else:
        key = "upkeep.partly_erased" if purged.uncleaned else "upkeep.erased"
        terminal.tell(key, ids=_numbers(purged.ids), turns=purged.turns, backups=purged.backups)
    for key, staying in {"upkeep.linked": purged.linked, "upkeep.others": purged.others}.items():
        if staying:
            terminal.warn(Phrase(key, ids=_numbers(staying)))
    for reason in purged.uncleaned.values():
        terminal.warn(reason)
    terminal.warn(Phrase("upkeep.own_copies"))
    if session.settings.chroma_url:
        terminal.warn(Phrase("upkeep.vectors_on_server"))
    if purged.uncleaned:
        raise typer.Exit(1)


def _numbers(ids: Iterable[int]) -> str:
    return ", ".join(f"#{number}" for number in ids)


COMMANDS = {"profiles": profiles, "backup": backup}
