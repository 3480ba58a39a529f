"""A small cross-encoder, which reads a question and a passage together, in Chinese or English."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from assistant.core.catalogue import Phrase
from assistant.core.errors import UnavailableError
from assistant.core.reporting import Reporter
from assistant.understand.bert import AT_ONCE, END, START, Model, loaded, prepared
from assistant.understand.checkpoints import Checkpoint

MMARCO = Checkpoint(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    470_592_698,
    threads_for_a_batch=1,  # Batches side by side lose less on a busy machine than threads that share one.
)
QUESTION_TOKENS = 48
PASSAGE_TOKENS = 160
BATCH = 4
RETRY_SECONDS = 6 * 3600


class Reranker:
    def __init__(self, model: Model) -> None:
        self._model = model

    def logits(self, question: str, passages: Sequence[str]) -> list[float]:
        """From about -10, for a passage that has nothing to do with the question, to about 10."""
        model = self._model
        asked = [START, *model.token_ids(question)[:QUESTION_TOKENS], END, END]
        pairs = [[*asked, *model.token_ids(passage)[:PASSAGE_TOKENS], END] for passage in passages]
        logits = np.zeros(len(pairs))

        def score(batch: list[int]) -> None:
            first = model.states([pairs[p] for p in batch])[:, 0]
            logits[batch] = self._layer("out_proj", np.tanh(self._layer("dense", first)))[:, 0]

        order = sorted(range(len(pairs)), key=lambda position: len(pairs[position]))
        with ThreadPoolExecutor(AT_ONCE) as workers:
            list(workers.map(score, (order[start : start + BATCH] for start in range(0, len(order), BATCH))))
        return list(map(float, logits))

    def _layer(self, name: str, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        head = self._model.head
        return inputs @ head[f"classifier.{name}.weight"].T + head[f"classifier.{name}.bias"]


def load_reranker(reporter: Reporter) -> Reranker | None:
    """The reranker, if it can be had. Search does well without, so a failed download is not soon retried."""
    folder = MMARCO.folder
    failure = folder.with_name(f"{folder.name}.failed")
    with suppress(OSError):
        if not folder.is_dir() and 0 <= time.time() - failure.stat().st_mtime < RETRY_SECONDS:
            return None
    try:
        prepared(MMARCO, reporter)
    except UnavailableError:
        with suppress(OSError):
            failure.touch()
        reporter.warn(Phrase("search.no_reranker"))
        return None
    try:
        return Reranker(loaded(MMARCO))
    except UnavailableError as error:
        reporter.warn(error.phrase)
        return None
