"""When it is not clear what a message is for: asks the user, and learns from their corrections."""

from dataclasses import replace

from assistant.agent.offline.answers import Answers
from assistant.agent.offline.changes import Changes
from assistant.agent.turn import Turn
from assistant.core.steps import Plan, Steps
from assistant.operations.memories.tools import undo
from assistant.store import history, lessons
from assistant.understand.intents import ASKING, Intent, Request, meant_as, taken_as

EARLIER_TURNS = 4


def save_if_wanted(turn: Turn, request: Request) -> Plan:
    """With nobody to ask it saves, since a lost fact is worse than a stray one."""
    audience = turn.context.audience
    if not audience.can_be_asked:
        return "\n".join([(yield from Changes(turn).save(request)), turn.say("intents.saved_unsure")])
    if audience.confirm(turn.say("intents.save_it", text=request.text)):
        lessons.learn(turn.profile.database, request.said, Intent.statement)
        return (yield from Changes(turn).save(request))
    lines = [turn.say("intents.not_saved")]
    if request.otherwise in ASKING:
        lines.append((yield from Answers(turn).answer(taken_as(Intent.question, request.said))))
    return "\n".join(lines)


def take_again(turn: Turn) -> Plan | None:
    """The plan for "that was a question" and "no, save that"."""
    side = meant_as(turn.message)
    if side is None:
        return None
    # The user may correct their own correction, which is still about the same message.
    said = (past.message for past in reversed(turn.conversation.last_turns(EARLIER_TURNS)))
    message = next((each for each in said if meant_as(each) is None), "")
    if not message:
        return turn.reply("intents.nothing_before")
    if side is Intent.statement and turn.previous.saved:
        return turn.reply("intents.already_saved")
    return _as_meant(turn, side, message)


def _as_meant(turn: Turn, side: Intent, message: str) -> Plan:
    request = taken_as(side, message)
    if side is Intent.statement:
        lines = [(yield from Changes(turn).save(request))]
    else:
        lines = [*(yield from _take_back(turn)), (yield from Answers(turn).answer(request))]
    if turn.status == "ok" and lessons.learn(turn.profile.database, message, side):
        lines.append(turn.say("intents.learnt"))
    return "\n".join(lines)


def _take_back(turn: Turn) -> Steps[list[str]]:
    lines, left = [], set(turn.previous.saved)
    while undone := left & history.last_changed(turn.profile.store):
        [result] = yield [replace(undo.call(turn.say("intents.taken_back")), approved=True)]
        lines.append(turn.outcome(result))
        left -= undone
    return lines
