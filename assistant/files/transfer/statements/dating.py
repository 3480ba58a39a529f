"""Gives a statement's rows their days, once it is known how the table writes them."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.statements.columns import Columns
from assistant.files.transfer.statements.payments import Spool, worded
from assistant.files.transfer.statements.postings import Posting, bad_row
from assistant.files.transfer.statements.questions import Questions
from assistant.files.transfer.statements.words import data
from assistant.files.transfer.tables.days import DAY_FIRST, MONTH_FIRST, PossibleOrders, day_of

_DATE_IN_TEXT = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}")
_MONTH_IN_TEXT = re.compile(r"(?<!\d)(20\d\d)(?:[-/.年](0?[1-9]|1[0-2])(?!\d)|(?!\d))")


class Dating:
    def __init__(
        self, postings: Spool[Posting], columns: Columns, questions: Questions, reading: Reading
    ) -> None:
        self._postings, self._columns, self._questions = postings, columns, questions
        self._options, self._zone = reading.options, reading.context.zone
        self._today = reading.context.now().date()

    def dated(self) -> Iterator[tuple[Posting, datetime]]:
        """A row with no date yet has the statement's last."""
        orders, is_undated = PossibleOrders(self._today), bool(self._postings)
        for line in self._postings:
            is_undated &= not line.written
            for written in filter(None, (day_of(line.row.at(n)) for n in self._columns.days)):
                orders.see(written, written.readings == (line.written and line.written.readings))
        order, latest = self._order(orders), self._options.date or self._stated_end()
        if is_undated and not self._options.date:
            raise self._questions.doubt("which_day")
        if orders.lacks_year and not (latest or self._columns.is_a_ledger):
            raise self._questions.doubt("which_year")
        latest = latest or self._today
        days = (line.written and line.written.day(order, latest) for line in self._postings)
        last = max(filter(None, days), default=latest)
        for line in self._postings:
            own = line.written
            if (day := own.day(order, latest) if own else last) is None:
                raise bad_row(self._questions.name, line.row.line, Phrase("transfer.out_of_range"))
            moment = datetime.combine(day, (own and own.clock) or time.min)
            if own and own.is_utc and moment.time() != time.min:
                moment = moment.replace(tzinfo=UTC).astimezone(self._zone).replace(tzinfo=None)
            yield line, moment

    def _order(self, orders: PossibleOrders) -> str:
        told, possible = self._options.day_first, orders.open()
        if told is not None and (DAY_FIRST if told else MONTH_FIRST) in orders.possible:
            possible = [DAY_FIRST, MONTH_FIRST]
        if not possible:
            raise InputError("statements.mixed_dates", name=self._questions.name)
        if len(possible) == 1:
            return possible[0]
        shown = self._shows_day_first(orders) if told is None else None
        if (day_first := self._questions.settled("day_first", told, shown)) is None:
            cells = (line.row.at(n) for line in self._postings for n in self._columns.days)
            cell = next(c for c in cells if (day := day_of(c)) and len({*day.readings.values()}) > 1)
            raise self._questions.doubt("which_order", value=cell)
        return DAY_FIRST if day_first else MONTH_FIRST

    def _shows_day_first(self, orders: PossibleOrders) -> bool | None:
        above = PossibleOrders(self._today)
        for written in filter(None, map(day_of, _DATE_IN_TEXT.findall(self._columns.above))):
            above.see(written, is_in_sequence=False)
        first = list(islice(self._postings, 200))
        payees = len({worded(re.sub(r"\d", "", line.words)) for line in first})
        likely = orders.likely(payees if 2 * payees > len(first) else 0)
        if len(above.possible) == 1:
            likely = above.possible[0]
        usual, units = self._columns.layout.day_first, {line.unit for line in first}
        if usual is None and (orders.has_dots or units <= {*data()["currencies"]["day_first"].split()}):
            usual = True
        # A spreadsheet that saved the file again may have turned its dates round, and so scattered a month's.
        spans = orders.span(DAY_FIRST), orders.span(MONTH_FIRST)
        if usual is not None and not (likely or orders.has_dots) and spans[usual] < min(spans[not usual], 12):
            return None
        found = {usual, likely == DAY_FIRST if likely else None} - {None}
        return found.pop() if len(found) == 1 else None

    def _stated_end(self) -> date | None:
        """The end of the last month or year that the lines above the header or the file's name speak of."""
        found = _MONTH_IN_TEXT.findall(self._columns.above) or _MONTH_IN_TEXT.findall(self._questions.name)
        if not found:
            return None
        year, month = max((int(year), int(month or 12)) for year, month in found)
        end = date(year, month, monthrange(year, month)[1])
        return min(end + timedelta(days=10 * (month < 12)), self._today)
