"""Trains the matcher on pairs/, fits its thresholds and prints its scores: `python -m training.matcher`.

One lot in ten is held out. The thresholds and scores come from those lots, on the converted model.
"""

import argparse
import math
import random
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from assistant.core.reporting import Reporter
from assistant.core.text import has_han
from assistant.index.reranker import MMARCO, Logits, Pair, Reranker, token_ids
from assistant.search.question import subject_of
from assistant.understand.bert import loaded, prepared
from assistant.understand.terms import terms
from training import thresholds
from training.lots import Block, lots_in
from training.tuning import WIDTH, TunedEncoder, batches_of, fit

FOLDER = Path(__file__).with_name("pairs")
TOKENS = 1_050_000
"""How much it reads in all, which sets the time: about half an hour on one core."""
BATCH_TOKENS, RATE, LAYERS, RANK = 640, 8e-4, 10, 16
KEPT, KEEPING = 0.15, 0.05
"""The share of questions on which it must also keep the published model's relevance, and how firmly."""

NO_CHANGE = {"meant": 0.0, "outdated": 0.0, "superseded": 0.0}
LABELS = {
    "?": {"answers": 1.0},
    "?-": {"answers": 0.0},
    ">": {"meant": 1.0},
    ">-": NO_CHANGE,
    "~": {"meant": 1.0, "outdated": 1.0, "superseded": 1.0},
    "%": {"meant": 1.0, "outdated": 1.0, "superseded": 0.0},
    "~-": NO_CHANGE,
}
WITH_ANOTHER = {"?": 0.7, "?-": 0.15, ">": 0.3, "~": 0.3}
"""How often a text is also shown with another memory of its lot, which it does not fit."""
WITH_THE_LATER = 0.4
"""How often a question is also shown with what outdates its answer, which then answers it."""
IN_ITS_OWN_WORDS = 0.3
"""How often a memory is sought by its opening words. In the lots, shared words mostly count against."""
COMMANDS = (
    ("forget {}", "cancel {}", "{} is done", "{}", "move {} to friday"),
    ("删掉{}", "{}取消了", "{}", "{}改到周五"),
)


@dataclass
class Example:
    pair: Pair
    labels: dict[str, float]


def examples_of(lot: list[Block], chance: random.Random) -> Iterator[Example]:
    held = [set(terms(block.memory)) for block in lot]
    holders = Counter(term for each in held for term in each)

    def another(mark: str, text: str) -> str:
        """Mostly the one that shares most words with the text, as a search would bring."""
        sought, noise = set(terms(text)), chance.choice([0.3, 0.3, 0.3, 9])
        shared = {
            block.memory: sum(1 / holders[term] for term in sought & each) + noise * chance.random()
            for block, each in zip(lot, held, strict=True)
            if text not in block.texts[mark]
        }
        return max(shared, key=shared.__getitem__)

    for block in lot:
        for mark, labels in LABELS.items():
            for text in block.texts[mark]:
                yield Example((text, block.memory), dict(labels))
                if chance.random() < WITH_ANOTHER.get(mark, 0):
                    yield Example((text, another(mark, text)), dict(LABELS[f"{mark[0]}-"]))
        if len(block.memory) < 80 and chance.random() < IN_ITS_OWN_WORDS:
            yield Example((_opening(block.memory, chance), block.memory), {"answers": 0.95})
        if block.texts[">"] and chance.random() < IN_ITS_OWN_WORDS:
            command = chance.choice(COMMANDS[has_han(block.memory)])
            yield Example((command.format(_opening(block.memory, chance)), block.memory), {"meant": 1.0})
        for question in block.texts["?"][:1]:
            for later in (*block.texts["~"], *block.texts["%"]):
                if chance.random() < WITH_THE_LATER:
                    yield Example((question, later), {"answers": 0.9})


def _opening(text: str, chance: random.Random) -> str:
    if has_han(text):
        return text[: max(4, round(len(text) * chance.uniform(0.35, 0.6)))]
    words = [word for word in text.split() if subject_of(word)] or text.split()
    return " ".join(words[: chance.randint(2, 3)])


def split() -> tuple[list[list[Block]], list[list[Block]]]:
    """The lots to learn from, and those held out."""
    learnt, held_out = [], []
    for path in sorted(FOLDER.glob("*.txt")):
        is_held_out = path.stem[-2:].isdigit() and int(path.stem[-2:]) % 10 == 3
        (held_out if is_held_out else learnt).extend(filter(None, lots_in(path)))
    return learnt, held_out


def train(lots: list[list[Block]], tokens: int) -> None:
    torch.manual_seed(0)
    folder, chance = prepared(MMARCO.base, Reporter()), random.Random(0)
    published = loaded(MMARCO.base)
    examples: list[Example] = []
    while sum(len(token_ids(published, each.pair)) for each in examples) < tokens:
        # Each pass draws other memories to go with the texts.
        drawn = [each for lot in lots for each in examples_of(lot, chance)]
        examples += chance.sample(drawn, len(drawn))
    rows = [token_ids(published, each.pair) for each in examples]
    count = int(np.searchsorted(np.cumsum([len(row) for row in rows]), tokens))
    print(f"{len(drawn)} pairs, read {count / len(drawn):.1f} times", flush=True)
    kept = [
        each
        for each, row in zip(examples[:count], rows, strict=False)
        if "answers" in each.labels and (len(row) > 45 or chance.random() < KEPT)
    ]
    for each, logits in zip(kept, Reranker(published).logits([each.pair for each in kept]), strict=True):
        each.labels["relevant"] = logits.relevant

    dense, out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, len(Logits._fields))
    heads: dict[str, nn.Module] = {"classifier.dense": dense, "classifier.out_proj": out}
    with torch.no_grad():
        for name, head in heads.items():
            for part, values in head.named_parameters():
                values[:] = torch.tensor(published.head[f"{name}.{part}"])
        out.weight[1:] *= 0.4  # The published logits are far too sure for the new questions.
    dense.requires_grad_(False)
    model = TunedEncoder(folder, heads, LAYERS, RANK)

    def loss(batch: list[int]) -> Tensor:
        logits = out(torch.tanh(dense(model([rows[at] for at in batch])[0][:, 0])))
        wanted = torch.tensor(
            [[examples[at].labels.get(n, math.nan) for n in Logits._fields] for at in batch]
        )
        known, wanted = ~wanted.isnan(), wanted.nan_to_num()
        drift = functional.smooth_l1_loss(logits[:, 0], wanted[:, 0], reduction="none") * known[:, 0]
        wrong = functional.binary_cross_entropy_with_logits(logits[:, 1:], wanted[:, 1:], reduction="none")
        shares = known[:, 1:] / known[:, 1:].sum(1, keepdim=True).sqrt()
        return ((wrong * shares).sum() + KEEPING * drift.sum()) / len(batch)

    batches = [
        batch
        for start in range(0, count, len(drawn))
        for batch in batches_of(
            [*range(start, min(start + len(drawn), count))], lambda at: len(rows[at]), BATCH_TOKENS, start
        )
    ]
    fit(model, batches, loss, RATE, f"matcher-{zlib.crc32(repr(rows[:count]).encode()):08x}")
    assert MMARCO.adapter
    model.save(MMARCO.adapter)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.matcher", description=__doc__)
    parser.add_argument("--tokens", type=int, default=TOKENS, help="how much to read; 0 only fits thresholds")
    tokens = parser.parse_args().tokens
    learnt, held_out = split()
    if tokens:
        train(learnt, tokens)
    thresholds.refit(held_out)
