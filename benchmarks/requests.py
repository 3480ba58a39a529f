"""What offline mode saves of other people's messages: `python -m benchmarks.requests FILE`.

Each line is a label, a tab and a message, as in CLINC150's `requests/clinc-val.tsv` (Larson et al. 2019,
CC BY 3.0). A message counts as saved if it is read as telling something.
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from assistant.core.reporting import Reporter
from assistant.understand.bert import END, START, loaded, prepared
from assistant.understand.checkpoints import MINILM, PARSER
from assistant.understand.labels import KEPT
from assistant.understand.parser import parse

READING = {
    "shopping_list", "todo_list", "reminder", "calendar", "weather", "date", "time", "next_holiday",
    "spending_history", "last_maintenance",
}  # fmt: skip


def _seconds(work: Callable[[str], object], messages: list[str]) -> float:
    started = time.process_time()
    for message in messages:
        work(message)
    return time.process_time() - started


def scores(path: Path) -> dict[str, object]:
    prepared(PARSER, Reporter())
    rows, saved = [line.split("\t") for line in path.read_text("utf-8").splitlines()], defaultdict(list)
    for label, message in rows:
        if not label.endswith("_update"):  # Those rightly write.
            is_saved = any(request.operation in KEPT for request in parse(message))
            saved["reading" if label in READING else "other"].append(is_saved)
    embedder, some = loaded(MINILM), [message for _, message in rows[::10]]
    embedding = _seconds(lambda text: embedder.states([[START, *embedder.token_ids(text), END]]), some)
    return {
        **{kind: {"saved": sum(each), "of": len(each)} for kind, each in saved.items()},
        "parsing_to_embedding": round(_seconds(parse, some) / embedding, 2),
    }


def run(data: Path) -> dict[str, object]:
    return scores(data / "requests" / "clinc-val.tsv")


if __name__ == "__main__":
    print(json.dumps(scores(Path(sys.argv[1])), indent=2))
