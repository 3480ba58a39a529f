"""Scores a memory as the answer to a question, from several signals. The score is in log-odds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

from assistant.core.dates import Period
from assistant.core.memory import Kind, Memory
from assistant.core.resources import table
from assistant.core.text import folded, has_han
from assistant.search import listing
from assistant.understand import templates
from assistant.understand.dates import read_period
from assistant.understand.sentence import Sentence, are_rivals, is_somebody, is_thing, likeness, weight
from assistant.understand.terms import best_start, speakers, terms
from assistant.understand.vocabulary import Word, group, lexicon, pattern, plain, rules

EXCERPT = 600  # Characters of a long text that are read.
SHORT = 12  # Words, in a text that holds none by chance.
COVERED = 0.5
USUAL_RUNNER_UP = 0.3  # A cosine, as are the next two.
LEAST_MARGIN, MOST_MARGIN = -0.15, 0.3
USUAL_LOGIT, LEAST_LEAD, MOST_LEAD = -8.0, -4.0, 6.0  # In the reranker's logits.
VETO = 2.0
_PLACES = {"city", "country"}
FIT = "data/verdict.toml"


def fit() -> dict[str, Any]:
    """The weights, the objections' costs and the thresholds, from `benchmarks/fit_verdict.py`."""
    return table(FIT)


class Question:
    def __init__(self, text: str, now: datetime) -> None:
        self.whole_text, self.text, self.today = text, text[:EXCERPT], now.date()
        reading = read_period(self.text, now)
        self.period = reading.period if reading else None
        self.date_words = self.text[reading.start : reading.end] if reading else ""
        rest = self.text.replace(self.date_words, " , ") if reading else self.text
        cues = templates.find_all("search.whole_set", rest)
        is_for_some = reading and templates.find("search.which_ones", rest)
        self.is_for_a_set = bool(cues or is_for_some or templates.find("search.which_plural", rest))
        self.is_about_the_telling = bool(pattern("everything").search(plain(rest).lower()))
        for cue in (*cues, *templates.find_all("search.telling", rest)):
            rest = rest[: cue.start] + " " * len(cue.text) + rest[cue.end :]
        self.gist = Sentence(rest)
        words = [lexicon().respelled(word) for word in self.gist.words]
        kinds = rules()["wanted"].keys()
        asking = [word for word in words if word.senses & kinds and word.role == "content"]
        self.wanted = [word.senses & kinds for word in asking]
        if pattern("quantity").search(self.gist.text):
            self.wanted = [frozenset({"figure"})]
        self.words = list({word.stem: word for word in words if word not in asking}.values())
        if not any(word.role == "content" for word in self.words):
            self.words += [word for word in asking if word.senses & {"name", "number"}]
        self.has_a_subject = any(word.role == "content" for word in self.words)
        self.is_yearly = any(word.senses & group("yearly") for word in self.words)
        self.is_about_me = pattern("own").search(self.gist.text) is not None

    def asks_for(self, kind: str) -> bool:
        return any(kind in kinds for kinds in self.wanted)

    def day_of(self, memory: Memory) -> date | None:
        """Where the memory stands in an answer in date order. None if it is not of the days asked about."""
        if self.period:
            return (listing.anniversary if self.is_yearly else listing.day_of)(memory, self.period)
        coming = Period(self.today, date.max)
        day = listing.anniversary(memory, coming) if self.is_yearly or memory.repeats else None
        return day or listing.day_of(memory, Period(date.min, date.max))


@dataclass(frozen=True)
class Meaning:
    """What the built-in models make of each memory beside the question, by id."""

    cosines: dict[int, float]
    own: frozenset[int] = frozenset()
    """What the user told, which need stand out only from its own kind."""
    logits: dict[int, float] = field(default_factory=dict)
    """The reranker's, for the few that it has read."""

    @property
    def model(self) -> str:
        return "with_reranker" if self.logits else "with_vectors"

    def margin(self, memory_id: int) -> float:
        """How far it stands out. A small store is taken to hold the usual runner-up as well."""
        ahead = self._ahead(self.cosines, memory_id, USUAL_RUNNER_UP)
        return min(max(ahead, LEAST_MARGIN), MOST_MARGIN)

    def lead(self, memory_id: int) -> float:
        """Likewise by the reranker, whose raw logit says little: a near miss often scores high."""
        if memory_id not in self.logits:
            return LEAST_LEAD
        return min(max(self._ahead(self.logits, memory_id, USUAL_LOGIT), LEAST_LEAD), MOST_LEAD)

    def _ahead(self, values: dict[int, float], memory_id: int, usual: float) -> float:
        rivals = values.keys() & self.own if memory_id in self.own else values.keys()
        return values.get(memory_id, 0) - max([usual, *(values[other] for other in rivals - {memory_id})])


@dataclass(frozen=True)
class Candidate:
    memory: Memory
    text: str
    gist: Sentence

    @classmethod
    def of(cls, memory: Memory, about: str) -> "Candidate":
        text = memory.searched
        if len(text) > EXCERPT:
            start = best_start(text, EXCERPT, dict.fromkeys(terms(about), 1))
            text = text[start : start + EXCERPT]
        speaker = f"{memory.speaker}'s " if _is_a_third_party(memory) else ""
        # "She's coeliac" is about Lena, and "milk" is on the shopping list.
        unnamed = [name for name in memory.about if not _is_spelled_in(text, name)]
        whose = speaker or "".join(f"{name}的" if has_han(name) else f"{name}'s " for name in unnamed[:1])
        text = ", ".join(filter(None, [whose + text, *memory.tags, memory.list]))
        return cls(memory, text, Sentence(text))

    @property
    def is_an_assistants(self) -> bool:
        return (self.memory.speaker or "").lower() in speakers("assistants")


def _is_spelled_in(text: str, name: str) -> bool:
    """张总的女儿 is in 张总爱喝茶，女儿在英国."""
    return all(folded(part) in folded(text) for part in name.split("的"))


def _is_a_third_party(memory: Memory) -> bool:
    return (memory.speaker or "user").lower() not in speakers("user") | speakers("assistants")


def aliases_in(gists: Iterable[Sentence]) -> list[tuple[Word, Word]]:
    """Pairs of words for one person or pet, both ways round, from "my sister Anna" or 女儿叫朵朵."""
    pairs = []
    for gist in gists:
        words = [word for word in gist.words if "name" not in word.senses and word.role == "content"]
        for first, second in pairwise(words):
            between = gist.text[first.end : second.start]
            for kind, name, link in ((first, second, "names"), (second, first, "is_my")):
                is_a_being = kind.implies - kind.senses & {"person", "pet"}
                is_named = name.is_name or pattern("naming").search(between)
                if is_a_being and is_named and pattern(link).fullmatch(between):
                    pairs += [(kind, name), (name, kind)]
    return pairs


class Match:
    """One memory, held against one question."""

    def __init__(self, question: Question, candidate: Candidate, aliases: list[tuple[Word, Word]]) -> None:
        self.question = question
        self.candidate = candidate
        self._aliases = aliases
        self.memory, self.gist = candidate.memory, candidate.gist
        self.forms = {
            word: [word, *(other for one, other in aliases if likeness(word, one) > 0.9)]
            for word in question.words
        }
        self.covered = {word: max(map(self.gist.covers, forms)) for word, forms in self.forms.items()}
        self.missing = [w for w, share in self.covered.items() if share < COVERED and w.role == "content"]

    def of_another(self, memory: Memory) -> "Match":
        return Match(self.question, Candidate.of(memory, self.question.text), self._aliases)

    @cached_property
    def coverage(self) -> float:
        total = sum(map(weight, self.covered)) or 1
        return sum(weight(word) * share for word, share in self.covered.items()) / total

    @property
    def doubt(self) -> float:
        """What speaks against it as one of a set, whose days are tested exactly."""
        # "Birthday present: a kite" is no date.
        is_no_date = self.question.is_yearly and any(self._is_about_another_thing().values())
        return self.cost - _cost(self._is_at_another_time()) + is_no_date

    @property
    def confirms(self) -> bool:
        """Whether one plain clause holds the very words of a yes-or-no question, in their order."""
        question, memory = self.question, self.memory
        if (
            memory.kind not in (Kind.FACT, Kind.EVENT)
            or any(claim.retired for claim in memory.claims)
            or (question.period and not question.day_of(memory))
            or "veto" in self.objections
            or not templates.says("search.yes_or_no", question.text)
            or templates.find("search.qualified", question.gist.text.replace("是不是", "是"))
            or templates.find("search.qualified", self.gist.text)
        ):
            return False
        sought = [word.stem for word in question.gist.all_words if word.role != "stop"]
        for clause in self.gist.clauses():
            told = iter(word.stem for word in clause)
            others = [word for word in clause if is_somebody(word) and not self._is_asked_about(word)]
            if sought and not others and all(stem in told for stem in sought):
                return True
        return False

    @cached_property
    def objections(self) -> dict[str, float]:
        """What speaks against it, and how much of each."""
        found = {
            **self._lacks_the_kind_wanted(),
            **dict.fromkeys(filter(None, [self._is_anothers()]), 1.0),
            **self._is_about_another_thing(),
            "shares_only_a_person": self._shares_only_a_person(),
            "other_way_round": self._is_the_other_way_round(),
            **self._is_at_another_time(),
            **self._is_loose_text(),
        }
        return {name: float(amount) for name, amount in found.items() if amount}

    @cached_property
    def cost(self) -> float:
        """Of all the objections, in the unit of coverage. No likeness outweighs a `VETO`."""
        return _cost(self.objections)

    @property
    def fit(self) -> float:
        """What the words alone say, so that two equally good answers fit alike: 1 at best."""
        return self.coverage - self.cost

    def signals(self, meaning: Meaning | None) -> dict[str, float]:
        signals = {
            "prior": 1.0,
            "coverage": self.coverage,
            "complete": float(not self.missing),
            "objections": self.cost,
            "person": float(any(is_somebody(w) and w not in self.missing for w in self.covered)),
        }
        if meaning is None:
            return signals
        return signals | {
            "similarity": meaning.cosines.get(self.memory.id, 0),
            "margin": meaning.margin(self.memory.id),
            "lead": meaning.lead(self.memory.id),
        }

    def score(self, meaning: Meaning | None) -> float:
        weights = fit()["weights"][meaning.model if meaning else "words_alone"]
        signals = self.signals(meaning)
        return float(sum(each * signals[name] for name, each in weights.items()))

    def _is_asked_about(self, word: Word) -> bool:
        forms = (form for forms in self.forms.values() for form in forms)
        in_so_many_words = (
            not word.senses and word.text in self.question.gist.text and not word.text.isascii()
        )
        return in_so_many_words or any(likeness(form, word) for form in forms)

    def _lacks_the_kind_wanted(self) -> dict[str, float]:
        held = set(self.gist.concepts)
        if "figure" not in self.gist.shapes:
            held -= {"figure", "number", "price"}
        # "When did I…" is answered by the day on which it was said.
        if self.memory.when or (pattern("past").search(self.question.gist.text) and not self.missing):
            held.add("time")
        if any(word.implies & group("spelled") for word in self.question.words):
            held |= {"figure", "number"}
        if "figure" in held and "price" not in held and self.question.asks_for("price"):
            return {"bare_figure": 1}  # "Quoted her 6400" names no currency, but nor does "the 70m rope".
        costs = rules()["wanted"]
        lacking = [min(costs[kind] for kind in kinds) for kinds in self.question.wanted if not kinds & held]
        worst, lacks_word = max(lacking, default=0), any(w.senses & group("exact") for w in self.missing)
        is_worse = lacks_word and worst < fit()["costs"]["lacks_exact_word"]
        return {"lacks_exact_word": 1} if is_worse else {"lacks_kind_wanted": worst}

    def _is_anothers(self) -> str | None:
        """The objection's name, if the fact may be another person's."""
        question = self.question
        owner = [] if pattern("addressed").search(self.gist.text) else self.gist.owner
        is_other = (
            bool(owner) and self.memory.kind is not Kind.NOTE and not any(map(self._is_asked_about, owner))
        )
        absent = [word for word in self.missing if is_somebody(word)]
        # A name may be spelled otherwise in the other language.
        absent = [w for w in absent if not w.is_name or has_han(w.text) == has_han(self.gist.text)]
        if absent:
            is_definite = any(word in question.gist.owner or "relative" in word.implies for word in absent)
            names_another = any(w.is_name and not self._is_asked_about(w) for w in self.gist.people)
            is_definite = is_definite or (names_another and absent[0].is_name)
            if self._may_name(absent):
                return "unknown_name"
            return "veto" if is_other or is_definite else "person_absent"
        if not is_other or question.asks_for("person"):
            return None
        if question.gist.people:
            # "My wife's mother's birthday" is not my wife's.
            follows = any(self._is_asked_about(w) and w.start < owner[0].start for w in self.gist.people)
            # Nor is the daughter in a note on a client mine.
            is_their_kin = (
                question.is_about_me
                and not pattern("own").search(self.gist.text)
                and owner[0].is_name
                and any("relative" in w.implies and w.start > owner[0].end + 1 for w in self.gist.people)
            )
            is_wrong = is_their_kin or (follows and "relative" in owner[0].implies)
            return "veto" if is_wrong else "second_person"
        return "veto" if question.is_about_me else "unasked_owner"

    def _may_name(self, absent: list[Word]) -> bool:
        """Whether "Lily" may be the grandchild asked about: nothing here says who she is."""
        people, known = self.gist.people, [name for name, _ in self._aliases]
        are_strangers = all(w.is_name and not any(likeness(w, name) for name in known) for w in people)
        has_a_name = any(likeness(word, role) > 0.9 for word in absent for role in known)
        return bool(people) and are_strangers and not (has_a_name or any(w.is_name for w in absent))

    def _is_about_another_thing(self) -> dict[str, float]:
        """The gym's password for the bank's, or the car's key for the car."""
        unasked = [
            word for word in self.gist.words if word.role == "content" and not self._is_asked_about(word)
        ]
        lacks_place = any(word.implies - word.senses & _PLACES for word in self.missing)
        compounds = list(self.gist.compounds())
        heads = [head for first, head in self.question.gist.compounds() if first in self.missing]
        has_its_own = any(
            first in unasked and likeness(head, second) for head in heads for first, second in compounds
        )
        things = [w for w in self.covered if is_thing(w) and not w.implies & group("attributes")]
        shares_only_an_attribute = (
            things
            and all(word in self.missing for word in things)
            and any(word.implies & group("attributes") for word in self.covered if word not in self.missing)
        )
        narrowed = [second for first, second in compounds if first not in unasked and not is_somebody(first)]
        return {
            "rival": any(are_rivals(sought, found) for sought in self.missing for found in unasked),
            "another_place": lacks_place and any(w.is_name or w.implies & _PLACES for w in unasked),
            "another_thing": bool(has_its_own or (shares_only_an_attribute and any(map(is_thing, unasked)))),
            "narrower_thing": any(head in unasked and head.senses for head in narrowed),
        }

    def _shares_only_a_person(self) -> bool:
        found = [word for word in self.covered if word.role == "content" and word not in self.missing]
        return bool(found and all(map(is_somebody, found)) and any(word.senses for word in self.missing))

    def _is_the_other_way_round(self) -> bool:
        """ "Tom owes me" for "What do I owe Tom?"."""
        asked, told = _turns(self.question.gist), _turns(self.gist)
        return any((stem, not i_act) in told and (stem, i_act) not in told for stem, i_act in asked)

    def _is_at_another_time(self) -> dict[str, float]:
        question, memory = self.question, self.memory
        if (
            not question.period
            or question.date_words.lower() in self.gist.text
            or question.day_of(memory)
            or listing.day_said(memory, question.period)
        ):
            return {}
        # People misremember when a plan is, but "yesterday's lunch" is no other day's.
        return {
            "another_past_day" if question.period.last < question.today and memory.when else "another_day": 1
        }

    def _is_loose_text(self) -> dict[str, float]:
        """A long text holds a question's words by chance, and a note is seldom about the user."""
        is_a_note = self.memory.kind is Kind.NOTE and self.question.is_about_me
        return {
            "doubled_length": math.log2(max(len(self.gist.words) / SHORT, 1)),
            "partial_note" if self.missing else "whole_note": is_a_note,
        }


def _cost(objections: dict[str, float]) -> float:
    costs = fit()["costs"]
    return sum((VETO if name == "veto" else costs[name]) * amount for name, amount in objections.items())


def _turns(gist: Sentence) -> set[tuple[str, bool]]:
    """Each word of owing or giving, and whether the user comes before it."""
    mine = [word.start for word in gist.all_words if word.role == "me" and word.text not in ("my", "我的")]
    verbs = [word for word in gist.words if pattern("two_way").fullmatch(word.text)]
    return {(verb.stem, mine[0] < verb.start) for verb in verbs if mine}
