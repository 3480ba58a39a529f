"""Asks the trained cross-encoder how some words bear on a memory."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from assistant.core.memory import Filters, Memory
from assistant.core.text import folded
from assistant.index.reranker import load_reranker
from assistant.search.ranking import search

if TYPE_CHECKING:
    from assistant.profile import Profile

ACT, OFFER = 0.9, 0.4
"""The least chances at which a change is made unasked, and at which it is worth asking about."""


def nearest(profile: "Profile", words: str, filters: Filters, limit: int) -> list[Memory]:
    """The memories worth judging, by keywords and vectors, the best first."""
    hits = search(profile, words, filters, limit, rerank=False) if words.strip() else []
    return [hit.memory for hit in hits]


def meant(profile: "Profile", message: str, memories: Sequence[Memory]) -> list[float] | None:
    """The chance that a message which changes something means each memory. None without the model."""
    return _chances(profile, message, memories)


def outdated(profile: "Profile", later: str, memories: Sequence[Memory]) -> list[float] | None:
    """The chance that the later sentence outdates something that each memory says."""
    return _chances(profile, later, memories)


def superseded(profile: "Profile", later: str, memories: Sequence[Memory]) -> list[float] | None:
    """The chance that it outdates all that each memory says, so that nothing is lost by replacing it."""
    return _chances(profile, later, memories)


def _chances(profile: "Profile", words: str, memories: Sequence[Memory]) -> list[float] | None:
    if not (profile.settings.rerank and (reranker := load_reranker(profile.context))):
        return None
    return [1 / (1 + math.exp(-logit)) for logit in reranker.logits(words, [*map(_passage, memories)])]


def _passage(memory: Memory) -> str:
    """The text, after the list that it is on or the person whom its "she" means."""
    unnamed = [name for name in memory.about[:1] if folded(name) not in folded(memory.text)]
    return ": ".join(filter(None, [memory.list, *unnamed, memory.text]))
