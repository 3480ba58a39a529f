"""The `serve`, `remind` and `mcp` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase
from assistant.server.address import USUAL_PORT

if TYPE_CHECKING:
    from assistant.server.address import Address


def serve(
    session: Session,
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")
    ] = USUAL_PORT,
    install: Annotated[
        bool, typer.Option("--install", help="Write a systemd or launchd user service.")
    ] = False,
    uninstall: Annotated[bool, typer.Option("--uninstall", help="Remove that service.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Say whether it runs, and where.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop it.")] = False,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace the token and the calendar's key.")
    ] = False,
    starting: Annotated[int | None, typer.Option("--background", hidden=True)] = None,
    as_json: AsJson = False,
) -> None:
    """Stay up: ring reminders, answer at once, and serve HTTP, chat apps and MCP."""
    from assistant.server import control

    terminal, home = session.terminal, session.settings.home
    if install + uninstall + status + stop + new_token > 1:
        raise typer.BadParameter(terminal.say("serve.one_action"))
    if install:
        _install(session, host, port)
    elif uninstall:
        _uninstall(session)
    elif status:
        _status(session, as_json)
    elif stop:
        terminal.tell("serve.stopped" if control.stop(home) else "serve.not_running")
    elif new_token:
        control.new_token(home, session.settings.profile)
        terminal.tell("serve.new_token", path=home / "server.token")
    else:
        with control.claimed(home, background=starting is not None):
            _run(session, host, port, starting)


def _run(session: Session, host: str, port: int, starting: int | None) -> None:
    """`starting` is the lock of the command that started it in the background."""
    import os
    import signal
    import sys

    from assistant.cli.relay.host import run_for, share_the_streams
    from assistant.server.guards import is_loopback
    from assistant.server.process import Server
    from assistant.server.state import State

    terminal, settings = session.terminal, session.context.settings

    def announce(where: "Address") -> None:
        if starting is not None:
            os.close(starting)
        terminal.inform(Phrase("serve.listening", url=where.url, path=settings.home / "server.token"))
        if not is_loopback(host):
            terminal.warn(Phrase("serve.no_tls", host=host))

    # Uvicorn raises the signal again once it has stopped, which would skip the tidying up.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    share_the_streams()
    state = State(settings, session.flags)
    Server(state, host, port, starting is not None, announce, run_for).serve_until_stopped()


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


def _install(session: Session, host: str, port: int) -> None:
    from assistant.operations.reminders.channels import channels
    from assistant.server import installation

    terminal, settings = session.terminal, session.settings
    service = installation.install(settings, host, port)
    terminal.tell("serve.installed", path=service.path, command=service.start)
    if names := installation.left_behind(settings):
        terminal.warn(Phrase("serve.left_behind", names=", ".join(names), path=settings.config_file))
    if not channels(settings):
        terminal.warn(Phrase("remind.nowhere"))


def _uninstall(session: Session) -> None:
    from assistant.server import installation

    if service := installation.uninstall(session.settings):
        session.terminal.tell("serve.uninstalled", path=service.path, command=service.stop)
    else:
        session.terminal.tell("serve.not_installed")


def remind(session: Session, as_json: AsJson = False) -> None:
    """Send the reminders that are due, once each. For cron, in place of `serve`."""
    from assistant.operations.reminders.cron import ring_all

    terminal, rung = session.terminal, ring_all(session.profile)
    if as_json:
        terminal.json_array(rung.sent)
    else:
        for memory in rung.sent:
            terminal.tell("remind.sent", memory=session.wording.brief(memory))
    raise typer.Exit(1 if rung.has_failed else 0)


def mcp(
    session: Session,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Offer no tool that changes memories.")
    ] = False,
) -> None:
    """Serve the memory and weather tools over MCP, on stdio."""
    import anyio

    from assistant.server.mcp_server import MemoryServer

    anyio.run(MemoryServer(session.profile, read_only).serve_stdio)
