"""Opens what is to be imported, and picks each file's reader by its content."""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from assistant.core.catalogue import Phrase
from assistant.core.context import Context
from assistant.core.errors import InputError, explained
from assistant.files.notes.drafts import diary_day
from assistant.files.notes.formats import Format
from assistant.files.transfer.archives import JSON_SUFFIXES, Unpacker, unzipping
from assistant.files.transfer.entries import Entry, digest
from assistant.files.transfer.reading import FENCE, NotAnExportError, Options, Reading
from assistant.files.transfer.report import Report
from assistant.files.transfer.sources import chats, json_files, pages
from assistant.files.transfer.tables import sheets

_PROGRESS_STEP = 2048
_FLOMO = re.compile(r'class="memos?"|<title>flomo')
# Markup, Quicken's and SWIFT's statements, mail and subtitles.
_OTHER_FORMAT = re.compile(
    r"%PDF|<[!?]?[A-Z][^<>]*>|\{\\RTF|!(?:TYPE|ACCOUNT|OPTION)|:20:"
    r"|FROM \S+@|(?:RETURN-PATH|MIME-VERSION):|WEBVTT|BEGIN:"
)
# Other messengers put a name and a time on a line above each message, or before it.
_MOMENT = r"\d{4}[-/]\d\d?[-/]\d\d? \d\d?:\d\d:\d\d"
_ABOVE_A_MESSAGE = re.compile(rf"[^,;\t|]{{1,40}} \(?{_MOMENT}\)?:?|{_MOMENT} [^,;\t|]{{1,40}}")
_A_MESSAGE = re.compile(
    r"\d\d:\d\d\t[^\t\d]{1,40}\t[^\t]+$|\[[^\[\]]{0,24}\d\d?:\d\d[^\[\]]{0,8}\] (?:<|[^:]{1,40}:)"
)


def read_entries(
    source: Path | IO[bytes], context: Context, options: Options, report: Report
) -> Generator[Entry, None, None]:
    """The entries of a file, a zip, a folder or a stream. Raises InputError if it holds no export."""
    with Unpacker() as unpacker:
        files = unpacker.files(source)
        report.unread = unpacker.unread
        for name, error in unpacker.broken.items():
            yield Entry("file", 0, fault=error.phrase, file=name)
        total = sum(file.size // _PROGRESS_STEP for file in files)
        with context.progress(Phrase("transfer.importing"), total) as advance:
            for file in files:
                reading, done = Reading(file, context, options, report, is_alone=len(files) == 1), 0
                for entry in _of_file(reading, _place(source, file.name)):
                    yield entry
                    if (reached := reading.position // _PROGRESS_STEP) > done:
                        advance(reached - done)
                        done = reached
                advance(file.size // _PROGRESS_STEP - done)
        if {file.name for file in files} <= {*report.unread} and not unpacker.broken:
            raise InputError("transfer.nothing_inside", name=source.name)


def _place(source: Path | IO[bytes], name: str) -> str | None:
    """The same for a file whether it is named itself or by its folder. A stream has none."""
    if not isinstance(source, Path):
        return None
    is_named = source.name == name and source.is_file()
    return digest(str(source.resolve() if is_named else source.resolve() / name))


def _of_file(reading: Reading, place: str | None) -> Iterator[Entry]:
    name = None if reading.is_alone else reading.file.name
    keys: Counter[str] = Counter()
    try:
        with unzipping(reading.file.name):
            for entry in _entries(reading):
                origin = entry.origin
                if origin and origin.name:
                    origin = replace(origin, place=place)
                elif origin and origin.key:  # Two things that the source does not tell apart are still two.
                    keys[origin.key] += 1
                    if (copy := keys[origin.key]) > 1:
                        origin = replace(origin, key=f"{origin.key}-{copy}", alias=None, uid=None)
                yield replace(entry, file=name, origin=origin)
    except NotAnExportError:
        reading.report.unread.append(reading.file.name)
    except (InputError, OSError) as error:
        if reading.is_alone:
            raise
        yield Entry("file", 0, fault=explained(error), file=name)


def _entries(reading: Reading) -> Iterator[Entry]:
    """The heavier readers are imported when a file needs them."""
    file = reading.file
    with reading.data() as stream:
        if stream.read(4) == b"PK\x03\x04":
            return sheets.read_workbook(reading)
    head = reading.head
    opening = next((line for line in map(str.strip, head) if line and not FENCE.match(line)), "").upper()
    if opening.startswith(("BEGIN:VCALENDAR", "BEGIN:VEVENT", "BEGIN:VTODO")) or file.suffix == ".ics":
        from assistant.files.transfer.sources.calendars import read_calendar

        return read_calendar(reading)
    if opening.startswith("BEGIN:VCARD") or file.suffix in (".vcf", ".vcard"):
        from assistant.files.transfer.sources.vcards import read_cards

        return read_cards(reading)
    markup = "".join(head) if opening.startswith("<") else ""
    if "<en-export" in markup or file.suffix == ".enex":
        from assistant.files.transfer.sources.evernote import read_notebook

        return read_notebook(reading)
    if opening.startswith("OFXHEADER") or re.search(r"<OFX\s*>", markup):
        from assistant.files.transfer.statements.ofx import read_ofx

        return read_ofx(reading)
    is_json = json_files.is_json(head)
    if chats.is_whatsapp(head) and file.suffix not in Format.MARKDOWN.value:
        return chats.read_whatsapp(reading)
    if file.suffix in Format.MARKDOWN.value or (file.suffix in Format.TEXT.value and diary_day(file.name)):
        return json_files.read_json(reading) if is_json else pages.read_page(reading)
    if is_json or file.suffix in JSON_SUFFIXES:
        return json_files.read_json(reading)
    if _FLOMO.search(markup):
        from assistant.files.transfer.sources.flomo import read_memos

        return read_memos(reading)
    if _OTHER_FORMAT.match(opening) or _is_a_chat(head):
        raise InputError("transfer.not_known", name=file.name) if reading.is_alone else NotAnExportError
    return sheets.read_table(reading)


def _is_a_chat(head: list[str]) -> bool:
    lines = [line.strip() for line in head if line.strip()]
    above = sum(bool(_ABOVE_A_MESSAGE.fullmatch(line)) for line in lines) / len(lines)
    return 1 / 4 <= above <= 1 / 2 or 2 * sum(bool(_A_MESSAGE.match(line)) for line in lines) > len(lines)
