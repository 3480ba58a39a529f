"""Time and peak memory of importing a large ChatGPT export, and many JSON lines.

Run as `python -m benchmarks.large_export`. Every import is the installed command in a process of its own.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from itertools import accumulate
from pathlib import Path
from typing import Any

COMMAND = str(Path(sys.executable).with_name("assistant"))
TURNS = 20

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = [one + other for one in _SYLLABLES for other in _SYLLABLES]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def prose(rng: random.Random, characters: int, chinese: bool) -> str:
    if chinese:
        return "".join(chr(0x4E00 + int(2500 * rng.random() ** 3)) for _ in range(characters // 3))
    return " ".join(rng.choices(_WORDS, cum_weights=_WEIGHTS, k=characters // 5))


def _conversation(rng: random.Random, number: int) -> dict[str, Any]:
    """One in four is in Chinese. Questions have about 150 characters of English, replies 2,000."""
    keys = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(TURNS)]
    mapping = {}
    for turn, key in enumerate(keys):
        text = prose(rng, 2000 if turn % 2 else 150, chinese=number % 4 == 0)
        message = {
            "id": key,
            "author": {"role": "assistant" if turn % 2 else "user", "name": None, "metadata": {}},
            "create_time": 1.7e9 + number * 3600 + turn,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "metadata": {"citations": [], "request_id": key, "model_slug": "gpt-4o"},
            "recipient": "all",
        }
        parent = keys[turn - 1] if turn else None
        mapping[key] = {
            "id": key,
            "message": message,
            "parent": parent,
            "children": keys[turn + 1 : turn + 2],
        }
    return {"title": f"Conversation {number}", "mapping": mapping, "current_node": keys[-1], "id": keys[0]}


def _write_export(path: Path, megabytes: float) -> int:
    """Returns how many messages it holds."""
    rng, count = random.Random(0), 0
    with path.open("wb") as out:
        while out.tell() < megabytes * 1e6:
            out.write((", " if count else "[").encode() + json.dumps(_conversation(rng, count)).encode())
            count += 1
        out.write(b"]")
    return count * TURNS


def _write_lines(path: Path, count: int) -> int:
    """Every other line has the same words, which is the worst case for telling what is known."""
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as out:
        for number in range(count):
            text = "Thanks" if number % 2 else f"{prose(rng, 60, chinese=number % 8 == 0)} tomorrow"
            out.write(json.dumps({"text": text, "ref": f"line-{number}"}) + "\n")
    return count


def _imported(path: Path, expected: int, *options: str) -> dict[str, float]:
    environment = os.environ | {"ASSISTANT_HOME": str(path.with_suffix(".home"))}
    arguments = [COMMAND, "memory", "import", str(path), "--json", *options]
    started = time.monotonic()
    with subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE) as process:
        assert process.stdout
        counts = json.loads(process.stdout.read())
        _, status, usage = os.wait4(process.pid, 0)
    if status or counts["added"] != expected:
        raise RuntimeError(f"{path.name}: expected {expected} added, got {counts} and status {status}")
    return {
        "added": expected,
        "seconds": round(time.monotonic() - started, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)),
    }


def run(megabytes: float = 200, sample_megabytes: float = 1, lines: int = 100_000) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        large, plain, indexed, few, many = (
            Path(name, f"{stem}.json") for stem in ("large", "plain", "indexed", "few", "many")
        )
        results: dict[str, Any] = {
            "export": _imported(large, _write_export(large, megabytes), "--no-index"),
            "export_again": _imported(large, 0, "--no-index"),
            "sample": _imported(plain, _write_export(plain, sample_megabytes), "--no-index"),
            "sample_indexed": _imported(indexed, _write_export(indexed, sample_megabytes)),
            "tenth_of_lines": _imported(few, _write_lines(few, lines // 10), "--no-index"),
            "lines": _imported(many, _write_lines(many, lines), "--no-index"),
        }
    growth = results["lines"]["cpu_seconds"] / results["tenth_of_lines"]["cpu_seconds"]
    return {"megabytes": megabytes, **results, "cpu_growth_for_ten_times_the_lines": round(growth, 1)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200)
    parser.add_argument("--sample-megabytes", type=float, default=1)
    parser.add_argument("--lines", type=int, default=100_000)
    print(json.dumps(run(**vars(parser.parse_args())), indent=2))
