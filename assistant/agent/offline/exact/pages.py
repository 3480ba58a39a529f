"""Long answers: "more" for the next page, and what was talked about on a day."""

from dataclasses import replace

from assistant.agent.offline.recall import quoted
from assistant.agent.turn import Turn
from assistant.core.errors import InputError
from assistant.core.steps import Call, Plan
from assistant.operations.recall.tools import read
from assistant.search.recall import Recall
from assistant.understand import templates
from assistant.understand.dates import parse_period
from assistant.understand.intents import Request


def handle(turn: Turn, request: Request) -> Plan | None:
    focus = turn.previous.focus
    if (focus.more or focus.query) and templates.says("search.more", request.text):
        return _page(turn, focus.more) if focus.more else turn.reply("search.no_more")
    if turn.mode == "offline" and (slots := templates.match("search.conversations", request.text)):
        try:
            parse_period(slots["days"], turn.now, past=True)
        except InputError:
            return None
        return _page(turn, read.call("", ref=slots["days"]))
    return None


def _page(turn: Turn, call: Call) -> Plan:
    [result] = yield [replace(call, thought=turn.say("search.reading_on"))]
    turn.focus = replace(turn.previous.focus, pending=None, more=result.more)
    if isinstance(result.value, Recall):
        turn.focus.query = turn.focus.query or call.input.get("query")
        return "\n".join(quoted(turn, result.value))
    turn.focus.query = turn.focus.query or turn.message
    # A conversation's memories are what a purge must find it by, and are not what it answers from.
    text = turn.outcome(result) if call.tool == read.name else turn.quoting(result)
    return f"{text}\n{turn.say('search.say_more')}" if result.more else text
