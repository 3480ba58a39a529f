"""The table of relations, and references to people such as "my sister's husband"."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

from assistant.core.resources import table
from assistant.core.structure import USER
from assistant.core.text import has_han

ALIAS = "alias"
FORMER = "former"
_INHERITED = ("inverse", "one", "crowd", "kin", "sex")
_STEPS = re.compile("'s |(?<!最好)(?<!最要好)的")


@dataclass(frozen=True)
class Relation:
    """`data/relations.toml` explains the fields."""

    name: str
    en: str = ""
    zh: str = ""
    broader: tuple[str, ...] = ()
    inverse: str | None = None
    one: bool = False
    crowd: bool = False
    kin: bool = False
    sex: str | None = None
    same_as: tuple[str, ...] = ()
    through: tuple[tuple[str, ...], ...] = ()

    def is_a(self, other: str) -> bool:
        return other == self.name or other in self.broader

    def word(self, chinese: bool) -> str:
        return (self.zh or self.en if chinese else self.en or self.zh) or self.name


def details() -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = table("data/relations.toml")["details"]
    return found


@cache
def relation_words() -> dict[str, str]:
    """The relation that each word names."""
    return {
        word.replace("_", " "): name
        for name, entry in table("data/relations.toml")["relations"].items()
        for word in f"{entry.get('en', '')} {entry.get('zh', '')}".split()
    }


@lru_cache(maxsize=4096)
def relation(name: str) -> Relation | None:
    """The relation between people of this name, which may be narrowed, as "piano teacher" is."""
    entries = table("data/relations.toml")["relations"]
    if name not in entries:
        return _narrowed(name) if name not in relation_words() else relation(relation_words()[name])
    entry = entries[name]
    parent = relation(entry["is_a"]) if "is_a" in entry else None
    traits = {trait: getattr(parent, trait) for trait in _INHERITED} if parent else {}
    return Relation(
        name,
        en=entry.get("en", "").partition(" ")[0].replace("_", " "),
        zh=entry.get("zh", "").partition(" ")[0],
        broader=(parent.name, *parent.broader) if parent else (),
        same_as=tuple(filter(None, entry.get("same_as", "").split("/"))),
        through=tuple(tuple(steps.split("/")) for steps in entry.get("through", ())),
        **traits | {trait: entry[trait] for trait in _INHERITED if trait in entry},
    )


def _narrowed(name: str) -> Relation | None:
    qualifier, _, rest = name.partition(" ")
    if not (base := relation(rest) if rest else None):
        return None
    en, zh = f"{qualifier} {base.word(False)}", ("前" if qualifier == FORMER else qualifier) + base.word(True)
    if qualifier == FORMER:
        return Relation(name, en, zh, sex=base.sex)
    broader = (base.name, *base.broader)
    return Relation(name, en, zh, broader, base.inverse, base.one, base.crowd, base.kin, base.sex)


def has_one_value(name: str) -> bool:
    found = relation(name)
    return found.one if found else bool(details().get(name, {}).get("one"))


@dataclass(frozen=True)
class Reference:
    """A way to name somebody: the user or a name, and the relations that lead on from there."""

    anchor: str
    path: tuple[str, ...] = ()

    @classmethod
    @lru_cache(maxsize=20_000)
    def parse(cls, written: str) -> Self:
        """The inverse of `written`. A bare word for a relation is the user's, and anything else a name."""
        first, *words = _STEPS.split("我的" + written[3:] if written.lower().startswith("my ") else written)
        if _relation_named(first, narrowed=False):
            first, words = "我", [first, *words]
        path = [_relation_named(word) for word in words]
        if not all(path):
            return cls(written)
        return cls(USER if first == "我" else first, tuple(path))

    def written(self, chinese: bool) -> str:
        words = [found.word(chinese) for step in self.path if (found := relation(step))]
        if not words:
            return self.anchor
        if chinese:
            return "的".join(["我" if self.anchor == USER else self.anchor, *words])
        return "my " + "'s ".join(words) if self.anchor == USER else "'s ".join([self.anchor, *words])

    @property
    def is_user(self) -> bool:
        return self.anchor == USER and not self.path

    @property
    def last(self) -> Relation | None:
        return relation(self.path[-1]) if self.path else None


def _relation_named(word: str, narrowed: bool = True) -> str:
    word = word.lower()
    if word in relation_words() or not narrowed:
        return relation_words().get(word, "")
    for cut in range(1, len(word)):
        if (word[cut - 1] == " " or has_han(word[cut])) and word[cut:] in relation_words():
            qualifier = word[:cut].strip()
            return f"{FORMER if qualifier == '前' else qualifier} {relation_words()[word[cut:]]}"
    return ""
