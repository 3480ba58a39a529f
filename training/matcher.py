"""Trains the matcher on pairs/, fits its thresholds and prints its scores: `python -m training.matcher`.

One lot in ten is held out. The thresholds and scores come from those lots, on the converted model.
"""

import argparse
import math
import random
import zlib
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from assistant.core.config import load_settings
from assistant.core.reporting import Reporter
from assistant.index.embedder import BuiltinEmbedder
from assistant.index.reranker import MMARCO, Logits, relevance, shares, token_ids
from assistant.understand.bert import loaded, prepared
from training import corpus, thresholds
from training.lots import Block, lots_in
from training.pair_examples import Example, Neighbours, of_messages, of_pairs, with_its_day
from training.tuning import WIDTH, TunedEncoder, batches_of, fit

FOLDER = Path(__file__).with_name("pairs")
TOKENS = 5_500_000
"""How much it reads in all, which sets the time: about an hour on one core."""
BATCH_TOKENS, RATE, LAYERS, RANK = 900, 1.1e-3, 8, 32
KEPT, KEEPING = 0.3, 0.15
"""The share of questions on which it must also keep the published model's relevance, and how firmly."""
HIDDEN = 128
PRIOR = 0.25
"""What that relevance counts for in each judgement at first. It is far too sure for these."""


def split() -> tuple[list[list[Block]], list[list[Block]]]:
    """The lots to learn from, and those held out."""
    learnt, held_out = [], []
    for path in sorted(FOLDER.glob("*.txt")):
        is_held_out = path.stem[-2:].isdigit() and int(path.stem[-2:]) % 10 == 3
        (held_out if is_held_out else learnt).extend(filter(None, lots_in(path)))
    return learnt, held_out


def train(lots: list[list[Block]], tokens: int, start: Path | None = None) -> None:
    torch.manual_seed(0)
    folder, chance = prepared(MMARCO.base, Reporter()), random.Random(0)
    published = loaded(MMARCO.base)
    messages = [[part for each in lot for part in each.parts] for lot in corpus.lots("train").values()]
    neighbours = Neighbours(BuiltinEmbedder(load_settings({}), Reporter()), lots, messages)
    examples: list[Example] = []
    rows: list[list[int]] = []
    while sum(map(len, rows)) < tokens:
        # Each pass draws other memories to go with the texts.
        drawn = [with_its_day(each, chance) for lot in lots for each in of_pairs(lot, neighbours, chance)]
        drawn += [each for lot in messages for each in of_messages(lot, chance)]
        chance.shuffle(drawn)
        examples += drawn
        rows += [token_ids(published, each.pair) for each in drawn]
    count = int(np.searchsorted(np.cumsum([len(row) for row in rows]), tokens))
    print(f"{len(drawn)} pairs, read {count / len(drawn):.1f} times", flush=True)
    asked = [at for at in range(count) if "answers" in examples[at].labels]
    kept = [
        at for at in asked if len(rows[at]) > 45 or zlib.crc32(bytes(np.array(rows[at]))) % 100 < KEPT * 100
    ]
    known: dict[tuple[str, str], float] = {}
    for batch in batches_of(
        [*{examples[at].pair: at for at in kept}.values()], lambda at: len(rows[at]), 200, 0
    ):
        scores = relevance(published, published.states([rows[at] for at in batch]))
        known |= {examples[at].pair: score for at, score in zip(batch, scores.tolist(), strict=True)}
    for at in kept:
        examples[at].labels["relevant"] = known[examples[at].pair]

    judgements = len(Logits._fields) - 1
    dense, out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 1)
    inner, outer = nn.Linear(3 * WIDTH, HIDDEN), nn.Linear(HIDDEN + 1, judgements)
    heads: dict[str, nn.Module] = {"classifier.dense": dense, "classifier.out_proj": out}
    with torch.no_grad():
        for name, head in heads.items():
            for part, values in head.requires_grad_(False).named_parameters():
                values[:] = torch.tensor(published.head[f"{name}.{part}"])
        outer.weight[:, -1] = PRIOR
    model = TunedEncoder(folder, heads | {"judge.inner": inner, "judge.outer": outer}, LAYERS, RANK)
    if start:
        model.load(start)

    def loss(batch: list[int]) -> Tensor:
        states = model([rows[at] for at in batch])
        relevant = out(torch.tanh(dense(states[:, 0])))
        means = (torch.tensor(shares([rows[at] for at in batch])) @ states).flatten(1)
        hidden = functional.relu(inner(functional.dropout(means, 0.1)))
        logits = outer(torch.cat([hidden, relevant.detach()], dim=1))
        wanted = torch.tensor(
            [[examples[at].labels.get(n, math.nan) for n in Logits._fields] for at in batch]
        )
        is_known, wanted = ~wanted.isnan(), wanted.nan_to_num()
        drift = functional.smooth_l1_loss(relevant[:, 0], wanted[:, 0], reduction="none") * is_known[:, 0]
        wrong = functional.binary_cross_entropy_with_logits(logits, wanted[:, 1:], reduction="none")
        weights = is_known[:, 1:] / is_known[:, 1:].sum(1, keepdim=True).sqrt()
        return ((wrong * weights).sum() + KEEPING * drift.sum()) / len(batch)

    batches = [
        batch
        for first in range(0, count, len(drawn))
        for batch in batches_of(
            [*range(first, min(first + len(drawn), count))], lambda at: len(rows[at]), BATCH_TOKENS, first
        )
    ]
    fit(model, batches, loss, RATE, f"matcher-{zlib.crc32(repr((start, rows[:count])).encode()):08x}")
    if start:  # Each run has slips of its own, and a blend has fewer than either.
        model.load(start, share=0.35)
    assert MMARCO.adapter
    model.save(MMARCO.adapter)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.matcher", description=__doc__)
    parser.add_argument("--tokens", type=int, default=TOKENS, help="how much to read; 0 only fits thresholds")
    parser.add_argument("--more", action="store_true", help="go on from the shipped weights")
    given = parser.parse_args()
    learnt, held_out = split()
    if given.tokens:
        train(learnt, given.tokens, MMARCO.adapter if given.more else None)
    thresholds.refit(held_out)
