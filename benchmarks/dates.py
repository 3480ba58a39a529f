"""Scores the reading of dates on the DateTime specs of microsoft/Recognizers-Text (MIT).

    python -m benchmarks.dates DATA_FOLDER [--faults]

The folder holds `dates/Chinese.json` and `dates/English.json`. A case counts if it has a reference
time and exactly one result, a date or a date and time. The reading is right if its day is among the
listed values, missed if there is none, and wrong otherwise. Lunar dates are left out, as the specs
do not convert them.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.understand.dates import read_schedule

LANGUAGES = {"zh": "Chinese", "en": "English"}
ZONES = {"zh": "Asia/Shanghai", "en": "America/New_York"}
LUNAR = re.compile("[农農][历曆]|[正腊]月|月初[一二三四五六七八九十]")
OUTCOMES = ("right", "missed", "wrong")


@dataclass(frozen=True)
class Trial:
    text: str
    days: list[str]
    read: str | None

    @property
    def outcome(self) -> str:
        if self.read is None:
            return "missed"
        return "right" if self.read[:10] in self.days else "wrong"


def trials(data: Path, language: str) -> Iterator[Trial]:
    for case in json.loads((data / "dates" / f"{LANGUAGES[language]}.json").read_text(encoding="utf-8-sig")):
        reference, results = case.get("Context", {}).get("ReferenceDateTime"), case["Results"]
        if LUNAR.search(case["Input"]):
            continue
        if reference and [result["TypeName"] for result in results] in (
            ["datetimeV2.date"],
            ["datetimeV2.datetime"],
        ):
            values = (results[0].get("Resolution") or {}).get("values", [])
            said_at = datetime.fromisoformat(reference).replace(tzinfo=ZoneInfo(ZONES[language]))
            schedule = read_schedule(case["Input"], said_at)
            yield Trial(
                case["Input"], [v.get("value", "")[:10] for v in values], schedule.when if schedule else None
            )


def run(data: Path) -> dict[str, dict[str, float]]:
    """For each language, the number of cases and the shares that are right, missed and wrong."""
    figures = {}
    for language in LANGUAGES:
        counts = Counter(trial.outcome for trial in trials(data, language))
        shares = {outcome: round(counts[outcome] / counts.total(), 3) for outcome in OUTCOMES}
        figures[language] = {"cases": counts.total(), **shares}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the reading of dates.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--faults", action="store_true", help="list the cases that are not right")
    options = parser.parse_args()
    if options.faults:
        for trial in (trial for language in LANGUAGES for trial in trials(options.data, language)):
            if trial.outcome != "right":
                print(f"{trial.outcome}: {trial.text} -> {trial.read}, not {' or '.join(trial.days)}")
    print(json.dumps(run(options.data), indent=2))


if __name__ == "__main__":
    main()
