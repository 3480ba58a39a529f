"""Runs labelled conversations through the agent, each in a throwaway profile, and scores them."""

import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from assistant.agent.assistant import Assistant
from assistant.agent.turn import Turn
from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.core.errors import InputError, UnavailableError
from assistant.core.reporting import Reporter
from assistant.core.resources import prompt, prompt_piece
from assistant.core.text import decode, folded
from assistant.profile import Profile
from assistant.remote.llm.providers import endpoint


class CaseTurn(BaseModel):
    """In `tools` and `expect`, `|` separates alternatives."""

    model_config = ConfigDict(extra="forbid")

    say: str = Field(min_length=1)
    tools: str = ""
    """The tools that should run, in order, searches aside."""
    expect: list[str] = []
    forbid: list[str] = []
    unknown: bool = False
    """The answer should cite nothing."""


class Case(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    memories: list[str] = []
    turns: list[CaseTurn] = Field(min_length=1)


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate((decode(path.read_bytes()) or "").splitlines(), 1):
        try:
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
            raise InputError("evaluation.bad_case", path=path, line=number, cause=cause) from error
    if not cases:
        raise InputError("evaluation.no_cases", path=path)
    return cases


def evaluate(cases: list[Case], settings: Settings, model: str | None, reporter: Reporter) -> dict[str, Any]:
    for spec in filter(None, [model, settings.judge_model]):
        endpoint(settings, spec)  # A missing key should fail once, and not in every case.
    results, assistant = [], Assistant(model)  # One for all, as in a chat or a server.
    with reporter.progress(Phrase("evaluation.running"), len(cases)) as advance:
        for case in cases:
            results.append(_run(case, settings, assistant, reporter))
            advance(1)

    def mean(name: str) -> float | None:
        values = [result[name] for result in results if result[name] is not None]
        return round(statistics.fmean(values), 3) if values else None

    def total(name: str) -> int:
        return sum(turn["usage"][name] for result in results for turn in result["turns"])

    return {
        "model": model,
        "completion": mean("completed"),
        "tool_accuracy": mean("right_tools"),
        "expected_facts": mean("right_facts"),
        "judge_score": mean("judge_score"),
        **{name: total(name) for name in ("model_calls", "input_tokens", "output_tokens")},
        "median_seconds": statistics.median(
            turn["seconds"] for result in results for turn in result["turns"]
        ),
        "cases": results,
    }


def _run(case: Case, settings: Settings, assistant: Assistant, reporter: Reporter) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as home:
        apart = {"home": Path(home), "chroma_url": None, "writes": "allow", "web_search": "off"}
        # The cases are there to be put to the model, door codes and all.
        profile = Profile(Context(settings.changed(**apart, share_private=True)))
        try:
            for text in case.memories:
                profile.store.add(profile.store.draft(text))
            timed = list(_timed(assistant, profile, case))
        finally:
            profile.close()
    turns = [turn for turn, _ in timed]
    pairs = list(zip(case.turns, turns, strict=True))
    return {
        "name": case.name,
        "completed": all(
            turn.status == "ok" and (turn.mode == "model" or turn.is_fixed or not assistant.model)
            for turn in turns
        ),
        "right_tools": all(_tools_of(turn) in _alternatives(exchange.tools) for exchange, turn in pairs),
        "right_facts": all(_holds_the_facts(exchange, turn) for exchange, turn in pairs),
        "judge_score": _judged(case, turns, settings, reporter),
        "turns": [
            {"say": turn.message, "answer": turn.answer, "tools": _tools_of(turn), "warnings": turn.warnings}
            | {"usage": asdict(turn.usage), "seconds": seconds}
            for turn, seconds in timed
        ],
    }


def _timed(assistant: Assistant, profile: Profile, case: Case) -> Iterator[tuple[Turn, float]]:
    conversation = None
    for exchange in case.turns:
        started, context = time.monotonic(), replace(profile.context.anew(), conversation=conversation)
        turn = assistant.answer(profile.within(context), exchange.say)
        conversation = turn.conversation.id
        yield turn, round(time.monotonic() - started, 3)


def _alternatives(text: str) -> list[str]:
    return [" ".join(folded(part).split()) for part in text.split("|")]


def _tools_of(turn: Turn) -> str:
    return " ".join(step.call.tool for step in turn.steps if step.call.tool != "search_memory")


def _holds_the_facts(exchange: CaseTurn, turn: Turn) -> bool:
    def holds(fact: str) -> bool:
        return any(option in folded(turn.answer) for option in _alternatives(fact))

    is_made_up = exchange.unknown and turn.cited
    return all(map(holds, exchange.expect)) and not any(map(holds, exchange.forbid)) and not is_made_up


def _judged(case: Case, turns: list[Turn], settings: Settings, reporter: Reporter) -> int | None:
    if not settings.judge_model:
        return None
    from langchain_core.messages import HumanMessage

    from assistant.remote.llm.client import ModelClient

    said = "\n".join(prompt_piece("exchange", message=turn.message, answer=turn.answer) for turn in turns)
    request = HumanMessage(prompt("judge", memories="\n".join(case.memories), turns=said))
    try:
        reply = ModelClient(settings, settings.judge_model).complete([request], [])
    except UnavailableError as error:
        reporter.warn(error.phrase)
        return None
    score = re.search(r"(?<!\d)[1-5](?!\d)", reply.text)
    return int(score[0]) if score else None
