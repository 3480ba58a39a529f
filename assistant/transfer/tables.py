"""Reads a table as spreadsheets save it: any usual separator, with the header found by its words."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from assistant.catalogue import Phrase
from assistant.transfer.cells import unguarded
from assistant.transfer.entries import MAX_LINE, UNDECODED, Entry, Values, bounded_lines, meaning, named

# The first is in no text: it reads a list with one column, whose commas belong to its sentences.
_SEPARATORS = "\x1f,;\t|，"
_LINES_ABOVE_HEADER = 30


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    titles: list[str]


def find_header(head: list[str]) -> Header | None:
    """Of the first lines that name a column for the text, the one that names the most fields."""
    best, most = None, 0
    for number, line in enumerate(head[:_LINES_ABOVE_HEADER], 1):
        for separator in _SEPARATORS:
            titles = next(csv.reader([line.strip("\r\n")[:5000]], delimiter=separator, skipinitialspace=True))
            fields = {meaning(title) for title in titles} - {None}
            # A line of one word may be a title, so any real row of headings outweighs it.
            weight = 2 * len(fields) + (len(titles) > 1)
            if "text" in fields and weight > most:
                best, most = Header(number, separator, [title.strip() for title in titles]), weight
    return best


def read_table(text: TextIO, header: Header) -> Iterator[Entry]:
    csv.field_size_limit(MAX_LINE)
    lines = _Lines(islice(bounded_lines(text), header.line, None))
    rows = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    while True:
        first, lines.taken = header.line + lines.count + 1, 0
        try:
            cells = next(rows)
        except StopIteration:
            return
        except OverflowError:
            yield Entry("line", first, fault=Phrase("transfer.line_too_long", limit=MAX_LINE))
        except csv.Error:
            yield Entry("line", first, fault=Phrase("transfer.bad_quotes", last=header.line + lines.count))
        else:
            if _is_data(cells, header):
                yield _entry(first, cells, header.titles)


def _is_data(cells: list[str], header: Header) -> bool:
    """Not a blank row, a closing fence, or the header again where two files were joined."""
    plain = [cell.strip("\ufeff").strip() for cell in cells]
    return any(plain) and plain != header.titles and plain != ["```"]


class _Lines:
    """Counts lines, and limits how much one row may take. Unlike a generator, it goes on after raising."""

    def __init__(self, lines: Iterator[str | None]) -> None:
        self._lines = lines
        self.count = self.taken = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = next(self._lines)
        self.count += 1
        self.taken += len(line or "")
        if line is None or self.taken > MAX_LINE:
            raise OverflowError
        return line


def _entry(number: int, cells: list[str], titles: list[str]) -> Entry:
    if any(map(UNDECODED.search, cells)):
        return Entry("line", number, fault=Phrase("transfer.bad_bytes"))
    width = max(position for position, title in enumerate(titles, 1) if title)
    if any(map(str.strip, cells[width:])):
        return Entry("line", number, fault=Phrase("transfer.too_many_cells", count=width))
    row: Values = {}
    for position, (title, cell) in enumerate(zip(titles, [*cells, *[""] * width], strict=False), 1):
        row[f"{title} ({position})" if title in row else title] = unguarded(cell)
    values = {name: cell for name, cell in named(row).items() if name and cell.strip()}
    if "uid" in values:  # An exported row says all there is to say, so an empty date means none.
        return Entry("line", number, {"when": None} | values)
    return Entry("line", number, {"text": ""} | {n: cell.replace("\r\n", "\n") for n, cell in values.items()})
