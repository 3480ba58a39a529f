"""Replays lives offline, and scores the replies by kind: `python -m benchmarks.lives [FILE...]`.

A life starts with `# zone: NAME`. Each line is `TIME<tab>MESSAGE`, and a scored one goes on with its kind,
the words that the reply must hold, and those that it must not. `;` separates words and `|` alternatives.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.agent.assistant import Assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.profile import Profile
from tests.servers.open_meteo import OpenMeteo

FILES = sorted((Path(__file__).parent / "life_scripts").glob("*.tsv"))
PAUSE = timedelta(minutes=30)
"""A longer one starts a new conversation."""


@dataclass(frozen=True)
class Reply:
    at: str
    message: str
    answer: str
    kind: str = ""
    must: str = ""
    must_not: str = ""

    @property
    def is_right(self) -> bool:
        def held(words: str) -> list[bool]:
            parts = (part.split("|") for part in words.split(";") if part.strip())
            return [any(_plain(option) in _plain(self.answer) for option in part) for part in parts]

        return all(held(self.must)) and not any(held(self.must_not))


def _plain(text: str) -> str:
    """Without case, ids, the day of saying, thousands commas, or spaces beside Chinese."""
    text = re.sub(r"#\d+|(?:said |记于 ?)\d{4}-\d\d-\d\d|(?<=\d),(?=\d{3})", "", text.strip().casefold())
    return re.sub(r" (?=[一-鿿])|(?<=[一-鿿]) ", "", text)


def replay(path: Path) -> Iterator[Reply]:
    heading, *lines = path.read_text("utf-8").splitlines()
    zone, assistant = ZoneInfo(heading.split()[-1]), Assistant(None)
    with OpenMeteo() as weather, tempfile.TemporaryDirectory() as home:
        settings = load_settings(weather.environment, zone, home=home)
        conversation, last = None, None
        with closing(Profile(Context(settings))) as profile:
            for at, message, *expected in (line.split("\t") for line in lines if line.strip()):
                now = datetime.fromisoformat(at)
                weather.today = now.date()
                if last and now - last > PAUSE:
                    conversation = None
                context = Context(settings.changed(now=now), conversation=conversation)
                turn = assistant.answer(profile.within(context), message)
                conversation, last = turn.conversation.id, now
                yield Reply(at, message, turn.answer, *expected[:3])


def run(files: Sequence[Path] = FILES, show: Sequence[str] = ()) -> dict[str, object]:
    report: dict[str, object] = {}
    for path in files:
        right, asked = Counter[str](), Counter[str]()
        for reply in replay(path):
            asked[reply.kind] += 1
            right[reply.kind] += reply.is_right
            if (
                "all" in show
                or (reply.kind in show and not reply.is_right)
                or ("said" in show and not reply.kind)
            ):
                wanted = "" if reply.is_right else f"  WRONG {reply.kind}: +{reply.must} -{reply.must_not}"
                print(f"{reply.at} {reply.message}{wanted}\n    " + reply.answer.replace("\n", "\n    "))
        report[path.stem] = {kind: f"{right[kind]} of {asked[kind]}" for kind in sorted(asked) if kind}
    return report


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--show", default="", help="print wrong replies of these kinds, or `said`, or `all`")
    arguments = parser.parse_args()
    for name, scores in run(arguments.files, arguments.show.split(",") if arguments.show else ()).items():
        print(name, json.dumps(scores))
