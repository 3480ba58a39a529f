"""Asks the trained cross-encoder how some words bear on a memory. Its answers are chances, from 0 to 1."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from assistant.core.memory import Filters, Memory
from assistant.core.resources import table
from assistant.core.text import has_han
from assistant.index.reranker import Logits
from assistant.search.ranking import search
from assistant.search.second_pass import passage, read
from assistant.understand.terms import terms

if TYPE_CHECKING:
    from assistant.profile import Profile

FIT = "data/encoders/matcher.toml"
ACT: float = table(FIT)["thresholds"]["act"]
"""The least chance at which a change is made unasked."""
OFFER: float = table(FIT)["thresholds"]["offer"]
"""The least at which it is worth asking about."""
ANSWER: float = table(FIT)["thresholds"]["answer"]
CLOSEST: float = table(FIT)["thresholds"]["closest"]
"""The least at which a memory is given as the answer, and as perhaps the answer."""

RELEVANCE = 0.35
"""What plain relevance adds to an answer. The examples are harder than life, and so undervalue it."""

Judgement = Literal["answers", "meant", "outdated", "superseded"]


def chance(logits: Logits, judgement: Judgement) -> float:
    scale, shift = table(FIT)["calibration"][judgement]
    return 1 / (1 + math.exp(-scale * evidence(logits, judgement) - shift))


def evidence(logits: Logits, judgement: str) -> float:
    return float(getattr(logits, judgement) + RELEVANCE * logits.relevant * (judgement == "answers"))


def nearest(profile: "Profile", words: str, filters: Filters, limit: int) -> list[Memory]:
    """The memories worth judging, by keywords and vectors, the best first."""
    hits = search(profile, words, filters, limit, rerank=False) if words.strip() else []
    return [hit.memory for hit in hits]


def belonging(profile: "Profile", subject: str, memories: Sequence[Memory]) -> list[float] | None:
    """The chance that each memory is on a subject, such as "haircut". None without the model, as below."""
    question = f"{subject}的所有记录" if has_han(subject) else f"everything about {subject}"
    return _chances(profile, question, memories, "answers")


def meant(profile: "Profile", message: str, memories: Sequence[Memory]) -> list[float] | None:
    """The chance that a message which changes something means each memory."""
    return _chances(profile, message, memories, "meant")


def outdated(profile: "Profile", later: str, memories: Sequence[Memory]) -> list[float] | None:
    """The chance that the later sentence outdates something that each memory says."""
    return _chances(profile, later, memories, "outdated")


def superseded(profile: "Profile", later: str, memories: Sequence[Memory]) -> list[float] | None:
    """The chance that it outdates all that each memory says, so that nothing is lost by replacing it."""
    return _chances(profile, later, memories, "superseded")


def _chances(
    profile: "Profile", words: str, memories: Sequence[Memory], judgement: Judgement
) -> list[float] | None:
    weights = dict.fromkeys(terms(words), 1.0)
    judged = read(profile, [(words, passage(memory, weights)) for memory in memories])
    return None if judged is None else [chance(logits, judgement) for logits in judged]
