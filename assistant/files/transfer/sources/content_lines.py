"""The lines and components that iCalendar and vCard share, read one component at a time."""

import io
import quopri
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from vobject.base import ParseError, getLogicalLines, parseLine

from assistant.core.errors import InputError
from assistant.core.text import decode, shortened
from assistant.files.transfer.reading import MAX_LINE, UNDECODED, Reading

_BINARY = re.compile(r"(?:[\w-]+\.)?(PHOTO|LOGO|SOUND|KEY|IMAGE|ATTACH)[;:]", re.IGNORECASE)
_BASE64 = re.compile(r"[ \t].*|[A-Za-z0-9+/=]*")
_SAMSUNGS_LABEL = re.compile(r"(?<=;X-CUSTOM)\([^():]{0,1000}\)", re.IGNORECASE)
_UNQUOTED_ZONE = re.compile(r"(?<=;TZID=)(?:GMT|UTC)[+-]\d\d?:\d\d(?=:)")
_LONGEST_NAME = 2000  # With its parameters.


@dataclass(frozen=True)
class Line:
    name: str
    parameters: dict[str, str]
    raw: str
    group: str | None = None

    @property
    def text(self) -> str:
        return _unescaped(self.raw)

    def parts(self, separator: str) -> list[str]:
        pieces = re.findall(rf"((?:[^\\{separator}]|\\.?)*+){separator}", self.raw + separator, re.DOTALL)
        return [_unescaped(piece) for piece in pieces]


@dataclass
class Component:
    name: str
    number: int
    source: list[str] = field(default_factory=list)
    is_whole: bool = False
    size: int = 0


class Properties:
    """A component's own lines by name, and those of each component inside it. Raises InputError."""

    def __init__(self, source: list[str]) -> None:
        self.lines: dict[str, list[Line]] = {}
        self.inner: list[dict[str, list[Line]]] = []
        self.unreadable: list[str] = []
        if any(map(UNDECODED.search, source)):
            source = _rejoined(source)
        held = self.lines
        for written, _ in getLogicalLines(io.StringIO("\n".join(source)), allowQP=True):
            if (line := _line(written)) is None:
                self.unreadable.append(shortened(written, 60))
            elif line.name == "BEGIN":
                self.inner.append(held := {})
            elif line.name == "END":
                held = self.lines
            else:
                held.setdefault(line.name, []).append(line)

    def all(self, *names: str) -> list[Line]:
        return [line for name in names for line in self.lines.get(name, ()) if line.raw.strip()]

    def first(self, *names: str) -> Line | None:
        return next(iter(self.all(*names)), None)

    def text(self, *names: str) -> str:
        return line.text if (line := self.first(*names)) else ""


def components(reading: Reading, names: tuple[str, ...]) -> Iterator[Component]:
    """Those of the given names, without pictures and files. A line outside them is one of no name."""
    current, is_binary = None, False
    for number, read in enumerate(reading.lines(), 1):
        line = (read or "").lstrip("\ufeff").rstrip("\r\n")
        if is_binary and _BASE64.fullmatch(line):
            continue
        is_binary = False
        word, _, name = line[:40].strip().upper().partition(":")
        if word == "BEGIN" and name in names:
            if current:
                yield current
            current = Component(name, number)
        elif current is None:
            yield Component("", number, [line])
        elif (word, name) == ("END", current.name):
            current.is_whole = current.size <= MAX_LINE
            yield current
            current = None
        elif binary := _BINARY.match(line):
            is_binary = True
            current.source.append(f"{binary[1]}:-")
        elif not line and current.name == "VCARD" and current.source:
            current.source[-1] = current.source[-1].removesuffix("=")  # A soft break with nothing after it.
        elif line:
            if current.name == "VCARD" and line.rstrip().endswith("="):  # A soft break must end its line.
                line = line.rstrip()
            current.size += len(line)
            current.source += [line] if current.size <= MAX_LINE else []
    if current:
        yield current


def _rejoined(source: list[str]) -> list[str]:
    """Some programs fold a line in the middle of a character."""
    try:
        return re.sub("\n[ \t]", "", "\n".join(source)).encode(errors="surrogateescape").decode().split("\n")
    except UnicodeError:
        raise InputError("transfer.bad_bytes") from None


def _line(written: str) -> Line | None:
    written = _UNQUOTED_ZONE.sub(r'"\g<0>"', _SAMSUNGS_LABEL.sub("", written, count=1), count=1)
    try:
        name, listed, raw, group = parseLine(written[:_LONGEST_NAME])
    except ParseError:
        return None
    raw += written[_LONGEST_NAME:]
    parameters: dict[str, str] = {}
    for key, *values in listed:  # vCard 2.1 leaves out "TYPE=".
        name_of = key.upper() if values else "TYPE"
        parameters[name_of] = ",".join(filter(None, [parameters.get(name_of), *(values or [key])]))
    if any("QUOTED-PRINTABLE" in value.upper() for value in parameters.values()):
        data = quopri.decodestring(raw.encode())
        try:
            raw = data.decode(parameters.get("CHARSET", "utf-8"))
        except (UnicodeError, LookupError):
            raw = decode(data) or raw
    return Line(name.upper(), parameters, raw.replace("\r\n", "\n"), group)


def _unescaped(raw: str) -> str:
    return re.sub(r"\\([nN\\,;:])", lambda found: "\n" if found[1] in "nN" else found[1], raw).strip()
