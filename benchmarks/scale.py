"""Search, import and memory at 1,000, 10,000 and 100,000 memories: `python -m benchmarks.scale`."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Filters, Kind
from assistant.profile import Profile
from assistant.search.ranking import search
from assistant.store.filters import condition_of
from benchmarks import generated
from benchmarks.generated import SENTENCES, questions, remark, sentence, write_lines
from benchmarks.processes import COMMAND, Ended, measured, surroundings
from tests.servers.openai_compatible import ModelServer, says

SIZES = (1000, SENTENCES, 100_000)
FILTERS = {
    "no_filter": Filters(),
    "rare_tag": Filters(tags=(generated.RARE_TAG,)),
    "common_tag": Filters(tags=(generated.COMMON_TAG,)),
    "kind": Filters(kinds=(Kind.EVENT,)),
}
Command = Callable[..., Ended]


def opened(home: Path) -> closing[Profile]:
    settings = load_settings(home=home, now=generated.NOW, embeddings="builtin", rerank=False)
    return closing(Profile(Context(settings)))


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    """Calls it in a new process, since a command's peak memory would start from this one's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _embedder_seconds(home: Path, size: int) -> float:
    with opened(home) as profile:
        embedder, texts = profile.embedder, [sentence(number) for number in range(size)]
        started = time.perf_counter()
        embedder.embed(texts)
        return time.perf_counter() - started


def _derive_vectors(home: Path) -> None:
    """Gives each later memory its sentence's vector, bent towards its remark's and by a little noise."""
    with opened(home) as profile, profile.database.transaction():
        database, noise = profile.database, np.random.default_rng(0)
        stored = database.rows(
            "SELECT ref, vector FROM vectors JOIN memories ON memories.id = memory_id WHERE ref IS NOT NULL"
        )
        sentences = {int(ref): np.frombuffer(vector, np.float32) for ref, vector in stored}
        pending = database.rows("SELECT id, ref FROM unembedded JOIN memories ON id = memory_id")
        texts = sorted({remark(int(ref)) for _, ref in pending})
        remarks = dict(zip(texts, profile.embedder.embed(texts), strict=True))
        for memory_id, ref in pending:
            vector = sentences[int(ref) % SENTENCES] + 0.4 * remarks[remark(int(ref))][0]
            vector += noise.normal(0, 0.005, len(vector))
            unit = (vector / np.linalg.norm(vector)).tobytes()
            database.execute("INSERT INTO vectors (memory_id, vector) VALUES (?, ?)", [memory_id, unit])
        database.execute("DELETE FROM unembedded")


def fill(home: Path, size: int, command: Command) -> dict[str, float]:
    lines = home.with_suffix(".jsonl")
    if size > SENTENCES:
        shutil.copytree(home.with_name(str(SENTENCES)), home)
        ended = command("memory", "import", write_lines(lines, range(SENTENCES, size)), "--no-index")
        apart(_derive_vectors, home)
        return {"seconds_without_embedding": round(ended.seconds, 1), "peak_mb": ended.peak_mb}
    ended = command("memory", "import", write_lines(lines, range(size)))
    ratio = ended.seconds / apart(_embedder_seconds, home, size)
    return {"seconds": round(ended.seconds, 1), "to_the_embedder": round(ratio, 2), "peak_mb": ended.peak_mb}


def _commands(home: Path, command: Command) -> dict[str, object]:
    search = ("memory", "search", questions(1)[0])
    shutil.rmtree(load_settings(home=home).profile_folder / "index")
    figures = {"rebuild": command(*search)}
    for name, arguments in {
        "search": search,
        "add": ("memory", "add", "The gate code is 4417"),
        "list": ("memory", "list"),
        "agenda": ("agenda",),
    }.items():
        figures[name] = min((command(*arguments) for _ in range(3)), key=lambda ended: ended.seconds)
    return {name: {"seconds": round(e.seconds, 2), "peak_mb": e.peak_mb} for name, e in figures.items()}


def median_ms(action: Callable[[str], object], texts: Iterable[str]) -> float:
    def seconds(text: str) -> float:
        started = time.perf_counter()
        action(text)
        return time.perf_counter() - started

    return round(1000 * median(map(seconds, texts)), 1)


def _share_of_exact(profile: Profile, filters: Filters, asked: list[str]) -> float:
    """How much of an exact search's top ten the index's top ten holds. Equally near ones count alike."""
    condition, parameters = condition_of(filters)
    rows = profile.database.rows(
        f"SELECT memory_id, vector FROM vectors JOIN memories ON memories.id = memory_id WHERE {condition}",
        parameters,
    )
    ids = np.array([row[0] for row in rows])
    vectors = np.stack([np.frombuffer(row[1], np.float32) for row in rows])
    shares = []
    for query, *_ in profile.embedder.embed(asked):
        cosines = vectors @ query
        exact = np.sort(cosines)[-10:]
        found = cosines[np.isin(ids, profile.index.nearest(query, filters, 10))]
        shares.append(np.sum(found >= exact[0] - 1e-6) / len(exact))
    return round(fmean(shares), 4)


def _in_an_open_profile(home: Path) -> dict[str, Any]:
    with opened(home) as profile:
        asked = questions(200)

        def save_and_search(text: str) -> None:
            profile.store.add(profile.store.draft(text))
            search(profile, text)

        search(profile, asked[0])
        times = {
            name: median_ms(lambda text, by=filters: search(profile, text, by), asked[:50])
            for name, filters in FILTERS.items()
        }
        times["after_a_save"] = median_ms(save_and_search, (f"{text} I must check" for text in asked[:40]))
        shares = {
            name: _share_of_exact(profile, filters, asked if filters == Filters() else asked[:50])
            for name, filters in FILTERS.items()
        }
    return {"search_ms": times, "share_of_exact_top_ten": shares}


def _most_tokens(home: Path, texts: list[str]) -> int:
    with opened(home) as profile:
        return max(len(profile.embedder.token_ids(text)) for text in texts)


def _plain_recalls(home: Path, command: Command) -> dict[str, float]:
    """Counts each whole request as JSON, tools included, with the embedder's multilingual tokenizer."""
    asked = questions(4)
    with ModelServer() as server:
        server.script(says("It is in the attic."), repeat_last=True)
        for question in asked:
            command("ask", question, **server.environment)
    sent = [json.dumps([body["messages"], body["tools"]], ensure_ascii=False) for body in server.requests]
    return {"model_calls_each": len(sent) / len(asked), "most_input_tokens": apart(_most_tokens, home, sent)}


def _at(size: int, home: Path, environment: dict[str, str]) -> dict[str, Any]:
    def command(*arguments: object, **variables: str) -> Ended:
        return measured([COMMAND, *arguments], environment | variables | {"ASSISTANT_HOME": str(home)})

    figures = {"import": fill(home, size, command), "commands": _commands(home, command)}
    if size == SENTENCES:
        figures["plain_recall"] = _plain_recalls(home, command)
    return figures


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch, surroundings() as environment:
        homes = {size: Path(scratch, str(size)) for size in SIZES}
        figures = {size: _at(size, home, environment) for size, home in homes.items()}
        # One straight after another, so that the machine is in the same state for each.
        for size, home in homes.items():
            figures[size] |= apart(_in_an_open_profile, home)
    for each in figures.values():
        growth = each["search_ms"]["no_filter"] / figures[SIZES[0]]["search_ms"]["no_filter"]
        each["search_to_the_smallest"] = round(growth, 2)
    return {str(size): each for size, each in figures.items()}


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
