"""Finds the pieces of dates in a text, by the rules in `data/dates*.toml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, cast
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from assistant.core.resources import table
from assistant.understand.dates.numbers import number
from assistant.understand.dates.slots import Amount, Slots

_REACH = 60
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
        if slot == "offset":
            return text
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


def scan(text: str, grammars: list[Grammar]) -> Iterator[Piece]:
    """The pieces in a folded text, from left to right, the longest winning at each place."""
    rules = [
        (grammars[0], rule) for rule in _triggered(grammars[0], table("data/dates.toml")["groups"], text)
    ]
    for grammar in grammars:
        for rule in _triggered(grammar, grammar.groups, text):
            whole_words = (
                {"match": rf"\b(?:{rule['match']})(?!\w(?<=\w\w))"} if grammar.language == "en" else {}
            )
            rules.append((grammar, rule | whole_words))
    waiting = [
        (grammar, rule, piece) for grammar, rule in rules if (piece := grammar.next_piece(rule, text, 0))
    ]
    while waiting:
        best = min((piece for _, _, piece in waiting), key=lambda piece: (piece.start, -piece.end))
        end = best.end
        if best.slots:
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
