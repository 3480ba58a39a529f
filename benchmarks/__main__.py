"""Runs the benchmarks and prints their figures as JSON: `python -m benchmarks DATA_FOLDER [NAME...]`."""

import argparse
import subprocess
import sys
from pathlib import Path

WITH_DATA = ("recall", "reranking", "requests", "dates", "calendars", "statements")
NAMES = (
    *WITH_DATA,
    "answers",
    "lives",
    "dated_messages",
    "speed",
    "scale",
    "structure",
    "upgrade",
    "fuzzing",
    "marking",
    "server",
    "web",
    "notes_sync",
    "photos",
    "large_export",
    "whole_life",
    "table_reader",
    "durability",
    "server_kills",
)

# Each has a process of its own, so that none measures what another left in memory or the environment.
_RUN = """
import importlib, json, pathlib, sys
name, *data = sys.argv[1:]
figures = importlib.import_module(f"benchmarks.{name}").run(*map(pathlib.Path, data))
print(json.dumps({name: figures}, ensure_ascii=False, indent=2))
"""


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER", help="holds the public data sets")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(NAMES)}")
    arguments = parser.parse_args()
    names = arguments.names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from {', '.join(NAMES)}")
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder; docs/benchmarks.md says what it should hold")
    failed = []
    for name in names:
        print(f"Running {name}", file=sys.stderr)
        data = [arguments.data] if name in WITH_DATA else []
        if subprocess.run([sys.executable, "-c", _RUN, name, *data], check=False).returncode:
            failed.append(name)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
