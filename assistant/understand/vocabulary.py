"""Cuts text into words and says what each means, by `data/concepts.toml` and `data/answering.toml`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any, Literal

from assistant.core.resources import table
from assistant.core.text import HAN, has_han, simplified
from assistant.understand.terms import terms_of

Role = Literal["me", "stop", "light", "content"]

_RUNS = re.compile(f"([{HAN}]+)|[^\\W_{HAN}]+")
_LONGEST_PHRASE = 3  # English words.
_LONGEST_WORD = 5  # Chinese characters.


@dataclass(frozen=True)
class Word:
    """A word, a listed phrase, or a run of Chinese characters that no table lists."""

    text: str
    stem: str
    start: int
    end: int
    role: Role = "content"
    senses: frozenset[str] = frozenset()
    implies: frozenset[str] = frozenset()
    """Its senses, and every broader concept."""
    is_action: bool = False
    is_name: bool = False


def rules() -> dict[str, Any]:
    return table("data/answering.toml")


@cache
def group(name: str) -> frozenset[str]:
    return frozenset(rules()["concepts"][name].split())


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(rules()["patterns"][name], re.ASCII)


def plain(text: str) -> str:
    """The text in one width and script. It keeps its capitals, which tell names."""
    return simplified(unicodedata.normalize("NFKC", text)).replace("’", "'")


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return word if has_han(word) else " ".join(terms_of(part)[0] for part in word.split())


class Lexicon:
    def __init__(self) -> None:
        self._members: dict[str, list[str]] = defaultdict(list)
        self._broader: dict[str, set[str]] = defaultdict(set)
        self._senses: dict[str, set[str]] = defaultdict(set)
        self._stem_senses: dict[str, set[str]] = defaultdict(set)
        for heading, concepts in table("data/concepts.toml").items():
            for concept in concepts.split(","):
                entries, _, kinds = (part.split() for part in concept.partition("|"))
                self._learn(entries, heading)
                for kind in kinds:
                    self._learn(kind.split("/"), entries[0])
        roles: tuple[Role, ...] = ("light", "stop", "me")
        self._roles = {_spaced(word): role for role in roles for word in rules()[role].split()}
        self._light_stems = {_stem(word) for word, role in self._roles.items() if role == "light"}
        self._stem_roles = {_stem(word): role for word, role in self._roles.items() if len(word) > 4}
        names = rules()["patterns"]
        surname, titles = f"[{names['surnames']}]", "|".join(names["titles"].split())
        self._titled = re.compile(
            f"[老小]{surname}|[小阿][{names['given_names']}]|{surname}(?={titles})|([{names['pet_names']}])\\1"
        )
        self._titles = re.compile(titles)
        self._full_name = re.compile(f"{surname}.{{1,2}}")

    def _learn(self, entries: list[str], heading: str) -> None:
        name = entries[0]
        self._broader[name] |= {heading} - {"top", name}
        for entry in entries:
            if entry.startswith(">"):
                self._broader[name].add(entry[1:])
            else:
                self._members[name].append(word := _spaced(entry))
                self._senses[word].add(name)
                self._stem_senses[_stem(word)].add(name)

    @cache  # noqa: B019 (there is one lexicon)
    def implied(self, concept: str) -> frozenset[str]:
        return frozenset({concept}).union(*map(self.implied, self._broader[concept]))

    def terms_like(self, word: Word) -> set[str]:
        """An index term for each other word for it, and for each word for its kinds."""
        sought = word.senses | {rules()["also_sought"].get(sense, sense) for sense in word.senses}
        kinds = [name for name in self._members if sought & self.implied(name)]
        texts = [text for name in kinds for text in self._members[name]]
        return {text[:2] if has_han(text) else max(_stem(text).split(), key=len) for text in texts}

    def respelled(self, word: Word) -> Word:
        """An unlisted word, with the meaning of the listed one that it seems a slip for."""
        if word.senses or word.is_name or len(word.text) < 5 or not word.text.isascii():
            return word
        alike = [known for known in self._senses if known[0] == word.text[0] and len(known) > 4]
        close = get_close_matches(word.text, alike, 1, 0.85)
        return self._word(close[0], word.start, word.end) if close else word

    def words(self, text: str) -> list[Word]:
        """The words of a `plain` text."""
        found: list[Word] = []
        latin: list[re.Match[str]] = []
        for run in _RUNS.finditer(text):
            if run[1]:
                found += [*self._english(latin), *self._chinese(run[1], run.start())]
                latin = []
            else:
                latin.append(run)
        return [*found, *self._english(latin)]

    def _word(self, text: str, start: int, end: int) -> Word:
        stem, role = _stem(text), self._roles.get(text)
        senses = self._senses.get(text) or (None if role == "stop" else self._stem_senses.get(stem)) or ()
        if role is None and text not in self._senses:
            role = "light" if stem in self._light_stems else None if senses else self._stem_roles.get(stem)
        implies = frozenset().union(*map(self.implied, senses))
        acts = ["action" in self._broader[sense] for sense in senses]
        is_action = any(acts or [True]) if text.endswith(("ed", "ing", "ly")) else all(acts or [False])
        return Word(text, stem, start, end, role or "content", frozenset(senses), implies, is_action)

    def _english(self, runs: list[re.Match[str]]) -> Iterator[Word]:
        at = 0
        while at < len(runs):
            for length in range(min(_LONGEST_PHRASE, len(runs) - at), 0, -1):
                text = " ".join(run[0].lower() for run in runs[at : at + length])
                if length == 1 or text in self._roles or _stem(text) in self._stem_senses:
                    break
            word = self._word(text, runs[at].start(), runs[at + length - 1].end())
            yield replace(word, is_name=True) if _looks_like_a_name(word, runs[at].string) else word
            at += length

    def _chinese(self, run: str, offset: int) -> Iterator[Word]:
        for start, end, is_listed in self._pieces(run):
            word = self._word(run[start:end], offset + start, offset + end)
            stands_alone = start == 0 or run[start - 1] in "和跟给找是叫问"
            is_whole_name = stands_alone and self._full_name.fullmatch(word.text)
            is_whole_name = is_whole_name or (start == 0 and pattern("of_a_person").match(run[end:]))
            is_name = not is_listed and (self._titled.match(run, start) or is_whole_name)
            yield replace(word, is_name=True, role="content") if is_name else word

    def _pieces(self, run: str) -> list[tuple[int, int, bool]]:
        """The cut that puts most characters into long listed words. What is left over stays in runs."""
        best: list[tuple[int, int, bool]] = [(0, 0, False)] * (len(run) + 1)  # Worth, end, whether listed.
        for start in reversed(range(len(run))):
            options = [(best[start + 1][0], start + 1, False)]
            for end in range(start + 1, min(start + _LONGEST_WORD, len(run)) + 1):
                if run[start:end] in self._senses or run[start:end] in self._roles:
                    options.append(((end - start) ** 2 + best[end][0], end, True))
            if name := self._titled.match(run, start):
                title = self._titles.match(run, name.end())
                end = title.end() if title and title[0] not in self._senses else name.end()
                end += end == start + 1 and title is not None and len(title[0]) == 1
                options.append(((end - start) ** 2 + 1 + best[end][0], end, False))
            best[start] = max(options)
        pieces: list[tuple[int, int, bool]] = []
        start = 0
        while start < len(run):
            piece = (start, *best[start][1:])
            if pieces and self._are_one_word(run, pieces[-1], piece):
                piece = (pieces.pop()[0], piece[1], False)
            pieces.append(piece)
            start = piece[1]
        return pieces

    def _are_one_word(self, run: str, *pair: tuple[int, int, bool]) -> bool:
        """Unlisted characters run together, and a lone one takes in a slight neighbour: 存折."""
        if any(self._titled.match(run, start) for start, _, _ in pair):
            return False
        listed = [run[start:end] for start, end, is_listed in pair if is_listed]
        is_short = pair[1][1] - pair[0][0] == 2
        return not listed or (is_short and len(listed) == 1 and self._roles.get(listed[0]) == "light")


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def _spaced(entry: str) -> str:
    return re.sub("[_']", " ", entry)


def _looks_like_a_name(word: Word, text: str) -> bool:
    """Whether an English word names someone or something, such as Tom or Netflix."""
    if (
        word.role != "content"
        or word.senses
        or not word.text.isalpha()
        or pattern("calendar").fullmatch(word.text)
    ):
        return False
    after = text[word.end : word.end + 30]
    if after.startswith("'s") or pattern("of_a_person").match(after):
        return True
    if not text[word.start].isupper() or text[word.start : word.end].isupper():
        return False
    opens_a_sentence = text[max(word.start - 3, 0) : word.start].rstrip()[-1:] in ("", ".", "!", "?")
    return not opens_a_sentence or pattern("after_a_name").match(after) is not None
