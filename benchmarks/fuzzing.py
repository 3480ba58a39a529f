"""Fuzzes a parser, and times it on a repeated phrase: `python -m benchmarks.fuzzing NAME [--seconds 600]`.

`messages` puts spliced messages to the whole offline planner, and so to every reader behind it.
"""

import argparse
import json
import random
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from assistant.agent.assistant import MAX_MESSAGE, Assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.profile import Profile
from assistant.remote.llm.pieces import from_event
from assistant.remote.llm.reply import PartialReply
from assistant.understand.dates import read_dates
from benchmarks.lives import FILES
from tests.dates import test_properties as dates
from tests.models import test_any_stream as streams
from tests.servers.open_meteo import OpenMeteo

NOW = datetime(2027, 1, 12, 9, tzinfo=ZoneInfo("Asia/Shanghai"))
SAID = [
    line.split("\t")[1] for path in FILES for line in path.read_text("utf-8").splitlines() if "\t" in line
]
PHRASES = ("every Monday and ", "明天下午3点，", "1-2/3.", "spent £3 and ", "我妈的", "<think>", "</th")
Parser = tuple[Callable[[int], object], Callable[[str], object]]
"""What tries one seed, and what reads one text."""


def _spliced(chance: random.Random) -> str:
    def piece() -> str:
        text = chance.choice(SAID) if chance.random() < 0.8 else chance.choice(dates.WORDS.split())
        start, end = sorted(chance.choices(range(len(text) + 1), k=2))
        return chance.choice(
            [text, text, text[start:], text[:end], text[start:end], text[:start] + text[end:]]
        )

    return chance.choice(["", " ", ", "]).join(piece() for _ in range(chance.choice([1, 1, 2, 3])))


@contextmanager
def _dates() -> Iterator[Parser]:
    def trial(seed: int) -> None:
        chance = random.Random(seed)
        words = chance.choices(dates.WORDS.split(), k=chance.randrange(10))
        text = chance.choice(["", " "]).join(words) if seed % 3 else _spliced(chance)
        check = dates.test_any_text_gives_valid_readings_or_none.hypothesis.inner_test
        check(text, NOW + timedelta(hours=chance.randrange(-300_000, 300_000)))

    yield trial, lambda text: read_dates(text, NOW)


@contextmanager
def _streams() -> Iterator[Parser]:
    def read(text: str) -> None:
        draft = PartialReply(lambda shown: None, None, lambda: None)
        for start in range(0, len(text), 3):
            draft.add(from_event({"choices": [{"delta": {"content": text[start : start + 3]}}]}))
        draft.finish(set())

    yield streams.check, read


@contextmanager
def _messages() -> Iterator[Parser]:
    with OpenMeteo() as weather, tempfile.TemporaryDirectory() as home:
        settings = load_settings(weather.environment, NOW.tzinfo, home=home, now=NOW, rerank=False)
        with closing(Profile(Context(settings))) as profile:
            assistant, last = Assistant(None), [None]

            def say(text: str) -> None:
                context = Context(settings, conversation=last[0])
                last[0] = assistant.answer(profile.within(context), text.strip() or "?").conversation.id

            yield lambda seed: say(_spliced(random.Random(seed))), say


PARSERS = {"dates": _dates, "streams": _streams, "messages": _messages}


def _growth(read: Callable[[str], object], phrase: str) -> float:
    """The CPU time at the size limit, in ratio to that at a tenth of it."""
    times = []
    for size in (MAX_MESSAGE // 10, MAX_MESSAGE):
        started = time.thread_time()
        read(phrase * (size // len(phrase)))
        times.append(time.thread_time() - started)
    return round(times[1] / times[0], 1)


def run(names: tuple[str, ...] = tuple(PARSERS), seconds: float = 600, seed: int = 0) -> dict[str, object]:
    figures: dict[str, object] = {}
    for name in names:
        with PARSERS[name]() as (trial, read):
            crashes: dict[str, int] = {}
            end, seeds = time.monotonic() + seconds, count(seed)
            while time.monotonic() < end:
                try:
                    trial(tried := next(seeds))
                except Exception as error:
                    place = traceback.extract_tb(error.__traceback__)[-1]
                    crashes.setdefault(f"{type(error).__name__} at {place.filename}:{place.lineno}", tried)
            growth = {phrase: _growth(read, phrase) for phrase in PHRASES}
            figures[name] = {
                "inputs": next(seeds) - seed,
                "first_seed_of_each_crash": crashes,
                "growth": growth,
            }
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=PARSERS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    print(json.dumps(run(**vars(parser.parse_args())), ensure_ascii=False, indent=2))
