"""Requests about the conversation itself: undoing, paging, small talk, and taking a message differently."""

from dataclasses import replace

from assistant.agent import pending
from assistant.agent.offline import answers, recall
from assistant.agent.turn import Turn
from assistant.core.dates import describe_day
from assistant.core.errors import InputError
from assistant.core.requests import Question, Request
from assistant.core.steps import Call, Plan, Steps
from assistant.operations import resolver
from assistant.operations.history import changes
from assistant.operations.history.tools import list_changes, revert_change
from assistant.operations.memories.tools import undo
from assistant.operations.recall.tools import read
from assistant.search.recall import Recall
from assistant.store import history, lessons
from assistant.understand.dates import parse_period
from assistant.understand.parser import parse

_SIDES = {"was_a_question": "question", "was_to_keep": "statement"}
_EARLIER_TURNS = 4
_MOST_JUDGED = 24


def obey(turn: Turn, request: Request) -> Plan:
    match request.operation:
        case "undo":
            return turn.run(undo.call(turn.say("intents.undo")))
        case "more":
            more = turn.previous.focus.more
            return _page(turn, more) if more else turn.reply("search.no_more")
        case "conversations":
            return _conversations(turn, request.ref.words)
        case "report":
            return _report(turn, request.ref.words)
        case "clock":
            return turn.reply(
                "time.now", day=describe_day(turn.now.date(), turn.lang), time=f"{turn.now:%H:%M}"
            )
        case "was_a_question" | "was_to_keep":
            return _take_again(turn, _SIDES[request.operation])
        case "changes":
            return turn.quote(list_changes.call(turn.say("changes.asked")))
        case "revert":
            return _revert(turn, request)
        case "other":
            return _beyond_it(turn, request)
    return turn.reply(f"planner.{request.operation}")


def _beyond_it(turn: Turn, request: Request) -> Plan:
    """A few words that seem to be for another assistant may name a note or a memory."""
    asked = Question(operation="recall", text=request.text, question=request.text)
    if note := answers.a_note(turn, asked):
        return (yield from note)
    may_name_one = resolver.is_spoken_of(turn.profile, request.text)
    found = (yield from answers.if_remembered(turn, asked)) if may_name_one else ""
    return found or (yield from turn.reply("intents.cannot"))


def _revert(turn: Turn, request: Request) -> Plan:
    """Takes back the last change to the memory that it names or, if it names none, the last change of all."""
    recent = changes.recent(turn.profile)
    if not request.ref.is_implied:
        was = {memory: change for change in reversed(recent) for memory in (*change.before, *change.after)}
        meant = resolver.among(turn.profile, request.ref, request.text, list(was)[-_MOST_JUDGED:])
        recent = [change for change in recent if change in map(was.get, meant.sure or meant.likely[:1])]
    if not recent:
        return turn.say("changes.none")
    call = revert_change.call(turn.say("changes.asked_back"), id=recent[0].id)
    is_fresh = {memory.id for memory in recent[0].after} & {*turn.previous.saved, *turn.previous.cited}
    if request.is_sure and (is_fresh or not request.ref.is_implied):
        return (yield from turn.run(call))
    question = turn.say("changes.may_revert", change=changes.told(recent[0], turn.wording))
    return (yield from pending.offer(turn, question, [call], question)) or turn.say("planner.left_as_is")


def _conversations(turn: Turn, days: str) -> Plan:
    try:
        parse_period(days, turn.now, past=True)
    except InputError:
        return "\n".join((yield from recall.answer(turn, turn.message))[1])
    return (yield from _page(turn, read.call("", ref=days)))


def _page(turn: Turn, call: Call) -> Plan:
    [result] = yield [replace(call, thought=turn.say("search.reading_on"))]
    turn.focus = replace(turn.previous.focus, pending=None, more=result.more)
    if isinstance(result.value, Recall):
        turn.focus.query = turn.focus.query or call.input.get("query")
        return "\n".join(recall.quoted(turn, result.value))
    turn.focus.query = turn.focus.query or turn.message
    # A conversation's memories are what a purge must find it by, and are not what it answers from.
    text = turn.outcome(result) if call.tool == read.name else turn.quoting(result)
    return f"{text}\n{turn.say('search.say_more')}" if result.more else text


def _report(turn: Turn, topic: str) -> Plan:
    from assistant.agent.report import write_report
    from assistant.remote.llm.providers import chosen_model

    yield from ()  # Its researchers run plans of their own.
    model = chosen_model(turn.profile.settings) if turn.has_a_model else None
    report = write_report(turn.profile, topic, model, turn.usage)
    turn.cited += report.cited
    turn.also_seen += report.seen
    return report.text


def _take_again(turn: Turn, side: str) -> Plan:
    """Redoes the last message as the user says it was meant, and takes its wording so from now on."""
    from assistant.agent.offline.planner import carry_out

    # The user may correct their own correction, which is still about the same message.
    said = (past.message for past in reversed(turn.conversation.last_turns(_EARLIER_TURNS)))
    message = next((each for each in said if parse(each)[0].operation not in _SIDES), "")
    if not message:
        return turn.say("intents.nothing_before")
    if side == "statement" and turn.previous.saved:
        return turn.say("intents.already_saved")
    lines = (yield from _take_back(turn)) if side == "question" else []
    lines.append((yield from carry_out(turn, parse(message, taught=side)[0])))
    if turn.status == "ok" and lessons.learn(turn.profile.database, message, side):
        lines.append(turn.say("intents.learnt"))
    return "\n".join(lines)


def _take_back(turn: Turn) -> Steps[list[str]]:
    lines, left = [], set(turn.previous.saved)
    while undone := left & history.last_changed(turn.profile.store):
        lines.append((yield from turn.run(replace(undo.call(turn.say("intents.taken_back")), approved=True))))
        left -= undone
    return lines
