"""What a short text says: its words, the concepts it holds, and whom it is about."""

import re
from bisect import bisect
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import groupby, pairwise

from assistant.core.text import has_han
from assistant.understand.vocabulary import Word, group, lexicon, pattern, plain, rules

_POSSESSIVE = re.compile(r"'s? |[的家]\w")


class Sentence:
    def __init__(self, text: str) -> None:
        cased = plain(text)
        self.all_words = lexicon().words(cased)
        self.text = "".join(character.lower()[0] for character in cased)
        self.words = [word for word in self.all_words if word.role in ("light", "content")]

    @cached_property
    def shapes(self) -> frozenset[str]:
        """The concepts that show in its look: an @ makes an email address."""
        undated = pattern("date").sub("~", self.text)
        shown = {
            name for name, shape in _shapes() if shape.search(self.text if name in _OF_TIME else undated)
        }
        return frozenset(shown | ({"person"} if any(word.is_name for word in self.words) else set()))

    @cached_property
    def concepts(self) -> frozenset[str]:
        return self.shapes.union(*(word.implies for word in self.words))

    @cached_property
    def people(self) -> list[Word]:
        return [word for word in self.words if is_somebody(word)]

    @cached_property
    def owner(self) -> list[Word]:
        """The words for whoever it is about, as in "my sister Anna". None stand for the user."""
        leading = (word for word in self.words if word.role == "content" and not self._is_a_date(word))
        subject = next(leading, None)
        opens_with_me = subject and any(
            word.role == "me"
            and word.text not in ("my", "our")
            and word.end < subject.start - (word.text == "我的")
            for word in self.all_words
        )
        owners = [word for word in self.people if self._possesses(word)]
        if subject and subject in self.people and "professional" not in subject.implies and not opens_with_me:
            involves_me = any(
                word.role == "me" and word.start > subject.start and "relative" not in following.implies
                for word, following in pairwise([*self.all_words, self.all_words[-1]])
            )
            is_a_being = not (subject.is_name and subject.text.isascii()) or self.concepts & group("personal")
            is_company = pattern("with_before").search(self.text, 0, subject.start)
            reports = pattern("reporting").search(self.text, subject.end, subject.end + 16)
            if is_a_being and not (involves_me or is_company or reports):
                owners.insert(0, subject)
        last = owners[-1:]
        for first, second in pairwise(self.people):
            if (
                last
                and second.start - first.end <= 1
                and self.text[first.end] != "的"
                and last[0] in (first, second)
            ):
                # In 我妹妹男朋友 the second is another person, and in "my sister Anna" the same.
                return [first, second] if first.is_name or second.is_name else [second]
        return last

    def _possesses(self, word: Word) -> bool:
        return _POSSESSIVE.match(self.text, word.end) is not None

    def _is_a_date(self, word: Word) -> bool:
        return word.text.isdigit() or pattern("calendar").fullmatch(word.text) is not None

    def covers(self, word: Word) -> float:
        """How far it holds the word, or its meaning: from 0 to 1."""
        best = max((likeness(word, mine) for mine in self.words), default=0.0)
        if word.senses & self.shapes:
            best = max(best, 0.9)
        if best < 1 and has_han(word.text) and not (word.senses and is_somebody(word)):
            best = max(best, self._share_of_characters(word))
        return best

    def _share_of_characters(self, word: Word) -> float:
        text = word.text
        if text in self.text:
            return 1.0 if len(text) > 1 or not word.senses else 0.5
        if word.is_name:
            return 0.0
        paired = {
            at + step for at in range(len(text) - 1) if text[at : at + 2] in self.text for step in (0, 1)
        }
        lone = 0.3 if word.senses else 0.7
        return sum(1 if at in paired else lone * (text[at] in self.text) for at in range(len(text))) / len(
            text
        )

    def clauses(self) -> list[list[Word]]:
        ends = [found.start() for found in pattern("clause_break").finditer(self.text)]
        return [list(words) for _, words in groupby(self.all_words, lambda word: bisect(ends, word.start))]

    def compounds(self) -> Iterator[tuple[Word, Word]]:
        """Each word that narrows the next, and that next: "gym password", 手机壳."""
        for first, second in pairwise(self.words):
            if (
                self.text[first.end : second.start] in ("", " ", "-", "'s ", "的")
                and is_thing(first)
                and is_thing(second)
            ):
                yield first, second


_OF_TIME = ("time", "duration", "frequency")


@cache
def _shapes() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(source, re.ASCII)) for name, source in rules()["shapes"].items()]


def is_somebody(word: Word) -> bool:
    return word.is_name or "person" in word.implies - word.senses


def is_thing(word: Word) -> bool:
    is_a_kind_of_answer = bool(word.senses & rules()["wanted"].keys())
    return word.role == "content" and not (word.is_action or is_a_kind_of_answer or word.text[0].isdigit())


def weight(word: Word) -> float:
    """How much of a text's point the word carries."""
    if word.role == "light":
        return 0.15
    if word.is_action or is_somebody(word):
        return 0.6
    if has_han(word.text) and not word.senses and not word.is_name:
        return min(len(word.text) * 0.45, 1.5)
    return 1.0


def likeness(sought: Word, found: Word) -> float:
    """How well the word found serves for the one sought. A cat serves for a pet better than the reverse."""
    if sought.senses and found.senses and ("person" in sought.implies) != ("person" in found.implies):
        return 0.95 * bool(sought.senses & found.implies)  # An accountant is no account, whatever the stem.
    if sought.stem == found.stem:
        return 1.0
    if sought.senses & found.implies:
        return 0.95
    if found.senses & sought.implies - rules()["wanted"].keys():
        return 0.6
    if sought.is_name and found.is_name and has_han(sought.text):
        return 0.9 if _surname(sought) == _surname(found) and _is_short_form(sought, found) else 0.0
    if (
        min(len(sought.text), len(found.text)) > 4
        and sought.text.isalpha()
        and not (sought.senses and found.senses)
    ):
        if sought.text[0] == found.text[0] and SequenceMatcher(None, sought.text, found.text).ratio() > 0.8:
            return 0.9
        # A mower and a lawnmower; a surgeon and surgery.
        shorter, longer = sorted((sought.text, found.text), key=len)
        if longer.endswith(shorter) or longer.startswith(shorter[: max(4, len(shorter) - 2)]):
            return 0.7
    return 0.0


def _surname(name: Word) -> str:
    return name.text.lstrip("老小")[:1]


def _is_short_form(*names: Word) -> bool:
    """王 of 王医生 may be 王建国, but 老王 is not 小王."""
    return any(len(name.text) == 1 for name in names)


def are_rivals(first: Word, second: Word) -> bool:
    """Whether they are different members of one group, like a gym and an office, or opposites."""
    if likeness(first, second) or likeness(second, first):
        return False
    opposed = any(
        first.senses & set(pair) and second.senses & set(pair) for pair in rules()["concepts"]["opposites"]
    )
    return opposed or bool(
        (first.implies - first.senses) & (second.implies - second.senses) & group("rivals")
    )
