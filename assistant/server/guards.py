"""Decides who gets in, before any route sees the request."""

import asyncio
import ipaddress
import re
import socket
import time
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from assistant.core.errors import InputError
from assistant.operations.devices import register
from assistant.server import keys
from assistant.server.replies import failure
from assistant.server.state import State
from assistant.server.web import access, files

LARGEST_BODY = 2 * 1024 * 1024
LARGEST_UPLOAD = 500 * 1024 * 1024
MOST_ACTIVE = 64
_OPEN = {"/healthz", "/calendar.ics", "/authority.crt", *files.PATHS}
_PAIRING, _LARGEST_PAIRING = "/v1/pair", 4096
_UPLOADS = {"/v1/imports": LARGEST_UPLOAD, "/attachments": 100 * 1024 * 1024}
"""The most bytes, by how the path ends."""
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
        self._listed = {*map(host_in, re.findall(r"[^\s,]+", state.first.hosts or ""))} - {""}
        self._names = {*_LOOPBACK, host.lower(), *self._listed}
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
                self._add_headers(Request(scope), MutableHeaders(scope=message))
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
        meter, path, request = self._state.meter, scope["path"], Request(scope, receive)
        self._check_source(request)
        if request.method == "OPTIONS" and self._is_a_listed_page(request):
            return await _preflight(request)(scope, receive, send)
        if path == _PAIRING:
            self._check_pairing_page(request)
        elif path not in _OPEN:
            self._check_key(request)
            meter.last_request = time.time()
        # These only wait, or let a request that is under way go on.
        is_work = not (
            path in ("/healthz", "/v1/status")
            or path.startswith("/v1/commands/")
            or (path, scope["method"]) == ("/mcp", "GET")
        )
        unread: list[Message] = []
        if not _is_an_upload(request):
            unread.append({"type": "http.request", "body": b"" if path in _OPEN else await _body(request)})

        async def replayed() -> Message:
            return unread.pop() if unread else await receive()

        if is_work and meter.active >= MOST_ACTIVE:
            raise InputError("serve.busy")
        meter.active += is_work
        try:
            await self._app(scope, replayed, send)
        finally:
            meter.active -= is_work

    def _check_source(self, request: Request) -> None:
        """A web page can point a name of its own at this machine. It cannot do so with a number."""
        asked, origin = request.headers.get("host", ""), request.headers.get("origin")
        host, is_tls = host_in(asked), request.scope["scheme"] == "https"
        # The listener for phones is reached only under the names in its certificate.
        if not (is_tls or self._answers_to(host) or (self._is_public and _is_a_number(host))):
            raise InputError("serve.bad_host", host=host[:100])
        if (
            origin is not None
            and origin.partition("://")[2] != asked
            and not self._answers_to(host_in(origin))
        ):
            raise InputError("serve.bad_origin", host=origin[:100])

    def _answers_to(self, host: str) -> bool:
        return host in self._names or host in map(host_in, register.read(self._state.home).addresses)

    def _check_key(self, request: Request) -> None:
        if access.COOKIE in request.cookies and "authorization" not in request.headers:
            request.scope["device"] = access.admitted(self._state.home, request)
            return
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not keys.same(given.strip(), keys.token(self._state.home)):
            raise InputError("serve.no_token")

    def _check_pairing_page(self, request: Request) -> None:
        """The page that pairs is the one that may write from then on, so it must be the app's own."""
        origin, behind_tls = request.headers.get("origin"), f"https://{request.headers.get('host')}"
        proxies = [*register.read(self._state.home).addresses, *(f"https://{name}" for name in self._listed)]
        if origin not in (None, access.own_origin(request), behind_tls, *proxies):
            raise InputError("serve.bad_origin", host=str(origin)[:100])

    def _is_a_listed_page(self, request: Request) -> bool:
        return host_in(request.headers.get("origin", "")) in self._listed

    def _add_headers(self, request: Request, headers: MutableHeaders) -> None:
        headers["x-content-type-options"] = "nosniff"
        headers.setdefault("cache-control", "no-store")
        # A chat app's page may read what the token opens. A cookie is never allowed across origins.
        if self._is_a_listed_page(request):
            headers["access-control-allow-origin"] = request.headers["origin"]


def _preflight(request: Request) -> Response:
    allowed = {
        "access-control-allow-methods": "GET, POST, PUT, PATCH, DELETE",
        "access-control-allow-headers": request.headers.get("access-control-request-headers", ""),
    }
    return Response(status_code=204, headers=allowed)


def _is_an_upload(request: Request) -> bool:
    """A file of a declared length goes on to the disk as it comes. Any other body is held in memory."""
    path: str = request.scope["path"]
    limit = next((most for end, most in _UPLOADS.items() if path.endswith(end)), None)
    if limit is None or request.method != "POST" or "transfer-encoding" in request.headers:
        return False
    if int(request.headers.get("content-length", 0)) > limit:
        raise InputError("serve.too_large", limit=limit)
    return True


async def _body(request: Request) -> bytes:
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    limit = _LARGEST_PAIRING if request.scope["path"] == _PAIRING else LARGEST_BODY
    if declared <= limit:
        async for piece in request.stream():
            body += piece
            if len(body) > limit:
                break
    if max(declared, len(body)) > limit:
        raise InputError("serve.too_large", limit=limit)
    return bytes(body)
