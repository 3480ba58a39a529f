"""Tells whether a table holds money, and gives each column a role by its cells and its heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations, pairwise
from typing import Any

from assistant.files.transfer.entries import meaning
from assistant.files.transfer.statements.headers import is_plainly_a_day
from assistant.files.transfer.statements.sums import is_blank, is_money, sum_of
from assistant.files.transfer.statements.words import (
    currency_named,
    data,
    flow_named,
    heading,
    names_a,
    pattern,
    plain,
    role_by_heading,
    says,
)
from assistant.files.transfer.tables.cells import Row
from assistant.files.transfer.tables.columns import OF_MONEY, aside_of
from assistant.files.transfer.tables.days import clock_of, day_of
from assistant.understand.reader.quantities import dimension_of, unit_named

_DAYS = ("when", None, "posting_day", "value_day", "statement_day")
"""The best date first. A row that lacks it takes the next."""
_SAME_AS = {
    "price": "amount",
    "said_at": "when",
    "due": "when",
    "status": "state",
    "kind": "type",
    "text": "title",
    "task": "title",
    "extra": "details",
    "measure": "details",
}
_OF_PAYEES = ("party", "payer", "tags", "method", "flow", "currency")
_CENTS = re.compile(r"\d[.,]\d\d(?!\d)")
_CODE = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")
_FIGURE = re.compile(r"\D{0,8}\d")
_A_PRICE = 100
"""Whole numbers that stay below this are counts, in any currency that has no cents."""


@dataclass(frozen=True)
class Layout:
    """What is known of one bank's files, as `data/statements.toml` explains."""

    name: str | None = None
    headings: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    currency: str | None = None
    positive: str | None = None
    day_first: bool | None = None
    card: bool = False
    wallet: str = ""
    own: str = ""
    closed_is_refunded: bool = False


class Columns:
    """`roles` has one for each column. `rivals` are those that could each be the sum, if several could."""

    def __init__(self, header: Row | None, rows: list[Row], chosen: Mapping[str, str]) -> None:
        self.header = header
        self.above = " ".join(cell for row in rows if header and row.line < header.line for cell in row.cells)
        rows = [row for row in rows if not header or row.line > header.line]
        dated = [row for row in rows if any(map(is_plainly_a_day, row.cells))]
        self._rows = dated or rows
        among = [row for row in rows if dated[0].line <= row.line <= dated[-1].line] if dated[1:] else rows
        self._is_mostly_dated = 2 * len(self._rows) > len(among) + (bool(self.above) and not dated[1:])
        usual = Counter(len(row.cells) for row in self._rows).most_common(1)
        titles = header.cells if header else []
        width = max(len(titles), usual[0][0] if usual and (not header or len(self._rows) > 2) else 0)
        self.titles = [*titles, *[""] * (width - len(titles))]
        self.layout = _known(self.titles)
        self._cells = [[c for row in self._rows if not is_blank(c := row.at(n))] for n in range(width)]
        stated = {heading(title): role for title, role in self.layout.columns.items()}
        self.chosen = {
            n: _SAME_AS.get(role, role)
            for n, title in enumerate(self.titles)
            if (role := chosen.get(title.casefold()) or chosen.get(str(n + 1)) or stated.get(heading(title)))
        }
        self.roles = [self.chosen.get(n, "") for n in range(width)]
        self.rivals: list[int] = []
        self.is_pair_named, self.may_be_measures = True, False
        self.days = self._days()
        self.plain_days = {n for n in self.days if self._mostly(n, is_plainly_a_day)}
        self._numbers = {n: self._role_of_sums(n) for n in self._free() if self._holds_sums(n)}
        self.holds_money = self._sums() and "uid" not in self.titles
        self.unread = [n for n in self._free() if self._role_of_sums(n) in (None, "billed", *OF_MONEY)]
        """A row whose only sum stands in one of these has not been understood."""
        self._words()
        self.roles = [role or "ignore" for role in self.roles]
        # Somebody's own ledger says what a thing was, where a bank says who was paid.
        self.is_a_ledger = bool(self.of("title")) and not (self.of("balance") or self.layout.name)

    def of(self, *roles: str) -> list[int]:
        return [n for role in roles for n, each in enumerate(self.roles) if each == role]

    def by_role(self) -> defaultdict[str, list[int]]:
        return defaultdict(list, {role: self.of(role) for role in self.roles})

    def name(self, position: int) -> str:
        return self.titles[position] or str(position + 1)

    @property
    def has_unread_switch(self) -> bool:
        """Whether an unused column has a few short values: perhaps codes for "in" and "out"."""
        unused = {n: {*self._cells[n]} for n in self.of("ignore", "type") if n not in self._numbers}
        return any(
            len(values) == 2 or (len(values) > 2 and self.roles[n] == "type" and not self.is_a_ledger)
            for n, values in unused.items()
            if values and max(map(len, values)) < 12
        )

    @property
    def is_of_investments(self) -> bool:
        """Buying shares is not spending."""
        filled = " ".join(
            heading(title) for title, cells in zip(self.titles, self._cells, strict=True) if cells
        )
        return says("security", filled) and says("holding", filled) and not self.chosen

    @property
    def units(self) -> tuple[str | None, str | None]:
        """The currency that the heading of the sums names, and the one that the table is otherwise in."""
        titles = [self.titles[n] for n in self.of(*OF_MONEY)]
        words = (word for t in titles for word in (aside_of(t), *_CODE.findall(t), *re.findall("[£€$¥]", t)))
        above = {*filter(None, map(currency_named, _CODE.findall(self.above)))}
        named = next(filter(None, map(currency_named, words)), None)
        return named, self.layout.currency or (above.pop() if len(above) == 1 else None)

    def _free(self) -> list[int]:
        return [n for n, role in enumerate(self.roles) if not role]

    def _mostly(self, position: int, is_so: Callable[[str], Any]) -> bool:
        cells = self._cells[position]
        return 2 * sum(bool(is_so(cell)) for cell in cells) >= len(cells) > 0

    def _days(self) -> list[int]:
        found = {}
        for n in self._free():
            role = role_by_heading(self.titles[n], "days")
            is_named = role in ("when", "posting_day") and role_by_heading(self.titles[n], "sums") is None
            if self._mostly(n, clock_of):
                self.roles[n] = "ignore" if self.of("time") else "time"
            elif self._mostly(n, day_of if is_named else is_plainly_a_day):
                is_a_number = role is None and all(map(str.isdigit, self._cells[n]))
                found[n] = _DAYS.index(role) + len(_DAYS) * is_a_number
        days = self.of("when") or sorted(found, key=found.__getitem__)
        for n in {*found, *days}:
            self.roles[n] = "when" if n in days[:2] else "ignore"
        return days[:2]

    def _holds_sums(self, position: int) -> bool:
        title = self.titles[position]
        if dimension_of(unit_named(aside_of(title))) not in (None, "money"):  # "Amount (ml)"
            return False
        if self.days and self._role_of_sums(position) in ("amount", "billed", "spent", "earned", "fee"):
            # It may be empty in the first rows, and a sum in it that cannot be read must not pass unnoticed.
            return not self._cells[position] or self._mostly(position, _FIGURE.match)
        return self._mostly(position, sum_of)

    def _role_of_sums(self, position: int) -> str | None:
        title = self.titles[position]
        has_cents = self._mostly(position, lambda cell: sum_of(cell) and _CENTS.search(cell))
        if role := role_by_heading(title, "sums", unless="label" if has_cents else ""):
            return role
        return "amount" if currency_named(title.rstrip("$")) and self._mostly(position, sum_of) else None

    def _named(self, *roles: str | None) -> list[int]:
        return [n for n in self._free() if n in self._numbers and self._numbers[n] in roles]

    def _filled(self, *roles: str) -> list[int]:
        return [n for n in self._named(*roles) if self._cells[n]]

    def _sums(self) -> bool:
        """Finds the sums, the balance and the fees. False if the numbers are not money."""
        is_found = bool(self.of(*OF_MONEY)) or self._named_sums() or self._unnamed_sums()
        for role in ("balance", "fee"):
            if not self.of(role) and (found := self._named(role)):
                self.roles[max(found, key=self._agreement) if role == "balance" else found[0]] = role
        if not self.of("balance") and (found := [n for n in self._named(None) if self._agreement(n) > 0.5]):
            self.roles[found[0]] = "balance"
        return is_found

    def _named_sums(self) -> bool:
        def best(role: str) -> list[int]:
            filled = self._filled(role) or self._named(role)
            return sorted(filled, key=lambda n: not re.search("记账|入账|bill", heading(self.titles[n])))[:1]

        spent, earned = best("spent"), best("earned")
        if not any(self._cells[n] for n in spent + earned):
            spent = earned = []
        single = self._filled("billed") or self._filled("signed", "amount")
        is_split = (spent and earned) or ((spent or earned) and not single)
        if is_split and (self.days or "" not in self.titles):
            # One of the two may have a heading that says little, such as "Payments" beside "Receipts".
            other = [n for n in self._named(None, "price") if self._are_a_pair(n, (spent + earned)[0])][:1]
            if not (other or spent) and True in self._signs(earned[0]):  # As under "Amount in €".
                return self._take_one(earned)
            for role, found in (("spent", spent or other), ("earned", earned or other)):
                for n in found:
                    self.roles[n] = role
            return bool(self.days) or not earned or bool(spent)
        last_resort = (self._filled("price") or self._filled("foreign")) if self.days else []
        return self._take_one(single or last_resort)

    def _take_one(self, candidates: list[int]) -> bool:
        """Among several, it is the one that is always filled, or that the balance follows."""
        fullest = max((len(self._cells[n]) for n in candidates), default=0)
        distinct = {(*self._sizes(n),): n for n in reversed(candidates) if len(self._cells[n]) == fullest}
        candidates = sorted(distinct.values())
        followed = [
            n for n in candidates if any(self._agreement(b, [n]) > 0.5 for b in self._named("balance", None))
        ]
        for n in (followed or candidates)[:1]:
            self.roles[n] = "amount"
        self.rivals = candidates if candidates[1:] and not followed else []
        return bool(candidates)

    def _unnamed_sums(self) -> bool:
        if not self._is_mostly_dated:  # One line of a list may well hold a date and a price.
            return False
        numbers = [n for n in self._named(None) if any(self._sizes(n)) and not _is_no_money(self.titles[n])]
        pairs = [[*pair] for pair in combinations(numbers[:12], 2) if self._are_a_pair(*pair)]
        balances = self._named("balance", None)[:12]
        choices = [*pairs, *([n] for n in numbers[:12])]
        followed = [each for each in choices if any(self._agreement(b, each) > 0.5 for b in balances)]
        likely = [n for n in numbers if self._mostly(n, is_money)]
        signed = [n for n in numbers if True in self._signs(n)]
        marked = [n for n in numbers if self._is_plainly_money(n)]
        if not self.days:
            return bool(marked) and (not self.header or bool(signed)) and self._take_one(likely)
        pairs = [pair for pair in pairs if {*pair} <= {*likely}]
        found = followed[0] if followed else pairs[0] if len(pairs) == 1 else []
        if len(found) == 2:
            self.roles[found[0]], self.roles[found[1]], self.is_pair_named = "spent", "earned", False
            return True
        # Under headings in some other language, or none, there is no telling a weight from a price.
        is_foreign = not any(meaning(self.titles[self.days[0]], words) for words in ("fields", "columns"))
        cents = [n for n in likely if self._mostly(n, _CENTS.search)]
        if found or marked or (likely and not self.header) or (is_foreign and (cents or signed)):
            return self._take_one(found or likely or signed or numbers)
        large = [n for n in numbers if max(self._sizes(n)) >= _A_PRICE]
        is_of_payments = is_foreign or any(role_by_heading(t, "words") in _OF_PAYEES for t in self.titles)
        doubted = cents or signed or ((likely or large) if is_of_payments else [])
        self.may_be_measures = bool(doubted) and not self.chosen
        return self.may_be_measures and self._take_one(doubted[:1])

    def _is_plainly_money(self, position: int) -> bool:
        return (
            self._mostly(position, lambda cell: (found := sum_of(cell)) and found.unit)
            or bool(currency_named(aside_of(self.titles[position])))
            or (self._mostly(position, _CENTS.search) and True in self._signs(position))
        )

    def _sizes(self, position: int) -> list[Decimal]:
        return [abs(self._value(row, position) or Decimal(0)) for row in self._rows]

    @staticmethod
    def _value(row: Row, position: int) -> Decimal | None:
        found = sum_of(row.at(position))
        return found and found.value(".") * (-1 if found.flow == "spent" else 1)

    def _signs(self, position: int) -> set[bool]:
        """Whether its sums are below zero."""
        return {value < 0 for row in self._rows if (value := self._value(row, position))}

    def _are_a_pair(self, one: int, other: int) -> bool:
        both = [(bool(a), bool(b)) for a, b in zip(self._sizes(one), self._sizes(other), strict=True)]
        is_signed = any(len(self._signs(n)) > 1 for n in (one, other))
        return not is_signed and (True, True) not in both and 2 * both.count((False, False)) < len(both)

    def _agreement(self, balance: int, sums: list[int] | None = None) -> float:
        """The share of the column's steps that are the size of a sum beside them."""
        sums = sums or self.of(*OF_MONEY)
        if balance in sums or not sums:
            return 0
        sizes = map(sum, zip(*map(self._sizes, sums), strict=True))
        rows = [(self._value(row, balance), size) for row, size in zip(self._rows, sizes, strict=True)]
        steps = [
            a != b and abs(a - b) in (x, y)
            for (a, x), (b, y) in pairwise(rows)
            if a is not None and b is not None
        ]
        return sum(steps) / len(steps) if steps else 0

    def _words(self) -> None:
        currencies = []
        for n in self._free():
            cells, role = self._cells[n], role_by_heading(self.titles[n], "words")
            flows = {flow_named(cell) for cell in cells}
            if cells and all(currency_named(cell) is not None for cell in cells):
                currencies += [] if role_by_heading(self.titles[n], "sums") in ("foreign", "balance") else [n]
            elif role == "flow" or (flows & {"spent", "earned"} and self._is_of_flows(n, role)):
                self.roles[n] = "type" if self.of("flow") else "flow"
            elif role in ("label", "currency") or (n in self._numbers and role != "account"):
                self.roles[n] = "ignore"
            elif not role and len({*cells}) < 6 and any(pattern("failed").fullmatch(plain(c)) for c in cells):
                self.roles[n] = "state"
            elif role and (cells or role in ("method", "state", "tags")):
                self.roles[n] = role
        if currencies and not self.of("currency"):
            beside = min(self.of(*OF_MONEY), default=0)
            self.roles[min(currencies, key=lambda n: abs(n - beside - 0.1))] = "currency"
        if not self.of("party", "title", "details"):
            wordiness = {
                n: sum(char.isalpha() for cell in {*self._cells[n]} for char in cell[:60])
                for n in self._free()
            }
            for n in sorted(filter(wordiness.get, wordiness), key=lambda n: -wordiness[n])[:2]:
                self.roles[n] = "details"

    def _is_of_flows(self, position: int, role: str | None) -> bool:
        """In a column of descriptions, "Deposit" is only a description."""
        if role in ("tags", "state", "party", "title"):
            return False
        cells = self._cells[position]
        return self._mostly(position, flow_named) if role == "type" else all(map(flow_named, cells))


def _is_no_money(title: str) -> bool:
    """As under "Weight", "Hours" or "Importance"."""
    is_a_unit = dimension_of(unit_named(title[:100])) not in (None, "money")
    return is_a_unit or bool(meaning(title) or names_a("measure", title))


def _known(titles: list[str]) -> Layout:
    present = {*map(heading, titles)}
    fitting = (each for each in data()["layouts"] if {*map(heading, each["headings"].split(","))} <= present)
    return Layout(**next(fitting, {}))
