"""The server's speed and memory: `python -m benchmarks.server [PART...]`. It is the installed command."""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any
from uuid import uuid4

import httpx
import numpy as np

from assistant.core.memory import fingerprint
from assistant.server import address
from assistant.store import keywords
from assistant.store.structure import indexing
from benchmarks import scale, speed
from benchmarks.generated import SENTENCES, questions, remark, sentence, write_lines
from benchmarks.processes import COMMAND, measured, surroundings
from tests.servers.openai_compatible import ModelServer, says

MODEL_SECONDS, AT_ONCE = 2, 20
IMPORTED, READ, LARGE, REQUESTS, WARMING = 3000, 2000, 100_000, 10_000, 1000
# What a command would load before its first request, if it parsed and drew for itself and called the API.
API_CLIENT = (
    "import http.client, rich.live, assistant.cli.terminal, assistant.cli.main as main;"
    "from assistant.core.config import load_settings; main._command(); load_settings()"
)
Environment = dict[str, str]


@contextmanager
def _serving(environment: Environment) -> Iterator[tuple[httpx.Client, int]]:
    """A client that raises for any refusal, and the server's process id."""
    home = Path(environment["ASSISTANT_HOME"])
    with subprocess.Popen([COMMAND, "serve", "--port=0"], env=environment, stdout=sys.stderr) as process:
        try:
            while not ((found := address.published(home)) and found.pid == process.pid):
                if process.poll() is not None:
                    raise RuntimeError("The server did not start.")
                time.sleep(0.05)
            with httpx.Client(
                base_url=found.url,
                headers={"Authorization": f"Bearer {found.token}"},
                event_hooks={"response": [httpx.Response.raise_for_status]},
                timeout=600,
                trust_env=False,
            ) as client:
                client.get("/v1/search", params={"q": speed.ENGLISH})
                yield client, process.pid
        finally:
            process.terminate()


def _seconds(action: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def small(scratch: Path, environment: Environment) -> Environment:
    environment = environment | {"ASSISTANT_HOME": str(scratch / "small")}
    if not (scratch / "small").exists():
        lines = write_lines(scratch / "small.jsonl", range(speed.MEMORIES))
        measured([COMMAND, "memory", "import", lines], environment)
    return environment


def commands(scratch: Path, environment: Environment, rounds: int = 11) -> dict[str, Any]:
    """No question is put twice, so that no cache answers. Many have no answer, or only a near one."""
    environment, times = small(scratch, environment), defaultdict[str, list[float]](list)
    fresh = dict.fromkeys(questions(400))
    english, chinese = (iter([text for text in fresh if text.isascii() == is_so]) for is_so in (True, False))
    with _serving(environment):
        for _ in range(rounds + 1):
            times["reference"].append(measured([sys.executable, "-c", speed.REFERENCE], environment).seconds)
            times["api_client"].append(measured([sys.executable, "-c", API_CLIENT], environment).seconds)
            for command in ("memory search", "ask"):
                for language, text in (("english", next(english)), ("chinese", next(chinese))):
                    ended = measured([COMMAND, *command.split(), text], environment)
                    times[f"{command.replace(' ', '_')}_{language}"].append(ended.seconds)
    medians = {name: median(seconds[1:]) for name, seconds in times.items()}
    return {
        name: {"seconds": round(seconds, 2), "ratio": round(seconds / medians["reference"], 3)}
        for name, seconds in medians.items()
    }


def conversations(scratch: Path, environment: Environment, rounds: int = 5) -> dict[str, float]:
    def slowly(body: object) -> object:
        time.sleep(MODEL_SECONDS)
        return says("I have no note of that.")

    asked = cycle([text for n, text in enumerate(questions(200)) if n % 5 != 3])  # A price needs no model.
    with ModelServer() as model, _serving(small(scratch, environment) | model.environment) as (client, _):
        model.script(slowly, repeat_last=True)

        def ask(_: int) -> None:
            """Nor do a few others, which do not count."""
            while (answer := client.post("/v1/ask", json={"text": next(asked)}).json())["mode"] != "model":
                if answer["warnings"]:
                    raise RuntimeError(f"The model did not answer: {answer}")

        def together(count: int) -> None:
            with ThreadPoolExecutor(count) as pool:
                list(pool.map(ask, range(count)))

        together(2)
        pairs = [(_seconds(together, 1), _seconds(together, AT_ONCE)) for _ in range(rounds)]
    one, many = map(median, zip(*pairs, strict=True))
    return {"one_seconds": round(one, 2), "many_seconds": round(many, 2), "ratio": round(many / one, 2)}


def beside_an_import(scratch: Path, environment: Environment) -> dict[str, float]:
    environment, asked = small(scratch, environment), cycle(questions(200))
    lines = write_lines(scratch / "more.jsonl", range(speed.MEMORIES, speed.MEMORIES + IMPORTED))
    with _serving(environment) as (client, _), ThreadPoolExecutor(1) as pool:

        def search() -> float:
            time.sleep(0.2)
            return 1000 * _seconds(client.get, "/v1/search", params={"q": next(asked)})

        idle, busy = [search() for _ in range(50)], []
        importing = pool.submit(measured, [COMMAND, "memory", "import", lines], environment)
        while not importing.done():
            busy.append(search())
        importing.result()
    return {
        "idle_ms": round(median(idle)),
        "busy_ms": round(median(busy)),
        "ratio": round(median(busy) / median(idle), 2),
        "busy_searches": len(busy),
        "busy_95th_percentile_ms": round(quantiles(busy, n=20)[-1]),
        "busy_slowest_ms": round(max(busy)),
    }


def _held_mb(pid: int) -> tuple[int, int]:
    """Anonymous, and all resident. The second hides growth when Linux drops mapped files."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    own, resident = (round(int(status[name].split()[0]) * 1024 / 1e6) for name in ("RssAnon", "VmRSS"))
    return own, resident


def _multiply(home: Path) -> None:
    """Copies the imported memories up to LARGE, each with a remark. Reading so many would take long."""
    with scale.opened(home) as profile, profile.database.transaction():
        database, noise = profile.database, np.random.default_rng(0)
        originals = list(profile.store.where("true"))
        vectors = dict(map(tuple, database.rows("SELECT memory_id, vector FROM vectors")))
        columns = ", ".join(f'"{c["name"]}"' for c in database.rows("PRAGMA table_info(memories)")[3:])
        copying = f"""INSERT INTO memories (uid, text, {columns})
                      SELECT ?, ?, {columns} FROM memories WHERE id = ?"""
        for number, original in zip(range(len(originals), LARGE), cycle(originals), strict=False):
            text = original.text + remark(SENTENCES + number)
            added = database.execute(copying, [str(uuid4()), text, original.id])
            copy = replace(original, id=added.lastrowid or 0, text=text)
            database.execute("UPDATE memories SET fingerprint = ? WHERE id = ?", [fingerprint(text), copy.id])
            keywords.index(database, copy)
            indexing.index(database, copy)
            vector = np.frombuffer(vectors[original.id], np.float32)
            vector = vector + noise.normal(0, 0.015, len(vector)).astype(np.float32)
            unit = (vector / np.linalg.norm(vector)).tobytes()
            database.execute("INSERT INTO vectors (memory_id, vector) VALUES (?, ?)", [copy.id, unit])
        database.execute("DELETE FROM unembedded")


def _use(client: httpx.Client, numbers: range) -> None:
    """In each fifty: a question, a save, two searches, five listings, and 41 memories shown."""
    asked = questions(1000)
    for number in numbers:
        text = asked[number * 7 // 10 % len(asked)]
        match number % 50:
            case 0:
                client.post("/v1/ask", json={"text": asked[number // 50]})
            case 1:
                client.post("/v1/memories", json={"text": f"{sentence(number // 50)} ({number})"})
            case 2 | 26:
                client.get("/v1/search", params={"q": text})
            case 4 | 14 | 24 | 34 | 44:
                client.get("/v1/memories", params={"limit": 20})
            case _:
                client.get(f"/v1/memories/{number * 7 % LARGE + 1}")


def large(scratch: Path, environment: Environment) -> Environment:
    environment = environment | {"ASSISTANT_HOME": str(scratch / "large")}
    measured([COMMAND, "memory", "import", write_lines(scratch / "read.jsonl", range(READ))], environment)
    scale.apart(_multiply, scratch / "large")
    measured([COMMAND, "memory", "search", speed.ENGLISH], environment)  # It builds the index.
    return environment


def memory(scratch: Path, environment: Environment) -> dict[str, float]:
    with _serving(large(scratch, environment)) as (client, pid):
        _use(client, range(WARMING))
        warm, warm_resident = _held_mb(pid)
        seconds = _seconds(_use, client, range(WARMING, WARMING + REQUESTS))
        last, last_resident = _held_mb(pid)
    return {
        "warm_mb": warm,
        "last_mb": last,
        "growth": round(last / warm - 1, 3),
        "warm_resident_mb": warm_resident,
        "last_resident_mb": last_resident,
        "seconds": round(seconds),
    }


PARTS: dict[str, Callable[[Path, Environment], dict[str, Any]]] = {
    part.__name__: part for part in (commands, conversations, beside_an_import, memory)
}


def run(*names: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch, surroundings() as environment:
        return {name: PARTS[name](Path(scratch), environment) for name in names or PARTS}


if __name__ == "__main__":
    print(json.dumps(run(*sys.argv[1:]), indent=2))
