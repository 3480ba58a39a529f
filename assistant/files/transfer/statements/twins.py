"""Whether two memories with the same sum, at about the same time, tell of one payment, and linking them.

Of two that are linked, one `replaces` the other. `memory restore` makes both count.
"""

import re
from dataclasses import replace
from functools import lru_cache

from assistant.core.memory import MAX_TAGS, Memory, Status, checked_tags
from assistant.files.transfer.statements.payments import Payment
from assistant.files.transfer.statements.words import data, names_a, plain, says
from assistant.store.history import chain
from assistant.store.memories import Store
from assistant.store.sources.payments import TOLD, RowMark, digits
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
    text, own = words_of(memory), f"{payment.what} {payment.category}"
    if route == TOLD:
        return tells_of(text, payment.what, own)
    if payment.route == "wallet" and wallet and re.search(wallet, plain(text)):
        return True
    if route == "wallet" and re.search(_wallet_pattern(memory.source) or "$^", plain(payment.what)):
        return True
    if payment.route == route == "wallet":
        return False
    the_banks_words = text if payment.route == "wallet" else payment.what
    if "wallet" in (payment.route, route) and says("any_wallet", the_banks_words):
        return True
    return shares_a_word(payment.what, text) or (route == "ledger" and _names_its_kind(own, text))


def words_of(memory: Memory) -> str:
    return " ".join([memory.text, *(amount.topic or "" for amount in memory.amounts)])


def tells_of(told: str, payee: str, row: str) -> bool:
    """`row` is all of the row's words, with its category."""
    return not says("cash", told) and (shares_a_word(payee, told) or _names_its_kind(row, told))


def has_room(store: Store, memory: Memory, mark: RowMark) -> bool:
    """Each sum of a memory stands for one row of an account, and for those that repeat that row."""
    others = (each for each in _linked(store, memory) if each.id != memory.id)
    rows = filter(None, map(RowMark.of, others))
    taken = sum(row.value == mark.value and not may_repeat(row.route, mark.route) for row in rows)
    return taken < sum(digits(abs(amount.value)) == mark.value.lstrip("-") for amount in memory.amounts)


def link(store: Store, kept: Memory, repeat: Memory, change: int) -> Memory:
    """Sets the repeat aside, behind all that `kept` replaces already. Totals by its tags still find it."""
    linked = _linked(store, kept)
    uids = {each.uid for each in linked}
    last = next((each for each in linked if each.replaces not in uids), kept)
    store.update(replace(last, replaces=repeat.uid), change)
    store.update(replace(store.get(kept.id), tags=checked_tags((kept.tags + repeat.tags)[:MAX_TAGS])), change)
    return store.update(replace(repeat, status=Status.REPLACED), change)


def _linked(store: Store, memory: Memory) -> list[Memory]:
    return [each for each in chain(store, memory.id) if each.status is not Status.FORGOTTEN]


def _wallet_pattern(account: str | None) -> str:
    layouts = (each for each in data()["layouts"] if (account or "").startswith(each["name"]))
    return next((str(each.get("wallet", "")) for each in layouts), "")


def shares_a_word(one: str, other: str) -> bool:
    """Banks run words together and cut them short: TESCOSTORES, SAINSBURY."""
    return any(
        a == b or (min(len(a), len(b)) >= _SHORTEST_PREFIX and (a.startswith(b) or b.startswith(a)))
        for a in _distinctive_words(one)
        for b in _distinctive_words(other)
    )


@lru_cache(maxsize=2000)
def _distinctive_words(text: str) -> set[str]:
    common = data()["rows"]["common"].split()
    return {word for word in words(text[:500]) if len(word) > 1 and word.isalpha() and word not in common}


def _names_its_kind(row: str, text: str) -> bool:
    """ "Groceries" may have been bought at Tesco, but "Aldi" was not."""
    listed = words_table()["spending"]
    names = (listed[kind].partition("|")[0] for kind in names_a("spending", row))
    return not {*words(text)}.isdisjoint(name for each in names for name in each.split())
