"""A total in words: the figure first, then the entries that it rests on."""

import re
from decimal import Decimal

from assistant.core.dates import describe_period
from assistant.core.memory import Memory
from assistant.core.structure import BALANCE, IN_FULL, REPAYMENT, Amount
from assistant.core.text import shortened
from assistant.operations.money.figures import Figure, Totals, worked_out
from assistant.render.quotes import Wording
from assistant.store.structure.amounts import AmountEntry
from assistant.understand.reader.quantities import words_table

_TODAY = re.compile(r"(?i) ?\b(?:today|tonight|yesterday)\b(?!'s)|今天|昨天")
MOST_ENTRIES = 30


def written(value: Decimal, unit: str | None, lang: str) -> str:
    """£1,250.50, 35.5元, 26:40, 90 min (1.5 h)."""
    sign, value = "-" * (value < 0), abs(value)
    digits = f"{value.normalize():{',' * (lang == 'en')}f}"
    if currency := words_table()["currencies"].get(unit):
        if lang in currency:
            return f"{sign}{digits}{currency[lang]}"
        has_cents = value % 1 and value == round(value, 2)
        return f"{sign}{currency['sign']}{f'{value:,.2f}' if has_cents else digits}"
    if unit == "s" and value >= 60 and not value % 1:
        hours, minutes, seconds = int(value // 3600), int(value % 3600 // 60), int(value % 60)
        clock = f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
        return sign + clock + (f"（{int(value // 60)}分{seconds}秒）" if lang == "zh" and not hours else "")
    name = words_table()["unit_names"].get(lang, {}).get(unit, unit or "")
    text = sign + digits + " " * name[:1].isascii() * name[:1].isalpha() + name
    larger, size = {"min": ("h", 60), "m": ("km", 1000)}.get(unit or "", ("", 0))
    return f"{text} ({sign}{written(round(value / size, 2), larger, lang)})" if 0 < size <= value else text


def _joined(figures: list[Figure], wording: Wording) -> str:
    return wording.say("totals.and").join(written(each.value, each.unit, wording.lang) for each in figures)


def headline(totals: Totals, wording: Wording) -> list[str]:
    query, say = totals.query, wording.say
    if query.find == "balance" or query.flow in ("lent", "borrowed"):
        return _balances(totals, wording)
    days = describe_period(query.period, wording.lang) if query.period else ""
    details = [query.person, query.topic, query.tag and f"#{query.tag}", days]
    about = say("totals.about", what=say("totals.comma").join(filter(None, details))) if any(details) else ""
    if not totals.entries:
        return [say("totals.nothing", about=about)]
    figure = _joined(totals.figures, wording)
    if query.flow == "net":
        earned, spent = (
            worked_out("sum", [e._replace(value=e.value * sign) for e in totals.entries if e.flow == flow])[0]
            or [Figure(Decimal(0), totals.figures[0].unit, 0)]
            for flow, sign in (("earned", 1), ("spent", -1))
        )
        sides = {"earned": _joined(earned, wording), "spent": _joined(spent, wording)}
        key = "each_way" if query.person else "net"
        lines = [say(f"totals.{key}", about=about, figure=figure, **sides)]
    elif query.find == "count":
        key = {"times": "times", "days": "days"}.get(query.unit or "", "things")
        lines = [say(f"totals.{key}", about=about, count=int(totals.figures[0].value))]
    elif query.find == "change" and len(totals.entries) > 1:
        lines = [_change(each, about, wording) for each in totals.figures if each.count > 1]
    elif query.find == "sum":
        lines = [say(f"totals.{query.flow}", about=about, figure=figure)]
    elif query.topic and totals.entries[0].unit == "mmHg":
        upper, lower = totals.figures[0].value.normalize(), totals.figures[-1].value.normalize()
        lines = [say(f"totals.{query.find}", about=about, figure=f"{upper:f}/{lower:f} mmHg")]
    else:
        key = "only" if query.find == "change" else str(query.find)
        lines = [say(f"totals.{key}", about=about, figure=figure)]
    return lines + ([say("totals.unmatched", words=totals.unmatched)] if totals.unmatched else [])


def _change(figure: Figure, about: str, wording: Wording) -> str:
    key = "up" if figure.value > 0 else "down" if figure.value else "level"
    size = written(abs(figure.value), figure.unit, wording.lang)
    return wording.say(f"totals.{key}", about=about, figure=size)


def _balances(totals: Totals, wording: Wording) -> list[str]:
    lines = []
    for name, figures in totals.groups.items():
        for key, sign in (("owes_you", 1), ("you_owe", -1)):
            if owed := [Figure(abs(f.value), f.unit, f.count) for f in figures if f.value * sign > 0]:
                lines.append(wording.say(f"totals.{key}", name=name, figure=_joined(owed, wording)))
        if not any(figure.value for figure in figures):
            is_untold = all(entry.topic == REPAYMENT for entry in totals.entries)
            lines.append(wording.say("totals.only_repaid" if is_untold else "totals.square", name=name))
    query = totals.query
    if query.find == "sum":
        lines = [*_gross(totals.entries, wording), *lines]
    elif len(totals.groups) > 1 and query.flow:
        owed = [Figure(abs(each.value), each.unit, each.count) for each in totals.figures]
        lines.append(wording.say("totals.in_all", figure=_joined(owed, wording)))
    if not lines and query.person:
        return [wording.say("totals.no_loans", name=query.person)]
    return lines or [wording.say(f"totals.nobody_{query.flow or 'either'}")]


def _gross(entries: list[AmountEntry], wording: Wording) -> list[str]:
    sums: dict[tuple[str, str | None], Decimal] = {}
    for entry in entries:
        is_repaid = entry.topic == REPAYMENT or entry.flow in ("spent", "earned")
        goes_out = entry.flow in ("lent", "spent")
        key = ("repaid" if goes_out else "got_back") if is_repaid else entry.flow
        if entry.topic not in (BALANCE, IN_FULL):
            sums[key, entry.unit] = sums.get((key, entry.unit), Decimal(0)) + entry.value
    return [
        wording.say(f"totals.{key}", figure=written(value, unit, wording.lang))
        for (key, unit), value in sums.items()
    ]


def _amount_shown(entry: AmountEntry, lang: str) -> str:
    """What the entry adds. Nothing, for one occasion or a repayment in full."""
    is_plain = entry.topic == IN_FULL or (entry.flow == "counted" and entry.value == 1 and not entry.unit)
    return "" if is_plain else written(entry.value, entry.unit, lang)


def counting(memory: Memory, wording: Wording) -> str:
    """How the memory counts, after a correction."""
    key = "totals.now_counts" if memory.amounts else "totals.no_longer_counts"
    return wording.say(key, id=memory.id, amounts=described(memory, wording))


def described(memory: Memory, wording: Wording) -> str:
    """Its amounts. A repayment is named as one, whichever way it moves the balance."""

    def parts(amount: Amount) -> list[str | None]:
        figure = written(amount.value, amount.unit, wording.lang)
        if amount.topic in (REPAYMENT, IN_FULL):
            repayment = f"{wording.say('totals.a_repayment')} {figure if amount.value else ''}"
            return [repayment.strip(), amount.party]
        topic = None if amount.topic == BALANCE else amount.topic
        return [f"{wording.say(f'store.flow_{amount.flow}')} {figure}", topic, amount.party]

    return "; ".join(dict.fromkeys(" · ".join(filter(None, parts(amount))) for amount in memory.amounts))


def told(totals: Totals, wording: Wording) -> str:
    lines = headline(totals, wording)
    if totals.query.by:
        groups = list(totals.groups.items())[:MOST_ENTRIES]
        lines += [f"{name or wording.say('totals.other')}: {_joined(each, wording)}" for name, each in groups]
    if (earlier := len(totals.entries) - MOST_ENTRIES) > 0:
        lines.append(wording.say("totals.earlier", count=earlier))
    for entry in totals.entries[-MOST_ENTRIES:]:
        text = _TODAY.sub("", shortened(entry.text, 120)).strip()  # Its day stands beside it.
        parts = [entry.day, _amount_shown(entry, wording.lang), f"#{entry.memory_id} {text}"]
        lines.append("- " + "  ".join(filter(None, parts)))
    if totals.unread:
        lines += [wording.say("totals.unread"), *(f"- {wording.brief(each)}" for each in totals.unread)]
    return "\n".join(lines)
