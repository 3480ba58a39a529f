"""The commands that look after a profile's files: checks, backups, erasure and the list of profiles."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session, session_of
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError

if TYPE_CHECKING:
    from assistant.core.memory import Memory


def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file, or a folder to put it in.")],
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring FILE back. What it displaces is kept as a backup.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the whole profile to one file, even while it is in use."""

    from assistant.operations.upkeep import housekeeping

    session = session_of(context)
    terminal = session.terminal
    copied = (
        housekeeping.restore(session.context, file)
        if restore
        else housekeeping.back_up(session.profile, file)
    )
    if as_json:
        displaced = copied.displaced and str(copied.displaced)
        terminal.json({"file": str(copied.file), "memories": copied.memories, "displaced": displaced})
        return
    terminal.tell(
        "upkeep.restored" if restore else "upkeep.backed_up", path=copied.file, count=copied.memories
    )
    if copied.displaced:
        terminal.tell("upkeep.displaced", path=copied.displaced)


def profiles(context: typer.Context, as_json: AsJson = False) -> None:
    """List the profiles. A new one is made by using its name with --profile."""
    from assistant.operations.upkeep import housekeeping

    session = session_of(context)
    terminal, found = session.terminal, housekeeping.profiles(session.settings)
    if as_json:
        terminal.json_array(found)
        return
    terminal.table(
        ["memory.profile", "upkeep.in_use", "upkeep.folder"],
        ([entry["name"], "*" if entry["current"] else "", entry["folder"]] for entry in found),
    )


def purge_memories(session: Session, ids: list[int], yes: bool, as_json: bool) -> None:
    from assistant.operations.upkeep.housekeeping import purge

    terminal = session.terminal

    def agrees(memories: "list[Memory]") -> bool:
        if yes:
            return True
        if not terminal.interactive:
            raise InputError("upkeep.needs_yes")
        for memory in memories:
            terminal.aside(session.wording.brief(memory), "")
        return terminal.confirm(terminal.say("upkeep.sure", count=len(memories)))

    purged = purge(session.profile, ids, agrees)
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


def doctor(
    context: typer.Context,
    fix: Annotated[bool, typer.Option("--fix", help="Rebuild the index and embed what is pending.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the record, the index, the embedder, the model and the weather service."""
    from assistant.operations.upkeep.housekeeping import examine

    session = session_of(context)
    terminal, checks = session.terminal, []
    for finding in examine(session.context, fix):
        detail = finding.detail.say(terminal.lang)
        checks.append({"part": finding.part, "ok": finding.ok, "detail": detail})
        if not as_json:
            line = terminal.say(
                "doctor.fine" if finding.ok else "doctor.wrong",
                part=Phrase(f"doctor.part_{finding.part}"),
                detail=detail,
            )
            terminal.print(line, "" if finding.ok else "red")
    is_well = all(check["ok"] for check in checks)
    if as_json:
        terminal.json({"ok": is_well, "checks": checks})
    if not is_well:
        raise typer.Exit(1)
