"""Scores search on LoCoMo, CMRC 2018 and short personal facts, beside two baselines.

    python -m benchmarks.recall DATA_FOLDER [--parts] [--cache FILE] [--only SET]...

The folder holds `locomo/*.json` and `cmrc2018/*.json`. With `--parts`, search is also scored without
each main signal. Those rows leave out the reranker too, so compare them with "no reranker".
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import fmean

import chromadb
from langchain_chroma import Chroma
from langchain_core.embeddings import Embeddings

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Memory
from assistant.index.embedder import Embedder
from assistant.profile import Profile
from assistant.search.candidates import FROM_EACH
from assistant.search.ranking import Hit, search
from assistant.store import keywords
from assistant.understand.terms import terms
from benchmarks.model_cache import cached_models
from benchmarks.recall_sets import NOW, Collection, every_set

SETS = {
    "locomo": ("R", (5, 10)),
    "cmrc": ("hit", (1, 5)),
    "facts": ("hit", (1, 3)),
}
DEPTH = 10
SIGNALS = (
    "keywords",
    "meaning",
    "period",
    "speaker",
    "reply",
    "nearby",
    "thread",
    "question",
    "answer_form",
)

Refs = list[str | None]
Figures = dict[str, dict[str, dict[str, float]]]
"""For each set and method, the set's two figures."""


class ForLangChain(Embeddings):
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [windows[0].tolist() for windows in self._embedder.embed(texts)]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


def run(data: Path, parts: bool = False, only: Iterable[str] = SETS, cache: Path | None = None) -> Figures:
    with cached_models(cache):
        return _figures(data, parts, only)


def _figures(data: Path, parts: bool, only: Iterable[str]) -> Figures:
    collections = every_set(data)
    figures = {}
    for name in only:
        metric, cuts = SETS[name]
        scores = defaultdict(lambda: defaultdict(list))
        for collection in collections[name]:
            for method, relevant, refs in _rankings(collection, parts):
                for cut in cuts:
                    found = len(relevant.intersection(refs[:cut]))
                    scores[method][f"{metric}@{cut}"].append(
                        found / len(relevant) if metric == "R" else found > 0
                    )
        if not scores:
            raise SystemExit(f"{data} holds no questions for {name}.")
        figures[name] = {m: {k: round(fmean(v), 3) for k, v in each.items()} for m, each in scores.items()}
    return figures


def opened(home: str) -> Profile:
    return Profile(Context(load_settings(home=home, now=NOW, embeddings="builtin", rerank=True)))


def fill(profile: Profile, memories: list[Memory]) -> None:
    with profile.database.transaction():
        for memory in memories:
            profile.store.insert(memory, None)
    profile.catch_up()


def _rankings(collection: Collection, parts: bool) -> Iterator[tuple[str, frozenset[str], Refs]]:
    with tempfile.TemporaryDirectory() as home, closing(opened(home)) as profile:
        fill(profile, collection.memories)
        plain = _in_plain_chroma(collection, ForLangChain(profile.embedder))
        for asked in collection.questions:
            near = plain.similarity_search(asked.query, DEPTH)
            yield "Chroma.similarity_search", asked.relevant, [d.metadata["ref"] for d in near]
            yield "BM25", asked.relevant, _bm25(profile, asked.query)
            for method, refs in _searches(profile, asked.query, parts):
                yield method, asked.relevant, refs
        plain.delete_collection()
        if warnings := profile.context.warnings:
            raise SystemExit(warnings[0].say("en"))


def _in_plain_chroma(collection: Collection, embedder: Embeddings) -> Chroma:
    return Chroma.from_texts(
        [f"{m.speaker}: {m.text}" if m.speaker else m.text for m in collection.memories],
        embedder,
        [{"ref": memory.ref} for memory in collection.memories],
        client=chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False)),
    )


def _bm25(profile: Profile, text: str) -> Refs:
    """FTS5's own ranking over all of the query's terms, each of which may also be the speaker."""
    sought = [form for term in dict.fromkeys(terms(text)) for form in (term, keywords.spoken_by(term))]
    rows = profile.database.rows(
        """SELECT ref FROM keywords CROSS JOIN memories ON memories.id = keywords.rowid
           WHERE keywords MATCH ? ORDER BY rank LIMIT ?""",
        [" OR ".join(f'"{term}"' for term in sought), DEPTH],
    )
    return [row[0] for row in rows]


def _searches(profile: Profile, text: str, parts: bool) -> Iterator[tuple[str, Refs]]:
    hits = search(profile, text, limit=FROM_EACH)  # Up to this limit, search scores the same candidates.
    yield "search", _without(hits)
    yield "no reranker", _without(hits, "reranker")
    if parts:
        for signal in SIGNALS:
            yield f"no {signal}", _without(hits, "reranker", signal)


def _without(hits: list[Hit], *reasons: str) -> Refs:
    ranked = sorted(hits, key=lambda hit: sum(hit.reasons.get(name, 0) for name in reasons) - hit.score)
    return [hit.memory.ref for hit in ranked]


def main() -> None:
    parser = argparse.ArgumentParser(description="Score search.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", action="store_true", help="also score search without each main signal")
    parser.add_argument("--only", action="append", choices=SETS, help="score only this set")
    parser.add_argument("--cache", type=Path, help="a file that keeps the models' outputs between runs")
    options = parser.parse_args()
    print(json.dumps(run(options.data, options.parts, options.only or SETS, options.cache), indent=2))


if __name__ == "__main__":
    main()
