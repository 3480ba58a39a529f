"""Kills writers that share a profile, then counts what was lost: `python -m benchmarks.durability`.

Each writer saves memories, notes each one once the save has returned, and after every few looks up
any stored memory in the vector index, since the last kills may leave an index that is simply rebuilt.
Half of the kills come at a random moment, and half are aimed at the writer that has the index open.
"""

import json
import multiprocessing
import os
import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Filters
from assistant.index.vectors import embed_pending
from assistant.profile import Profile
from assistant.store import keywords
from assistant.store.upkeep.backups import verify
from assistant.understand.terms import terms

SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGHUP, signal.SIGTERM)
WORDS = "passport dentist piano garden invoice train sister recipe bicycle 护照 牙医 钢琴 花园 发票 火车"
AIM_SECONDS = 30


def open_profile(home: Path) -> Profile:
    return Profile(Context(load_settings(home=home, embeddings="builtin", rerank=False, lock_timeout=600)))


def _is_found_by_keyword(profile: Profile, memory_id: int, text: str) -> bool:
    counts = keywords.holders(profile.database, terms(text.split()[-1]))
    return memory_id in keywords.candidates(profile.database, counts, Filters(), 10)


def _is_found_by_vector(profile: Profile, memory_id: int, text: str) -> bool:
    embed_pending(profile.database, profile.embedder, profile.context)
    return memory_id in profile.index.nearest(profile.embedder.embed([text])[0][0], Filters(), 10)


def _write(folder: Path, serial: int, holder: Any) -> None:
    """Runs until it is killed. `holder` shows the id of the process that has the index open."""
    chance, profile = random.Random(serial), open_profile(folder / "home")
    host = profile.index._host
    client = host.client

    @contextmanager
    def announced() -> Iterator[Any]:
        with client() as chroma:
            holder.value = os.getpid()
            yield chroma
            holder.value = 0

    host.client = announced
    with (folder / f"{serial}.acknowledged").open("ab", buffering=0) as log:
        for number in range(10**9):
            text = f"{' '.join(chance.sample(WORDS.split(), 5))} w{serial}n{number}"
            memory = profile.store.add(profile.store.draft(text)).memory
            log.write(f"{json.dumps([memory.id, text])}\n".encode())
            if chance.random() < 0.4:
                wanted = next(profile.store.where("1 ORDER BY random() LIMIT 1"))
                with (folder / "lookups").open("ab", buffering=0) as lookups:
                    lookups.write(b"+" if _is_found_by_vector(profile, wanted.id, wanted.text) else b"-")
            time.sleep(chance.uniform(0, 0.2))


def _kill_writers(folder: Path, writers: int, kills: int) -> Counter[str]:
    forks, chance = multiprocessing.get_context("forkserver"), random.Random(0)
    forks.set_forkserver_preload(["assistant.profile", "assistant.index.chroma.collection", "ctranslate2"])
    holder, counts = forks.RawValue("i", 0), Counter[str]()
    lookups = folder / "lookups"
    lookups.touch()
    running: dict[int | None, BaseProcess] = {}

    def start(serial: int) -> None:
        process = forks.Process(target=_write, args=(folder, serial, holder), daemon=True)
        process.start()
        running[process.pid] = process

    try:
        for serial in range(writers):
            start(serial)
        for kill in range(kills):
            time.sleep(chance.uniform(0, 0.5))
            victim, number = chance.choice(list(running)), chance.choice(SIGNALS)
            if kill % 2:
                # A lookup ends first, or on a slow machine no index would outlive its rebuild.
                until, before = time.monotonic() + AIM_SECONDS, lookups.stat().st_size
                while time.monotonic() < until and (
                    lookups.stat().st_size == before or holder.value not in running
                ):
                    time.sleep(0.002)
                time.sleep(chance.uniform(0, 0.1))
                victim, number = (held if (held := holder.value) in running else victim), signal.SIGKILL
            process = running.pop(victim)
            if process.is_alive():
                os.kill(victim, number)
            process.join()
            counts["kills" if process.exitcode == -number else "writers_that_failed"] += 1
            counts["kills_with_the_index_open"] += holder.value == victim
            start(writers + kill)
    finally:
        for process in running.values():
            process.kill()
            process.join()
    return counts


def missing(profile: Profile, acknowledged: dict[int, str]) -> dict[str, int]:
    verify(profile.database.connection)
    stored = {memory.id: memory.text for memory in profile.store.many(acknowledged)}
    return {
        "lost": sum(stored.get(memory_id) != text for memory_id, text in acknowledged.items()),
        "unfindable_by_keyword": sum(
            not _is_found_by_keyword(profile, memory_id, text) for memory_id, text in acknowledged.items()
        ),
        "unfindable_by_vector": sum(
            not _is_found_by_vector(profile, memory_id, text) for memory_id, text in acknowledged.items()
        ),
    }


def run(writers: int = 8, kills: int = 200) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with closing(open_profile(folder / "home")) as profile:
            profile.catch_up()  # Any download happens before the kills.
        counts = _kill_writers(folder, writers, kills)
        lines = [line for log in folder.glob("*.acknowledged") for line in log.read_text().splitlines()]
        lookups = (folder / "lookups").read_text()
        acknowledged = dict(map(json.loads, lines))
        with closing(open_profile(folder / "home")) as profile:
            return {
                "writers": writers,
                **{key: counts[key] for key in ("kills", "kills_with_the_index_open", "writers_that_failed")},
                "acknowledged": len(lines),
                "lookups_meanwhile": len(lookups),
                "lookups_that_missed": lookups.count("-"),
                "ids_given_twice": len(lines) - len(acknowledged),
                **missing(profile, acknowledged),
            }


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
