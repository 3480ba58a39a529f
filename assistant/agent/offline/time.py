"""Questions that need a date worked out."""

from dataclasses import replace

from assistant.agent.offline import answers
from assistant.agent.turn import Turn
from assistant.core.requests import AskTime
from assistant.core.steps import Plan
from assistant.operations.time.tools import work_out_date
from assistant.store.conversations import Focus
from assistant.understand import templates
from assistant.understand.reader.amounts import PRONOUNS

_OF_A_THING = ("next", "last", "began", "length", "age")


def work_out(turn: Turn, request: AskTime) -> Plan:
    """If no date answers it, a memory may."""
    ask, what, when = request.ask, _subject(turn, request), request.when
    if ask == "between":
        what, when = (request.until or what, when) if request.until or what else (when, "")
    elif ask == "age" and not when and templates.find("time.at_birthday", request.text):
        when = "birthday"
    elif ask == "next" and not when and templates.says("time.booking_word", what):
        what = "appointment"
    elif ask == "next" and what and when and not templates.find("time.is_it_on", request.text):
        what, when = f"{what} {when}", ""
    elif ask == "day" and what and not when:
        ask = "next"
    elif ask == "free" and not when:
        when = "the next 7 days"
    elif ask == "holidays":
        what, when = "", when or what
    if templates.find("time.lunar", request.text) and ask == "next":
        what = f"{what} {turn.say('time.lunar_word')}"
    result = yield from work_out_date.step(
        turn.say("time.working_out"),
        ask=ask,
        what=what[:400] or None,
        date=when[:400] or None,
        unit=request.unit,
    )
    found = result.value
    is_open = ask in _OF_A_THING and not (found and found.is_sure)
    if is_open and (reply := (yield from answers.if_remembered(turn, request))):
        return reply
    days = (str(found.days.first), str(found.days.last)) if found and found.days else None
    turn.focus = Focus("time", what or None, days=days, people=turn.previous.focus.people)
    return turn.quoting(replace(result, failed=False))


def _subject(turn: Turn, request: AskTime) -> str:
    """What it asks about or, for "it" and "she", what was last spoken of."""
    words, previous = request.ref.words, turn.previous
    if words.lower() in PRONOUNS and previous.focus.people:
        return previous.focus.people[0]
    if (words and words.lower() not in PRONOUNS) or request.ask not in _OF_A_THING or request.when:
        return words
    if templates.find("cues.pronoun", request.text) or request.follows_up:
        spoken_of = turn.profile.store.many(turn.in_hand[:1])
        return spoken_of[0].text if spoken_of else previous.focus.query or ""
    return "me" if request.ask == "age" else ""
