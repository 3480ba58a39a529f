"""Finds places in sentences, with no network: those named, the one travelled to, the one asked about."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from assistant.core.resources import table
from assistant.core.text import HAN, simplified
from assistant.remote.weather.gazetteer import ListedName, look_up

_WORD = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ]+(?:(?:-|['’](?!s\b))[A-Za-zÀ-ɏḀ-ỿ]+)*")
_HAN_RUN = re.compile(f"[{HAN}]+")
_LONGEST_HAN_NAME = 8
_MOST_WORDS = 4
# Cues are sought only this near a name, so time grows with the text and no faster.
_NEAR = 60


@cache
def _pattern(name: str) -> re.Pattern[str]:
    """A pattern from `data/place_cues.toml`, where `<name>` stands for another."""
    source = re.sub(r"<(\w+)>", lambda part: _pattern(part[1]).pattern, table("data/place_cues.toml")[name])
    return re.compile(f"(?:{source}\n)", re.IGNORECASE | re.VERBOSE)


@dataclass(frozen=True)
class _PlaceMention:
    """A stretch of text that may name a place."""

    text: str
    start: int
    end: int
    listing: ListedName | None = None

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def name(self) -> str:
        return self.listing.name if self.listing else self.written

    @property
    def mark(self) -> str:
        return self.listing.mark if self.listing else ""

    @property
    def is_area(self) -> bool:
        return self.listing is not None and self.listing.entry.holds_cities

    def follows(self, cue: str) -> bool:
        return _pattern(cue).search(self.text, max(0, self.start - _NEAR), self.start) is not None

    def precedes(self, cue: str) -> bool:
        return _pattern(cue).match(self.text, self.end, self.end + _NEAR) is not None

    @property
    def is_goal(self) -> bool:
        return self.follows("goal_before") or self.precedes("goal_after")

    @property
    def is_origin(self) -> bool:
        return self.follows("origin_before") or self.precedes("origin_after")


def find_places(text: str) -> list[str]:
    """The listed cities that the text names, in order."""
    return list(dict.fromkeys(_full_name(each) for each in _listed(_tidy(text)) if not each.is_area))


def destination(text: str) -> str | None:
    """The place that a trip goes to. With no wording of travel, it is the first city named."""
    text = _tidy(text)
    listed = [each for each in _listed(text) if not each.is_origin]
    goals = [each for each in listed if each.is_goal]
    candidates = (
        [each for each in goals if not each.is_area]
        or _unlisted(text, "unlisted_goal")
        or [each for each in listed if not each.is_area]
        or goals
    )
    return _full_name(candidates[0]) if candidates else None


def asked_place(question: str) -> str | None:
    """The place that a question about the weather names, listed or not."""
    text = _tidy(question)
    listed = sorted(_listed(text), key=lambda each: (each.is_origin, each.is_area, not each.is_goal))
    # With the words of the question blanked out, what stands where a place would stand is one.
    rest = _pattern("asking_words").sub(lambda word: "_" * len(word[0]), text)
    candidates = (
        [each for each in listed if not each.is_area]
        or _unlisted(text, "unlisted_goal")
        or _unlisted(text, "unlisted_subject")
        or _unlisted(text, "unlisted_asked", rest)
        or listed
    )
    return _full_name(candidates[0]) if candidates else None


def _tidy(text: str) -> str:
    return re.sub(r"[^\S\n]+", " ", simplified(unicodedata.normalize("NFKC", text))).strip()


def _listed(text: str) -> list[_PlaceMention]:
    places: list[_PlaceMention] = []
    for mention in sorted([*_english_names(text), *_chinese_names(text)], key=lambda each: each.start):
        if _is_place(mention, places[-1] if places else None):
            places.append(mention)
    return places


def _english_names(text: str) -> Iterator[_PlaceMention]:
    words, taken = list(_WORD.finditer(text)), 0
    for at, word in enumerate(words):
        for last in reversed(words[at : at + _MOST_WORDS] if word.start() >= taken else []):
            if listing := look_up(text[word.start() : last.end()]):
                yield _PlaceMention(text, word.start(), taken := last.end(), listing)
                break


def _chinese_names(text: str) -> Iterator[_PlaceMention]:
    for run in _HAN_RUN.finditer(text):
        for start in range(*run.span()):
            for end in range(min(start + _LONGEST_HAN_NAME, run.end()), start + 1, -1):
                if listing := look_up(text[start:end]):
                    yield _PlaceMention(text, start, end, listing)
                    break


def _is_place(mention: _PlaceMention, previous: _PlaceMention | None) -> bool:
    if previous and mention.start < previous.end:
        return False
    if mention.follows("other_before") or mention.precedes("other_after"):
        return False
    if mention.start == 0 and mention.precedes("nothing_after"):
        return True
    in_list = bool(previous and _pattern("joiner").fullmatch(mention.text, previous.end, mention.start))
    judge = _is_chinese_place if _HAN_RUN.match(mention.written) else _is_english_place
    return judge(mention, in_list)


def _is_chinese_place(mention: _PlaceMention, in_list: bool) -> bool:
    led = in_list or mention.follows("goal_before") or mention.follows("place_before")
    closed = mention.precedes("boundary")
    if mention.precedes("place_after") or (led and closed):
        return True
    if mention.mark:
        return mention.mark == "?" and mention.precedes("goal_after")
    # Two characters can be the end of one word and the start of the next: 东西安排, 完成都.
    return len(mention.written) > 2 or led or closed or mention.follows("opening_before")


def _is_english_place(mention: _PlaceMention, in_list: bool) -> bool:
    if not mention.mark:
        return True
    if mention.written.islower():
        if mention.mark == "?" and mention.precedes("place_after"):
            return True
        led = mention.follows("weather_before") or mention.follows("ticket_before")
        return mention.precedes("boundary") and (led or (mention.mark == "?" and mention.is_goal))
    if mention.precedes("longer_name"):
        return False
    # A capital at the start says nothing about an ordinary word: Nice weather today.
    if mention.precedes("place_after") and (mention.start or mention.mark == "?"):
        return True
    placed = in_list or mention.is_goal or mention.follows("place_before")
    return placed and not mention.precedes("possessive")


def _unlisted(text: str, frame: str, searched: str | None = None) -> list[_PlaceMention]:
    """Names that only their position marks as places."""
    mentions = []
    for match in _pattern(frame).finditer(searched or text):
        start, end = match.span(match.lastindex or 0)
        mention = _PlaceMention(text, start, end, look_up(text[start:end]))
        if not (_pattern("no_place").search(mention.written) or mention.precedes("possessive")):
            mentions.append(mention)
    return mentions


def _full_name(mention: _PlaceMention) -> str:
    """The name, with the area that the text puts it in if that is not the table's: Paris, Texas."""
    match = _pattern("qualifier").match(mention.text, mention.end, mention.end + _NEAR)
    words = match[1].split() if match else []
    for qualifier in (" ".join(words[:count]) for count in range(len(words), 0, -1)):
        area = look_up(qualifier)
        is_area = area and area.entry.holds_cities and not (area.mark and qualifier.islower())
        if not (is_area or _pattern("state_code").fullmatch(qualifier)):
            continue
        if not (area and mention.listing and area.entry.area == mention.listing.entry.country):
            return f"{mention.name}, {qualifier}"
    return mention.name
