"""What `ask` and `chat` share: one message in, one reply drawn."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import typer

from assistant.agent.assistant import MAX_MATERIAL, MAX_MESSAGE, Assistant, language_for
from assistant.agent.turn import Turn
from assistant.cli.attachments import uploads
from assistant.cli.session import Session
from assistant.cli.streams import piped
from assistant.cli.terminal import Terminal
from assistant.cli.trace import Detail, Trace
from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import decode
from assistant.operations.conversations import resumed
from assistant.profile import Profile


@dataclass(frozen=True)
class TalkOptions:
    resume: bool
    conversation: int | None
    model: str | None
    offline: bool
    verbose: bool
    quiet: bool
    as_json: bool


class Dialogue:
    def __init__(self, session: Session, options: TalkOptions) -> None:
        session.flags["model"] = options.model
        self.session, self.options, self.terminal = session, options, session.terminal
        if options.resume and options.conversation is not None:
            raise typer.BadParameter(self.terminal.say("chat.both_conversations"))
        if options.offline and options.model:
            raise typer.BadParameter(self.terminal.say("chat.both_modes"))
        model = None if options.offline else session.model()
        self.conversation = resumed(session.profile, options.conversation, latest=options.resume)
        self.assistant = Assistant(model)
        if model and session.sender and not session.sender.is_local:
            self.assistant = session.sender.state.assistant(session.settings)
        is_watched = self.terminal.err.is_terminal and not options.quiet
        detail: Detail = "whole" if options.verbose else "short" if is_watched else "none"
        self.trace = Trace(self.terminal, detail)

    def exchange(
        self, message: str, material: str = "", files: Sequence[Path] = (), may_show: bool = False
    ) -> Turn:
        terminal, session = self.terminal, self.session
        session.renew(language_for(self._profile(), message))
        with self.trace.following():
            turn = self.assistant.answer(
                self._profile(), message, material, uploads(session, files), may_show
            )
        self.conversation = turn.conversation.id
        if session.sender:
            session.sender.state.meter.add(**asdict(turn.usage))
        if self.options.as_json:
            self.trace.settle()
            if turn.status == "error":
                terminal.aside(turn.answer, "red")
            terminal.json(turn.as_json())
        else:
            self.trace.reply(turn)
            if not self.options.quiet and turn.status != "error":
                self.trace.footer(turn)
        session.warn_if_nothing_rings(memory for step in turn.steps for memory in step.result.written)
        self.assistant.tidy_up(turn)
        return turn

    def _profile(self) -> Profile:
        context = replace(self.session.context, audience=self.trace, conversation=self.conversation)
        return self.session.profile.within(context)


def piped_material(terminal: Terminal) -> str:
    if sys.stdin.isatty():
        return ""
    most = 4 * MAX_MATERIAL
    data = piped(most, lambda: terminal.inform(Phrase("store.waiting_for_input")))
    if len(data) > most:
        raise InputError("agent.too_long", message=MAX_MESSAGE, material=MAX_MATERIAL)
    text = decode(data) if data else ""
    if text is None:
        raise InputError("chat.binary_input")
    return text.strip()
