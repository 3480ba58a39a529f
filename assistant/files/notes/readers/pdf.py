"""Reads a PDF's text, page by page."""

import io
import logging
import re
from dataclasses import replace

import pypdf

from assistant.core.text import HAN
from assistant.files.notes.document import Document, Section
from assistant.files.notes.readers.pdf_forms import filled_in
from assistant.index import recognition
from assistant.store.sources.skipped import SkippedError

MAX_PAGES, MAX_SCANS = 3000, 100
_WRAP_IN_WORD = re.compile(f"(?<=[a-z])-\n(?=[a-z])|(?<=[{HAN}，、]) ?\n(?=[{HAN}])")
_WRAP_MARK = "\x02"  # What PDFium leaves of a hyphen at the end of a line.
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pdf(data: bytes) -> Document:
    """A file that is locked only against copying or printing opens, with the empty password."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs every flaw that it gets past.
    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise SkippedError("too_many_pages", MAX_PAGES)
        sections = [Section(_text_of(page), page=number) for number, page in enumerate(pages, 1)]
    except pypdf.errors.FileNotDecryptedError as error:
        raise SkippedError("encrypted") from error
    bare = (pages[number] for number, each in enumerate(sections) if len(each.text) < recognition.A_CAPTION)
    has_scans = any(page.images.keys() for page in bare)
    is_read = has_scans and recognition.is_installed()
    if is_read and (read := recognition.pdf_pages(data, MAX_SCANS)):
        pairs = zip(sections, (text.replace(_WRAP_MARK, "") for text in read), strict=False)
        sections = [replace(each, text=max(each.text, text.strip(), key=len)) for each, text in pairs]
    if not any(section.text for section in sections):
        # With no detail, a sync tries again once the extra is there.
        raise SkippedError("scanned" if has_scans else "empty", "tried" if is_read else "")
    return Document(sections)


def _text_of(page: pypdf.PageObject) -> str:
    text = _WRAP_IN_WORD.sub("", page.extract_text().strip().translate(_LIGATURES))
    return "\n".join([text, *filled_in(page)]).strip()
