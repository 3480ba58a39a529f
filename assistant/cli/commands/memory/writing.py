"""The commands that write memories, and `undo`."""

from typing import Annotated

import typer

from assistant.cli import attachments
from assistant.cli.session import AsJson, MemoryId, Session
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.memory import Kind, Memory

Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="T", help="A tag; may be repeated.")]
KindOf = Annotated[
    Kind | None, typer.Option(case_sensitive=False, help="Default: event if dated, else fact.")
]
When = Annotated[str | None, typer.Option(metavar="TEXT", help="The date, in place of any in the text.")]
Importance = Annotated[int | None, typer.Option(min=1, max=5, metavar="1-5", help="Breaks ties in search.")]
Pin = Annotated[bool, typer.Option("--pin", help="Always show it to the model.")]
Replaces = Annotated[int | None, typer.Option(metavar="ID", help="The memory that this one makes outdated.")]
_PRIVATE = "Keep it from models, MCP clients, notifications and the calendar feed."


def add(
    session: Session,
    text: Annotated[str | None, typer.Argument(help="It may be left out with --attach.")] = None,
    attach: attachments.Attach = None,
    tags: Tags = None,
    kind: KindOf = None,
    when: When = None,
    importance: Importance = None,
    pin: Pin = False,
    replaces: Replaces = None,
    private: Annotated[bool, typer.Option("--private", help=_PRIVATE)] = False,
    as_json: AsJson = False,
) -> None:
    """Save a memory."""
    from assistant.operations.memories import saving

    given = saving.Edit(
        when=when, kind=kind, tags=tags, importance=importance, pinned=pin, replaces=replaces, private=private
    )
    if attach:
        from assistant.operations.attachments import keeping

        saved = keeping.add(session.profile, text or "", attachments.uploads(session, attach), given)
    elif text is None:
        raise typer.BadParameter(session.terminal.say("attachments.needs_something"))
    else:
        saved = saving.add(session.profile, text, given)
    _report(session, saved.added.memory, saved.text, as_json)
    if attach and not as_json:
        attachments.read_and_propose(session, saved.added.memory)


def edit(
    session: Session,
    memory_id: MemoryId,
    text: Annotated[str | None, typer.Argument(help="The new text.")] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", metavar="T", help="Replaces the tags.")] = None,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False)] = None,
    when: When = None,
    importance: Importance = None,
    pin: Pin = False,
    replaces: Replaces = None,
    no_date: Annotated[bool, typer.Option("--no-date", help="Remove the date.")] = False,
    unpin: Annotated[bool, typer.Option("--unpin", help="Remove the pin.")] = False,
    skip: Annotated[str | None, typer.Option(metavar="DATE", help="Leave out this occurrence.")] = None,
    end: Annotated[str | None, typer.Option(metavar="DATE", help="Repeat until this day.")] = None,
    remind: Annotated[
        str | None, typer.Option(metavar="BEFORE", help="Ring this long before, such as `3 days`, or `none`.")
    ] = None,
    private: Annotated[bool | None, typer.Option("--private/--no-private", help=_PRIVATE)] = None,
    attach: attachments.Attach = None,
    detach: Annotated[str | None, typer.Option(metavar="NAME", help="Take off this attachment.")] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Make the entry that its receipt or card proposes.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Change a memory, keeping the old version. With only an ID, opens $EDITOR."""
    from assistant.operations.memories import saving

    if (no_date and when is not None) or (pin and unpin):
        raise typer.BadParameter(session.terminal.say("memory.contradictory"))
    given = saving.Edit(
        text=text,
        when=when,
        no_date=no_date,
        tags=tags,
        kind=kind,
        importance=importance,
        pinned=pin if pin or unpin else None,
        replaces=replaces,
        skip=skip,
        end=end,
        remind=remind,
        private=private,
    )
    if given == saving.Edit() and not (attach or detach or accept):
        given = saving.Edit(text=_from_editor(session, saving.editable_text(session.profile, memory_id)))
    if attach or detach or accept:
        from assistant.operations.attachments import keeping

        uploads = attachments.uploads(session, attach or ())
        memory = keeping.edit(session.profile, memory_id, given, uploads, detach, accept)
    else:
        memory = saving.edit(session.profile, memory_id, given)
    lines = [session.terminal.say("memory.edited", memory=session.wording.brief(memory))]
    if memory.private or private is not None:
        lines.append(session.terminal.say("privacy.marked" if memory.private else "privacy.unmarked"))
    _report(session, memory, "\n".join(lines), as_json)
    if attach and not as_json:
        attachments.read_and_propose(session, memory)


def forget(
    session: Session,
    ids: Annotated[list[int], typer.Argument(metavar="ID...")],
    purge: Annotated[bool, typer.Option("--purge", help="Erase it and every copy, for good.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before purging.")] = False,
    as_json: AsJson = False,
) -> None:
    """Set memories aside. `restore` and `undo` bring them back, unless purged."""
    from assistant.operations.memories import saving

    if purge:
        from assistant.cli.commands.upkeep import purge_memories

        purge_memories(session, ids, yes, as_json)
        return

    forgotten = saving.forget(session.profile, ids)
    if as_json:
        session.terminal.json_array(forgotten)
        return
    for memory in forgotten:
        session.terminal.tell("memory.forgot", memory=session.wording.brief(memory))
    session.terminal.inform(Phrase("memory.undo_hint"))


def restore(session: Session, memory_id: MemoryId, as_json: AsJson = False) -> None:
    """Make a forgotten, done or replaced memory active again."""
    from assistant.operations.memories import saving

    memory = saving.restore(session.profile, memory_id)
    sentence = session.terminal.say("memory.restored", memory=session.wording.brief(memory))
    _report(session, memory, sentence, as_json)


def undo(session: Session, as_json: AsJson = False) -> None:
    """Take back the last change, yours or the agent's."""
    from assistant.operations.memories import saving

    undone = saving.undo(session.profile)
    if as_json:
        session.terminal.json_array(undone.memories)
    else:
        session.terminal.print(session.wording.undone(undone))


def _report(session: Session, memory: Memory, sentence: str, as_json: bool) -> None:
    if as_json:
        session.terminal.json(memory)
    else:
        session.terminal.print(sentence)
    session.warn_if_nothing_rings([memory])


def _from_editor(session: Session, text: str) -> str:
    import os
    import shlex
    import subprocess
    import tempfile
    from pathlib import Path

    from assistant.core.text import decode

    if session.sender:
        raise InputError("serve.no_editor")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not editor and not session.terminal.interactive:
        raise InputError("memory.no_editor")
    command = shlex.split(editor or ("notepad" if os.name == "nt" else "vi"), posix=os.name != "nt")
    with tempfile.TemporaryDirectory(dir=session.settings.profile_folder) as folder:
        path = Path(folder) / "memory.txt"
        path.write_text(text + "\n", encoding="utf-8")
        if subprocess.run([*command, str(path)], check=False).returncode:
            raise InputError("memory.editor_failed")
        return (decode(path.read_bytes()) or "").replace("\r\n", "\n")
