"""How often the offline planner reads a message rightly: `python -m benchmarks.intents`.

The messages in `tests/agent/messages/` are model-written and model-labelled. Most are among the classifier's
examples, so these figures only guard against regressions. `benchmarks.requests` measures unseen wording.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from assistant.core.text import has_han
from assistant.understand.intents import ASKING, TELLING, Intent, understand

NOW = datetime(2026, 3, 10, 9, tzinfo=ZoneInfo("Asia/Shanghai"))
FILES = sorted((Path(__file__).parents[1] / "tests" / "agent" / "messages").glob("*.tsv"))


class Outcome(NamedTuple):
    message: str
    expected: list[Intent]
    found: list[Intent]


def outcomes(path: Path) -> list[Outcome]:
    """Each line is the intents, joined by `+`, then a tab and the message."""
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [
        Outcome(message, [*map(Intent, label.split("+"))], [r.intent for r in understand(message, NOW)])
        for label, message in rows
    ]


def _sides(intents: Iterable[Intent]) -> set[str]:
    return {"tells" if i in TELLING else "asks" if i in ASKING else "neither" for i in intents}


def _share(results: Sequence[bool]) -> dict[str, int]:
    return {"right": sum(results), "of": len(results)}


def _scores(results: Sequence[Outcome]) -> dict[str, object]:
    sides = [(_sides(result.expected), _sides(result.found)) for result in results]
    return {
        "statement_or_question": _share([want == got for want, got in sides if "neither" not in want]),
        "statements_lost": sum("tells" in want - got for want, got in sides),
        "exact_intents": _share([result.expected == result.found for result in results]),
    }


def run(files: Sequence[Path] = FILES) -> dict[str, object]:
    results = [result for path in files for result in outcomes(path)]
    return {
        "en": _scores([result for result in results if not has_han(result.message)]),
        "zh": _scores([result for result in results if has_han(result.message)]),
        "misread": {r.message: "+".join(r.found) for r in results if r.expected != r.found},
    }


if __name__ == "__main__":
    print(json.dumps(run([*map(Path, sys.argv[1:])] or FILES), ensure_ascii=False, indent=2))
