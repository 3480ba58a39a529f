"""Fits the verdict between an answer, the closest and nothing: `python -m benchmarks.fit_verdict`.

It learns from `tests/answers/people/`, and rewrites `data/verdict.toml`.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomlkit

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Filters
from assistant.core.resources import shipped
from assistant.profile import Profile
from assistant.search import verdict
from assistant.search.recall import considered, second_look
from benchmarks.answers import FILES, NOW, personas
from benchmarks.model_cache import cached_models

WORDS_ALONE = ("prior", "coverage", "complete", "objections", "person")
WITH_VECTORS = (*WORDS_ALONE, "similarity", "margin")
WITH_RERANKER = (*WITH_VECTORS, "lead")
MODELS = {"with_reranker": WITH_RERANKER, "with_vectors": WITH_VECTORS, "words_alone": WORDS_ALONE}
# Where the costs start. Some objections are rare, and an estimate from a few cases would be wild.
EXPECTED_COSTS = {
    "lacks_kind_wanted": 1.0,  # Times the kind's own cost, in `data/answering.toml`.
    "lacks_exact_word": 0.55,
    "bare_figure": 0.4,
    "person_absent": 0.4,
    "unknown_name": 0.8,
    "second_person": 0.1,
    "unasked_owner": 0.15,
    "rival": 0.3,
    "another_place": 0.45,
    "another_thing": 0.45,
    "narrower_thing": 0.1,
    "shares_only_a_person": 0.35,
    "other_way_round": 1.0,
    "another_past_day": 0.5,
    "another_day": 0.12,
    "doubled_length": 0.05,
    "partial_note": 0.45,
    "whole_note": 0.25,
}
WEIGHT_RIDGE, COST_RIDGE = 0.05, 3.0
LIKELIEST = 2
WRONG_COSTS = {"answer": 3, "closest": 0.7}
"""What a wrong memory costs under each verdict, in right ones that fall short of it."""
BARS = np.arange(-4, 4, 0.1)


class Case(NamedTuple):
    fold: str
    kind: str  # "answerable", "near" or "none"
    signals: np.ndarray  # a row a memory, a column for each of WITH_RERANKER
    objections: np.ndarray  # a column for each of EXPECTED_COSTS, and the last for a veto
    is_right: np.ndarray


class Fit(NamedTuple):
    names: tuple[str, ...]
    weights: np.ndarray
    costs: np.ndarray

    def scores(self, case: Case) -> np.ndarray:
        return inputs(case, self.costs)[:, : len(self.names)] @ self.weights


def cases() -> Iterator[Case]:
    for path, persona in ((file, each) for file in FILES for each in personas(file)):
        with tempfile.TemporaryDirectory() as home, closing(opened(home)) as profile:
            store = profile.store
            keys = {store.add(store.draft(text)).memory.id: key for key, text in persona.facts.items()}
            for text, expected in persona.questions:
                asked = verdict.Question(text, profile.context.now())
                _, matches, meaning = considered(profile, asked, Filters())
                if asked.has_a_subject and matches:
                    meaning = second_look(profile, asked, matches, meaning)
                    yield Case(
                        path.stem,
                        expected[0] if expected[0] in ("near", "none") else "answerable",
                        np.array([[m.signals(meaning)[name] for name in WITH_RERANKER] for m in matches]),
                        np.array(
                            [[m.objections.get(n, 0) for n in (*EXPECTED_COSTS, "veto")] for m in matches]
                        ),
                        np.array([keys.get(m.memory.id) in expected for m in matches]),
                    )


def opened(home: str) -> Profile:
    return Profile(Context(load_settings({}, home=home, now=NOW)))


def inputs(case: Case, costs: np.ndarray) -> np.ndarray:
    signals = case.signals.copy()
    signals[:, WITH_VECTORS.index("objections")] = case.objections @ [*costs, verdict.VETO]
    return signals


def logistic(rows: np.ndarray, is_right: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Newton's method."""
    weights = np.zeros(rows.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows + np.diag(ridge)
        weights -= np.linalg.solve(curvature, rows.T @ (chances - is_right) + ridge * weights)
    return weights


def fitted(among: list[Case], names: tuple[str, ...], costs: np.ndarray | None = None) -> Fit:
    """Only the likeliest memories decide a verdict, so one fit finds them and another learns from them."""
    first = regression(among, names, costs)
    tops = ((case, np.argsort(-first.scores(case))[:LIKELIEST]) for case in among)
    return regression([Case(*c[:2], *(part[top] for part in c[2:])) for c, top in tops], names, costs)


def regression(among: list[Case], names: tuple[str, ...], costs: np.ndarray | None) -> Fit:
    """Without costs, it fits those too, as departures from the expected ones."""
    start = np.array([*EXPECTED_COSTS.values()]) if costs is None else costs
    rows = np.vstack([inputs(case, start)[:, : len(names)] for case in among])
    is_right, ridge = np.concatenate([case.is_right for case in among]), np.full(len(names), WEIGHT_RIDGE)
    if costs is not None:
        return Fit(names, logistic(rows, is_right, ridge), costs)
    objections = np.vstack([case.objections[:, :-1] for case in among])
    both = logistic(np.hstack([rows, objections]), is_right, np.r_[ridge, np.full(len(start), COST_RIDGE)])
    return regression(
        among, names, np.maximum(start + both[len(names) :] / both[names.index("objections")], 0)
    )


def best_of(among: list[Case], fit: Fit) -> list[tuple[str, float, bool]]:
    """For each question its kind, its best score, and whether that memory is right."""
    scored = ((case, fit.scores(case)) for case in among)
    return [(case.kind, scores.max(), case.is_right[scores.argmax()]) for case, scores in scored]


def shares(best: list[tuple[str, float, bool]], closest: float) -> dict[str, float]:
    def share(of: str) -> float:
        outcomes = [
            (score >= closest and right) if of == "answerable" else score < closest
            for kind, score, right in best
            if kind == of
        ]
        return round(float(np.mean(outcomes)), 3)

    return {
        "answered": share("answerable"),
        "near_misses_declined": share("near"),
        "unrelated_declined": share("none"),
    }


def thresholds(best: list[tuple[str, float, bool]]) -> dict[str, float]:
    """The bars with the fewest mistakes. Each mistake is softened, so that no single question sets a bar."""
    scores, is_right = np.array([each[1] for each in best]), np.array([each[2] for each in best])
    passes = 1 / (1 + np.exp((BARS[:, None] - scores) / 0.5))

    def cheapest(wrong_costs: float) -> float:
        return round(
            float(BARS[np.where(is_right, 1 - passes, wrong_costs * passes).sum(axis=1).argmin()]), 1
        )

    return {name: cheapest(costs) for name, costs in WRONG_COSTS.items()}


def held_out(every: list[Case], names: tuple[str, ...]) -> list[tuple[str, float, bool]]:
    """Each file's questions, scored by a fit to the other files."""
    best = []
    for fold in sorted({case.fold for case in every}):
        rest = [case for case in every if case.fold != fold]
        fit = fitted(rest, names, fitted(rest, WITH_RERANKER).costs)
        best += best_of([case for case in every if case.fold == fold], fit)
    return best


def main(cache: Path | None) -> None:
    with cached_models(cache):
        every = list(cases())
    costs = fitted(every, WITH_RERANKER).costs
    unseen = {model: held_out(every, names) for model, names in MODELS.items()}
    bars = thresholds(unseen["with_reranker"])
    text = tomlkit.dumps(
        {
            "thresholds": bars,
            "weights": {
                model: dict(zip(names, fitted(every, names, costs).weights.round(2).tolist(), strict=True))
                for model, names in MODELS.items()
            },
            "costs": dict(zip(EXPECTED_COSTS, costs.round(2).tolist(), strict=True)),
            "cross_validated": {
                model: {"questions": len(best)} | shares(best, bars["closest"])
                for model, best in unseen.items()
            },
        }
    )
    heading = "# Written by `python -m benchmarks.fit_verdict`. docs/understanding.md explains it.\n\n"
    shipped(verdict.FIT).write_text(heading + text, "utf-8")
    print(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a file that keeps the models' outputs between runs")
    main(parser.parse_args().cache)
