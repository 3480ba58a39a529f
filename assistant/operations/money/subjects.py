"""The words of a topic, and the entries that they mean: "food" takes in lunch, and "petrol" diesel."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import groupby, pairwise

from assistant.core.dates import Period
from assistant.core.text import has_han
from assistant.store.structure.amounts import AmountEntry
from assistant.understand.notation import plain
from assistant.understand.reader.quantities import classes, named, tagger, words_table
from assistant.understand.reader.tagging import TaggedWord, Tagger, classes_of
from assistant.understand.terms import terms

_TABLES = {"spending": "spending", "income": "income", "activity": "activities", "measure": "measures"}
_ON_THE_WAY = frozenset({"to", "from", "after", "before", "去"})


@cache
def asking_tagger() -> Tagger:
    return Tagger(classes() | words_table()["asking"])


@cache
def _classes_by_category_word() -> dict[str, frozenset[str]]:
    """For a word that means a whole category, the classes of the category and of its parts."""
    found: dict[str, set[str]] = {}
    for name, key in _TABLES.items():
        table = words_table()[key]
        for category, listed in table.items():
            within = [category]
            for each in within:
                within += re.findall(r"@(\w+)", table[each])
            for word in listed.partition("|")[0].split():
                found.setdefault(word.replace("_", " "), set()).update(f"{name}:{each}" for each in within)
    return {word: frozenset(names) for word, names in found.items()}


@lru_cache(maxsize=4096)
def _tagged(text: str) -> list[TaggedWord]:
    return tagger().words(text)


@dataclass(frozen=True)
class Term:
    """A category, a word, or a pair of Chinese characters."""

    text: str
    classes: frozenset[str] = frozenset()
    is_listed: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def weight(self) -> int:
        return 4 if self.classes else 3 if self.is_listed else min(len(self.text), 2)

    @cached_property
    def spellings(self) -> list[str]:
        listed = (word.replace("_", " ") for name in self.classes for word in classes()[name].split())
        return [self.text, *self.aliases, *listed]

    @cached_property
    def keys(self) -> set[str]:
        """A memory with the term holds one of these in the keyword index."""
        is_split = len(self.text) == 2 and not self.classes
        return {found[0 if is_split else -1] for found in map(terms, self.spellings) if found}

    @cached_property
    def _literal(self) -> re.Pattern[str]:
        """The first letters of each spelling, or 钓鱼 as it is split in 钓了半天鱼."""
        starts = [re.escape(each[: max(3, len(each) - 3)]) for each in self.spellings]
        split = [f"{self.text[0]}[了过完].{{0,4}}{self.text[-1]}"] * (len(self.text) == 2)
        return re.compile("|".join(starts + split))

    def is_in(self, text: str) -> bool:
        text = plain(text)
        if self.classes:
            return bool(self._literal.search(text)) and bool(self.classes & classes_of(_tagged(text)))
        if has_han(self.text) and len(self.text) == 2 and not self.aliases:
            return bool(self._literal.search(text))
        return any(each in text if has_han(each) else _stems(each) <= _stems(text) for each in self.spellings)

    def fits(self, entry: AmountEntry, others: Sequence[str]) -> bool:
        """By its topic or party, or else by its sentence, less the topics of the sentence's other amounts."""
        if any(self.is_in(each) for each in (entry.topic, entry.party) if each):
            return True
        if not self.is_in(entry.text) or any(map(self.is_in, others)):
            return False
        pairs = pairwise(_tagged(plain(entry.text)) if self.classes and entry.topic else ())
        return not any(one.text in _ON_THE_WAY and other.classes & self.classes for one, other in pairs)


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(terms(re.sub(r"'s\b", "", text)))


@dataclass
class Subject:
    """One thing asked about. An entry must have all of its terms that any entry has."""

    terms: list[Term]
    occasions: Mapping[Term, Period] = field(default_factory=dict)
    """Whatever was paid on the days of a trip or a festival belongs to it."""

    def has(self, table: str | tuple[str, ...]) -> bool:
        return any(name.startswith(table) for term in self.terms for name in term.classes)

    def among(self, entries: list[AmountEntry]) -> tuple[list[AmountEntry], list[Term]]:
        """The entries that fit, and the terms that had to be left out."""
        topics: dict[int, set[str]] = {}
        for entry in entries:
            topics.setdefault(entry.memory_id, set()).add(entry.topic or "")
        covers = [self._cover(e, [*topics[e.memory_id] - {e.topic or ""}]) for e in entries]
        best = max(set(covers), key=_rank, default=frozenset())
        fitting = [entry for entry, cover in zip(entries, covers, strict=True) if cover >= best]
        found = "".join(term.text for term in best)
        missing = [t for t in self.terms if t not in best and not (has_han(t.text) and t.text[0] in found)]
        missing = [t for t in missing if not (has_han(t.text) and t.text[-1] in found and not t.is_listed)]
        strongest = max((term.weight for term in best), default=0)
        if missing and (
            any(t.is_listed for t in missing) or strongest < 2 or (strongest < 3 and not fitting[1:])
        ):
            return [], []
        return fitting, [term for term in missing if term.weight > 1]

    def _cover(self, entry: AmountEntry, others: Sequence[str]) -> frozenset[Term]:
        def is_during(term: Term) -> bool:
            days = self.occasions.get(term)
            return days is not None and str(days.first) <= entry.day <= str(days.last)

        return frozenset(term for term in self.terms if term.fits(entry, others) or is_during(term))


def _rank(cover: frozenset[Term]) -> tuple[int, list[str]]:
    return sum(term.weight for term in cover), sorted(term.text for term in cover)


@lru_cache(maxsize=4096)
def category_of(topic: str | None) -> str | None:
    """ "Petrol" and "diesel" are both fuel. It is named in the topic's own language."""
    for word in _tagged(topic or ""):
        for name in ("spending", "income"):
            if (key := named(word, name)) and key != "sundries":
                heads = words_table()[name][key].partition("|")[0].split()
                head = next((each for each in heads if has_han(each) == has_han(word.text)), word.text)
                return head.replace("_", " ")
    return None


def _names_a_subject(word: TaggedWord) -> bool:
    return word.is_unlisted or word.is_a(*_TABLES, "word", "selling", "festival")


def subjects_in(topic: str) -> list[Subject]:
    """ "Food and fuel" are two."""
    words = asking_tagger().words(topic[:200])
    parts = groupby(words, lambda word: word.is_a("join") or word.text in ("or", "和", "跟", "、", ","))
    found = [Subject(_specific(list(_terms(list(part))))) for is_a_joint, part in parts if not is_a_joint]
    if not (found := [subject for subject in found if subject.terms]) and terms(topic):
        return [Subject([Term(plain(topic).strip(), is_listed=True)])]
    return found


def _terms(words: list[TaggedWord]) -> Iterator[Term]:
    for is_a_run, group in groupby(words, lambda word: word.is_unlisted and has_han(word.text)):
        if is_a_run:
            run = list(group)
            spaced = "".join(" " * (a.end < b.start) + b.text for a, b in pairwise(run[:1] + run))
            for piece in spaced.split():
                yield from map(Term, map("".join, pairwise(piece)) if piece[1:] else [piece])
            continue
        for word in filter(_names_a_subject, group):
            text = "卖" if word.is_a("selling") and has_han(word.text) else word.text
            is_listed = word.is_a(*_TABLES)
            yield Term(text, _classes_by_category_word().get(text, frozenset()), is_listed)


def _specific(found: list[Term]) -> list[Term]:
    """In "practised piano", only the piano tells entries apart."""
    vague = {f"activity:{name}" for name in words_table()["vague_activities"]}
    return [term for term in found if not term.classes & vague] or found
