"""What offline mode saves of other people's messages: `python -m benchmarks.requests FILE...`.

Each line is a label, a tab and a message, as in CLINC150's `requests/clinc-val.tsv` (Larson et al. 2019,
CC BY 3.0). Every message goes to an empty profile, with nobody there to ask.
"""

import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import median

from assistant.agent.assistant import Assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.profile import Profile
from assistant.understand import classifier
from assistant.understand.features import tokens
from assistant.understand.intents import understand
from benchmarks.intents import NOW
from tests.servers.open_meteo import OpenMeteo

READING = {
    "shopping_list", "todo_list", "reminder", "calendar", "weather", "date", "time", "next_holiday",
    "spending_history", "last_maintenance",
}  # fmt: skip
OWN_LABELS = {"reading", "en", "zh"}
"""Those of our own files that are counted apart. Statements are labelled with their language."""


def _saves(message: str, environment: dict[str, str]) -> bool:
    with tempfile.TemporaryDirectory() as home:
        settings = load_settings(environment, home=home, now=NOW)
        with closing(Profile(Context(settings))) as profile:
            return bool(Assistant(None).answer(profile, message).saved)


def _times(messages: Sequence[str]) -> dict[str, float]:
    """In CPU milliseconds. Reading a whole message adds its templates and dates to the classifier's work."""

    def spent(work, *arguments) -> float:
        started = time.process_time()
        work(*arguments)
        return round(1000 * (time.process_time() - started), 2)

    def classify(message: str) -> None:
        classifier.chances(tokens(message))

    return {
        "load_ms": spent(classify, "hello"),
        "decide_ms": median(spent(classify, message) for message in messages),
        "read_whole_ms": median(spent(understand, message, NOW) for message in messages),
    }


def scores(files: Sequence[Path]) -> dict[str, object]:
    rows = {path: [line.split("\t") for line in path.read_text("utf-8").splitlines()] for path in files}
    report: dict[str, object] = {**_times([message for each in rows.values() for _, message in each])}
    with OpenMeteo() as weather:
        for path, labelled in rows.items():
            saved, unsure = defaultdict(list), defaultdict(int)
            for label, message in labelled:
                if not label.endswith("_update"):  # Those rightly write.
                    kind = "reading" if label in READING else label if label in OWN_LABELS else "other"
                    saved[kind].append(_saves(message, weather.environment))
                    unsure[kind] += saved[kind][-1] and any(r.otherwise for r in understand(message, NOW))
            report[path.name] = {
                kind: {"saved": sum(each), "would_ask_first": unsure[kind], "of": len(each)}
                for kind, each in saved.items()
            }
    return report


def run(data: Path) -> dict[str, object]:
    return scores([data / "requests" / "clinc-val.tsv"])


if __name__ == "__main__":
    print(json.dumps(scores([*map(Path, sys.argv[1:])]), indent=2))
