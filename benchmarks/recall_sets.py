"""Public question sets, as memories and the questions asked of them.

LoCoMo: Maharana et al. 2024, CC BY-NC 4.0. CMRC 2018: Cui et al., CC BY-SA 4.0.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.core.memory import Kind, Memory
from assistant.core.text import has_han
from assistant.search.evaluation import LabelledQuestion
from assistant.understand.dates import read_schedule

ZONE = ZoneInfo("UTC")
NOW = datetime(2026, 3, 10, 9, tzinfo=ZONE)


@dataclass(frozen=True)
class Collection:
    """What one profile holds, and is asked."""

    memories: list[Memory]
    questions: list[LabelledQuestion]


def locomo(data: Path) -> Iterator[Collection]:
    for sample in _records(data / "locomo"):
        talk = sample["conversation"]
        memories = [
            memory(
                turn["text"] + (f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""),
                turn["dia_id"],
                datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=ZONE),
                kind=Kind.MESSAGE,
                speaker=turn["speaker"],
                thread=session,
            )
            for session in talk
            if re.fullmatch(r"session_\d+", session)
            for turn in talk[session]
        ]
        refs = {turn.ref for turn in memories}
        questions = [
            LabelledQuestion(
                asked["question"],
                frozenset(refs.intersection(re.findall(r"[^;\s]+", " ".join(asked["evidence"])))),
            )
            for asked in sample["qa"]
            if asked["category"] <= 4
        ]
        yield Collection(memories, [question for question in questions if question.relevant])


def cmrc(data: Path) -> Iterator[Collection]:
    memories, questions = [], []
    for passage in _records(data / "cmrc2018"):
        sentences = filter(str.strip, re.split("(?<=[。！？])", passage["context_text"]))
        by_ref = {f"{passage['context_id']}/{number}": text for number, text in enumerate(sentences)}
        memories += [memory(f"{passage['title']}：{text}", ref, NOW) for ref, text in by_ref.items()]
        for asked in passage["qas"]:
            if evidence := frozenset(ref for ref, text in by_ref.items() if str(asked["answers"][0]) in text):
                questions.append(LabelledQuestion(asked["query_text"], evidence))
    yield Collection(memories, questions)


def facts() -> Iterator[Collection]:
    """Short facts in both languages, asked for mostly in other words. The public sets have few such."""
    lines = Path(__file__).with_name("recall_facts.tsv").read_text("utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    for _, group in groupby(rows, key=lambda row: has_han(row[0])):
        one_language = list(group)
        yield Collection(
            [memory(text, text, NOW) for text, *_ in one_language],
            [
                LabelledQuestion(query, frozenset([text]))
                for text, *queries in one_language
                for query in queries
            ],
        )


def every_set(data: Path) -> dict[str, Iterator[Collection]]:
    return {"locomo": locomo(data), "cmrc": cmrc(data), "facts": facts()}


def memory(text: str, ref: str, said_at: datetime, **fields: object) -> Memory:
    """As an import would make it: dates in the text resolve against when it was said."""
    schedule = read_schedule(text, said_at)
    fields = {"kind": Kind.EVENT if schedule else Kind.FACT} | fields
    return Memory(text=text.strip(), ref=ref, said_at=said_at.isoformat(), zone=ZONE.key, **fields).scheduled(
        schedule
    )


def _records(folder: Path) -> Iterator[dict]:
    for path in sorted(folder.glob("*.json")):
        yield from json.loads(path.read_text("utf-8"))
