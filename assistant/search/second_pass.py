"""Lets the cross-encoder reorder the best hits."""

import re
from itertools import islice

from assistant.core.memory import Memory
from assistant.core.text import has_han
from assistant.index.reranker import MMARCO, load_reranker
from assistant.profile import Profile
from assistant.search.candidates import Gathered
from assistant.search.query import Query
from assistant.search.signals import WEIGHTS
from assistant.search.worker import worker_of
from assistant.understand.terms import best_start

DEPTH, CHINESE_DEPTH = 20, 12
"""Shared characters bring many Chinese hits within the margin, and reading them all gains nothing."""
CHARACTERS = 5000
"""How much it reads in all, which bounds its time when passages are long."""
PASSAGE = 600
MARGIN = 0.7
"""A hit this far behind the best is not worth reading."""

_FIRST_PERSON = {"I'm": "{} is", "I've": "{} has", "I": "{}", "me": "{}", "my": "{}'s", "My": "{}'s"}
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_FIRST_PERSON)})\b")


def gains(judged: dict[int, float], ranking: dict[int, float]) -> dict[int, float]:
    """What to add to the scores. The hits that it reads only trade places and scores with each other.

    So scores keep their scale.
    """
    order = sorted(judged, key=lambda i: ranking[i] + WEIGHTS["reranker"] * judged[i], reverse=True)
    return {i: ranking[place] - ranking[i] for i, place in zip(order, judged, strict=True) if i != place}


def logits(query: Query, found: Gathered, ranking: dict[int, float], profile: Profile) -> dict[int, float]:
    """The reranker's view of each hit that it reads, in the ranking's order."""
    return read(profile, query.text, _passages(query, found, ranking))


def read(profile: Profile, question: str, passages: dict[int, str]) -> dict[int, float]:
    """A logit for each passage, or none if the reranker is off, cannot be had or has no choice to make."""
    is_on_its_way = worker_of(profile) and not MMARCO.folder.is_dir()
    is_wanted = profile.settings.rerank and len(passages) > 1 and not is_on_its_way
    if not (is_wanted and (reranker := load_reranker(profile.context))):
        return {}
    return dict(zip(passages, reranker.logits(question, list(passages.values())), strict=True))


def _passages(query: Query, found: Gathered, ranking: dict[int, float]) -> dict[int, str]:
    if query.is_only_days:
        return {}
    passages, room, best = {}, CHARACTERS, max(ranking.values(), default=0.0)
    for memory_id, score in islice(ranking.items(), CHINESE_DEPTH if has_han(query.text) else DEPTH):
        if room <= 0 or score < best - MARGIN:
            break
        memory = found.pool[memory_id].memory
        start = best_start(memory.searched, PASSAGE, query.weights)
        excerpt = memory.searched[start : start + PASSAGE]
        passages[memory_id] = f"{_asked(found, memory)} {_attributed(query, memory, excerpt)}".strip()
        room -= len(passages[memory_id])
    return passages


def _asked(found: Gathered, memory: Memory) -> str:
    """The questions that the message replies to."""
    neighbours = found.around.get(memory.id)
    previous = found.pool.get(neighbours.previous or 0) if neighbours else None
    sentences = re.split(r"(?<=[.!?])\s", previous.memory.text[-PASSAGE // 2 :]) if previous else []
    return " ".join([sentence for sentence in sentences if sentence.endswith("?")][-2:])


def _attributed(query: Query, memory: Memory, text: str) -> str:
    """A question about Ann is answered by "Ann moved", which the model cannot tell from "I moved"."""
    speaker = memory.speaker
    if not speaker or not query.names:
        return text
    return f"{speaker}: " + _PRONOUN.sub(
        lambda match: _FIRST_PERSON[match[0]].format(speaker), text.replace("’", "'")
    )
