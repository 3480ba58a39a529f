"""Time and peak memory of importing a large calendar, address book and notebook, and a tenth of each.

Run as `python -m benchmarks.whole_life`. Every import is the installed command, with `--no-index`.
"""

import argparse
import base64
import json
import random
import tempfile
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.large_export import prose
from benchmarks.processes import COMMAND, measured, surroundings

_RULES = ("WEEKLY;BYDAY=MO,TH;COUNT=20", "MONTHLY", "YEARLY", "DAILY;INTERVAL=3;COUNT=30")
_ATTACHMENT = 72_000  # Bytes, which with its note's text makes 100 kB of ENEX.


def _calendar(rng: random.Random, events: int) -> Iterator[str]:
    """Ten years. One event in ten repeats, and one in three has an alarm."""
    yield "BEGIN:VCALENDAR\r\nVERSION:2.0\r\n"
    for number in range(events):
        day = f"{date(2017, 1, 1) + timedelta(rng.randrange(3650)):%Y%m%d}"
        lines = [
            f"UID:{number}@example.org",
            f"DTSTART;TZID=Europe/London:{day}T090000",
            f"DTEND;TZID=Europe/London:{day}T100000",
            f"SUMMARY:{prose(rng, 30, number % 4 == 0)}",
            f"DESCRIPTION:{prose(rng, 100, number % 4 == 0)}",
            *[f"RRULE:FREQ={rng.choice(_RULES)}"] * (number % 10 == 0),
            *["BEGIN:VALARM", "ACTION:DISPLAY", "TRIGGER:-PT10M", "END:VALARM"] * (number % 3 == 0),
        ]
        yield "\r\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT", ""])
    yield "END:VCALENDAR\r\n"


def _contacts(rng: random.Random, cards: int) -> Iterator[str]:
    """Each has a phone, an email, an address and a birthday, and one in five a photo."""
    photo = base64.encodebytes(rng.randbytes(15_000)).decode().strip().replace("\n", "\r\n ")
    for number in range(cards):
        lines = [
            f"UID:{number}",
            f"FN:{prose(rng, 10, number % 4 == 0).title()}",
            f"TEL;TYPE=CELL:+44 7700 {number:06}",
            f"EMAIL:{number}@example.org",
            f"ADR:;;{number} High Street;Leeds;;;",
            f"BDAY:{date(1950, 1, 1) + timedelta(rng.randrange(20_000))}",
            *[f"PHOTO;ENCODING=b:{photo}"] * (number % 5 == 0),
        ]
        yield "\r\n".join(["BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD", ""])


def _notebook(rng: random.Random, megabytes: int) -> Iterator[str]:
    """Nine tenths is in notes of 100 kB. The rest is a single attachment."""
    data = base64.encodebytes(rng.randbytes(_ATTACHMENT)).decode()
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<en-export>\n'
    for number in range(megabytes * 9):
        body = "".join(f"<div>{prose(rng, 300, number % 4 == 0)}</div>" for _ in range(5))
        yield f"<note><title>Note {number}</title><content><![CDATA[<en-note>{body}</en-note>]]></content>"
        yield '<created>20200101T000000Z</created><resource><data encoding="base64">'
        yield from [data] * (1 if number else megabytes)
        yield "</data><mime>image/png</mime></resource></note>\n"
    yield "</en-export>\n"


def _imported(parts: Iterator[str], environment: dict[str, str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as home:
        path = Path(home, "export")
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(parts)
        arguments = [COMMAND, "memory", "import", path, "--no-index", "--json"]
        ended = measured(arguments, environment | {"ASSISTANT_HOME": f"{home}/home"})
        return {
            "file_mb": round(path.stat().st_size / 1e6, 1),
            "added": json.loads(ended.out.splitlines()[-1])["added"],
            "seconds": round(ended.seconds, 1),
            "cpu_seconds": round(ended.cpu_seconds, 1),
            "peak_mb": ended.peak_mb,
        }


def run(events: int = 20_000, contacts: int = 5_000, megabytes: int = 500) -> dict[str, Any]:
    sources: dict[str, tuple[Callable[[random.Random, int], Iterator[str]], int]] = {
        "calendar": (_calendar, events),
        "contacts": (_contacts, contacts),
        "notebook": (_notebook, megabytes),
    }
    results = {}
    with surroundings() as environment:
        for name, (write, size) in sources.items():
            tenth, whole = (_imported(write(random.Random(0), n), environment) for n in (size // 10, size))
            growth = round(whole["cpu_seconds"] / tenth["cpu_seconds"], 1)
            results[name] = {"tenth": tenth, "whole": whole, "cpu_growth": growth}
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=20_000)
    parser.add_argument("--contacts", type=int, default=5_000)
    parser.add_argument("--megabytes", type=int, default=500)
    print(json.dumps(run(**vars(parser.parse_args())), indent=2))
