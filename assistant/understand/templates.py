"""Matches what people say against the templates in `data/language/`.

The name `lists.add` is the table `[add]` of `data/language/lists.toml`. The header of `words.toml` in
that folder explains the notation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Any

from assistant.core.resources import table
from assistant.core.text import has_han
from assistant.understand import notation
from assistant.understand.notation import EDGE, Part, plain

LONGEST_TEXT = 400
_PUNCTUATION = " ,.。!?~…;:、"


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    text: str  # as the user wrote it, like the slots
    slots: dict[str, str]
    spans: dict[str, tuple[int, int]]  # of the slots


def match(name: str, text: str) -> dict[str, str] | None:
    """The slots of the first template that fits the whole text. An entry without slots gives `{}`."""
    return next(matches(name, text), None)


def matches(name: str, text: str) -> Iterator[dict[str, str]]:
    """The slots of each template that fits the whole text, for callers that check them further."""
    if len(text) > LONGEST_TEXT:
        return
    for template in _candidates(name, text):
        fits = (template.pattern.fullmatch(_prepared(text)[0], *extent) for extent in _extents(text))
        if (fit := next(filter(None, fits), None)) and not _is_excepted(name, text):
            yield _found(fit, text).slots


def fit(name: str, text: str) -> Found | None:
    """Like `match`, for callers that keep the user's words: only final punctuation is ignored."""
    if len(text) > LONGEST_TEXT:
        return None
    simple = _prepared(text)[0].rstrip(_PUNCTUATION)
    whole = next(filter(None, (each.pattern.fullmatch(simple) for each in _candidates(name, text))), None)
    return _found(whole, text) if whole and not _is_excepted(name, text) else None


def says(name: str, text: str) -> bool:
    """Whether the whole text fits the entry."""
    return match(name, text) is not None


def find(name: str, text: str) -> Found | None:
    """The leftmost, then longest, place in the first 400 characters where one of the templates fits."""
    return next(iter(find_all(name, text)), None)


def find_all(name: str, text: str) -> list[Found]:
    """Every such place, in order and without overlaps."""
    return _places(name, text[:LONGEST_TEXT])


def shows(name: str, text: str) -> bool:
    """Whether the text fits the entry or, for one marked `anywhere`, holds it at any length.

    The templates of such an entry must have no `*` or open slot, which would make a long text slow.
    """
    area, entry = name.split(".")
    return bool(_places(name, text)) if _area(area)[entry].get("anywhere") else says(name, text)


def split(name: str, text: str) -> list[str]:
    """What lies between the places where the entry fits, in a text of any length."""
    edges = [0, *(edge for found in _places(name, text) for edge in (found.start, found.end)), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _places(name: str, text: str) -> list[Found]:
    fits = [fit for each in _candidates(name, text) for fit in each.pattern.finditer(_prepared(text)[0])]
    if not fits or _is_excepted(name, text):
        return []
    places: list[Found] = []
    for found in sorted((_found(fit, text) for fit in fits), key=lambda found: (found.start, -found.end)):
        if found.text and (not places or found.start >= places[-1].end):
            places.append(found)
    return places


def word_list(name: str) -> list[str]:
    """The entries, as written, of a shared list (`number`) or of an area's own (`lists.shops`)."""
    area, _, list_name = name.rpartition(".")
    own = _area(area).get("words", {}) if area else {}
    return list(own[list_name] if list_name in own else _area("words")["words"][list_name])


class _Template:
    def __init__(self, part: Part) -> None:
        self._source = part.source
        self.needs = sorted(part.needs, key=len)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiling is most of the cost, so it waits for a text that holds the template's words."""
        return re.compile(f"{EDGE}(?:{self._source}){EDGE}")

    def may_fit(self, squeezed: str) -> bool:
        return all(any(map(squeezed.__contains__, need)) for need in self.needs)


def _area(area: str) -> dict[str, Any]:
    return table(f"data/language/{area}.toml")


@cache
def _word_list(area: str, name: str) -> Part:
    longest_first = sorted(word_list(f"{area}.{name}"), key=len, reverse=True)
    return notation.one_of([notation.parsed(entry, partial(_word_list, area)) for entry in longest_first])


@cache
def _template(area: str, source: str) -> _Template:
    return _Template(notation.parsed(source, partial(_word_list, area)))


@cache
def _templates(name: str, *keys: str) -> list[_Template]:
    area, entry = name.split(".")
    return [_template(area, source) for key in keys for source in _area(area)[entry].get(key, ())]


@lru_cache(maxsize=64)
def _prepared(text: str) -> tuple[str, str, tuple[str, ...]]:
    simple = plain(text)
    return simple, notation.squeezed(simple), ("zh", "en") if has_han(text) else ("en",)


def _candidates(name: str, text: str) -> list[_Template]:
    _, squeezed, languages = _prepared(text)
    return [template for template in _templates(name, *languages) if template.may_fit(squeezed)]


def _is_excepted(name: str, text: str) -> bool:
    simple, squeezed, _ = _prepared(text)
    return any(each.may_fit(squeezed) and each.pattern.search(simple) for each in _templates(name, "unless"))


@cache
def _fillers() -> tuple[re.Pattern[str], re.Pattern[str]]:
    opening, closing = (_word_list("words", name).source for name in ("opening_filler", "closing_filler"))
    gap = f"[{_PUNCTUATION}]*+"
    return re.compile(f" *+(?:{opening}{EDGE}(?![-']){gap})*+"), re.compile(f"{EDGE}{closing}$")


@lru_cache(maxsize=64)
def _extents(text: str) -> list[tuple[int, int]]:
    """Where the text starts and ends: without its fillers, then with them, which a template may name."""
    simple = _prepared(text)[0].rstrip(_PUNCTUATION)
    opening, closing = _fillers()
    lead = opening.match(simple)
    start, end = lead.end() if lead else 0, len(simple)
    while filler := closing.search(simple, start, end):
        end = len(simple[: filler.start()].rstrip(_PUNCTUATION))
    starts, ends = (start, len(simple) - len(simple.lstrip())), (end, len(simple))
    return list(dict.fromkeys((a, b) for a in starts for b in ends if a < b)) or [(0, 0)]


def _found(fit: re.Match[str], text: str) -> Found:
    spans = {
        notation.slot_name(group): _trimmed(text, *fit.span(group))
        for group, words in fit.groupdict().items()
        if words and words.strip()
    }
    start, end = _trimmed(text, *fit.span())
    return Found(start, end, text[start:end], {name: text[a:b] for name, (a, b) in spans.items()}, spans)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    words = text[start:end]
    return end - len(words.lstrip()), start + len(words.rstrip())
