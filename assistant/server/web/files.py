"""Serves the built app, under a policy that lets nothing else run or load."""

import gzip
import zlib
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

FOLDER = Path(__file__).with_name("static")
PATHS = {"/" if file.name == "index.html" else f"/{file.name}": file for file in FOLDER.iterdir()}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; manifest-src 'self'; "
    "img-src 'self' blob: data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# The system's own table is not to be trusted: on some Windows machines it calls scripts plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}


def routes() -> list[Route]:
    """The files are read once, so that an upgrade cannot pair a new app with this server."""
    return [_route(path, file.read_bytes(), _TYPES.get(file.suffix)) for path, file in PATHS.items()]


def _route(path: str, content: bytes, media_type: str | None) -> Route:
    packed = gzip.compress(content)
    headers = {
        "Content-Security-Policy": _POLICY,
        "Cross-Origin-Opener-Policy": "same-origin",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-cache",
        "ETag": f'W/"{zlib.crc32(content):x}"',
        "Vary": "Accept-Encoding",
    }

    async def serve(request: Request) -> Response:
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(packed, headers=headers | {"Content-Encoding": "gzip"}, media_type=media_type)
        return Response(content, headers=headers, media_type=media_type)

    return Route(path, serve)
