"""Times totals, lists, cards, sets, the brief and the review: `python -m benchmarks.structure`."""

import json
import tempfile
from datetime import timedelta
from functools import partial
from pathlib import Path

from assistant.core.memory import Filters
from assistant.operations.lists import editing
from assistant.operations.money import accounts
from assistant.operations.money.figures import Query
from assistant.operations.people import directory
from assistant.operations.recall.answers import answers
from benchmarks.generated import NOW, SENTENCES, questions
from benchmarks.processes import COMMAND, Ended, measured, surroundings
from benchmarks.scale import apart, fill, median_ms, opened

SET, ROUNDS = 200, 7
TOPICS = ("groceries", "fuel", "lunch", "coffee", "books")
COMMANDS = {
    "memory list": ("lists shopping", "totals fuel", "totals --with Ivo", "people Ivo"),
    "agenda": ("brief", "review"),
}


def _life(path: Path) -> Path:
    """An expense on each day of ten years, a loan each month, a set of 200, and a brother."""
    said = [(day, f"Spent £{day % 40 + 1}.50 on {TOPICS[day % 5]}") for day in range(3650)]
    said += [(day, f"I lent Ivo £{day % 90 + 5}") for day in range(0, 3650, 30)]
    said += [(9, "My brother Ivo lives in Hull and is a chef"), (8, "Ivo's wife is Lena")]
    lines = [{"text": text, "said_at": (NOW - timedelta(day)).isoformat()} for day, text in said]
    lines += [{"text": f"Birdwatching log {number}", "tags": ["birds"]} for number in range(SET)]
    path.write_text("\n".join(map(json.dumps, lines)), "utf-8")
    return path


def _in_an_open_profile(home: Path) -> dict[str, float]:
    with opened(home) as profile:
        asked, birds = questions(30), Filters(tags=("birds",))
        answers(profile, asked[0], Filters())
        actions = {
            "search": lambda text: answers(profile, text, Filters()),
            "total": lambda _: accounts.total(profile, Query("fuel")),
            "balance": lambda _: accounts.total(profile, Query(person="Ivo")),
            "list": lambda _: editing.edit(profile, "shopping"),
            "card": lambda _: directory.card(profile, "Ivo"),
            "set": lambda _: [answers(profile, "", birds, limit=100, offset=at) for at in (0, 100)],
        }
        times = {name: median_ms(action, asked) for name, action in actions.items()}
    return {"search_ms": times["search"]} | {
        name: round(ms / times["search"], 2) for name, ms in times.items()
    }


def run() -> dict[str, object]:
    figures: dict[str, object] = {}
    with tempfile.TemporaryDirectory() as scratch, surroundings() as environment:

        def command(home: Path, *arguments: object) -> Ended:
            own = {"ASSISTANT_HOME": str(home), "ASSISTANT_CITY": "Shanghai"}
            return measured([COMMAND, *arguments], environment | own)

        for size in (SENTENCES, 100_000):
            run_here = partial(command, home := Path(scratch, str(size)))
            fill(home, size, run_here)
            if size == SENTENCES:
                run_here("memory", "import", _life(Path(scratch, "life.jsonl")))
                run_here("lists", "shopping", *(f"--add=thing {number}" for number in range(20)))
            run_here("memory", "search", "fuel")
            ratios = {}
            for base, others in COMMANDS.items():
                rounds = [
                    {n: run_here(*n.split()).cpu_seconds for n in (base, *others)} for _ in range(ROUNDS)
                ]
                least = {name: min(each[name] for each in rounds) for name in (base, *others)}
                ratios[f"to {base}"] = {name: round(least[name] / least[base], 2) for name in others}
            figures[str(size)] = {"to a search": apart(_in_an_open_profile, home), **ratios}
    return figures


if __name__ == "__main__":
    print(json.dumps(run(), indent=2))
