"""How well offline `ask` answers, declines and keeps up: `python -m benchmarks.answers [FOLDER]`.

The sets are model-written and model-labelled, and the matcher learnt from none of them. `lots/` is in the
notation of training/pairs/README.md. In `paraphrases/`, `key: text` is a fact, and `? question = keys` names
what answers it.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from assistant.agent.assistant import Assistant
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Filters, Kind, Memory
from assistant.operations.memories import saving
from assistant.operations.recall.answers import answers
from assistant.profile import Profile
from tests.servers.open_meteo import OpenMeteo
from training.lots import Block, lots_in

NOW = "2026-03-10T09:00:00+08:00"
SETS = [Path(__file__).with_name(name) for name in ("lots", "paraphrases")]

Ask = Callable[[Profile, str], list[int]]
Outcome = tuple[str, bool, str]
"""What was measured, whether it came out right, and what was put to the product."""


def through_the_agent(profile: Profile, question: str) -> list[int]:
    return Assistant(None).answer(profile.within(Context(profile.settings)), question).cited


def directly(profile: Profile, question: str) -> list[int]:
    return [memory.id for memory in answers(profile, question, Filters()).offered]


def paraphrased(path: Path) -> Iterator[list[Block]]:
    for persona in re.split(r"(?m)^#.*\n", path.read_text(encoding="utf-8"))[1:]:
        blocks: dict[str, Block] = {}
        for line in filter(None, persona.splitlines()):
            if line.startswith("? "):
                question, keys = line[2:].rsplit(" = ", 1)
                for key in keys.split():
                    block = blocks.get(key, next(iter(blocks.values())))
                    block.texts[{"near": "?-", "none": "unrelated"}.get(key, "?")].append(question)
            else:
                key, text = line.split(": ", 1)
                blocks[key] = Block(text, defaultdict(list))
        yield [*blocks.values()]


def outcomes(profile: Profile, lot: list[Block], ask: Ask) -> Iterator[Outcome]:
    store = profile.store

    def add(text: str) -> Memory:
        """Nothing is replaced on saving, so that it is left to the answer to tell what holds."""
        return store.add(store.draft(text)).memory

    stored = [(add(block.memory), block.texts) for block in lot]
    texts_by_id = {memory.id: memory.text for memory, _ in stored}

    def told(question: str, cited: list[int]) -> str:
        return f"{question} -> {' | '.join(texts_by_id.get(each, '?') for each in cited)}"

    for question in dict.fromkeys(question for _, texts in stored for question in texts["?"]):
        cited, right = ask(profile, question), {m.id for m, texts in stored if question in texts["?"]}
        yield "answered", bool(right.intersection(cited)), told(question, cited)
        yield "answered_first", bool(right.intersection(cited[:1])), told(question, cited)
    for _, texts in stored:
        for mark, measure in (("?-", "near_miss_declined"), ("unrelated", "unrelated_declined")):
            for question in texts[mark]:
                yield measure, not (cited := ask(profile, question)), told(question, cited)
    for memory, texts in stored:
        for text in (*texts["~"], *texts["%"])[:1] if texts["?"] and memory.kind is not Kind.TODO else ():
            later = add(text)
            texts_by_id[later.id], cited = text, ask(profile, texts["?"][0])
            yield "current_leads", cited[:1] == [later.id], told(f"{text} / {texts['?'][0]}", cited)
            yield "outdated_does_not_lead", cited[:1] != [memory.id], ""
            store.forget([later.id])


def changes(profile: Profile, lot: list[Block]) -> Iterator[Outcome]:
    """Each message goes to the agent in a new conversation, and what it did is then undone."""

    def say(message: str) -> list[int]:
        return Assistant(None).answer(profile.within(Context(profile.settings)), message).saved

    def active() -> set[tuple[object, ...]]:
        return {
            (m.id, m.text, m.when, m.done_on, m.skipped) for m in profile.store.where("status = 'active'")
        }

    stored = [(say(block.memory), block) for block in lot]
    for ids, block in stored:
        for mark, message in ((each, text) for each in (">", ">-") for text in block.texts[each][:1]):
            before = active()
            say(message)
            touched, meant = {each[0] for each in before - active()}, {*ids} if mark == ">" else set()
            yield "nothing_else_changed", touched <= meant, f"{message} -> {block.memory}"
            if mark == ">":
                yield "change_applied", bool(touched & meant), f"{message} -> {block.memory}"
            for _ in range(3):
                if active() != before:
                    saving.undo(profile)


def run(
    sets: Sequence[Path] = SETS, ask: Ask = through_the_agent, shows_misses: bool = False
) -> dict[str, object]:
    report: dict[str, object] = {}
    with OpenMeteo() as weather:
        urls = {name.removeprefix("ASSISTANT_").lower(): url for name, url in weather.environment.items()}
        for folder in sets:
            read = paraphrased if folder.name == "paraphrases" else lots_in
            results = defaultdict(list)
            for lot in (lot for path in sorted(folder.glob("*.txt")) for lot in read(path)):
                for measured in (partial(outcomes, ask=ask), changes)[
                    : 1 + (read is lots_in and ask is not directly)
                ]:
                    with (
                        tempfile.TemporaryDirectory() as home,
                        closing(Profile(Context(load_settings(home=home, now=NOW, **urls)))) as profile,
                    ):
                        for measure, is_right, what in measured(profile, lot):
                            results[measure].append((is_right, what))
            report[folder.name] = {
                measure: {"right": sum(is_right for is_right, _ in each), "of": len(each)}
                | (
                    {"missed": [what for is_right, what in each if what and not is_right]}
                    if shows_misses
                    else {}
                )
                for measure, each in results.items()
            }
    return report


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=SETS)
    parser.add_argument("--direct", action="store_true", help="leave out the parser, and so the changes")
    parser.add_argument("--misses", action="store_true", help="list what came out wrong")
    given = parser.parse_args()
    figures = run(given.folders, directly if given.direct else through_the_agent, given.misses)
    print(json.dumps(figures, ensure_ascii=False, indent=2))
