"""Merges what training learnt into a copy of a converted model, so that new weights need no new download.

An adapter holds two low-rank factors for each tuned matrix (`NAME.up`, `NAME.down`), new values for the small
vectors under their own names, and the heads (`head.NAME`).
"""

import math
import shutil
import struct
import zlib
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray

from assistant.understand.conversion import HEAD

MODEL = "model.bin"
_TYPES = ("float32", "int8", "int16", "int32", "float16")


@cache
def name_of(adapter: Path) -> str:
    """It changes with the contents, so that a new release's adapter is merged anew."""
    return f"{adapter.stem}-{zlib.crc32(adapter.read_bytes()):08x}"


def merge(base: Path, adapter: Path, target: Path) -> None:
    shutil.copytree(base, target, dirs_exist_ok=True)
    weights = variables(target / MODEL, "r+")
    with np.load(adapter) as file:
        learnt = {name: values.astype(np.float32) for name, values in file.items()}
    for name, weight in weights.items():
        if name in learnt:
            weight[:] = learnt[name]
        elif f"{name}.up" in learnt:
            scale = weights[f"{name}_scale"]
            tuned = weight / scale[:, None] + learnt[f"{name}.up"] @ learnt[f"{name}.down"]
            scale[:] = 127 / np.abs(tuned).max(axis=1)
            weight[:] = np.rint(tuned * scale[:, None])
    heads: dict[str, Any] = {name[5:]: values for name, values in learnt.items() if name.startswith("head.")}
    np.savez(target / HEAD, **heads)


def variables(model: Path, mode: Literal["r", "r+"] = "r") -> dict[str, NDArray[Any]]:
    """The arrays in a CTranslate2 model, mapped from its file."""
    mapped, found = np.memmap(model, mode=mode), {}
    with model.open("rb") as file:
        _numbers(file, "I")
        _string(file)
        _, count = _numbers(file, "II")
        for _ in range(count):
            name, shape = _string(file), _numbers(file, "I" * _numbers(file, "B")[0])
            kind, size = _numbers(file, "BI")
            found[name] = np.frombuffer(mapped, _TYPES[kind], math.prod(shape), file.tell()).reshape(shape)
            file.seek(size, 1)
    return found


def _numbers(file: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))


def _string(file: BinaryIO) -> str:
    return file.read(_numbers(file, "H")[0])[:-1].decode()
