"""Turns another program's result into text, and its pictures and other files into files."""

import base64
import hashlib
import json
import mimetypes

from mcp import types

from assistant.core.context import Context
from assistant.core.disk import private_folder, replacing
from assistant.core.errors import UnavailableError, explained
from assistant.core.text import printable

LONGEST = 50_000
_HARMLESS = ("image/", "audio/", "video/", "application/pdf")


def text_of(context: Context, result: types.CallToolResult) -> str:
    """The files come first, so that cutting a long result never hides where they are."""
    files, texts = [], []
    for block in result.content:
        part = block.resource if isinstance(block, types.EmbeddedResource) else block
        if isinstance(part, types.ImageContent | types.AudioContent):
            files.append(_saved(context, part.data, part.mime_type))
        elif isinstance(part, types.BlobResourceContents):
            files.append(_saved(context, part.blob, part.mime_type or ""))
        else:
            texts.append(f"{part.name}: {part.uri}" if isinstance(part, types.ResourceLink) else part.text)
    if not texts and result.structured_content is not None:
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return printable("\n".join(files + texts)[:LONGEST]).strip() or context.say("programs.no_output")


def _saved(context: Context, encoded: str, mime_type: str) -> str:
    """The server chooses neither the name nor an ending that would make it a program."""
    ending = (mime_type.startswith(_HARMLESS) and mimetypes.guess_extension(mime_type)) or ".bin"
    try:
        data = base64.b64decode(encoded)
        name = f"{context.now():%Y-%m-%d}-{hashlib.sha256(data).hexdigest()[:12]}{ending}"
        path = private_folder(context.settings.profile_folder / "files") / name
        with replacing(path) as part:
            part.write_bytes(data)
    except (OSError, ValueError) as error:
        raise UnavailableError("programs.file_not_saved", cause=explained(error)) from error
    return context.say("programs.file_saved", path=path)
