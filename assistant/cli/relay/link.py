"""One command's run on a server: sends the arguments, and lends it this terminal."""

import binascii
import http.client
import json
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from assistant.cli import streams

READY_SECONDS = 1.0
"""How long this machine's server has to take a command up."""
SILENT_SECONDS = 30.0
_COLOUR_VARIABLES = ("TERM", "COLORTERM", "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
_FAULTS = (OSError, ValueError, http.client.HTTPException)


class NotTakenError(Exception):
    """Nothing was run."""

    def __init__(self, cause: object, is_up: bool = False) -> None:
        super().__init__(cause)
        self.is_up = is_up


class BrokenOffError(Exception):
    """Some of it may have been done."""


class ServerLink(NamedTuple):
    url: str
    token: str
    fields: dict[str, Any]
    """What goes with each command."""
    socket: str | None = None

    def run(
        self,
        arguments: list[str],
        chat: dict[str, Any] | None = None,
        remark: Callable[[bytes], None] | None = None,
    ) -> int:
        """Returns the exit code, and updates `chat`. `remark` takes the place of stderr."""
        body = json.dumps({**self.fields, "arguments": arguments, "screen": _screen(), "chat": chat}).encode()
        has_begun = False
        try:
            with closing(self._connection(READY_SECONDS if self.socket else SILENT_SECONDS)) as connection:
                line = connection.sock
                response = self._post(connection, "", body)
                if response.status != 200:
                    raise NotTakenError(_reason(response), is_up=True)
                word, name = _frame(response)
                if word != "ready":
                    raise NotTakenError(word, is_up=True)
                line.settimeout(SILENT_SECONDS)
                has_begun = True
                self._reply(name, b"")
                return self._follow(response, name, chat, remark or _to_stderr)
        except _FAULTS as error:
            raise (BrokenOffError if has_begun else NotTakenError)(error) from error

    def _follow(
        self,
        response: http.client.HTTPResponse,
        name: bytes,
        chat: dict[str, Any] | None,
        remark: Callable[[bytes], None],
    ) -> int:
        while True:
            match _frame(response):
                case "out", data:
                    try:
                        sys.stdout.buffer.write(data)
                        sys.stdout.buffer.flush()
                    except OSError as error:  # `| head` has had all that it wanted.
                        streams.silence(sys.stdout)
                        return 0 if isinstance(error, BrokenPipeError) else 1
                case "err", data:
                    remark(data)
                case "read", size:  # In a thread, since the server may speak while nothing comes.
                    threading.Thread(target=self._read, args=[name, int(size)], daemon=True).start()
                case "key", _:
                    self._reply(name, streams.key().encode(errors="replace"))
                case "chat", data if chat is not None:
                    chat.update(json.loads(data))
                case "exit", code:
                    return int(code)

    def _read(self, name: bytes, size: int) -> None:
        data = b""
        with suppress(*_FAULTS):
            data = os.read(sys.stdin.fileno(), min(size, 1 << 20))
        with suppress(*_FAULTS):  # The response shows that the server has gone.
            self._reply(name, data)

    def _reply(self, name: bytes, data: bytes) -> None:
        with closing(self._connection(SILENT_SECONDS)) as connection:
            if (response := self._post(connection, f"/{name.decode()}", data)).status != 204:
                raise http.client.HTTPException(_reason(response))

    def _connection(self, timeout: float) -> http.client.HTTPConnection:
        parts = urlsplit(self.url)
        kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
        connection = kind(parts.netloc, timeout=timeout)
        if self.socket:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(timeout)
            connection.sock.connect(self.socket)
        else:
            connection.connect()
        return connection

    def _post(
        self, connection: http.client.HTTPConnection, path: str, body: bytes
    ) -> http.client.HTTPResponse:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        connection.request("POST", f"{urlsplit(self.url).path.rstrip('/')}/v1/commands{path}", body, headers)
        return connection.getresponse()


def _frame(response: http.client.HTTPResponse) -> tuple[str, bytes]:
    line = response.readline()
    if not line.endswith(b"\n"):
        raise ConnectionResetError("the connection was closed")
    word, _, value = line.partition(b" ")
    return word.decode(), binascii.a2b_base64(value)


def _reason(response: http.client.HTTPResponse) -> str:
    try:
        return str(json.loads(response.read(10_000))["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return f"HTTP {response.status}"


def _to_stderr(data: bytes) -> None:
    try:
        sys.stderr.buffer.write(data)
        sys.stderr.buffer.flush()
    except OSError:  # Nobody reads the remarks, which is no reason to stop the work.
        streams.silence(sys.stderr)


def _screen() -> dict[str, Any]:
    standard, size = (sys.stdin, sys.stdout, sys.stderr), {"columns": 0, "lines": 0}
    for stream in reversed(standard):
        with suppress(OSError, ValueError):
            size["columns"], size["lines"] = os.get_terminal_size(stream.fileno())
    size |= {name: int(value) for name in size if (value := os.environ.get(name.upper(), "")).isdecimal()}
    return {
        "terminals": [stream.isatty() for stream in standard],
        "encoding": sys.stdout.encoding,
        "variables": {name: os.environ[name] for name in _COLOUR_VARIABLES if name in os.environ},
        **{name: value for name, value in size.items() if value},
    }
