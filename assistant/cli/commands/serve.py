"""The `serve` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session, session_of

if TYPE_CHECKING:
    from assistant.server.address import Address

USUAL_PORT = 8765


def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")
    ] = USUAL_PORT,
    status: Annotated[bool, typer.Option("--status", help="Say whether it runs, and where.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop it.")] = False,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace the token and the calendar's key.")
    ] = False,
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
    as_json: AsJson = False,
) -> None:
    """Stay up: ring reminders, answer at once, and serve HTTP, chat apps and MCP."""
    from assistant.server import control

    session = session_of(context)
    terminal, home = session.terminal, session.settings.home
    if status + stop + new_token > 1:
        raise typer.BadParameter(terminal.say("serve.one_action"))
    if status:
        _status(session, as_json)
    elif stop:
        terminal.tell("serve.stopped" if control.stop(home) else "serve.not_running")
    elif new_token:
        control.new_token(home, session.settings.profile)
        terminal.tell("serve.new_token", path=home / "server.token")
    else:
        with control.claimed(home, background):
            _run(session, host, port, background)


def _run(session: Session, host: str, port: int, background: bool) -> None:
    import signal
    import sys

    from assistant.catalogue import Phrase
    from assistant.server.guards import is_loopback
    from assistant.server.process import Server
    from assistant.server.state import State

    terminal, settings = session.terminal, session.settings

    def announce(where: "Address") -> None:
        terminal.inform(Phrase("serve.listening", url=where.url, path=settings.home / "server.token"))
        if not is_loopback(host):
            terminal.warn(Phrase("serve.no_tls", host=host))

    # Uvicorn raises the signal again once it has stopped, which would skip the tidying up.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    Server(State(settings, session.flags), host, port, background, announce).serve_until_stopped()


def _status(session: Session, as_json: bool) -> None:
    from assistant.server import control, keys

    terminal, settings = session.terminal, session.settings
    found = control.running(settings.home)
    figures = found and control.figures(found)
    shown: dict[str, object] = {"running": bool(figures)}
    if found:
        calendar = keys.calendar_url(found.url, found.token, settings.profile)
        shown |= {"url": found.url, "pid": found.pid, "background": found.background, "calendar": calendar}
    if as_json:
        terminal.json(shown | (figures or {}))
    elif found and figures:
        terminal.tell("serve.status", **shown | figures, path=settings.home / keys.FILE)
    else:
        terminal.tell("serve.stuck" if found else "serve.not_running", **shown)
    raise typer.Exit(0 if figures else 1)


COMMANDS = {"serve": serve}
