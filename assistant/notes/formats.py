"""Which files are read, up to what size, and by which reader. Each reader is imported when needed."""

import re
from enum import Enum
from pathlib import PurePath

from assistant.notes.document import Document, Section, SkippedError
from assistant.text import decode, shortened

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


def read(data: bytes, kind: Format) -> Document:
    """Raises SkippedError with the cause."""
    if not data:
        raise SkippedError("empty")
    try:
        document = _parsed(data, kind)
    except (SkippedError, ImportError):
        raise
    except Exception as error:  # Parsers fail in many ways on a damaged file, and none may stop the rest.
        raise SkippedError("broken", shortened(str(error) or type(error).__name__, 100)) from error
    if sum(len(section.text) for section in document.sections) > MAX_CHARACTERS:
        raise SkippedError("too_long", f"{MAX_CHARACTERS:,}")
    return document


def _parsed(data: bytes, kind: Format) -> Document:
    match kind:
        case Format.PDF:
            from assistant.notes.pdf import read_pdf

            return read_pdf(data)
        case Format.DOCX:
            from assistant.notes.docx import read_docx

            return read_docx(data)
        case Format.HTML:
            from assistant.notes.hypertext import parsed, read_html

            return read_html(parsed(_text(data)))
        case Format.MARKDOWN:
            from assistant.notes.markdown import read_markdown

            return read_markdown(_text(data))
        case Format.TEXT:
            return Document([Section(_text(data))])


def _text(data: bytes) -> str:
    text = decode(data)
    if text is None:
        raise SkippedError("binary")
    return "\n".join(text.replace("\0", "").splitlines())
