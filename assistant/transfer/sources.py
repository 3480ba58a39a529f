"""Opens what is to be imported, and picks each file's reader by its content."""

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from assistant.catalogue import Phrase
from assistant.errors import InputError
from assistant.reporting import Reporter
from assistant.text import encoding_of
from assistant.transfer import dates, json_files, tables
from assistant.transfer.entries import Entry

_BLOCK = 65_536
_PROGRESS_STEP = 2048
_CONVERSATIONS = re.compile(r"conversations[\d ()_-]*\.json", re.IGNORECASE)
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class _File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


def read_entries(
    source: Path | IO[bytes], reporter: Reporter, day_first: bool | None = None
) -> Generator[Entry, None, None]:
    """The entries of a file, a zip, an unpacked export or a stream. Raises InputError if it is none."""
    with ExitStack() as stack:
        files = _files(source, stack)
        total = sum(file.size // _PROGRESS_STEP for file in files)
        advance = stack.enter_context(reporter.progress(Phrase("transfer.importing"), total))
        for file in files:
            if len(files) == 1:
                yield from _entries(file, advance, day_first)
                continue
            try:
                yield from (replace(entry, file=file.name) for entry in _entries(file, advance, day_first))
            except InputError as error:
                yield Entry("line", 1, fault=error.phrase, file=file.name)


def _files(source: Path | IO[bytes], stack: ExitStack) -> list[_File]:
    name = source.name if isinstance(source, Path) else "-"
    if isinstance(source, Path) and source.is_dir():
        found = [path for path in source.iterdir() if _CONVERSATIONS.fullmatch(path.name)]
        return _chosen([_File(p.name, p.stat().st_size, partial(io.FileIO, p)) for p in found], name)
    if isinstance(source, Path) and not source.exists():
        raise InputError("transfer.no_such_file", path=source)
    stream = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
    if not isinstance(source, Path) or not stream.seekable():
        stream, piped = stack.enter_context(tempfile.TemporaryFile()), stream  # noqa: SIM115
        shutil.copyfileobj(piped, stream)
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return [_File(name, size, lambda: stream)]
    with _unzipping(name):
        archive = stack.enter_context(zipfile.ZipFile(stream))
    if "[Content_Types].xml" in archive.namelist():
        raise InputError("transfer.not_text", name=name)
    return _chosen(
        [_File(i.filename, i.file_size, partial(archive.open, i)) for i in archive.infolist()], name
    )


def _chosen(files: list[_File], name: str) -> list[_File]:
    """An export's conversations, without its account details; of any other archive, every data file."""
    paths = {file: PurePosixPath(file.name) for file in sorted(files, key=lambda file: file.name)}
    chosen = [file for file, path in paths.items() if _CONVERSATIONS.fullmatch(path.name)] or [
        file
        for file, path in paths.items()
        if path.suffix.lower() in (*_JSON_SUFFIXES, ".csv", ".tsv") and not path.name.startswith(".")
    ]
    if not chosen:
        raise InputError("transfer.nothing_inside", name=name)
    return chosen


@contextmanager
def _unzipping(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # The last: a password.
        raise InputError("transfer.bad_zip", name=name) from error


def _entries(file: _File, advance: Callable[[int], None], day_first: bool | None) -> Iterator[Entry]:
    with _unzipping(file.name), file.open() as stream:
        encoding = _encoding(stream, file.name)

        @cache
        def habit() -> bool | None:
            position = stream.tell()
            found = dates.day_comes_first(entry.values for entry in _read(stream, encoding, file.name))
            stream.seek(position)
            return found

        done = 0
        with closing(_read(stream, encoding, file.name)) as entries:
            for entry in entries:
                if dates.is_ambiguous(entry.values):
                    order = habit() if day_first is None else day_first
                    entry = (
                        entry if order is None else replace(entry, values=dates.settled(entry.values, order))
                    )
                yield entry
                if (reached := stream.tell() // _PROGRESS_STEP) > done:
                    advance(reached - done)
                    done = reached


def _encoding(stream: IO[bytes], name: str) -> str:
    sample = _sample(stream)
    encoding = encoding_of(sample) if sample else "utf-8"
    if encoding is None:
        raise InputError("transfer.not_text", name=name)
    return encoding


def _sample(stream: IO[bytes]) -> bytes:
    """The first words that are not ASCII, which a sample full of JSON or English would drown."""
    stream.seek(0)
    blocks = iter(partial(stream.read, _BLOCK), b"")
    first = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    part = first + stream.read(_BLOCK)
    if b"\0" in part:  # UTF-16 has no words to split at.
        return part
    words = [word for word in part.split() if not word.isascii()]
    # One damaged line is reported on its own; it must not change how all the others are read.
    sound = [word for word in words if word.decode(errors="ignore").encode() == word]
    return b" ".join(sound if 2 * len(sound) > len(words) else words)


def _read(stream: IO[bytes], encoding: str, name: str) -> Generator[Entry, None, None]:
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    try:
        head = io.StringIO(text.read(_BLOCK), newline="").readlines()
        text.seek(0)
        first, second = json_files.opening(head)
        if json_files.is_document(first, second):
            yield from json_files.read_document(text)
        elif not first.startswith("{") and (header := tables.find_header(head)):
            yield from tables.read_table(text, header)
        elif name.endswith(_JSON_SUFFIXES) or json_files.may_be_lines(head):
            yield from json_files.read_lines(text)
        else:
            raise InputError("transfer.no_header", name=name)
    except UnicodeDecodeError:
        raise InputError("transfer.not_text", name=name) from None
    finally:
        text.detach()
