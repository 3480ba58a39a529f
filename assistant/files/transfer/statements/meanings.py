"""What each row of a table is to a bookkeeper: a purchase, income, a refund, a fee, or no payment at all."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from decimal import Decimal

from assistant.files.transfer.statements.checks import Signs
from assistant.files.transfer.statements.columns import Columns
from assistant.files.transfer.statements.payments import Nature, Payment, Route, Spool, nature_of, worded
from assistant.files.transfer.statements.postings import Posting
from assistant.files.transfer.statements.sums import is_blank, sum_of
from assistant.files.transfer.statements.words import plain, says
from assistant.files.transfer.tables.cells import LIST_SEPARATORS

_INWARDS = {"earned": 1, "refund": 1, "borrowed": 1, "spent": -1, "lent": -1}
_ACCOUNT_IN_TEXT = re.compile(r"(?i)(?:account|card|konto|iban|卡号|账号)\D{0,20}[\d*x -]{2,}(\d{4})(?!\d)")
_FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")


class Meanings:
    def __init__(self, columns: Columns, signs: Signs) -> None:
        self._layout, self._flows, self._is_a_ledger = columns.layout, signs.flows, columns.is_a_ledger
        self._account = found[1] if (found := _ACCOUNT_IN_TEXT.search(columns.above)) else ""
        self._at = columns.by_role()
        self.sign = 1
        """What makes a sum as it is written above zero for money that came in."""
        self.is_a_card = False
        self.counts_fees = True
        named = {
            _INWARDS[flow]
            for flow, sides in signs.flows.items()
            if flow in _INWARDS and sides[True] > sides[False]
        }
        is_signed = (
            signs.rows[False] > 0 and len(named) < 2 and not (self._layout.wallet and columns.of("flow"))
        )
        is_signed |= self._layout.positive is not None
        has_flows = bool({*signs.flows} - {None} or (columns.of("flow") and not signs.rows[False]))
        self.is_by_flow = bool(columns.of("amount")) and not is_signed and has_flows
        """Whether words beside the sums give the direction, and not their signs."""
        self.shows_direction = self.is_by_flow or signs.rows[False] > 0
        # Where only credits are marked, the rest are debits. An empty cell among "debit"s may be a slip.
        self._unmarked = -1 if named == {1} else 1 if named == {-1} and not self._at["flow"] else 0

    def _direction(self, line: Posting) -> int:
        if line.flow in _INWARDS:
            sides = self._flows[line.flow]
            is_usual = (line.value > 0) == (sides[True] >= sides[False])
            return _INWARDS[line.flow] * (1 if is_usual or line.flow == "refund" else -1)
        if line.flow == "payment":  # Beside purchases, it is what pays the card.
            return 1 if says("thanks", line.words) else 0 if "spent" in self._flows else -1
        if line.flow == "neither" or self._layout.wallet:
            return 0
        if any(line.row.at(n) for n in self._at["flow"]):
            return 1 if says("refund", line.words + self._cell(line, "flow")) else 0
        return self._unmarked

    def is_unclear(self, line: Posting) -> bool:
        is_open = self.is_by_flow and line.flow != "neither" and not self._layout.wallet
        return is_open and bool(line.value) and not self._direction(line) and not says("void", line.state)

    def value(self, line: Posting) -> Decimal:
        """Above zero for money that came in."""
        return abs(line.value) * (self._direction(line) or -1) if self.is_by_flow else line.value * self.sign

    def account(self, line: Posting) -> str:
        cell = self._cell(line, "account")
        return re.sub(r"\D", "", cell)[-4:] or cell[:40] or self._account

    def _cell(self, line: Posting, role: str) -> str:
        return next((cell for n in self._at[role] if not is_blank(cell := line.row.at(n))), "")

    def payments(self, lines: Iterable[tuple[Posting, datetime]]) -> Iterator[Payment]:
        """A bill marks a purchase as refunded and also lists the refund, if that fell within its days."""
        listed = Decimal(0)
        marked: Spool[Payment] = Spool()
        for line, moment in lines:
            payment = self._payment(line, moment)
            if line.value:
                yield payment
            if line.fee and self.counts_fees and payment.nature != "closed":
                yield payment._replace(value=-line.fee, nature="fee", is_transfer=False, has_direction=True)
            if payment.nature == "refund":
                listed += payment.value
            elif payment.nature == "spent" and (refunded := self._refunded(line)):
                marked.append(payment._replace(value=refunded, nature="refund", route="pending"))
        for refund in marked:
            if listed >= refund.value:
                listed -= refund.value
            else:
                yield refund

    def _refunded(self, line: Posting) -> Decimal:
        """How much of a purchase its own row says was given back."""
        if found := sum_of(self._cell(line, "refunded")):
            return found.value(".")
        if said := next((text for text in (line.remark, line.state) if says("refunded", text)), None):
            figure = _FIGURE.search(said)
            return Decimal(figure[0].replace(",", "")) if figure else abs(line.value)
        was_paid = self._layout.closed_is_refunded and "关闭" in line.state and self._cell(line, "method")
        return abs(line.value) if was_paid and line.flow != "earned" else Decimal(0)

    def _nature(self, line: Posting, value: Decimal, has_direction: bool) -> Nature:
        if any(says("void", word) for word in line.state.split()):
            return "spent" if self._refunded(line) and not says("own", line.words) else "closed"
        own = self._layout.own
        if own and any(re.search(own, plain(line.row.at(n))) for n in self._at["type"]):
            return "repayment" if says("repayment", line.words) else "transfer"
        if not has_direction:
            if says("own", line.words) or says("repayment", line.words):
                return "repayment" if says("repayment", line.words) else "transfer"
            if says("refunded", line.remark):
                return "spent"
            return "refund" if says("refund", line.state) else "transfer"
        if line.flow in ("lent", "borrowed", "refund") and self.is_by_flow:
            return "lent" if line.flow == "lent" else "borrowed" if line.flow == "borrowed" else "refund"
        if self._layout.wallet and self.is_by_flow:  # A bill marks its own transfers.
            is_refund = says("refund", line.words) or says("refund", line.state)
            return "spent" if value < 0 else "refund" if is_refund else "earned"
        # Money that comes in among the debits is read as on a card: it is a refund, not income.
        debits = (cell for n in self._at["spent"] if sum_of(cell := line.row.at(n)) and cell.strip("0.,"))
        is_reversed = value > 0 and ((self.is_by_flow and line.flow == "spent") or any(debits))
        return nature_of(value, line.words, self.is_a_card or is_reversed)

    def _payment(self, line: Posting, moment: datetime) -> Payment:
        value, has_direction = self.value(line), not self.is_by_flow or bool(self._direction(line))
        nature = self._nature(line, value, has_direction)
        if nature in ("spent", "refund"):
            value, has_direction = abs(value) * (1 if nature == "refund" else -1), True
        party = worded((value > 0 and self._cell(line, "payer")) or self._cell(line, "party"))
        title = self._cell(line, "title")
        labels = (
            tag.strip()[:100] for n in self._at["tags"] for tag in LIST_SEPARATORS.split(line.row.at(n))
        )
        tags = tuple(tag for tag in labels if not is_blank(tag))[:20]
        details = [cell for n in self._at["details"] if not is_blank(cell := line.row.at(n))]
        # A bank's description is often the payee's name again, with codes around it.
        told = (cell for cell in details[:2] if not party or party.casefold() not in cell.casefold())
        named = [party, title] if title else [party, *told]
        is_funded = self._layout.wallet and (
            not self._at["method"] or says("funded", self._cell(line, "method"))
        )
        route: Route = "ledger" if self._is_a_ledger else "wallet" if is_funded else "account"
        return Payment(
            line.row.line,
            moment.date(),
            None if moment.time() == time.min else moment.time(),
            value,
            line.unit,
            nature,
            worded(*named) or "".join(tags[:1]) or self._cell(line, "type"),
            "pending" if says("pending", line.state) else route,
            party,
            tags,
            "\n".join(details)[:2000] if title and self._is_a_ledger else worded(*details) if title else "",
            self.account(line),
            not self._is_a_ledger and says("transfer", line.words),
            has_direction,
        )
