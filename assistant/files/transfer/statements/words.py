"""The words of `data/statements.toml`, and how a statement's text is compared with them."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

from assistant.core.resources import table
from assistant.core.text import folded
from assistant.understand.reader.quantities import named, tagger

_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST = 300


def data() -> dict[str, Any]:
    return table("data/statements.toml")


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Without differences of case, width, spacing, accents or Chinese script."""
    if text.isascii():
        return " ".join(text[:_LONGEST].lower().split())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", folded(text[:_LONGEST])))
    return " ".join(unicodedata.normalize("NFC", bare).split())


@cache
def pattern(name: str, *section: str) -> re.Pattern[str]:
    """A pattern of `[rows]`, or of another section."""
    patterns = data()
    for part in section or ("rows",):
        patterns = patterns[part]
    return re.compile(re.sub(r"(?m)^\s+|\n", "", patterns[name]))


def says(name: str, text: str) -> bool:
    return pattern(name).search(plain(text)) is not None


def heading(title: str) -> str:
    """A heading's words: "amountOut" and "Amount_out:" are both "amount out"."""
    return " ".join(re.findall(r"[^\W_]+", plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title[:_LONGEST]))))


@lru_cache(maxsize=1000)
def role_by_heading(title: str, cells: str, unless: str = "") -> str | None:
    """`cells` is what the column holds: days, sums or words. `unless` is a role that it cannot have."""
    roles, words = (role for role in data()["headings"][cells] if role != unless), heading(title)
    return next((role for role in roles if pattern(role, "headings", cells).search(words)), None)


def flow_named(cell: str) -> str | None:
    """It may be said in two languages, as in "借 Dr"."""
    named = {_flows().get(word.rstrip(".")) for word in plain(cell).split()}
    return named.pop() if len(named) == 1 else None


@cache
def _flows() -> dict[str, str]:
    return {word: flow for flow, words in data()["flow"].items() for word in words.split()}


@lru_cache(maxsize=1000)
def currency_named(text: str) -> str | None:
    """Its code, or "" for a sign such as kr, which could be one of several."""
    word, known = plain(text).strip("."), data()["currencies"]
    return word.upper() if word.upper() in known["codes"].split() else known["signs"].get(word)


def names_a(kind: str, text: str) -> set[str]:
    """What the text names of a kind: of `spending`, "TESCO STORES" names groceries."""
    return {name for word in tagger().words(plain(text)) if (name := named(word, kind))}
