"""Kills the server under load, beside direct writers: `python -m benchmarks.server_kills`.

Every write is an expense with a mark of its own. Saying an expense again makes a second memory, where
a repeated fact would be merged and so hide a write that was made twice.
"""

import json
import multiprocessing
import os
import pkgutil
import random
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

import httpx

import assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.profile import Profile
from assistant.server import address
from benchmarks import durability
from benchmarks.processes import COMMAND, surroundings

DIRECT_WRITERS = 2
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGKILL, signal.SIGTERM)
_MARK = re.compile(r"\bw\d+n\d+\b")


def _expense(writer: int, number: int) -> str:
    things = random.Random(f"{writer} {number}").sample(durability.WORDS.split()[:9], 3)
    return f"I paid £{number % 90 + 5} for the {' '.join(things)} w{writer}n{number}"


def _serve(environment: dict[str, str]) -> None:
    from assistant.cli.main import run
    from assistant.cli.session import Session

    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(Path(environment["ASSISTANT_HOME"], address.LOG), os.O_CREAT | os.O_WRONLY), 2)
    run(["serve", "--port=0"], Session())


class _Load:
    """Each way of writing returns the id that it was given, or None if it was given none."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.environment, self.home = environment, Path(environment["ASSISTANT_HOME"])
        self.is_up, self.stopped = threading.Event(), threading.Event()
        self.acknowledged: dict[int, str] = {}
        self.events: list[str] = []
        self._http = httpx.Client(timeout=120, trust_env=False)

    def keep_writing(self, writer: int, write: Callable[[str], int | None]) -> None:
        for number in count():
            if self.stopped.wait(0.05):
                return
            if (memory_id := write(text := _expense(writer, number))) is not None:
                is_taken = self.acknowledged.setdefault(memory_id, text) != text
                self.events += [f"acknowledged_{write.__name__}", *["ids_given_twice"] * is_taken]

    def directly(self, text: str) -> int:
        with closing(durability.open_profile(self.home)) as profile:
            time.sleep(0.3)
            return profile.store.add(profile.store.draft(text)).memory.id

    def by_post(self, text: str) -> int:
        return int(self._until_answered("/v1/memories", text)["id"])

    def by_ask(self, text: str) -> int | None:
        return next(iter(self._until_answered("/v1/ask", text)["saved"]), None)

    def by_command(self, text: str) -> int | None:
        """It is never repeated from here, but it runs by itself if the server does not take it."""
        self.is_up.wait()
        ended = subprocess.run(
            [COMMAND, "ask", "--json", text],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if ended.returncode:
            self.events.append("commands_broken_off")
            return None
        return next(iter(json.loads(ended.stdout)["saved"]), None)

    def _until_answered(self, path: str, text: str) -> Any:
        while True:
            self.is_up.wait()
            if found := address.published(self.home):
                headers = {"Authorization": f"Bearer {found.token}", "Idempotency-Key": text.split()[-1]}
                with suppress(httpx.TransportError):
                    response = self._http.post(found.url + path, json={"text": text}, headers=headers)
                    if response.is_success:
                        return response.json()
                    self.events.append(f"status_{response.status_code}")
                self.events.append("requests_repeated")
            time.sleep(0.1)


def _kill_servers(load: _Load, kills: int) -> None:
    forks, chance = multiprocessing.get_context("forkserver"), random.Random(0)
    modules = [found.name for found in pkgutil.walk_packages(assistant.__path__, "assistant.")]
    forks.set_forkserver_preload([*modules, "ctranslate2"])
    ways = [load.by_post, load.by_post, load.by_ask, load.by_ask, load.by_command]
    ways += [load.directly] * DIRECT_WRITERS
    with ThreadPoolExecutor(len(ways)) as pool:
        writers = [pool.submit(load.keep_writing, *each) for each in enumerate(ways)]
        for turn in range(kills + 1):
            server = forks.Process(target=_serve, args=[load.environment], daemon=True)
            server.start()
            assert server.pid
            while not ((found := address.published(load.home)) and found.pid == server.pid):
                if not server.is_alive():  # The writers would wait for it without end.
                    os.write(2, (load.home / address.LOG).read_bytes())
                    os._exit(1)
                time.sleep(0.02)
            load.is_up.set()
            if turn == kills:  # The last one answers what is still owed.
                load.stopped.set()
                for writer in writers:
                    writer.result()
            else:
                time.sleep(chance.uniform(0.2, 3))
                load.events.append("kills" if server.is_alive() else "servers_that_failed")
            load.is_up.clear()
            os.kill(server.pid, chance.choice(SIGNALS))
            server.join()


def _saved_twice(profile: Profile) -> int:
    marks = Counter(mark for memory in profile.store.where("1") for mark in _MARK.findall(memory.text))
    return sum(times > 1 for times in marks.values())


def run(kills: int = 100) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as name, surroundings() as environment:
        home = Path(name, "home")
        with closing(Profile(Context(load_settings(home=home)))) as profile:
            profile.catch_up()  # Any download happens before the kills.
        load = _Load(environment | {"ASSISTANT_HOME": str(home)})
        _kill_servers(load, kills)
        with closing(durability.open_profile(home)) as profile:
            figures = {"saved_twice": _saved_twice(profile), **durability.missing(profile, load.acknowledged)}
            for _ in range(2):
                profile.store.add(profile.store.draft(_expense(99, 0)))
            if _saved_twice(profile) != figures["saved_twice"] + 1:
                raise RuntimeError("A write that was made twice would not have been seen.")
    return {"ids_given_twice": 0, **dict(sorted(Counter(load.events).items())), **figures}


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
