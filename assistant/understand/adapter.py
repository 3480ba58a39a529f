"""Merges what training learnt into a copy of a converted model, so that new weights need no new download.

An adapter holds two low-rank factors for each tuned matrix (`NAME.up`, `NAME.down`) or for some of its rows
(`NAME.rows`), new values for the small vectors under their own names, the heads (`head.NAME`), and how many
layers are used (`depth`).
"""

import math
import re
import shutil
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.understand.conversion import HEAD

MODEL = "model.bin"
_TYPES = ("float32", "int8", "int16", "int32", "float16")


def merge(base: Path, adapter: Path, target: Path) -> None:
    with np.load(adapter) as file:
        learnt = {name: values.astype(np.float32) for name, values in file.items()}
    shutil.copytree(base, target, dirs_exist_ok=True, ignore=shutil.ignore_patterns(MODEL))
    _copy_layers(base / MODEL, target / MODEL, int(learnt["depth"]))
    weights = variables(target / MODEL, "r+")
    for name, weight in weights.items():
        if name in learnt:
            weight[:] = learnt[name]
        elif f"{name}.up" in learnt:
            scale, rows = (
                weights[f"{name}_scale"],
                learnt.get(f"{name}.rows", np.arange(len(weight))).astype(int),
            )
            tuned = weight[rows] / scale[rows, None] + learnt[f"{name}.up"] @ learnt[f"{name}.down"]
            scale[rows] = 127 / np.abs(tuned).max(axis=1)
            weight[rows] = np.rint(tuned * scale[rows, None])
    heads: dict[str, Any] = {name[5:]: values for name, values in learnt.items() if name.startswith("head.")}
    np.savez(target / HEAD, **heads)


def variables(model: Path, mode: Literal["r", "r+"] = "r") -> dict[str, NDArray[Any]]:
    """The arrays in a CTranslate2 model, mapped from its file."""
    mapped = np.memmap(model, mode=mode)
    return {
        entry.name: np.frombuffer(mapped, entry.type, math.prod(entry.shape), entry.data).reshape(entry.shape)
        for entry in _entries(model)
    }


class _TensorEntry(NamedTuple):
    name: str
    type: str
    shape: tuple[int, ...]
    start: int
    data: int
    end: int


def _entries(model: Path) -> Iterator[_TensorEntry]:
    """The file holds a header that ends in their count, the entries, and the count of aliases."""
    with model.open("rb") as file:
        _numbers(file, "I")
        _string(file)
        for _ in range(_numbers(file, "II")[1]):
            start, name, shape = file.tell(), _string(file), _numbers(file, "I" * _numbers(file, "B")[0])
            kind, size = _numbers(file, "BI")
            yield _TensorEntry(name, _TYPES[kind], shape, start, file.tell(), file.seek(size, 1))


def _copy_layers(source: Path, target: Path, depth: int) -> None:
    entries, whole = list(_entries(source)), np.memmap(source, mode="r")
    layers = (re.match(r"encoder/layer_(\d+)/", entry.name) for entry in entries)
    kept = [entry for entry, layer in zip(entries, layers, strict=True) if not layer or int(layer[1]) < depth]
    with target.open("wb") as file:
        file.write(bytes(whole[: entries[0].start - 4]) + struct.pack("<I", len(kept)))
        for entry in kept:
            file.write(whole[entry.start : entry.end].data)
        file.write(whole[entries[-1].end :].data)


def _numbers(file: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))


def _string(file: BinaryIO) -> str:
    return file.read(_numbers(file, "H")[0])[:-1].decode()
