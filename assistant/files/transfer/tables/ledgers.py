"""Reads the rows of a ledger or a bank statement as amounts."""

import re
import unicodedata
from dataclasses import replace
from decimal import Decimal

from assistant.core.catalogue import say
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.text import has_han, shortened
from assistant.files.transfer.dates import schedule_of
from assistant.files.transfer.entries import Entry, Origin, Values, digest, meaning
from assistant.files.transfer.tables.cells import LIST_SEPARATORS
from assistant.files.transfer.tables.columns import OF_MONEY, Row, aside_of, currency_named

_SUM = re.compile(r"(?P<before>[^\d.,]{0,8})(?P<number>[\d.,' ]*\d)(?P<after>\D{0,10})")
_DECIMAL_COMMA = re.compile(r"\d,\d\d?(?![\d,.])|\.\d{3},\d")
_DECIMAL_POINT = re.compile(r"\d\.\d\d?(?![\d,.])|,\d{3}[.,]\d")
_LONGEST = 40


class Ledger:
    def __init__(self, titles: list[str], roles: list[str], sample: list[Row], context: Context) -> None:
        self._context = context
        columns = [position for position, role in enumerate(roles) if role in OF_MONEY]
        cells = [_plain(row.at(position)) for row in sample for position in columns if row.at(position)]
        self._unit = next(
            filter(None, (currency_named(aside_of(titles[position])) for position in columns)), None
        )
        self._has_decimal_commas = any(map(_DECIMAL_COMMA.search, cells)) and not any(
            map(_DECIMAL_POINT.search, cells)
        )
        # A bank writes what is paid out below zero. In somebody's own ledger, that is a refund.
        self._is_a_statement = 2 * sum(map(_is_negative, cells)) >= len(cells) > 0

    def entry(self, entry: Entry, words: list[str], values: Values) -> Entry:
        sums = {role: self._sum(written) for role in OF_MONEY if (written := values.pop(role, ""))}
        currency, direction, party = (values.pop(role, "") for role in ("currency", "flow", "party"))
        topic = LIST_SEPARATORS.split(values.get("tags", ""))[0].strip()
        if any(meaning(cell, "total") for cell in (*words[:1], topic, values.get("when", ""), party)):
            return replace(entry, skipped="total")
        if not (paid := {role: found for role, found in sums.items() if found and found[0]}):
            return replace(entry, skipped="no_amount")
        if direction == "/" or meaning(direction, "flow") == "neither":  # The first is WeChat's.
            return replace(entry, skipped="transfer")
        now = self._context.now()
        written = values.get("when") or values.get("said_at")
        when = schedule_of("when", written, now).when if written else None
        what = " ".join(" ".join(dict.fromkeys(filter(None, [*words[:1], party]))).split()) or topic
        lang = "zh" if has_han(what + topic) else self._context.lang
        amounts, lines = [], []
        for role, (value, unit) in paid.items():
            flow = meaning(direction, "flow") or (role if role != "amount" else None)
            if flow is None and self._is_a_statement:
                flow = "spent" if value < 0 else "earned"
            if flow == "refund":
                value, flow = -abs(value), None
            value, flow = abs(value) if flow else value, flow or "spent"
            unit = unit or currency_named(currency) or self._unit
            is_a_loan = flow in ("lent", "borrowed")
            amounts.append(
                {"value": str(value), "unit": unit, "topic": (topic or what).lower(), "flow": flow}
                | {"party": party if is_a_loan else None}
            )
            shown = f"{value} {unit or ''}".strip()
            lines.append(say(lang, f"transfer.row_{flow}", what=what, amount=shown).strip(" :："))
        told = {
            "text": "\n".join([*lines, *words[1:]]),
            "when": when,
            "amounts": amounts,
            "given": ["amounts"],
        }
        if when and when[:10] < str(now.date()):
            values.setdefault("said_at", when)
        values.pop("done", None)
        key = digest("amount", when, what, [str(value.normalize()) for value, _ in paid.values()])
        return replace(entry, values=values | told, origin=Origin(key))

    def _sum(self, written: str) -> tuple[Decimal, str | None] | None:
        """None for a cell that only says that there is nothing."""
        text = _plain(written)
        if not text.strip("-–—/ "):
            return None
        found = _SUM.fullmatch(text) if len(text) <= _LONGEST else None
        number = re.sub("[' ]", "", found["number"]) if found else ""
        has_comma = _DECIMAL_COMMA.search(number) or (
            self._has_decimal_commas and not _DECIMAL_POINT.search(number)
        )
        group, point = ".," if has_comma else ",."
        if not found or not re.fullmatch(
            rf"(?:\d*|\d{{1,3}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}]\d+)?", number
        ):
            raise InputError("transfer.bad_amount", value=shortened(written, _LONGEST))
        value = Decimal(number.replace(group, "").replace(point, "."))
        sign = (found["before"] + found["after"]).strip("+-() ")
        if sign and not currency_named(sign):
            raise InputError("transfer.bad_amount", value=shortened(written, _LONGEST))
        return -value if _is_negative(text) else value, currency_named(sign)


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").strip()


def _is_negative(text: str) -> bool:
    return any(map(str.isdigit, text)) and ("-" in text or "(" in text)
