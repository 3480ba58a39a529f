"""Finds the files to import in a folder, a zip, or zips inside those. No member is written under its name."""

import io
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from assistant.core.errors import InputError
from assistant.core.text import decode, well_formed
from assistant.files.notes.drafts import diary_day
from assistant.files.notes.formats import Format
from assistant.files.notes.locations import is_among_templates, is_passed_over

MAX_DEPTH = 3
MAX_FILES = 200_000
MAX_UNPACKED_GB = 20
MAX_RATIO = 200
"""How many times its packed size an archive may unpack to, beyond the first 50 MB. Text packs 10 to 1."""
MAX_ARCHIVES = 200

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_OF_TABLES = (".csv", ".tsv", ".xlsx", ".ofx", ".qfx")
_SUFFIXES = (*JSON_SUFFIXES, *_OF_TABLES, *Format.MARKDOWN.value, ".ics", ".vcf", ".vcard", ".enex", ".zip")
_ANY_RATIO = 50_000_000
_CHATS = re.compile(r"conversations[\d ()_-]*\.json", re.IGNORECASE)
_BESIDE_CHATS = re.compile(r"memories[\d ()_-]*\.json", re.IGNORECASE)
_EXPORTS = re.compile(r"(?:(?:^|/)_chat|whatsapp[^/]*)\.txt$|(?:flomo.*|的笔记)\.html$", re.IGNORECASE)
_PORTAL = "User Online Activity"  # The folder of OpenAI's privacy portal that holds the chats.
_UTF8_NAME = 1 << 11


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    modified: float | None = None
    """In Unix time. A zip's members have only the time of the export."""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


@contextmanager
def unzipping(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # The last: a password.
        raise InputError("transfer.bad_zip", name=name) from error


class Unpacker(ExitStack):
    """Everything is listed, and every limit checked, before the first file is read."""

    def __init__(self) -> None:
        super().__init__()
        self.unread: list[str] = []
        self.broken: dict[str, InputError] = {}
        self._copies = count()
        self._name = ""
        self._files = self._archives = self._unpacked = self._packed = 0

    def files(self, source: Path | IO[bytes]) -> list[File]:
        self._name = name = well_formed(source.name) if isinstance(source, Path) else "-"
        if not isinstance(source, Path):
            source = self._copy(source)
        elif not source.exists():
            raise InputError("transfer.no_such_file", path=source)
        elif source.is_dir():
            return self._chosen(_in_folder(source), depth=0)
        elif not source.is_file():
            with source.open("rb") as pipe:
                source = self._copy(pipe)
        file = _on_disk(name, source)
        with file.open() as stream:
            if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                return [file]
        archive = self._opened(source, name, depth=1)
        if "xl/workbook.xml" in archive.namelist():
            return [file]
        if "[Content_Types].xml" in archive.namelist():
            raise InputError("transfer.not_text", name=name)
        self._packed = file.size
        return self._chosen(_in_archive(archive, ""), depth=1)

    def _chosen(self, found: Iterable[File], depth: int) -> list[File]:
        files = []
        for file in found:
            self._files += 1
            if self._files > MAX_FILES:
                raise InputError("transfer.too_many_files", name=self._name, limit=MAX_FILES)
            if not is_passed_over(file.path):
                files.append(file)
        is_wanted = _wanted_among(files)
        wanted = sorted(filter(is_wanted, files), key=lambda file: file.name)
        self.unread += [file.name for file in files if not is_wanted(file)]
        if depth:
            self._check_size(sum(file.size for file in wanted))
        return [
            each
            for file in wanted
            for each in (self._inside(file, depth) if file.suffix == ".zip" else [file])
        ]

    def _check_size(self, more: int) -> None:
        self._unpacked += more
        limit = min(MAX_UNPACKED_GB * 10**9, _ANY_RATIO + MAX_RATIO * self._packed)
        if self._unpacked > limit:
            raise InputError("transfer.unpacks_too_large", name=self._name, limit=limit // 10**6)

    def _inside(self, file: File, depth: int) -> list[File]:
        self._packed += 0 if depth else file.size
        try:
            with unzipping(file.name), file.open() as stream:
                path = self._copy(stream) if depth else Path(stream.name)
            archive = self._opened(path, file.name, depth + 1)
        except InputError as error:
            if error.phrase.key != "transfer.bad_zip":
                raise
            self.broken[file.name] = error
            return []
        return self._chosen(_in_archive(archive, f"{file.name}/"), depth + 1)

    def _opened(self, path: Path, name: str, depth: int) -> zipfile.ZipFile:
        if depth > MAX_DEPTH or self._archives >= MAX_ARCHIVES:
            raise InputError("transfer.too_many_zips", name=self._name, depth=MAX_DEPTH, limit=MAX_ARCHIVES)
        with unzipping(name):
            archive = self.enter_context(zipfile.ZipFile(path))
        self._archives += 1
        return archive

    @cached_property
    def _scratch(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="assistant-import-")))

    def _copy(self, stream: IO[bytes]) -> Path:
        path = self._scratch / str(next(self._copies))
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return path


def _wanted_among(files: list[File]) -> Callable[[File], bool]:
    """Beside an assistant's chats lie its account details and uploads, which are not the user's memories."""
    names = {file.name for file in files}
    chat_folders = {file.path.parent for file in files if _CHATS.fullmatch(file.path.name)}
    portals = {folder.parent for file in files for folder in file.path.parents if folder.name == _PORTAL}

    def is_wanted(file: File) -> bool:
        path = file.path
        if _CHATS.fullmatch(path.name) or _BESIDE_CHATS.fullmatch(path.name):
            return True
        if not portals.isdisjoint(path.parents):
            return file.suffix == ".zip" and path.name.lower().startswith("conversations")
        if not chat_folders.isdisjoint(path.parents):
            return file.suffix in (".ics", ".vcf", ".enex") and path.parent in chat_folders
        if file.suffix == ".csv" and f"{file.name[:-4]}_all.csv" in names:  # Notion's view of a whole table.
            return False
        is_export = _EXPORTS.search(file.name) is not None
        is_diary = file.suffix in Format.TEXT.value and diary_day(file.name) is not None
        return (file.suffix in _SUFFIXES or is_diary or is_export) and not is_among_templates(path)

    return is_wanted


def _on_disk(name: str, path: Path) -> File:
    status = path.stat()
    return File(name, status.st_size, lambda: io.BufferedReader(io.FileIO(path)), status.st_mtime)


def _in_folder(folder: Path) -> Iterator[File]:
    """No link to a folder is followed, and no pipe or device is opened."""
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_passed_over(PurePosixPath(name))]
        for path in filter(Path.is_file, (Path(place, name) for name in names)):
            yield _on_disk(well_formed(path.relative_to(folder).as_posix()), path)


def _in_archive(archive: zipfile.ZipFile, prefix: str) -> Iterator[File]:
    for member in archive.infolist():
        name = member.filename
        if not (name.isascii() or member.flag_bits & _UTF8_NAME):  # As Windows writes names in China.
            name = decode(name.encode("cp437", "replace")) or name
        parts = [part for part in name.replace("\\", "/").split("/") if part.strip(".")]
        if parts and not member.is_dir():
            yield File(prefix + "/".join(parts), member.file_size, partial(archive.open, member))
