"""What the reranker adds to a Chinese search: `python -m benchmarks.reranking DATA_FOLDER`."""

import json
import resource
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from assistant.core.context import Context
from assistant.core.text import has_han
from assistant.search.ranking import search
from benchmarks import generated
from benchmarks.recall import fill, opened
from benchmarks.recall_sets import NOW, cmrc, memory

MEMORIES = 1000
SEARCHES = 50


def _timed(texts: list[str], queries: list[str]) -> dict[str, float]:
    """Each query is run both ways in turn, so that other work on the machine slows both alike."""
    with tempfile.TemporaryDirectory() as home, closing(opened(home)) as profile:
        fill(profile, [memory(text, str(number), NOW) for number, text in enumerate(texts)])
        ways = {
            "with_ms": profile,
            "without_ms": profile.within(Context(profile.settings.changed(rerank=False))),
        }
        times: dict[str, list[float]] = {way: [] for way in ways}
        for query in queries[: SEARCHES + 1]:
            for way, searched in ways.items():
                started = time.perf_counter()
                search(searched, query)
                times[way].append(1000 * (time.perf_counter() - started))
    medians = {way: round(median(each[1:])) for way, each in times.items()}  # The first loads the models.
    return medians | {"ratio": round(medians["with_ms"] / medians["without_ms"], 1)}


def run(data: Path) -> dict[str, object]:
    [passages] = cmrc(data)
    personal = [generated.sentence(number) for number in range(MEMORIES)]
    return {
        "personal": _timed(personal, [*filter(has_han, generated.questions(4 * SEARCHES))]),
        "cmrc": _timed([m.text for m in passages.memories[:MEMORIES]], [q.query for q in passages.questions]),
        "peak_mb": round(
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        ),
    }


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1])), indent=2))
