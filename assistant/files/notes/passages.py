"""Cuts a document into passages that each fit the built-in embedder's window."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from assistant.core.text import HAN, well_formed
from assistant.files.notes.document import Document, Section

# In estimated tokens. The window holds 126, and the rest is room for the estimate's error.
PASSAGE = 118
TITLE = 24
HEADINGS = 20
OVERLAP = range(6, 25)

_WORD = re.compile(r"[A-Za-z]{1,24}|[0-9]{1,2}|\S")
_HAN = re.compile(f"[{HAN}]")
_SENTENCE_END = re.compile(r"""[。！？][”’」』）]?\s*$|[.!?]["'”’)]?\s+$""")
_CLAUSE_END = re.compile(r"[，；：、] ?$|[,;:]\s+$")


@dataclass(frozen=True)
class NotePassage:
    text: str
    place: str
    """Its heading or `page=3`, as it follows `#` in a link. Empty above the first heading."""


def passages_of(document: Document, name: str) -> list[NotePassage]:
    """Each passage opens with a line of its title and headings.

    A document with a title of its own carries its file's name in the first section alone, so that
    renaming the file leaves the other passages as they were.
    """
    title = document.title or name
    found: list[NotePassage] = []
    for section, label, body in _labelled(document, title):
        if not found and _comparable(name) not in _comparable(title):
            label = f"{_clipped(name, HEADINGS)} › {label}"
        place = f"page={section.page}" if section.page else "".join(section.headings[-1:])
        found += [
            NotePassage(well_formed(f"{label}\n{piece}".strip()), well_formed(_clipped(place, 2 * HEADINGS)))
            for piece in _pieces(body, PASSAGE - estimated_tokens(label))
        ]
    return found


def estimated_tokens(text: str) -> float:
    """A little more than the embedder would count, without loading it."""
    return sum(map(_cost, _WORD.findall(text)))


def _cost(word: str) -> float:
    if not word.isascii():
        return 0.9 if _HAN.match(word) else 1.2
    if not word.isalpha():
        return 1.2
    # Common words are one token, but acronyms and mixed case fall apart.
    return max(1.0, len(word) / (4 if word[1:].islower() else 1.6))


def _clipped(text: str, tokens: float) -> str:
    for word in _WORD.finditer(text):
        tokens -= _cost(word[0])
        if tokens < 0:
            return text[: word.start()].rstrip() + "…"
    return text


def _labelled(document: Document, title: str) -> Iterator[tuple[Section, str, str]]:
    """Each section with its label and body. A heading that no label shows in full is kept as text."""
    short_title = _clipped(title, TITLE)
    held = (Section(""), short_title)
    body = [] if short_title == title else [title]
    for section, following in zip(document.sections, [*document.sections[1:], Section("")], strict=False):
        if section.text.strip("-*[] \t\n"):  # Templates leave empty bullets.
            label = " › ".join([short_title, *_shown(section.headings, title)])
            if body and (section.headings or section.page):
                yield *held, "\n".join(body)
                body = []
            held = (section, label)
            body += [heading for heading in section.headings[-1:] if _clipped(heading, HEADINGS) != heading]
            body.append(section.text)
        elif section.headings and section.headings[-1] not in _shown(following.headings, title)[:-1]:
            body.append(section.headings[-1])
    if body or document.title or document.tags:
        yield *held, "\n".join(body) or " ".join(f"#{tag}" for tag in document.tags)


def _shown(headings: tuple[str, ...], title: str) -> list[str]:
    """The innermost headings that fit in a label."""
    shown = [
        _clipped(heading, HEADINGS) for heading in headings if _comparable(heading) != _comparable(title)
    ]
    while len(shown) > 1 and estimated_tokens(" › ".join(shown)) > HEADINGS:
        del shown[0]
    return shown


def _comparable(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.casefold())


def _pieces(text: str, budget: float) -> Iterator[str]:
    """The text in overlapping pieces of at most `budget` tokens, cut at the most natural breaks."""
    text = _tidied(text)
    headers = _table_headers(text)
    starts = [word.start() for word in _WORD.finditer(text)]
    spent = list(accumulate((_cost(word[0]) for word in _WORD.finditer(text)), initial=0.0))

    def rank(word: int) -> tuple[int, int]:
        # Ties go by the text itself, so after an edit the cuts soon fall where they fell before.
        before, after = text[max(starts[word] - 8, 0) : starts[word]], text[starts[word] : starts[word] + 64]
        return _strength(before), zlib.crc32(after.encode(errors="replace"))

    def best_cut(least: float, most: float) -> int:
        last = bisect_right(spent, most) - 1
        return max(range(min(bisect_left(spent, least), last), last + 1), key=rank)

    first, header, room = 0, "", budget
    while spent[-1] - spent[first] > room:
        cut = best_cut(spent[first] + room * 0.6, spent[first] + room)
        yield header + text[starts[first] : starts[cut]].rstrip()
        # A table's rows need its header more than they need the row before.
        header = headers.get(starts[cut], "")
        room = budget - estimated_tokens(header)
        overlap = best_cut(spent[cut] - OVERLAP.stop, spent[cut] - OVERLAP.start)
        first = cut if header or overlap <= first else overlap
    yield header + text[starts[first] :] if starts else ""


def _table_headers(text: str) -> dict[int, str]:
    """For the position of each later row of a table, its first row, if that is short enough to repeat."""
    headers, header, position = {}, None, 0
    for line in text.splitlines(keepends=True):
        if " | " not in line:
            header = None
        elif header is None:
            header = line if estimated_tokens(line) < OVERLAP.stop else ""
        else:
            headers[position] = header
        position += len(line)
    return headers


def _tidied(text: str) -> str:
    """The text without the spacing and rules that only lay it out."""
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"([-_=.*·─—])\1{5,}", r"\1\1\1", lines)).strip()


def _strength(before: str) -> int:
    """How natural it is to cut after this text."""
    if before.endswith("\n\n"):
        return 6
    if before.endswith("\n"):
        return 5 if _SENTENCE_END.search(before) else 3
    if _SENTENCE_END.search(before):
        return 4
    return 2 if _CLAUSE_END.search(before) else int(before.endswith(" "))
