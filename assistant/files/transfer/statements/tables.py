"""Reads a table of payments. Whatever cannot be settled from the file or from an earlier answer is asked."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.files.transfer.entries import Entry, digest
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.report import Table
from assistant.files.transfer.statements.checks import Balances, Signs
from assistant.files.transfer.statements.columns import Columns, header_of
from assistant.files.transfer.statements.days import DAY_FIRST, MONTH_FIRST, Orders, day_of
from assistant.files.transfer.statements.lines import Lines, Posting, faulty
from assistant.files.transfer.statements.meanings import Meanings
from assistant.files.transfer.statements.payments import DoubtError, Spool, Statement, Summary, worded
from assistant.files.transfer.statements.sums import sum_of
from assistant.files.transfer.statements.words import currency_named, data, heading, says
from assistant.files.transfer.tables.columns import OF_MONEY, Row, aside_of, check_named

_SHOWN = 5
_DATE_IN_TEXT = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}")
_MONTH_IN_TEXT = re.compile(r"(?<!\d)(20\d\d)(?:[-/.年](0?[1-9]|1[0-2])(?!\d)|(?!\d))")
_ACCOUNT_IN_TEXT = re.compile(
    r"(?:account|card|konto|iban|卡号|账号)\D{0,20}[\d*x -]{2,}(\d{4})(?!\d)", re.IGNORECASE
)


def read_statement(
    sample: list[Row], rows: Iterable[Row | Entry], label: str, reading: Reading
) -> Iterator[Entry] | None:
    """None if the table is not of money. `sample` is its first rows."""
    sample = [_cleaned(row) for row in sample]
    header, _ = header_of(sample)
    shape = (
        [*map(heading, header.cells)]
        if header
        else [_shape(cell) for row in sample[:1] for cell in row.cells]
    )
    key = digest("layout", shape)
    earlier = reading.options.recall(key)
    chosen = dict(reading.options.columns) or earlier.get("columns", {})
    columns = Columns(header, sample, chosen)
    if not columns.holds_money:
        return None
    check_named(columns.titles, label, reading)
    return _Reader(columns, header, sample, label, reading, earlier | {"columns": chosen}).entries(rows, key)


def _shape(cell: str) -> str:
    """With no headings, a layout is known by where it has dates and sums, and how it writes them."""
    return re.sub(r"\d+", "9", cell) if day_of(cell) else "sum" if sum_of(cell) else ""


def _cleaned(row: Row) -> Row:
    """Without the padding, or the ="…" and apostrophes that keep a spreadsheet from changing a cell."""
    cells = (cell.strip().removeprefix("'").removeprefix("`") for cell in row.cells)
    return Row(row.line, [cell[2:-1].strip() if cell[:2] == '="' else cell for cell in cells])


class _Reader:
    def __init__(
        self,
        columns: Columns,
        header: Row | None,
        sample: list[Row],
        label: str,
        reading: Reading,
        answers: dict[str, Any],
    ) -> None:
        self._columns, self._layout, self._header = columns, columns.layout, header
        self._label, self._reading, self._options = label, reading, reading.options
        self._answers = answers
        self._first_line = header.line + 1 if header else 0
        self._above = " ".join(
            cell for row in sample if header and row.line < header.line for cell in row.cells
        )
        self._shown = [row.cells for row in sample if not header or row.line >= header.line][: _SHOWN + 1]
        self._today = reading.context.now().date()
        self._lines: Spool[Posting] = Spool()
        self._others: Spool[Entry] = Spool()
        self._summary = Summary(label, self._layout.name)
        # Somebody's own ledger says what a thing was, where a bank says who was paid.
        self._is_a_ledger = bool(columns.of("title")) and not (columns.of("balance") or self._layout.name)

    def entries(self, rows: Iterable[Row | Entry], key: str) -> Iterator[Entry]:
        columns = self._columns
        if self._answers["columns"] and not self._options.columns:
            self._say_as_before()
        if columns.rivals:
            names = [columns.name(n) for n in columns.rivals]
            answers = [
                (Phrase("statements.answer_column", column=columns.name(n)), {"columns": [f"{n + 1}=amount"]})
                for n in columns.rivals
            ]
            raise self._doubt("which_sum", answers, columns=", ".join(names), first=names[0])
        lines = Lines(columns, Spool(self._body(rows)))
        for line in lines.read(self._decimal_mark(lines)):
            self._lines.append(line) if isinstance(line, Posting) else self._keep(line)
        meanings = self._meanings()
        self._check_balances(meanings)
        statement = Statement(self._summary, wallet=self._layout.wallet, answers=(key, self._answers))
        for payment in meanings.payments(self._dated()):
            statement.add(payment)
        used = [
            (columns.name(n), role)
            for n, role in enumerate(columns.roles)
            if columns.titles[n] or role != "ignore"
        ]
        self._reading.report.tables.append(Table(self._label, "amounts", used))
        yield from self._others
        yield Entry("file", 0, statement=statement)

    def _body(self, rows: Iterable[Row | Entry]) -> Iterator[Row]:
        for row in rows:
            if isinstance(row, Entry):
                self._keep(
                    row
                    if row.number >= self._first_line
                    else Entry("line", row.number, skipped="above_header")
                )
            elif (row := _cleaned(row)).cells == (
                self._header and self._header.cells
            ):  # Again, in files that were joined.
                continue
            elif row.line < self._first_line:
                self._keep(Entry("line", row.line, skipped="above_header"))
            else:
                yield row

    def _keep(self, entry: Entry) -> None:
        """A slip in a ledger is its keeper's to mend. In a bank's file, it means a wrong reading."""
        if entry.fault and not self._is_a_ledger:
            raise faulty(entry, self._label)
        self._others.append(entry)

    def _doubt(self, key: str, answers: list[tuple[Phrase, dict[str, Any]]], **values: object) -> DoubtError:
        doubt = DoubtError(f"statements.{key}", name=self._label, **values)
        doubt.rows, doubt.answers = self._shown, answers
        return doubt

    def _settled(self, name: str, told: Any, shown: Any) -> Any:
        """What the user says now, else what the file shows, else what they said of this layout before."""
        if told is not None:
            self._answers[name] = told
            return told
        if shown is None and name in self._answers:
            self._say_as_before()
        return self._answers.get(name) if shown is None else shown

    def _say_as_before(self) -> None:
        self._others.append(Entry("file", 0, caveats=(Phrase("statements.as_before", name=self._label),)))

    def _decimal_mark(self, lines: Lines) -> str:
        shown = [mark for mark in lines.marks if mark]
        if not lines.unclear:
            return shown[0] if shown else "."
        number, cell = lines.unclear
        # No money has three decimals after a comma, but a spreadsheet may leave three after a point.
        mark: str | None = self._settled(
            "decimal",
            self._options.decimal,
            shown[0] if len(shown) == 1 else "." if not shown and "," in cell else None,
        )
        if mark is None:
            answers = [
                (Phrase(f"statements.answer_{name}"), {"decimal": each})
                for name, each in (("point", "."), ("comma", ","))
            ]
            raise self._doubt("which_mark", answers, number=number, value=cell)
        return mark

    @cached_property
    def _unit(self) -> str | None:
        """The currency that the heading of the sums names."""
        titles = [self._columns.titles[n] for n in self._columns.of(*OF_MONEY)]
        words = (
            word for title in titles for word in (aside_of(title), *re.findall(r"[A-Z]{3}\b|[£€$¥]", title))
        )
        return next(filter(None, map(currency_named, words)), None)

    def _meanings(self) -> Meanings:
        columns, layout = self._columns, self._layout
        signs = Signs(
            (line.value, line.flow, line.words)
            for line in self._lines
            if line.value and not says("void", line.state)
        )
        about = " ".join([*map(heading, columns.titles), self._above, heading(self._label)])
        account = _ACCOUNT_IN_TEXT.search(self._above)
        meanings = Meanings(columns, signs, self._unit, account[1] if account else "", self._is_a_ledger)
        if not meanings.is_by_flow and signs.rows and (columns.of("amount") or not columns.is_pair_named):
            rising, falling = (self._balances(meanings, sign, 1) for sign in (1, -1))
            rises = None if rising.holds == falling.holds else rising.holds
            shown = layout.positive or signs.positive(
                rises, says("of_spending", about), says("of_income", about)
            )
            if not signs.rows[False] and rises is None and not layout.positive and columns.has_unread_switch:
                shown = None
            positive = self._settled(f"positive {bool(signs.rows[False])}", self._options.positive, shown)
            if positive is None:
                answers = [
                    (Phrase(f"statements.answer_{flow}"), {"positive": flow}) for flow in ("spent", "earned")
                ]
                raise self._doubt("which_way", answers)
            meanings.sign = 1 if positive == "earned" else -1
        elif unclear := next((line for line in self._lines if meanings.is_unclear(line)), None):
            column = columns.of("flow")[0]
            fault = Phrase(
                "statements.bad_flow", column=columns.name(column), value=unclear.row.at(column)[:40]
            )
            raise faulty(Entry("line", unclear.row.line, fault=fault), self._label)
        meanings.is_a_card = (
            layout.card
            or (meanings.sign < 0 and bool(columns.of("amount")))
            or (says("of_a_card", about) and not (columns.of("balance") or layout.name))
            or any(meanings.value(line) > 0 and says("thanks", line.words) for line in self._lines)
        )
        return meanings

    def _balances(self, meanings: Meanings, sign: int, fees: int) -> Balances:
        balances = Balances(sign)
        for line in self._lines if self._columns.of("balance") else ():
            if not (says("void", line.state) or (line.balance is None and says("pending", line.state))):
                value = meanings.value(line) - fees * line.fee
                balances.see(line.row.line, (line.unit, meanings.account(line)), value, line.balance)
        return balances

    def _check_balances(self, meanings: Meanings) -> None:
        """A card's balance is owed, so it may go either way. It shows too whether sums include fees."""
        columns = self._columns
        unsure = [
            n for n in columns.of("fee") if n not in columns.chosen and any(line.fee for line in self._lines)
        ]
        tried = {
            fees: min((self._balances(meanings, sign, fees) for sign in (1, -1)), key=lambda b: b.broken)
            for fees in ((0, 1) if unsure else (1,))
        }
        fees = min(tried, key=lambda each: tried[each].broken)
        balances, meanings.counts_fees = tried[fees], bool(fees)
        if unsure and tried[0].broken == tried[1].broken:
            answers = [
                (Phrase(f"statements.answer_{role}"), {"columns": [f"{unsure[0] + 1}={role}"]})
                for role in ("fee", "ignore")
            ]
            raise self._doubt("which_fees", answers, column=columns.name(unsure[0]))
        self._summary.balances_checked = balances.checked - balances.broken
        if balances.broken:
            column = columns.of("balance")[0]
            # With no signs to go by, a step the other way is a row that would be read the wrong way round.
            if not ((balances.holds and meanings.shows_direction) or self._layout.name):
                answers = [(Phrase("statements.answer_anyway"), {"columns": [f"{column + 1}=ignore"]})]
                raise self._doubt(
                    "off_balance", answers, number=balances.first_broken, column=columns.name(column)
                )
            gap = Phrase("statements.gap", count=balances.broken)
            self._others.append(Entry("line", balances.first_broken, caveats=(gap,)))

    def _dated(self) -> Iterator[tuple[Posting, datetime]]:
        """A row with no date yet has the statement's last."""
        orders = Orders(self._today)
        for line in self._lines:
            for written in filter(None, (day_of(line.row.at(n)) for n in self._columns.days)):
                orders.see(
                    written, is_in_sequence=written.readings == (line.written and line.written.readings)
                )
        order, latest = self._order(orders), self._options.date or self._stated_end()
        is_undated = not any(line.written for line in self._lines) and any(True for _ in self._lines)
        if (is_undated and not self._options.date) or (
            orders.lacks_year and not (latest or self._is_a_ledger)
        ):
            raise self._doubt("which_day" if is_undated else "which_year", [])
        latest = latest or self._today
        last = max(
            filter(None, (line.written and line.written.day(order, latest) for line in self._lines)),
            default=latest,
        )
        for line in self._lines:
            own = line.written
            if (day := own.day(order, latest) if own else last) is None:
                fault = Phrase("transfer.out_of_range")
                raise faulty(Entry("line", line.row.line, fault=fault), self._label)
            moment = datetime.combine(day, (own and own.clock) or datetime.min.time())
            if own and own.is_utc and moment.time() != datetime.min.time():
                moment = (
                    moment.replace(tzinfo=UTC).astimezone(self._reading.context.zone).replace(tzinfo=None)
                )
            yield line, moment

    def _order(self, orders: Orders) -> str:
        told, possible = self._options.day_first, orders.open()
        if told is not None and (DAY_FIRST if told else MONTH_FIRST) in orders.possible:
            possible = [DAY_FIRST, MONTH_FIRST]
        if not possible:
            raise InputError("statements.mixed_dates", name=self._label)
        if len(possible) == 1:
            return possible[0]
        day_first = self._settled(
            "day_first", told, None if told is not None else self._shows_day_first(orders)
        )
        if day_first is None:
            cell = next(
                c
                for line in self._lines
                for n in self._columns.days
                if (w := day_of(c := line.row.at(n))) and len({*w.readings.values()}) > 1
            )
            answers = [
                (Phrase(f"statements.answer_{name}_first"), {"day_first": name == "day"})
                for name in ("day", "month")
            ]
            raise self._doubt("which_order", answers, value=cell)
        return DAY_FIRST if day_first else MONTH_FIRST

    def _shows_day_first(self, orders: Orders) -> bool | None:
        above = Orders(self._today)
        for written in filter(None, map(day_of, _DATE_IN_TEXT.findall(self._above))):
            above.see(written, is_in_sequence=False)
        first = list(islice(self._lines, 200))
        payees = len({worded(re.sub(r"\d", "", line.words)) for line in first})
        likely = (
            above.possible[0]
            if len(above.possible) == 1
            else orders.likely(payees if 2 * payees > len(first) else 0)
        )
        units = {line.unit or self._unit for line in first}
        usual = self._layout.day_first
        if usual is None and (orders.has_dots or units <= {*data()["currencies"]["day_first"].split()}):
            usual = True
        # A spreadsheet that saved the file again may have turned its dates round.
        found = {each for each in (usual, likely == DAY_FIRST if likely else None) if each is not None}
        return found.pop() if len(found) == 1 else None

    def _stated_end(self) -> date | None:
        """The end of the last month or year that the lines above the header or the file's name speak of."""
        found = _MONTH_IN_TEXT.findall(self._above) or _MONTH_IN_TEXT.findall(self._label)
        if not found:
            return None
        year, month = max((int(year), int(month or 12)) for year, month in found)
        return min(
            date(year, month, monthrange(year, month)[1]) + timedelta(days=10 * (month < 12)), self._today
        )
