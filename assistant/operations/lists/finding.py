"""Finds the list, and the items on it, that some words mean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import groupby

from assistant.core.memory import Kind, Memory
from assistant.core.text import has_han
from assistant.understand.reader.items import ListName, addition_in, name_of, tagger
from assistant.understand.reader.tagging import TaggedWord, units
from assistant.understand.terms import terms_of

_SLIGHT = frozenset({"a", "an", "the", "of", "some", "my", "our", "for", "to", "的"})
_GONE = "□"


@dataclass(frozen=True)
class Item:
    list: str
    text: str
    memory: Memory
    """A sentence such as "add rice and limes to my shopping list" holds several items."""


@dataclass(frozen=True)
class ItemMention:
    item: Item
    words: list[TaggedWord]
    is_whole: bool


def items_of(memories: Iterable[Memory]) -> list[Item]:
    return [Item(memory.list or "", text, memory) for memory in memories for text in _things(memory)]


def _things(memory: Memory) -> tuple[str, ...]:
    addition = None if memory.kind is Kind.ITEM else addition_in(memory.text)
    return addition.items if addition else (memory.text,)


def same_list(words: str, names: Iterable[str]) -> str | None:
    """The list of this name, be it worded otherwise: "groceries" for "shopping"."""
    names, asked = list(names), name_of(words)
    exact = (name for name in names if name.casefold() == words.casefold())
    alike = (name for name in names if (asked.keys or asked.kinds) and name_of(name) == asked)
    return next(exact, None) or next(alike, None)


def lists_meant(asked: ListName, names: Iterable[str], to_add: bool = False) -> list[str]:
    """The lists that fit, best first. "Party" fits "Ivo's party"; "Rome packing" never "Oslo packing"."""

    def fit(name: str) -> tuple[int, int, int] | None:
        own = name_of(name)
        keys, kinds = asked.keys & own.keys, asked.kinds & own.kinds
        if to_add and asked.kinds and own.kinds and not kinds:
            return None
        extra = asked.keys - own.keys
        if extra and (to_add or own.keys) and len(keys) <= len(extra) - (not to_add and keys == own.keys):
            return None
        return (len(keys), len(kinds), own.keys <= keys) if keys or kinds else None

    fits = {name: found for name in names if (found := fit(name))}
    return sorted(fits, key=fits.__getitem__, reverse=True)


@lru_cache(maxsize=4096)
def _keys(text: str) -> tuple[str, ...]:
    words = [word.text for word in units(re.sub(r"(?<=.)[(（].*", "", text)) if word.text[0].isalnum()]
    return tuple(terms_of(word)[0] for word in [word for word in words if word not in _SLIGHT] or words)


def mentions(text: str, items: list[Item]) -> tuple[list[ItemMention], list[TaggedWord]]:
    """The items that the text names, in whole or in part, and its other words.

    Words that fit several items equally give a mention of each.
    """
    words = {word: terms_of(word.text)[0] for word in units(text) if word.text[0].isalnum()}
    known = {key for item in items for key in _keys(item.text)}
    for word, key in words.items():
        if key not in known and len(key) > 4 and tagger().words(word.text)[0].is_unlisted:
            words[word] = next(iter(get_close_matches(key, known, 1, 0.85)), key)
    found: list[ItemMention] = []
    free = dict(words)
    by_length = sorted(items, key=lambda item: (-len(_keys(item.text)), _keys(item.text)))
    for keys, alike in groupby(by_length, lambda item: _keys(item.text)):
        if place := _place_of(keys, free):
            found += [ItemMention(item, place, is_whole=True) for item in alike]
            free = {word: key for word, key in free.items() if word not in place}
    rest = tagger().words(_without(text, found))
    unmentioned = [item for item in items if all(item is not mention.item for mention in found)]
    for is_content, group in groupby(rest, lambda word: word.is_unlisted or word.is_a("goods")):
        run = list(group)
        said = [key for word, key in free.items() if run[0].start <= word.start < run[-1].end]
        if is_content and said:
            found += [ItemMention(item, run, is_whole=False) for item in unmentioned if _is_part(said, item)]
    return sorted(found, key=lambda mention: mention.words[-1].start), tagger().words(_without(text, found))


def _place_of(keys: tuple[str, ...], free: dict[TaggedWord, str]) -> list[TaggedWord]:
    """Where all the keys are: in a row or, as in 书皮包好了 for 包书皮, with the first one elsewhere."""
    words, said = list(free), tuple(free.values())
    if not keys or not set(keys) <= set(said):
        return []
    for moved in range(min(3, len(keys))):
        row = keys[moved:]
        for at in range(len(said)):
            if said[at : at + len(row)] == row and (not moved or len(row) > 1 or row[0].isascii()):
                found = {*words[at : at + len(row)], *(words[said.index(key)] for key in keys[:moved])}
                return sorted(found, key=lambda word: word.start)
    return []


def _is_part(said: list[str], item: Item) -> bool:
    keys = _keys(item.text)
    if set(said) <= set(_keys(item.list)):  # "The party" is the list, and not its party bags.
        return False
    if not has_han(said[0]):
        return set(said) <= set(keys)
    part, whole = "".join(said), "".join(keys)
    return part in whole if len(part) > 1 else whole.endswith(part)


def _without(text: str, found: list[ItemMention]) -> str:
    characters = list(text)
    for word in (word for mention in found for word in mention.words):
        characters[word.start : word.end] = _GONE * (word.end - word.start)
    return "".join(characters)


def items_named(words: str, items: list[Item]) -> list[Item]:
    """The item with this text or id; failing that, those that the words fit."""
    exact = [item for item in items if words.casefold() in (item.text.casefold(), f"#{item.memory.id}")]
    if exact:
        return exact
    found, rest = mentions(words, items)
    return [] if any(word.is_unlisted for word in rest) else [mention.item for mention in found]
