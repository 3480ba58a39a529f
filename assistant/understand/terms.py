"""How text is cut into the terms that the keyword index holds."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, Literal

from assistant.core.resources import table
from assistant.core.text import HAN, folded

WORDS = "data/search_words.toml"
LONGEST_WORD = 64

_RUNS = re.compile(f"([{HAN}]+)|([^\\W_{HAN}]+)")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
_GROUPED_DIGITS = re.compile(r"(?<!\d)\d++(?:[- ]\d{2,}+)++")
_ACCENTS = re.compile("[\u0300-\u036f]")


def terms(text: str) -> list[str]:
    """Stems of words; for Chinese, which has no spaces, characters and pairs of them."""
    return [term for word in words(text) for term in terms_of(word)]


def words(text: str) -> Iterator[str]:
    """What `terms` are made from, folded but not yet stemmed."""
    text = folded(text)
    for chinese, word in _RUNS.findall(text):
        if word:
            yield word[:LONGEST_WORD]
        else:
            yield from chinese
            yield from map("".join, pairwise(chinese))
    # People group the digits of one phone number in many ways.
    for number in _GROUPED_DIGITS.findall(text):
        yield re.sub("[- ]", "", number)[:LONGEST_WORD]


@lru_cache(maxsize=50_000)
def terms_of(word: str) -> tuple[str, ...]:
    """A word's stem or, for such as inv20417, the word and its parts."""
    parts = _LETTERS_OR_DIGITS.findall(word)
    if len(parts) > 1:
        return word, *map(_stem, parts)
    return (_stem(word),)


@cache
def speakers(side: Literal["user", "assistants"]) -> frozenset[str]:
    """What imported conversations call that side, in lower case."""
    return frozenset(table(WORDS)["speakers"][side])


def best_start(text: str, length: int, weights: Mapping[str, float]) -> int:
    """Where the stretch of this length begins that holds the most weight of these terms."""
    if len(text) <= length:
        return 0
    starts = range(0, len(text) - length // 2, length // 2)
    return max(starts, key=lambda at: sum(weights.get(t, 0) for t in set(terms(text[at : at + length]))))


def _stem(word: str) -> str:
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    if not plain.isascii():
        return plain
    stem: str = _stemmer().stemWord(_base_forms().get(plain, plain))
    return _usual_stems().get(stem, stem)


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english")


@cache
def _base_forms() -> dict[str, str]:
    groups = [group.split() for group in table(WORDS)["irregular"].split(",")]
    return {form: group[0] for group in groups for form in group}


@cache
def _usual_stems() -> dict[str, str]:
    groups = [_stemmer().stemWords(group.split()) for group in table(WORDS)["same"].split(",")]
    return {stem: group[0] for group in groups for stem in group}
