"""How long commands take with 1,000 memories, beside importing the stack: `python -m benchmarks.speed`."""

import json
import os
import pty
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.generated import sentence, write_lines
from benchmarks.processes import COMMAND, measured, surroundings

MEMORIES = 1000
REFERENCE = (
    "import typer, rich, langchain_chroma, langchain_openai; "
    "from langchain_classic.agents import AgentExecutor"
)
ENGLISH, CHINESE = "Where do I keep the spare charger?", "我的备用充电器放在哪里？"


def _commands(round_number: int) -> dict[str, list[str]]:
    """The first search of each round also embeds and indexes the memory just added."""
    return {
        "help": ["--help"],
        "memory_add": ["memory", "add", sentence(MEMORIES + round_number)],
        "memory_list": ["memory", "list"],
        "agenda": ["agenda"],
        "memory_search_english": ["memory", "search", ENGLISH],
        "memory_search_chinese": ["memory", "search", CHINESE],
        "ask_english": ["ask", ENGLISH],
        "ask_chinese": ["ask", CHINESE],
    }


def _seconds_to_the_prompt(environment: dict[str, str]) -> float:
    ours, theirs = pty.openpty()
    started = time.perf_counter()
    with subprocess.Popen(
        [COMMAND, "chat"], env=environment | {"TERM": "xterm"}, stdin=theirs, stdout=theirs, stderr=theirs
    ) as chat:
        os.close(theirs)
        shown = b""
        # The prompt turns bracketed paste on, then draws its sign.
        while b">" not in shown.partition(b"\x1b[?2004h")[2]:
            shown += os.read(ours, 65536)
        seconds = time.perf_counter() - started
        chat.terminate()
        os.close(ours)
    return seconds


def run(rounds: int = 11) -> dict[str, object]:
    times: defaultdict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch, surroundings() as environment:
        environment["ASSISTANT_HOME"] = str(Path(scratch, "home"))
        lines = write_lines(Path(scratch, "memories.jsonl"), range(MEMORIES))
        measured([COMMAND, "memory", "import", lines], environment)
        for number in range(rounds + 1):
            times["reference"].append(measured([sys.executable, "-c", REFERENCE], environment).seconds)
            for name, arguments in _commands(number).items():
                times[name].append(measured([COMMAND, *arguments], environment).seconds)
            times["chat_prompt"].append(_seconds_to_the_prompt(environment))
        chat = measured([COMMAND, "chat"], environment, f"{sentence(0)}\n{ENGLISH}\n{CHINESE}\n")
    # The first round compiles bytecode and fetches any model.
    medians = {name: median(seconds[1:]) for name, seconds in times.items()}
    return {"chat_peak_mb": chat.peak_mb} | {
        name: {"seconds": round(seconds, 2), "ratio": round(seconds / medians["reference"], 2)}
        for name, seconds in medians.items()
    }


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
