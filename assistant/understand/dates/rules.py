"""Finds the pieces of dates in a text, by the rules in `data/dates*.toml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import count
from typing import Any, cast
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from assistant.core.resources import table
from assistant.understand.dates.slots import Amount, Slots

_REACH = 60
_CLOSE = 0.8
_REFERENCE = re.compile(r"(?<!\?P)<(?:(\w+)=)?(\w+)>")
_AREAS = ("", "Europe/", "America/", "Asia/", "Australia/", "Africa/", "Pacific/")


@dataclass
class Piece:
    """Part of a date, or a whole one. A piece that is not firm is a date only together with another."""

    slots: Slots
    start: int
    end: int
    firm: bool
    until: Slots | None = None


class Grammar:
    """The rules of one language. Compiling is most of the cost, so a pattern waits until it is needed."""

    def __init__(self, language: str) -> None:
        shared, own = table("data/dates.toml"), table(f"data/dates_{language}.toml")
        self.language = language
        self.tables = own
        self.groups = [
            group
            for kind in ("days", "times")
            for group in table(f"data/dates_{language}_{kind}.toml")["groups"]
        ]
        self.marked_groups = table(f"data/dates_{language}_marked.toml")["groups"]
        self._terms = shared["terms"] | own["terms"]
        self._compiled: dict[str, re.Pattern[str]] = {}

    def pattern(self, source: str) -> re.Pattern[str]:
        if source not in self._compiled:
            self._compiled[source] = re.compile(self._expanded(source, count()), re.ASCII)
        return self._compiled[source]

    def precedes(self, source: str, text: str, position: int) -> re.Match[str] | None:
        """The pattern's match that ends at `position`. It may look ahead from there."""
        lead = max(position - _REACH, 0)
        ahead = text[position : position + _REACH]
        return self.pattern(rf"(?:{source})(?=[\s\S]{{{_REACH}}}\Z)").search(
            text[lead:position] + ahead.ljust(_REACH), 1 if lead else 0
        )

    def follows(self, source: str, text: str, position: int) -> re.Match[str] | None:
        return self.pattern(source).match(text, position)

    def respellings(self, text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        """The stretch and the usual form of each short form, dialect word or slip between two places."""
        marked = table(f"data/dates_{self.language}_marked.toml")
        usual, words = list(marked["spellings"]), text[start:end]
        either = "|".join(f"(?P<_{at}>{forms})" for at, forms in enumerate(marked["spellings"].values()))
        source = rf"(?<![\w'])({either}|[a-z]{{5,}})(?![\w'])" if self.language == "en" else either
        for found in self.pattern(source).finditer(words):
            listed = [usual[int(name[1:])] for name, form in found.groupdict().items() if form]
            close = get_close_matches(found[0], marked["often_misspelt"], 1, _CLOSE)
            # "Mondays" and "monthly" are words of their own.
            slips = [word for word in close if word[0] == found[0][0] and not found[0].startswith(word)]
            for word in (listed or slips)[:1]:
                yield start + found.start(), start + found.end(), word

    def next_piece(self, rule: dict[str, Any], text: str, position: int) -> Piece | None:
        """The first piece that the rule finds from `position` on."""
        pattern = self.pattern(rule["match"])
        while found := pattern.search(text, position):
            start, end = found.span()
            position = start + 1
            if self._is_in_place(rule, text, start, end) and (slots := self._slots(rule, found)) is not None:
                return Piece(slots, start, end, self._is_firm(rule, text, start, end))
        return None

    def _is_in_place(self, rule: dict[str, Any], text: str, start: int, end: int) -> bool:
        return (
            ("only_after" not in rule or bool(self.precedes(rule["only_after"], text, start)))
            and not ("never_after" in rule and self.precedes(rule["never_after"], text, start))
            and not ("never_before" in rule and self.follows(rule["never_before"], text, end))
        )

    def _is_firm(self, rule: dict[str, Any], text: str, start: int, end: int) -> bool:
        if "firm_after" in rule and self.precedes(rule["firm_after"], text, start):
            return True
        if "firm_before" in rule and self.follows(rule["firm_before"], text, end):
            return True
        return not rule.keys() & {"weak", "firm_after", "firm_before"}

    def _expanded(self, source: str, serial: Iterator[int], capture: bool = True) -> str:
        def expand(reference: re.Match[str]) -> str:
            slot, name = reference.groups()
            body = self._terms.get(name) or "|".join(self.tables["words"][name].values())
            opening = f"?P<{slot}__{name}__{next(serial)}>" if slot and capture else "?:"
            return f"({opening}{self._expanded(body, serial, capture and not slot)})"

        return _REFERENCE.sub(expand, re.sub(r"\n +", "", source))

    def _slots(self, rule: dict[str, Any], found: re.Match[str]) -> Slots | None:
        try:
            return cast(Slots, rule.get("set", {}) | self._captured(found))
        except ValueError:
            return None

    def _captured(self, found: re.Match[str]) -> dict[str, Any]:
        groups = ((*group.split("__")[:2], text) for group, text in found.groupdict().items() if text)
        return {slot: self._value(slot, name, text) for slot, name, text in groups}

    def _value(self, slot: str, name: str, text: str) -> Any:
        if name == "nights":
            return {"night": self._captured(next(self.pattern("<nights>").finditer(text)))["count"]}
        if name == "bare_minutes":
            return {"minute": number(text, self.tables["numbers"])}
        if slot in ("shift", "window", "length"):
            return self._amount(text) if name in ("amount", "brief") else {self._word(name, text): 1}
        if name == "weekdays":
            return [self._word("weekday", day) for day in self.pattern("<weekday>").findall(text)]
        if name in self.tables["words"]:
            return self._word(name, text)
        if slot == "zone":
            return _zone_of(text)
        if slot in ("leap", "half", "weekend"):
            return True
        if slot in ("offset", "occasion"):
            return text
        if name == "nths":
            return [number(nth[0], self.tables["numbers"]) for nth in self.pattern("<nth>").finditer(text)]
        value = number(text, self.tables["numbers"], digit_by_digit=slot == "year")
        return [value] if slot == "more_days" else value

    def _word(self, name: str, text: str) -> int | str:
        words: dict[str, str] = self.tables["words"][name]
        meaning = next(meaning for meaning, source in words.items() if self.pattern(source).fullmatch(text))
        return int(meaning) if meaning.lstrip("-").isdigit() else meaning

    def _amount(self, text: str) -> Amount:
        parts = [self._captured(found) for found in self.pattern("<measure>").finditer(text)]
        return {part["unit"]: part.get("count", 0.5) + part.get("half", 0) / 2 for part in parts}


@cache
def grammar_of(language: str) -> Grammar:
    return Grammar(language)


def scan(text: str, grammars: list[Grammar], is_marked: bool = False) -> Iterator[Piece]:
    """The pieces in a folded text, from left to right, the longest winning at each place.

    In a text that is marked as a date, more rules apply: there "half 4" and 二十三 need no other sign.
    """
    rules = [
        (grammars[0], rule) for rule in _triggered(grammars[0], table("data/dates.toml")["groups"], text)
    ]
    for grammar in grammars:
        for rule in _triggered(grammar, grammar.groups + grammar.marked_groups * is_marked, text):
            whole_words = (
                {"match": rf"\b(?:{rule['match']})(?!\w(?<=\w\w))"} if grammar.language == "en" else {}
            )
            rules.append((grammar, rule | whole_words))
    rules.sort(key=lambda pair: "first" not in pair[1])
    waiting = [
        (grammar, rule, piece) for grammar, rule in rules if (piece := grammar.next_piece(rule, text, 0))
    ]
    while waiting:
        best = min((piece for _, _, piece in waiting), key=lambda piece: (piece.start, -piece.end))
        end = best.end
        if best.slots or is_marked:
            yield best
        waiting = [
            (grammar, rule, following)
            for grammar, rule, piece in waiting
            if (following := piece if piece.start >= end else grammar.next_piece(rule, text, end))
        ]


def _triggered(grammar: Grammar, groups: list[dict[str, Any]], text: str) -> list[dict[str, Any]]:
    triggered = (group for group in groups if grammar.pattern(group["trigger"]).search(text))
    return [rule for group in triggered for rule in group["rules"]]


def _zone_of(place: str) -> str:
    for area in _AREAS:
        try:
            return ZoneInfo(area + place.title().replace(" ", "_")).key
        except (ZoneInfoNotFoundError, OSError):
            continue
    raise ValueError(place)


def number(text: str, words: dict[str, dict[str, int]], digit_by_digit: bool = False) -> float:
    """The value of "21st", "twenty-one" or 二十一. Years go `digit_by_digit`: 二〇二六, "twenty ten".

    Raises ValueError for numerals that make no one number, such as 两三 (two or three).
    """
    if figures := re.search(r"[0-9]+(\.5)?", text) if not digit_by_digit or text.isascii() else None:
        return float(figures[0]) if figures[1] else int(figures[0])
    values, multipliers = words["values"] | {str(digit): digit for digit in range(10)}, words["multipliers"]
    names = "|".join(sorted([*values, *multipliers], key=len, reverse=True))
    total, current = 0, 0
    for name in re.findall(names, re.sub(r"\band\b|^a (?=\w)", "", text)):
        if name in multipliers:
            total, current = total + (current or 1) * multipliers[name], 0
        elif not current or (text.isascii() and current % 10 == 0 and 0 < values[name] < 10):
            current += values[name]
        elif digit_by_digit:
            current = current * (100 if text.isascii() else 10) + values[name]
        elif current % 10 == 0:
            current += values[name]
        else:
            raise ValueError(text)
    return total + current
