"""Reads a table of payments. Whatever cannot be settled from the file or from an earlier answer is asked."""

import re
from collections.abc import Iterable, Iterator

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.files.transfer.entries import Entry, digest
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.statements.checks import Balances, Signs
from assistant.files.transfer.statements.columns import Columns
from assistant.files.transfer.statements.dating import Dating
from assistant.files.transfer.statements.headers import cleaned, header_of
from assistant.files.transfer.statements.meanings import Meanings
from assistant.files.transfer.statements.payments import Spool, Statement, Summary
from assistant.files.transfer.statements.postings import Posting, PostingReader, bad_row
from assistant.files.transfer.statements.questions import Questions, as_role
from assistant.files.transfer.statements.sums import sum_of
from assistant.files.transfer.statements.words import heading, says
from assistant.files.transfer.tables.cells import Row
from assistant.files.transfer.tables.columns import check_named
from assistant.files.transfer.tables.days import day_of

_SHOWN = 6


def read_statement(
    sample: list[Row], rows: Iterable[Row | Entry], label: str, reading: Reading
) -> Iterator[Entry] | None:
    """None if the table is not of money. `sample` is its first rows."""
    sample = [cleaned(row) for row in sample]
    header, _ = header_of(sample)
    shape = map(heading, header.cells) if header else (_shape(c) for row in sample[:1] for c in row.cells)
    key = digest("layout", [*shape])
    earlier = reading.options.recall(key)
    chosen = dict(reading.options.columns) or earlier.get("columns", {})
    columns = Columns(header, sample, chosen)
    if not columns.holds_money:
        return None
    check_named(columns.titles, label, reading)
    shown = [row.cells for row in sample if not header or row.line >= header.line][:_SHOWN]
    questions = Questions(label, shown, earlier | {"columns": chosen})
    questions.is_as_before = bool(chosen) and not reading.options.columns
    return _TableOfPayments(columns, questions, reading).entries(rows, key)


def _shape(cell: str) -> str:
    """With no headings, a layout is known by where it has dates and sums, and how it writes them."""
    return re.sub(r"\d+", "9", cell) if day_of(cell) else "sum" if sum_of(cell) else ""


class _TableOfPayments:
    def __init__(self, columns: Columns, questions: Questions, reading: Reading) -> None:
        self._columns, self._layout, self._questions = columns, columns.layout, questions
        self._name, self._reading = questions.name, reading
        self._postings: Spool[Posting] = Spool()
        self._others: Spool[Entry] = Spool()
        self._summary = Summary(self._name, self._layout.name)

    def entries(self, rows: Iterable[Row | Entry], key: str) -> Iterator[Entry]:
        columns, questions = self._columns, self._questions
        self._check_columns()
        reader = PostingReader(columns, rows)
        for line in reader.read(self._decimal_mark(reader)):
            if isinstance(line, Posting):
                self._postings.append(line)
            elif reader.has_other_tables:
                raise InputError("statements.several_tables", name=self._name, number=line.number)
            elif line.fault and not columns.is_a_ledger:  # In a bank's file, it means a wrong reading.
                raise bad_row(self._name, line.number, line.fault)
            else:
                self._others.append(line)
        meanings = self._meanings()
        self._check_balances(meanings)
        statement = Statement(self._summary, wallet=self._layout.wallet, answers=(key, questions.answers))
        for payment in meanings.payments(Dating(self._postings, columns, questions, self._reading).dated()):
            statement.add(payment)
        used = [
            (columns.name(n), r) for n, r in enumerate(columns.roles) if columns.titles[n] or r != "ignore"
        ]
        self._reading.report.table(self._name, "amounts", used)
        if questions.is_as_before:
            yield Entry("file", 0, caveats=(Phrase("statements.as_before", name=self._name),))
        yield from self._others
        yield Entry("file", 0, statement=statement)

    def _check_columns(self) -> None:
        columns, ask = self._columns, self._questions.doubt
        if columns.is_of_investments:
            raise InputError("statements.no_accounts", name=self._name)
        if names := [columns.name(n) for n in columns.rivals]:
            answers = (as_role("column", n, "amount", column=columns.name(n)) for n in columns.rivals)
            raise ask("which_sum", *answers, columns=", ".join(names), first=names[0])
        if columns.may_be_measures:
            [n] = columns.of("amount")
            choices = as_role("money", n, "amount"), as_role("measure", n, "measure")
            raise ask("which_kind", *choices, column=columns.name(n))

    def _decimal_mark(self, reader: PostingReader) -> str:
        if not reader.unclear:
            return reader.mark or "."
        mark: str | None = self._questions.settled("decimal", self._reading.options.decimal, reader.mark)
        if mark is None:
            raise self._questions.doubt("which_mark", number=reader.unclear[0], value=reader.unclear[1])
        return mark

    def _meanings(self) -> Meanings:
        columns, layout = self._columns, self._layout
        counted = (line for line in self._postings if line.value and not says("void", line.state))
        signs = Signs((line.value, line.flow, line.words) for line in counted)
        about = " ".join([*map(heading, columns.titles), columns.above, heading(self._name)])
        meanings = Meanings(columns, signs)
        if not meanings.is_by_flow and signs.rows and (columns.of("amount") or not columns.is_pair_named):
            meanings.sign = 1 if self._positive(meanings, signs, about) == "earned" else -1
        elif meanings.is_by_flow and (unclear := next(filter(meanings.is_unclear, self._postings), None)):
            [n, *_] = columns.of("flow", "amount")
            fault = Phrase("statements.bad_flow", column=columns.name(n), value=unclear.row.at(n)[:40])
            raise bad_row(self._name, unclear.row.line, fault)
        meanings.is_a_card = (
            layout.card
            or (meanings.sign < 0 and bool(columns.of("amount")))
            or (says("of_a_card", about) and not (columns.of("balance") or layout.name))
            or any(meanings.value(line) > 0 and says("thanks", line.words) for line in self._postings)
        )
        return meanings

    def _positive(self, meanings: Meanings, signs: Signs, about: str) -> str:
        """Whether a sum above zero was spent or earned."""
        rising, falling = (self._balances(meanings, sign, 1) for sign in (1, -1))
        rises, has_signs = None if rising.holds == falling.holds else rising.holds, bool(signs.rows[False])
        shown = signs.positive(rises, says("of_spending", about), says("of_income", about))
        if not has_signs and rises is None and self._columns.has_unread_switch:
            shown = None
        told, shown = self._reading.options.positive, self._layout.positive or shown
        positive: str | None = self._questions.settled(f"positive {has_signs}", told, shown)
        if positive is None:
            raise self._questions.doubt("which_way")
        return positive

    def _balances(self, meanings: Meanings, sign: int, fees: int) -> Balances:
        balances = Balances(sign)
        for line in self._postings if self._columns.of("balance") else ():
            if not (says("void", line.state) or (line.balance is None and says("pending", line.state))):
                value = meanings.value(line) - fees * line.fee
                balances.see(line.row.line, (line.unit, meanings.account(line)), value, line.balance)
        return balances

    def _check_balances(self, meanings: Meanings) -> None:
        """A card's balance is owed, so it may go either way. It shows too whether sums include fees."""
        columns, ask = self._columns, self._questions.doubt
        unsure = [
            n for n in columns.of("fee") if n not in columns.chosen and any(e.fee for e in self._postings)
        ]
        tried = {
            fees: min((self._balances(meanings, sign, fees) for sign in (1, -1)), key=lambda b: b.broken)
            for fees in ((0, 1) if unsure else (1,))
        }
        fees = min(tried, key=lambda each: tried[each].broken)
        balances, meanings.counts_fees = tried[fees], bool(fees)
        if unsure and tried[0].broken == tried[1].broken:
            answers = (as_role(role, unsure[0], role) for role in ("fee", "ignore"))
            raise ask("which_fees", *answers, column=columns.name(unsure[0]))
        self._summary.balances_checked = balances.checked - balances.broken
        if balances.broken:
            n, number = columns.of("balance")[0], balances.first_broken
            # With no signs to go by, a step the other way is a row that would be read the wrong way round.
            if not ((balances.holds and meanings.shows_direction) or self._layout.name):
                raise ask(
                    "off_balance", as_role("anyway", n, "ignore"), number=number, column=columns.name(n)
                )
            gap = Phrase("statements.gap", count=balances.broken)
            self._others.append(Entry("line", number, caveats=(gap,)))
