"""Replies to a reminder that has just rung: "done", "snooze" and "stop reminding me"."""

from dataclasses import replace

from assistant.agent import pending
from assistant.agent.offline.exact import changes
from assistant.agent.turn import Turn
from assistant.core.memory import Memory
from assistant.core.steps import Call, Plan
from assistant.core.text import has_han
from assistant.operations.memories.change_words import Change, holds
from assistant.operations.memories.tools import update_memory
from assistant.operations.reminders.latest import just_rung
from assistant.understand import templates
from assistant.understand.dates import read_duration
from assistant.understand.intents import Request
from assistant.understand.sentence import Sentence


def handle(turn: Turn, request: Request) -> Plan | None:
    text = request.said
    if request.ids or len(text) > templates.LONGEST_TEXT:
        return None
    is_done = templates.says("reminders.done", text)
    echo = None if is_done else templates.match("reminders.echoed", text)
    if not (is_done or echo or _names_nothing(turn, text)):
        return None
    # Whatever was spoken of since it rang is nearer.
    spoken_of = turn.previous.saved or turn.previous.cited
    rung = just_rung(turn.profile, since=turn.previous.at if spoken_of and not echo else None)
    if echo:
        rung = {memory: day for memory, day in rung.items() if _asked_for(memory, echo["verb"])}
    if not rung:
        is_unclear = is_done and not spoken_of and turn.mode != "model"
        return turn.reply("remind.what_is_done") if is_unclear else None
    if not (is_done or echo):
        return changes.handle(turn, replace(request, ids=tuple(memory.id for memory in rung)))

    def finishing(memory: Memory) -> Call:
        thought, day = turn.say("remind.just_rang", id=memory.id), rung[memory] if memory.repeats else None
        return update_memory.call(thought, id=memory.id, status="done", date=day)

    return pending.choose(turn, {memory: [finishing(memory)] for memory in rung})


def _asked_for(memory: Memory, verb: str) -> bool:
    if has_han(verb):
        return verb in memory.text
    return all(holds(Sentence(memory.text), word) for word in Sentence(verb).words)


def _names_nothing(turn: Turn, text: str) -> bool:
    if length := read_duration(text):
        text = f"{text[: length.start]} {text[length.end :]}"
    told = (Change.told(name, text, turn.now) for name in ("silence", "snooze"))
    return any(change and not change.words() for change in told)
