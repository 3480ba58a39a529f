"""Turns one template into a regular expression, and into the words that a text needs to match it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise

from assistant.core.text import folded, has_han

_PLAIN_QUOTES = str.maketrans("‘’“”「」\t\n\r", '\'\'""""   ')
_TOKEN = re.compile(r"\\.|\{\w+(?::\w+)?\}|<\w+>\+?|[()\[\]|*]| +|[^\\(){}<>\[\]|* ]+|.")
# Not inside a word or a number. "70kg" may be cut in two.
EDGE = r"(?!(?<=[a-z])[a-z]|(?<=\d)\.?\d|(?<=\d\.)\d)"
_GAP = " *+" + EDGE
_ANY_WORDS = f" *+{EDGE}[^ ].*?(?<! ){EDGE} *+"
_NUMBERS = count()


@dataclass(frozen=True)
class Part:
    source: str
    needs: tuple[frozenset[str], ...] = ()  # a text that matches holds one string of each set
    is_open: bool = False  # it takes any words


def plain(text: str) -> str:
    """The text folded character by character, so that a place in it is the same place in the original."""
    return "".join(map(_plain_character, text))


def squeezed(plain_text: str) -> str:
    """The form in which a part's needs are looked for."""
    return plain_text.replace(" ", "").replace("'", "")


def parsed(template: str, word_list: Callable[[str], Part]) -> Part:
    if len(template) > 2 and template[0] == template[-1] == "/":
        return Part(f"(?:{template[1:-1]})")
    tokens = _TOKEN.findall(template)[::-1]
    part = _choice(tokens, word_list)
    if tokens:
        raise ValueError(f"Unbalanced brackets in the template {template!r}")
    return part


def one_of(parts: list[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    source = f"(?:{'|'.join(part.source for part in parts)})"
    if not all(part.needs for part in parts):
        return Part(source)
    return Part(source, (frozenset().union(*(max(part.needs, key=_rarity) for part in parts)),))


def slot_name(group: str) -> str:
    return group.rpartition("__")[0]


@cache
def _plain_character(character: str) -> str:
    simple = folded(character).translate(_PLAIN_QUOTES)
    return simple if len(simple) == 1 else character


def _rarity(strings: frozenset[str]) -> float:
    return min(len(string.encode()) for string in strings) / len(strings)


def _choice(tokens: list[str], word_list: Callable[[str], Part]) -> Part:
    branches: list[list[Part]] = [[]]
    while tokens and tokens[-1] not in (")", "]"):
        token = tokens.pop()
        if token == "|":
            branches.append([])
        elif token in ("(", "["):
            inner = _choice(tokens, word_list)
            if not tokens or token + tokens.pop() not in ("()", "[]"):
                raise ValueError("Unbalanced brackets in a template")
            branches[-1].append(inner if token == "(" else Part(f"(?:{inner.source})?"))
        else:
            branches[-1].append(_atom(token, word_list))
    return one_of([_sequence(branch) for branch in branches])


def _sequence(parts: list[Part]) -> Part:
    """Between two open parts the earliest match is as good as any, so it is never tried again."""
    opens = [place for place, part in enumerate(parts) if part.is_open]
    sources = [part.source for part in parts]
    for place, following in pairwise(opens):
        sources[place] = "(?>" + sources[place]
        sources[following - 1] += ")"
    return Part("".join(sources), tuple(need for part in parts for need in part.needs))


def _atom(token: str, word_list: Callable[[str], Part]) -> Part:
    if token.isspace():
        return Part(_GAP)
    if token == "*":
        return Part(f".*?{EDGE}", is_open=True)
    if token[0] == "<" and len(token) > 2:
        word = word_list(token.strip("<>+"))
        return Part(f"(?:(?>{word.source}{_GAP}))+", word.needs) if token[-1] == "+" else word
    if token[0] == "{" and len(token) > 2:
        name, _, kind = token[1:-1].partition(":")
        inner = word_list(kind) if kind else Part(_ANY_WORDS, is_open=True)
        return Part(f"(?P<{name}__{next(_NUMBERS)}>{inner.source})", inner.needs, inner.is_open)
    literal = plain(token.removeprefix("\\"))
    source = "".join(map(_character, literal, " " + literal))
    return Part(source, (frozenset([squeezed(literal)]),) if squeezed(literal) else ())


def _character(character: str, before: str) -> str:
    if character == "'":
        return "'?" if before.isalpha() else "'"
    if has_han(character) or character in ",:;。、":
        return f" *+{character} *+"
    return re.escape(character)
