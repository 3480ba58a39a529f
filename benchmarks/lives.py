"""Replays lives offline, scores the replies, and audits the store: `python -m benchmarks.lives [FILE...]`.

A life starts with `# zone: NAME`, and `# spent: SUM` gives all that it truly spent. Each other line is
`TIME<tab>MESSAGE`, and a scored one goes on with its kind, the words that the reply must lead with, and those
that it must not hold. `;` separates words and `|` alternatives.
"""

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.agent.assistant import Assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.operations.history import changes
from assistant.operations.money import accounts
from assistant.operations.money.figures import Query
from assistant.profile import Profile
from assistant.render.quotes import Wording
from tests.servers.open_meteo import OpenMeteo

FILES = sorted((Path(__file__).parent / "life_scripts").glob("*.tsv"))
"""Those that the docs report. The product was mended on the ones in `mended/`, so they flatter it."""
PAUSE = timedelta(minutes=30)
"""A longer one starts a new conversation."""
_OF_MANY_LINES = ("", "list", "agenda", "set")
"""Kinds whose answer is a whole list. Any other must be in the reply's first two lines."""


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
        def held(words: str, text: str) -> list[bool]:
            parts = (part.split("|") for part in words.split(";") if part.strip())
            return [any(_plain(option) in _plain(text) for option in part) for part in parts]

        lead = self.answer if self.kind in _OF_MANY_LINES else "\n".join(self.answer.splitlines()[:2])
        return all(held(self.must, lead)) and not any(held(self.must_not, self.answer))


def _plain(text: str) -> str:
    """Without case, ids, the day of saying, thousands commas, or spaces beside Chinese."""
    text = re.sub(r"#\d+|(?:said |记于 ?)\d{4}-\d\d-\d\d|(?<=\d),(?=\d{3})", "", text.strip().casefold())
    return re.sub(r" (?=[一-鿿])|(?<=[一-鿿]) ", "", text)


def replayed(
    rows: Iterable[Sequence[str]],
    zone: str,
    pause: timedelta | None = PAUSE,
    at_the_end: Callable[[Profile], None] = lambda profile: None,
    model: str | None = None,
) -> Iterator[Reply]:
    """A model's address and key come from the environment."""
    assistant = Assistant(model)
    with OpenMeteo() as weather, tempfile.TemporaryDirectory() as home:
        settings = load_settings(
            {**(os.environ if model else {}), **weather.environment}, ZoneInfo(zone), home=home
        )
        conversation, last = None, None
        with closing(Profile(Context(settings))) as profile:
            for at, message, *expected in rows:
                now = datetime.fromisoformat(at)
                weather.today = now.date()
                if last and pause and now - last > pause:
                    conversation = None
                context = Context(settings.changed(now=now), conversation=conversation)
                turn = assistant.answer(profile.within(context), message)
                conversation, last = turn.conversation.id, now
                yield Reply(at, message, turn.answer, *expected[:3])
            at_the_end(profile.within(Context(settings.changed(now=last))))


def scores(path: Path, show: Sequence[str], model: str | None, until: str) -> dict[str, object]:
    lines = [line for line in path.read_text("utf-8").splitlines() if line.strip()]
    facts = dict(line[2:].split(": ", 1) for line in lines if re.match(r"# \w+: ", line))
    right, asked, report = Counter[str](), Counter[str](), dict[str, object]()

    def audit(profile: Profile) -> None:
        spent = sum(figure.value for figure in accounts.total(profile, Query(flow="spent")).figures)
        report["spent"] = {"counted": float(spent), "true": float(facts.get("spent", "nan"))}
        for change in changes.listed(profile) if "changes" in show else ():
            print(changes.told(change, Wording.of(profile.context)))

    rows = (line.split("\t") for line in lines if not line.startswith("#") and line < until)
    for reply in replayed(rows, facts["zone"], at_the_end=audit, model=model):
        asked[reply.kind] += 1
        right[reply.kind] += reply.is_right
        if "all" in show or ("wrong" in show and not reply.is_right):
            print(f"{reply.at} {reply.message}  [{reply.must} ! {reply.must_not}]\n{reply.answer}\n")
    kinds = sorted(filter(None, asked))
    report["right"] = f"{sum(map(right.get, kinds))} of {sum(map(asked.get, kinds))}"
    return report | {kind: f"{right[kind]} of {asked[kind]}" for kind in kinds}


def run(
    files: Sequence[Path] = FILES, show: Sequence[str] = (), model: str | None = None, until: str = "9"
) -> dict[str, object]:
    return {path.stem: scores(path, show, model, until) for path in files}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=FILES)
    parser.add_argument("--show", nargs="+", choices=("wrong", "all", "changes"), default=())
    parser.add_argument("--model", help="PROVIDER:MODEL, in place of offline mode")
    parser.add_argument("--until", default="9", metavar="DATE", help="stop before this day")
    print(json.dumps(run(**vars(parser.parse_args())), ensure_ascii=False, indent=2))
