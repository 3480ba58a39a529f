"""Which files are read, up to what size, and by which reader. Each reader is imported when needed."""

import re
from dataclasses import replace
from enum import Enum
from pathlib import PurePath

from assistant.core.errors import InputError
from assistant.core.text import encoding_of, shortened, unusual, without_colours
from assistant.files.notes.document import Document, Section
from assistant.store.sources.skipped import SkippedError

MAX_CHARACTERS = 5_000_000


class Format(Enum):
    MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".qmd", ".rmd")
    TEXT = (".txt", ".text", ".rst", ".org", ".adoc", "")
    HTML = (".html", ".htm", ".xhtml")
    PDF = (".pdf",)
    DOCX = (".docx",)

    def check_size(self, size: int) -> None:
        megabytes = {Format.PDF: 100, Format.DOCX: 100, Format.HTML: 20}.get(self, 5)
        if size > megabytes * 10**6:
            raise SkippedError("too_large", megabytes)


_BY_SUFFIX = {suffix: kind for kind in Format for suffix in kind.value}
_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|webp|svg|bmp|tiff?|heic|avif|ico|mp[34]|m4a|wav|flac|ogg|mov|mkv|webm)"
)


def format_of(name: str) -> Format | None:
    return _BY_SUFFIX.get(PurePath(name).suffix.lower())


def is_media(name: str) -> bool:
    return _MEDIA.fullmatch(PurePath(name).suffix.lower()) is not None


def checked_encoding(name: str | None) -> str | None:
    try:
        unusual(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError("notes.bad_encoding", name=name) from None
    return name


def read(data: bytes, kind: Format, encoding: str | None = None) -> Document:
    """Raises SkippedError with the cause."""
    if not data:
        raise SkippedError("empty")
    try:
        document = _parsed(data, kind, encoding)
    except (SkippedError, ImportError):
        raise
    except Exception as error:  # Parsers fail in many ways on a damaged file, and none may stop the rest.
        raise SkippedError("broken", shortened(str(error) or type(error).__name__, 100)) from error
    if sum(len(section.text) for section in document.sections) > MAX_CHARACTERS:
        raise SkippedError("too_long", f"{MAX_CHARACTERS:,}")
    return document


def _parsed(data: bytes, kind: Format, encoding: str | None) -> Document:
    match kind:
        case Format.PDF:
            from assistant.files.notes.readers.pdf import read_pdf

            return read_pdf(data)
        case Format.DOCX:
            from assistant.files.notes.readers.docx import read_docx

            return read_docx(data)
    if (encoding := encoding or encoding_of(data)) is None:
        raise SkippedError("binary")
    text = without_colours(data.decode(encoding, errors="replace")).lstrip("\ufeff").replace("\0", "")
    return replace(_read_text("\n".join(text.splitlines()), kind), encoding=unusual(encoding))


def _read_text(text: str, kind: Format) -> Document:
    match kind:
        case Format.HTML:
            from assistant.files.notes.readers.hypertext import parsed, read_html

            return read_html(parsed(text))
        case Format.MARKDOWN:
            from assistant.files.notes.readers.markdown import read_markdown

            return read_markdown(text)
    return Document([Section(text)])
