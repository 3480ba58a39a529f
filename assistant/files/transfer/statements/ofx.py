"""Reads OFX and QFX, in SGML or XML."""

import io
import warnings
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from ofxparse import AccountType, OfxParser

from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.statements.payments import Payment, Statement, Summary, nature_of, worded
from assistant.files.transfer.statements.words import says

MAX_MB = 5
"""The library holds the whole file as a tree, of about a hundred times its size."""


class _Parser(OfxParser):  # type: ignore[misc]
    @classmethod
    def parseOfxDateTime(cls, written: str) -> datetime | None:
        """The bank's own day. The library would give UTC's, which is another for half of the world."""
        return super().parseOfxDateTime(written[:8])  # type: ignore[no-any-return]


def read_ofx(reading: Reading) -> Iterator[Entry]:
    name = reading.file.name
    if reading.file.size > MAX_MB * 10**6:
        raise InputError("statements.ofx_too_large", name=name, limit=MAX_MB)
    with reading.text() as text:
        body = text.read()
    # Its own header often names the wrong encoding.
    data = b"ENCODING:UTF-8\n\n" + body[max(body.find("<"), 0) :].encode(errors="replace")
    try:
        if "</OFX>" not in body.upper():
            raise EOFError
        with warnings.catch_warnings(action="ignore"):  # About how it calls its HTML parser.
            accounts = _Parser.parse(io.BytesIO(data)).accounts
        statements = [
            _statement(each, name)
            for each in accounts
            if each.type in (AccountType.Bank, AccountType.CreditCard)
        ]
    except Exception as error:  # It fails in many ways on a damaged file.
        raise InputError(
            "statements.bad_ofx", name=name, cause=shortened(str(error) or type(error).__name__, 80)
        ) from error
    if not statements:
        raise InputError("statements.no_accounts", name=name)
    return (Entry("file", 0, statement=statement) for statement in statements)


def _statement(account: Any, name: str) -> Statement:
    statement, is_a_card = Statement(Summary(name, None)), account.type == AccountType.CreditCard
    unit = (account.curdef or "").upper() or None
    for number, row in enumerate(account.statement.transactions, 1):
        day: date = (row.user_date or row.date).date()
        # A debit is below zero by the specification, but not at every bank.
        value, words = (
            -abs(row.amount) if row.type == "debit" else Decimal(row.amount),
            f"{row.payee} {row.memo}",
        )
        if value:
            nature = nature_of(value, f"{words} {row.type}" if is_a_card else words, is_a_card)
            statement.add(
                Payment(
                    number,
                    day,
                    None,
                    value,
                    unit,
                    nature,
                    worded(row.payee, row.memo) or row.type,
                    account=account.account_id[-4:],
                    is_transfer=row.type == "xfer" or says("transfer", words),
                )
            )
    return statement
