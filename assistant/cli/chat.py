"""The chat loop, with its opening and its slash commands."""

import re
import shlex
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from typing import Any

from assistant.agent.assistant import MAX_MESSAGE
from assistant.agent.turn import Turn
from assistant.cli.attachments import file_and_text
from assistant.cli.dialogue import Dialogue
from assistant.cli.streams import lines
from assistant.core.catalogue import Phrase
from assistant.core.errors import AssistantError, InputError, explained
from assistant.core.text import language_of
from assistant.operations.agenda import scheduling
from assistant.operations.conversations import recent_messages
from assistant.operations.weather import forecasts

DAYS_AHEAD = 3
ROWS_AT_OPENING = 8
HISTORY = 1000

_TOP_COMMANDS = (
    *("agenda", "brief", "changes", "done", "lists"),
    *("people", "review", "totals", "undo", "weather"),
)
_MEMORY_COMMANDS = ("list", "search", "show", "history", "edit", "forget", "restore", "stats")
_COMMANDS = {name: [name] for name in _TOP_COMMANDS} | {name: ["memory", name] for name in _MEMORY_COMMANDS}
# These take free text, which should need no quotes.
_TAKE_WORDS = ("search", "done", "lists", "people", "totals", "weather")
_OWN_COMMANDS = ("attach", "help", "new", "trace", "quit", "exit")
_COMPLETIONS = [f"/{name}" for name in (*_COMMANDS, *_OWN_COMMANDS)]


class Chat:
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.session = dialogue.session
        self.terminal = dialogue.terminal
        self._importing = threading.Lock()  # Two threads that import one package can deadlock.

    def from_lines(self) -> bool:
        """Returns whether every message was answered."""
        all_ok = True
        for line in lines(MAX_MESSAGE):
            if line.strip() in ("/quit", "/exit"):
                break
            if line.strip():
                all_ok &= self._handle(line.strip())
        return all_ok

    def at_the_prompt(self) -> None:
        from assistant.cli.prompt import converse

        def handle(message: str) -> None:
            with self._importing:
                self._handle(message)
            self.terminal.aside("")

        converse(self._begin(), _COMPLETIONS, handle, self._load_behind)

    def one_step(self, place: dict[str, Any]) -> None:
        """For a prompt in another process, which keeps `place` from step to step."""
        dialogue = self.dialogue
        if place["step"] == "open":
            place |= {"history": self._begin(), "commands": _COMPLETIONS}
        else:
            dialogue.conversation, dialogue.trace.detail = place["conversation"], place["detail"]
            self.session.renew(place["lang"])
            if place["step"] == "forecast":
                self._forecast()
            else:
                self._handle(place["line"])
        place.update(
            conversation=dialogue.conversation, detail=dialogue.trace.detail, lang=self.terminal.lang
        )

    def _begin(self) -> list[str]:
        """Shows the opening, and returns the prompt's history."""
        history = recent_messages(self.session.profile, HISTORY)
        if history and (lang := language_of(history[0])):
            self.session.renew(lang)
        self._open(is_first=not history)
        return history

    def _open(self, is_first: bool) -> None:
        terminal, model = self.terminal, self.dialogue.assistant.model
        mode = terminal.say("chat.model", model=model) if model else terminal.say("chat.offline")
        terminal.aside(terminal.say("chat.banner", mode=mode))
        if is_first:
            terminal.aside(terminal.say("chat.welcome"), "")
            if not model:
                terminal.aside(terminal.say("chat.connect"))
        soon = scheduling.due_in(self.session.profile, days=DAYS_AHEAD)
        for title, memories in (("agenda.soon", soon.due), ("agenda.overdue", soon.overdue)):
            if memories:
                terminal.aside(terminal.say(title), "bold")
                terminal.aside("\n".join(self.session.wording.entries(memories, ROWS_AT_OPENING)), "")
        terminal.aside("")

    def _load_behind(self) -> None:
        """Runs once the prompt is up: the forecast for a coming trip, then the heavy imports."""
        self._forecast()
        with self._importing, suppress(AssistantError):
            self.dialogue.assistant.warm_up(self.session.profile)

    def _forecast(self) -> None:
        profile, wording = self.session.profile, self.session.wording
        with suppress(AssistantError):  # Nobody asked, so a failure needs no words.
            if coming := forecasts.for_next_trip(profile):
                self.terminal.aside(f"{wording.brief(coming[0])}\n{coming[1].text(wording.lang)}\n", "")

    def _handle(self, message: str) -> bool:
        try:
            if command := re.fullmatch(r"/([a-z]+)(?:\s+(.*))?", message, re.DOTALL):
                return self._command(command[1], command[2] or "")
            return self.dialogue.exchange(message).status == "ok"
        except KeyboardInterrupt:
            if not sys.stdin.isatty():
                raise
            self.terminal.inform(Phrase("chat.interrupted"))
        except Exception as error:
            if self.session.debug or isinstance(error, BrokenPipeError):
                raise
            sentence = explained(error).say(self.terminal.lang)
            self.terminal.aside(sentence, "red")
            if self.dialogue.options.as_json:
                failed = Turn(self.session.profile, "", answer=sentence, status="error")
                self.terminal.json(failed.as_json())
        return False

    def _command(self, name: str, rest: str) -> bool:
        from assistant.cli.main import run

        trace = self.dialogue.trace
        if name == "help":
            self.terminal.aside(self.terminal.say("chat.help"), "")
        elif name == "attach":
            file, text = file_and_text(rest)
            return self.dialogue.exchange(text, files=[file]).status == "ok"
        elif name == "new":
            self.dialogue.conversation = None
            self.terminal.inform(Phrase("chat.new"))
        elif name == "trace":
            trace.detail = "short" if trace.detail == "none" else "none"
            self.terminal.inform(Phrase("chat.trace_off" if trace.detail == "none" else "chat.trace_on"))
        elif name in _COMMANDS:
            is_words = name in _TAKE_WORDS and rest and " --" not in f" {rest}"
            arguments = [rest] if is_words else _split(rest)
            as_json = ["--json"] if self.dialogue.options.as_json else []
            self.session.renew()
            self.session.context = replace(self.session.context, conversation=self.dialogue.conversation)
            return run([*_COMMANDS[name], *arguments, *as_json], self.session) == 0
        else:
            raise InputError("chat.unknown_command", command=f"/{name}")
        return True


def _split(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes = True, "", '"'
    return [re.sub(r"^#(?=\d+$)", "", word) for word in lexer]
