"""Sums, balances, counts and measurements, each with the entries that it rests on."""

import locale
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from assistant.core.cards import TotalCard, TotalFigure, TotalGroup
from assistant.core.dates import Period
from assistant.core.errors import InputError
from assistant.core.memory import Memory, checked_tags
from assistant.core.structure import Flow, json_number
from assistant.core.text import has_han
from assistant.operations.money import loans, mentions
from assistant.operations.money.figures import (
    Figure,
    Find,
    Query,
    Totals,
    grouped,
    in_common_units,
    worked_out,
)
from assistant.operations.money.subjects import Subject, Term, asking_tagger, category_of, subjects_in
from assistant.operations.money.wording import headline
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store.structure import amounts
from assistant.store.structure.amounts import AmountEntry
from assistant.understand.dates import parse_period
from assistant.understand.overlap import speaks_of_oneself
from assistant.understand.reader.quantities import dimension_of, quantities, tagger, unit_named, words_table
from assistant.understand.reader.tagging import classes_of

MOST_UNREAD = 10
MOST_SCANNED = 100
"""How many of the latest memories are looked through for what the reader may have missed."""
MONEY: tuple[Flow, ...] = ("spent", "earned")


def total(profile: Profile, query: Query) -> Totals:
    """With nothing in the query, all spending."""
    return _Totaller(profile, replace(query, tag="".join(checked_tags([query.tag])))).total()


def total_card(profile: Profile, totals: Totals, latest: int = 0) -> TotalCard:
    """It is also the JSON of `totals`. With `latest`, it lists only so many of the entries."""
    return TotalCard(
        text="\n".join(headline(totals, Wording.of(profile.context))),
        totals=_figures(totals.figures),
        entries=_memories(profile, totals.entries[-latest:]),
        groups=[TotalGroup(name=name, totals=_figures(each)) for name, each in totals.groups.items()],
        unread=totals.unread,
        find=totals.query.find,
        flow=totals.query.flow,
    )


def _figures(figures: list[Figure]) -> list[TotalFigure]:
    return [TotalFigure(value=json_number(each.value), unit=each.unit, count=each.count) for each in figures]


def _memories(profile: Profile, entries: list[AmountEntry]) -> list[Memory]:
    return profile.store.many(dict.fromkeys(entry.memory_id for entry in entries))


def currency(profile: Profile) -> str | None:
    """For an amount with no unit: the setting, else the one most used, else the locale's."""
    if chosen := profile.settings.currency:
        return unit_named(chosen) or chosen.upper()
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MONETARY", "LANG"))), None)
    country = (name or locale.getlocale()[0] or "").partition("_")[2][:2]
    currencies = words_table()["currencies"]
    local = (code for code, each in currencies.items() if country in each["countries"].split())
    return amounts.usual_currency(profile.database) or next(local, None)


class _Totaller:
    def __init__(self, profile: Profile, query: Query) -> None:
        self.profile, self.store, self.query = profile, profile.store, query
        self.parties = loans.Parties(profile.store)
        self.words = asking_tagger().words(query.topic[:200]) if query.topic else []
        self.classes = classes_of(self.words)
        self.subjects = subjects_in(query.topic) if query.topic else []
        self.unmatched: list[str] = []
        self.unread: list[Memory] = []

    def total(self) -> Totals:
        query = self.query
        if query.flow == "net":
            return self._net()
        is_about_somebody = query.person and not (query.topic or query.flow or query.find)
        is_about_loans = query.find == "balance" or query.flow in loans.LOANS or self._is_just("owe", "loan")
        if is_about_loans or is_about_somebody:
            balances = self._balances()
            if is_about_somebody and not balances.entries and (dealings := self._net()).entries:
                return dealings
            return balances
        flow = query.flow or (
            "earned" if self._is_just("earn") else "spent" if self._is_just("spend") else None
        )
        if self._is_just("earn", "spend"):
            self.subjects = []
        if query.person and flow != "measured" and "measure" not in self.classes:
            self._keep_to(query.person)
        if query.find == "count":
            return self._count()
        flows = [flow] if flow else self._likely_flows()
        for each in flows:
            if entries := self._entries(each):
                return self._result(each, entries)
        if not flow and self.subjects and not query.find:
            counted = self._count()
            if counted.entries and "activity" in self.classes:
                return counted
        return self._result(flows[0], [])

    def _likely_flows(self) -> list[Flow]:
        """Those that the topic's words point to come first."""
        flows: list[Flow] = ["spent", "earned", "counted", "measured"] if self.subjects else ["spent"]
        signs = {"measured": "measure", "counted": "activity"}
        return sorted(flows, key=lambda flow: signs.get(flow) not in self.classes)

    def _keep_to(self, name: str) -> None:
        aliases = tuple(each.lower() for each in self.parties.names(name))
        person = Term(name.lower(), is_listed=True, aliases=aliases)
        self.subjects = [Subject([*each.terms, person]) for each in self.subjects or [Subject([])]]

    def _net(self) -> Totals:
        """Income less spending. With a person, that is what came from them less what went to them."""
        query, sides = self.query, dict[str, list[AmountEntry]]()
        unread: dict[int, Memory] = {}
        if query.person:
            self._keep_to(query.person)
        for flow in MONEY[::-1]:
            sides[flow] = self._of_the_unit(self._with_units(self._entries(flow), flow), "sum")
            unread |= {memory.id: memory for memory in self.unread}
        signed = [*sides["earned"], *(entry._replace(value=-entry.value) for entry in sides["spent"])]
        entries = _in_order(signed)
        return Totals(
            replace(query, find="sum", flow="net"),
            worked_out("sum", entries)[0],
            entries,
            self._groups("sum", entries)
            or {flow: worked_out("sum", each)[0] for flow, each in sides.items() if each},
            [*unread.values()][-MOST_UNREAD:],
        )

    def _is_just(self, *classes: str) -> bool:
        """Whether the topic is just such a word as "income"."""
        words = self.words
        return len(words) == 1 and words[0].is_a(*classes) and not words[0].is_a("selling", "spending")

    @cached_property
    def _currency(self) -> str | None:
        return currency(self.profile)

    def _entries(self, flow: Flow) -> list[AmountEntry]:
        query = self.query
        period = None if query.find == "change" else query.period
        # Only a category is sure to be in an entry's own words. Any other term may name a trip's days.
        terms = [term for subject in self.subjects for term in subject.terms]
        is_by_category = flow in MONEY and all(term.classes for term in terms)
        keys = {key for term in terms for key in term.keys} if is_by_category else ()
        stored = amounts.entries(self.profile.database, [flow], period, terms=keys, tag=query.tag)
        self.unmatched, self.unread = [], []
        if not self.subjects:
            if flow in MONEY:
                others = amounts.with_other_figures(self.store, query.period, MOST_SCANNED)
                self.unread = [memory for memory in others if mentions.might_count(memory, flow)]
            return _in_order(stored)
        chosen: dict[int, AmountEntry] = {}
        for subject in self.subjects:
            if flow in MONEY:
                subject.occasions = self._occasions(subject, stored)
            fitting, missing = subject.among(stored)
            chosen |= {id(entry): entry for entry in fitting}
            self.unmatched += [term.text for term in missing]
            needed = [term for term in subject.terms if term not in missing and term.weight > 1]
            self.unread += [
                memory
                for memory in mentions.mentioning(self.store, subject, period, MOST_SCANNED)
                if all(term.is_in(memory.text) for term in needed) and mentions.might_count(memory, flow)
            ]
        if flow in MONEY and query.topic and not (query.person or query.tag):  # "The shop" may be a tag.
            tag = query.topic.lower().removeprefix("the ").lstrip("#")
            counted = {entry.memory_id for entry in chosen.values()}
            if tagged := amounts.entries(self.profile.database, [flow], period, tag=tag):
                chosen |= {id(entry): entry for entry in tagged if entry.memory_id not in counted}
                self.unmatched = []
        return _in_order(chosen.values())

    def _occasions(self, subject: Subject, stored: list[AmountEntry]) -> dict[Term, Period]:
        found = {}
        for term in (term for term in subject.terms if not term.is_listed):
            festival = None
            if "festival" in classes_of(asking_tagger().words(term.text)):
                if len(subject.terms) == 1 and any(term.is_in(entry.text) for entry in stored):
                    continue
                with suppress(InputError):
                    festival = parse_period(term.text, self.profile.context.now(), past=True)
            if days := mentions.days_named_by(self.store, term, festival):
                found[term] = days
        return found

    def _result(self, flow: Flow, entries: list[AmountEntry]) -> Totals:
        query = self.query
        find: Find = query.find or ("latest" if flow == "measured" else "sum")
        if flow == "measured":
            entries = self._whose(entries)
        entries = in_common_units(self._of_the_unit(self._with_units(entries, flow), find))
        if find == "change" and query.period:
            within = _within(entries, query.period)
            earlier = [entry for entry in entries if entry.day < str(query.period.first)]
            entries = within if within[1:] or not within else earlier[-1:] + within
        figures, used = worked_out(find, entries)
        if entries and entries[0].unit == "mmHg":  # Each reading is two entries.
            figures, used = worked_out(find, entries[::2])
            readings = {entry.memory_id for entry in used}
            figures += worked_out(find, [e for e in entries[1::2] if e.memory_id in readings])[0]
        topic = query.topic
        for word in self.unmatched:
            topic = " ".join(topic.lower().replace(word, "").split())
        return Totals(
            replace(query, find=find, flow=flow, topic=topic),
            figures,
            used,
            self._groups(find, entries),
            self.unread[-MOST_UNREAD:],
            " ".join(self.unmatched),
        )

    def _groups(self, find: Find, entries: list[AmountEntry]) -> dict[str, list[Figure]]:
        if self.query.by == "month":
            groups = grouped(entries, lambda entry: entry.day[:7])
        elif self.query.by == "topic":
            is_within_one = bool(self.subjects)
            groups = grouped(
                entries, lambda e: (None if is_within_one else category_of(e.topic)) or e.topic or ""
            )
        elif self.query.by == "tag":
            tags = {memory.id: memory.tags for memory in _memories(self.profile, entries)}
            groups = {}
            for entry in entries:
                for tag in tags[entry.memory_id] or ("",):
                    groups.setdefault(tag, []).append(entry)
        else:
            return {}
        figures = {name: worked_out(find, each)[0] for name, each in groups.items()}
        if self.query.by == "month":
            return figures
        return dict(sorted(figures.items(), key=lambda group: -group[1][0].value))

    def _whose(self, entries: list[AmountEntry]) -> list[AmountEntry]:
        """The measurements of the person asked about, or else the user's own."""
        parties = {entry.party for entry in entries if entry.party}
        if self.query.person:
            meant = self.parties.meant(self.query.person, parties)
            # Anybody weighs themselves, but a rare test is that of the only one whom it was ever told of.
            is_theirs = "measure" not in self.classes and parties <= meant and entries and entries[0].party
            return [e for e in entries if e.party in meant or (is_theirs and not speaks_of_oneself(e.text))]
        is_named = any(not term.classes for subject in self.subjects for term in subject.terms)
        own = [entry for entry in entries if not entry.party]
        return entries if is_named and not self.unmatched else own

    def _with_units(self, entries: list[AmountEntry], flow: Flow) -> list[AmountEntry]:
        if all(entry.unit for entry in entries):
            return entries
        if flow in ("measured", "counted"):
            used = Counter(entry.unit for entry in entries if entry.unit)
            asked = None if dimension_of(self.query.unit) is None else self.query.unit
            unit = used.most_common(1)[0][0] if used else asked
        else:
            unit = self._currency or ("CNY" if all(has_han(e.text) for e in entries if not e.unit) else None)
        return [entry if entry.unit else entry._replace(unit=unit) for entry in entries]

    def _of_the_unit(self, entries: list[AmountEntry], find: Find) -> list[AmountEntry]:
        wanted = self.query.unit
        if find == "fastest":
            wanted = "time"
            if asked := next(iter(quantities(tagger().words(self.query.topic))), None):
                length = asked.value / 1000 if asked.written == "k" else asked.value
                over = {
                    e.memory_id for e in entries if e.value == length and dimension_of(e.unit) == "distance"
                }
                entries = [entry for entry in entries if entry.memory_id in over]
        elif find in ("highest", "lowest") and not wanted:
            wanted = "distance" if any(dimension_of(e.unit) == "distance" for e in entries) else None
        if dimension_of(wanted) in ("distance", "time", "mass", "length"):
            wanted = dimension_of(wanted)
        return [entry for entry in entries if not wanted or wanted in (entry.unit, dimension_of(entry.unit))]

    def _count(self) -> Totals:
        query = self.query
        found: dict[AmountEntry, None] = {}
        today, counts_things = self.profile.context.now().date(), query.unit not in ("times", "days")
        for subject in self.subjects:
            named = mentions.mentioning(self.store, subject, query.period)
            named = [memory for memory in named if not query.tag or query.tag in memory.tags]
            fitting, missing = subject.among(mentions.occasions(named, subject, today, counts_things))
            found |= dict.fromkeys(_within(fitting, query.period))
            self.unmatched += [term.text for term in missing]
        entries = _in_order(found)
        figures = worked_out("sum", entries)[0]
        if query.unit == "days" and entries:
            figures = [Figure(Decimal(len({entry.day for entry in entries})), None, len(entries))]
        settled = replace(query, find="count", flow="counted")
        return Totals(settled, figures, entries, self._groups("sum", entries), [], " ".join(self.unmatched))

    def _balances(self) -> Totals:
        query = self.query
        flows = [*loans.LOANS, *MONEY]
        stored = amounts.entries(self.profile.database, flows, query.period, with_a_party=True, tag=query.tag)
        people = loans.by_person(stored, self.parties)
        if query.person:
            parties = (entry.party or "" for entries in people.values() for entry in entries)
            meant = self.parties.meant(query.person, parties)
            people = {name: each for name, each in people.items() if any(e.party in meant for e in each)}
        totals = Totals(replace(query, find="sum" if query.find == "sum" else "balance", by=None))
        sign = {"lent": 1, "borrowed": -1}.get(query.flow or "", 0)
        sums: dict[str | None, Figure] = {}
        for name, entries in people.items():
            units = {entry.unit for entry in entries if entry.unit}
            if len(units) == 1:
                entries = [entry._replace(unit=min(units)) for entry in entries]
            figures, used = loans.balances(self._with_units(entries, "lent"))
            if not query.person and query.find != "sum":
                figures = [each for each in figures if each.value and each.value * sign >= 0]
            if figures:
                totals.groups[name] = figures
                totals.entries += used
            for each in figures:
                before = sums.get(each.unit, Figure(Decimal(0), each.unit, 0))
                sums[each.unit] = Figure(before.value + each.value, each.unit, before.count + each.count)
        totals.figures = list(sums.values())
        if query.person:
            names = [query.person, *self.parties.names(query.person)]
            totals.unread = mentions.unread_loans(self.store, names)[-MOST_UNREAD:]
        return totals


def _in_order(entries: Iterable[AmountEntry]) -> list[AmountEntry]:
    return sorted(entries, key=lambda entry: (entry.day, entry.memory_id))


def _within(entries: list[AmountEntry], period: Period | None) -> list[AmountEntry]:
    return [e for e in entries if not period or str(period.first) <= e.day <= str(period.last)]
