"""What a sync costs beside the first run: `python -m benchmarks.notes_sync [NOTES]`.

The notes are generated, half in English and half in Chinese. Each time is that of a whole process.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NOTES = 2000
ENGLISH = (
    ["Ana", "My brother", "The landlord", "Our team", "The doctor", "A neighbour"],
    [" asked about", " paid for", " wrote down", " forgot", " recommended", " cancelled"],
    [" the train tickets", " a new boiler", " the reading list", " dinner by the river", " the insurance"],
    [" last spring. ", " after a long call. ", " before the move. ", " for the second time. "],
)
CHINESE = (
    ["小王", "我哥哥", "房东", "我们小组", "医生", "楼下的邻居"],
    ["去年春天", "打完电话以后", "搬家之前", "第二次"],
    ["问起了", "付清了", "记下了", "忘记了", "推荐了", "取消了"],
    ["去上海的火车票。", "新买的热水器。", "这个月的书单。", "河边的晚饭。", "家里的保险。"],
)


def _note(number: int) -> str:
    """Front matter and three sections of six sentences."""
    choose, parts = random.Random(number).choice, CHINESE if number % 2 else ENGLISH
    sections = ("".join(choose(part) for _ in range(6) for part in parts) for _ in range(3))
    body = "\n\n".join(f"## {position + 1}\n\n{text}" for position, text in enumerate(sections))
    return f"---\ntags: [sample]\n---\n{body}\n"


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _timed(home: Path, *arguments: str) -> dict[str, float]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ASSISTANT_")}
    started, cpu_before = time.perf_counter(), _cpu_of_children()
    ended = subprocess.run(
        [sys.executable, "-m", "assistant", "notes", *arguments, "--json"],
        env=environment | {"ASSISTANT_HOME": str(home)},
        stdout=subprocess.PIPE,
        check=True,
    )
    times = {"seconds": time.perf_counter() - started, "cpu_seconds": _cpu_of_children() - cpu_before}
    outcome = json.loads(ended.stdout)
    return {name: round(value, 2) for name, value in times.items()} | {"embedded": outcome["embedded"]}


def run(notes: int = NOTES) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        home, vault = Path(scratch, "home"), Path(scratch, "vault")
        paths = [vault / f"folder {number % 20}" / f"Note {number}.md" for number in range(notes)]
        for number, path in enumerate(paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_note(number), encoding="utf-8")
        first = _timed(home, "add", str(vault))
        unchanged = _timed(home, "sync")
        paths[0].parent.rename(vault / "archive")
        moved = _timed(home, "sync")
        (vault / "archive" / paths[0].name).write_text(_note(0) + "One more line.", encoding="utf-8")
        edited = _timed(home, "sync")
    return {
        "notes": notes,
        "first_run": first,
        "nothing_changed": unchanged,
        "one_folder_moved": moved,
        "one_note_edited": edited,
        "unchanged_share_of_first_run": {
            name: round(unchanged[name] / first[name], 4)
            for name in ("seconds", "cpu_seconds")
            if first[name]
        },
    }


if __name__ == "__main__":
    print(json.dumps(run(*map(int, sys.argv[1:])), indent=2))
