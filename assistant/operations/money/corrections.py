"""Reads "no, it was 14" or 那笔是收入 as a change to an amount."""

import re
from dataclasses import dataclass, replace

from assistant.core.memory import Memory
from assistant.core.structure import Flow
from assistant.operations.money.subjects import subjects_in
from assistant.understand import templates
from assistant.understand.reader.amounts.parts import is_content
from assistant.understand.reader.amounts.quantities import Quantity, dimension_of, named, quantities, tagger
from assistant.understand.reader.amounts.sentences import NO_AMOUNT, amounts_in
from assistant.understand.reader.tagging import Word, classes_of, written

_REVERSED: dict[Flow, Flow] = {"lent": "borrowed", "borrowed": "lent", "spent": "earned", "earned": "spent"}


@dataclass(frozen=True)
class Correction:
    """The arguments of `update_memory`. A wrong figure is mended in the sentence, which is the record."""

    text: str | None = None
    amount: str | None = None
    flow: Flow | None = None
    topic: str | None = None
    party: str | None = None


class Words:
    """What a correction affirms, and what it denies: "14, not 41"."""

    def __init__(self, text: str) -> None:
        self.text = re.sub(r"#\d+", " ", text)
        for found in reversed(templates.find_all("amounts.apology", self.text)):
            self.text = f"{self.text[: found.start]} {self.text[found.end :]}"
        denial = re.search(
            r"(?i)(?:\bnot\b|wasn'?t|isn'?t|instead of|不是)(.*?)(?=[,，;]|\bit was\b|\bbut\b|是|$)",
            self.text,
        )
        self.denied = denial[1] if denial else ""
        self.text = self.text.replace(denial[0], " ") if denial else self.text
        self.words = tagger().words(self.text)
        self.figures = _figures(self.words)
        self.wrong = _figures(tagger().words(self.denied))
        self.said = text

    def points_at(self, memory: Memory) -> bool:
        """Whether it names the memory's topic or person, or the figure that is wrong."""
        if self.wrong:
            return any(amount.value == self.wrong[0].value for amount in memory.amounts) and (
                not self.subject or self._names(memory)
            )
        return self._names(memory)

    @property
    def subject(self) -> str:
        """What is named before the verb or the figure: the lunch of "the lunch was 14"."""
        ends = (
            at for at, word in enumerate(self.words) if word.text in ("was", "is", "should", "是", "应该")
        )
        end = next(ends, self.figures[0].first if self.figures else len(self.words))
        return _content(self.text, self.words[:end])

    def _names(self, memory: Memory) -> bool:
        terms = [term for subject in subjects_in(self.subject) for term in subject.terms]
        return bool(terms) and all(replace(term, classes=frozenset()).is_in(memory.text) for term in terms)

    def of(self, memory: Memory) -> Correction | None:
        old, classes = memory.amounts[0], classes_of(self.words)
        if templates.find("amounts.reversed", self.said) and old.flow in _REVERSED:
            return Correction(flow=_REVERSED[old.flow])
        is_new = self.figures and all(self.figures[-1].value != amount.value for amount in memory.amounts)
        restated = amounts_in(self.text if self.figures else f"{self.text.rstrip(' .,。')} {old.value}")
        if restated and restated[0].party and (restated[0].flow, restated[0].party) != (old.flow, old.party):
            return Correction(amount=str(restated[0].value), flow=restated[0].flow, party=restated[0].party)
        if is_new:
            return self._refigured(memory)
        if classes & {"earn", "income"} and old.flow != "earned":
            return Correction(flow="earned")
        if "spend" in classes and old.flow != "spent":
            return Correction(flow="spent")
        if templates.find("amounts.no_amount", self.said):
            return Correction(amount=NO_AMOUNT)
        units = [unit for word in self.words if (unit := named(word, "unit")) and unit != old.unit]
        if units and (not old.unit or dimension_of(units[0]) == dimension_of(old.unit)):
            return Correction(amount=f"{old.value} {units[0]}")
        topic = _content(self.text, self.words).replace(self.subject, "", 1).strip()
        is_a_topic = classes & {"spending", "income"} or any(
            w.text in ("for", "on", "under") for w in self.words
        )
        return Correction(topic=topic) if topic and is_a_topic and old.flow in ("spent", "earned") else None

    def _refigured(self, memory: Memory) -> Correction | None:
        new, words = self.figures[-1], tagger().words(memory.text)
        named_ = [a for a in memory.amounts if self.subject and self.subject in (a.topic or "")]
        values = [self.wrong[0].value] if self.wrong else [a.value for a in named_ or memory.amounts]
        places = [
            q
            for q in quantities(words)
            if q.value in values or (q.written == "k" and q.value / 1000 in values)
        ]
        if len(places) != 1:
            return (
                None
                if memory.amounts[1:]
                else Correction(amount=written(self.text, self.words[new.first : new.last + 1]))
            )
        old = words[places[0].first : places[0].last + 1]
        figure = written(self.text, self.words[new.first : new.last + 1])
        if not new.unit and new.written != "k":  # The unit stays as it was written.
            old = [
                word for word in old if not word.is_a("unit") and not (word.text == "k" and new.value < 100)
            ] or old
        return Correction(text=memory.text[: old[0].start] + figure + memory.text[old[-1].end :])


def _figures(words: list[Word]) -> list[Quantity]:
    return [each for each in quantities(words) if each.written != "words" or each.unit or each.value > 9]


def _content(text: str, words: list[Word]) -> str:
    kept = [word for word in words if is_content(word) and not word.text[0].isdigit()]
    return "".join(written(text, [word]) + " " * word.text.isascii() for word in kept).strip().lower()
