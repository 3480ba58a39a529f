"""Tells a statement's headings from its payments, and from the lines around them."""

import re
from itertools import zip_longest
from statistics import median

from assistant.files.transfer.statements.sums import sum_of
from assistant.files.transfer.statements.words import role_by_heading, says
from assistant.files.transfer.tables.cells import Row
from assistant.files.transfer.tables.days import day_of

_ROWS_ABOVE_HEADER = 60
_A_DAY = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?[ -][^\W\d]{3,9}\.?[ -]\d\d|\d月\d")
_A_SUM = re.compile(
    r"(?<![\d.:/])\d[\d,.]{0,15}[.,]\d\d\)?(?: ?(?:[A-Z]{2,3}|[€元]))? ?(?:[,;\t|\"]|  |\s*$)"
)


def cleaned(row: Row) -> Row:
    """Without the padding, or the ="…" and apostrophes that keep a spreadsheet from changing a cell."""
    cells = (cell.strip().removeprefix("'").removeprefix("`") for cell in row.cells)
    return Row(row.line, [cell[2:-1].strip() if cell[:2] == '="' else cell for cell in cells])


def is_plainly_a_day(cell: str) -> bool:
    return bool((day := day_of(cell)) and day.is_plain)


def is_a_payment(row: Row) -> bool:
    others = [cell for cell in row.cells if not is_plainly_a_day(cell)]
    return len(others) < len(row.cells) and any(map(sum_of, others))


def roles_named(row: Row, *kinds: str) -> set[str | None]:
    """Those that the row would give as a header, to columns of days, sums or words."""
    named = {role_by_heading(cell, kind) for cell in row.cells for kind in kinds or ("days", "sums", "words")}
    return named - {None, "label"}


def _is_worded(row: Row) -> bool:
    return row.filled > 1 and not any(day_of(cell) or sum_of(cell) for cell in row.cells)


def header_of(rows: list[Row]) -> tuple[Row | None, int]:
    """The row above the payments that names most roles, or else the last row of words there; and how many."""
    body = [row for row in rows if is_a_payment(row)]
    limit = median(row.line for row in body) if body else float("inf")
    worded = {row.line: row for row in rows[:_ROWS_ABOVE_HEADER] if row.line < limit and _is_worded(row)}
    width = min((row.filled for row in body), default=2)
    fitting = [row for row in worded.values() if row.filled >= width - 1]
    if not fitting:
        return None, 0
    best = max(fitting, key=lambda row: len(roles_named(row)))
    if (below := worded.get(best.line + 1)) and {"spent", "earned"} <= roles_named(below) - roles_named(best):
        pairs = zip_longest(best.cells, below.cells, fillvalue="")  # "Amount", over "Debit" and "Credit".
        best = Row(below.line, [lower or upper for upper, lower in pairs])
    score = len(roles_named(best))
    return (best if score > 1 or not body else fitting[-1]), score


def looks_like_payments(lines: list[str]) -> bool:
    """For text whose columns cannot be told apart: whether dates and sums run all through it."""
    lines = [line[:1000] for line in lines if line.strip()]
    days = sum(bool(_A_DAY.search(line)) for line in lines)
    sums = sum(bool(_A_SUM.search(_A_DAY.sub("", line))) for line in lines if not says("told", line))
    return min(days, sums) >= max(2, len(lines) / 6, days / 2)
