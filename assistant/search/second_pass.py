"""Lets the cross-encoder reorder the best hits."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from assistant.core.memory import OWN_KINDS, Memory, Status
from assistant.core.text import folded, has_han
from assistant.index.reranker import MMARCO, Logits, Pair, load_reranker
from assistant.profile import Profile
from assistant.search.candidates import Gathered
from assistant.search.query import SearchQuery
from assistant.search.signals import WEIGHTS
from assistant.search.worker import worker_of
from assistant.understand.overlap import says
from assistant.understand.reader.claims import current_text
from assistant.understand.terms import best_start

DEPTH, CHINESE_DEPTH = 20, 12
"""Shared characters bring many Chinese hits within the margin, and reading them all gains nothing."""
CHARACTERS = 5000
"""How much it reads in all, which bounds its time when passages are long."""
PASSAGE = 600
MARGIN = 0.7
"""A hit this far behind the best is not worth reading."""
QUESTION_DEPTH, QUESTION_MARGIN = 6, 0.4
"""An answer is sought among fewer, since it is seldom further down and somebody is waiting for it."""

_FIRST_PERSON = {"I'm": "{} is", "I've": "{} has", "I": "{}", "me": "{}", "my": "{}'s", "My": "{}'s"}
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_FIRST_PERSON)})\b")


def gains(judged: dict[int, Logits], ranking: dict[int, float]) -> dict[int, float]:
    """What to add to the scores. The hits that it reads only trade places and scores with each other.

    So scores keep their scale.
    """
    worth = {
        i: WEIGHTS["reranker"] * each.relevant + WEIGHTS["answers"] * each.answers
        for i, each in judged.items()
    }
    order = sorted(judged, key=lambda i: ranking[i] + worth[i], reverse=True)
    return {i: ranking[place] - ranking[i] for i, place in zip(order, judged, strict=True) if i != place}


def logits(
    query: SearchQuery,
    found: Gathered,
    ranking: dict[int, float],
    profile: Profile,
    wording: Callable[[Memory], str] | None,
) -> dict[int, Logits]:
    """The reranker's view of each hit that it reads, in the ranking's order."""
    pairs, room, best = {}, 0 if query.is_only_days else CHARACTERS, max(ranking.values(), default=0.0)
    depth, margin = CHINESE_DEPTH if has_han(query.text) else DEPTH, MARGIN
    if wording:
        depth, margin = QUESTION_DEPTH, QUESTION_MARGIN
    for memory_id, score in islice(ranking.items(), depth):
        if room <= 0 or score < best - margin:
            break
        memory = found.pool[memory_id].memory
        text = _attributed(query, memory, passage(memory, query.weights, dated=query.text * query.asks_when))
        pairs[memory_id] = wording(memory) if wording else query.text, f"{_asked(found, memory)} {text}"
        room -= len(pairs[memory_id][1])
    return dict(zip(pairs, read(profile, [*pairs.values()]) or (), strict=False))


def read(profile: Profile, pairs: Sequence[Pair]) -> list[Logits] | None:
    """None if the reranker is off or cannot be had."""
    if not profile.settings.rerank or (worker_of(profile) and not MMARCO.base.folder.is_dir()):
        return None
    if not pairs:
        return []
    reranker = load_reranker(profile.context)
    return reranker.logits(pairs) if reranker else None


def passage(memory: Memory, weights: dict[str, float], dated: str = "") -> str:
    """What the model reads of a memory: its best stretch, with what is known of it beside its text.

    `dated` is the question, if that asks when.
    """
    text = current_text(memory.searched, () if memory.status is Status.REPLACED else memory.claims)
    text = text[(start := best_start(text, PASSAGE, weights)) : start + PASSAGE]
    if memory.kind not in OWN_KINDS:
        return text
    # "She's coeliac" is about Lena, and "milk" is on the shopping list.
    given = memory.about[:1] if "about" in memory.given else ()
    unnamed = [name for name in given if folded(name) not in folded(text)]
    listed = memory.list and memory.list + ("清单" if has_han(memory.list) else " list")
    # What was bought or done, with no day of its own, was on the day that it was told.
    day = memory.when or (memory.said_at[:10] if memory.amounts or says("about_the_past", dated) else "")
    when = day[:16].replace("T", " ") if dated else None
    return ", ".join(filter(None, [": ".join(filter(None, [listed, *unnamed, text])), when, *memory.tags]))


def _asked(found: Gathered, memory: Memory) -> str:
    """The questions that the message replies to."""
    neighbours = found.around.get(memory.id)
    previous = found.pool.get(neighbours.previous or 0) if neighbours else None
    sentences = re.split(r"(?<=[.!?])\s", previous.memory.text[-PASSAGE // 2 :]) if previous else []
    return " ".join([sentence for sentence in sentences if sentence.endswith("?")][-2:])


def _attributed(query: SearchQuery, memory: Memory, text: str) -> str:
    """A question about Ann is answered by "Ann moved", which the model cannot tell from "I moved"."""
    speaker = memory.speaker
    if not speaker or not query.names:
        return text
    return f"{speaker}: " + _PRONOUN.sub(
        lambda match: _FIRST_PERSON[match[0]].format(speaker), text.replace("’", "'")
    )
