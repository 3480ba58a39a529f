"""Fits the intent classifier: `python -m benchmarks.fit_intents DATA_FOLDER`.

It learns from `data/intents/examples/`, `tests/answers/people/`, and `requests/clinc-train.tsv` in the folder
(CLINC150, Larson et al. 2019, CC BY 3.0), and rewrites `weights.bin` and `fit.toml` in `data/intents/`.
"""

import re
import sys
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tomlkit

from assistant.core.resources import shipped, table
from assistant.core.text import has_han
from assistant.understand import classifier
from assistant.understand.features import features, tokens
from assistant.understand.intents import TELLING, bar_for, without_fillers
from benchmarks import answers

FILES = sorted(shipped("data/intents/examples").glob("*.txt"))
LABELS = [path.stem for path in FILES]
TELLS = np.array([label in TELLING for label in LABELS])

FOLDS = 5
EPOCHS = 12
BATCH = 64
RATE = 0.6
WORDING_DROPPED = 0.4  # Of a message's features in each pass, so that its shape has to carry it.
SHAPE_DROPPED = 0.15
CLINC_WEIGHT = 0.25  # It is larger than our examples together, and holds no statement.
SMALLEST_WEIGHT = 0.25
LOST_COSTS = {"keep": 5, "keep_if_it_may_ask": 1, "keep_if_it_asks": 1}
"""A lost statement, in stray memories. The examples hold more that look like questions than life does."""
ASKED_SHARE = 0.05  # Of statements, about which the user may be asked.


class Example(NamedTuple):
    text: str
    labels: list[str]  # any of which is right
    weight: float = 1.0


class Row(NamedTuple):
    columns: np.ndarray
    dropped: np.ndarray
    scale: float
    allowed: np.ndarray
    weight: float


def own_examples() -> list[Example]:
    labels = {}
    for persona in (each for path in answers.FILES for each in answers.personas(path)):
        labels |= {fact: ["statement", "todo", "done"] for fact in persona.facts.values()}
        labels |= {question: ["question", "agenda"] for question, _ in persona.questions}
    labels |= {line: [path.stem] for path in FILES for line in path.read_text("utf-8").splitlines()}
    return [Example(*each) for each in labels.items()]


def clinc_examples(path: Path) -> list[Example]:
    """Its intents are not ours, so `clinc.toml` says which of our labels each may have."""
    mapping = table("data/intents/clinc.toml")
    labels = {intent: group["labels"] for group in mapping["group"] for intent in group["intents"].split()}
    asking, examples = set(mapping["asking_words"].split()), []
    for intent, text in (line.split("\t") for line in path.read_text("utf-8").splitlines()):
        words = re.findall(r"[a-z]+", text.lower())
        may_tell = intent in mapping["may_tell"].split() and asking.isdisjoint(words)
        if not (intent.endswith("_update") or may_tell):
            allowed = labels.get(intent, mapping["other"])
            is_question = "task" in allowed and any(t.kind == "wh" for t in tokens(text)[:1])
            examples.append(
                Example(text, [x for x in allowed if x != "task" or not is_question], CLINC_WEIGHT)
            )
    return examples


def encoded(examples: list[Example]) -> tuple[list[Row], list[int]]:
    """The rows, and the hash of each column. A feature seen only once, in CLINC, is left out."""
    named = [features(tokens(without_fillers(example.text))) for example in examples]
    seen: Counter[str] = Counter()
    for example, names in zip(examples, named, strict=True):
        seen.update(names * (2 if example.weight == 1 else 1))
    keys = sorted({classifier.hashed(name) for name, count in seen.items() if count > 1})
    column = {key: place for place, key in enumerate(keys)}
    rows = []
    for example, names in zip(examples, named, strict=True):
        kept = [name for name in names if seen[name] > 1]
        columns = np.array([column[classifier.hashed(name)] for name in kept])
        dropped = np.array([WORDING_DROPPED if name[0] == "w" else SHAPE_DROPPED for name in kept])
        allowed = np.array([label in example.labels for label in LABELS])
        rows.append(Row(columns, dropped, classifier.scale(len(names)), allowed, example.weight))
    return rows, keys


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def fitted(rows: list[Row], width: int) -> np.ndarray:
    """AdaGrad with dropout, on the likelihood of any allowed label."""
    random = np.random.default_rng(0)
    weights, squares = np.zeros((width, len(LABELS)), np.float32), np.full(width, 1e-2, np.float32)
    for _ in range(EPOCHS):
        for chosen in np.array_split(random.permutation(len(rows)), len(rows) // BATCH):
            batch = [rows[place] for place in chosen]
            columns, dropped = (np.concatenate([row[part] for row in batch]) for part in (0, 1))
            owner = np.repeat(np.arange(len(batch)), [len(row.columns) for row in batch])
            values = (random.random(len(columns)) >= dropped) / (1 - dropped)
            used, places = np.unique(columns, return_inverse=True)
            inputs = np.zeros((len(batch), len(used)), np.float32)
            inputs[owner, places] = values * np.array([row.scale for row in batch])[owner]
            found = softmax(inputs @ weights[used])
            wanted = (found + 1e-9) * np.array([row.allowed for row in batch])
            errors = (found - wanted / wanted.sum(axis=1, keepdims=True)) * [[row.weight] for row in batch]
            gradient = inputs.T @ errors.astype(np.float32)
            squares[used] += (gradient**2).sum(axis=1)
            weights[used] -= RATE * gradient / np.sqrt(squares[used])[:, None]
    return weights - np.median(weights, axis=1, keepdims=True)


def held_out(rows: list[Row], own: int, width: int) -> np.ndarray:
    """The chances for each of our examples, from a fit that did not see it."""
    folds, scores = np.random.default_rng(0).permutation(own) % FOLDS, np.zeros((own, len(LABELS)))
    for fold in range(FOLDS):
        weights = fitted([row for at, row in enumerate(rows) if at >= own or folds[at] != fold], width)
        for at in np.flatnonzero(folds == fold):
            scores[at] = weights[rows[at].columns].sum(axis=0) * rows[at].scale
    return softmax(scores)


def cheapest_bar(told: np.ndarray, tells: np.ndarray, lost_costs: float) -> float:
    """Each mistake is softened, so that the bar does not leap when a few examples are added."""

    def cost(bar: float) -> float:
        above, below = (told * (1 - bar)) ** 2, (bar * (1 - told)) ** 2
        return float((np.where(tells, lost_costs * below, above) / (above + below)).sum())

    return min((step / 100 for step in range(5, 96)), key=cost)


def thresholds_and_figures(examples: list[Example], chances: np.ndarray) -> dict[str, object]:
    told, tells = chances[:, TELLS].sum(axis=1), np.array([e.labels[0] in TELLING for e in examples])
    names = np.array([bar_for(without_fillers(example.text)) for example in examples])
    bars = {n: cheapest_bar(told[names == n], tells[names == n], costs) for n, costs in LOST_COSTS.items()}
    saved = told >= [bars[name] for name in names]
    sure = np.quantile(told[tells & saved], ASKED_SHARE)
    right = np.array(
        [LABELS[best] in e.labels for e, best in zip(examples, chances.argmax(axis=1), strict=True)]
    )
    chinese = np.array([has_han(example.text) for example in examples])
    figures = {
        language: {
            "examples": int(among.sum()),
            "statements_kept": round(float(saved[among & tells].mean()), 3),
            "others_saved": round(float(saved[among & ~tells].mean()), 3),
            "exact_label": round(float(right[among].mean()), 3),
        }
        for language, among in (("en", ~chinese), ("zh", chinese))
    }
    bars |= {"offer": round(bars["keep"] / 2, 2), "sure": round(float(sure), 2)}
    return {"thresholds": bars, "cross_validated": figures}


def main(data: Path) -> None:
    own = own_examples()
    rows, keys = encoded(own + clinc_examples(data / "requests" / "clinc-train.tsv"))
    weights = fitted(rows, len(keys))
    kept, unit = np.abs(weights).max(axis=1) >= SMALLEST_WEIGHT, round(float(np.abs(weights).max()) / 126, 4)
    packed = np.array(keys, "<u4")[kept].tobytes() + np.round(weights[kept] / unit).astype(np.int8).tobytes()
    fit = {"labels": LABELS, "unit": unit} | thresholds_and_figures(own, held_out(rows, len(own), len(keys)))
    shipped(classifier.WEIGHTS).write_bytes(zlib.compress(packed, 9))
    text = "# Written by `python -m benchmarks.fit_intents`. docs/understanding.md explains it.\n\n"
    shipped(classifier.FIT).write_text(text + tomlkit.dumps(fit), "utf-8")
    print(tomlkit.dumps(fit))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
