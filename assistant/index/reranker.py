"""A small cross-encoder, which reads an English question and a passage together."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from assistant.catalogue import Phrase
from assistant.errors import UnavailableError
from assistant.index.bert import HEAD, Checkpoint, prepared
from assistant.reporting import Reporter
from assistant.text import shortened

MS_MARCO = Checkpoint(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "tokenizer.json",
    90_870_598,
)
_START, _SEPARATOR = 101, 102
QUESTION_TOKENS = 48
PASSAGE_TOKENS = 160
BATCH = 4
WORKERS = 2
RETRY_SECONDS = 6 * 3600


class Reranker:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        # Batches side by side lose less on a busy machine than threads that share one batch.
        self._encoder = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=WORKERS, intra_threads=1
        )
        self._tokenizer = Tokenizer.from_file(str(folder / MS_MARCO.tokenizer_file)).compile()
        with np.load(folder / HEAD) as head:
            self._head: dict[str, NDArray[np.float32]] = dict(head)

    def logits(self, question: str, passages: Sequence[str]) -> list[float]:
        """From about -11, for a passage that has nothing to do with the question, to about 10."""
        asked = [_START, *self._tokens(question)[:QUESTION_TOKENS], _SEPARATOR]
        pairs = [[*asked, *self._tokens(passage)[:PASSAGE_TOKENS], _SEPARATOR] for passage in passages]
        logits = np.zeros(len(pairs))

        def score(batch: list[int]) -> None:
            sides = [[0] * len(asked) + [1] * (len(pairs[p]) - len(asked)) for p in batch]
            output = self._encoder.forward_batch([pairs[p] for p in batch], token_type_ids=sides)
            first = np.asarray(output.last_hidden_state)[:, 0]
            logits[batch] = self._layer("classifier", np.tanh(self._layer("pooler.dense", first)))[:, 0]

        order = sorted(range(len(pairs)), key=lambda position: len(pairs[position]))
        with ThreadPoolExecutor(WORKERS) as workers:
            list(workers.map(score, (order[start : start + BATCH] for start in range(0, len(order), BATCH))))
        return list(map(float, logits))

    def _layer(self, name: str, inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        return inputs @ self._head[f"{name}.weight"].T + self._head[f"{name}.bias"]

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)


_loaded = cache(Reranker)


def load_reranker(reporter: Reporter) -> Reranker | None:
    """The reranker, if it can be had. Search does well without, so a failed download is not soon retried."""
    folder = MS_MARCO.folder
    failure = folder.with_name(f"{folder.name}.failed")
    with suppress(OSError):
        if not folder.is_dir() and 0 <= time.time() - failure.stat().st_mtime < RETRY_SECONDS:
            return None
    try:
        return _loaded(prepared(MS_MARCO, reporter))
    except UnavailableError:
        with suppress(OSError):
            failure.touch()
        reporter.warn(Phrase("search.no_reranker"))
    except Exception as error:  # CTranslate2, tokenizers and numpy each have errors of their own.
        reporter.warn(Phrase("store.model_damaged", folder=folder, cause=shortened(str(error), 100)))
    return None
