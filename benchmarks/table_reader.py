"""Fuzzes the table reader, and times it on rows and cells that repeat up to its limits.

Run as `python -m benchmarks.table_reader --seconds 600`. A crash is printed with the table that caused it.
"""

import argparse
import io
import json
import random
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.resources import table
from assistant.files.transfer.fields import draft_of
from assistant.files.transfer.formats import read_entries
from assistant.files.transfer.reading import MAX_LINE, Options
from assistant.files.transfer.report import Report

_CELLS = [
    *(
        "",
        " ",
        "-",
        "/",
        "task",
        "section",
        "note",
        "meta",
        "done",
        "yes",
        "True",
        "Total",
        "支出",
        "退款",
        "Mei Lin",
    ),
    *("2027-03-03", "3/4/2027", "31/12/99", "0001-01-01", "9999-12-31", "29 Feb", "--0229", "1604-02-29"),
    *(
        "农历八月十五",
        "农历闰二月三十",
        "every monday",
        "2027-03",
        "45000",
        "1700000000",
        "2027-03-03T23:59-23:59",
    ),
    *(
        "March 3, 2027 → March 9, 2027",
        "March 3, 2027 3:00 PM (GMT+99) → 4:00 PM",
        "→",
        "14:00",
        "12:00:00 AM",
    ),
    *(
        "£41.50",
        "-1.200,30",
        "(5)",
        "1e999",
        "NaN",
        "１２元",
        "²",
        "1,2,3",
        "٣",
        "9" * 50,
        "Europe/London",
        "../x",
    ),
    *(
        "[]",
        "[{}]",
        '[{"value": "1e9999999"}]',
        '["a", 1]',
        "{",
        "FREQ=DAILY",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=31",
    ),
    *(
        "- [ ] ",
        "@home",
        "a ::: b",
        "\x1b[31m",
        "=1+1",
        "'",
        '"',
        "\n",
        "\r",
        "\0",
        "\ufeff",
        "😀",
        "买牛奶",
        "Tea",
    ),
]
_HEADERS = [
    ["TYPE", "CONTENT", "PRIORITY", "INDENT", "DATE", "DEADLINE"],
    ["Date", "Item", "Amount (£)", "Direction", "Payee"],
    ["Name", "Birthday", "Phone", "Relation"],
    ["Subject", "Start Date", "Start Time", "End Date", "End Time", "All Day Event"],
    ["uid", "text", "when", "until", "repeats", "amounts", "history"],
    [],
]
_REPEATED = (
    ",",
    '"',
    '""',
    "a,",
    " ",
    "1",
    "1,",
    "(",
    " (a",
    "2027-03-03 ",
    "→",
    "\x1b[",
    "@a ",
    "'",
    "每周一",
)


def read(data: bytes, context: Context) -> int:
    """How many memories it gives. Anything but InputError is a crash."""
    count, now = 0, context.now()
    with suppress(InputError):
        for entry in read_entries(io.BytesIO(data), context, Options(), Report()):
            with suppress(InputError):
                count += bool(entry.values and not entry.fault and draft_of(entry.values, now))
    return count


def tables(seed: int) -> Iterator[bytes]:
    rng, words = random.Random(seed), table("data/import_words.toml")
    titles = [
        word
        for part in ("fields", "columns")
        for name in words[part]
        for word in (name, *words[part][name][:1])
    ]

    def cell() -> str:
        text = "".join(rng.choices(_CELLS, k=rng.choice([1, 1, 1, 2, 3])))
        return '"' + text.replace('"', '""') + '"' if rng.random() < 0.8 else text

    while True:
        header = rng.choice(_HEADERS) + rng.sample(titles, rng.randrange(5))
        header = [title for title in header if rng.random() < 0.9]
        rows = [
            [cell() for _ in range((len(header) or 3) + rng.choice([0] * 10 + [-1, 1]))]
            for _ in range(rng.randrange(8))
        ]
        text = rng.choice(["\n", "\r\n", "\r"]).join(map(rng.choice(",,,;\t|").join, [header, *rows]))
        data = bytearray(text.encode(rng.choice(["utf-8"] * 12 + ["utf-16", "gb18030"])))
        if data and rng.random() < 0.1:
            data[rng.randrange(len(data))] = rng.randrange(256)
        yield bytes(data)


def _fuzzed(seconds: float, seed: int, context: Context) -> dict[str, Any]:
    crashes: dict[str, str] = {}
    count, memories, slowest, end = 0, 0, 0.0, time.monotonic() + seconds
    for data in tables(seed):
        if time.monotonic() > end:
            break
        count, started = count + 1, time.process_time()
        try:
            memories += read(data, context)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            crashes.setdefault(f"{type(error).__name__} in {place.name}:{place.lineno}", repr(data))
        slowest = max(slowest, time.process_time() - started)
    return {"tables": count, "memories": memories, "slowest_seconds": round(slowest, 2), "crashes": crashes}


def _growth(context: Context) -> dict[str, Any]:
    """CPU time for a row at its limit, against a tenth of it; likewise for cells of a memory's size."""
    times: dict[str, list[float]] = {}
    for header in ("", "Name,Date,Amount\n", "TYPE,CONTENT\ntask,", "Name,Birthday\nMei,", "Name,Date\nTea,"):
        for phrase in _REPEATED:
            for limit in (MAX_LINE - 100, 99_000):
                for size in (limit // 10, limit):
                    data, started = (header + phrase * (size // len(phrase))).encode(), time.process_time()
                    read(data, context)
                    times.setdefault(repr((header, phrase, limit)), []).append(time.process_time() - started)
    ratios = {name: whole / tenth for name, (tenth, whole) in times.items() if whole > 0.2}
    steepest, slowest = max(ratios, key=ratios.__getitem__), max(times, key=lambda name: times[name][1])
    return {
        "steepest": [steepest, round(ratios[steepest], 1)],
        "slowest_seconds": [slowest, round(times[slowest][1], 1)],
    }


def run(seconds: float = 600, seed: int = 0, growth: bool = True) -> dict[str, Any]:
    context = Context(load_settings())
    return {"fuzzing": _fuzzed(seconds, seed, context), "growth": growth and _growth(context)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-growth", dest="growth", action="store_false")
    print(json.dumps(run(**vars(parser.parse_args())), ensure_ascii=False, indent=2))
