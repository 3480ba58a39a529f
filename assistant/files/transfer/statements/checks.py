"""What a table's rows show: whether the balance follows the sums, and which way the money went."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from assistant.files.transfer.statements.words import names_a, says

_NEARBY = 12
"""Banks list a day's rows in any order, so a balance may follow from any of this many before it."""
_MOST_WEIGHED = 300
_STRONG = 3
_OF_MONEY_IN = ("thanks", "refund", "income")


@dataclass
class _Account:
    recent: deque[tuple[Decimal, Decimal]] = field(default_factory=lambda: deque(maxlen=_NEARBY))
    between: Decimal = Decimal(0)
    """The sums of the rows since the last balance."""


class Balances:
    """Checks that each balance is its neighbour's plus `sign` times the sum, in either order of rows."""

    def __init__(self, sign: int) -> None:
        self._sign = sign
        self._accounts: defaultdict[object, _Account] = defaultdict(_Account)
        self.checked = self.broken = self.first_broken = 0

    def see(self, line: int, account: object, value: Decimal, balance: Decimal | None) -> None:
        held, value = self._accounts[account], self._sign * value
        # Some banks give a balance only once a day, or repeat the day's on each row.
        if balance is None or (value and held.recent and held.recent[-1][0] == balance):
            held.between += value
            return
        if held.recent:
            last, its_value = held.recent[-1]
            follows = balance - last in (held.between + value, -held.between - its_value) or any(
                balance - other in (value, -others_value) for other, others_value in held.recent
            )
            self.checked += 1
            if not follows:
                self.broken += 1
                self.first_broken = self.first_broken or line
        held.recent.append((balance, value))
        held.between = Decimal(0)

    @property
    def holds(self) -> bool:
        """A row or two may be missing."""
        return self.checked > 0 and self.checked >= (5 if self.broken == 1 else 10) * self.broken


class Signs:
    """Weighs the rows' words for whether a sum above zero was spent or earned."""

    def __init__(self, rows: Iterable[tuple[Decimal, str | None, str]]) -> None:
        self.rows: Counter[bool] = Counter()
        """Like the counters below, by whether the sum is above zero."""
        self._in: Counter[bool] = Counter()
        self._out: Counter[bool] = Counter()
        self._repaid: Counter[bool] = Counter()
        self._may_be_in = False
        self.flows: defaultdict[str | None, Counter[bool]] = defaultdict(Counter)
        for value, flow, words in rows:
            side = value > 0
            self.rows[side] += 1
            self.flows[flow][side] += 1
            if self.rows[side] > _MOST_WEIGHED:
                continue
            self._repaid[side] += says("thanks", words) or "还款" in words
            if flow in ("earned", "refund") or any(says(name, words) for name in _OF_MONEY_IN):
                self._in[side] += _STRONG
            elif flow == "spent":
                self._out[side] += _STRONG
            elif says("sales", words):
                self._in[side] += 1
            elif side and says("inward", words) and not says("purchase", words):
                self._may_be_in = True
            elif says("purchase", words) or names_a("spending", words):
                self._out[side] += 1
            elif not side and says("repaid", words):
                self._repaid[side] += len(words.split()) < 6 and "transfer" not in words.lower()

    def positive(self, rises: bool | None, is_of_spending: bool, is_of_income: bool) -> str | None:
        """`rises` is whether the balance goes up with such a sum. The others are the headings' hints."""
        spent, earned = self._out[True] + self._in[False], self._in[True] + self._out[False]
        above, below = (min(self.rows[side], _MOST_WEIGHED) for side in (True, False))
        is_a_card = self._repaid[False] > 0 and not self._repaid[True]
        if not below:
            if rises is not None:
                return "spent" if not rises else None if spent > earned else "earned"
            is_spending = (is_of_spending or 3 * spent >= above) and not self._may_be_in
            return "spent" if is_spending and not is_of_income and self._in[True] < _STRONG else None
        if self.rows[False] >= self.rows[True]:  # As nearly every bank writes it.
            if spent <= earned or (rises and spent < _STRONG):
                return "earned"
            return "spent" if self._out[True] and self._in[False] and not earned else None
        if earned > 2 * spent or (rises and not is_a_card and earned >= spent):
            return "earned"
        is_explained = (
            is_a_card or 2 * self._in[False] >= _STRONG * below or (is_of_spending and rises is None)
        )
        is_spending = spent > 2 * earned or (is_of_spending and not self._in[True])
        return "spent" if is_explained and is_spending and not is_of_income else None
