"""A statement once it is read: its payments, what each one is to a bookkeeper, and what they come to."""

import pickle
import re
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from assistant.core.text import shortened
from assistant.files.transfer.statements.words import says

T = TypeVar("T")

Nature = Literal["spent", "earned", "refund", "fee", "lent", "borrowed", "transfer", "repayment", "closed"]
LEFT_OUT = ("transfer", "repayment", "closed")

Route = Literal["account", "wallet", "ledger", "pending"]
"""Money leaves an `account` once. Rows of the other three may repeat a payment that an account lists."""

_LONG_NUMBER = re.compile(r"(?:(?<![A-Za-z])[A-Za-z]{1,3})?[-#:*]?(?:\d{1,4}[.,-]){0,3}\d{5}[A-Za-z0-9*_-]*")


class Spool(Generic[T]):
    """A list on disk, so that a statement of any length can be gone through several times."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._length = 0
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        pickle.dump(item, self._file)
        self._length += 1

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))


class Payment(NamedTuple):
    line: int
    day: date
    clock: time | None
    value: Decimal
    """Above zero for money that came in."""
    unit: str | None
    nature: Nature
    what: str
    route: Route = "account"
    party: str = ""
    tags: tuple[str, ...] = ()
    note: str = ""
    account: str = ""
    """The last digits of its card or account, if the statement gives them."""
    is_transfer: bool = False
    """It may be one half of a move between the user's own accounts."""
    has_direction: bool = True

    @property
    def category(self) -> str:
        return self.tags[0] if self.tags else ""


@dataclass
class Summary:
    """What the report says of a statement. Sums are by currency."""

    file: str
    layout: str | None
    first: date = date.max
    last: date = date.min
    money: defaultdict[str | None, dict[str, Decimal]] = field(default_factory=lambda: defaultdict(_zeros))
    left_out: dict[tuple[str, str | None], tuple[int, Decimal]] = field(default_factory=dict)
    """How many rows, and their sum, by reason and currency."""
    balances_checked: int = 0

    def add(self, payment: Payment) -> None:
        nature, value = payment.nature, payment.value
        if nature in LEFT_OUT:
            count, total = self.left_out.get((nature, payment.unit), (0, Decimal(0)))
            self.left_out[nature, payment.unit] = count + 1, total + abs(value)
        if nature == "closed":
            return
        self.first, self.last = min(self.first, payment.day), max(self.last, payment.day)
        money = self.money[payment.unit]
        money["in" if value > 0 else "out"] += abs(value) * payment.has_direction
        money["spent"] -= value * (nature in ("spent", "fee", "refund"))
        money["earned"] += value * (nature == "earned")
        money["refunded"] += value * (nature == "refund")
        money["pending"] -= value * (nature == "spent" and payment.route == "pending")


def _zeros() -> dict[str, Decimal]:
    return dict.fromkeys(("out", "in", "spent", "earned", "refunded", "pending"), Decimal(0))


@dataclass
class Statement:
    summary: Summary
    payments: Spool[Payment] = field(default_factory=Spool)
    wallet: str = ""
    """A pattern for how other statements name it, if it is a wallet's."""
    answers: tuple[str, dict[str, Any]] | None = None
    """Its layout's key, and what the user has said about that layout."""

    def add(self, payment: Payment) -> None:
        self.summary.add(payment)
        self.payments.append(payment)


def nature_of(value: Decimal, words: str, is_a_card: bool) -> Nature:
    """What a completed row is, by its direction and its words."""
    if value < 0:
        return "repayment" if says("repayment", words) else "transfer" if says("own", words) else "spent"
    if says("refund", words):
        return "refund"
    if says("thanks", words) or says("repayment", words) or (is_a_card and says("repaid", words)):
        return "repayment"
    if says("own", words) and not says("income", words):
        return "transfer"
    return "refund" if is_a_card and not says("income", words) else "earned"


def worded(*cells: str) -> str:
    """The cells as one line with no order or account numbers, less any that another repeats."""
    parts = [" ".join(_LONG_NUMBER.sub(" ", cell[:500]).split()).strip(" ,;:/-") for cell in cells]
    kept: list[str] = []
    for part in parts:
        if not any(part.casefold() in each.casefold() for each in kept):
            kept = [*(each for each in kept if each.casefold() not in part.casefold()), part]
    return shortened(" · ".join(filter(None, kept)), 120)
