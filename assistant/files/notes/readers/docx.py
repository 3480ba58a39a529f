"""Reads a Word document, with its footnotes, endnotes and comments where they are anchored."""

import io
import zipfile

import mammoth
from bs4 import BeautifulSoup

from assistant.files.notes.document import Document
from assistant.files.notes.readers.hypertext import parsed, read_html
from assistant.store.sources.skipped import SkippedError

MAX_UNPACKED_MB = 30
_STYLES = "comment-reference => sup\np[style-name='Title'] => h1:fresh"
_NOTES = ("footnote-", "endnote-", "comment-")


def read_docx(data: bytes) -> Document:
    # A password turns the zip into an OLE file, which holds it as a stream of this name.
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SkippedError("encrypted" if "EncryptedPackage".encode("utf-16-le") in data else "old_word")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist() if _may_be_xml(part)) > MAX_UNPACKED_MB * 10**6:
            raise SkippedError("unpacks_too_large", MAX_UNPACKED_MB)
        plainer = _with_single_strikes(archive)
    converted = mammoth.convert_to_html(
        plainer, style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda image: []
    )
    page = parsed(converted.value)
    _inline_notes(page)
    return read_html(page)


def _with_single_strikes(archive: zipfile.ZipFile) -> io.BytesIO:
    """The document without its pictures, and with double strike-through as single, which mammoth knows."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for part in filter(_may_be_xml, archive.infolist()):
            copy.writestr(part.filename, archive.read(part).replace(b"w:dstrike", b"w:strike"))
    return packed


def _may_be_xml(part: zipfile.ZipInfo) -> bool:
    """Pictures are never unpacked, but a name alone does not show that a part is one."""
    return part.filename.endswith((".xml", ".rels")) or part.file_size > 50 * part.compress_size


def _inline_notes(page: BeautifulSoup) -> None:
    """Left in a list at the end, they would be cited under the last heading."""
    notes = {
        f"#{tag['id']}": tag for tag in page.select("li[id], dt[id]") if str(tag["id"]).startswith(_NOTES)
    }
    for link in page.select("sup > a[href]"):
        if note := notes.pop(str(link["href"]), None):
            text = note.find_next_sibling("dd") or note if note.name == "dt" else note
            words = " ".join(part.get_text() for part in text.contents).strip(" ↑")
            link.replace_with(f" ({words})")
            text.clear()
            note.extract()
