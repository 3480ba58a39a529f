"""The server's end: the command line itself runs, so all that a caller sees is as it would be without one."""

import sys
from contextvars import ContextVar
from typing import Any

from assistant.cli.session import Session
from assistant.server.routes.commands import CommandSender

_sender: ContextVar[CommandSender | None] = ContextVar("sender", default=None)


class _Shared:
    """A standard stream that is the sender's in a thread that serves one."""

    def __init__(self, name: str) -> None:
        self._name, self._own = name, getattr(sys, name)

    def __getattr__(self, attribute: str) -> Any:
        sender = _sender.get()
        return getattr(getattr(sender, self._name) if sender else self._own, attribute)


def share_the_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        setattr(sys, name, _Shared(name))


def run_for(sender: CommandSender) -> int:
    from assistant.cli.main import run

    serving = _sender.set(sender)
    try:
        return run(sender.arguments, Session(sender))
    finally:
        _sender.reset(serving)
