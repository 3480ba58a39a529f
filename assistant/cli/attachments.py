"""Attachments at the terminal: the files that the user names, and the entries that they propose."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import Session
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.memory import Memory

if TYPE_CHECKING:
    from assistant.files.attachments import Upload

Attach = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="A photo or PDF to keep with it; may be repeated.")
]
# A terminal quotes a file that is dropped on it, or escapes its spaces.
_NAMED = re.compile(r"""(?s)(?:"([^"]+)"|'([^']+)'|((?:\\ |\S)+))\s*(.*)""")


def file_and_text(line: str) -> tuple[Path, str]:
    if not (found := _NAMED.fullmatch(line)):
        raise InputError("attachments.which_file")
    return Path(found[1] or found[2] or re.sub(r"\\([ ()&'])", r"\1", found[3])), found[4]


def _own(session: Session, path: Path) -> Path:
    """A server's files are not its commands', and it does not know their current folder."""
    path = path.expanduser()
    if session.sender and not (session.sender.is_local and path.is_absolute()):
        raise InputError("attachments.not_here")
    return path


def uploads(session: Session, paths: Sequence[Path]) -> "list[Upload]":
    if not paths:
        return []
    from assistant.files.attachments import from_paths

    return from_paths([_own(session, path) for path in paths])


def save_to(session: Session, memory: Memory, folder: Path) -> None:
    from assistant.operations.attachments import keeping

    folder = _own(session, folder)
    if not memory.attachments:
        raise InputError("attachments.none", id=memory.id)
    for path in keeping.save_to(session.profile, memory, folder):
        session.terminal.inform(Phrase("attachments.written", path=path))


def read_and_propose(session: Session, memory: Memory) -> None:
    """It follows the reply, so Ctrl-C loses nothing."""
    from assistant.operations.attachments import keeping

    propose(session, keeping.read(session.profile, memory.id, is_awaited=False), session.terminal.interactive)


def propose(session: Session, memory: Memory, may_ask: bool) -> None:
    if not memory.attachments:
        return
    from assistant.operations.attachments import keeping

    if (proposal := keeping.proposal(session.profile, memory)) is None:
        return
    if not may_ask:
        session.terminal.tell("attachments.to_accept", question=proposal.question, id=memory.id)
    elif session.terminal.confirm(proposal.question):
        memory = keeping.accept(session.profile, memory.id)
        session.terminal.tell("memory.saved", memory=session.wording.brief(memory))
        session.warn_if_nothing_rings([memory])
