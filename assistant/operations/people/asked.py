"""What a question wants to know of somebody, who is written `@` in it."""

import re
from functools import cached_property
from itertools import pairwise

from assistant.understand import templates
from assistant.understand.reader.relations import details
from assistant.understand.sentence import Sentence
from assistant.understand.vocabulary import Word, rules

_CLAUSES = re.compile("[,;，；。?？]")
_AND = re.compile(r" *(?:,|,? ?and|&|or|和|跟|与|、|还有|以及) *(?:his|her|their)? *")


def cues_in(text: str) -> list[tuple[templates.Found, str]]:
    """The words that ask for a detail, each with its name."""
    cues = [
        (found, name)
        for name in details()
        if (found := templates.find(f"people.asks_{name.replace(' ', '_')}", text))
    ]
    # The longer cue is the narrower: "work number" against "work".
    return [(found, name) for found, name in cues if not any(_holds(other, found) for other, _ in cues)]


def parts_of(question: str) -> "list[Asked]":
    """ "@'s number and email" asks two things."""
    cues = sorted((found for found, _ in cues_in(question)), key=lambda found: found.start)
    if not cues[1:] or not all(_AND.fullmatch(question, a.end, b.start) for a, b in pairwise(cues)):
        return [Asked(question)]
    return [Asked(f"{question[: cues[0].start]}{cue.text}{question[cues[-1].end :]}") for cue in cues]


class Asked:
    """What a question wants, once the person is taken out."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.looks_back = templates.find("people.formerly", text) is not None
        cues = sorted(
            cues_in(text), key=lambda cue: cue[1] != "allergy"
        )  # "Which medicine is @ allergic to?"
        self.detail = cues[0][1] if cues else None
        self._cues = [found for found, _ in cues]
        asks_who = templates.find("people.asks_a_name", text)
        is_plain = templates.says("people.who", text.strip(", ")) or templates.says("people.related", text)
        self.wants_a_name = bool(is_plain or (asks_who and not cues and not self.words(text)))
        self.is_yes_or_no = templates.find("people.yes_or_no", text) is not None

    def words(self, text: str) -> list[Word]:
        kinds = rules()["wanted"].keys()
        return [word for word in Sentence(text).words if word.role == "content" and not word.senses & kinds]

    @cached_property
    def wanted(self) -> list[frozenset[str]]:
        kinds = rules()["wanted"].keys()
        return [frozenset(word.senses & kinds) for word in Sentence(self.text).words if word.senses & kinds]

    @cached_property
    def readings(self) -> list[tuple[list[Word], list[Word]]]:
        """The words for the detail and the other words: of the whole, and of the clause that asks."""
        rest = self.text
        for cue in self._cues if self.detail == "allergy" else self._cues[:1]:
            rest = f"{rest[: cue.start]}{'~' * (cue.end - cue.start)}{rest[cue.end :]}"
        cue_words = self.words(self._cues[0].text) if self._cues else []
        parts = [part for part in _CLAUSES.split(rest) if "~" in part] or _CLAUSES.split(
            rest.strip(" ?？。")
        )[-1:]
        if self.detail and details()[self.detail].get(
            "personal"
        ):  # In "the form wants @ allergy", nothing else counts.
            parts += [
                part[part.index("@") :]
                for part in parts
                if re.search("@(?:'?s)? ~+\\W*$", part)
                and "~" in part
                and not re.search(r"\b(for|on|at|to) @", part)
            ]
        return [(cue_words, self.words(part)) for part in dict.fromkeys([rest, *parts])]


def _holds(outer: templates.Found, inner: templates.Found) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and len(outer.text) > len(inner.text)
