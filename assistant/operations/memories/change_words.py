"""Reads a message that tells of a change, and finds the plans that it may mean."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from difflib import SequenceMatcher
from functools import cached_property

from assistant.core.dates import Period, extent
from assistant.core.memory import Filters, Kind, Memory
from assistant.core.text import has_han
from assistant.profile import Profile
from assistant.search.recall import is_due_in, worded_like
from assistant.search.updates import holds_two_plans
from assistant.store.agenda import scheduled_in
from assistant.understand import templates
from assistant.understand.dates import read_dates, read_period, redated
from assistant.understand.notation import plain
from assistant.understand.sentence import Sentence, are_rivals, is_somebody, weight
from assistant.understand.templates import Found
from assistant.understand.vocabulary import Word

CUES = (
    *("silence", "snooze", "skip", "ends", "moved", "cannot", "shelved"),
    *("given_up", "called_off", "revalued", "remind"),
)
"""Entries of `data/language/changes.toml`."""
_HELD = 0.6
_STILL_MOVABLE = timedelta(days=2)
"""A missed appointment is often rebooked a day or two later."""


@dataclass(frozen=True)
class Change:
    text: str
    cue: Found
    now: datetime

    @classmethod
    def told(cls, name: str, text: str, now: datetime) -> "Change | None":
        cue = templates.find(f"changes.{name}", text)
        return cls(text, cue, now) if cue else None

    @property
    def after(self) -> str:
        return self.text[self.cue.end :]

    @cached_property
    def _bare(self) -> str:
        """The text with its cues and dates blanked out, each character in its place."""
        readings = filter(None, [*read_dates(self.text, self.now), read_period(self.text, self.now)])
        blank = {at for reading in readings for at in range(reading.start, reading.end)}
        # A day and its time may have the plan's name between them.
        between = SequenceMatcher(None, self.text, redated(self.text, "~") or "").get_matching_blocks()
        blank -= {at for block in between for at in range(block.a, block.a + block.size)}
        for name in CUES:
            cues = templates.find_all(f"changes.{name}", self.text)
            blank |= {at for cue in cues for at in range(cue.start, cue.end)}
        return "".join("~" if at in blank else character for at, character in enumerate(self.text))

    def words(self, start: int = 0, end: int | None = None) -> list[Word]:
        """Those in a stretch of the text that could name something."""
        return naming_words(self._bare[start:end])

    @cached_property
    def _clause(self) -> tuple[int, int]:
        breaks = templates.find_all("changes.clause_break", self.text)
        start = max((found.end for found in breaks if found.end <= self.cue.start), default=0)
        return start, min((f.start for f in breaks if f.start >= self.cue.end), default=len(self.text))

    def news(self, memory: Memory) -> list[Word]:
        """What its clause says after the cue that the memory does not."""
        held = Sentence(memory.text[: templates.LONGEST_TEXT])
        said = self.words(self.cue.end, self._clause[1])
        return [word for word in said if not holds(held, word) and not any(map(str.isdigit, word.text))]

    def subject(self, is_before_the_cue: bool) -> tuple[list[Word], Word | None]:
        """The words that name what changes, and the chief among them: "lunch" in "team lunch with Tom"."""
        start, end = self._clause
        before = [(start, self.cue.start)] if is_before_the_cue else []
        has_an_object = not templates.is_word("changes.towards", self.cue.text.split(" ")[-1])
        if (
            before
            and has_an_object
            and plain(self.after).startswith((" the ", " my ", " our ", " her ", " his "))
        ):
            before.insert(0, (self.cue.end, end))  # "The doctor upped the dose" is about the dose.
        for first, last in (*before, (start, end), (0, start), (0, len(self.text))):
            if named := self.words(first, last):
                details = templates.find_all("changes.detail", self._bare[first:last])
                heads = (self.words(first, first + found.start) for found in details)
                leading = next(filter(None, heads), named)
                return named, ([word for word in leading if not is_somebody(word)] or leading)[-1]
        return [], None

    def period(self, is_before_the_cue: bool) -> Period | None:
        """The days that it names for the plan as it stands."""
        words = self.days_said(is_before_the_cue)
        reading = read_period(words, self.now) if words else None
        return reading.period if reading else None

    def days_said(self, is_before_the_cue: bool) -> str | None:
        """The words alone, since the tense of "was cancelled" says nothing of which Friday is meant."""
        text = self.text[: self.cue.start] if is_before_the_cue else self.text
        reading = read_period(text, self.now)
        return text[reading.start : reading.end] if reading else None


def naming_words(text: str) -> list[Word]:
    words = []
    for word in Sentence(text).words:
        if word.role != "content" or word.text[0].isdigit() or templates.is_word("changes.vague", word.text):
            continue
        if has_han(word.text) and len(word.text) > 2 and templates.is_word("changes.vague", word.text[-1]):
            word = replace(word, text=word.text[:-1])  # 游泳课 is the same plan as 游泳.
        words.append(word)
    return words


def holds(sentence: Sentence, word: Word) -> bool:
    """A clipped word ("eve") is held by its whole. Chinese has no spaces, so there the last word counts."""
    if has_han(word.text[-2:-1]) and word.text[-2:] in sentence.text:
        return True
    is_clipped = len(word.text) > 2 and not word.senses and not word.is_name
    return sentence.covers(word) >= _HELD or (is_clipped and f" {word.text}" in f" {sentence.text}")


@dataclass(frozen=True)
class Meant:
    clear: list[Memory]
    """One, or several that fit equally well."""
    possible: list[Memory]


def plans_meant(profile: Profile, change: Change, has_new_date: bool) -> Meant:
    """Whatever follows the cue of a move is the new date, and so does not say which plan is meant."""
    subject, chief = change.subject(has_new_date)
    everything, period = change.words(), change.period(has_new_date)
    scores: dict[Memory, tuple[float, bool]] = {}
    possible = []
    for memory in _open_plans(profile, everything, period):
        held = Sentence(memory.text[: templates.LONGEST_TEXT])
        score = sum(weight(word) * max(held.covers(word), _HELD) for word in everything if holds(held, word))
        is_then = bool(period and is_due_in(memory, period))
        if (everything and not score) or _is_another(change, subject, held) or holds_two_plans(memory):
            continue
        # What is done "instead" has only its place or its company in common with the old plan.
        chiefs = subject[-1:] if plain(change.cue.text) == "instead" else []
        is_named = any(holds(held, word) for word in filter(None, [chief, *chiefs]))
        # A day before the cue may be when it was said, as in "rang today, dentist moved".
        is_elsewhen = period and not is_then and memory.when and period.first > change.now.date()
        if (is_named and not (is_elsewhen and not memory.repeats)) or (is_then and _is_only(subject, held)):
            scores[memory] = (round(score + is_then, 1), not held.owner)
        elif score >= 1:
            possible.append(memory)
    best = max(scores.values(), default=None)
    return Meant([memory for memory in scores if scores[memory] == best], possible)


def tickets_meant(profile: Profile, change: Change) -> list[Memory]:
    """The coming journeys, for a change of ticket that names none."""
    if not templates.find("changes.reticketed", change.text):
        return []
    today = change.now.date()
    coming = scheduled_in(profile.store, Period(today, date.max))
    return [m for m in coming if not m.repeats and templates.find("changes.ticket", m.text)][:5]


def _is_only(subject: list[Word], held: Sentence) -> bool:
    """With the day right, one word will do: "the boiler engineer can't do the 5th"."""
    return not subject or any(holds(held, word) and not is_somebody(word) for word in subject[:1])


def _is_another(change: Change, subject: list[Word], held: Sentence) -> bool:
    """Whether each names a person, or one of a kind, that the other does not."""
    said = Sentence(change.text)
    ours = [word for word in subject if not holds(held, word)]
    theirs = [word for word in naming_words(held.text) if not holds(said, word)]

    def is_company(word: Word, text: str) -> bool:
        # The doctor who changes a dose is not whose dose it is.
        return (is_somebody(word) and "professional" not in word.implies) or f"with {word.text}" in plain(
            text
        )

    if any(is_company(w, change.text) for w in ours) and any(is_company(w, held.text) for w in theirs):
        return True
    return any(are_rivals(one, other) for one in ours for other in theirs)


def _open_plans(profile: Profile, words: list[Word], period: Period | None) -> list[Memory]:
    since, zone = profile.context.now().date() - _STILL_MOVABLE, profile.context.zone
    kinds = (Kind.FACT, Kind.EVENT, Kind.TODO)
    if words:  # Asked apart, so that years of past appointments cannot crowd out the coming one.
        found = worded_like(profile, words, Filters(kinds=kinds, since=since))
        found += worded_like(profile, words, Filters(kinds=(Kind.TODO,)))
    else:
        within = period and Filters(kinds=kinds, since=period.first, until=period.last)
        found = list(profile.store.newest(within, 50)) if within else []
    plans = [
        memory
        for memory in sorted(set(found), key=lambda memory: memory.id)
        if memory.kind is Kind.TODO or (memory.schedule and extent(memory.schedule, zone).last >= since)
    ]
    today = since + _STILL_MOVABLE
    coming = [
        m for m in plans if m.kind is Kind.TODO or not m.schedule or extent(m.schedule, zone).last >= today
    ]
    return [memory for memory in coming or plans if not any(a.flow != "measured" for a in memory.amounts)]
