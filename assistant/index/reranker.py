"""A small cross-encoder, which reads some words and a passage together, in Chinese or English.

It is a published reranker, tuned by `training/matcher.py` to give several judgements in one pass.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from assistant.core.errors import UnavailableError
from assistant.core.reporting import Reporter
from assistant.core.resources import shipped
from assistant.core.text import folded
from assistant.understand.bert import AT_ONCE, END, START, Model, is_obtainable, loaded
from assistant.understand.checkpoints import Checkpoint

MMARCO = Checkpoint(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    470_592_698,
    threads_for_a_batch=1,  # Batches side by side lose less on a busy machine than threads that share one.
    adapter=shipped("data/encoders/matcher.npz"),
)
WORDS_TOKENS = 48
PASSAGE_TOKENS = 160
BATCH = 4

Pair = tuple[str, str]
"""Some words, and a passage."""


class Logits(NamedTuple):
    relevant: float
    """The published model's judgement, from about -10 to 10. It is high for a near miss too."""
    answers: float
    meant: float
    outdated: float
    superseded: float


def token_ids(model: Model, pair: Pair) -> list[int]:
    """Case and final marks say more about the keyboard than about the meaning, so the model sees neither."""
    words, passage = (model.token_ids(folded(text).rstrip("?.!。 ")) for text in pair)
    return [START, *words[:WORDS_TOKENS], END, END, *passage[:PASSAGE_TOKENS], END]


class Reranker:
    def __init__(self, model: Model) -> None:
        self._model = model

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        return [*_logits(self._model, tuple(pairs))]


@lru_cache(maxsize=4)  # The resolver asks several things of the same pairs, one after another.
def _logits(model: Model, pairs: tuple[Pair, ...]) -> list[Logits]:
    rows, head = [token_ids(model, pair) for pair in pairs], model.head
    logits = np.zeros((len(rows), len(Logits._fields)))

    def score(batch: list[int]) -> None:
        first = model.states([rows[p] for p in batch])[:, 0]
        hidden = np.tanh(first @ head["classifier.dense.weight"].T + head["classifier.dense.bias"])
        logits[batch] = hidden @ head["classifier.out_proj.weight"].T + head["classifier.out_proj.bias"]

    order = sorted(range(len(rows)), key=lambda position: len(rows[position]))
    with ThreadPoolExecutor(AT_ONCE) as workers:
        list(workers.map(score, (order[start : start + BATCH] for start in range(0, len(order), BATCH))))
    return [Logits(*row) for row in logits.tolist()]


def load_reranker(reporter: Reporter) -> Reranker | None:
    """The reranker, if it can be had."""
    if not is_obtainable(MMARCO, reporter, "search.no_reranker"):
        return None
    try:
        return Reranker(loaded(MMARCO))
    except UnavailableError as error:
        reporter.warn(error.phrase)
        return None
