"""Measures search on questions whose answers are known."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.core.text import decode, shortened, well_formed
from assistant.search.ranking import search
from assistant.store import lookups

if TYPE_CHECKING:
    from assistant.profile import Profile

CUTS = (5, 10)


@dataclass(frozen=True)
class LabelledQuestion:
    query: str
    relevant: frozenset[str]
    """The refs or ids of the memories that answer it."""


@dataclass(frozen=True)
class Trial:
    question: LabelledQuestion
    found: list[str]
    """The best hits, each by its ref or, if it has none, its id."""
    ranks: list[int]
    """Where the relevant memories among them stand, from 1."""

    def recall(self, cut: int) -> float:
        return sum(rank <= cut for rank in self.ranks) / len(self.question.relevant)


def read_questions(path: Path) -> list[LabelledQuestion]:
    text = decode(path.read_bytes())
    if text is None:
        raise InputError("search.not_text", path=path)
    # JSON may hold the other characters at which `splitlines` cuts.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    questions = [_question(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    if not questions:
        raise InputError("search.no_questions", path=path)
    return questions


def _question(line: str, number: int) -> LabelledQuestion:
    try:
        values = json.loads(line)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InputError("search.not_an_object", line=number)
    query, relevant = values.get("query"), values.get("relevant")
    if not isinstance(query, str) or not query.strip():
        raise InputError("search.no_query", line=number)
    names = relevant if isinstance(relevant, list) else [relevant]
    if not names or any(type(name) not in (str, int) for name in names):
        raise InputError("search.no_relevant", line=number)
    return LabelledQuestion(query, frozenset(well_formed(str(name)) for name in names))


def evaluate(profile: "Profile", questions: Sequence[LabelledQuestion]) -> list[Trial]:
    named = _named(profile, {name for question in questions for name in question.relevant})
    if unknown := sorted(name for name, ids in named.items() if not ids):
        listed = shortened(", ".join(unknown), 60)
        profile.context.warn(Phrase("search.unknown_relevant", count=len(unknown), names=listed))
    trials = []
    with profile.context.progress(Phrase("search.asking"), len(questions)) as advance:
        for question in questions:
            found = [hit.memory for hit in search(profile, question.query, limit=max(CUTS))]
            ranks = sorted(rank for name in question.relevant if (rank := _rank(named[name], found)))
            trials.append(Trial(question, [memory.ref or str(memory.id) for memory in found], ranks))
            advance(1)
    return trials


def mean_recall(trials: Sequence[Trial], cut: int) -> float:
    return round(fmean(trial.recall(cut) for trial in trials), 4)


def _named(profile: "Profile", names: set[str]) -> dict[str, set[int]]:
    """The memories that each name stands for. It is an id only if it is nobody's ref."""
    by_ref: dict[str, set[int]] = {name: set() for name in names}
    by_id: dict[str, set[int]] = {}
    for memory_id, ref in lookups.refs(profile.database):
        if ref in names:
            by_ref[ref].add(memory_id)
        if str(memory_id) in names:
            by_id[str(memory_id)] = {memory_id}
    return {name: ids or by_id.get(name, set()) for name, ids in by_ref.items()}


def _rank(ids: set[int], found: list[Memory]) -> int | None:
    return next((rank for rank, memory in enumerate(found, 1) if memory.id in ids), None)
