"""Who owes what."""

from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from assistant.core.structure import BALANCE, IN_FULL, REPAYMENT, Flow
from assistant.core.text import has_han
from assistant.operations.money.figures import Figure, grouped
from assistant.operations.money.subjects import asking_tagger
from assistant.operations.people.identities import Identities, Person
from assistant.operations.people.records import named_in, routes_to
from assistant.store.memories import Store
from assistant.store.structure.amounts import AmountEntry
from assistant.understand.notation import plain
from assistant.understand.reader.mentions import mentions
from assistant.understand.reader.tagging import classes_of

LOANS: tuple[Flow, ...] = ("lent", "borrowed")


class Parties:
    """Tells which names are one person: "my sister Becca", "becca" and "my sister"."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, Person | str] = {}

    @cached_property
    def identities(self) -> Identities:
        return Identities(self._store)

    def key(self, name: str) -> Person | str:
        if name not in self._keys:
            routes = routes_to(self.identities, name)
            if not routes and len(named := list(named_in(self.identities, name))) == 1:
                is_whole = len(name) - named[0].mention.end < 2
                routes = named[0].routes if is_whole else []
            self._keys[name] = routes[0].person if len(routes) == 1 else _bare(name)
        return self._keys[name]

    def names(self, name: str) -> list[str]:
        key = self.key(name)
        return [] if isinstance(key, str) else self.identities.names(key)

    def shown(self, name: str) -> str:
        key = self.key(name)
        return name if isinstance(key, str) else self.identities.name(key, has_han(name))

    def meant(self, name: str, among: Iterable[str]) -> set[str]:
        """Those of the parties that are this person or, failing that, the only one whose name holds it."""
        among = set(among)
        if same := {party for party in among if self.key(party) == self.key(name)}:
            return same
        if name.endswith("s") and (same := {p for p in among if self.key(p) == self.key(name[:-1])}):
            return same  # "Mums weight"
        near = {party for party in among if _holds(party, name) or _holds(name, party)}
        is_somebody_else = not isinstance(self.key(name), str) and not any(
            isinstance(self.key(p), str) for p in near
        )
        return near if len({self.key(party) for party in near}) == 1 and not is_somebody_else else set()


def _bare(name: str) -> str:
    """Without "my", or the relation of 弟弟志强."""
    name = plain(name).removeprefix("my ")
    first = next(iter(mentions(name, frozenset())), None) if has_han(name) else None
    if first is None or first.start or not (first.role or first.reference.path):
        return name
    rest = name[first.role_end if first.role else first.end :]
    return rest if len(rest) > 1 else name


def _holds(whole: str, part: str) -> bool:
    whole, part = plain(whole), plain(part)
    return part in whole if has_han(part) else f" {part} " in f" {whole} "


def balances(entries: list[AmountEntry]) -> tuple[list[Figure], list[AmountEntry]]:
    """With one person: above zero if they owe the user. Also the entries that changed it.

    A repayment of a loan that was never told is no debt, and a plain payment only pays off one.
    What was paid for something, such as a present or a job, pays off nothing.
    """
    units = dict.fromkeys(entry.unit for entry in entries if entry.flow in LOANS and entry.topic != IN_FULL)
    told = {(e.flow, e.unit) for e in entries if e.topic not in (REPAYMENT, IN_FULL)}
    figures, used = [], set()
    for unit in units:
        owed, count = Decimal(0), 0
        for entry in entries:
            if entry.unit != unit and entry.topic != IN_FULL:
                continue
            sign = 1 if entry.flow in ("lent", "spent") else -1
            settles = max(-sign * owed, Decimal(0))
            if entry.topic == BALANCE:
                owed = sign * entry.value
            elif entry.topic == IN_FULL or entry.flow not in LOANS:
                if not settles or (entry.flow not in LOANS and _is_for_something(entry)):
                    continue
                owed += sign * min(settles, entry.value or settles)
            elif entry.topic != REPAYMENT or ("borrowed" if sign > 0 else "lent", unit) in told:
                owed += sign * entry.value
            count += 1
            used.add(entry)
        figures.append(Figure(owed, unit, count))
    return figures, [entry for entry in entries if entry in used]


def _is_for_something(entry: AmountEntry) -> bool:
    words = asking_tagger().words(entry.topic or "")
    return bool(words) and classes_of(words).isdisjoint({"owe", "loan"})


def by_person(entries: list[AmountEntry], parties: Parties) -> dict[str, list[AmountEntry]]:
    """Everybody with a loan. Among thousands of payees, only those are looked up who may be one of them."""
    lenders = {entry.party or "" for entry in entries if entry.flow in LOANS}
    spellings = {plain(each) for name in lenders for each in (name, *parties.names(name))}
    paid = {entry.party or "" for entry in entries} - lenders
    shown = {parties.key(name): parties.shown(name) for name in sorted(lenders)}
    others = (name for name in paid if len(paid) < 200 or plain(name) in spellings)
    names = {name: shown.get(parties.key(name)) for name in (*lenders, *others)}
    return grouped((e for e in entries if names.get(e.party or "")), lambda e: names[e.party or ""] or "")
