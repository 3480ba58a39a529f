"""Runs the installed command as a user would, and measures the whole process."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.generated import NOW
from tests.servers.open_meteo import OpenMeteo

COMMAND = str(Path(sys.executable).with_name("assistant"))


@dataclass(frozen=True)
class Ended:
    seconds: float
    cpu_seconds: float
    peak_mb: int
    out: str


@contextmanager
def surroundings() -> Iterator[dict[str, str]]:
    """An environment with no model, forecasts from loopback, and bytecode kept as an install keeps it."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(("ASSISTANT_", "PYTHONDONTWRITE")) or name.endswith("_API_KEY"))
    }
    with OpenMeteo() as weather:
        yield (
            kept
            | weather.environment
            | {
                "ASSISTANT_NOW": NOW.isoformat(),
                "ASSISTANT_LANG": "en",
                "ASSISTANT_RESIDENT": "false",
                "ASSISTANT_DESKTOP": "false",
            }
        )


def measured(arguments: Sequence[object], environment: dict[str, str], typed: str = "") -> Ended:
    started = time.perf_counter()
    with subprocess.Popen(
        [*map(str, arguments)],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        assert process.stdin and process.stdout
        with process.stdin:
            process.stdin.write(typed)
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} ended with status {status}: {out}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Ended(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, round(peak / 1e6), out)
