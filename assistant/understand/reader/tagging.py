"""Cuts a sentence into words, each with the classes that a table of words gives it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from assistant.core.text import HAN
from assistant.understand.notation import plain

_UNIT = re.compile(rf"\d+(?:[.,:/-]\d+)*|[{HAN}]|[^\W\d_{HAN}]+(?:'[a-z]+)?|\S")
_NONE: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class TaggedWord:
    """A listed word or phrase; otherwise one word, number, Chinese character or sign."""

    text: str
    start: int
    end: int
    classes: frozenset[str] = _NONE

    def is_a(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    @property
    def is_unlisted(self) -> bool:
        return not self.classes and self.text[0].isalpha()


def units(text: str) -> list[TaggedWord]:
    """Folded, and without apostrophes, which people leave out."""
    return [TaggedWord(unit[0].replace("'", "") or "'", *unit.span()) for unit in _UNIT.finditer(plain(text))]


def classes_of(words: Iterable[TaggedWord]) -> set[str]:
    return {name for word in words for name in word.classes}


def written(text: str, words: list[TaggedWord]) -> str:
    """The stretch of the text from the first word to the last."""
    return text[words[0].start : words[-1].end] if words else ""


def trimmed(words: list[TaggedWord], *classes: str) -> list[TaggedWord]:
    """Without signs, or words of these classes, at either end."""
    kept = [at for at, word in enumerate(words) if word.text[0].isalnum() and not word.is_a(*classes)]
    return words[kept[0] : kept[-1] + 1] if kept else []


class Tagger:
    """A class is a string of words, with `_` for a space. The longest listed phrase wins."""

    def __init__(self, classes: Mapping[str, str]) -> None:
        found: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._longest: dict[str, int] = {}
        for name, entries in classes.items():
            for entry in entries.split():
                phrase = tuple(_UNIT.findall(entry.replace("_", " ")))
                found[phrase].add(name)
                self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))
        self._classes = {phrase: frozenset(names) for phrase, names in found.items()}

    def words(self, text: str) -> list[TaggedWord]:
        parts, found, at = units(text), [], 0
        texts = tuple(part.text for part in parts)
        while at < len(parts):
            word, length = parts[at], 1
            for size in range(min(self._longest.get(word.text, 0), len(parts) - at), 0, -1):
                if classes := self._classes.get(phrase := texts[at : at + size]):
                    joined = (" " if word.text.isascii() else "").join(phrase)
                    word, length = TaggedWord(joined, word.start, parts[at + size - 1].end, classes), size
                    break
            found.append(word)
            at += length
        return found
