"""Opens a large store of the first format: `python -m benchmarks.upgrade [MEMORIES]`.

The first command backs it up, migrates it, and reads every memory for its structure.
"""

import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from assistant.core.memory import fingerprint
from benchmarks.generated import remark, sentence
from benchmarks.processes import COMMAND, measured, surroundings
from tests.compatibility.releases import unpack_store

# A fifth of the sentences, so that every part of the reader has work.
STRUCTURED = (
    "Spent £{0}.50 on groceries",
    "老陈找我借了{0}",
    "add {0} candles to my shopping list",
    "My colleague Ana lives in Derby, at number {0}",
    "我表妹的电话是1380{0:07}",
)


def _text(number: int) -> str:
    return sentence(number) + remark(number) if number % 5 else STRUCTURED[number // 5 % 5].format(number)


def run(memories: int = 100_000) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as home, surroundings() as environment:
        path = unpack_store(1, Path(home))
        with closing(sqlite3.connect(path)) as old, old:
            old.executemany(
                """INSERT INTO memories (uid, text, fingerprint, kind, status, tags, importance, pinned,
                                         said_at, zone, done_on, said, said_day)
                   SELECT ?, ?, ?, kind, status, '[]', 3, 0, said_at, zone, '[]', said, said_day
                   FROM memories WHERE id = 1""",
                ((f"uid-{n}", text, fingerprint(text)) for n in range(memories) for text in [_text(n)]),
            )
        first, second = (
            measured([COMMAND, "memory", "list"], environment | {"ASSISTANT_HOME": home}) for _ in range(2)
        )
        with closing(sqlite3.connect(path)) as new:
            counted = ("memories", "amounts", "claims", "memories WHERE list NOT NULL")
            rows = [new.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in counted]
    return dict(zip(("memories", "amounts", "claims", "on_lists"), rows, strict=True)) | {
        name: {"seconds": round(end.seconds, 1), "cpu_seconds": round(end.cpu_seconds, 1), "mb": end.peak_mb}
        for name, end in {"first_command": first, "second_command": second}.items()
    }


if __name__ == "__main__":
    print(json.dumps(run(*map(int, sys.argv[1:])), indent=2))
