"""The chat's input line: history, editing, completion and multi-line paste."""

from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent


class _Commands(Completer):
    def __init__(self, commands: list[str]) -> None:
        self._commands = commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if typed := document.text_before_cursor:
            yield from (Completion(name, -len(typed)) for name in self._commands if name.startswith(typed))


def make_prompt(history: list[str], commands: list[str]) -> PromptSession[str]:
    """`history` is newest first. It comes from the record, so that a purge leaves no copy here."""
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def add_a_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return PromptSession(
        [("bold fg:ansicyan", "> ")],
        history=InMemoryHistory(history[::-1]),
        completer=_Commands(commands),
        complete_while_typing=False,
        reserve_space_for_menu=0,
        key_bindings=keys,
    )
