"""Fetches a page or a document from the web."""

import time
from urllib.parse import urlsplit

import httpx

from assistant import __version__
from assistant.core.text import shortened
from assistant.files.notes.formats import Format, format_of
from assistant.store.sources.skipped import SkippedError

SILENCE_SECONDS = 20.0
TOTAL_SECONDS = 120.0
_TYPES = {
    "text/html": Format.HTML,
    "application/xhtml+xml": Format.HTML,
    "text/markdown": Format.MARKDOWN,
    "application/pdf": Format.PDF,
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": Format.DOCX,
}
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream")


def fetch(address: str) -> tuple[bytes, Format]:
    """Raises SkippedError with the cause."""
    deadline = time.monotonic() + TOTAL_SECONDS
    headers = {"User-Agent": f"personal-knowledge-assistant/{__version__}"}
    try:
        with httpx.stream(
            "GET", address, headers=headers, timeout=SILENCE_SECONDS, follow_redirects=True
        ) as response:
            if not response.is_success:
                raise SkippedError("refused", f"{response.status_code} {response.reason_phrase}".strip())
            kind, data = _format_of(response), bytearray()
            for chunk in response.iter_bytes():
                data += chunk
                kind.check_size(len(data))
                if time.monotonic() > deadline:
                    raise SkippedError("slow")
    except httpx.TimeoutException as error:
        raise SkippedError("slow") from error
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise SkippedError("unreachable", shortened(str(error), 100)) from error
    return bytes(data), kind


def _format_of(response: httpx.Response) -> Format:
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type in _VAGUE_TYPES:
        return format_of(urlsplit(str(response.url)).path) or Format.TEXT
    if media_type not in _TYPES:
        raise SkippedError("unsupported")
    return _TYPES[media_type]
