"""The server's end: the command line itself runs, so all that a caller sees is as it would be without one."""

import sys
from contextvars import ContextVar
from typing import Any

from assistant.cli.session import Session
from assistant.server.routes.visitors import Visitor

_visitor: ContextVar[Visitor | None] = ContextVar("visitor", default=None)


class _Shared:
    """A standard stream that is the visitor's in a thread that serves one."""

    def __init__(self, name: str) -> None:
        self._name, self._own = name, getattr(sys, name)

    def __getattr__(self, attribute: str) -> Any:
        visitor = _visitor.get()
        return getattr(getattr(visitor, self._name) if visitor else self._own, attribute)


def share_the_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        setattr(sys, name, _Shared(name))


def run_for(visitor: Visitor) -> int:
    from assistant.cli.main import run

    serving = _visitor.set(visitor)
    try:
        return run(visitor.arguments, Session(visitor))
    finally:
        _visitor.reset(serving)
