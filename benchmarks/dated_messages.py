"""Sends dated messages to the offline assistant, each to a new profile, and checks the date that is saved.

    python -m benchmarks.dated_messages [--faults]

A line of `dated/*.tsv` has when it was said, the message, its first date, and `once` or `repeats`. The
date is a day, a day and time, a day and `~` for any time of it, or `none` for nothing on the coming calendar.
The messages are model-written and model-labelled, without sight of the code.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.agent.assistant import Assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Kind, Memory
from assistant.core.resources import table
from assistant.operations.agenda.recurring import coming
from assistant.profile import Profile

ZONES = {"en": "Europe/London", "zh": "Asia/Shanghai"}
OUTCOMES = ("right", "wrong_with_a_warning", "wrong_in_silence")
WARNINGS = {
    "when": (
        *("unread", "not_kept", "passed_over", "left_off", "doubt_tense"),
        *("doubt_year", "doubt_weekday", "doubt_week", "doubt_hour", "doubt_once", "doubt_start"),
    ),
    "agenda": ("too_late_to_ring", "no_time_to_ring"),
}


def warns(reply: str) -> bool:
    worded = (table(f"data/messages/{area}.toml")[key] for area, keys in WARNINGS.items() for key in keys)
    return any(max(re.split(r"\{\w+\}", text), key=len) in reply for each in worded for text in each.values())


def is_right(saved: list[Memory], when: str, repeats: bool, now: datetime) -> bool:
    """The message's date is the first that is to come. A birthday may be stored from the year of birth."""
    remarks = [m for m in saved if m.kind is Kind.FACT and (m.when or "")[:10] <= str(now.date())]
    planned = [memory for memory in saved if memory.when and memory not in remarks]
    ahead = [(memory, each.when) for memory in planned if (each := coming(memory, now))]
    ahead.sort(key=lambda each: each[1] == str(now.date()))  # "Bought the paint today, fence on Saturday"
    dated = ahead or [(memory, memory.when) for memory in saved if memory.when]
    if when == "none" or not dated:
        return when == "none" and not ahead
    first, upcoming = dated[0]
    start = upcoming if "YEARLY" in (first.repeats or "") else first.when or ""
    is_on_time = start[:10] == when[:10] if when.endswith("~") else start[:16] == when
    return is_on_time and bool(first.repeats) == repeats


def outcomes(language: str) -> Iterator[tuple[str, str]]:
    """Each message's outcome, and a line that shows it."""
    lines = (Path(__file__).with_name("dated") / f"{language}.tsv").read_text("utf-8").splitlines()
    assistant = Assistant(None)
    for at, message, when, repeats in (line.split("\t") for line in lines if line[:1].isdigit()):
        with tempfile.TemporaryDirectory() as home:
            settings = load_settings({}, ZoneInfo(ZONES[language]), home=home, now=datetime.fromisoformat(at))
            with closing(Profile(Context(settings))) as profile:
                reply = assistant.answer(profile, message).answer
                saved = list(profile.store.where("status = 'active' ORDER BY id"))
                is_good = is_right(saved, when, repeats == "repeats", profile.context.now())
        outcome = OUTCOMES[0 if is_good else 1 if warns(reply) else 2]
        yield outcome, f"{at} {message} | wanted {when} {repeats} | {' '.join(reply.split())}"


def run(show_faults: bool = False) -> dict[str, dict[str, int]]:
    figures = {}
    for language in ZONES:
        counts = Counter[str]()
        for outcome, line in outcomes(language):
            counts[outcome] += 1
            if show_faults and outcome != "right":
                print(f"{outcome}: {line}")
        figures[language] = {"messages": counts.total(), **{name: counts[name] for name in OUTCOMES}}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the dates of whole messages.")
    parser.add_argument("--faults", action="store_true", help="list the messages that are not right")
    print(json.dumps(run(parser.parse_args().faults), indent=2))


if __name__ == "__main__":
    main()
