"""Reads what a sentence puts on which list. The words are in `data/language/items.toml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Any

from assistant.core.resources import table
from assistant.core.text import HAN, has_han
from assistant.understand import templates
from assistant.understand.reader.tagging import TaggedWord, Tagger, classes_of, trimmed, written
from assistant.understand.terms import terms_of

LONGEST_LIST = 4000
LONGEST_ITEM = 80
_LONGEST_NAME = 8  # Words; twice as many Chinese characters.

_MAY_BE_A_LIST = re.compile(r"(?i)list|[单單表:：\n]| [-–—=]+ |的[东東]西")
_HEAD_ENDS = re.compile(r"[:：\n]|——| [-–—=]+ |(?<=list)[-–—]|(?<=的[东東]西)[,，]")
_TITLE = re.compile(r'《[^《》]+》|“[^“”]+”|"[^"]+"|[(（][^()（）]*[)）]')
_BETWEEN_ITEMS = re.compile(
    rf"(?<!\d),|,(?!\d{{3}})|[，、;；\n。]| [/+&] |(?<=[{HAN}》]) +(?=[{HAN}《])|(?<=》)(?=《)"
)
_AND = re.compile(r"(?i)\b(?:and|plus)\b| n |还有|以及|外加|[和跟]")
_BEFORE_AN_ITEM = re.compile(
    r"^(?:\s|[-*•]\s|\[ ?\]|\d{1,2}[.)](?!\d)|(?:and|also|some|more|a|an|the|my|maybe) "
    r"|一?[个点些](?![心人])|一?[瓶袋盒本部箱条把](?=..)(?![装子]))+"
)


@dataclass(frozen=True)
class Addition:
    name: str
    """Empty for "the list"."""
    items: tuple[str, ...]


@dataclass(frozen=True)
class ListName:
    """What tells one list from another, however it is worded."""

    kinds: frozenset[str]
    keys: frozenset[str]


def kinds() -> dict[str, Any]:
    found: dict[str, Any] = table("data/language/items.toml")["kinds"]
    return found


@cache
def tagger() -> Tagger:
    classes = dict(table("data/language/items.toml")["classes"])
    for kind, words in kinds().items():
        classes[f"is_{kind}"] = f"{words['named']} {words['purpose']}" if words["named"] else ""
    return Tagger(classes | {"purpose": " ".join(words["purpose"] for words in kinds().values())})


def list_of(text: str) -> str | None:
    """The list that a sentence such as "add lentils to my shopping list" names."""
    found = addition_in(text)
    return (found.name or None) if found else None


@lru_cache(maxsize=1024)
def addition_in(text: str) -> Addition | None:
    """What the sentence adds, if its words alone show that it is about a list."""
    if len(text) > LONGEST_LIST or not _MAY_BE_A_LIST.search(text):
        return None
    for head, things in _readings(text):
        words = tagger().words(head)
        is_short = len(trimmed(words, "slight", "start", "list")) <= _LONGEST_NAME * (1 + has_han(head))
        is_another_matter = classes_of(words) & {"to_do", "remove", "clear", "tick", "off"} or _asks(words)
        is_only_a_verb = all(word.is_a("add", "slight") for word in tagger().words(things[:50]))
        if is_short and not (is_another_matter or is_only_a_verb) and (items := items_in(things)):
            return Addition(list_name(head), items)
    return None


def _readings(text: str) -> Iterator[tuple[str, str]]:
    """Each way to cut the text into words for a list and words for its items."""
    for slots in templates.matches("items.add_to", text):
        named = (slots.get(part) for part in ("name", "list", "more", "tail"))
        if not _HEAD_ENDS.search(head := ("" if has_han(text) else " ").join(filter(None, named))):
            yield head, slots["items"]
    head, things = headed(text)
    words = tagger().words(head)
    if things and (found := classes_of(words)) & {"list", "purpose"}:
        is_bare = all(word.is_a("purpose", "slight") for word in words)
        if "list" in found or is_bare or len(items_in(things)) > 1:
            yield head, things
    elif not things:  # "whitby packing list wellies, buckets"
        words = tagger().words(text[: templates.LONGEST_TEXT])
        at = next((at for at, word in enumerate(words[:-1]) if word.is_a("list")), None)
        if at and not words[at + 1].is_a("slight", "ask", "remaining", "remove", "tick", "clear", "not"):
            things = text[words[at].end :]
            is_a_sentence = any(word.text in ("is", "are", "was", "是", "了") for word in words)
            are_goods = all(word.is_a("goods") for word in words[at + 1 :])
            if not is_a_sentence and (are_goods or len(items_in(things)) > 1):
                yield text[: words[at].end], things


def _asks(words: list[TaggedWord]) -> bool:
    return any(w.text in ("what", "whats", "which", "how", "啥", "什么", "有啥", "哪些", "?") for w in words)


def headed(text: str) -> tuple[str, str]:
    """What stands before and after a colon or the like."""
    end = _HEAD_ENDS.search(text, 0, 120)
    is_a_time = end and re.fullmatch(r"\d:\d|\w:/", text[max(end.start() - 1, 0) : end.end() + 1])
    return (text[: end.start()], text[end.end() :]) if end and not is_a_time else (text, "")


def list_name(words: str) -> str:
    """ "Start a list for Ivo's party" names "ivo's party", and "want to read" names "reading"."""
    found = trimmed(tagger().words(words), "slight", "start", "add")
    kept = trimmed(found, "slight", "start", "list")
    while kept and kept[-1].is_a("trailing", "slight", "start", "list"):
        kept.pop()
    if not kept or (
        len(kept) == 1 and kept[0].is_a("purpose") and re.search("to |from |[要想待得]", kept[0].text)
    ):
        for kind in sorted(_kinds_in(found)):
            return str(kinds()[kind]["name"]["zh" if has_han(words) else "en"])
    name = re.sub(r"(?i) lists?\b|清单", "", written(words, kept))
    return " ".join(name.lower().split())


@lru_cache(maxsize=1024)
def name_of(words: str) -> ListName:
    return name_in(tagger().words(words))


def name_in(words: list[TaggedWord], *ignored: str) -> ListName:
    """Stems, and pairs of Chinese characters, of the words that name no kind of list."""
    ignored = ("slight", "trailing", "list", "later", *ignored, *(f"is_{kind}" for kind in kinds()))
    keys: set[str] = set()
    for is_kept, run in groupby(words, lambda word: word.text[0].isalnum() and not word.is_a(*ignored)):
        for part in re.findall(f"[{HAN}]+|[^ {HAN}]+", _joined(run)) if is_kept else ():
            keys.update(map("".join, pairwise(part)) if has_han(part) and part[1:] else terms_of(part)[:1])
    return ListName(_kinds_in(words), frozenset(keys))


def _joined(words: Iterator[TaggedWord]) -> str:
    return "".join(word.text if has_han(word.text) else f" {word.text} " for word in words)


def _kinds_in(words: list[TaggedWord]) -> frozenset[str]:
    return frozenset(name[3:] for name in classes_of(words) if name.startswith("is_"))


def items_in(words: str) -> tuple[str, ...]:
    """The things in "rice, limes and soap". Nothing, if one of them is too long or only a number."""
    whole = [title.span() for title in _TITLE.finditer(words)]
    whole += [(word.start, word.end) for word in tagger().words(words) if word.is_a("pair")]
    masked = list(words)
    for start, end in whole:
        first, last = words[start], words[end - 1]
        masked[start:end] = (
            f"{first}{'x' * (end - start - 2)}{last}" if first == "《" else "x" * (end - start)
        )
    text = "".join(masked)
    # Whoever writes a line for each item, or ", and" before the last, means any other "and".
    joins = [] if re.search(r", and |\n", text.strip()) else [*_AND.finditer(text)]
    cuts = sorted(cut.span() for cut in (*_BETWEEN_ITEMS.finditer(text), *joins))
    pieces = (words[a:b] for (_, a), (b, _) in pairwise([(0, 0), *cuts, (len(words), 0)]))
    items = [item for piece in pieces if (item := bare_item(piece))]
    if len(items) == 1:
        goods = tagger().words(items[0])
        if len(goods) > (1 if has_han(words) else 2) and all(word.is_a("goods") for word in goods):
            items = [written(items[0], [word]) for word in goods]
    if any(len(item) > LONGEST_ITEM for item in items) or all(map(_is_a_figure, items)):
        return ()
    return tuple(dict.fromkeys(items))


def bare_item(piece: str) -> str:
    item = _BEFORE_AN_ITEM.sub("", piece).strip(" \t\r.!！:：-")
    return item[1:-1] if _TITLE.fullmatch(item) else re.sub("(?<=..)(?:吧|等等|什么的|之类的)$", "", item)


def _is_a_figure(item: str) -> bool:
    """A sum of money or a reading, unlike the novel 1984."""
    return not re.fullmatch(r"(?:19|20)\d\d", item) and bool(re.fullmatch(r"[\W\d]+[元块]?", item))
