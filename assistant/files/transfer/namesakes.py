"""Tells apart namesakes from different sources, such as two folders' Ideas.md, or two Davids."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, groupby

from assistant.core.catalogue import Phrase
from assistant.core.memory import Memory
from assistant.files.transfer.entries import Entry, Origin, Values
from assistant.store.memories import Store
from assistant.store.sources.imports import Imports, Link
from assistant.understand.terms import terms

_KEPT = 0.7
"""The share of its words that a text must keep to be the same text, when it comes from another place."""
_KEPT_FROM_ANYWHERE = 0.3
"""Likewise for what an earlier release imported, as it did not note the place."""
_SHARED_BY_MANY = ("employer", "job")


class Namesakes:
    """Namesakes are numbered. The first keeps the plain key, which is what earlier releases gave to all."""

    def __init__(self, store: Store) -> None:
        self._store, self._imports = store, Imports(store)
        self._claimed: dict[str, tuple[str | None, int]] = {}
        """Each key met in this import, with its file and a hash of its text."""
        self._passed: dict[tuple[str | None, str], int] = {}
        """The lowest number that a file has not used yet, as every event in it may have one id."""
        self._numbers: dict[tuple[str | None, str], int] = {}

    def told_apart(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for whole, group in groupby(
            entries, lambda e: e.origin and e.origin.name and (e.file, e.number, e.origin.name)
        ):
            if not whole:
                yield from group
                continue
            parts = [(entry, entry.origin) for entry in group if entry.origin]
            number = self._number(parts)
            if number > 1 and (about := parts[0][0].values.get("about")):
                entry, caveat = parts[0][0], Phrase("transfer.namesake", name=about[0])
                yield Entry(entry.unit, entry.number, file=entry.file, caveats=(caveat,))
            for entry, origin in parts:
                numbered = _numbered(origin, number)
                self._claimed[numbered.key] = (entry.file, hash(entry.values.get("text")))
                if origin.family:
                    self._numbers[entry.file, origin.family] = number
                yield replace(entry, origin=numbered)

    def _number(self, parts: list[tuple[Entry, Origin]]) -> int:
        """That of a namesake which it resembles, else of one from the same place, else a new one."""
        entry, origin = parts[0]
        own = [(each, its) for each, its in parts if its.key and not its.uid]
        of_its_family = self._numbers.get((entry.file, origin.family or ""))
        from_here = None
        first = self._passed.get((entry.file, origin.key), 1)
        while (
            origin.key and (met := self._claimed.get(_numbered(origin, first).key)) and met[0] == entry.file
        ):
            first = self._passed[entry.file, origin.key] = first + 1
        for number in count(first):
            claims = [(self._claimed.get(_numbered(its, number).key), each) for each, its in own]
            if any(claim for claim, _ in claims):
                if all(
                    c and c[0] != each.file and c[1] == hash(each.values.get("text")) for c, each in claims
                ):
                    return number
                continue
            if number == of_its_family:  # A moved occurrence belongs with its event, wherever it stands.
                return number
            family = _numbered(origin, number).family
            links = [link for _, its in own if (link := self._imports.by_key(_numbered(its, number).key))]
            links = links or (self._imports.by_family(family) if family else [])
            if not links and number > (of_its_family or 0):
                return from_here or number
            if of_its_family and number < of_its_family:
                continue
            memories = zip(links, self._store.many(link.memory_id for link in links), strict=True)
            texts = [each.values for each, its in parts if not its.uid]
            if any(_resembles(values, memory, link) for link, memory in memories for values in texts):
                return number
            if origin.place and any(link.state.get("place") == origin.place for link in links):
                from_here = from_here or number
        raise AssertionError


def _numbered(origin: Origin, number: int) -> Origin:
    """A task with a uid of its own is the same task in any note."""
    if number == 1:
        return origin
    key = f"{origin.key}-{number}" if origin.key and not origin.uid else origin.key
    return replace(origin, key=key, family=origin.family and f"{origin.family}-{number}")


def _resembles(values: Values, memory: Memory, link: Link) -> bool:
    text = values.get("text") or ""
    if claims := values.get("claims"):
        held = {
            (claim.relation, claim.value) for claim in memory.claims if claim.relation not in _SHARED_BY_MANY
        }
        is_shared = any((claim["relation"], claim["value"]) in held for claim in claims)
        return is_shared or (
            text == memory.text and not any(c["relation"] in _SHARED_BY_MANY for c in claims)
        )
    if text.strip() == memory.text:
        return True
    if values.get("about"):
        return False
    # A note's first line is the name that they share. Of anything else, it is the title.
    part = 2 if values.get("kind") == "note" else 0
    old, new = ({*terms(each.partition("\n")[part])} for each in (memory.text, text))
    return len(old & new) >= len(old) * (_KEPT if "place" in link.state else _KEPT_FROM_ANYWHERE) > 0
