"""Shows and changes the to-dos, which people speak of as a list."""

import re
from collections.abc import Callable

from assistant.agent import pending
from assistant.agent.turn import Turn
from assistant.core.memory import Filters, Kind
from assistant.core.steps import Call, Plan
from assistant.operations.memories.candidates import meant
from assistant.operations.memories.change_words import naming_words
from assistant.operations.memories.tools import add_memory, forget_memory, update_memory
from assistant.operations.recall.tools import search_memory
from assistant.understand import templates
from assistant.understand.dates import read_period
from assistant.understand.intents import ASKING, Request
from assistant.understand.overlap import says

MOST = 50


def handle(turn: Turn, request: Request) -> Plan | None:
    if request.ids or len(turn.message) > templates.LONGEST_TEXT:
        return None
    if tasks := _after_a_heading(turn.message):  # The planner may have cut it at its commas.
        return _add(turn, tasks if request is turn.requests[0] else [])
    text = request.said
    is_named = templates.says("to_dos.show", text) or templates.find("to_dos.list", text)
    if is_named and not templates.find("items.question", text) and (plan := _change(turn, text)):
        return plan
    # Those of some days are the agenda.
    asks = templates.says("to_dos.show", text) or (
        request.intent in ASKING and not read_period(text, turn.now)
    )
    return _show(turn) if is_named and asks else None


def _after_a_heading(message: str) -> list[str]:
    """Several are saved one by one, so that finishing one leaves the others."""
    items = (templates.match("to_dos.heading", message) or {}).get("items", "")
    tasks = [task for task in re.split(r"\s*[,;，；、\n]\s*(?:and )?", items) if task]
    return tasks if len(tasks) > 1 and all(map(naming_words, tasks)) else []


def _change(turn: Turn, text: str) -> Plan | None:
    if templates.says("to_dos.clear", text):
        return _clear(turn)
    if slots := templates.match("to_dos.add", text):
        return None if says("only_a_pronoun", slots["what"]) else _add(turn, [slots["what"]])
    thought = turn.say("lists.changing")
    if slots := templates.match("to_dos.tick", text):
        return _close(
            turn, slots["what"], lambda number: update_memory.call(thought, id=number, status="done")
        )
    if slots := templates.match("to_dos.remove", text):
        return _close(turn, slots["what"], lambda number: forget_memory.call(thought, id=number))
    return None


def _show(turn: Turn) -> Plan:
    result = yield from search_memory.step(turn.say("lists.asking"), kind="todo", limit=MOST)
    return turn.quoting(result) if result.shown or result.failed else turn.say("lists.no_to_dos")


def _add(turn: Turn, tasks: list[str]) -> Plan:
    calls = [add_memory.call(turn.say("lists.changing"), fact=task, kind="todo") for task in tasks]
    return "\n".join(map(turn.outcome, (yield calls))) if calls else ""


def _close(turn: Turn, words: str, closing: Callable[[int], Call]) -> Plan:
    found = [each for each in meant(turn.profile, words, Filters(kinds=(Kind.TODO,))) if not each.list]
    if not found:
        return "\n".join([turn.say("lists.no_such_to_do", item=words), (yield from _show(turn))])
    return (yield from pending.choose(turn, {memory: [closing(memory.id)] for memory in found}))


def _clear(turn: Turn) -> Plan:
    listed = yield from search_memory.step(turn.say("lists.asking"), kind="todo", limit=MOST)
    if not listed.shown:
        return turn.say("lists.no_to_dos")
    ids = [memory.id for memory in listed.shown]
    return turn.outcome((yield from forget_memory.step(turn.say("lists.changing"), ids=ids)))
