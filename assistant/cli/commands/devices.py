"""The `web`, `pair` and `devices` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.session import AsJson, Session
from assistant.core.catalogue import Phrase
from assistant.core.errors import UnavailableError

if TYPE_CHECKING:
    from assistant.server.address import Address


def web(
    session: Session,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the web app on this machine, signed in. Starts the server if need be."""
    import webbrowser

    from assistant.operations.devices import pairing
    from assistant.operations.devices.register import Grant

    settings = session.context.settings
    grant = Grant(profile=settings.profile, origin=_server(session).url, is_owner=True)
    url = pairing.invite(settings.home, grant).url
    session.terminal.print(url)
    is_open = not no_browser and webbrowser.open(url)
    session.terminal.inform(Phrase("devices.opened" if is_open else "devices.open_it"))


def pair(
    session: Session,
    url: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A proxy's address that reaches the server.")
    ] = None,
    list_name: Annotated[
        str | None, typer.Option("--list", metavar="NAME", help="The key opens only this list.")
    ] = None,
    direct: Annotated[
        bool, typer.Option("--direct", help="Use the local network, though a proxy is known.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show a QR code and a short code that put the web app on a phone."""
    import io

    import segno

    from assistant.operations.devices import pairing
    from assistant.operations.lists import editing
    from assistant.server import address
    from assistant.server.web import authority, network

    terminal, settings = session.terminal, session.context.settings
    name = None if list_name is None else editing.named(session.profile, list_name)
    trusted = authority.hosts(settings.home)
    grant = network.grant_for(settings, name, url, direct)
    if trusted and trusted != authority.hosts(settings.home):
        terminal.warn(Phrase("devices.new_authority"))
    if url is None:
        _server(session)
    elif not address.is_running(settings.home):
        terminal.warn(Phrase("devices.no_server"))
    code = pairing.invite(settings.home, grant)
    if grant.is_direct:
        network.await_listener(settings.home)
    if as_json:
        return terminal.json(code.model_dump(mode="json"))
    segno.make_qr(code.url).terminal(drawing := io.StringIO(), border=2, compact=True)
    terminal.print(drawing.getvalue().rstrip("\n"), "bright_white on black")
    terminal.tell("devices.scan", url=code.url, code=code.code, time=f"{code.expires_at:%H:%M}")
    if name:
        terminal.tell("devices.only_list", name=name)
    if grant.is_direct:
        terminal.tell("devices.trust", fingerprint=authority.fingerprint(settings.home))
    return terminal.tell("devices.install")


def devices(
    session: Session,
    revoke: Annotated[int | None, typer.Option(metavar="ID", help="Take this device's key back.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the paired devices of every profile, or revoke one."""
    from assistant.operations.devices import pairing

    terminal, settings = session.terminal, session.context.settings
    if revoke is not None:
        terminal.inform(Phrase("devices.revoked", name=pairing.revoke(settings.home, revoke).name))
    found = pairing.listed(settings.home)
    if as_json:
        terminal.json([device.model_dump(mode="json") for device in found])
    elif found:
        headings = ("devices.id", "devices.name", "devices.profile", "devices.opens", "devices.last_seen")
        everything = terminal.say("devices.everything")
        rows = []
        for each in found:
            seen = f"{each.last_seen.astimezone(settings.zone):%Y-%m-%d %H:%M}"
            rows.append((each.id, each.name, each.profile, each.list or everything, seen))
        terminal.table(headings, rows)
    elif revoke is None:
        terminal.tell("devices.none")


def _server(session: Session) -> "Address":
    """The one that is running, or a new one on the usual port, where the browser has the app cached."""
    from assistant.operations.devices import pairing
    from assistant.server import address, control

    home = session.settings.home
    found = control.running(home)
    if found and found.background and (found.build != address.build() or not pairing.expected(home)):
        control.stop(home)
        found = None
    if not found:
        session.terminal.inform(Phrase("devices.starting"))
        found = control.start(home)
    if not found:
        raise UnavailableError("devices.not_started", path=home / address.LOG)
    return found
