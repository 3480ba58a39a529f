"""Finds a receipt's shop, day and total, or an appointment card's place and time, in recognised text."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from itertools import takewhile

from assistant.core.dates import Schedule, checked_schedule
from assistant.core.resources import table
from assistant.core.structure import Amount
from assistant.core.text import HAN, folded, has_han, shortened
from assistant.understand.dates import read_dates

_WEIGHTS = {"paid": 6, "due": 5, "total": 4, "payment": 1, "amount": 0}
_CONFIRMED = 3
"""What a total gains if it is also what a card was charged, or the cash less the change."""
_MOST_ROWS, _LONGEST_ROW = 300, 200
_FIGURE = re.compile(
    r"(?<![\d*#/])(?<!\d[.,:-])(\d{1,3}(?:[,.]\d{3})+(?=[.,]\d\d\b)|\d{1,3}(?:,\d{3})+|\d{1,7})"
    r"(?:[.,] ?(\d\d?))?"
    r"(?![\d/]|[.,:-]\d| ?(?:%|件|项|个|份|种|笔|人|items?\b|pcs|x\b|kg|mg|mmol))"
)
_SIGN = re.compile(r"[£€$¥]|\d ?元")
_WITH_A_MONTH = re.compile(r"(?i)\d[-/.]\d\d?[-/.]\d|月 ?\d|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec")
_CURRENCY = re.compile(r"HK\$|NT\$|港[币元]|[£€$¥]|\b(?:GBP|EUR|USD|CAD|AUD|NZD|SGD|HKD|CHF|CNY|JPY)\b")
_UNITS = {"HK$": "HKD", "港币": "HKD", "港元": "HKD", "NT$": "TWD", "£": "GBP", "€": "EUR"}
_NUMERIC_DAY = re.compile(r"(?<![\d.])(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}(?![\d:])|\d\d?)")


@dataclass(frozen=True)
class Paper:
    place: str | None
    schedule: Schedule | None
    total: Amount | None = None
    """An appointment card has none."""


@cache
def _pattern(name: str) -> re.Pattern[str]:
    words = table("data/papers.toml")
    labels = "|".join(f"(?P<{label}>{source})" for label, source in words["labels"].items())
    return re.compile((labels if name == "labels" else words["words"][name]).replace("\n", ""), re.I | re.M)


def read_paper(text: str, now: datetime) -> Paper | None:
    """`now` is when the picture was taken."""
    lines = unicodedata.normalize("NFKC", text).splitlines()[:_MOST_ROWS]
    rows = [_closed_up(line[:_LONGEST_ROW]) for line in lines if line.strip()]
    plain = folded("\n".join(rows))
    place, total, heading = _place(rows), _total(plain), folded("\n".join(rows[:3]))
    # A dentist's receipt may give the next visit, and a booking its fee. The heading says which it is.
    is_booking = _pattern("appointment").search(heading if total else plain)
    if is_booking and (visit := _visit(rows, now)) and not (total and visit.when < now.isoformat()):
        return Paper(place, visit)
    if total is None or _pattern("refund").search(heading):
        return None
    return Paper(place, _day_of_sale(rows, now), Amount(total, _unit("\n".join(rows)), party=place))


def _closed_up(row: str) -> str:
    """Tills print `T O T A L` and `合  计`."""
    row = re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "", " ".join(row.split()))
    return re.sub(r"\b(?:[A-Z] ){2,}[A-Z]\b", lambda found: found[0].replace(" ", ""), row)


def _figures(plain: str) -> dict[str, list[Decimal]]:
    """Under each kind of label, the sums that follow one: in its row, or alone in the next."""
    found, rows = defaultdict(list), plain.split("\n")
    for row, below in zip(rows, [*rows[1:], ""], strict=True):
        labels, kind = list(_pattern("labels").finditer(row)), ""
        for label, following in zip(labels, [*labels[1:], None], strict=False):
            kind = kind or str(label.lastgroup)  # In "total amount" or "优惠后金额", the first word decides.
            after = row[label.end() : following.start() if following else None]
            if not following and not re.search(r"\d", after) and re.fullmatch(r"\W*[\d.,]+ ?元?", below):
                after = below
            if figures := list(_FIGURE.finditer(after)):
                figure = next((each for each in figures if each[2]), figures[-1])
                # A whole number with no sign is a sum only if it stands alone, and not after a card.
                is_alone = kind != "payment" and re.fullmatch(r"(?:金额|款)?\W*[\d,]+\W*", after)
                if figure[2] or is_alone or _SIGN.search(after):
                    found[kind].append(Decimal(re.sub(r"\D", "", figure[1]) + f".{figure[2] or 0}"))
                kind = ""
    return found


def _total(plain: str) -> Decimal | None:
    found, is_headed = _figures(plain), _pattern("receipt").search(plain)
    if not (is_headed or _SIGN.search(plain) or found.keys() - {"total", "amount", "other"}):
        return None
    if change := max(found["change"], default=None):
        # Beside change, 实收 is what was handed over, unless that is given apart.
        handed = found["tendered"] or found.pop("paid", [])
        found["payment"] += [value - change for value in handed if value > change]
    payments = found["payment"]
    reduced = {total - off for total in found["total"] for off in found["other"] if off}
    found["due"] += reduced.intersection(payments)
    scored = [
        (weight + _CONFIRMED * (value in payments or value == sum(payments)), value)
        for kind, weight in _WEIGHTS.items()
        for value in found[kind]
        if value and (is_headed or kind != "amount")
    ]
    # An app's page for a payment shows the sum alone, with a minus.
    if not scored and re.search("(?:支付|交易)成功", plain):
        scored = [(0, Decimal(value)) for value in re.findall(r"(?m)^[-¥] ?(\d{1,7}\.\d\d)$", plain)[:1]]
    return max(scored)[1] if scored else None


def _unit(text: str) -> str | None:
    """A dollar or a yen sign is many countries', so it is left to the user's usual currency."""
    signs = _CURRENCY.findall(text)
    named = (_UNITS.get(sign, sign) for sign in signs if sign not in "$¥")
    is_yuan = has_han(text) and "$" not in signs and not re.search("[ぁ-ヿ円]", text)
    return next(named, "CNY" if is_yuan else None)


def _place(rows: list[str]) -> str | None:
    named = [row[found.end() :] for row in rows if (found := _pattern("seller").search(row))]
    for row in (*named, *takewhile(lambda row: not re.search(r"\d[.,]\d\d(?![\d.])", row), rows[:4])):
        name = _pattern("heading").sub("", row).strip(" *=-_~#:!,.·【】[]")
        if len(re.findall(rf"[A-Za-z{HAN}]", name)) > max(1, len(name) // 2) and ":" not in name:
            return shortened(name.title().replace("'S", "'s") if name.isupper() else name, 60)
    return None


def _dated(rows: list[str]) -> str:
    """The rows that may hold the day, with a space put back between a date and its time."""
    text = "\n".join(row for row in rows if not _pattern("other_day").search(folded(row)))
    return re.sub(r"(?<=\d[-/.]\d\d)(?=\d\d:\d\d)|(?<=[-/.]\d{4})(?=\d\d:\d\d)", " ", text)


def _day_of_sale(rows: list[str], now: datetime) -> Schedule | None:
    """Of the ways to read 03/02/26, the latest that is not in the future."""
    text, days = _dated(rows), []
    for first, _, second, third in _NUMERIC_DAY.findall(text):
        orders = [(first, second, third)] if len(first) == 4 or has_han(text) else []
        orders += [(third, second, first)] + ([] if re.search("[£€]", text) else [(third, first, second)])
        for year, month, day in orders:
            with suppress(ValueError):
                days.append(date(int(year) % 2000 + 2000, int(month), int(day)).isoformat())
    worded = (r for r in read_dates(text, now) if re.search(r"20\d\d", text[r.start : r.end]))
    days = days or [r.schedule.when[:10] for r in worded if len(r.schedule.when) >= len("2026-03-10")]
    sold = max((each for each in days if each <= str(now.date())), default=None)
    return checked_schedule(sold, None, str(now.tzinfo), None) if sold else None


def _visit(rows: list[str], now: datetime) -> Schedule | None:
    """The first date to come that names its month, and one with a time before one without."""
    text = _dated(rows)
    coming = [
        found.schedule
        for found in read_dates(text, now)
        if found.schedule.when[:10] >= str(now.date())
        and len(found.schedule.when) >= len("2026-03-10")
        and not found.schedule.repeats
        and _WITH_A_MONTH.search(text, found.start, found.end)
    ]
    return min(coming, key=lambda schedule: "T" not in schedule.when, default=None)
