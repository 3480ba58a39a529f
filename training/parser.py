"""Trains the parser: `python -m training.parser`."""

import argparse
import hashlib
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from assistant.core.reporting import Reporter
from assistant.understand.bert import Model, loaded, prepared
from assistant.understand.checkpoints import PARSER
from assistant.understand.encoder import TOKEN_OUTPUTS
from assistant.understand.labels import FLAGS, OPERATIONS, PEOPLE, ROLES
from assistant.understand.tokens import tokenised
from training import corpus
from training.tuning import WIDTH, WORK, TunedEncoder, batches_of, fit

ROUNDS = ((0.25, 2), (0.5, 2), (1, 5))
"""Each round's share of the lots, and its epochs.

Each goes on from the weights of the one before, and leaves its own in `WORK`, for the learning curve.
"""
RANK, BATCH_TOKENS, RATE = 32, 720, 1.2e-3
DEPTH = 8
"""Of twelve layers. The top four were trained to blur a sentence into one vector, and read no better."""
MENDING_WEIGHT = 2
"""Lots of the letter j mend known misreadings with few examples, and so are seen more often."""
UNKNOWN = -100
_MARKS_PEOPLE = ("fact", "event", "revise", "recall")


@dataclass(frozen=True)
class Target:
    ids: list[int]
    anchors: list[int]
    tokens: list[list[int]]
    """For each token, the right value of each of `TOKEN_OUTPUTS`."""
    requests: list[tuple[list[int], list[bool], list[float]]]
    """Its tokens' anchors, the operations that it may be, and its flags."""


def target_of(model: Model, message: corpus.Written) -> Target:
    tokens = tokenised(model, message.text, message.after)
    rows, anchors, before = [], [[] for _ in message.parts], None
    for (start, end), anchor in zip(tokens.places, tokens.anchors, strict=True):
        part = bisect_right(message.starts, start) - 1
        span = next((span for span in message.spans if span.overlaps(start, end)), None)
        begins = int(span is not before)
        role = [ROLES.index(span.tag) + 1, begins] if span and span.tag in ROLES else [0, UNKNOWN]
        if span and span.tag in PEOPLE:
            person = [PEOPLE.index(span.tag) + 1, begins]
        else:  # People are marked only in some operations, and never inside another span.
            is_marked = (
                message.marks_people
                and message.parts[part].operation in _MARKS_PEOPLE
                and not (span and span.tag in ("ref", "party", "topic", "item", "new", "alias"))
            )
            person = [0 if is_marked else UNKNOWN, UNKNOWN]
        row = [*role, *person, int(not anchors[part]) if rows else UNKNOWN]
        rows.append(row if message.marks_spans else [UNKNOWN] * len(row))
        anchors[part].append(anchor)
        before = span
    requests = [
        (
            own,
            [name in part.operation.split("/") for name in OPERATIONS],
            [float(flag in part.flags) if message.marks_spans else UNKNOWN for flag in FLAGS],
        )
        for own, part in zip(anchors, message.parts, strict=True)
        if own
    ]
    return Target(tokens.ids, tokens.anchors, rows, requests)


def loss(encoder: TunedEncoder, batch: list[Target]) -> Tensor:
    states = encoder([target.ids for target in batch])
    at_tokens = torch.cat([row[target.anchors] for row, target in zip(states, batch, strict=True)])
    outputs = encoder.head["tokens"](functional.dropout(at_tokens, 0.1)).split(TOKEN_OUTPUTS, dim=1)
    wanted = torch.tensor([row for target in batch for row in target.tokens]).T
    total = torch.zeros(())
    for scores, right in zip(outputs, wanted, strict=True):
        scores = functional.pad(scores, (1, 0)) if scores.shape[1] == 1 else scores
        total = total + functional.cross_entropy(scores, right, ignore_index=UNKNOWN, reduction="sum") * 0.3
    requests = [(row, *each) for row, target in zip(states, batch, strict=True) for each in target.requests]
    means = functional.dropout(torch.stack([row[own].mean(0) for row, own, _, _ in requests]), 0.1)
    operations, flags = (torch.tensor([request[at] for request in requests]) for at in (2, 3))
    chances = encoder.head["operation"](means).log_softmax(1)
    right = chances.masked_fill(~operations, -torch.inf).logsumexp(1)
    total = total - (0.98 * right + 0.02 * chances.mean(1)).sum()
    total = total + functional.binary_cross_entropy_with_logits(
        encoder.head["flags"](means), flags.clamp(0), (flags != UNKNOWN).float(), reduction="sum"
    )
    return total / len(at_tokens) * 10


def train(rounds: Sequence[tuple[float, int]] = ROUNDS, start: Path | None = None) -> None:
    torch.manual_seed(0)
    folder, model = prepared(PARSER.base, Reporter()), loaded(PARSER.base)
    sizes = {"tokens": sum(TOKEN_OUTPUTS), "operation": len(OPERATIONS), "flags": len(FLAGS)}
    heads = {name: nn.Linear(WIDTH, size) for name, size in sizes.items()}
    nn.init.constant_(heads["flags"].bias, -5)
    encoder, seeds, run = TunedEncoder(folder, {**heads}, DEPTH, RANK, DEPTH), count(), ""
    if start:
        encoder.load(start)
        run = hashlib.sha256(start.read_bytes()).hexdigest()
    for number, (share, epochs) in enumerate(rounds, 1):
        every = corpus.lots("train").items()
        lots = {name: lot for at, (name, lot) in enumerate(every) if at * share % 1 < share}
        examples = [
            each for name, lot in lots.items() for each in lot * (MENDING_WEIGHT if name[3] == "j" else 1)
        ]
        # Other examples or settings make another run, which must not go on from this one's state.
        run = hashlib.sha256(repr((run, examples, epochs, RATE, DEPTH, RANK)).encode()).hexdigest()[:8]
        print(f"Training the parser on {sum(map(len, lots.values())):,} messages", flush=True)
        batches = []
        for seed in islice(seeds, epochs):
            variations = corpus.Variations(examples, seed)
            targets = [target_of(model, variations.of(example)) for example in examples]
            batches += batches_of(targets, lambda target: len(target.ids), BATCH_TOKENS, seed)
        fit(encoder, batches, partial(loss, encoder), RATE, f"parser-{run}")
        encoder.save(WORK / f"parser-round-{number}.npz")
    if start:  # Each run has slips of its own, and the mean of two has fewer than either.
        encoder.load(start, share=0.5)
    assert PARSER.adapter
    encoder.save(PARSER.adapter)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.parser", description=__doc__)
    parser.add_argument("--more", type=int, metavar="EPOCHS", help="go on from the shipped weights")
    if more := parser.parse_args().more:
        train([(1, more)], PARSER.adapter)
    else:
        train()
