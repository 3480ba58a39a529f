"""Whether a statement's row and a memory with the same sum, at about the same time, tell of one payment."""

import re
from functools import lru_cache

from assistant.core.memory import Memory
from assistant.files.transfer.statements.payments import Payment
from assistant.files.transfer.statements.words import categories, data, plain, says
from assistant.store.sources.payments import TOLD
from assistant.understand.reader.quantities import words_table
from assistant.understand.terms import words

_PAIRS = {
    frozenset(pair)
    for pair in (
        *((route, TOLD) for route in ("account", "wallet", "ledger", "pending")),
        *((route, "account") for route in ("wallet", "ledger", "pending")),
        *(("wallet", route) for route in ("wallet", "ledger", "pending")),
        ("ledger", "pending"),
    )
}
_SHORTEST_PREFIX = 4


def may_repeat(route: str, other: str) -> bool:
    """The same fare on two cards is two fares."""
    return frozenset(each.replace("transfer", "account") for each in (route, other)) in _PAIRS


def days_apart(payment: Payment, route: str) -> tuple[int, int]:
    """How many days before and after the row the other may be dated. A bank is the last to hear."""
    if "pending" in (payment.route, route):
        wait = 90 if payment.nature == "refund" else 10
        return (wait, 1) if route == "pending" else (5 * (route == TOLD), wait if route != TOLD else 1)
    return (5, 1) if payment.route == "account" else (1, 5) if route in ("account", "transfer") else (1, 1)


def are_one(payment: Payment, wallet: str, memory: Memory, route: str) -> bool:
    """`wallet` is how other statements name the payment's own."""
    text = f"{memory.text} {' '.join(amount.topic or '' for amount in memory.amounts)}"
    if route == TOLD and says("cash", text):
        return False
    if payment.route == "wallet" and wallet and route != TOLD and re.search(wallet, plain(text)):
        return True
    if route == "wallet" and re.search(_named(memory.source) or "$^", plain(payment.what)):
        return True
    if payment.route == route == "wallet":
        return False
    if "wallet" in (payment.route, route) and says(
        "any_wallet", text if payment.route == "wallet" else payment.what
    ):
        return True
    return shares_a_word(payment.what, text) or (route in (TOLD, "ledger") and _names_its_kind(payment, text))


def _named(account: str | None) -> str:
    layouts = (each for each in data()["layouts"] if (account or "").startswith(each["name"]))
    return next((str(each.get("wallet", "")) for each in layouts), "")


def shares_a_word(one: str, other: str) -> bool:
    """Banks run words together and cut them short: TESCOSTORES, SAINSBURY."""
    return any(
        a == b or (min(len(a), len(b)) >= _SHORTEST_PREFIX and (a.startswith(b) or b.startswith(a)))
        for a in _telling(one)
        for b in _telling(other)
    )


@lru_cache(maxsize=2000)
def _telling(text: str) -> set[str]:
    common = data()["rows"]["common"].split()
    return {word for word in words(text[:500]) if len(word) > 1 and word.isalpha() and word not in common}


def _names_its_kind(payment: Payment, text: str) -> bool:
    """ "Groceries" may have been bought at Tesco, but "Aldi" was not."""
    listed = words_table()["spending"]
    names = (listed[kind].partition("|")[0] for kind in categories(f"{payment.what} {payment.category}"))
    return not {*words(text)}.isdisjoint(name for each in names for name in each.split())
