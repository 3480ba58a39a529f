"""The labelled messages: their split by lot, and the variations that training sees."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from assistant.core.resources import table
from assistant.core.text import has_han
from assistant.understand.labelled import Span
from assistant.understand.labels import AMOUNTS, OPERATIONS, PEOPLE
from training.notation import Example, Part, read_lot

FOLDER = Path(__file__).with_name("messages")
_TUNING = ("05", "11", "17")
"""Thresholds are fitted on the lots with these numbers. Those of the letter z are the test split."""
_JOINTS = {
    False: ("", "", "and ", "also ", "oh and ", "btw "),
    True: ("", "", "还有", "对了", "另外", "然后"),
}
_PAUSES = {False: (" ", " ", ", ", ". "), True: ("", " ", " ", "，", "。")}
_MONEY = tuple(tag for tag in AMOUNTS if tag not in ("measured", "counted"))
_OF_LISTS = ("list_add", "list_remove", "done")
_STANDS_ALONE = ("yes", "no", "more", "undo", "chat", "other", "correct")


@dataclass(frozen=True)
class Written:
    """A message as the encoder meets it, with where each request and each span lies in it."""

    text: str
    after: str
    parts: tuple[Part, ...]
    starts: list[int]
    spans: list[Span]
    marks_people: bool
    marks_spans: bool


def lots(split: str) -> dict[str, list[Example]]:
    def split_of(name: str) -> str:
        return "test" if name[3] == "z" else "tuning" if name.endswith(_TUNING) else "train"

    return {
        path.stem: read_lot(path) for path in sorted(FOLDER.glob("*.txt")) if split_of(path.stem) == split
    }


def written(example: Example, pause: str = " ") -> Written:
    text, starts, spans = "", [], []
    for part in example.parts:
        text += (pause if text[-1].isalnum() else " " * (not has_han(text))) if text else ""
        starts.append(len(text))
        for tag, words in part.pieces:
            spans += [Span(tag, len(text), len(text) + len(words), words)] if tag else []
            text += words
    return Written(
        text, example.after, example.parts, starts, spans, example.marks_people, example.marks_spans
    )


class Variations:
    """Swaps span values between examples, joins examples into run-ons, and adds the faults of typing."""

    def __init__(self, examples: list[Example], seed: int) -> None:
        self._chance = random.Random(seed)
        self._values: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
        self._singles: dict[bool, list[Part]] = defaultdict(list)
        self._operations = [
            *(example.parts[-1].operation for example in examples if example.marks_spans),
            *OPERATIONS,
        ]
        for example in examples:
            for part in example.parts:
                for tag, words in part.pieces:
                    self._values[_kind(part, tag)].append(words)
            if self._can_join(example) and example.marks_people:
                self._singles[has_han(example.parts[0].text)].append(example.parts[0])
        self._list_changes = {
            is_chinese: [part for part in parts if part.operation in _OF_LISTS]
            for is_chinese, parts in self._singles.items()
        }

    def of(self, example: Example) -> Written:
        chance, parts = self._chance, example.parts
        is_chinese = has_han(parts[0].text)
        # A list is often changed both ways at once.
        is_of_a_list = parts[0].operation in _OF_LISTS and chance.random() < 0.15
        if self._can_join(example) and (is_of_a_list or chance.random() < 0.06):
            second = chance.choice((self._list_changes if is_of_a_list else self._singles)[is_chinese])
            if second.operation != parts[0].operation and second.operation != "fact":
                parts += (replace(second, pieces=(("", chance.choice(_JOINTS[is_chinese])), *second.pieces)),)
        style = chance.random()
        parts = tuple(self._retyped(self._swapped(part), style) for part in parts)
        # Any message may follow any other, so the turn before must not count where the words suffice.
        after = example.after or (chance.choice(self._operations) if chance.random() < 0.5 else "")
        return written(replace(example, parts=parts, after=after), chance.choice(_PAUSES[is_chinese]))

    @staticmethod
    def _can_join(example: Example) -> bool:
        first = example.parts[0]
        return example.marks_spans and not (
            example.after or example.parts[1:] or first.operation in _STANDS_ALONE or first.text[40:]
        )

    def _swapped(self, part: Part) -> Part:
        def value(tag: str, words: str) -> str:
            share = 0.5 if tag in (*PEOPLE, "party") else 0.15 if tag in ("ref", "new", "topic") else 0.25
            if tag in ("name", "party") and has_han(words) and self._chance.random() < 0.25:
                return self._chinese_name()
            if tag in _MONEY and self._chance.random() < 0.7:
                return self._other_sum(words, self._values[_kind(part, tag)])
            is_swapped = tag and tag not in _MONEY and self._chance.random() < share
            return self._chance.choice(self._values[_kind(part, tag)]) if is_swapped else words

        return replace(part, pieces=tuple((tag, value(tag, words)) for tag, words in part.pieces))

    def _other_sum(self, words: str, sums: list[str]) -> str:
        """Or the parser learns which way money went from its digits, and not from the words around them."""
        words = self._chance.choice(sums) if self._chance.random() < 0.4 else words
        return re.sub("[1-9]", lambda _: self._chance.choice("123456789"), words)

    def _chinese_name(self) -> str:
        """With any surname. The lots hold few, and many of the others are also common words."""
        given = (
            self._chance.choice(self._values["name", "", True])[-1] for _ in range(self._chance.randint(1, 2))
        )
        return self._chance.choice("".join(table("data/names.toml")["zh"]["surnames"].split())) + "".join(
            given
        )

    def _retyped(self, part: Part, style: float) -> Part:
        pieces = list(part.pieces)
        if style < 0.2:  # Dictated.
            pause = "" if has_han(part.text) else " "
            pieces = [
                (
                    tag,
                    words.lower()
                    if tag
                    else re.sub(r"[,.!?，。！？、](?: |$)|[，。！？]", pause, words.lower()),
                )
                for tag, words in pieces
            ]
        elif style < 0.4 and part.text[-1].isalnum():  # Written with care.
            pieces[0] = (pieces[0][0], pieces[0][1][:1].upper() + pieces[0][1][1:])
            asks = part.operation in ("recall", "ask_total", "ask_time", "agenda", "weather", "list_show")
            pieces.append(("", self._chance.choice(["", ".?。？"[2 * has_han(part.text) + asks]])))
        elif style > 0.85:  # Typed in haste.
            pieces = [(tag, re.sub(r"[a-z]{5,}", self._mistyped, words)) for tag, words in pieces]
        retyped = replace(part, pieces=tuple(pieces))
        return retyped if retyped.text.strip() else part

    def _mistyped(self, match: re.Match[str]) -> str:
        """Now and then a letter is left out, or swapped with the next."""
        word, at = match[0], self._chance.randrange(1, len(match[0]) - 1)
        slips = (word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :])
        return self._chance.choice([word] * 5 + [*slips])


def _kind(part: Part, tag: str) -> tuple[str, str, bool]:
    """Values of one kind can stand in for each other. A task is no grocery, and a wage is not spent."""
    if tag in _MONEY and tag != "price":  # A price may hold its rate, as "£30 an hour" does.
        return "money", "", has_han(part.text)
    flows = sorted({each for each, _ in part.pieces if each in AMOUNTS})
    setting = "" if tag in PEOPLE else " ".join([part.operation, *part.flags[:1], *flows[:1]])
    return tag, setting, has_han(part.text)
