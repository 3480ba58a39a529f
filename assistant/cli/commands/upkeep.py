"""The commands that look after a profile's files: checks, backups, erasure and the list of profiles."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError

if TYPE_CHECKING:
    from assistant.cli.terminal import Terminal


def backup(
    session: Session,
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="A file, or a folder to put it in.")
    ] = None,
    restore: Annotated[
        bool,
        typer.Option(
            "--restore", help="Bring back FILE, or a target's newest copy. What it displaces is kept."
        ),
    ] = False,
    to: Annotated[
        str | None,
        typer.Option(metavar="TARGET", help="Send an encrypted copy to a folder or WebDAV address, daily."),
    ] = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The recovery key. --to makes it if need be.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Send a copy, and delete those that hold purged memories.")
    ] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Send no more encrypted copies.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the whole profile to one file, even while it is in use, or set up encrypted copies elsewhere."""
    from assistant.operations.upkeep import copies

    terminal = session.terminal
    match (file, restore, to, key, replace, stop):
        case (str(source), True, None, _, False, False):
            copied = copies.restore(session.context, _with_password(terminal, source), key)
        case (str(path), False, None, None, False, False) if "://" not in path:
            copied = copies.back_up(session.profile, Path(path))
        case (None, False, str(target), Path() as key_file, False, False):
            copied = copies.set_up(session.profile, _with_password(terminal, target), key_file)
        case (None, False, None, None, True, False):
            copied = copies.replace_erased(session.profile)
        case (None, False, None, None, False, True):
            left = copies.stop(session.profile)
            if as_json:
                return terminal.json({"stopped": left})
            return terminal.tell("copies.stopped", target=left)
        case _:
            raise typer.BadParameter(terminal.say("copies.usage"))
    if as_json:
        displaced = copied.displaced and str(copied.displaced)
        terminal.json({"file": copied.file, "memories": copied.memories, "displaced": displaced})
    else:
        said = "upkeep.restored" if restore else "upkeep.backed_up"
        terminal.tell(said, path=copied.file, count=copied.memories)
        if copied.displaced:
            terminal.tell("upkeep.displaced", path=copied.displaced)
    if to:
        (terminal.aside if as_json else terminal.print)(terminal.say("copies.keep_the_key", key=key), "")
    return None


def _with_password(terminal: "Terminal", address: str) -> str:
    """Asks for it if the address names a user whom netrc lacks. That keeps it out of the shell's history."""
    from urllib.parse import quote, unquote, urlsplit

    from assistant.remote.targets import checked_address, is_webdav, login

    if not (terminal.interactive and is_webdav(address)):
        return address
    parts = urlsplit(checked_address(address))
    if not parts.username or login(address) != (unquote(parts.username), ""):
        return address
    password = terminal.prompt("copies.ask_password", hidden=True)
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=f"{parts.username}:{quote(password, '')}@{host}").geturl()


def profiles(session: Session, as_json: AsJson = False) -> None:
    """List the profiles. A new one is made by using its name with --profile."""
    from assistant.operations.upkeep import stats

    terminal, found = session.terminal, stats.profiles(session.settings)
    if as_json:
        terminal.json_array(found)
        return
    terminal.table(
        ["memory.profile", "upkeep.in_use", "upkeep.folder"],
        ([entry["name"], "*" if entry["current"] else "", entry["folder"]] for entry in found),
    )


def purge_memories(session: Session, ids: list[int], yes: bool, as_json: bool) -> None:
    from assistant.operations.upkeep.copies import replace_erased
    from assistant.operations.upkeep.purge import purge, purgeable

    terminal, store = session.terminal, session.profile.store
    if (memories := purgeable(store, ids)) and not yes:
        if not terminal.interactive:
            raise InputError("upkeep.needs_yes")
        for memory in memories:
            terminal.aside(session.wording.brief(memory), "")
        if not terminal.confirm(terminal.say("upkeep.sure", count=len(memories))):
            raise InputError("upkeep.not_erased")
    purged = purge(store, ids)
    if as_json:
        terminal.json(purged)
    else:
        key = "upkeep.partly_erased" if purged.uncleaned else "upkeep.erased"
        terminal.tell(key, ids=_numbers(purged.ids), turns=purged.turns, backups=purged.backups)
    for key, staying in {"upkeep.linked": purged.linked, "upkeep.others": purged.others}.items():
        if staying:
            terminal.warn(Phrase(key, ids=_numbers(staying)))
    if purged.profiles:
        terminal.warn(Phrase("upkeep.other_profiles", names=", ".join(purged.profiles)))
    for reason in purged.uncleaned.values():
        terminal.warn(reason)
    terminal.warn(Phrase("upkeep.own_copies"))
    if session.settings.chroma_url:
        terminal.warn(Phrase("upkeep.vectors_on_server"))
    for key, names in {"copies.others_may_hold": purged.foreign, "copies.still_hold": purged.copies}.items():
        if names:
            terminal.warn(Phrase(key, target=purged.target, names="\n".join(names)))
    may_ask = terminal.interactive and not yes
    if purged.copies and may_ask and terminal.confirm(terminal.say("copies.replace_them")):
        copied = replace_erased(session.profile)
        terminal.inform(Phrase("upkeep.backed_up", path=copied.file, count=copied.memories))
    elif purged.copies:
        terminal.warn(Phrase("copies.how_to_replace"))
    if purged.uncleaned:
        raise typer.Exit(1)


def _numbers(ids: Iterable[int]) -> str:
    return ", ".join(f"#{number}" for number in ids)


def doctor(
    session: Session,
    fix: Annotated[bool, typer.Option("--fix", help="Rebuild the index and embed what is pending.")] = False,
    redate: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Correct a date that it lists as read otherwise now, or 'all'."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the record, the index, the embedder, the model and the weather service."""
    from assistant.operations.upkeep.health import findings

    terminal, checks = session.terminal, []
    if redate:
        from assistant.operations.agenda.redating import correct

        terminal.inform(correct(session.profile, redate))
    for finding in findings(session.context, fix):
        detail = finding.detail.say(terminal.lang)
        checks.append({"part": finding.part, "ok": finding.ok, "detail": detail})
        if not as_json:
            part = Phrase(f"doctor.part_{finding.part}")
            line = terminal.say("doctor.fine" if finding.ok else "doctor.wrong", part=part, detail=detail)
            terminal.print(line, "" if finding.ok else "red")
    is_well = all(check["ok"] for check in checks)
    if as_json:
        terminal.json({"ok": is_well, "checks": checks})
    if not is_well:
        raise typer.Exit(1)
