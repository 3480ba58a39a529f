"""Changes in the user's own words: moving, skipping, cancelling, snoozing, and new values."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from assistant.agent import pending
from assistant.agent.offline.changes import Changes
from assistant.agent.turn import Turn
from assistant.core.dates import describe, starts_at
from assistant.core.dates.schedule import precision
from assistant.core.memory import Kind, Memory, Status
from assistant.core.steps import Call, Plan
from assistant.operations.agenda import recurring
from assistant.operations.agenda.scheduling import alarms
from assistant.operations.memories import saving
from assistant.operations.memories.change_words import Change, holds, naming_words, plans_meant, tickets_meant
from assistant.operations.memories.rewording import at_a_new_venue, outdated_by, recoded, revalued
from assistant.operations.memories.tools import NO_DATE, add_memory, forget_memory, update_memory
from assistant.understand import templates
from assistant.understand.dates import amended, read_dates, read_duration, read_notice, redated
from assistant.understand.intents import ASKING, Intent, Request
from assistant.understand.overlap import says
from assistant.understand.reader.claims import claims_in
from assistant.understand.reader.relations import has_one_value
from assistant.understand.sentence import Sentence
from assistant.understand.templates import Found

_NEARBY = timedelta(days=7)
Making = Callable[[Memory], Call | None]
"""The call that makes the change to this memory, or None if it cannot take it."""


def handle(turn: Turn, request: Request) -> Plan | None:
    text = request.said
    if len(text) > templates.LONGEST_TEXT:
        return None
    if everything := templates.match("changes.everything_about", text):
        return _forgetting(turn, everything["name"])
    if request.intent in ASKING | {Intent.forget} and not templates.says("changes.order", text):
        return None
    reader = _Reader(turn, request)
    if plan := reader.silence() or reader.snooze() or reader.notice():
        return plan
    if templates.find("changes.unsure", text):
        return None
    if not request.ids and any(has_one_value(claim.relation) for claim in claims_in(request.text)):
        return reader.new_value()  # "Ivo moved to Derby" moves no plan.
    kinds = (reader.end, reader.move, reader.call_off, reader.new_venue, reader.new_value, reader.in_doubt)
    return next(filter(None, (kind() for kind in kinds)), None)


def _without(name: str, text: str) -> str:
    for found in reversed(templates.find_all(f"changes.{name}", text)):
        text = text[: found.start] + text[found.end :]
    return text


def _forgetting(turn: Turn, name: str) -> Plan:
    found = saving.mentioning(turn.profile, name)
    if not found:
        return turn.say("planner.nothing")
    turn.also_seen += found
    return turn.outcome(
        (yield from forget_memory.step(turn.say("planner.forgets"), ids=[m.id for m in found]))
    )


class _Reader:
    """Each public method gives the plan for one kind of change, or None if that is not clearly meant."""

    def __init__(self, turn: Turn, request: Request) -> None:
        self.turn, self.request, self.text = turn, request, request.said
        self.possible: list[Memory] = []

    def silence(self) -> Plan | None:
        def making(memory: Memory) -> Call:
            return self._update(memory, end="now") if memory.repeats else self._update(memory, status="done")

        return self._to_plan(self._told("silence"), making, rang=True)

    def snooze(self) -> Plan | None:
        if not (change := self._told("snooze")):
            return None
        length, until = read_duration(self.text), change.days_said(is_before_the_cue=False)
        if length:
            until = self.text[length.start : length.end]
            change = self._told("snooze", self.text.replace(until, " ")) or change
        elif readings := read_dates(self.text, self.turn.now):
            until = self.text[readings[0].start : readings[-1].end]
        return self._to_plan(
            change, lambda m: self._update(m, snooze=until or "1 hour"), moves=True, rang=True
        )

    def notice(self) -> Plan | None:
        """A reminder some time before a plan or, with an errand, a to-do for then."""
        if not (templates.find("changes.remind", self.text) and (notice := read_notice(self.text))):
            return None
        words = self.text[notice.start : notice.end]
        change = self._told("remind", f"{self.text[: notice.start]} {self.text[notice.end :]}")
        if change is None or read_dates(change.text, self.turn.now):  # It tells of a new plan.
            return None
        before, after = change.text[: change.cue.start], change.after.strip(" ,，")
        errand = templates.match("changes.errand", after) or {}
        what, task = (
            (before, after) if naming_words(before) else (errand.get("what", after), errand.get("task"))
        )

        def making(memory: Memory) -> Call | None:
            if not (occurrence := recurring.coming(memory, self.turn.now)):
                return None
            if not (task and naming_words(task)):
                return self._update(memory, remind=words)
            due = starts_at(occurrence, self.turn.context.zone) - timedelta(minutes=notice.minutes)
            is_timed = precision(occurrence) == "time" and notice.minutes < 24 * 60
            when = due.isoformat() if is_timed else str(due.date())
            fact = self.turn.say("planner.errand", task=task.rstrip(".。"), what=what.strip())
            return add_memory.call(self._thought(memory), fact=fact, kind="todo", date=when, remind="none")

        return self._to_plan(Change(what, Found(0, 0, "", {}, {}), self.turn.now), making)

    def end(self) -> Plan | None:
        change = self._told("ends")
        if not (change and (last := change.days_said(is_before_the_cue=False))):
            return None
        return self._to_plan(change, lambda m: self._update(m, end=last) if m.repeats else None, moves=True)

    def move(self) -> Plan | None:
        cannot = self._told("cannot")
        if cannot and (offered := templates.find("changes.clause_break", cannot.after)):
            # "Sam can't do tomorrow, Friday instead": the first date is the old one.
            at = cannot.cue.end + offered.end
            if read_dates(self.text[at:], self.turn.now) and not templates.find("changes.shelved", self.text):
                instead = Change(self.text[at:], Found(0, 0, "", {}, {}), self.turn.now)
                old = replace(cannot, text=self.text[:at])
                return self._to_plan(old, lambda memory: self._moving(instead, memory))
        change = self._told("moved")
        if change is None and self.request.intent is Intent.correction:
            change = Change(self.request.text, Found(0, 0, "", {}, {}), self.turn.now)
        is_off = self._told("called_off") or self._told("given_up")
        if change is None or (is_off and not read_dates(_without("now", change.after), self.turn.now)):
            return None
        making = partial(self._moving, change)
        plan = self._to_plan(change, making, moves=True)
        return plan or self._choose(tickets_meant(self.turn.profile, change), making)

    def _moving(self, change: Change, memory: Memory) -> Call | None:
        now = self.turn.now
        # "Now" marks the change here, and is not its date.
        words, whole = (_without("now", text) for text in (change.text[change.cue.start :], change.text))
        if not memory.schedule:
            readings = read_dates(words, now) if memory.kind is Kind.TODO else []
            return (
                self._update(memory, date=words[readings[-1].start : readings[-1].end]) if readings else None
            )
        if "YEARLY" in (memory.repeats or "") and self.request.intent is not Intent.correction:
            return None
        if not (is_after := amended(memory.schedule, words, now)):  # "Thursdays at 6 instead"
            words = whole
        if not (new := is_after or amended(memory.schedule, words, now)):
            return None
        is_one_day = not memory.until and new.until and new.when == memory.when and precision(new) == "day"
        if is_one_day and new.until and (says("deadline", memory.text) or "extend" not in self.text.lower()):
            words = new.until  # "The shift on the 20th to the 23rd" is no span.
        if memory.repeats and not templates.find("changes.for_good", self.text):
            which = change.days_said(is_before_the_cue=True) if is_after else None
            once = templates.find("changes.once", self.text)
            if (once and not new.repeats) or (once and once.start < change.cue.start) or not new.repeats:
                return self._update(memory, skip=which or recurring.NEXT, date=words)
        return self._update(
            memory,
            date=words,
            text=self._with_news(change, memory, describe(new, self.turn.lang, self.turn.context.zone)),
        )

    def _with_news(self, change: Change, memory: Memory, when: str) -> str | None:
        """The new text, if more than the date has changed."""
        if change.cue.text.lower() == "instead":  # "We're flying to Harris instead"
            held = Sentence(memory.text)
            return None if all(holds(held, word) for word in change.words(0, change.cue.start)) else self.text
        if change.cue.start and change.news(memory) and (readings := read_dates(change.after, self.turn.now)):
            rest = change.after[readings[-1].end :].strip(" ,，.。了")
            if naming_words(rest) and templates.find("changes.detail", rest):
                return f"{redated(memory.text, when) or memory.text}, {rest}"
        text = recoded(memory.text, self.text)
        return None if text == memory.text else redated(text, when) or text

    def call_off(self) -> Plan | None:
        skip, given_up = self._told("skip"), self._told("given_up")
        change = skip or given_up or self._told("called_off") or self._told("shelved")
        if change is None:
            return None
        is_shelved = change == self._told("shelved")  # "下周再说" names no day of the plan.
        if is_shelved and (words := change.days_said(is_before_the_cue=False)) and change.cue.text == "再说":
            change = self._told("shelved", self.text.replace(words + "再说", "再说")) or change
        days = change.days_said(is_before_the_cue=False)
        if skip and not days and (length := read_duration(self.text)):  # A pause.
            days = f"{self.turn.now.date()}/{length.after(self.turn.now).date() - timedelta(1)}"
            change = self._told("skip", self.text[: length.start]) or change
        is_for_good = given_up or templates.find("changes.for_good", self.text)

        def making(memory: Memory) -> Call | None:
            if memory.repeats and (
                skip or (not is_for_good and (days or templates.find("changes.once", self.text)))
            ):
                return self._update(memory, skip=days or recurring.NEXT)
            is_only_a_no = change.cue.text.lower() == "no" and not days
            if is_only_a_no or (given_up and not memory.repeats and not self._told("called_off")):
                return None
            fact = self.text if change.words() else self.turn.say("planner.called_off", text=memory.text)
            return add_memory.call(self._thought(memory), fact=fact, date=NO_DATE, replaces=memory.id)

        return self._to_plan(change, making, moves=bool(is_for_good))

    def new_venue(self) -> Plan | None:
        change = self._told("new_venue")
        if change is None or read_dates(place := change.cue.slots["place"], self.turn.now):
            return None
        named = Change(
            self.text[: change.cue.start], Found(change.cue.start, change.cue.start, "", {}, {}), change.now
        )

        def making(memory: Memory) -> Call | None:
            return (
                self._update(memory, text=at_a_new_venue(memory, place))
                if memory.kind is Kind.EVENT
                else None
            )

        return self._to_plan(named, making) if naming_words(place) and named.words() else None

    def new_value(self) -> Plan | None:
        change = self._told("revalued")
        if templates.says("changes.whereabouts", self.text):
            change = change or self._told("elsewhere")
        if change is None or self.request.intent is Intent.todo or self.turn.mode == "model":
            return None  # A model words the new fact better.
        draft = replace(self.turn.profile.store.draft(self.request.text), id=2**63 - 1)
        stated = {claim.relation for claim in draft.claims if has_one_value(claim.relation)}
        olds = outdated_by(self.turn.profile, change, draft)
        if any(claim.relation in stated for old in olds for claim in old.claims):
            return None  # Saving it retires just that claim.
        olds = [old for old in olds if not (old.when and draft.when and not old.repeats)]
        return self._choose(olds, lambda old: self._update(old, text=revalued(old, change)))

    def in_doubt(self) -> Plan | None:
        if self.turn.mode == "model" or self.request.intent in ASKING:
            return None
        self.possible = self.possible or self._planned_nearby()
        if not self.possible:
            return None
        return Changes(self.turn).save(self.request, may_update=self.possible[-1])

    def _planned_nearby(self) -> list[Memory]:
        """The one plan of that name within days of the date, which a message with no cue may have moved."""
        readings = read_dates(self.text, self.turn.now) if self.request.intent is Intent.statement else []
        if (
            len(readings) != 1
            or (new := readings[0].schedule).repeats
            or new.when < str(self.turn.now.date())
        ):
            return []
        change = Change(self.text, Found(len(self.text), len(self.text), "", {}, {}), self.turn.now)
        words = change.words()
        unnamed = replace(change, text=self.text[: readings[0].start] + " " + self.text[readings[0].end :])
        plans = plans_meant(self.turn.profile, unnamed, False).clear if words else []
        zone = self.turn.context.zone
        return [
            plan
            for plan in plans
            if plan.schedule
            and not (plan.repeats or plans[1:] or plan.when == new.when)
            and abs(starts_at(plan.schedule, zone) - starts_at(new, zone)) <= _NEARBY
        ]

    def _told(self, name: str, text: str | None = None) -> Change | None:
        return Change.told(name, text or self.text, self.turn.now)

    def _to_plan(
        self, change: Change | None, making: Making, moves: bool = False, rang: bool = False
    ) -> Plan | None:
        if change is None:
            return None
        turn, store = self.turn, self.turn.profile.store
        if self.request.ids:
            return self._choose(store.many(self.request.ids), making)
        if not change.words():
            spoken_of = store.many(turn.saved[-1:] or turn.previous.saved[-1:] or turn.previous.cited)
            plans = [m for m in spoken_of if m.status is Status.ACTIVE and (m.when or m.kind is Kind.TODO)]
            if rang and not plans:
                plans = store.many(
                    a.occurrence.id for a in alarms(turn.profile, turn.now - timedelta(1), turn.now)[-1:]
                )
            if plans and (len(plans) == 1 or not change.period(moves)):
                return self._choose(plans, making)
        meant = plans_meant(turn.profile, change, moves)
        self.possible += [memory for memory in meant.possible if making(memory)]
        return self._choose(meant.clear, making)

    def _choose(self, candidates: list[Memory], making: Making) -> Plan | None:
        calls = {memory: [call] for memory in dict.fromkeys(candidates) if (call := making(memory))}
        return pending.choose(self.turn, calls) if calls else None

    def _update(self, memory: Memory, **values: str | None) -> Call:
        return update_memory.call(self._thought(memory), id=memory.id, **values)

    def _thought(self, memory: Memory) -> str:
        return self.turn.say("planner.changes", id=memory.id)
