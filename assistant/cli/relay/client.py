"""Decides where a command runs: on a server elsewhere, on this machine's, or in this process."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant import __version__
from assistant.cli import streams
from assistant.cli.relay import routes
from assistant.core.catalogue import say, system_language, wanted_language
from assistant.core.config_sources import exported, home_in, saved
from assistant.core.errors import SettingError
from assistant.core.text import printable
from assistant.server import address

if TYPE_CHECKING:
    from assistant.cli.relay.link import ServerLink


def relayed(arguments: list[str]) -> int | None:
    """The exit code, or None if this process should run the command."""
    command = routes.command_of(arguments)
    if command in ("", "--version", *routes.ALWAYS_HERE) or "--help" in arguments:
        return None
    if "_ASSISTANT_COMPLETE" in os.environ or command.endswith("-completion"):
        return None
    streams.prepare()
    try:
        client = Client(arguments)
    except (SettingError, OSError):  # The command says what is wrong with the settings.
        return None
    if client.remote:
        if refused := routes.obstacle(arguments, is_local=False):
            return client.complain("serve.not_remotely", what=refused)
    elif command not in routes.INSTANT or os.name == "nt" or routes.obstacle(arguments, is_local=True):
        return None
    if command == "chat" and sys.stdin.isatty():
        from assistant.cli.relay.chat import chat

        return chat(client)
    return client.run()


class Client:
    def __init__(self, arguments: list[str]) -> None:
        self.arguments, self.home = arguments, home_in(variables := exported(os.environ))
        # Unchecked, since checking takes longer than a server's answer. Whoever runs the command checks them.
        values = saved(self.home / "config.toml") | variables
        self._settings = {name: str(value).strip() for name, value in values.items()}
        self.remote = self._settings.get("server")

    def run(self, chat: dict[str, Any] | None = None) -> int | None:
        """None if no server took it, which is never so for one elsewhere."""
        try:
            link = self.link()
        except (LookupError, ValueError, OSError):
            return self.complain("settings.bad_zone", value=os.environ.get("TZ", "")) if self.remote else None
        if link is None:
            self._start_a_server()
            return None
        from assistant.cli.relay.link import BrokenOffError, NotTakenError

        try:
            return link.run(self.arguments, chat)
        except NotTakenError as error:
            if self.remote:
                return self.complain("serve.unreachable", url=link.url.rpartition("@")[2], cause=error)
            if not error.is_up:
                self._start_a_server()
            return None
        except BrokenOffError as error:
            _restore_the_cursor()
            return self.complain("serve.broken_off", cause=error)
        except KeyboardInterrupt:
            _restore_the_cursor()
            raise

    def link(self) -> "ServerLink | None":
        found = None if self.remote else address.published(self.home)
        if not self.remote and not (found and _is_ours(found)):
            return None
        from assistant.cli.relay.link import ServerLink
        from assistant.core.zone import zone_name

        zone = {"zone": zone_name()}
        if found:
            return ServerLink(
                "http://localhost", found.token, {**zone, "environment": dict(os.environ)}, found.socket
            )
        settings = self._settings
        named = {name: settings[name] for name in ("profile", "lang", "writes") if settings.get(name)}
        return ServerLink(
            self.remote or "", settings.get("token", ""), {**zone, **named, "locale": system_language()}
        )

    def complain(self, key: str, /, **values: object) -> int:
        lang = wanted_language({**os.environ, "ASSISTANT_LANG": self._settings.get("lang", "")})
        print(printable(say(lang, key, **values)), file=sys.stderr)
        return 1

    def _start_a_server(self) -> None:
        """For the next command. A server that the user started is theirs to replace."""
        home = self.home
        is_wanted = self._settings.get("resident", "").lower() not in ("false", "f", "no", "n", "off", "0")
        if not (is_wanted and all(s.isatty() for s in (sys.stdin, sys.stdout, sys.stderr))):
            return
        found = address.published(home)
        if address.is_running(home) and not (found and found.background):
            return
        from assistant.server import control

        with suppress(OSError):
            if control.spawn(home):
                self.complain("serve.starting")


def _is_ours(found: address.Address) -> bool:
    """The request carries the caller's keys, and a name in a shared folder may since be a stranger's."""
    if not found.socket or (found.version, found.build) != (__version__, address.build()):
        return False
    try:
        owners = {path.lstat().st_uid for path in (Path(found.socket), Path(found.socket).parent)}
        return owners == {os.getuid()}
    except OSError:
        return False


def _restore_the_cursor() -> None:
    """The server hides it while a reply streams in."""
    if sys.stderr.isatty():
        print("\r\x1b[K\x1b[?25h", end="", file=sys.stderr, flush=True)
