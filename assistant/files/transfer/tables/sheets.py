"""Gets the rows out of a table as spreadsheets save it: text with any usual separator, or a workbook."""

import csv
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice
from typing import Any

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import shortened, without_colours
from assistant.files.transfer.entries import FENCE, MAX_LINE, UNDECODED, Entry, bounded_lines
from assistant.files.transfer.reading import NotAnExportError, Reading
from assistant.files.transfer.tables.columns import SAMPLE, Row, find_header, has_typed_column
from assistant.files.transfer.tables.rows import entries_of

MAX_WORKBOOK_MB = 300
MAX_COLUMNS = 200

_WHOLE_LINES = ""  # A list with one column, whose commas and quotes belong to its sentences.
_ONE_COLUMN = "\x1f"
_SEPARATORS = (_ONE_COLUMN, *",;\t|，")


def read_table(reading: Reading) -> Iterator[Entry]:
    csv.field_size_limit(MAX_LINE)
    head = [without_colours(line) for line in reading.head[:SAMPLE]]
    samples = {separator: _sample(head, separator) for separator in _SEPARATORS}
    headers = {key: header for key, rows in samples.items() if (header := find_header(rows, reading.options))}
    if headers:
        separator = max(headers, key=lambda separator: headers[separator].weight)
    else:
        fitting = (key for key in _SEPARATORS[1:] if has_typed_column(samples[key], is_tabbed=key == "\t"))
        separator = next(fitting, _WHOLE_LINES)
    rows = partial(_text_rows, reading, separator)
    return entries_of(rows, headers.get(separator), reading.file.path.stem, reading.file.name, reading)


def _sample(head: list[str], separator: str) -> list[Row]:
    rows, start = [], 1
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            rows += [Row(start, cells[:MAX_COLUMNS])] if _is_data(cells) else []
            start = reader.line_num + 1
    except csv.Error:
        pass
    return rows


def _is_data(cells: list[str]) -> bool:
    """Not a blank row, a fence or a rule, nor Excel's line that names the separator."""
    joined = "".join(cells).strip("\ufeff \t\r\n\x1a")
    return bool(joined.strip("-:| ")) and not (
        FENCE.match(joined) or (joined[:4] == "sep=" and len(joined) < 6)
    )


def _text_rows(reading: Reading, separator: str, is_a_glance: bool) -> Iterator[Row | Entry]:
    with reading.text(is_a_glance) as text:
        lines = _Lines(bounded_lines(text))
        rows: Iterator[list[str]] = (
            csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            if separator
            else map(str.splitlines, lines)
        )
        while True:
            first, lines.taken = lines.count + 1, 0
            try:
                cells = next(rows)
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
        return line.lstrip("\ufeff")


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
        headers = {
            sheet: find_header(_sheet_sample(sheet, name), reading.options)
            for sheet in sheets
            if sheet.sheet_state == "visible"
        }
        # Beside a real table, a sheet of loose lines is its cover or its legend.
        tables = [sheet for sheet, header in headers.items() if header and header.weight > 1] or headers
        for sheet in sheets:
            rows, label = partial(_sheet_rows, sheet, name), f"{name}#{sheet.title}"
            try:
                if sheet not in tables:
                    raise NotAnExportError
                yield from entries_of(
                    rows, headers[sheet], f"{reading.file.path.stem} {sheet.title}", label, reading
                )
            except NotAnExportError:
                reading.report.unread.append(label)


def _sheet_sample(sheet: Any, name: str) -> list[Row]:
    return [row for row in islice(_sheet_rows(sheet, name, True), SAMPLE) if isinstance(row, Row)]


def _sheet_rows(sheet: Any, name: str, is_a_glance: bool) -> Iterator[Row | Entry]:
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
    return InputError(
        "transfer.bad_workbook", name=name, cause=shortened(str(error) or type(error).__name__, 80)
    )
