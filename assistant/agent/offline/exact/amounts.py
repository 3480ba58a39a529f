"""Answers questions about amounts, and corrects one that was misread."""

from dataclasses import asdict, replace
from datetime import date

from assistant.agent.turn import Turn
from assistant.core.memory import Memory, Status
from assistant.core.steps import Plan
from assistant.operations.memories.tools import update_memory
from assistant.operations.money import accounts
from assistant.operations.money.corrections import Correction, Words
from assistant.operations.money.figures import Query
from assistant.operations.money.questions import LONGEST_QUESTION, Reader, may_ask
from assistant.operations.money.tools import Total, total
from assistant.understand import templates
from assistant.understand.intents import ASKING, Intent, Request


def handle(turn: Turn, request: Request) -> Plan | None:
    if len(request.said) > LONGEST_QUESTION or request.intent in (Intent.undo, Intent.forget):
        return None
    if request.intent not in ASKING and (plan := _correction(turn, request)):
        return plan
    last = turn.focus.total or turn.previous.focus.total
    if request.ids or not (last or may_ask(request.text)):
        return None
    before = Total(**last).query(turn.profile) if last else None

    def person_in(text: str) -> str | None:
        return accounts.party_in(
            turn.profile, text, [before.person] if before and before.person else turn.previous.focus.people
        )

    reader = Reader(request.text, turn.now, request.intent in ASKING, person_in)
    asked = reader.asked()
    if before and not (asked and asked.query.topic and reader.has("how_much", "how_many", "how_often")):
        following = reader.following(before)
        if following and not (asked and asked.query.topic and asked.query.flow not in (None, before.flow)):
            return _answer(turn, following) if _has_an_answer(turn, following) else None
    if asked is None:
        return None
    query = asked.query
    # "What's my rent from April" names a topic and a period, but asks for no sum.
    may_be_nothing = reader.has(
        "how_much", "how_many", "how_often", "how_far", "total", "spend_verb", "outlay"
    )
    for each in (query, *_other_readings(query)):
        if _has_an_answer(turn, each, may_be_nothing):
            return _answer(turn, each)
    return _answer(turn, query) if asked.is_plain and not query.topic else None


def _other_readings(query: Query) -> list[Query]:
    """ "Swimming total" may mean lengths, swims or fees."""
    if query.flow == "counted" and query.find == "sum" and not query.unit:
        return [replace(query, find="count", unit="times"), replace(query, flow="spent")]
    return []


def _has_an_answer(turn: Turn, query: Query, may_be_nothing: bool = True) -> bool:
    """A topic that is known from other days has one too: nothing."""
    found = accounts.total(turn.profile, query)
    if found.unmatched and (turn.mode == "model" or not (query.flow or query.period)):
        return False  # "How much was the keyboard from Perth" is not everything from Perth.
    if found.entries or not (query.period and may_be_nothing) or query.flow == "measured":
        return bool(found.entries)
    return bool(accounts.total(turn.profile, replace(query, period=None)).entries)


def _answer(turn: Turn, query: Query) -> Plan:
    values = {name: value for name, value in vars(query).items() if value and name != "period"}
    if period := query.period:
        ends = {"since": period.first, "until": period.last}
        values |= {name: str(day) for name, day in ends.items() if date.min < day < date.max}
    result = yield from total.step(turn.say("totals.asking"), **values)
    turn.focus.total = values
    return turn.quoting(result)


def _correction(turn: Turn, request: Request) -> Plan | None:
    if not templates.find("amounts.correction", request.said):
        return None
    words, store, previous = Words(request.said), turn.profile.store, turn.previous

    def among(ids: list[int]) -> list[Memory]:
        return [memory for memory in store.many(ids) if memory.amounts and memory.status is Status.ACTIVE]

    shown = among(previous.cited if previous.focus.total else [])
    last = among(list(request.ids) or previous.saved[-1:]) or (shown if len(shown) == 1 else [])
    found = last if request.ids or not words.subject else list(filter(words.points_at, last))
    if not found and (words.subject or words.wrong):
        recent = shown if any(map(words.points_at, shown)) else accounts.latest(turn.profile)
        found = [memory for memory in recent if words.points_at(memory)][-1:]
    if len(found) != 1 or not (correction := words.of(found[0])):
        return None
    return _correct(turn, found[0], correction)


def _correct(turn: Turn, memory: Memory, correction: Correction) -> Plan:
    result = yield from update_memory.step(turn.say("totals.correcting"), id=memory.id, **asdict(correction))
    return turn.outcome(result)
