"""Reads HTML, and Evernote's dialect of it, as plain text under its headings."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PageElement

from assistant.files.notes.document import Document, Heading, outlined, tick_box
from assistant.store.sources.skipped import SkippedError

_UNREAD = {"title", "script", "style", "template", "noscript", "svg", "nav", "button", "iframe", "en-crypt"}
_UNREAD_INPUTS = {"hidden", "password", "submit", "button", "reset", "image", "file", "search"}
_PARAGRAPHS = {
    *("p", "div", "pre", "blockquote", "table", "ul", "ol", "dl", "hr", "figure", "figcaption", "summary"),
    *("main", "section", "article", "header", "footer", "aside", "address", "center", "form"),
}
# Breaks are marked by kinds of white space that no text holds once its own is collapsed.
_ROW, _LINE, _PARAGRAPH = "\x1e", "\v", "\f"
# These two hold on to the text beside them. A parser lets neither through.
_LEAD, _STRUCK, _UNSTRUCK, _INDENT = "\ud800", "\ud801", "\ud802", "\ud803"
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_WIDEST_CELL = 30
_DEEPEST_LIST = 8


@dataclass(frozen=True)
class _Surroundings:
    """What the tags around a node mean for it."""

    is_preformatted: bool = False
    is_in_cell: bool = False
    is_struck: bool = False
    depth: int = 0
    numbers: Iterator[int] | None = None


def parsed(markup: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnusualUsageWarning)  # XHTML, or a page that holds only an address.
        return BeautifulSoup(markup, "lxml")


def read_html(page: BeautifulSoup) -> Document:
    """Where the page marks its main content, only that is read."""
    main = [part for part in page.select("main, [role=main]", limit=2) if part.get_text().strip()]
    title = next((tag for tag in page.find_all("title", limit=1) if not tag.find_parent("svg")), None)
    name = " ".join(title.get_text().split()) if title else ""
    found = list(_blocks(main[0] if len(main) == 1 else page))
    if not any(block.text if isinstance(block, Heading) else block.strip() for block in found):
        raise SkippedError("empty")  # A page that scripts would fill in has only its title.
    # "Sourdough - The Bread Blog" adds nothing to a heading that says "Sourdough".
    tops = [block.text for block in found if isinstance(block, Heading) and block.level == 1 and block.text]
    return outlined(found, tops[0] if len(tops) == 1 and tops[0] in name else name)


def plain_text(markup: str) -> str:
    """A note that an editor wrote, with a `div` for each line."""
    found = (
        f"{'#' * each.level} {each.text}" if isinstance(each, Heading) else each
        for each in _blocks(parsed(markup))
    )
    return "\n".join(line.rstrip() for block in found for line in block.splitlines() if line.strip()).strip()


def _blocks(root: Tag) -> Iterator[Heading | str]:
    text: list[str] = []
    level = 0
    for piece in _pieces(root):
        if isinstance(piece, str):
            text.append(piece)
            continue
        joined = _laid_out("".join(text))
        yield Heading(level, " ".join(joined.split()).strip("¶ ")) if level else joined
        text, level = [], piece
    yield _laid_out("".join(text))


def _laid_out(text: str) -> str:
    """Each run of marked breaks becomes its strongest: a new row, a line or a paragraph."""

    def strongest(run: re.Match[str]) -> str:
        marks = {_ROW: "\n", _LINE: "\n", _PARAGRAPH: "\n\n", "\n": run[0]}
        return next((shown for mark, shown in marks.items() if mark in run[0]), " ")

    text = re.sub(f"{_LEAD} ?(?![\\s{_INDENT}]*?{_LINE})\\s*+", "", text).replace(_LEAD, "")
    text = re.sub(f"{_UNSTRUCK}( ?){_STRUCK}", r"\1", text)
    text = re.sub(r"\s+", strongest, text.replace(_STRUCK, " ~~").replace(_UNSTRUCK, "~~ "))
    return re.sub(f"(?m)^{_INDENT}+ ?$\n?", "", text).replace(_INDENT, "  ")


def _pieces(root: Tag) -> Iterator[str | int]:
    """Text and marked breaks in reading order, with a heading's level before it and 0 after it.

    It keeps its own stack, since tags left unclosed nest deeper than Python recurses.
    """
    stack: list[tuple[PageElement | str | int, _Surroundings]] = [(root, _Surroundings())]
    while stack:
        node, place = stack.pop()
        if isinstance(node, Tag):
            if node.name in ("input", "select", "en-todo"):
                yield _field(node)
            if node.name not in (*_UNREAD, "select") and node.get("role") != "navigation":
                (before, after), inside = _marks(node, place), _within(node, place)
                stack += [(item, inside) for item in (after, *reversed(node.contents), before)]
        elif type(node) is NavigableString:  # Its subclasses are comments and declarations.
            text = str(node) if place.is_preformatted else re.sub(r"\s+", " ", node)
            yield f"{_STRUCK}{text.strip()}{_UNSTRUCK}" if place.is_struck and text.strip() else text
        elif not isinstance(node, PageElement):
            yield node


def _within(tag: Tag, place: _Surroundings) -> _Surroundings:
    if tag.name in ("s", "strike", "del") or "line-through" in str(tag.get("style", "")):
        place = replace(place, is_struck=True)
    match tag.name:
        case "pre":
            return replace(place, is_preformatted=True)
        case "td" | "th":  # A cell that holds headings or tables only lays out a page.
            return replace(place, is_in_cell=not tag.find([*_LEVELS, "table"], recursive=False))
        case "ol" | "ul":
            numbers = count(_number(tag, "start")) if tag.name == "ol" else None
            return replace(place, depth=min(place.depth + 1, _DEEPEST_LIST), numbers=numbers)
    return place


def _marks(tag: Tag, place: _Surroundings) -> tuple[str | int, str | int]:
    line = " " if place.is_in_cell else _LINE
    match tag.name:
        case name if name in _LEVELS:
            return _LEVELS[name], 0
        case "tr":
            return _ROW, ""
        case "td" | "th":
            spanned = " | " * (min(_number(tag, "colspan"), _WIDEST_CELL) - 1)
            return " | " if tag.find_previous_sibling(["td", "th"]) else "", spanned
        case "li":
            state = re.search(r"--en-checked: ?(\w+)", str(tag.get("style", "")))
            lead = (
                tick_box(state[1] == "true") if state else f"{next(place.numbers)}." if place.numbers else ""
            )
            return f"{line}{_INDENT * (place.depth - 1)}{lead and lead + ' '}{_LEAD}", ""
        case "br" | "dt" | "dd":
            return line, ""
        case "textarea":
            return " ", " "
        case name if name in _PARAGRAPHS:
            return (" ", " ") if place.is_in_cell else (_PARAGRAPH, _PARAGRAPH)
    return "", ""


def _field(tag: Tag) -> str:
    """What was entered in a form, or ticked."""
    kind = str(tag.get("type", "")).lower()
    if tag.name == "select":
        return f" {', '.join(option.get_text() for option in tag.find_all('option', selected=True))} "
    if tag.name == "en-todo" or kind in ("checkbox", "radio"):
        return f" {tick_box(tag.get('checked', 'false') != 'false')} "
    return "" if kind in _UNREAD_INPUTS else f" {' '.join(str(tag.get('value', '')).split())} "


def _number(tag: Tag, attribute: str) -> int:
    value = str(tag.get(attribute, ""))
    return int(value) if value.isdecimal() and len(value) < 9 else 1
