"""What a device's cookie opens. A browser sends it unasked, so the request must be the app's own."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

from assistant.core.errors import InputError
from assistant.operations.devices import pairing
from assistant.operations.devices.register import Device

COOKIE = "assistant_device"
COOKIE_SECONDS = 400 * 86_400  # The longest that browsers keep one.


def own_origin(request: Request) -> str:
    return f"{request.scope['scheme']}://{request.headers.get('host', '')}"


def admitted(home: Path, request: Request) -> Device:
    if not (device := pairing.recognised(home, request.cookies[COOKIE])):
        raise InputError("devices.not_paired")
    if not _is_from_the_app(device, request):
        raise InputError("serve.bad_origin", host=request.headers.get("origin", "")[:100])
    if not _may_use(device, request):
        raise InputError("devices.not_allowed")
    return device


def give_key(response: Response, device: Device, key: str) -> None:
    is_secure = device.origin.startswith("https:")
    response.set_cookie(COOKIE, key, COOKIE_SECONDS, secure=is_secure, httponly=True, samesite="strict")


def _is_from_the_app(device: Device, request: Request) -> bool:
    """Cookies ignore ports, so a page on another port of this machine has the key sent too."""
    origin = request.headers.get("origin")
    if request.headers.get("sec-fetch-site") not in (None, "same-origin", "none"):
        return False
    if origin is None:
        return request.method in ("GET", "HEAD")
    # Behind a TLS proxy this server sees `http`, and only the origin of the pairing has the true scheme.
    is_where_it_paired = device.origin.partition("://")[2] == request.headers.get("host")
    return origin == device.origin or (origin == own_origin(request) and not is_where_it_paired)


def _may_use(device: Device, request: Request) -> bool:
    path: str = request.scope["path"]
    if device.list is None:
        return path.startswith("/v1/") and not path.startswith("/v1/commands")
    named = request.query_params.getlist("name") if path == "/v1/lists" else []
    return path in ("/v1/device", "/v1/list-cards", f"/v1/lists/{device.list}") or named == [device.list]
