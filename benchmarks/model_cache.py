"""Keeps what the embedder and the reranker compute, since they take most of a benchmark's time."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from assistant.index.embedder import MINILM, BuiltinEmbedder, Vectors
from assistant.index.reranker import MMARCO, Logits, Pair, Reranker

DIMENSIONS = 384


@contextmanager
def cached_models(path: Path | None = None) -> Iterator[None]:
    """Within it, no text is embedded or reranked twice. With a path, that holds across runs."""
    embed, logits = BuiltinEmbedder.embed, Reranker.logits
    with closing(sqlite3.connect(path or ":memory:", timeout=60, check_same_thread=False)) as cache:
        cache.execute("PRAGMA synchronous = OFF")
        cache.execute("CREATE TABLE IF NOT EXISTS outputs (input TEXT PRIMARY KEY, output BLOB)")

        def outputs(prefix: list[str], texts: Sequence[str], compute: Callable) -> list[Vectors]:
            keys = {text: json.dumps([*prefix, text]) for text in texts}
            select = "SELECT output FROM outputs WHERE input = ?"
            known = {text: row[0] for text, key in keys.items() for row in cache.execute(select, [key])}
            if new := [text for text in keys if text not in known]:
                known |= zip(new, (np.float32(output).tobytes() for output in compute(new)), strict=True)
                with cache:
                    rows = [(keys[text], known[text]) for text in new]
                    cache.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?)", rows)
            return [np.frombuffer(known[text], np.float32) for text in texts]

        def cached_embed(embedder: BuiltinEmbedder, texts: Sequence[str]) -> list[Vectors]:
            found = outputs([MINILM.revision], texts, lambda new: embed(embedder, new))
            return [vectors.reshape(-1, DIMENSIONS) for vectors in found]

        def cached_logits(reranker: Reranker, pairs: Sequence[Pair]) -> list[Logits]:
            def compute(new: list[str]) -> list[Logits]:
                return logits(reranker, [tuple(json.loads(pair)) for pair in new])

            found = outputs([MMARCO.folder.name], [*map(json.dumps, pairs)], compute)
            return [Logits(*row.tolist()) for row in found]

        with (
            patch.object(BuiltinEmbedder, "embed", cached_embed),
            patch.object(Reranker, "logits", cached_logits),
        ):
            yield
