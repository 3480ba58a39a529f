"""Small facts about text that every layer needs."""

import codecs
import re
import unicodedata
from functools import cache
from typing import Any, Literal

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAN = re.compile(f"[{HAN}]")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252")
_CODE_PAGES = {"gbk": "gb18030", "gb18030": "gb18030", "big5": "big5", "cp950": "big5", "cp1252": "cp1252"}
_COLOUR_CODE = r"\x1b\[[0-9;?]*+[A-Za-z]"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def language_of(text: str) -> Literal["en", "zh"] | None:
    """The language a message is written in, or None if it holds no words.

    Chinese borrows Latin words far more often than the reverse, so it wins a close count.
    """
    characters, words = len(_HAN.findall(text)), len(re.findall(r"[A-Za-z]{2,}", text))
    if not characters and not words:
        return None
    return "zh" if characters >= words else "en"


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def simplified(text: str) -> str:
    """The text with traditional Chinese characters made simplified."""
    return str(_converter().convert(well_formed(text))) if has_han(text) else text


def folded(text: str) -> str:
    """The text without differences of case, width or Chinese script, for matching."""
    return simplified(unicodedata.normalize("NFKC", text).casefold())


def printable(text: str) -> str:
    """The text with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def well_formed(text: str) -> str:
    """The text without NULs or lone surrogates, which SQLite and JSON readers cannot hold."""
    return re.sub("[\x00\ud800-\udfff]", "\ufffd", text)


def shortened(text: str, length: int) -> str:
    """The text on one line of at most `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def without_colours(text: str) -> str:
    """The text without the codes that a terminal's output leaves in a file."""
    return re.sub(_COLOUR_CODE, "", text)


def encoding_of(data: bytes, local: str = "utf-8") -> str | None:
    """The encoding of a text's bytes, or None if they are binary. A `local` code page narrows the choice."""
    import chardet

    page = _CODE_PAGES.get(codecs.lookup(local).name)
    data = re.sub(_COLOUR_CODE.encode(), b"", data)
    among, otherwise = ("utf-8", "utf-8-sig", page) if page else _ENCODINGS, page or "cp1252"
    found = chardet.detect(
        data, include_encodings=among, no_match_encoding=otherwise, max_bytes=len(data) or 1
    )
    return found["encoding"]


def unusual(encoding: str) -> str | None:
    """The encoding's name, unless it is UTF-8. Raises LookupError if it is no text encoding."""
    "".encode(encoding)
    name = codecs.lookup(encoding).name
    return None if name in ("ascii", "utf-8", "utf-8-sig") else name.removesuffix("hkscs")


def decode(data: bytes) -> str | None:
    """A file's bytes as text, or None if they are binary."""
    encoding = encoding_of(data)
    return without_colours(data.decode(encoding, errors="replace")) if encoding else None
