"""A table's rows as dates, sums and words, before it is known what they mean."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.statements.columns import Columns
from assistant.files.transfer.statements.headers import cleaned, is_a_payment, roles_named
from assistant.files.transfer.statements.payments import Spool
from assistant.files.transfer.statements.sums import Sum, is_blank, is_money, sum_of
from assistant.files.transfer.statements.words import currency_named, flow_named, pattern, plain, says
from assistant.files.transfer.tables.cells import Row
from assistant.files.transfer.tables.columns import OF_MONEY
from assistant.files.transfer.tables.days import WrittenDay, clock_of, day_of

_WORDS = ("type", "party", "payer", "title", "details", "tags")
_LONGEST_SUM = 10**15


class Posting(NamedTuple):
    row: Row
    written: WrittenDay | None
    value: Decimal
    """With the sign that it is written with. Of two columns, `earned` is above zero."""
    flow: str | None
    fee: Decimal
    balance: Decimal | None
    unit: str | None
    words: str
    state: str
    remark: str


class PostingReader:
    def __init__(self, columns: Columns, rows: Iterable[Row | Entry]) -> None:
        self._columns, self._at = columns, columns.by_role()
        self._sums, self._words = columns.of(*OF_MONEY), columns.of(*_WORDS)
        self._descriptions = columns.of("party", "title", "details")
        self._unit, self._usual_unit = columns.units
        self._scales = {n: Decimal(100) for n, t in enumerate(columns.titles) if says("in_cents", t)}
        self._first = columns.header.line + 1 if columns.header else 0
        self.unclear: tuple[int, str] | None = None
        """The first sum that needs the decimal mark to be known, with its line."""
        self.has_other_tables = False
        self._marks: set[str | None] = set()
        self._signs: Counter[int] = Counter()
        self._widths: Counter[int] = Counter()
        self._last_dated = 0
        self._has_negative = self._has_whole = self._has_padded = False
        self._rows = Spool(self._surveyed(row) if isinstance(row, Row) else row for row in rows)

    def _surveyed(self, row: Row) -> Row:
        row = cleaned(row)
        if row.line < self._first:
            return row
        # Some banks leave commas unquoted in the last column, where they can shift no sum.
        last = len(self._columns.roles) - 1
        if last in self._words and row.cells[last + 1 :] and re.match(r"[^\W\d]", row.at(last)):
            row = Row(row.line, [*row.cells[:last], ", ".join(filter(None, row.cells[last:]))])
        if self._day(row):
            self._last_dated = row.line
            self._widths[len(row.cells)] += 1
        for n in (*self._sums, *self._at["fee"], *self._at["balance"]):
            if (found := sum_of(cell := row.at(n))) and found.value("."):
                self._marks.add(found.mark)
                self._signs[n] += -1 if found.is_negative else 1
                self._has_negative |= found.is_negative and n in self._sums
                self._has_whole |= not re.search("[.,]", cell)
                if n in self._sums and len({*found.sizes.values()}) > 1:
                    self.unclear = self.unclear or (row.line, cell)
                    self._has_padded |= bool(re.search(r"\.\d\d0", cell))
        return row

    @property
    def mark(self) -> str | None:
        """The decimal mark, if the sums show it."""
        if (shown := self._marks - {None}) or not self.unclear:
            return next(iter(shown)) if len(shown) == 1 else None
        # No money has three decimals after a comma. What writes 850 for 850.000 would write 12.5 for 12.500.
        return "." if "," in self.unclear[1] else "," if self._has_whole and self._has_padded else None

    def _day(self, row: Row) -> WrittenDay | None:
        """Among real dates, 50000.00 is no spreadsheet's count of days."""
        days = ((day_of(row.at(n)), n in self._columns.plain_days) for n in self._columns.days)
        return next((day for day, is_plain in days if day and (day.is_plain or not is_plain)), None)

    def read(self, mark: str) -> Iterator[Posting | Entry]:
        """An entry stands for a row that is left out, or that cannot be read."""
        above, is_summed_up, strays = None, False, 0
        header = self._columns.header
        for row in self._rows:
            if isinstance(row, Entry):
                yield row if row.number >= self._first else Entry("line", row.number, skipped="above_header")
                continue
            if header and row.cells == header.cells and row.line >= header.line:  # Again, in joined files.
                continue
            try:
                line = (
                    "above_header" if row.line < self._first else self._line(row, mark, above, is_summed_up)
                )
            except InputError as error:
                yield Entry("line", row.line, fault=error.phrase)
                continue
            if isinstance(line, Posting):
                above = line.written or above
                yield line
                continue
            is_summed_up |= line == "total" and row.line > self._last_dated
            if line in ("remark", "above_header"):
                strays += row.filled > 2 and is_a_payment(row) and not says("summary", " ".join(row.cells))
                is_between = above is not None and row.line < self._last_dated
                self.has_other_tables |= strays > 1 or (is_between and self._heads_a_table(row))
            yield Entry("line", row.line, skipped=line)

    def _heads_a_table(self, row: Row) -> bool:
        """Other headings, or a title such as "Withdrawals" over sums that have no signs."""
        sums = roles_named(row, "sums")
        if row.filled > 1:
            return bool(roles_named(row, "days") and sums)
        is_unsigned = bool(self._at["amount"]) and not (self._at["flow"] or self._has_negative)
        return is_unsigned and bool(sums & {"spent", "earned"}) and len("".join(row.cells)) < 40

    def _is_a_total(self, row: Row, is_dated: bool) -> bool:
        cells = row.cells
        if is_dated or not self._columns.days:  # A type, such as "Balance", may say how it was paid.
            told = [cell for n in self._descriptions if (cell := row.at(n))]
            cells = told or [row.at(n) for n in self._words]
        labels = {plain(cell).strip(":* ") for cell in cells} - {"total" * is_dated}  # A petrol station.
        # Some banks end with the balance, in a row that has fewer cells and no words.
        width, is_last = len(row.cells), row.line == self._last_dated
        is_short = is_last and self._widths[width] == 1 and width == min(self._widths) < max(self._widths)
        is_bare = is_short and bool(self._words) and not re.search(r"[^\W\d]{2}", "".join(row.cells))
        return is_bare or any(map(pattern("summary").fullmatch, labels))

    def _line(self, row: Row, mark: str, above: WrittenDay | None, is_summed_up: bool) -> Posting | str:
        columns, written = self._columns, self._day(row)
        is_undated = bool(columns.days) and not written
        is_a_footer = is_summed_up and is_undated and not says("pending", " ".join(row.cells))
        if is_a_footer or self._is_a_total(row, bool(written)):
            return "total"
        if is_undated and not any(sum_of(row.at(n)) for n in self._sums):
            return "remark"
        if any(row.cells[len(columns.roles) :]):
            raise InputError("transfer.too_many_cells", count=len(columns.roles))
        sums = self._sums_in(row, self._sums)
        values = {n: self._signed(n, found, mark) for n, found in sums.items()}
        value = Decimal(sum(-each if columns.roles[n] == "spent" else each for n, each in values.items()))
        fees = self._sums_in(row, self._at["fee"])
        fee = Decimal(sum(self._signed(n, found, mark) for n, found in fees.items()))
        if not (value or fee):
            for n in () if sums else columns.unread:
                if is_money(row.at(n)) and row.at(n).strip("0.,"):
                    raise InputError("statements.stray_sum", column=columns.name(n))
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
        flow = next((flow_named(row.at(n)) for n in self._at["flow"]), None) or (main and main.flow)
        unit = next((currency_named(row.at(n)) for n in self._at["currency"]), None)
        if main and main.unit and not (unit and main.unit in ("USD", "CNY")):  # Many currencies write $ or ¥.
            unit = main.unit
        unit = self._unit or unit or self._usual_unit
        return Posting(
            row, written, value, flow, fee, balance, unit, words, state, main.remark if main else ""
        )

    def _sums_in(self, row: Row, positions: list[int]) -> dict[int, Sum]:
        sums = {}
        for n in positions:
            found = sum_of(cell := row.at(n))
            if found and abs(found.value(".")) <= _LONGEST_SUM:
                sums[n] = found
            elif re.search(r"\w", cell) and not is_blank(cell):
                raise InputError("transfer.bad_amount", value=shortened(cell, 40))
        return sums

    def _signed(self, position: int, found: Sum, mark: str) -> Decimal:
        """A column of debits may write them all below zero. A sum with the other sign is then a reversal."""
        is_reversed = self._columns.roles[position] != "amount" and self._signs[position] < 0
        return found.value(mark) * (-1 if is_reversed else 1) / self._scales.get(position, 1)


def bad_row(name: str, line: int, fault: Phrase) -> InputError:
    cause = Phrase("transfer.at_line", number=line, cause=fault)
    return InputError("statements.bad_row", name=name, cause=cause)
