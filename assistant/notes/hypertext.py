"""Reads HTML as plain text under its headings."""

import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PageElement

from assistant.notes.document import Document, Heading, SkippedError, outlined

_UNREAD = {"title", "script", "style", "template", "noscript", "svg", "nav", "button", "select", "iframe"}
_PARAGRAPHS = {
    *("p", "div", "pre", "blockquote", "table", "ul", "ol", "dl", "hr", "figure", "figcaption", "summary"),
    *("main", "section", "article", "header", "footer", "aside", "address", "center", "form"),
}
# Breaks are marked by kinds of white space that no text holds once its own is collapsed.
_ROW, _CELL, _LINE, _PARAGRAPH = "\x1e", "\x1f", "\v", "\f"
_OPENINGS = {"tr": _ROW, "td": _CELL, "th": _CELL} | dict.fromkeys(["br", "li", "dt", "dd"], _LINE)
_LEVELS = {f"h{level}": level for level in range(1, 7)}


def parsed(markup: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnusualUsageWarning)  # XHTML, or a page that holds only an address.
        return BeautifulSoup(markup, "lxml")


def read_html(page: BeautifulSoup) -> Document:
    """Where the page marks its main content, only that is read."""
    main = [part for part in page.select("main, [role=main]", limit=2) if part.get_text().strip()]
    title = next((tag for tag in page.find_all("title", limit=1) if not tag.find_parent("svg")), None)
    name = " ".join(title.get_text().split()) if title else ""
    blocks = list(_blocks(main[0] if len(main) == 1 else page))
    if not any(block.text if isinstance(block, Heading) else block.strip() for block in blocks):
        raise SkippedError("empty")  # A page that scripts would fill in has only its title.
    # "Sourdough - The Bread Blog" adds nothing to a heading that says "Sourdough".
    tops = [block.text for block in blocks if isinstance(block, Heading) and block.level == 1 and block.text]
    return outlined(blocks, tops[0] if len(tops) == 1 and tops[0] in name else name)


def _blocks(root: Tag) -> Iterator[Heading | str]:
    text: list[str] = []
    level = 0
    for piece in _pieces(root):
        if isinstance(piece, str):
            text.append(piece)
            continue
        joined = "".join(text)
        yield Heading(level, " ".join(joined.split()).strip("¶ ")) if level else _with_breaks(joined)
        text, level = [], piece
    yield _with_breaks("".join(text))


def _with_breaks(text: str) -> str:
    """Each run of marked breaks becomes its strongest: a new row, a new cell, a line or a paragraph."""

    def strongest(run: re.Match[str]) -> str:
        marks = {_ROW: "\n", _CELL: " | ", _LINE: "\n", _PARAGRAPH: "\n\n", "\n": run[0]}
        return next((shown for mark, shown in marks.items() if mark in run[0]), " ")

    return re.sub(r"\s+", strongest, text)


def _pieces(root: Tag) -> Iterator[str | int]:
    """Text and marked breaks in reading order, with a heading's level before it and 0 after it.

    It keeps its own stack, since tags left unclosed nest deeper than Python recurses.
    """
    stack: list[tuple[PageElement | str | int, bool]] = [(root, False)]
    while stack:
        node, preformatted = stack.pop()
        if isinstance(node, Tag):
            if node.name not in _UNREAD and node.get("role") != "navigation":
                before, after = _marks(node.name)
                inside = preformatted or node.name == "pre"
                stack += [(item, inside) for item in (after, *reversed(node.contents), before)]
        elif type(node) is NavigableString:  # Its subclasses are comments and declarations.
            yield str(node) if preformatted else re.sub(r"\s+", " ", node)
        elif not isinstance(node, PageElement):
            yield node


def _marks(tag: str) -> tuple[str | int, str | int]:
    if tag in _LEVELS:
        return _LEVELS[tag], 0
    return (_PARAGRAPH, _PARAGRAPH) if tag in _PARAGRAPHS else (_OPENINGS.get(tag, ""), "")
