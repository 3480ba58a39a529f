"""Finds the cues of `data/intents/` in a message. The header of `words.toml` explains their notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from assistant.resources import table
from assistant.text import folded, has_han

_SIGNS = "data/intents/signs.toml"
_NOT_INSIDE_A_WORD = r"(?!(?<=\w)\w)"
_PLAIN_QUOTES = str.maketrans("‘’“”「」", '\'\'""""')

Entry = dict[str, Any]


@dataclass(frozen=True)
class Cue:
    words: str  # as the user wrote them
    rest: str  # the text without the framing that the cue marks


def entries(name: str) -> list[Entry]:
    """The entries of `replies`, `rules` or `topics`, in the order in which they are tried."""
    return list(table(f"data/intents/{name}.toml")["entry"])


def find(entry: Entry, text: str) -> Cue | None:
    """The first of an entry's cues in the text, if none of its exceptions is there."""
    plain = _plain(text)
    if "ignoring" in entry:
        for pattern in _patterns(table(_SIGNS)[entry["ignoring"]], plain):
            plain = pattern.sub(lambda match: "_" * len(match[0]), plain)
    match = _search(entry, plain)
    if match is None or _search(entry.get("unless", {}), plain):
        return None
    named = match.re.groupindex.values()
    framing = [
        match.span(group) for group, words in enumerate(match.groups(), 1) if words and group not in named
    ]
    rest = text
    for start, end in reversed(framing):
        rest = rest[:start] + rest[end:]
    start, end = max(framing, key=lambda span: span[1] - span[0], default=match.span())
    return Cue(text[start:end].strip(" ,，:：、"), rest.strip())


def sign(name: str, text: str) -> Cue | None:
    """The named sign, such as `change` or `packing`, if the text shows it."""
    return find(table(_SIGNS)[name], text)


def spans(name: str, text: str) -> list[tuple[int, int]]:
    """Every place where the text shows the named sign, in order."""
    plain = _plain(text)
    patterns = _patterns(table(_SIGNS)[name], plain)
    return sorted(match.span() for pattern in patterns for match in pattern.finditer(plain))


def _plain(text: str) -> str:
    """The text folded character by character, so that a place in it is the same place in the original."""
    return "".join(map(_plain_character, text))


@cache
def _plain_character(character: str) -> str:
    plain = folded(character).translate(_PLAIN_QUOTES)
    return plain if len(plain) == 1 else character


def _search(entry: Entry, plain: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(plain) for pattern in _patterns(entry, plain))), None)


def _patterns(entry: Entry, plain: str) -> Iterator[re.Pattern[str]]:
    """Compiling is most of the cost, so it is left until a pattern could match."""
    scripts = {"zh": has_han(plain), "en": re.search("[a-z]", plain), "any": True}
    return map(
        _compiled, (source for name, used in scripts.items() if used for source in entry.get(name, ()))
    )


@cache
def _compiled(source: str) -> re.Pattern[str]:
    pattern = re.sub(r"(?<!\\)\((?!\?)", "(?:", _expanded(source)).replace("«", "(").replace("»", ")")
    return re.compile(f"{_NOT_INSIDE_A_WORD}(?:{pattern}){_NOT_INSIDE_A_WORD}", re.ASCII)


def _expanded(source: str) -> str:
    words = table("data/intents/words.toml")
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"({_expanded(words[name[1]])})", source.replace("\n", ""))
