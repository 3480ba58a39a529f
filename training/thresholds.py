"""Fits the matcher's calibration and thresholds on held-out lots, and prints its scores there."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from assistant.core.reporting import Reporter
from assistant.core.resources import shipped
from assistant.index.reranker import MMARCO, Pair, Reranker
from assistant.search.matcher import evidence
from assistant.understand.bert import loaded, prepared
from training.lots import Block

WRONG_CHANGES = 0.02
"""The share of look-alikes that may reach `act`."""
OFFERED = 0.9
"""The share of true changes that must reach `offer`."""
WRONG_ANSWERS = 0.1
"""The share of near misses that may be given as answers."""
DECLINED = 0.82
"""The share of near misses that must stay under `closest`."""
CLASSES = {
    "answers": (["?"], ["?-"]),
    "meant": ([">", "~", "%"], [">-"]),
    "outdated": (["~", "%"], ["~-"]),
    "superseded": (["~"], ["%", "~-"]),
}
"""For each judgement, the marks of which it is true, and those of which it is false."""

Values = NDArray[np.float64]


def calibration(true: Values, false: Values) -> tuple[float, float]:
    """A logistic regression on the logit, by Newton's method, with both classes weighing the same."""
    inputs = np.stack([np.concatenate([true, false]), np.ones(len(true) + len(false))], axis=1)
    labels = np.arange(len(inputs)) < len(true)
    weights, fitted = np.where(labels, 1 / len(true), 1 / len(false)), np.zeros(2)
    for _ in range(20):
        chances = 1 / (1 + np.exp(-inputs @ fitted))
        curvature = (inputs.T * weights * chances * (1 - chances)) @ inputs
        fitted += np.linalg.solve(curvature, inputs.T @ (weights * (labels - chances)))
    return round(float(fitted[0]), 3), round(float(fitted[1]), 3)


def refit(lots: Sequence[list[Block]]) -> None:
    prepared(MMARCO, Reporter())

    def pairs(marks: Iterable[str]) -> list[Pair]:
        return [(text, b.memory) for lot in lots for b in lot for mark in marks for text in b.texts[mark]]

    every = pairs(["?", "?-", ">", ">-", "~", "~-", "%"])
    logits = dict(zip(every, Reranker(loaded(MMARCO)).logits(every), strict=True))
    scales, chances = {}, {}
    for name, classes in CLASSES.items():
        both = [np.array([evidence(logits[pair], name) for pair in pairs(marks)]) for marks in classes]
        scale, shift = scales[name] = calibration(*both)
        chances[name] = [1 / (1 + np.exp(-scale * values - shift)) for values in both]
    look_alikes = np.concatenate([chances[name][1] for name in ("meant", "outdated", "superseded")])
    thresholds = {
        "act": np.quantile(look_alikes, 1 - WRONG_CHANGES),
        "offer": np.quantile(chances["meant"][0], 1 - OFFERED),
        "answer": np.quantile(chances["answers"][1], 1 - WRONG_ANSWERS),
        "closest": np.quantile(chances["answers"][1], DECLINED),
    }
    lines = ["# Written by `python -m training.matcher`.", "", "[thresholds]"]
    lines += [f"{name} = {value:.3f}" for name, value in thresholds.items()]
    lines += ["", "# What each logit is multiplied by, and what is then added.", "[calibration]"]
    lines += [f"{name} = {list(values)}" for name, values in scales.items()]
    shipped("data/encoders/matcher.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    for name, (true, false) in chances.items():
        for threshold in ("answer", "closest") if name == "answers" else ("act", "offer"):
            least = thresholds[threshold]
            print(
                f"{name} at {threshold} ({least:.2f}): {np.mean(true >= least):.1%} of {len(true)} true,"
                f" {np.mean(false >= least):.1%} of {len(false)} look-alikes"
            )
