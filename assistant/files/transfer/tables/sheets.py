"""Gets the rows out of a table as spreadsheets save it: text with any usual separator, or a workbook."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice
from typing import Any

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import shortened, well_formed, without_colours
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.reading import FENCE, MAX_LINE, UNDECODED, NotAnExportError, Reading
from assistant.files.transfer.statements.headers import (
    cleaned,
    header_of,
    is_a_payment,
    looks_like_payments,
    roles_named,
)
from assistant.files.transfer.statements.tables import read_statement
from assistant.files.transfer.tables import ticktick
from assistant.files.transfer.tables.cells import Row
from assistant.files.transfer.tables.columns import SAMPLE, find_header, has_typed_column
from assistant.files.transfer.tables.rows import entries_of

MAX_WORKBOOK_MB = 300
MAX_COLUMNS = 200

_WHOLE_LINES = ""  # A list with one column, whose commas and quotes belong to its sentences.
_OF_LISTS = (".txt", ".text", ".csv", ".tsv", ".tab", ".dat", ".list", ".lst", ".todo")
_WEIGHED = 80
_CODE_PAGES = ("cp932", "cp949", "cp1251", "cp874")
_ONE_COLUMN = "\x1f"
_SEPARATORS = (_ONE_COLUMN, *",;\t|，")


def read_table(reading: Reading) -> Iterator[Entry]:
    csv.field_size_limit(MAX_LINE)
    reading = _in_its_own_encoding(reading)
    head = [well_formed(without_colours(line)) for line in reading.head[:SAMPLE]]
    samples = {separator: _sample(_rows(iter(head), separator)) for separator in _SEPARATORS}
    if titles := next((row for row in samples[","] if {*row.cells} >= ticktick.HEADINGS), None):
        return ticktick.tasks(_rows(reading.lines(), ","), titles, reading.context.zone)
    by = max(reversed(_SEPARATORS[1:]), key=lambda each: _statement_weight(samples[each]))
    if statement := read_statement(samples[by], _rows(reading.lines(), by), reading.file.name, reading):
        return statement
    headers = {key: header for key, rows in samples.items() if (header := find_header(rows, reading.options))}
    if headers:
        separator = max(headers, key=lambda separator: headers[separator].weight)
    else:
        fitting = (key for key in _SEPARATORS[1:] if has_typed_column(samples[key], is_tabbed=key == "\t"))
        separator = next(fitting, _WHOLE_LINES)
    is_a_list = separator in (_WHOLE_LINES, _ONE_COLUMN)
    if is_a_list and reading.file.suffix[1:].isalpha() and reading.file.suffix not in _OF_LISTS:
        raise InputError("transfer.not_known", name=reading.file.name)
    names_roles = not is_a_list and separator in headers and headers[separator].weight > 1
    if not (names_roles or reading.options.columns) and looks_like_payments(head):
        raise InputError("statements.no_columns", name=reading.file.name)
    header, file = headers.get(separator), reading.file
    return entries_of(lambda: _rows(reading.lines(), separator), header, file.path.stem, file.name, reading)


def _in_its_own_encoding(reading: Reading) -> Reading:
    """Banks still write their country's code page, which is known by the headings that make sense in it."""
    if reading.options.encoding or reading.encoding.startswith("utf"):
        return reading
    with reading.data() as stream:
        opening = stream.read(4096)

    def sense(encoding: str) -> int:
        return len(roles_named(Row(0, re.split(r'[,;\t\n"]+', opening.decode(encoding, "replace")))))

    best = max(_CODE_PAGES, key=sense)
    is_better = sense(best) > sense(reading.encoding) + 1
    return replace(reading, options=replace(reading.options, encoding=best)) if is_better else reading


def _statement_weight(rows: list[Row]) -> tuple[int, int, int]:
    rows = [*map(cleaned, rows[:_WEIGHED])]
    return sum(map(is_a_payment, rows)), header_of(rows)[1], sum(len(row.cells) > 1 for row in rows)


def _is_data(cells: list[str]) -> bool:
    """Not a blank row, a fence or a rule, nor Excel's line that names the separator."""
    joined = "".join(cells).strip("\ufeff \t\r\n\x1a")
    names_the_separator = joined[:4] == "sep=" and len(joined) < 6
    return bool(joined.strip("-:| ")) and not (FENCE.match(joined) or names_the_separator)


def _sample(rows: Iterator[Row | Entry]) -> list[Row]:
    return [row for row in islice(rows, SAMPLE) if isinstance(row, Row)]


def _rows(text: Iterator[str | None], separator: str) -> Iterator[Row | Entry]:
    lines = _LineCounter(text)
    rows = _split(lines, separator)
    while True:
        first, lines.taken, lines.row = lines.count + 1, 0, []
        try:
            cells = _next_row(rows, lines, separator)
        except StopIteration:
            return
        except OverflowError:
            yield Entry("line", first, fault=Phrase("transfer.line_too_long", limit=MAX_LINE))
        except csv.Error:
            yield Entry("line", first, fault=Phrase("transfer.bad_quotes", last=lines.count))
        else:
            if separator and "".join(cells[MAX_COLUMNS:]).strip():
                yield Entry("line", first, fault=Phrase("transfer.too_many_columns", limit=MAX_COLUMNS))
            elif UNDECODED.search("".join(cells)):
                yield Entry("line", first, fault=Phrase("transfer.bad_bytes"))
            elif _is_data(cells):
                yield Row(first, cells[:MAX_COLUMNS] if separator else [" ".join(cells)])


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == _WHOLE_LINES:
        return map(str.splitlines, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _next_row(rows: Iterator[list[str]], lines: "_LineCounter", separator: str) -> list[str]:
    try:
        return next(rows)
    except csv.Error:
        # Banks put a tab after a cell's closing quote, to keep spreadsheets from converting it.
        blanks = " \t".replace(separator, "")
        padding = re.compile(f'"[{blanks}]++(?=[{separator}\r\n]|$)')
        return next(_split([padding.sub('"', line) for line in lines.row], separator))


class _LineCounter:
    """Counts lines, and limits how much one row may take. Unlike a generator, it goes on after raising."""

    def __init__(self, lines: Iterator[str | None]) -> None:
        self._lines = lines
        self.count = self.taken = 0
        self.row: list[str] = []

    def __iter__(self) -> "_LineCounter":
        return self

    def __next__(self) -> str:
        line = next(self._lines)
        self.count += 1
        self.taken += len(line or "")
        if line is None or self.taken > MAX_LINE:
            raise OverflowError
        self.row.append(line.lstrip("\ufeff"))
        return self.row[-1]


def read_workbook(reading: Reading) -> Iterator[Entry]:
    """Each visible sheet is a table. A formula gives the value that was last worked out for it."""
    from openpyxl import load_workbook

    name = reading.file.name
    with reading.data() as stream, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles and other things that it drops.
        parts = zipfile.ZipFile(stream).infolist()
        if sum(part.file_size for part in parts if "media/" not in part.filename) > MAX_WORKBOOK_MB * 10**6:
            raise InputError("transfer.unpacks_too_large", name=name, limit=MAX_WORKBOOK_MB)
        try:
            sheets = load_workbook(stream, read_only=True, data_only=True, keep_links=False).worksheets
        except Exception as error:  # It fails in many ways on a damaged file.
            raise _damaged(name, error) from error
        samples = {
            sheet: _sample(_sheet_rows(sheet, name)) for sheet in sheets if sheet.sheet_state == "visible"
        }
        labels = {sheet: f"{name}#{sheet.title}" for sheet in sheets}
        statements = {
            sheet: read_statement(sample, _sheet_rows(sheet, name), labels[sheet], reading)
            for sheet, sample in samples.items()
        }
        headers = {sheet: find_header(sample, reading.options) for sheet, sample in samples.items()}
        # Beside a real table, a sheet of loose lines is its cover or its legend.
        tables = [
            sheet for sheet, header in headers.items() if statements[sheet] or (header and header.weight > 1)
        ]
        for sheet in sheets:
            rows, title = partial(_sheet_rows, sheet, name), f"{reading.file.path.stem} {sheet.title}"
            try:
                if sheet not in (tables or headers):
                    raise NotAnExportError
                yield from statements[sheet] or entries_of(
                    rows, headers[sheet], title, labels[sheet], reading
                )
            except NotAnExportError:
                reading.report.unread.append(labels[sheet])


def _sheet_rows(sheet: Any, name: str) -> Iterator[Row | Entry]:
    sheet.reset_dimensions()  # Some programs state a wrong size.
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if any(cell.value is not None for cell in cells[MAX_COLUMNS:]):
                yield Entry("line", number, fault=Phrase("transfer.too_many_columns", limit=MAX_COLUMNS))
            elif _is_data(written := [_written(cell) for cell in cells[:MAX_COLUMNS]]):
                yield Row(number, written)
    except Exception as error:
        raise _damaged(name, error) from error


def _written(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case time():
            return f"{value:%H:%M}"
        case date() | timedelta() | bool() | str():
            return str(value)
    # The currency is often only in how the number is shown.
    shown = cell.number_format.replace("[$", "").partition(";")[0]
    return next((sign for sign in "£€¥￥$" if sign in shown), "") + f"{value:.15g}"


def _damaged(name: str, error: Exception) -> InputError:
    cause = shortened(str(error) or type(error).__name__, 80)
    return InputError("transfer.bad_workbook", name=name, cause=cause)
