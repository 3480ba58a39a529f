"""Reads spending, income, loans, measurements and tallies out of a sentence.

It goes by classes of words, which `data/amounts.toml` lists, and leaves out what it is unsure of.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from assistant.core.errors import InputError
from assistant.core.structure import Amount, Flow
from assistant.core.text import has_han, shortened
from assistant.understand.reader.amounts.loans import MAY_BE_A_LOAN, TRANSFER, loans_in
from assistant.understand.reader.amounts.measures import measured_person, measurements_in, tallies_in
from assistant.understand.reader.amounts.parts import (
    NOT_DONE,
    PAUSES,
    Part,
    content_of,
    is_a_time,
    is_content,
    parts_of,
    size_of,
)
from assistant.understand.reader.amounts.quantities import (
    Quantity,
    dimension_of,
    quantities,
    tagger,
    unit_named,
)
from assistant.understand.reader.tagging import Word, classes_of, written

LONGEST_TEXT = 2000
NO_AMOUNT = "none"
PRONOUNS = ("he", "she", "him", "her", "they", "them", "他", "她")

_MAY_HOLD_ONE = re.compile(
    r"(?i)[\d一二两兩三四五六七八九十半清还還]|back|repa|settle|square|even|quits|owed|rest|off\b|fiver|tenner|hour|twice|mile"
    r"|marathon|(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|teen|ty|hundred|thousand|grand)\b"
)
_SENTENCE = re.compile(r"(?:[^\n。!！;；.?？]|\.(?! |$))+[?？]?")
_PRESSURE = re.compile(r"(\d{2,3})/(\d{2,3})")


def amounts_in(text: str, about: tuple[str, ...] = ()) -> tuple[Amount, ...]:
    """`about` says whom a pronoun means."""
    if len(text) > LONGEST_TEXT or not _MAY_HOLD_ONE.search(text):
        return ()
    sentences = [found for found in _SENTENCE.findall(text) if not found.endswith(("?", "？"))]
    found = (amount for sentence in sentences for amount in _in_sentence(sentence))
    return tuple(
        replace(a, party=about[0]) if about and (a.party or "").lower() in PRONOUNS else a for a in found
    )


def given_amounts(
    text: str,
    amount: str | None,
    flow: Flow | None,
    topic: str | None,
    party: str | None,
    read: tuple[Amount, ...] | None = None,
) -> tuple[Amount, ...] | None:
    """What a tool's arguments say, completed from what was read in the text. None if they say nothing."""
    if not (amount or flow or topic or party):
        return None
    if amount and amount.lower() == NO_AMOUNT:
        return ()
    read = read or amounts_in(text)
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


def plain_figure(text: str) -> Quantity | None:
    """The number in a line such as "window cleaner 15", which only a question can give a meaning."""
    words = tagger().words(text[:200])
    found = [quantity for quantity in quantities(words) if quantity.written not in ("clock", "words")]
    if len(found) != 1 or classes_of(words) & {*NOT_DONE, "state", "label", "change"} or size_of(words) > 4:
        return None
    return None if is_a_time(words, found[0]) else found[0]


def _in_sentence(text: str) -> list[Amount]:
    words = tagger().words(text)
    words = words[: next((at for at, word in enumerate(words) if word.is_a("part")), len(words))]
    found = [each for each in quantities(words) if not _counts_things(words, each)]
    classes = classes_of(words)
    if "measure:blood pressure" in classes and (pressure := _PRESSURE.search(text)):
        whose = measured_person(text, words)
        return [
            Amount(Decimal(value), "mmHg", "blood pressure", whose, "measured") for value in pressure.groups()
        ]
    is_paid = bool(classes & {"spend", "earn"}) or any(each.dimension == "money" for each in found)
    may_measure = not is_paid or ("measure" in classes and not classes & {"spending", "buy"})
    if may_measure and (
        measured := [a for part in parts_of(text, words, found) for a in measurements_in(part)]
    ):
        return measured
    tallies = list(tallies_in(text, words, found))
    sums = [each for each in found if _may_be_money(words, each, has_tallies=bool(tallies))]
    money = [amount for part in parts_of(text, words, sums) for amount in _money(part)]
    return [*tallies, *_without_their_total(money), *_settlements(text, words, sums, money)]


def _counts_things(words: list[Word], found: Quantity) -> bool:
    """Whether a number is only part of the wording: "one of them", 一杯咖啡, 十字路口."""
    if found.written != "words" or words[found.first].is_a("quantity"):
        return False
    if found.unit:
        return (found.value == 1 and found.dimension in ("count", "level")) or words[
            found.first
        ].text + words[found.last].text == "一块"
    return found.value < 10 or (found.value == 10 and not words[found.first].text.isascii())


def _may_be_money(words: list[Word], found: Quantity, has_tallies: bool) -> bool:
    if found.unit:
        return found.dimension == "money"
    if has_tallies and (found.written == "k" or not classes_of(words) & {"spend", "earn"}):
        return False
    after = words[found.last + 1] if found.last + 1 < len(words) else None
    if after and found.value % 1 == 0 and (after.text == "x" or is_content(after)):
        is_plural = after.text.isascii() and (after.text.endswith("s") or after.text == "x")
        is_counted = (
            not after.text.isascii()
            and after.is_unlisted
            and after.text in "本件张瓶盒包袋双条只份箱支台套碗根顿节部把辆颗片套"
        )
        if is_counted or (is_plural and (found.value < 13 or after.is_unlisted) and not after.is_a("income")):
            return False
    before = [word.text for word in words[max(0, found.first - 2) : found.first]]
    is_a_year = before[-1:] in (["in"], ["since"]) and 1900 < found.value < 2100
    is_a_number = before[-1:] == ["invoice"] and any(each.dimension == "money" for each in quantities(words))
    return not (is_a_year or is_a_number or before == ["table", "for"] or is_a_time(words, found))


def _money(part: Part) -> tuple[Amount, ...]:
    quantity, near, clause = part.quantity, part.near, part.clause
    earlier = part.sentence[: quantity.first]
    own = classes_of(near)
    leading = classes_of(part.sentence[clause.start : quantity.first])
    if leading & {"later", "not"}:
        return ()
    loans: tuple[Amount, ...] = ()
    if MAY_BE_A_LOAN.search(part.text):
        loans = _loans(part)
    if loans and loans[0].topic != TRANSFER:
        return loans
    flow = _flow(near) or _flow(part.before) or _flow(earlier) or _flow(part.after)
    is_a_rate = "habit" in own or _is_by_the_hour(part)
    is_told = bool(own & {"spend", "earn"})
    if is_a_rate or ("state" in leading and not is_told) or (own & {"state", "later"} and not flow):
        return ()
    if not is_told and classes_of(part.before) & {*NOT_DONE, "state"}:
        return ()
    topic = _topic(part)
    if loans:
        reason = any(word.text in ("for", "on") for word in part.after)
        return (replace(loans[0], topic=topic) if reason else loans[0],)
    if not flow and not _is_a_ledger_line(part):
        return ()
    if flow == "spent" and _is_anothers(part):
        return ()
    value = quantity.value * _how_many(part)
    return (Amount(value, quantity.unit, topic, None, flow or "spent"),) if value else ()


def _loans(part: Part) -> tuple[Amount, ...]:
    """In the quantity's own clause or, as in "got Tom's ticket, £40, he owes me", in a later one."""
    clause, words = part.clause, part.sentence
    start = clause.start + words[clause.start].is_a("join")
    found = loans_in(part.text, words[start : clause.stop], part.quantity, start)
    if not found and start > part.first and not any(map(is_content, part.near)):  # "Lent Tom, £40"
        found = loans_in(part.text, words[part.first : clause.stop], part.quantity, part.first)
    return found


def _settlements(text: str, words: list[Word], sums: list[Quantity], money: list[Amount]) -> Iterator[Amount]:
    """What the clauses without a sum say: "paid Mei back", or "Sam owes me half" of the sum before."""
    if not MAY_BE_A_LOAN.search(text):
        return
    for is_a_pause, group in groupby(enumerate(words), lambda pair: pair[1].text in PAUSES):
        places, clause = zip(*group, strict=True)
        if is_a_pause or any(each.first in places for each in sums) or classes_of(clause) & NOT_DONE:
            continue
        if share := re.fullmatch(
            r"(?i)(.*(?:owes? \w+|欠.))(?: (half)| for (?:it|that)|(一半))?", written(text, list(clause))
        ):
            if len(money) == 1 and money[0].flow == "spent":
                value = money[0].value / (2 if share[2] or share[3] else 1)
                yield from (
                    replace(loan, value=value, unit=money[0].unit) for loan in amounts_in(f"{share[1]} 1")
                )
        elif not any(amount.flow in ("lent", "borrowed") for amount in money):
            yield from loans_in(text, list(clause), None, 0)


def _flow(words: list[Word]) -> Flow | None:
    classes = classes_of(words)
    if "earn" in classes and not (
        "spend" in classes and any(w.text in ("made", "make", "发了") for w in words)
    ):
        return "spent" if any(w.text == "发了" for w in words) and "spending" in classes else "earned"
    if "income" in classes and not (words[0].is_a("spend") or classes & {"spending", "buy"}):
        return "earned"
    return "spent" if "spend" in classes else None


def _is_by_the_hour(part: Part) -> bool:
    rest = written(part.text, part.near) if has_han(part.text) else written(part.text, part.after)
    return bool(re.search(r"(?i)^an hour|一个?(?:小时|天|晚|斤|平)", rest)) and not _flow(part.near)


def _is_a_ledger_line(part: Part) -> bool:
    """With no verb, a short line is an expense if it has a currency or names something that is paid for."""
    words, quantity = [*part.before, *part.after], part.quantity
    if quantity.unit:
        return size_of(part.near) <= 5
    has_cents = quantity.value.as_tuple().exponent == -2
    known = [
        word
        for word in part.near or words
        if word.is_a("spending") and (has_cents or not word.is_a("numbered"))
    ]
    is_shorthand = quantity.written != "words" or has_han(part.text)
    return bool(known) and is_shorthand and size_of(part.near) <= 4 and "label" not in classes_of(part.near)


def _is_anothers(part: Part) -> bool:
    """ "Ivo spent £300 on a bike"."""
    words = part.sentence[part.clause.start : part.quantity.first]
    verb = next((at for at, word in enumerate(words) if word.is_a("spend")), 0)
    if not verb or any(word.text in ("i", "we", "me", "我", "给") for word in words):
        return False
    is_a_name = words[verb - 1].is_unlisted and words[verb].text in ("spent", "bought", "spends")
    return words[verb - 1].is_a("other") or (
        is_a_name and (words[0].text == "my" or part.text[words[verb - 1].start].isupper())
    )


def _how_many(part: Part) -> Decimal:
    """For "3 tickets at £12 each" and "2 x 3.50". Nothing, if it is a price each with no number."""
    if not (part.before and part.before[-1].text in ("x", "×", "*")) and "each" not in classes_of(part.near):
        return Decimal(1)
    counts = [
        each.value for each in quantities(part.before) if each.value % 1 == 0 and each.dimension != "money"
    ]
    return counts[-1] if counts else Decimal(0)


def _topic(part: Part) -> str | None:
    """The words beside the sum, and any heading that it shares with others: "Rome: hotel 300, dinner 50"."""
    quantity, clause = part.quantity, part.clause
    colon = next((at for at, word in enumerate(part.sentence[: part.first]) if word.text == ":"), 0)
    after = part.sentence[quantity.last + 1 : clause.stop]
    choices = [after] if after and after[0].text in ("on", "for") else []
    choices += [part.sentence[clause.start : quantity.first], after, part.before, part.after]
    own = next(filter(None, (content_of(part.text, words) for words in choices)), "")
    return " ".join(filter(None, [content_of(part.text, part.sentence[:colon]), own]))[:80] or None


def _without_their_total(amounts: list[Amount]) -> list[Amount]:
    """ "Coffee 3, cake 4, 7 in all" is 7."""
    whole = sum(amount.value for amount in amounts)
    totals = [
        a
        for a in amounts
        if a.value * 2 == whole and (a.topic or "total") in ("total", "altogether", "一共", "总共", "合计")
    ]
    return (
        [amount for amount in amounts if amount is not totals[-1]] if totals and len(amounts) > 2 else amounts
    )
