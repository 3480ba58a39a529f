"""Fits the parser's thresholds on the tuning lots, and scores the converted model on the test lots.

    python -m training.parser_scores [--adapter FILE] [--faults]

With `--adapter`, it scores another run's weights and writes nothing.
`--faults` lists the tuning lots' mistakes.
"""

import argparse
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.core.reporting import Reporter
from assistant.core.requests import Question, Request
from assistant.core.resources import shipped
from assistant.core.text import has_han
from assistant.understand import commands
from assistant.understand.bert import loaded, prepared
from assistant.understand.checkpoints import PARSER, thresholds
from assistant.understand.dates import read_dates
from assistant.understand.encoder import labelled
from assistant.understand.filling import request_of
from assistant.understand.labelled import Labelled
from assistant.understand.labels import KEPT, PEOPLE, TELLING
from assistant.understand.overlap import naming_terms
from assistant.understand.parser import requests_in, settled
from training import corpus

NOW = datetime(2027, 3, 9, 8, tzinfo=ZoneInfo("Europe/London"))
LOST_FACT, STRAY_SAVE, WRONG_WRITE, NEEDLESS_QUESTION, MISSED_AMOUNT = 12, 1, 5, 1, 3
"""What each mistake costs. A threshold is the one with the cheapest mistakes."""
_CHANGES = set(TELLING) - {"fact", "event", "todo", "list_add", "forget"}  # Forgetting always asks.


@dataclass
class Case:
    message: corpus.Written
    right: list[Labelled]
    read: list[Labelled]

    def requests(self) -> list[Request]:
        fixed = commands.fixed(self.message.text)
        return [request_of(fixed)] if fixed else settled(self.read)

    def wanted(self) -> list[Request]:
        return requests_in(self.right)


def cases_of(split: str, adapter: Path | None) -> list[Case]:
    checkpoint = replace(PARSER, adapter=adapter or PARSER.adapter)
    prepared(checkpoint, Reporter())
    model, cases = loaded(checkpoint), []
    for example in (example for lot in corpus.lots(split).values() for example in lot):
        message, right = corpus.written(example), []
        for part, start in zip(message.parts, message.starts, strict=True):
            spans = [s.shifted(-start) for s in message.spans if start <= s.start < start + len(part.text)]
            roles, people = ([s for s in spans if (s.tag in PEOPLE) == is_one] for is_one in (False, True))
            flags = dict.fromkeys(part.flags, 1.0)
            right.append(Labelled(part.text, start, {part.operation: 1}, flags, tuple(roles), tuple(people)))
        cases.append(Case(message, right, list(labelled(model, message.text, message.after))))
    return cases


def tempered(part: Labelled, temperature: float) -> Labelled:
    raised = {name: chance ** (1 / temperature) for name, chance in part.chances.items()}
    return replace(part, chances={name: each / sum(raised.values()) for name, each in raised.items()})


def fit(cases: list[Case]) -> None:
    """The cases were read at a temperature of 1."""
    single = [case for case in cases if len(case.right) == len(case.read) == 1]

    def surprise(temperature: float) -> float:
        return -sum(
            math.log(tempered(case.read[0], temperature).chances[case.right[0].operation] + 1e-9)
            for case in single
        )

    thresholds()["temperature"] = min((step / 20 for step in range(12, 41)), key=surprise)
    for case in cases:
        case.read = [tempered(part, thresholds()["temperature"]) for part in case.read]
    wanted = [case.wanted() for case in cases]

    def cost() -> float:
        return sum(_cost(case.requests(), right) for case, right in zip(cases, wanted, strict=True))

    for name, values in {
        "keep": range(2, 11),
        "act": range(17, 20),  # Lower ones cost about as much in all, with more of it in wrong writes.
        "sure": range(8, 19, 2),
        "amount": range(6, 18, 2),
    }.items():
        costs = {}
        for step in values:
            thresholds()[name] = step / 20
            costs[step / 20] = cost()
        thresholds()[name] = min(costs, key=costs.__getitem__)
    thresholds()["offer"] = round(thresholds()["keep"] / 4, 2)


def _cost(read: list[Request], right: list[Request]) -> float:
    tells, is_kept = (any(each.operation in KEPT for each in side) for side in (right, read))
    asked = sum(not each.is_sure and each.operation in TELLING for each in read)
    return (
        LOST_FACT * (tells and not is_kept)
        + STRAY_SAVE * (is_kept and not tells)
        + WRONG_WRITE * bool(_writes(read) - _writes(right, are_right=True))
        + MISSED_AMOUNT * (len(_amounts(right)) > len(_amounts(read)))
        + NEEDLESS_QUESTION * asked
    )


def _amounts(requests: Iterable[Request]) -> set[object]:
    return {(a.value, a.flow) for request in requests for a in getattr(request, "amounts", ())}


def _writes(requests: list[Request], are_right: bool = False) -> set[object]:
    """What would be written with no question, if the store held something for each change to touch."""
    sure = [each for each in requests if each.is_sure or are_right]
    kinds = {each.operation for each in sure if each.operation in _CHANGES | {"list_add"}}
    return {*kinds, *_amounts(requests), *("words" for each in sure if each.operation in TELLING)}


def _same_request(read: Request, right: Request, parts: tuple[str, str]) -> bool:
    """Sums, items and dates must be equal. Words for a thing or a person may differ only at their edges."""

    def alike(one: str, other: str) -> bool:
        ours, theirs = naming_terms(one), naming_terms(other)
        return bool(ours) == bool(theirs) and (ours <= theirs or theirs <= ours)

    def dates(words: str) -> object:
        return [reading.schedule for reading in read_dates(words, NOW)] or re.findall(r"\d+", words)

    def field(name: str, default: object = "") -> tuple:
        return getattr(read, name, default), getattr(right, name, default)

    def each_alike(ours: Iterable[str], theirs: Iterable[str]) -> bool:
        ours, theirs = list(ours), list(theirs)
        return len(ours) == len(theirs) and all(map(alike, ours, theirs))

    sums = [[(a.value, a.flow, a.unit) for a in amounts] for amounts in field("amounts", ())]
    return (
        read.operation == right.operation
        and sums[0] == sums[1]
        and each_alike(
            *(
                [a.party or "" for a in each if a.flow in ("lent", "borrowed")]
                for each in field("amounts", ())
            )
        )
        and each_alike(*field("items", ()))
        and each_alike(*([task.text for task in tasks] for tasks in field("tasks", ())))
        and all(alike(*field(name)) for name in ("list", "party", "new"))
        and alike(read.ref.words, right.ref.words)
        and dates(read.ref.days) == dates(right.ref.days)
        and dates(parts[0]) == dates(parts[1])
    )


def is_whole(case: Case) -> bool:
    read, right = case.requests(), case.wanted()
    dated = tuple(" ".join(part.words("when", "past") for part in side) for side in (case.read, case.right))
    return len(read) == len(right) and all(
        _same_request(*pair, dated) for pair in zip(read, right, strict=True)
    )


def has_right_operations(case: Case) -> bool:
    read, right = ([each.operation for each in side] for side in (case.requests(), case.wanted()))
    return read == right


def scores(cases: list[Case]) -> dict[str, object]:
    def share(test: Callable[[Case], object], among: Iterable[Case]) -> str:
        results = [bool(test(case)) for case in among]
        return f"{sum(results) / len(results):.1%} of {len(results)}"

    def tells(requests: list[Request]) -> bool:
        return any(each.operation in KEPT for each in requests)

    def structures(case: Case) -> bool:
        return any(
            p.operation in TELLING and (p.operation != "fact" or _amounts(case.wanted())) for p in case.right
        )

    def names(parts: list[Labelled]) -> set[tuple[int, int]]:
        return {(p.offset + s.start, p.offset + s.end) for p in parts for s in p.people if s.tag == "name"}

    sure = [case for case in cases if all(each.confidence >= 0.9 for each in case.requests())]
    return {
        "right operation, English": share(
            has_right_operations, (c for c in cases if not has_han(c.message.text))
        ),
        "right operation, Chinese": share(
            has_right_operations, (c for c in cases if has_han(c.message.text))
        ),
        "right operation, at a confidence of 0.9 or more": share(has_right_operations, sure),
        "whole request right, of those that change or structure data": share(
            is_whole, filter(structures, cases)
        ),
        "wrong write without asking": share(
            lambda c: _writes(c.requests()) - _writes(c.wanted(), True), cases
        ),
        "statements kept": share(lambda c: tells(c.requests()), (c for c in cases if tells(c.wanted()))),
        "questions saved": share(
            lambda c: tells(c.requests()),
            (c for c in cases if all(isinstance(r, Question) for r in c.wanted())),
        ),
        "names found": share(lambda c: names(c.right) <= names(c.read), (c for c in cases if names(c.right))),
    }


def list_faults(cases: list[Case]) -> None:
    confused = Counter[str]()
    for case in cases:
        if not is_whole(case) and (not has_right_operations(case) or case.right[0].operation in TELLING):
            sides = [" + ".join(part.operation for part in side) for side in (case.wanted(), case.requests())]
            confused[" as ".join(sides)] += 1
            spans = [
                [f"{s.tag}:{s.text}" for part in side for s in part.spans] for side in (case.right, case.read)
            ]
            print(case.message.text, *sides, *(spans if sides[0] == sides[1] else ()), sep=" | ")
    print(confused.most_common(25))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adapter", type=Path)
    parser.add_argument("--faults", action="store_true")
    given = parser.parse_args()
    thresholds()["temperature"] = 1
    tuning = cases_of("tuning", given.adapter)
    fit(tuning)
    fitted = "".join(f"{name} = {value:g}\n" for name, value in thresholds().items())
    if not given.adapter:
        heading = "# `make train` fits these. See docs/understanding.md.\n"
        shipped("data/encoders/parser.toml").write_text(heading + fitted, encoding="utf-8")
    print(fitted)
    if given.faults:
        list_faults(tuning)
    print(json.dumps(scores(tuning if given.faults else cases_of("test", given.adapter)), indent=1))


if __name__ == "__main__":
    main()
