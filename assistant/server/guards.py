"""Decides who gets in, before any route sees the request."""

import asyncio
import ipaddress
import re
import socket
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assistant.core.errors import InputError
from assistant.server import keys
from assistant.server.replies import failure
from assistant.server.state import State

LARGEST_BODY = 2 * 1024 * 1024
MOST_ACTIVE = 64
_OPEN = ("/healthz", "/calendar.ics")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def host_in(address: str) -> str:
    """Of `name`, `name:port` or a whole address."""
    try:
        return (urlsplit(address if "://" in address else f"//{address}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_a_number(host) and ipaddress.ip_address(host).is_loopback)


def _is_a_number(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    def __init__(self, app: ASGIApp, state: State, host: str) -> None:
        self._app, self._state = app, state
        self._is_public = not is_loopback(host)
        listed = map(host_in, re.findall(r"[^\s,]+", state.first.hosts or ""))
        self._names = {*_LOOPBACK, host.lower(), *listed} - {""}
        if self._is_public:
            self._names |= {(own := socket.gethostname().lower()), f"{own}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        meter, started, status = self._state.meter, time.monotonic(), 0

        async def watched(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            await self._admit(scope, receive, watched)
        except ClientDisconnect:
            return None
        except asyncio.CancelledError:  # The server is stopping, and has waited long enough.
            if not status:
                await failure(InputError("serve.stopping"), self._state.first.lang)(scope, receive, watched)
        except Exception as error:
            if status:
                raise
            await failure(error, scope.get("lang", self._state.first.lang))(scope, receive, watched)
        if scope["path"] != "/healthz":
            meter.record(status, time.monotonic() - started)
        return None

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        meter, path = self._state.meter, scope["path"]
        self._check_source(Headers(scope=scope))
        if path not in _OPEN:
            self._check_token(Headers(scope=scope))
            meter.last_request = time.time()
        # These only wait, or let a request that is under way go on.
        is_work = not (
            path in ("/healthz", "/v1/status")
            or path.startswith("/v1/commands/")
            or (path, scope["method"]) == ("/mcp", "GET")
        )
        unread: list[Message] = [
            {"type": "http.request", "body": b"" if path in _OPEN else await _body(Request(scope, receive))}
        ]

        async def replayed() -> Message:
            return unread.pop() if unread else await receive()

        if is_work and meter.active >= MOST_ACTIVE:
            raise InputError("serve.busy")
        meter.active += is_work
        try:
            await self._app(scope, replayed, send)
        finally:
            meter.active -= is_work

    def _check_source(self, headers: Headers) -> None:
        """A web page can point a name of its own at this machine. It cannot do so with a number."""
        asked, origin = headers.get("host", ""), headers.get("origin")
        host = host_in(asked)
        if host not in self._names and not (self._is_public and _is_a_number(host)):
            raise InputError("serve.bad_host", host=host[:100])
        if origin is not None and host_in(origin) not in self._names and origin.partition("://")[2] != asked:
            raise InputError("serve.bad_origin", host=origin[:100])

    def _check_token(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not keys.same(given.strip(), keys.token(self._state.home)):
            raise InputError("serve.no_token")


async def _body(request: Request) -> bytes:
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    if declared <= LARGEST_BODY:
        async for piece in request.stream():
            body += piece
            if len(body) > LARGEST_BODY:
                break
    if max(declared, len(body)) > LARGEST_BODY:
        raise InputError("serve.too_large", limit=LARGEST_BODY)
    return bytes(body)
