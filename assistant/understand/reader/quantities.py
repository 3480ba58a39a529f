"""Reads numbers with their units as people write them: £1,250.50, 1.2k, 两千三, 35块5, 1h30."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import takewhile
from typing import Any

from assistant.core.resources import table
from assistant.understand.reader.tagging import TaggedWord, Tagger

SECONDS = {"h": 3600, "min": 60, "s": 1}
_FIGURE = re.compile(r"(?:0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:,\d\d\d?){0,3},\d{3})(?:\.\d{1,8})?")
_WITH_A_COMMA = re.compile(r"(?:\d{1,6}|\d{1,3}(?:\.\d{3}){1,3}),\d\d?")
_WITH_POINTS = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3}){2,3}|\.\d\d0)")
"""1.200 is twelve hundred, since nobody gives a third decimal that is 0."""
_CLOCK = re.compile(r"(?:(\d):)?(\d\d?):([0-5]\d)")
# What a bare number after a unit is, and how many make one of it: 35块5, 1h30, 12 stone 4.
_SMALLER = {"h": ("min", 60), "min": ("s", 60), "分": ("s", 60), "st": ("lb", 14), "ft": ("in", 12)}
_SMALL_CHANGE = {
    "p": ("GBP", 100),
    "pence": ("GBP", 100),
    "cents": (None, 100),
    "毛": ("CNY", 10),
    "角": ("CNY", 10),
}
_END = TaggedWord(".", 0, 0)


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Decimal
    unit: str | None
    first: int
    last: int
    """Its place among the words."""
    written: str = ""
    """`k` for 5k, which may be money or a run; `clock` for 26:40; `words` for twenty or 二十."""

    @property
    def dimension(self) -> str | None:
        return dimension_of(self.unit)


def words_table() -> dict[str, Any]:
    return table("data/amounts.toml")


def classes() -> dict[str, str]:
    """A word of a unit is of the classes `unit` and `unit:GBP`, and likewise for the other tables."""
    data = words_table()
    found = dict(data["classes"]) | {"quantity": " ".join(data["quantities"])}
    units = {unit: words for units in data["units"].values() for unit, words in units.items()}
    tables = {"unit": units, "measure": data["measures"], "activity": data["activities"]}
    for name, entries in (tables | {"spending": data["spending"], "income": data["income"]}).items():
        listed = {f"{name}:{key}": re.sub(r"@\w+|\|", "", words) for key, words in entries.items()}
        found |= listed | {name: " ".join(listed.values())}
    return found


@cache
def tagger() -> Tagger:
    return Tagger(classes())


def named(word: TaggedWord, table_name: str) -> str | None:
    """The entry of a table, such as `unit`, that the word belongs to."""
    prefix = f"{table_name}:"
    return min((name.removeprefix(prefix) for name in word.classes if name.startswith(prefix)), default=None)


@cache
def dimension_of(unit: str | None) -> str | None:
    listed = (name for name, units in words_table()["units"].items() if unit in units)
    return next(listed, "money" if unit and re.fullmatch("[A-Z]{3}", unit) else None)


def unit_named(text: str) -> str | None:
    """GBP for £ or "quid", kg for 公斤. Any three capitals are a currency."""
    words = tagger().words(text)
    listed = named(words[0], "unit") if len(words) == 1 else None
    return listed or (text.strip() if re.fullmatch("[A-Z]{3}", text.strip()) else None)


def quantities(words: list[TaggedWord]) -> list[Quantity]:
    """Every number. The encoder says which of them count."""
    found, at = [], 0
    while at < len(words):
        quantity = _quantity(words, at)
        if quantity:
            found.append(quantity)
        at = quantity.last + 1 if quantity else at + 1
    return found


def _at(words: list[TaggedWord], at: int) -> TaggedWord:
    return words[at] if 0 <= at < len(words) else _END


def _quantity(words: list[TaggedWord], at: int) -> Quantity | None:
    word = words[at]
    if word.is_a("quantity"):
        value, unit = words_table()["quantities"][word.text.replace(" ", "_")].split()
        return Quantity(Decimal(value), unit, at, at, "words")
    if clock := _CLOCK.fullmatch(word.text):
        seconds = sum(
            int(part or 0) * size for part, size in zip(clock.groups(), SECONDS.values(), strict=True)
        )
        return Quantity(Decimal(seconds), "s", at, at, "clock")
    currency = (
        named(word, "unit") if word.is_a("unit") and not word.text.endswith(("元", "块", "刀")) else None
    )
    if dimension_of(currency) == "money":
        found = _number(words, at + 1)
        return found and replace(found, unit=_currency_after(words, found) or currency, first=at, written="")
    return _with_unit(words, found) if (found := _number(words, at)) else None


def _currency_after(words: list[TaggedWord], found: Quantity) -> str | None:
    """ "$20 CAD"."""
    unit = named(after := _at(words, found.last + 1), "unit")
    return unit if dimension_of(unit) == "money" and after.text.isalpha() else None


def _figure(text: str) -> Decimal | None:
    if _WITH_POINTS.fullmatch(text):
        return Decimal(text.replace(".", ""))
    if _FIGURE.fullmatch(text):
        return Decimal(text.replace(",", ""))
    return Decimal(text.replace(".", "").replace(",", ".")) if _WITH_A_COMMA.fullmatch(text) else None


def _number(words: list[TaggedWord], first: int) -> Quantity | None:
    numerals, multipliers = words_table()["numerals"], words_table()["multipliers"]
    total, current, scale, at = Decimal(0), None, 1, first
    if _at(words, at).text == "a" and _at(words, at + 1).text in ("hundred", "thousand", "grand"):
        current, at = Decimal(1), at + 1
    while (word := _at(words, at)) is not _END and at - first < 16:
        is_joined = at > first and word.start == words[at - 1].end
        value = _figure(word.text) if word.text[0].isdigit() else numerals.get(word.text)
        if word.text == "w" and _at(words, at + 1).text[:1].isalpha() and words[at + 1].text.isascii():
            break  # In "28 w tip" it is "with", and not 万.
        if word.text in multipliers and (current is not None or total or word.text == "十"):
            scale = multipliers[word.text]
            whole = total + (current or 0)
            total, current = (
                (whole * scale if scale > total and whole else total + (current or 1) * scale),
                None,
            )
        elif value is not None and (at == first or is_joined or word.text.isalpha()):
            if current and not (
                word.text.isascii() and word.text.isalpha() and current % 10 == 0 < value < 10
            ):
                break
            current, scale = (current or 0) + Decimal(value), scale if value else 1
        elif not (word.text in ("and", "-") and at > first and _at(words, at + 1).text in numerals):
            break
        at += 1
    if at == first:
        return None
    last = words[at - 1]
    is_short = (
        current is not None
        and current < 10
        and scale > 10
        and not (last.text.isascii() and last.text.isalpha())
    )
    total += (current or 0) * (scale // 10 if is_short else 1)  # 两千三 is 2300.
    if _at(words, at).text in ("点", "point"):
        decimals = [*takewhile(lambda word: numerals.get(word.text, 10) < 10, words[at + 1 : at + 3])]
        total += sum(Decimal(numerals[each.text]) / 10**place for place, each in enumerate(decimals, 1))
        at += len(decimals) + bool(decimals)
    how = "k" if last.text == "k" else "" if words[first].text[0].isdigit() else "words"
    return Quantity(total.quantize(1) if scale > 1 and total % 1 == 0 else total, None, first, at - 1, how)


def _with_unit(words: list[TaggedWord], found: Quantity) -> Quantity:
    at = found.last + 1 + (_at(words, found.last + 1).text in ("多", "来", "-"))
    word, value = _at(words, at), found.value
    if word.text == "个" and _at(words, at + 1).text == "半小时":
        return replace(found, value=value + Decimal("0.5"), unit="h", last=at + 1)
    if word.text in _SMALL_CHANGE:
        return replace(
            found, value=value / _SMALL_CHANGE[word.text][1], unit=_SMALL_CHANGE[word.text][0], last=at
        )
    unit = "st" if word.text == "st" and 6 < value < 31 and value != 21 else named(word, "unit")
    if unit is None or (
        not word.text.isalpha() and _at(words, at + 1).start == word.end and _number(words, at + 1)
    ):
        return found
    found = replace(found, unit=unit, last=at, written="words" if found.written == "words" else "")
    digits = "".join(str(words_table()["numerals"].get(w.text, w.text)) for w in _digits_after(words, at))
    if word.text in ("块", "元", "米") and 0 < len(digits) < 3 and value % 1 == 0:
        at += len(_digits_after(words, at))
        if not _at(words, at + 1).is_a("unit", "no_unit"):
            at += _at(words, at + 1).text in ("毛", "角")
            return replace(found, value=value + Decimal(f"0.{digits}"), last=at)
    is_dictated = found.written == "words" and word.text.isascii() and found.dimension == "money"
    if is_dictated and (cents := _number(words, at + 1)) and 10 <= cents.value < 100:  # Six euro forty
        is_a_count = _at(words, cents.last + 1).is_a("unit", "no_unit")
        return found if is_a_count else replace(found, value=value + cents.value / 100, last=cents.last)
    return _with_smaller(words, found)


def _digits_after(words: list[TaggedWord], at: int) -> list[TaggedWord]:
    found: list[TaggedWord] = []
    for word in words[at + 1 : at + 4]:
        is_a_digit = word.text.isdecimal() or (
            word.text in words_table()["numerals"] and not word.text.isascii()
        )
        if not is_a_digit or word.start != (found or [words[at]])[-1].end:
            break
        found.append(word)
    return found


def _with_smaller(words: list[TaggedWord], found: Quantity) -> Quantity:
    smaller, size = _SMALLER.get(found.unit or "", ("", 0))
    rest = _number(words, found.last + 1) if size else None
    if rest is None or rest.value >= size:
        return found
    after = _at(words, rest.last + 1)
    has_unit = named(after, "unit") == smaller or (smaller == "min" and after.text in ("m", "分"))
    if not has_unit and after.is_a("unit", "no_unit"):
        return found
    whole = replace(found, value=found.value * size + rest.value, unit=smaller, last=rest.last + has_unit)
    return _with_smaller(words, whole)
