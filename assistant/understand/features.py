"""What the classifier sees of a message: its words, their classes, and the order of both."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from assistant.core.resources import table
from assistant.core.text import HAN, has_han
from assistant.understand.notation import plain

_LONGEST_CHINESE_WORD = 4
_TOKEN = re.compile(
    rf"""(?P<quoted>"[^"]{{1,80}}"|《[^》]{{1,80}}》)
    |(?P<link>https?://\S+|(?<!\S)~?/[\w.-]+/\S*|(?<![a-z\d_.])[a-z\d_.]+@[a-z\d_.]+)
    |(?P<id>\#\d+)
    |(?P<clock>\d\d?(?::\d\d)?[ap]m\b|\d\d?:\d\d|\d\d?(?:st|nd|rd|th)\b)
    |(?P<number>[$£€¥]?[a-z]{{0,8}}\d(?:[a-z\d]|[.,/-](?=\d))*|[a-z]{{1,20}}_[a-z\d_]+)
    |(?P<han>[{HAN}]+)
    |(?P<owns>'s\b)
    |(?P<word>[^\W\d_{HAN}]+(?:'(?!s\b)[a-z]+)?)
    |(?P<comma>[,;.。!、]+|(?<=[{HAN}])\ (?=[{HAN}]))
    |(?P<colon>[:=]|\ -+>?\ )""",
    re.VERBOSE,
)
_A_NOT_A = re.compile(r"(.{1,2})[不没]\1")
_UNLISTED = frozenset({"word", "han", "s", "ed", "ing", "ly"})
_ASKING = frozenset({"wh", "few", "asks"})
_EMBEDDING = frozenset({"reports", "comma", "joins", "colon"})  # "He asked when…"
_VALUES = frozenset({"number", "clock", "link", "quoted", "colon"})
_CLAUSAL = frozenset(
    {"be", "aspect", "past", "ed", "states", "feels", "comma", "have", "reports", "at", "must", "very",
     "negative", "already", "changes"}
)  # fmt: skip


class Token(NamedTuple):
    text: str
    kind: str  # its class in `data/intents/classes.toml`, or what it looks like


def tokens(text: str) -> list[Token]:
    found: list[Token] = []
    for match in _TOKEN.finditer(plain(text)):
        kind, word = match.lastgroup or "", match[0].replace("'", "")
        if kind == "han":
            found += _chinese(word)
        elif kind == "word":
            ending = next((e for e in ("ed", "ing", "ly", "s") if word.endswith(e) and len(word) > 3), kind)
            found.append(Token(word, _classes().get(word, ending)))
        elif found or kind != "comma":
            found.append(Token(kind.upper(), kind))
    while found and found[-1].kind == "comma":
        found.pop()
    if len(found) > 2 and found[-1].text in ("没", "没有"):  # 房租交过没
        found[-1] = Token(found[-1].text, "asks" if found[-2].text not in "还都也" else "negative")
    return found


def features(said: list[Token]) -> list[str]:
    """All that may tell what the message is for. Those that start with `w` depend on its wording."""
    words = ["^", *(token.text for token in said), "$"]
    script = "z" if has_han("".join(words)) else "e"
    shape = ["^", *(kind for kind, _ in groupby(token.kind for token in said)), "$"]
    outline = [kind for kind, _ in groupby("x" if kind in _UNLISTED else kind for kind in shape)]
    listed = [kind for kind in outline if kind != "x"]
    names = [f"{script} length {min(len(said), 12) // 2}", f"{script} whole {outline}", script]
    names += [f"w {gram}" for gram in _grams(words, 1, 2)]
    names += [f"{script} shape {gram}" for gram in _grams(shape, 1, 2, 3)]
    names += [f"{script} listed {gram}" for gram in _grams(listed, 2, 3)]
    names += [f"{script} opens {shape[1]} {kind}" for kind in listed]
    names += [f"{script} closes {shape[-2]} {kind}" for kind in listed]
    names += [f"{script} start {outline[:length]}" for length in (4, 5)]
    # A class means one thing in a question and another in a bare phrase, which a sum cannot express.
    form = _form(shape)
    names += [form, f"{script} {form}", f"{script} {form} {min(len(said), 12) // 3}"]
    names += [f"{script} {form} with {kind}" for kind in shape[1:-1]]
    names += [f"{script} {form} starts {shape[1]}", f"{script} {form} ends {shape[-2]}"]
    for place, token in enumerate(said, 1):
        if token.kind not in _UNLISTED:
            before = said[place - 2].kind if place > 1 else "^"
            after = said[place].kind if place < len(said) else "$"
            names += [f"w {before}< {token.text}", f"w {token.text} >{after}"]
        elif script == "e":  # Typing slips and inflections keep part of the word.
            names += [f"w~{token.text[:4]}", f"w~~{token.text[-3:]}"]
    if script == "z":
        names += [f"w:{gram}" for gram in _grams(list("".join(words)), 1, 2)]
    return list(dict.fromkeys(names))


def asks_plainly(said: list[Token]) -> bool:
    """Whether a question word stands where it asks, with nothing that could make it part of a statement."""
    kinds = [token.kind for token in said]
    is_an_aside = kinds[1:2] == ["a"] or (kinds[1:2] == ["at"] and said[0].text == "when")  # "When in Rome"
    is_placed = any(has_han(token.text) for token in said) or (kinds[:1] == ["wh"] and not is_an_aside)
    return is_placed and _form(kinds) == "question"


def _form(shape: list[str]) -> str:
    kinds = set(shape)
    if kinds & _ASKING:
        # 谁都行 and 没去哪 ask nothing, but 都有谁 and 几点没水 do.
        at = next(place for place, kind in enumerate(shape) if kind in _ASKING)
        is_any = "all" in shape[at:] or "negative" in shape[:at]
        return "question within" if is_any or kinds & _EMBEDDING else "question"
    return "value" if kinds & _VALUES else "clause" if kinds & _CLAUSAL else "phrase"


@cache
def _classes() -> dict[str, str]:
    return {
        word: kind for kind, words in table("data/intents/classes.toml").items() for word in words.split()
    }


def _chinese(run: str) -> Iterator[Token]:
    classes, start = _classes(), 0
    while start < len(run):
        candidates = (run[start : start + length] for length in range(_LONGEST_CHINESE_WORD, 0, -1))
        word = next((each for each in candidates if each in classes), run[start])
        kind = classes.get(word, "han")
        if (either := _A_NOT_A.match(run, start)) and either[1] not in "不动时没":
            word, kind = either[0], "sky" if kind == "sky" else "asks"
        yield Token(word, kind)
        start += len(word)


def _grams(items: list[str], *lengths: int) -> Iterator[str]:
    return (" ".join(items[at : at + n]) for n in lengths for at in range(len(items) - n + 1))
