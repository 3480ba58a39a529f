"""Reads a PDF's text, page by page."""

import io
import logging
import re
from dataclasses import replace
from itertools import repeat

import pypdf
from langchain_community.document_loaders.parsers.pdf import PyPDFParser
from langchain_core.documents.base import Blob

from assistant.core.text import HAN
from assistant.files.notes.document import Document, Section
from assistant.files.notes.readers.pdf_forms import filled_in
from assistant.index import recognition
from assistant.store.sources.skipped import SkippedError

MAX_PAGES, MAX_SCANS = 3000, 100
_WRAP_IN_WORD = re.compile(f"(?<=[a-z])-\n(?=[a-z])|(?<=[{HAN}，、]) ?\n(?=[{HAN}])")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pdf(data: bytes) -> Document:
    """A file that is locked only against copying or printing opens, with the empty password."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs every flaw that it gets past.
    parser = PyPDFParser(mode="page")
    sections: list[Section] = []
    try:
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        for page in parser.lazy_parse(Blob.from_data(data)):
            if page.metadata["total_pages"] > MAX_PAGES:
                raise SkippedError("too_many_pages", MAX_PAGES)
            text = _WRAP_IN_WORD.sub("", page.page_content.translate(_LIGATURES))
            text = "\n".join([text, *filled_in(pages[len(sections)])]).strip()
            sections.append(Section(text, page=len(sections) + 1))
    except pypdf.errors.FileNotDecryptedError as error:
        raise SkippedError("encrypted") from error
    is_blank = not any(section.text for section in sections)
    has_scans = any(
        len(s.text) < recognition.A_CAPTION and pages[n].images.keys() for n, s in enumerate(sections)
    )
    if has_scans and recognition.is_installed():
        read = recognition.pdf_pages(data, MAX_SCANS)
        if read is None and is_blank:
            raise SkippedError("too_many_scans", MAX_SCANS)
        sections = [
            replace(s, text=max(s.text, text, key=len))
            for s, text in zip(sections, read or repeat(""), strict=False)
        ]
    elif is_blank:
        raise SkippedError("scanned" if has_scans else "empty")
    return Document(sections)
