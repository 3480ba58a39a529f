"""Totals and repayments."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from assistant.agent.offline import answers
from assistant.agent.offline.saving import keep, spoken_of
from assistant.agent.turn import Turn
from assistant.core.errors import InputError
from assistant.core.requests import AskTotal, Repay
from assistant.core.steps import Plan
from assistant.core.structure import BALANCE, IN_FULL, REPAYMENT, Flow
from assistant.operations.memories.tools import add_memory
from assistant.operations.money import accounts, tools
from assistant.operations.money.figures import Query
from assistant.operations.money.subjects import subjects_in
from assistant.operations.people.identities import Identities
from assistant.understand import templates
from assistant.understand.dates import parse_period, read_period
from assistant.understand.overlap import naming_terms, says
from assistant.understand.reader.amounts import PRONOUNS, is_all_of_it
from assistant.understand.reader.quantities import tagger
from assistant.understand.reader.tagging import classes_of

_GROUPS = {"by_topic": "topic", "by_month": "month"}


def total(turn: Turn, request: AskTotal) -> Plan:
    """A question that no entry answers may be one for the memories, as "how much is the rent" is."""
    is_doubtful = not (request.topic or request.when or (request.flow and request.is_sure))
    if (
        is_doubtful
        and not request.follows_up
        and (reply := (yield from answers.if_remembered(turn, request)))
    ):
        return reply
    values = _arguments(turn, request)
    last = turn.focus.total or turn.previous.focus.total
    if last and request.follows_up:
        values = {
            name: each
            for name, each in last.items()
            if not (request.when and name in ("since", "until", "tax_year"))
        } | {
            name: each
            for name, each in values.items()
            if name not in ("flow", "find") or name not in last or request.find
        }
    result = yield from tools.total.step(turn.say("totals.asking"), **values)
    if _may_go_the_other_way(values, request.text) and not (result.value and result.value.entries):
        del values["flow"]
        result = yield from tools.total.step(turn.say("totals.asking"), **values)
    found = result.value
    if found and not found.entries and (found.query.topic or found.query.flow == "measured"):
        is_known = (
            found.query.period and accounts.total(turn.profile, replace(found.query, period=None)).entries
        )
        if not is_known and (reply := (yield from answers.if_remembered(turn, request))):
            return reply
    turn.focus.total = values
    return turn.quoting(result)


def _may_go_the_other_way(values: dict[str, Any], question: str) -> bool:
    """Whether no word says spending or income, so that the topic's own entries may: "and on petrol?"."""
    word = {"spent": "spend", "earned": "earn"}.get(values.get("flow", ""))
    return bool(word and values.get("topic") and word not in classes_of(tagger().words(question)))


def _arguments(turn: Turn, request: AskTotal) -> dict[str, Any]:
    topic = request.topic or _unmarked_subject(turn, request)
    values: dict[str, Any] = {"topic": topic, "person": _person(turn, request.person)}
    if request.flow == "owed":
        sides = {"lent": "cues.owed_to_me", "borrowed": "cues.owed_by_me"}
        side = next((flow for flow, cue in sides.items() if templates.find(cue, request.text)), None)
        person = _debtor_in(turn, request.text) or values["person"]
        values |= {"topic": None, "person": person, "find": "balance", "flow": None if person else side}
        if person and not says("of_a_debt", request.text):  # With no loan, their other dealings are given.
            values["find"] = None
    else:
        values |= {"flow": request.flow, "by": _GROUPS.get(request.find or "")}
        values["find"] = None if values["by"] else request.find
    if request.flow == "counted":
        units = ("distance", "time", "days", "times")
        values["unit"] = next(
            (unit for unit in units if templates.find(f"cues.asks_{unit}", request.text)), None
        )
    if cue := templates.find("cues.tax_year", request.text):
        year = re.search(r"\b20\d\d\b", request.text)
        is_last = templates.find("cues.last_tax_year", request.text)
        values["tax_year"] = year[0] if year else "last" if is_last else "this"
        values["topic"] = None if request.topic in request.text[cue.start : cue.end] else values["topic"]
        return {name: value for name, value in values.items() if value}
    with suppress(InputError):
        period = parse_period(request.when, turn.now, past=True)
        ends = {"since": period.first, "until": period.last}
        values |= {name: str(day) for name, day in ends.items() if date.min < day < date.max}
    return {name: value for name, value in values.items() if value}


def _unmarked_subject(turn: Turn, request: AskTotal) -> str:
    """Words that the parser passed over and that entries hold. Without them, all spending would be given."""
    if request.flow == "measured":
        return next((word.text for word in tagger().words(request.text) if word.is_a("measure")), "")
    if request.person or request.flow not in ("spent", "earned") or request.find in _GROUPS:
        return ""
    days = request.when if read_period(request.when, turn.now) else ""
    asked = [term for each in subjects_in(request.text.replace(days, " ", 1)) for term in each.terms]
    held = (term.text for term in asked if term.weight > 1 and (term.is_listed or term.text.isascii()))
    flow: Flow = "spent" if request.flow == "spent" else "earned"
    return " ".join(
        each for each in held if accounts.total(turn.profile, Query(topic=each, flow=flow)).entries
    )


def repay(turn: Turn, request: Repay) -> Plan:
    """The ledger says which way the money went, and how much a half is."""
    party = _person(turn, request.party) or _debtor_in(turn, request.text)
    if not (request.amounts or request.share or (party and is_all_of_it(request.text))):
        return (yield from keep(turn, request))
    owed = accounts.total(turn.profile, Query(person=party, find="balance")).figures if party else []
    owed = [figure for figure in owed if figure.value]
    sums = [amount for amount in request.amounts if amount.topic != IN_FULL]
    if (
        not request.is_sure
        or len(owed) != 1
        or sums[1:]
        or (sums and sums[0].topic == BALANCE)
        or request.share == 0
    ):
        return (yield from keep(turn, request))
    [debt] = owed
    value = sums[0].value if sums else round(abs(debt.value) * Decimal(request.share or 1), 2)
    saving = add_memory.call(
        turn.say("totals.repaying", name=party),
        fact=request.text,
        amount=f"{value} {(sums and sums[0].unit) or debt.unit or ''}".strip(),
        flow="borrowed" if debt.value > 0 else "lent",
        topic=REPAYMENT,
        party=party,
    )
    saved = yield from turn.run(saving)
    left = yield from tools.total.step(turn.say("totals.asking"), person=party, find="balance")
    return "\n".join([saved, left.text.partition("\n")[0]])


def _debtor_in(turn: Turn, text: str) -> str:
    """The ledger knows names that the parser takes for words."""
    names = accounts.total(turn.profile, Query(find="balance")).groups
    found = [name for name in names if naming_terms(name) and naming_terms(name) <= naming_terms(text)]
    return found[0] if len(found) == 1 else ""


def _person(turn: Turn, words: str) -> str:
    """The words for somebody or, for "he", whoever was last spoken of."""
    if words.lower() not in PRONOUNS:
        return words
    last = turn.previous.focus.total.get("person")
    return last or next(iter(spoken_of(turn, Identities(turn.profile.store))), words)
