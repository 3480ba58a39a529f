"""One file being read: its text, the user's corrections, and where to say how it was read."""

import datetime
import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import IO, Any, TextIO

from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.text import encoding_of, unusual
from assistant.files.transfer.archives import File
from assistant.files.transfer.report import Report

BLOCK = 65_536
MAX_LINE = 10_000_000
MAX_ITEM = 50_000_000
_LINE_ENDS = ("\n", "\r")
_ATTACHED = '"attachments": [{"id": "'  # An export's line holds a memory's files, and so may be longer.

# Bytes that the file's encoding has no character for, as `surrogateescape` reads them.
UNDECODED = re.compile("[\udc80-\udcff]")

# What surrounds data that was pasted from a chat or a web page.
FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)


class NotAnExportError(Exception):
    """One of several files holds nothing that can be imported."""


@dataclass(frozen=True)
class Options:
    day_first: bool | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """Roles, by heading or column number."""
    positive: str | None = None
    """Whether a statement's sums above zero were `spent` or `earned`."""
    decimal: str | None = None
    date: datetime.date | None = None
    """For rows with no date, or the last day of those with no year."""
    account: str | None = None
    tags: tuple[str, ...] = ()
    recall: Callable[[str], dict[str, Any]] = lambda layout: {}
    """What the user said before about a layout."""


@dataclass
class Reading:
    file: File
    context: Context
    options: Options
    report: Report
    is_alone: bool
    """The user named this very file, so it is read even if its kind is in doubt."""
    _streams: list[IO[bytes]] = field(default_factory=list)

    @property
    def position(self) -> int:
        """How far the reading has got."""
        return next((stream.tell() for stream in self._streams if not stream.closed), 0)

    @cached_property
    def encoding(self) -> str:
        encoding = self.options.encoding or encoding_of(self._sample())
        if encoding is None:
            raise InputError("transfer.not_text", name=self.file.name)
        if name := unusual(encoding):
            self.report.encodings[self.file.name] = name
        return encoding if name else "utf-8-sig"

    def _sample(self) -> bytes:
        """The first words that are not ASCII, which a sample full of JSON or English would drown."""
        with self.file.open() as stream:
            blocks = iter(partial(stream.read, BLOCK), b"")
            first = next((block for block in blocks if not block.isascii() or b"\0" in block), b" ")
            part = first + stream.read(BLOCK)
        if b"\0" in part:  # UTF-16 has no words to split at.
            return part
        words = [word for word in part.split() if not word.isascii()]
        # One damaged line is reported on its own; it must not change how all the others are read.
        sound = [word for word in words if word.decode(errors="ignore").encode() == word]
        return b" ".join(sound if 2 * len(sound) > len(words) else words) or b" "

    @cached_property
    def head(self) -> list[str]:
        with self.text() as text:
            return io.StringIO(text.read(BLOCK), newline="").readlines()

    def data(self) -> IO[bytes]:
        """The file from its start."""
        self._streams.append(self.file.open())
        return self._streams[-1]

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        encoding = self.encoding
        try:
            with self.data() as stream:
                yield io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
        except UnicodeError:
            raise InputError("transfer.not_text", name=self.file.name) from None

    def lines(self) -> Iterator[str | None]:
        """Each line, or None for one past the limit, which is passed over in pieces."""
        with self.text() as text:
            while line := text.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE and _ATTACHED in line and not line.endswith(_LINE_ENDS):
                    line += text.readline(MAX_ITEM - MAX_LINE)
                if len(line) <= MAX_LINE or line.endswith(_LINE_ENDS):
                    yield line
                    continue
                while line and not line.endswith(_LINE_ENDS):
                    line = text.readline(MAX_LINE)
                yield None
