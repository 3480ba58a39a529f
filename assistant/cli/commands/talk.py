"""The `ask` and `chat` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.attachments import Attach
from assistant.cli.session import AsJson, Session

Continue = Annotated[bool, typer.Option("--continue", "-c", help="Continue the latest conversation.")]
ConversationId = Annotated[
    int | None, typer.Option("--conversation", metavar="ID", help="Continue this one.")
]
Model = Annotated[str | None, typer.Option(metavar="PROVIDER:MODEL", help="The model for this run.")]
Offline = Annotated[bool, typer.Option("--offline", help="Use no model.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show the whole trace, even into a pipe.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no trace.")]


def ask(
    session: Session,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to save or ask.")],
    resume: Continue = False,
    conversation: ConversationId = None,
    image: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Like --attach, and a vision model sees it."),
    ] = None,
    attach: Attach = None,
    model: Model = None,
    offline: Offline = False,
    verbose: Verbose = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
) -> None:
    """Say one thing and get the answer. Piped input is material to work on."""
    from assistant.cli.dialogue import Dialogue, TalkOptions, piped_material

    dialogue = Dialogue(session, TalkOptions(resume, conversation, model, offline, verbose, quiet, as_json))
    files = [*(attach or ()), *([image] if image else ())]
    turn = dialogue.exchange(" ".join(text), piped_material(dialogue.terminal), files, may_show=bool(image))
    raise typer.Exit(0 if turn.status == "ok" else 1)


def chat(
    session: Session,
    resume: Continue = False,
    conversation: ConversationId = None,
    model: Model = None,
    offline: Offline = False,
    verbose: Verbose = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
) -> None:
    """Talk with the assistant. Without a terminal, reads one message a line."""
    from assistant.cli.chat import Chat
    from assistant.cli.dialogue import Dialogue, TalkOptions

    dialogue = Dialogue(session, TalkOptions(resume, conversation, model, offline, verbose, quiet, as_json))
    if dialogue.session.chat is not None:
        Chat(dialogue).one_step(dialogue.session.chat)
    elif sys.stdin.isatty() and not dialogue.session.sender:
        Chat(dialogue).at_the_prompt()
    elif not Chat(dialogue).from_lines():
        raise typer.Exit(1)
