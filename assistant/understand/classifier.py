"""Logistic regression over a message's features. `benchmarks/fit_intents.py` writes the weights."""

import math
import struct
import zlib
from bisect import bisect_left
from functools import cache
from typing import Any

from assistant.core.resources import shipped, table
from assistant.understand.features import Token, features

WEIGHTS = "data/intents/weights.bin"
"""Compressed: the features' hashes in order, as little-endian uint32; then an int8 a feature and label."""
FIT = "data/intents/fit.toml"


def fit() -> dict[str, Any]:
    """The labels, the weights' unit, and the thresholds."""
    return table(FIT)


def hashes(said: list[Token]) -> list[int]:
    return [hashed(name) for name in features(said)]


def hashed(feature: str) -> int:
    return zlib.crc32(feature.encode(errors="replace"))


def scale(feature_count: int) -> float:
    """Keeps a long message from being surer than a short one merely for its length."""
    return float(feature_count**-0.5)


def chances(said: list[Token]) -> dict[str, float]:
    """How likely each label is. They sum to 1."""
    (known, weights), labels, keys = _weights(), fit()["labels"], hashes(said)
    places = ((bisect_left(known, key, hi=len(known) - 1), key) for key in keys)
    rows = [weights[at * len(labels) : (at + 1) * len(labels)] for at, key in places if known[at] == key]
    scores = [sum(column) * fit()["unit"] * scale(len(keys)) for column in zip(*rows, strict=True)]
    odds = [math.exp(score - max(scores)) for score in scores]
    return {label: each / sum(odds) for label, each in zip(labels, odds, strict=True)}


@cache
def _weights() -> tuple[tuple[int, ...], memoryview]:
    data = zlib.decompress(shipped(WEIGHTS).read_bytes())
    count = len(data) // (4 + len(fit()["labels"]))
    return struct.unpack_from(f"<{count}I", data), memoryview(data)[4 * count :].cast("b")
