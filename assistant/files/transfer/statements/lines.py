"""A table's rows as dates, sums and words, before it is known what they mean."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.statements.columns import Columns
from assistant.files.transfer.statements.days import Written, clock_of, day_of
from assistant.files.transfer.statements.payments import Spool
from assistant.files.transfer.statements.sums import Sum, is_blank, sum_of
from assistant.files.transfer.statements.words import currency_named, flow_named, pattern, plain, says
from assistant.files.transfer.tables.columns import OF_MONEY, Row

_WORDS = ("type", "party", "payer", "title", "details", "tags")
_LONGEST_SUM = 10**15


@dataclass(frozen=True, slots=True)
class Posting:
    row: Row
    written: Written | None
    value: Decimal
    """With the sign that it is written with. Of two columns, `earned` is above zero."""
    flow: str | None
    fee: Decimal
    balance: Decimal | None
    unit: str | None
    words: str
    state: str
    remark: str


class Lines:
    def __init__(self, columns: Columns, rows: Spool[Row]) -> None:
        self._columns, self._rows = columns, rows
        self._at = columns.by_role()
        self._sums, self._words = columns.of(*OF_MONEY), columns.of(*_WORDS)
        self.marks: set[str | None] = set()
        """The decimal marks that the sums show."""
        self.unclear: tuple[int, str] | None = None
        """The first sum that needs the mark to be known, with its line."""
        self._signs: Counter[int] = Counter()
        self._last_dated = 0
        for row in rows:
            self._survey(row)

    def _survey(self, row: Row) -> None:
        if any(day_of(row.at(n)) for n in self._columns.days):
            self._last_dated = row.line
        for n in (*self._sums, *self._at["fee"], *self._at["balance"]):
            if (found := sum_of(row.at(n))) and found.value("."):
                self.marks.add(found.mark)
                self._signs[n] += -1 if found.is_negative else 1
                if n in self._sums and len({*found.sizes.values()}) > 1:
                    self.unclear = self.unclear or (row.line, row.at(n))

    def read(self, mark: str) -> Iterator[Posting | Entry]:
        """An entry stands for a row that is left out, or that cannot be read."""
        above = None
        for row in self._rows:
            try:
                line = self._line(row, mark, above)
            except InputError as error:
                yield Entry("line", row.line, fault=error.phrase)
            else:
                above = line.written or above if isinstance(line, Posting) else above
                yield line if isinstance(line, Posting) else Entry("line", row.line, skipped=line)

    def _line(self, row: Row, mark: str, above: Written | None) -> Posting | str:
        columns = self._columns
        written = next(filter(None, (day_of(row.at(n)) for n in columns.days)), None)
        is_undated = bool(columns.days) and not written
        labels = row.cells if is_undated else [row.at(n) for n in self._words]
        summaries = [
            label for cell in labels if pattern("summary").fullmatch(label := plain(cell).strip(":* "))
        ]
        # Beside a date, Total is a petrol station and Balance a gym.
        if any(not written or " " in label or not label.isascii() for label in summaries):
            return "total"
        if is_undated and not any(sum_of(row.at(n)) for n in self._sums):
            return "remark"
        if any(row.cells[len(columns.roles) :]):
            raise InputError("transfer.too_many_cells", count=len(columns.roles))
        sums = {n: found for n in self._sums if (found := self._sum(row, n))}
        values = {n: self._signed(n, found, mark) for n, found in sums.items()}
        value = sum(
            (-each if columns.roles[n] == "spent" else each for n, each in values.items()), Decimal(0)
        )
        fee = sum(
            (self._signed(n, found, mark) for n in self._at["fee"] if (found := self._sum(row, n))),
            Decimal(0),
        )
        if not (value or fee):
            if not sums and (
                stray := [n for n in columns.unread if (s := sum_of(row.at(n))) and s.value(mark)]
            ):
                raise InputError("statements.stray_sum", column=columns.name(stray[0]))
            return "no_amount"
        state = " ".join(row.at(n) for n in self._at["state"])
        balances = (found for n in self._at["balance"] if (found := sum_of(row.at(n))))
        balance = next((b.value(mark) * (-1 if b.flow == "spent" else 1) for b in balances), None)
        words = " ".join(cell for n in self._words if not is_blank(cell := row.at(n)))
        if is_undated:
            cell = next(filter(None, (row.at(n) for n in columns.days)), "")
            if says("pending", cell) or says("pending", state) or (is_blank(cell) and not above):
                state += " pending"
            elif is_blank(cell) and not words:
                return "total"
            elif is_blank(cell) and (row.line < self._last_dated or balance is not None):
                written = above  # A day's date is often written only on its first row.
            elif not says("void", state):
                raise InputError(
                    "transfer.bad_time", field=columns.name(columns.days[0]), value=shortened(cell, 60)
                )
        if written and not written.clock:
            written = written._replace(clock=next((clock_of(row.at(n)) for n in self._at["time"]), None))
        main = next((found for n, found in sums.items() if values[n]), None)
        line = Posting(
            row, written, value, None, fee, balance, None, words, state, main.remark if main else ""
        )
        named_flow = next((flow_named(row.at(n)) for n in self._at["flow"]), None)
        unit = next((currency_named(row.at(n)) for n in self._at["currency"]), None)
        if main and main.unit and not (unit and main.unit in ("USD", "CNY")):  # Many currencies write $ or ¥.
            unit = main.unit
        return replace(line, flow=named_flow or (main and main.flow), unit=unit or None)

    def _sum(self, row: Row, position: int) -> Sum | None:
        cell = row.at(position)
        found = sum_of(cell)
        if (found is None and re.search(r"\w", cell) and not is_blank(cell)) or (
            found and abs(found.value(".")) > _LONGEST_SUM
        ):
            raise InputError("transfer.bad_amount", value=shortened(cell, 40))
        return found

    def _signed(self, position: int, found: Sum, mark: str) -> Decimal:
        """A column of debits may write them all below zero. A sum with the other sign is then a reversal."""
        is_reversed = self._columns.roles[position] != "amount" and self._signs[position] < 0
        return -found.value(mark) if is_reversed else found.value(mark)


def faulty(entry: Entry, name: str) -> InputError:
    cause = Phrase("transfer.at_line", number=entry.number, cause=entry.fault)
    return InputError("statements.bad_row", name=name, cause=cause)
