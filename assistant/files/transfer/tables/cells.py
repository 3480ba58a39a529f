"""A table's rows, and values as cells that a spreadsheet leaves alone, and back."""

import json
import re
from typing import NamedTuple

LIST_SEPARATORS = re.compile("[,;|，；、\n]")

# What a spreadsheet would trim, run as a formula, or turn into a number or a date. Apostrophes ahead of
# it count too, so that taking one off again is never a guess.
_ALTERED = re.compile(r"'*+(?:[\s=+\-@＝＋－＠]|\d[\d .,:/%eE+-]*+\Z)")
_DAY_COLUMNS = ("when", "until", "done_on", "skipped", "repeated_on")
_PLAIN_ITEM = re.compile(r"[\w-]+(?: [\w-]+)*")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def at(self, position: int) -> str:
        return self.cells[position].strip() if position < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def cell_of(column: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int):
        return json.dumps(value)
    if isinstance(value, list):
        is_plain = all(isinstance(item, str) and _PLAIN_ITEM.fullmatch(item) for item in value)
        value = ", ".join(value) if is_plain else json.dumps(value, ensure_ascii=False)
    cell = str(value)
    if column in _DAY_COLUMNS and len(cell) != len("2026-04"):  # Only a month would come back as a day.
        return cell
    return f"'{cell}" if _ALTERED.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _ALTERED.match(cell) else cell
