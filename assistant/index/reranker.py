"""A small cross-encoder, which reads some words and a passage together, in Chinese or English.

It is a published reranker, tuned by `training/matcher.py` to give several judgements in one pass.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assistant.core.errors import UnavailableError
from assistant.core.reporting import Reporter
from assistant.core.resources import shipped
from assistant.core.text import folded
from assistant.understand.bert import AT_ONCE, END, START, Model, Values, is_obtainable, loaded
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


def relevance(model: Model, states: Values) -> Values:
    return model.layer("classifier.out_proj", np.tanh(model.layer("classifier.dense", states[:, 0])))[:, 0]


def shares(rows: list[list[int]]) -> Values:
    """Weights that give three means of each row's states: the first token's, the words' and the passage's.

    The first token alone holds little but relevance, which cannot tell a near miss from an answer.
    """
    weights = np.zeros((len(rows), 3, max(map(len, rows))), np.float32)
    for row, its_weights in zip(rows, weights, strict=True):
        for part, (start, end) in enumerate(pairwise((0, 1, row.index(END) + 1, len(row)))):
            its_weights[part, start:end] = 1 / (end - start)
    return weights


class Reranker:
    def __init__(self, model: Model) -> None:
        self._model = model

    def logits(self, pairs: Sequence[Pair]) -> list[Logits]:
        return [*_logits(self._model, tuple(pairs))]


@lru_cache(maxsize=4)  # The resolver asks several things of the same pairs, one after another.
def _logits(model: Model, pairs: tuple[Pair, ...]) -> list[Logits]:
    rows = [token_ids(model, pair) for pair in pairs]
    logits = np.zeros((len(rows), len(Logits._fields)))

    def score(batch: list[int]) -> None:
        ids = [rows[p] for p in batch]
        states = model.states(ids)
        relevant = relevance(model, states)[:, None]
        hidden = model.layer("judge.inner", (shares(ids) @ states).reshape(len(ids), -1)).clip(0)
        logits[batch] = np.hstack([relevant, model.layer("judge.outer", np.hstack([hidden, relevant]))])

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
