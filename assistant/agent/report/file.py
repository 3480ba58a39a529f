"""Saves a report as a file, never over one that the user wrote or has edited."""

import hashlib
from pathlib import Path

from assistant.core.disk import replacing
from assistant.core.errors import InputError

LARGEST = 1_000_000


def check_target(path: Path) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError("report.bad_output", path=path)
    if path.exists() and (size := path.stat().st_size):
        held = path.read_bytes() if size <= LARGEST else b""
        if held != _sealed(held.rpartition(b"\n\n<!--")[0]):
            raise InputError("report.output_exists", path=path)


def save(text: str, path: Path) -> None:
    check_target(path)
    with replacing(path.resolve()) as part:
        part.write_bytes(_sealed(text.encode()))


def _sealed(text: bytes) -> bytes:
    return text + f"\n\n<!-- assistant report {hashlib.sha256(text).hexdigest()[:12]} -->\n".encode()
