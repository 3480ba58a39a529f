"""Fits the weights of search's signals: `python -m benchmarks.fit_ranking DATA_FOLDER`.

It learns from the sets of `recall_sets.py`, and prints weights in the form of `data/ranking.toml`. A
conversation's signals are made of keywords and meaning at their present weights, so after adopting new ones
run it again.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomlkit

from assistant.profile import Profile
from assistant.search.candidates import FROM_EACH
from assistant.search.evaluation import Question
from assistant.search.ranking import search
from assistant.search.signals import WEIGHTS
from benchmarks.model_cache import cached_models
from benchmarks.recall import SETS, SIGNALS, fill, opened
from benchmarks.recall_sets import every_set

FOLDS = 5
RIDGE = 1e-5
STEP = 0.5  # A whole step overshoots from far away.


class Case(NamedTuple):
    set: str
    fold: int
    signals: np.ndarray  # a row a hit, a column for each of SIGNALS
    logits: np.ndarray  # NaN where the reranker did not read
    is_evidence: np.ndarray
    evidence: int  # how much there is, found or not


class Fit(NamedTuple):
    weights: np.ndarray
    reranker: float

    def order(self, case: Case) -> np.ndarray:
        """As search has it: the hits that the reranker reads trade places only with each other."""
        scores = case.signals @ self.weights
        order = np.argsort(-scores, kind="stable")
        is_read = ~np.isnan(case.logits[order])
        read = order[is_read]
        order[is_read] = read[np.argsort(-scores[read] - self.reranker * case.logits[read], kind="stable")]
        return order


def cases(data: Path) -> Iterator[Case]:
    """A fold takes whole conversations and personas, and a fifth in a row of the other sets' questions."""
    for name, collections in every_set(data).items():
        for number, (memories, questions) in enumerate((c.memories, c.questions) for c in collections):
            with tempfile.TemporaryDirectory() as home, closing(opened(home)) as profile:
                fill(profile, memories)
                for place, asked in enumerate(questions):
                    fold = number % FOLDS if name in ("locomo", "people") else place * FOLDS // len(questions)
                    yield Case(name, fold, *_searched(profile, asked), len(asked.relevant))


def _searched(profile: Profile, asked: Question) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    hits = search(profile, asked.query, limit=FROM_EACH)
    signals = np.array([[hit.reasons.get(name, 0) / WEIGHTS[name] for name in SIGNALS] for hit in hits])
    return (
        signals,
        np.array([hit.logit for hit in hits], float),
        np.array([hit.memory.ref in asked.relevant for hit in hits]),
    )


def softmax_fit(lists: list[tuple[str, np.ndarray, np.ndarray]]) -> np.ndarray:
    """Newton's method on the chance that evidence is drawn from each list. Every set counts alike."""
    lists = [each for each in lists if each[2].any()]
    sizes = {name: sum(each[0] == name for each in lists) for name in SETS}
    weights = np.zeros(lists[0][1].shape[1])
    for _ in range(25):
        slope, curvature = RIDGE * weights, RIDGE * np.eye(len(weights))
        for name, rows, is_evidence in lists:
            odds = np.exp(rows @ weights - (rows @ weights).max())
            chances = odds / odds.sum()
            centred = rows - chances @ rows
            slope -= centred[is_evidence].mean(axis=0) / sizes[name]
            curvature += (centred.T * chances) @ centred / sizes[name]
        weights -= np.linalg.solve(curvature, slope) * STEP
    return weights


def fitted(among: list[Case]) -> Fit:
    weights = softmax_fit([(case.set, case.signals, case.is_evidence) for case in among])
    weights /= weights[SIGNALS.index("meaning")]  # The unit is the cosine.
    read = [(case, ~np.isnan(case.logits)) for case in among]
    score, logit = softmax_fit(
        [(c.set, np.c_[c.signals @ weights, c.logits][where], c.is_evidence[where]) for c, where in read]
    )
    return Fit(weights, logit / score)


def figures(results: list[tuple[Case, Fit]]) -> dict[str, dict[str, float]]:
    def score(case: Case, fit: Fit, metric: str, cut: int) -> float:
        found = case.is_evidence[fit.order(case)[:cut]].sum()
        return found / case.evidence if metric == "R" else found > 0

    return {
        name: {
            f"{metric}@{cut}": round(
                float(np.mean([score(c, f, metric, cut) for c, f in results if c.set == name])), 3
            )
            for cut in cuts
        }
        for name, (metric, cuts) in SETS.items()
    }


def main(data: Path, cache: Path | None) -> None:
    with cached_models(cache):
        every = list(cases(data))
    fit, without = fitted(every), [fitted([c for c in every if c.fold != fold]) for fold in range(FOLDS)]
    weights = dict(zip(SIGNALS, fit.weights.round(2).tolist(), strict=True))
    text = tomlkit.dumps(
        {
            "weights": weights | {"reranker": round(float(fit.reranker), 3)},
            "cross_validated": figures([(case, without[case.fold]) for case in every]),
        }
    )
    print(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--cache", type=Path, help="a file that keeps the models' outputs between runs")
    options = parser.parse_args()
    main(options.data, options.cache)
