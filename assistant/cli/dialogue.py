"""What `ask` and `chat` share: one message in, one reply drawn."""

import sys
from dataclasses import dataclass
from typing import Any

import typer

from assistant.agent.assistant import MAX_MATERIAL, MAX_MESSAGE, Assistant
from assistant.agent.conversations import Conversation
from assistant.agent.turn import Turn
from assistant.cli.session import Session
from assistant.cli.trace import Detail, Trace
from assistant.errors import InputError
from assistant.providers import chosen_model
from assistant.text import decode


@dataclass(frozen=True)
class Options:
    resume: bool
    conversation: int | None
    model: str | None
    offline: bool
    verbose: bool
    quiet: bool
    as_json: bool


class Dialogue:
    def __init__(self, session: Session, options: Options) -> None:
        session.flags["model"] = options.model
        self.session, self.options, self.terminal = session, options, session.terminal
        if options.resume and options.conversation is not None:
            raise typer.BadParameter(self.terminal.say("chat.both_conversations"))
        if options.offline and options.model:
            raise typer.BadParameter(self.terminal.say("chat.both_modes"))
        model = None if options.offline else chosen_model(session.settings)
        database = session.profile.database
        conversation = (
            Conversation.latest(database) if options.resume else Conversation(database, options.conversation)
        )
        self.assistant = Assistant(session.profile, model, conversation)
        is_watched = self.terminal.err.is_terminal and not options.quiet
        detail: Detail = "whole" if options.verbose else "short" if is_watched else "none"
        self.trace = Trace(self.terminal, detail, can_be_asked=self.terminal.interactive)

    def exchange(self, message: str, material: str = "", image: dict[str, Any] | None = None) -> Turn:
        terminal = self.terminal
        self.session.speak(self.assistant.language_for(message))
        self.session.profile.warm_up()
        with self.trace.following():
            turn = self.assistant.answer(message, self.trace, material, image)
        if self.options.as_json:
            if turn.status == "error":
                terminal.aside(turn.answer, "red")
            terminal.json(turn.as_json())
        else:
            self.trace.reply(turn)
            if not self.options.quiet and turn.status != "error":
                self.trace.footer(turn)
        if turn.mode == "model" and turn.status != "error":
            self.assistant.summarise()
        self.session.profile.back_up_if_due()  # A chat may stay open for days.
        return turn


def piped_material() -> str:
    if sys.stdin.isatty():
        return ""
    most = 4 * MAX_MATERIAL
    data = sys.stdin.buffer.read(most + 1)
    if len(data) > most:
        raise InputError("agent.too_long", message=MAX_MESSAGE, material=MAX_MATERIAL)
    text = decode(data) if data else ""
    if text is None:
        raise InputError("chat.binary_input")
    return text.strip()
