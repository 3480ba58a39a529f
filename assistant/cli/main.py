"""The entry point, and the one place where errors become a sentence and an exit code."""

import gc
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Annotated

import typer

from assistant import __version__
from assistant.cli import streams
from assistant.cli.menu import application
from assistant.cli.relay.routes import obstacle
from assistant.cli.session import Session
from assistant.core.catalogue import Phrase, wanted_language
from assistant.core.errors import InputError, explained

app = application()


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="Use a separate memory.")] = None,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Tell it things in Chinese or English, and get them back when they matter."""
    session: Session = context.obj
    session.flags["profile"] = profile
    session.debug |= debug


def main() -> None:
    streams.prepare()
    gc.set_threshold(50_000)  # Imports make half a million objects and no garbage.
    streams.leave(run(sys.argv[1:]))


@cache
def _command() -> Callable[..., object]:
    """Built once, since a server runs many."""
    return typer.main.get_command(app)


def run(arguments: list[str], chat: Session | None = None) -> int:
    """Runs one command, by itself or within a chat's session, and returns its exit code."""
    session = chat or Session()
    try:
        if session.sender and (refused := obstacle(arguments, session.sender.is_local)):
            raise InputError("serve.not_remotely", what=refused)
        _command()(arguments, prog_name="assistant", obj=session)
    except SystemExit as end:
        # Typer turns a closed pipe into a failure, but `| head` has had all that it wanted.
        return 0 if isinstance(end.__context__, BrokenPipeError) else int(end.code or 0)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if session.debug:
            raise
        _complain(session, explained(error))
        return 1
    finally:
        if chat is None:
            session.close()
    return 0


def _complain(session: Session, phrase: Phrase) -> None:
    from assistant.cli.terminal import Terminal

    if "terminal" in vars(session):
        terminal = session.terminal
    else:  # The settings may be what failed.
        variables = session.sender.environment if session.sender else os.environ
        terminal = Terminal(wanted_language(variables), session.sender)
    terminal.aside(phrase.say(terminal.lang), "red")
