"""Reads a picture for a model that can see."""

import base64
import re
from pathlib import Path
from typing import Any

from assistant.core.errors import InputError

LARGEST_MB = 10
# The formats that providers share, known by their first bytes: a file's name is often wrong.
_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF....WEBP",
}


def image_block(path: Path) -> dict[str, Any]:
    """LangChain's standard content block, which each provider's package turns into its own."""
    path, largest = path.expanduser(), LARGEST_MB * 1_000_000
    if not path.is_file():
        raise InputError("models.image_missing", path=path)
    try:
        with path.open("rb") as file:
            data = file.read(largest + 1)
    except OSError as error:
        raise InputError("models.image_unreadable", path=path, cause=error.strerror) from error
    mime_type = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, data)), None)
    if mime_type is None:
        raise InputError("models.image_format", path=path)
    if len(data) > largest:
        raise InputError("models.image_too_large", path=path, limit=LARGEST_MB)
    return {"type": "image", "base64": base64.b64encode(data).decode(), "mime_type": mime_type}
