"""Enters a statement's payments in the record, so that each counts once however often it is told."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import count, islice
from pathlib import PurePosixPath

from assistant.core.catalogue import Phrase, say
from assistant.core.context import Context
from assistant.core.dates.schedule import written_time
from assistant.core.memory import PARTS, Kind, Memory, Status, checked_tags
from assistant.core.structure import Amount, Flow
from assistant.core.text import has_han, shortened, well_formed
from assistant.files.transfer.entries import Entry, digest
from assistant.files.transfer.reading import Options
from assistant.files.transfer.report import Outcome, Report
from assistant.files.transfer.statements import twins
from assistant.files.transfer.statements.payments import LEFT_OUT, Payment, Statement
from assistant.files.transfer.statements.words import plain
from assistant.store.memories import Store
from assistant.store.sources.imports import Imports
from assistant.store.sources.payments import EARLIER, TOLD, Held, Nearby, Overlap, RowMark, digits, is_edited
from assistant.understand.reader.quantities import words_table

_BATCH = 500
_FLOWS: dict[str, Flow] = {"earned": "earned", "lent": "lent", "borrowed": "borrowed"}
_LAST_DIGITS = re.compile(r" …(.+)$")
_NOT_OF_A_NAME = re.compile(
    r"(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|copy|副本)[a-z]*|[\W\d_年月日]"
)


class Bookkeeper:
    def __init__(
        self, statement: Statement, store: Store, context: Context, options: Options, report: Report
    ) -> None:
        self._statement, self._store, self._context = statement, store, context
        self._options, self._report = options, report
        self._imports, self._now = Imports(store), context.now()
        summary = statement.summary
        self._name = (
            options.account or summary.layout or PurePosixPath(summary.file.partition("#")[0]).stem[:80]
        )
        self._same_accounts: list[str] = []
        self._cached = lru_cache(maxsize=_BATCH)(store.get)
        """A memory as it was lately: enough to compare, but not to change."""

    def batches(self, change: Callable[[], int]) -> Iterator[Iterator[Outcome]]:
        """Each is to be gone through in one transaction. `change` gives the import's change."""
        summary, self._change = self._statement.summary, change
        self._report.statements.append(summary)
        for (reason, _), (rows, _) in summary.left_out.items():
            self._report.reasons[reason] += rows
        if summary.first > summary.last:
            return
        marks = map(_mark, self._counted())
        with closing(Held(self._store.database, marks, summary.first, summary.last)) as self._held:
            self._choose_account()
            payments = self._counted()
            while batch := list(islice(payments, _BATCH)):
                yield map(self._enter, batch)
            yield self._drop_lapsed()

    def _counted(self) -> Iterator[Payment]:
        return (payment for payment in self._statement.payments if payment.nature not in LEFT_OUT)

    @cached_property
    def _accounts(self) -> Counter[str]:
        return Counter(payment.account for payment in self._counted())

    def _choose_account(self) -> None:
        """Few files name their account, but two exports of one agree about the days that both cover."""
        overlaps = [each for each in self._held.overlaps() if each.shared]
        self._same_accounts = [each.account for each in overlaps if self._is_the_same(each)]
        others = {
            _LAST_DIGITS.sub("", each.account) for each in overlaps if each.account not in self._same_accounts
        }
        if self._same_accounts and not self._options.account:
            self._name = _LAST_DIGITS.sub("", self._same_accounts[0])
        elif self._name in others and not any(self._accounts):
            self._name = next(name for n in count(2) if (name := f"{self._name} {n}") not in others)
        self._held.choose(self._same_accounts)

    def _is_the_same(self, overlap: Overlap) -> bool:
        name, number = _LAST_DIGITS.sub("", overlap.account), _LAST_DIGITS.search(overlap.account)
        if number and any(self._accounts):
            return number[1] in self._accounts
        if self._options.account:
            return plain(name) == plain(self._name)
        if overlap.shared > 1:
            return overlap.shared > overlap.missing
        is_namesake = _NOT_OF_A_NAME.sub("", plain(name)) == _NOT_OF_A_NAME.sub("", plain(self._name))
        is_a_ledger = next(self._counted()).route == "ledger"
        return (
            is_namesake and overlap.identical > 0 and (is_a_ledger or not (overlap.missing or overlap.extra))
        )

    def _enter(self, payment: Payment) -> Outcome:
        memory, mark = self._memory(payment), _mark(payment)
        if not self._held.routes:
            self._save(memory)
            return "added"
        if known := self._held.claim_copy(mark):
            if not self._imports.taken_back(known):
                return "known"
            memory = replace(memory, id=known, uid=self._store.get(known).uid)
        elif earlier := self._earlier(payment, mark):
            return self._correct(earlier, memory)
        if not self._link(payment, mark, memory):
            self._save(memory)
            return "added"
        return "linked"

    def _earlier(self, payment: Payment, mark: RowMark) -> Memory | None:
        """The row as an earlier release imported it."""
        if EARLIER not in self._held.routes:
            return None
        found = self._held.claim_earlier(mark)
        for undated in () if found else self._held.near(mark.value.lstrip("-"), EARLIER, None):
            if twins.shares_a_word(payment.what, self._cached(undated.memory_id).text):
                self._held.take(undated.place)
                found = undated.memory_id
                break
        return self._store.get(found) if found and not self._imports.taken_back(found) else None

    def _correct(self, old: Memory, new: Memory) -> Outcome:
        counted = [([(a.value, a.flow) for a in each.amounts], (each.when or "")[:10]) for each in (old, new)]
        if counted[0] == counted[1] or is_edited(self._store.database, old.id):
            self._save(replace(old, ref=new.ref, source=new.source))
            return "known"
        self._report.name("updated", self._save(replace(new, id=old.id, uid=old.uid, private=old.private)))
        return "updated"

    def _link(self, payment: Payment, mark: RowMark, memory: Memory) -> bool:
        doubted = None
        for near in sorted(self._candidates(payment, mark)):
            other = self._cached(near.memory_id)
            if other.status is Status.FORGOTTEN or not _agree(payment, other):
                continue
            if not twins.are_one(payment, self._statement.wallet, other, near.route):
                doubted = doubted or (other if near.route == TOLD else None)
            elif self._join(memory, self._store.get(other.id), mark, near.route):
                self._held.take(near.place)
                return True
        if mark.route == "transfer" and self._pair(payment, memory):
            return True
        if doubted:
            told = {"id": doubted.id, "text": shortened(doubted.text, 60)}
            caveat = Phrase("statements.may_be_told", what=payment.what, **told)
            self._report.qualify(Entry("line", payment.line), caveat)
        return False

    def _candidates(self, payment: Payment, mark: RowMark) -> Iterator[Nearby]:
        for route in self._held.routes:
            if twins.may_repeat(mark.route, route):
                found = self._held.near(mark.value, route, payment.day, *twins.days_apart(payment, route))
                is_pending = "pending" in (route, mark.route)
                yield from (near for near in found if is_pending or near.account not in self._same_accounts)

    def _pair(self, payment: Payment, memory: Memory) -> bool:
        """Sets aside both halves of a move between two accounts."""
        for near in self._held.near(digits(-payment.value), "transfer", payment.day, 3, 3):
            other = self._store.get(near.memory_id)
            is_free = other.status is Status.ACTIVE and not other.replaces
            if near.account not in self._same_accounts and is_free and _agree(payment, other):
                self._held.take(near.place)
                stored = self._save(replace(memory, status=Status.REPLACED))
                other = self._save(replace(other, status=Status.REPLACED, replaces=stored.uid))
                self._report.name("moved", stored, other)
                return True
        return False

    def _join(self, memory: Memory, other: Memory, mark: RowMark, route: str) -> bool:
        """The better words stand: those told, then a wallet's, then a bank's, then a pending row's."""
        store = self._store
        if not twins.has_room(store, other, mark):
            return False
        is_better = route == "pending" or (mark.route == "wallet" and route in ("account", "transfer"))
        pair = [other, self._save(memory)]
        if is_better and other.status is Status.ACTIVE and not is_edited(store.database, other.id):
            pair.reverse()
        self._report.name("linked", twins.link(store, pair[0], pair[1], self._change()), pair[0])
        return True

    def _drop_lapsed(self) -> Iterator[Outcome]:
        for memory in self._store.many(self._held.lapsed()):
            if memory.status is Status.ACTIVE and not is_edited(self._store.database, memory.id):
                self._report.name("removed", self._save(replace(memory, status=Status.FORGOTTEN)))
                yield "removed"

    def _save(self, memory: Memory) -> Memory:
        return (self._store.update if memory.id else self._store.insert)(memory, self._change())

    def _memory(self, payment: Payment) -> Memory:
        zone, what = self._context.zone, well_formed(payment.what)
        lang = "zh" if has_han(what + payment.category) else self._context.lang
        moment = datetime.combine(payment.day, payment.clock or datetime.min.time(), zone)
        flow = _FLOWS.get(payment.nature, "spent")
        value = -payment.value if flow == "spent" else abs(payment.value)
        topic = (
            say(lang, "statements.fees") if payment.nature == "fee" else (payment.category or what).lower()
        )
        sign = words_table()["currencies"].get(payment.unit, {}).get("sign")
        figure = f"{abs(value):,.2f}" if value == round(value, 2) else f"{abs(value):,}"
        shown = f"{sign}{figure}" if sign else f"{figure} {payment.unit or ''}".strip()
        line = say(lang, f"statements.row_{payment.nature}", what=what, amount=shown).strip(" :：")
        party = (payment.party or None) if flow in ("lent", "borrowed") else None
        return Memory(
            text="\n".join(filter(None, [line, well_formed(payment.note)])),
            kind=Kind.EVENT,
            tags=checked_tags([*self._options.tags, *payment.tags]),
            said_at=min(moment, self._now).isoformat(),
            when=written_time(moment) if payment.clock else str(payment.day),
            zone=zone.key,
            source=f"{self._name} …{payment.account}" if payment.account else self._name,
            ref=str(_mark(payment)),
            amounts=(Amount(value, payment.unit, topic or None, party, flow),),
            given=PARTS,
        )


def _mark(payment: Payment) -> RowMark:
    route = "transfer" if payment.is_transfer and payment.route == "account" else payment.route
    words = digest(plain(payment.what), payment.clock and f"{payment.clock:%H%M}", payment.nature == "fee")
    return RowMark(route, str(payment.day), digits(payment.value), words[:10])


def _agree(payment: Payment, memory: Memory) -> bool:
    """Whether the memory still has the sum, in a currency that may be the payment's."""
    return any(
        abs(amount.value) == abs(payment.value)
        and (amount.unit == payment.unit or None in (amount.unit, payment.unit))
        for amount in memory.amounts
    )
