"""Makes amounts of a sentence's labels: the encoder says what a figure is, and the grammar its value."""

import re
from collections.abc import Iterator, Set
from dataclasses import replace
from decimal import Decimal

from assistant.core.errors import InputError
from assistant.core.structure import BALANCE, IN_FULL, REPAYMENT, Amount, Flow
from assistant.core.text import shortened
from assistant.understand import templates
from assistant.understand.checkpoints import thresholds
from assistant.understand.dates import date_places
from assistant.understand.encoder import labels_of
from assistant.understand.labelled import Labelled, Span
from assistant.understand.labels import AMOUNTS, TELLING
from assistant.understand.reader.quantities import (
    Quantity,
    dimension_of,
    named,
    quantities,
    tagger,
    unit_named,
)
from assistant.understand.reader.tagging import classes_of, written

NO_AMOUNT = "none"
PRONOUNS = ("he", "she", "him", "her", "they", "them", "他", "她")
_FLOWS: dict[str, Flow] = {
    **{flow: flow for flow in ("spent", "earned", "lent", "borrowed", "measured", "counted")},
    "got_back": "borrowed",
    "paid_back": "lent",
}
_LARGE = 10_000
_MEASURED_IN = {"mass": "weight", "length": "height"}
_OWNER = re.compile(r"(?i)^(?:(?:my|our|the) |我们?的?(?=.))|['’]s$")
_ARTICLE = re.compile(r"^(?:the|an?|my|our|some) ")
_RANGE = re.compile(r"[一两二三四五六七八九]{2}[十百千万]|\d ?[-–~到至] ?[£$€¥]?\d|\b(?:or|to)\b|几")


def amounts_of(part: Labelled, about: tuple[str, ...] = ()) -> tuple[Amount, ...]:
    """`about` says whom a pronoun means. A figure in doubt gives no amount: no total holds a guess."""
    is_still_owed = part.operation == "repay" and templates.find("cues.not_yet", part.text)
    if part.chance_of(TELLING) < 0.2 or is_still_owed:
        return ()
    figures = [span for span in part.tagged(*_FLOWS) if _is_sure(part, span)]
    is_each_named = len(part.tagged("topic")) >= len(figures)
    topics = _paired(figures, part.tagged("topic") if is_each_named else part.tagged("topic", "item"))
    parties = _paired(figures, part.tagged("party") or _only_person(part, figures))
    found: list[Amount] = []
    for figure, topic, party in zip(figures, topics, parties, strict=True):
        who = _OWNER.sub("", party).strip() or None
        is_a_loan = _FLOWS[figure.tag] in ("lent", "borrowed")
        who = about[0] if about and ((who or "").lower() in PRONOUNS or (is_a_loan and not who)) else who
        found += _amounts(part, figure, _ARTICLE.sub("", topic.lower())[:80] or None, who)
    is_repaid = part.chance_of(["repay"]) >= thresholds()["act"] and is_all_of_it(part.text)
    if is_repaid and not part.tagged(*_FLOWS, "share") and (party := party_of(part)):
        party = about[0] if about and party.lower() in PRONOUNS else party
        # Whichever way the debt ran, it is cleared.
        return tuple(Amount(Decimal(0), None, IN_FULL, party, flow) for flow in ("lent", "borrowed"))
    return tuple(_without_their_total(found))


def is_all_of_it(repayment: str) -> bool:
    """A repayment with a figure is of that much, even if the figure could not be read."""
    for start, end in reversed(date_places(repayment, is_sure=False)):
        repayment = repayment[:start] + repayment[end:]
    return not (re.search(r"\d|[百千万]", repayment) or templates.find("cues.not_yet", repayment))


def first_figure(text: str) -> str | None:
    """The words for the first amount in a stored text, however unsure or of whatever kind."""
    return next((words for part in labels_of(text) or () for words in part.texts(*AMOUNTS)), None)


def party_of(part: Labelled) -> str:
    return _OWNER.sub("", next(iter([*part.tagged("party"), *part.people]), Span("", 0, 0, "")).text).strip()


def _is_sure(part: Labelled, span: Span) -> bool:
    is_a_range = span.tag not in ("measured", "counted") and _RANGE.search(span.text)
    least = thresholds()["sure" if part.operation == "todo" else "amount"]  # A task's sum is mostly to come.
    return not is_a_range and (span.confidence >= least or part.operation == "repay")


def _only_person(part: Labelled, figures: list[Span]) -> list[Span]:
    """A loan is always with somebody, and a measurement of whoever is named."""
    needs_one = any(figure.tag not in ("spent", "earned", "counted") for figure in figures)
    return [part.people[-1]] if needs_one and len(part.people) == 1 else []


def _paired(figures: list[Span], others: list[Span]) -> list[str]:
    """For each figure, the words that go with it: in order if there are as many, or else the nearest."""
    if len(figures) == 1 and others[1:] and others[0].tag != "party":
        return [re.sub(r"(?<=[^ -~]) (?=[^ -~])", "", " ".join(other.text for other in others))]
    if len(others) == len(figures):
        return [other.text for other in others]

    def nearest(figure: Span) -> str:
        return min(others, key=lambda o: max(o.start - figure.end + 1, figure.start - o.end)).text

    return [nearest(figure) if others else "" for figure in figures]


def _amounts(part: Labelled, figure: Span, topic: str | None, party: str | None) -> Iterator[Amount]:
    flow, words = _FLOWS[figure.tag], tagger().words(part.text)
    # The span may stop short of a sign or a unit, which the grammar takes in.
    found = [q for q in quantities(words) if figure.overlaps(words[q.first].start, words[q.last].end)]
    if flow == "measured":
        yield from _measurements(part, figure, found, topic, party)
    elif flow == "counted":
        listed = (named(word, "activity") for word in (*tagger().words(topic or ""), *words))
        topic = next(filter(None, listed), topic)
        for each in (each for each in found if words[each.first].start >= figure.start):
            value, unit = (each.value / 1000, "km") if each.written == "k" else (each.value, each.unit)
            unit = "min" if unit == "分" else unit or ("reps" if topic == "pushups" else None)
            yield Amount(value, unit, topic, None, flow)
    elif found and (sum_ := max(found, key=lambda each: each.dimension == "money")).value:
        if figure.tag in ("got_back", "paid_back"):
            topic = REPAYMENT
        elif flow in ("lent", "borrowed"):
            topic = BALANCE if templates.find("cues.balance", part.text) else None
        elif not (party or "spend" in classes_of(words)) and _is_income(topic):
            flow = "earned"
        unit = sum_.unit if sum_.dimension == "money" else None
        if flow in ("spent", "earned") and not unit and _may_be_no_money(sum_.value, classes_of(words)):
            return
        if party or flow in ("spent", "earned"):
            yield Amount(sum_.value * _how_many(part.text, sum_), unit, topic, party, flow)


def _may_be_no_money(value: Decimal, classes: Set[str]) -> bool:
    """With no word of money, a reading or a very large figure is not counted: one could swamp a year."""
    has_a_word_of_money = not classes.isdisjoint({"spend", "earn", "spending", "income"})
    return not has_a_word_of_money and (value >= _LARGE or "measure" in classes)


def _is_income(topic: str | None) -> bool:
    """As "wages" are, unless somebody was paid them."""
    words = tagger().words(topic or "")
    return len(words) == 1 and bool(named(words[0], "income")) and not named(words[0], "spending")


def _measurements(
    part: Labelled, figure: Span, found: list[Quantity], topic: str | None, party: str | None
) -> Iterator[Amount]:
    if pressure := re.search(r"(\d{2,3}) ?(?:/|over|on|比|[-, ]) ?(\d{2,3})(?!\d)", figure.text):
        yield from (
            Amount(Decimal(each), "mmHg", "blood pressure", party, "measured") for each in pressure.groups()
        )
        return
    listed = (named(word, "measure") for word in tagger().words(topic or part.text)[::-1])
    name = next(filter(None, listed), None)
    for each in found[:1]:
        unit = "mmHg" if name == "blood pressure" else "lb" if each.unit == "GBP" else each.unit
        name = name or _MEASURED_IN.get(dimension_of(unit) or "") or topic
        yield Amount(each.value, unit, name, party, "measured")


def _how_many(text: str, price: Quantity) -> Decimal:
    """For "3 tickets at £12 each", "2 x 3.50" and "two $300 invoices"."""
    words = tagger().words(text)
    before = [each for each in quantities(words[: price.first]) if each.value % 1 == 0 and not each.unit]
    between = [word.text for word in words[before[-1].last + 1 : price.first]] if before else ["."]
    is_each = any(word.is_a("each") for word in words[price.last + 1 : price.last + 2])
    is_times = between in (["x"], ["×"], ["*"]) or (
        not between and price.unit and before[-1].written == "words"
    )
    return before[-1].value if before and before[-1].value < 100 and (is_each or is_times) else Decimal(1)


def _without_their_total(amounts: list[Amount]) -> list[Amount]:
    """ "Coffee 3, cake 4, 7 in all" is 7."""
    whole = sum(amount.value for amount in amounts)
    is_a_bill = len(amounts) > 2 and len({amount.flow for amount in amounts}) == 1
    totals = (
        [amount for amount in (amounts[0], amounts[-1]) if amount.value * 2 == whole] if is_a_bill else []
    )
    return [amount for amount in amounts if not totals or amount is not totals[-1]]


def given_amounts(
    read: tuple[Amount, ...], amount: str | None, flow: Flow | None, topic: str | None, party: str | None
) -> tuple[Amount, ...] | None:
    """What a tool's arguments say, completed from what was read in the text."""
    if amount and amount.lower() == NO_AMOUNT:
        return ()
    if amount:
        words = tagger().words(amount[:100])
        if len(found := quantities(words)) != 1:
            raise InputError("totals.bad_amount", amount=shortened(amount, 60))
        rest = written(amount, words[found[0].last + 1 :])
        same = next((each for each in read if each.value == found[0].value), None)
        unit = found[0].unit or unit_named(rest) or rest or (same and same.unit) or None
        usual: Flow = "spent" if unit is None or dimension_of(unit) == "money" else "measured"
        known = same or next(iter(read), Amount(found[0].value, flow=usual))
        others = tuple(each for each in read if same and each is not same)
        read = (replace(known, value=found[0].value, unit=unit), *others)
    changed = [
        replace(
            each,
            flow=flow or each.flow,
            topic=topic.lower() if topic else each.topic,
            party=party or each.party,
        )
        for each in (read[:1] if amount else read)
    ]
    return (*changed, *read[len(changed) :]) or None
