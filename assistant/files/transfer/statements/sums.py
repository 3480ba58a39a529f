"""A sum of money as a cell writes it."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from assistant.files.transfer.statements.words import currency_named, flow_named, plain

_LONGEST = 60
_SUM = re.compile(r"(\D{0,10}?)((?:(?<![a-z])[.,])?\d(?:[\d.,'’ ]*\d)?)(?:[.,]-{1,2}|\.)?(\D{0,12})")
# As in JD's 70.00(已退款20.00).
_REMARK = re.compile(r"(?<=\d) ?\(([^\W\d][^()]*)\)$")
_NOTHING = ("", "n/a", "na", "null", "none", "nan")
_WRITTEN = {
    point: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}'’ ]\d{{2,3}})*[{group}'’ ]\d{{3}})(?:[{point}](\d+))?"
    )
    for point, group in (".,", ",.")
}


class Sum(NamedTuple):
    sizes: dict[str, Decimal]
    """Without its sign, for each decimal mark that it could have been written with: 1.250 has two."""
    is_negative: bool
    flow: str | None
    """What a plus sign, CR or DR beside it says."""
    unit: str | None
    remark: str

    @property
    def mark(self) -> str | None:
        """The decimal mark that it shows its column to have."""
        return next(iter(self.sizes)) if len(self.sizes) == 1 else None

    def value(self, mark: str) -> Decimal:
        size = self.sizes[mark if mark in self.sizes else next(iter(self.sizes))]
        return -size if self.is_negative else size


def is_blank(cell: str) -> bool:
    return cell.strip("-–—/* ").lower() in _NOTHING


def is_money(cell: str) -> bool:
    """By its currency or its decimals, unlike a count or a code."""
    return bool((found := sum_of(cell)) and (found.unit or re.search(r"\d[.,]\d\d?(?!\d)", cell)))


@lru_cache(maxsize=4096)
def sum_of(cell: str) -> Sum | None:
    if len(cell) > _LONGEST:
        return None
    text, remark = re.sub("[−–‐‑]", "-", plain(cell)), ""
    if remarked := _REMARK.search(text):
        text, remark = text[: remarked.start()], remarked[1]
    if not (found := _SUM.fullmatch(text)):
        return None
    before, digits, after = found.groups()
    sizes = {
        point: Decimal(re.sub(r"\D", "", number[1]) + "." + (number[2] or ""))
        for point, written in _WRITTEN.items()
        if (number := written.fullmatch(digits))
    }
    flow, unit = "earned" if "+" in before + after else None, currency_named(remark)
    for word in re.findall(r"[^-+() ]+", f"{before} {after}"):
        if (code := currency_named(word)) is not None:
            unit = code if unit is None or len(word) == len("CAD") else unit
        elif flow_named(word) in ("spent", "earned") and word != "in":
            flow = flow_named(word)
        else:
            return None
    is_negative = "-" in before + after or ("(" in before and ")" in after)
    return Sum(sizes, is_negative, flow, unit or None, remark) if sizes else None
