"""Reads who lent to whom, who repaid, and who paid. The templates are in `data/language/amounts.toml`."""

import re
from decimal import Decimal

from assistant.core.structure import Amount, Flow
from assistant.core.text import has_han
from assistant.understand import templates
from assistant.understand.reader.amounts.quantities import Quantity, tagger
from assistant.understand.reader.tagging import Word, classes_of, trimmed, written

REPAYMENT, IN_FULL, BALANCE, TRANSFER = "repayment", "repaid in full", "balance", "transfer"
"""The topics that say what kind of entry it is. One repaid in full has the value 0."""

MAY_BE_A_LOAN = re.compile(
    r"(?i)owe|\ble[an]n?[td]|loan|borrow|\bback\b|repa[iy]|return|reimb|spott|front|subb|advanc|cover|settle|square|"
    r"\beven\b|quits|iou|debt|pa(?:id|ys|yed)|g[ai]ve|sent|transf|venmo|zell|paypal|hand|wired|from|off|"
    r"[借欠还還垫墊清转轉给給帮幫替]|收到|打[来來了过過]"
)
_USER = frozenset({"i", "me", "we", "us", "my", "our", "ive", "我", "我们", "咱"})


def loans_in(text: str, clause: list[Word], sum_: Quantity | None, offset: int) -> tuple[Amount, ...]:
    """`offset` is the place of the clause's first word among those that the quantity was read from."""
    said = _simplified(text, clause, sum_, offset)
    value, unit = (sum_.value, sum_.unit) if sum_ else (Decimal(0), None)
    if not sum_ and (slots := templates.match("amounts.square", said)) and (party := _party(slots["other"])):
        return Amount(value, None, IN_FULL, party, "lent"), Amount(value, None, IN_FULL, party, "borrowed")
    kinds = {"balance": BALANCE, "repayment": REPAYMENT, "loan": None, "transfer": TRANSFER}
    for entry, topic in kinds.items() if sum_ else [("repayment", IN_FULL)]:
        for slots in templates.matches(f"amounts.{entry}", said):
            others = {
                role: slots[role] for role in ("giver", "taker") if not _is_the_user(slots.get(role, "i"))
            }
            if len(others) != 1:
                continue
            [(role, words)] = others.items()
            flow: Flow = "lent" if role == "taker" else "borrowed"
            if topic == TRANSFER:
                flow = "spent" if role == "taker" else "earned"
            names = re.split(r" and |, |[和跟、]", words) if "each" in classes_of(clause) else [words]
            parties = [_party(name, may_be_a_trade=topic is None) for name in names]
            if all(parties) and (sum_ or _is_about_money(said, words)):
                return tuple(Amount(value, unit, topic, party, flow) for party in parties)
    return ()


def _simplified(text: str, clause: list[Word], sum_: Quantity | None, offset: int) -> str:
    said, end = "", 0
    for at, word in enumerate(clause, offset):
        if sum_ and sum_.first <= at <= sum_.last:
            said = said.removesuffix(" the") + " ¤" * (at == sum_.first)
        elif not word.is_a("aside", "past_day", "weekday", "each") or _leads(clause, at - offset):
            said += " " * (word.start > end) + text[word.start : word.end]
        end = word.end
    return re.sub(r" (?:on|the)$", "", said.strip())


def _leads(clause: list[Word], at: int) -> bool:
    """ "Had £20 back" needs its verb."""
    return at == 0 and clause[0].text == "had"


def _is_the_user(words: str) -> bool:
    return words.casefold().replace("'", "").replace("’", "") in _USER


def _is_about_money(said: str, party: str) -> bool:
    """With no sum, "returned the drill" and "gave Tom back his key" repay nothing."""
    return has_han(said) or bool(re.search(r"(?i)pa(?:id|yed)|money|owed|reimb", said.replace(party, "")))


def _party(words: str, may_be_a_trade: bool = False) -> str | None:
    """The name, without "my" or "the". Nothing if the words are no name."""
    found = tagger().words(words)
    while found and found[0].text in ("my", "our", "the", "我", "我们", "的"):
        found = found[1:]
    found = trimmed(found)
    unfit = {"not", "later", "habit"} | (set() if may_be_a_trade else {"spending", "income", "spend"})
    if not has_han(words):
        unfit |= {"state", "join", "spend", "earn"}
    is_slight = all(word.is_a("slight", "link") and not word.is_a("other") for word in found)
    if is_slight or len(found) > (8 if has_han(words) else 4) or classes_of(found) & unfit:
        return None
    if any(word.text[0].isdigit() or word.text in ("back", "了", "有", "剩", "在", "是") for word in found):
        return None
    return written(words, found)
