"""Reads OFX and QFX, in SGML or XML."""

import html
import re
from collections.abc import Iterator
from datetime import date
from xml.etree.ElementTree import Element

from ofxtools.Parser import TreeBuilder

from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.statements.payments import Payment, Statement, Summary, nature_of, worded
from assistant.files.transfer.statements.sums import sum_of
from assistant.files.transfer.statements.words import says

MAX_MB = 30
"""The whole file is held as a tree."""
# SGML closes no element that holds a value, so an empty one would seem to hold those after it.
_EMPTY = re.compile(r"<(\w+)>(?=\s*<)(?:\s*</\1>)?|<BR ?/?>")
_SECTION = re.compile(r"<!\[CDATA\[(.{0,2000}?)\]\]>")


def read_ofx(reading: Reading) -> Iterator[Entry]:
    """The library's own models would refuse what banks really write, so only its tree is used."""
    name = reading.file.name
    if reading.file.size > MAX_MB * 10**6:
        raise InputError("statements.ofx_too_large", name=name, limit=MAX_MB)
    with reading.text() as text:
        body = _SECTION.sub(lambda found: html.escape(found[1]), text.read().replace("<OFX >", "<OFX>"))
    aggregates = {*re.findall(r"</(\w+)>", body)} - {*re.findall(r"<(\w+)>\s*[^<\s]", body)}
    builder = TreeBuilder()
    try:
        if "OFX" not in aggregates:
            raise ValueError("</OFX>")
        builder.feed(_EMPTY.sub(lambda tag: tag[0] if tag[1] in aggregates else " ", body))
        # What holds a list of transactions is an account's statement.
        statements = [_statement(each, name) for each in builder.close().iterfind(".//BANKTRANLIST/..")]
    except (SyntaxError, ValueError, IndexError) as error:
        raise InputError("statements.bad_ofx", name=name, cause=shortened(str(error), 80)) from error
    if not statements:
        raise InputError("statements.no_accounts", name=name)
    return (Entry("file", 0, statement=statement) for statement in statements)


def _statement(account: Element, name: str) -> Statement:
    statement, is_a_card = Statement(Summary(name, None)), account.find("CCACCTFROM") is not None
    unit, digits = _text(account, "CURDEF").upper() or None, _text(account, "*/ACCTID")[-4:]
    for number, row in enumerate(account.iter("STMTTRN"), 1):
        kind, payee, memo = _text(row, "TRNTYPE").lower(), _text(row, ".//NAME"), _text(row, "MEMO")
        day = date.fromisoformat((_text(row, "DTUSER") or _text(row, "DTPOSTED"))[:8])  # The bank's own.
        if not (found := sum_of(_text(row, "TRNAMT"))):
            raise ValueError(f"<TRNAMT>{_text(row, 'TRNAMT')}")
        # A debit is below zero by the specification, but not at every bank.
        if value := -abs(found.value(".")) if kind == "debit" else found.value("."):
            words, what = f"{payee} {memo}", worded(payee, memo) or kind
            nature = nature_of(value, f"{words} {kind}" if is_a_card else words, is_a_card)
            moves = kind == "xfer" or says("transfer", words)
            statement.add(
                Payment(number, day, None, value, unit, nature, what, account=digits, is_transfer=moves)
            )
    return statement


def _text(element: Element, path: str) -> str:
    return html.unescape(element.findtext(path, ""))
