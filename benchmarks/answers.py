"""Whether offline `ask` cites the right memory, and none if there is none: `python -m benchmarks.answers`.

The facts and questions in `tests/answers/people/` are model-written and model-labelled. To measure unseen
wording, write a new file in the same form and give its path.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from assistant.agent.assistant import Assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.profile import Profile
from tests.servers.open_meteo import OpenMeteo

NOW = "2026-03-10T09:00:00+08:00"
FILES: list[Path] = []
PARAPHRASES = sorted(Path(__file__).with_name("paraphrases").glob("*.txt"))
"""Neither the word tables nor the weights have learnt from these. Keep it so."""
UNANSWERABLE = {"near": "near_misses", "none": "unrelated"}


@dataclass
class Persona:
    facts: dict[str, str] = field(default_factory=dict)
    questions: list[tuple[str, list[str]]] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    question: str
    expected: list[str]
    cited: list[str]

    @property
    def kind(self) -> str:
        return UNANSWERABLE.get(self.expected[0], "answerable")

    @property
    def is_right(self) -> bool:
        return bool({*self.cited} & {*self.expected}) if self.kind == "answerable" else not self.cited


def personas(path: Path) -> Iterator[Persona]:
    """`# title` starts a person, `key: text` is a fact, and `? question = keys` names what answers it."""
    for block in re.split(r"(?m)^#.*\n", path.read_text(encoding="utf-8"))[1:]:
        persona = Persona()
        for line in filter(None, block.splitlines()):
            if line.startswith("? "):
                question, keys = line[2:].rsplit(" = ", 1)
                persona.questions.append((question, keys.split()))
            else:
                key, text = line.split(": ", 1)
                persona.facts[key] = text
        yield persona


def asked_of_the_agent(profile: Profile, question: str) -> list[int]:
    return Assistant(None).answer(profile, question).cited


def outcomes(
    profile: Profile, persona: Persona, ask: Callable[[Profile, str], list[int]] = asked_of_the_agent
) -> list[Outcome]:
    store = profile.store
    keys = {store.add(store.draft(text)).memory.id: key for key, text in persona.facts.items()}
    return [
        Outcome(question, expected, [keys.get(cited, f"#{cited}") for cited in ask(profile, question)])
        for question, expected in persona.questions
    ]


def scores(results: Sequence[Outcome]) -> dict[str, object]:
    totals, right = Counter(r.kind for r in results), Counter(r.kind for r in results if r.is_right)
    answered = [r for r in results if r.kind == "answerable" and r.is_right]
    return {kind: {"right": right[kind], "of": total} for kind, total in totals.items()} | {
        "right_one_first": sum(r.cited[0] in r.expected for r in answered),
        "nothing_else_cited": sum({*r.cited} <= {*r.expected} for r in answered),
        "wrong": [f"{r.question} -> {' '.join(r.cited)}" for r in results if not r.is_right],
    }


def run(files: Sequence[Path] = (*FILES, *PARAPHRASES)) -> dict[str, object]:
    report: dict[str, object] = {}
    with OpenMeteo() as weather, tempfile.TemporaryDirectory() as folder:
        urls = {name.removeprefix("ASSISTANT_").lower(): url for name, url in weather.environment.items()}
        for number, path in enumerate(files):
            results = []
            for position, persona in enumerate(personas(path)):
                settings = load_settings(home=Path(folder, f"{number}-{position}"), now=NOW, **urls)
                profile = Profile(Context(settings))
                results += outcomes(profile, persona)
                profile.close()
            report[path.name] = scores(results)
    return report


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[*FILES, *PARAPHRASES])
    print(json.dumps(run(parser.parse_args().files), ensure_ascii=False, indent=2))
