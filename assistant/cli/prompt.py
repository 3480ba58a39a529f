"""The chat's input line: history, editing, completion and multi-line paste."""

import threading
from collections.abc import Callable

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import patch_stdout


def converse(
    history: list[str], commands: list[str], handle: Callable[[str], None], once_up: Callable[[], None]
) -> None:
    """Gives each message to `handle` until the user leaves. `once_up` runs behind the first prompt."""
    prompt, behind = _prompt(history, commands), threading.Thread(target=once_up, daemon=True)
    while True:
        try:
            with patch_stdout(raw=True):
                message = prompt.prompt(pre_run=None if behind.ident else behind.start).strip()
            if message in ("/quit", "/exit", "quit", "exit"):
                return
            if message:
                handle(message)
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _prompt(history: list[str], commands: list[str]) -> PromptSession[str]:
    """`history` is newest first. It comes from the record, so that a purge leaves no copy here."""
    keys = KeyBindings()

    @keys.add("escape", "enter")
    def add_a_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return PromptSession(
        [("bold fg:ansicyan", "> ")],
        history=InMemoryHistory(history[::-1]),
        completer=WordCompleter(commands, sentence=True),
        complete_while_typing=False,
        reserve_space_for_menu=0,
        key_bindings=keys,
    )
