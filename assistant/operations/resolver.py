"""Finds the memories that a request means. Every change that is asked for in words goes through here.

A memory is surely meant if it holds the words that name it, or the matcher is sure of it, and nothing speaks
against it. Another person, place or day does, even if there is no other candidate.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from assistant.core.dates import Period, extent
from assistant.core.errors import InputError
from assistant.core.memory import Filters, Kind, Memory, Status
from assistant.core.requests import Ref
from assistant.core.text import has_han
from assistant.operations.agenda.recurring import taking_place
from assistant.operations.people.identities import Identities
from assistant.operations.people.records import Named, named_in
from assistant.profile import Profile
from assistant.search import matcher
from assistant.search.outdating import tell_other_details
from assistant.search.question import subject_of
from assistant.store import keywords
from assistant.store.agenda import scheduled_in
from assistant.understand.dates import amended, parse_period, read_dates
from assistant.understand.overlap import naming_terms, places_in
from assistant.understand.reader.relations import Reference

TOLD = (Kind.FACT, Kind.EVENT, Kind.TODO)
CANDIDATES = 8
_CLEAR_LEAD = 0.3
_IF_NAMED = 0.02
"""A memory that holds all the words is meant unless the matcher is sure that it is not."""
_FOR_ITS_WORDS = 0.25
"""How much less sure the matcher need be, as a memory comes near to holding all the words that name it."""
_STILL_MOVABLE = timedelta(days=2)
"""A missed appointment is often rebooked a day or two later."""
_FIGURE = re.compile(r"\d|^(?:mg|ml|[一两二三四五六七八九十半片粒毫克每天次改成了])$")
_MINE = re.compile(r"(?i)(?:my|our) |我的")


@dataclass(frozen=True)
class Meant:
    sure: list[Memory] = field(default_factory=list)
    """One, or several that fit equally well."""
    likely: list[Memory] = field(default_factory=list)
    """Worth asking about, the likeliest first."""


def plans(profile: Profile, ref: Ref, message: str, in_hand: Sequence[int] = ()) -> Meant:
    """Among the open to-dos and what is still to come."""
    since, zone = profile.context.now().date() - _STILL_MOVABLE, profile.context.zone

    def is_open(memory: Memory) -> bool:
        if _holds_two_plans(memory):
            return False
        is_ahead = memory.schedule and extent(memory.schedule, zone).last >= since
        return memory.kind is Kind.TODO or bool(
            is_ahead and not (memory.amounts and memory.when == str(since))
        )

    # Asked apart, so that years of past appointments cannot crowd out the coming one.
    pools = [Filters(kinds=TOLD, since=since), Filters(kinds=(Kind.TODO,))]
    return resolve(profile, ref, message, in_hand, pools, is_open)


def resolve(
    profile: Profile,
    ref: Ref,
    message: str,
    in_hand: Sequence[int] = (),
    pools: Sequence[Filters] = (Filters(kinds=TOLD),),
    fits: Callable[[Memory], bool] = lambda memory: True,
) -> Meant:
    """`in_hand` is what the conversation has just saved or quoted. `fits` says what could take the change."""
    if ref.ids:
        return Meant([profile.store.changeable(memory_id) for memory_id in ref.ids])
    evidence = _ReferenceEvidence(profile, ref, message)
    held = [m for m in profile.store.many(in_hand) if m.status is Status.ACTIVE and m.kind is not Kind.NOTE]
    names_nothing = not (evidence.terms or evidence.people)
    if names_nothing and (meant := [m for m in held if fits(m) and evidence.allows(m)]):
        return Meant(meant[:5])
    found = [m for pool in pools for m in matcher.nearest(profile, ref.words or message, pool, CANDIDATES)]
    found += scheduled_in(profile.store, evidence.days)[:CANDIDATES] if evidence.days else []
    return _judged(profile, evidence, message, list(filter(fits, dict.fromkeys([*held, *found]))), held)


def among(profile: Profile, ref: Ref, message: str, candidates: list[Memory]) -> Meant:
    """Of these alone, which may be earlier versions."""
    if ref.ids:
        return Meant([memory for memory in candidates if memory.id in ref.ids])
    return _judged(profile, _ReferenceEvidence(profile, ref, message), message, candidates, [])


def _judged(
    profile: Profile,
    evidence: "_ReferenceEvidence",
    message: str,
    candidates: list[Memory],
    held: list[Memory],
) -> Meant:
    candidates = [memory for memory in candidates if not evidence.is_elsewhere(memory)]
    chances = matcher.meant(profile, message, candidates)
    scores: dict[Memory, float] = {}
    likely: dict[Memory, float] = {}
    for at, memory in enumerate(candidates):
        is_named = evidence.names(memory)
        chance = chances[at] if chances else matcher.OFFER * is_named
        least = _IF_NAMED if is_named else matcher.ACT - _FOR_ITS_WORDS * evidence.share(memory)
        least = 0 if is_named and naming_terms(memory.text[:400]) <= evidence.said else least  # Said in full.
        if evidence.allows(memory) and chance >= least and (is_named or not evidence.is_another_kind(memory)):
            scores[memory] = chance + is_named + 0.5 * (memory in held) - 0.5 * evidence.has_an_owner(memory)
        elif chance >= matcher.OFFER and not evidence.is_anothers(memory):
            likely[memory] = chance
    best = max(scores.values(), default=0)
    sure = [memory for memory in scores if scores[memory] > best - _CLEAR_LEAD]
    return Meant(sorted(sure, key=lambda m: m.id)[:5], sorted(likely, key=likely.__getitem__, reverse=True))


def outdated(profile: Profile, ref: Ref, sentence: str, in_hand: Sequence[int] = ()) -> Meant:
    """The memories of which the sentence changes something. Spending and readings never go out of date."""
    evidence = _ReferenceEvidence(profile, ref if ref.words else Ref(sentence), sentence)
    found = [
        *profile.store.many(in_hand),
        *matcher.nearest(profile, sentence, Filters(kinds=TOLD), CANDIDATES),
    ]
    candidates = [m for m in dict.fromkeys(found) if _can_go_out_of_date(m) and not evidence.is_anothers(m)]
    chances = dict(zip(candidates, matcher.outdated(profile, sentence, candidates) or (), strict=False))
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)
    sure = [m for m in ranked if chances[m] >= (matcher.OFFER if evidence.names(m) else matcher.ACT)]
    sure = [m for m in sure if not evidence.has_an_owner(m) or m.id in in_hand or chances[m] >= matcher.ACT]
    # To the matcher one medicine is much like another, so a memory that lacks the words is only offered.
    is_named = evidence.names if ref.words else evidence.touches
    sure = [m for m in sure if not evidence.terms or is_named(m)]
    sure = [memory for memory in sure if chances[memory] > chances[sure[0]] - _CLEAR_LEAD]
    return Meant(sure, [m for m in ranked if m not in sure and chances[m] >= matcher.OFFER])


def may_be_outdated_by(profile: Profile, new: Memory) -> list[Memory]:
    """For a plain save. It goes by keywords alone, since saving does not embed."""
    if new.amounts or new.kind is Kind.TODO:
        return []
    database, evidence = profile.database, _ReferenceEvidence(profile, Ref(new.text), new.text)
    holders = keywords.holders(database, naming_terms(new.text[:400]))
    found = profile.store.many(keywords.candidates(database, holders, Filters(kinds=TOLD), CANDIDATES // 2))
    older = [m for m in found if m.id != new.id and _can_go_out_of_date(m) and not evidence.is_anothers(m)]
    older = [memory for memory in older if not tell_other_details(new, memory)]
    chances = (older and matcher.superseded(profile, new.text, older)) or ()
    least = (matcher.ACT + matcher.OFFER) / 2  # The user is only asked, but did not speak of any change.
    return [memory for memory, chance in zip(older, chances, strict=False) if chance >= least][:2]


def is_spoken_of(profile: Profile, words: str) -> bool:
    """Whether memories hold at least a third of the words."""
    terms = naming_terms(words)
    return bool(terms) and 3 * sum(map(bool, keywords.holders(profile.database, terms).values())) >= len(
        terms
    )


def may_mean(profile: Profile, message: str, memory: Memory, is_in_hand: bool) -> bool:
    """Whether a message may mean a memory that a model has picked."""
    evidence = _ReferenceEvidence(profile, Ref(message), message)
    if evidence.is_anothers(memory, among_others=True):
        return False
    if is_in_hand:
        return True
    chances = [judge(profile, message, [memory]) for judge in (matcher.meant, matcher.outdated)]
    if None in chances:
        return bool(evidence.terms & _terms_of(memory))
    return any(each[0] >= matcher.OFFER / 2 for each in chances if each)


def _holds_two_plans(memory: Memory) -> bool:
    """Changing one of them would take the other with it."""
    readings = read_dates(memory.text[:400], memory.last_said) if memory.when and not memory.until else []
    if memory.repeats:
        return len({each.schedule.repeats for each in readings if each.schedule.repeats}) > 1
    return len({each.schedule.when for each in readings if "T" in each.schedule.when}) > 1


def _can_go_out_of_date(memory: Memory) -> bool:
    is_told = memory.status is Status.ACTIVE and memory.kind in (Kind.FACT, Kind.EVENT)
    return is_told and not memory.amounts and not _holds_two_plans(memory)


def _terms_of(memory: Memory) -> set[str]:
    return naming_terms(" ".join([memory.text[:2000], *memory.about, memory.list or ""]), every=True)


class _ReferenceEvidence:
    """What the words of a reference say for and against a memory."""

    def __init__(self, profile: Profile, ref: Ref, message: str) -> None:
        self.context, self.ref, self.identities = profile.context, ref, Identities(profile.store)
        self.people = list(filter(_is_family_or_named, named_in(self.identities, ref.words)))
        self.in_message = list(filter(_is_family_or_named, named_in(self.identities, message)))
        rest = ref.words
        for mention in (named.mention for named in reversed(self.people)):
            rest = f"{rest[: mention.start]} {rest[mention.end :]}"
        self.terms, self.said = naming_terms(rest), naming_terms(message)
        self.days: Period | None = None
        with suppress(InputError):
            self.days = parse_period(ref.days, self.context.now()) if ref.days else None

    def names(self, memory: Memory) -> bool:
        """Whether the memory holds the words. With the day right, one of them will do."""
        held = self.terms & _terms_of(memory)
        if self.days and self._is_then(memory) and (held or self.people or not self.terms):
            return True
        enough = 0.74 if has_han(self.ref.words) else 1
        return len(held) >= enough * len(self.terms) and bool(held or self.people)

    def share(self, memory: Memory) -> float:
        return len(self.terms & _terms_of(memory)) / (len(self.terms) or 1)

    def touches(self, memory: Memory) -> bool:
        """Whether it holds any of the words that are neither people nor figures, if there are such."""
        words = {term for term in self.terms if not _FIGURE.search(term)}
        return not words or not words.isdisjoint(_terms_of(memory))

    def allows(self, memory: Memory) -> bool:
        # A day that is not ahead may be when it was said, as in "rang today, dentist moved".
        is_elsewhen = self.days and memory.when and self.days.first > self.context.now().date()
        is_not_mine = _MINE.match(self.ref.words) and not self.people and self.has_an_owner(memory)
        return not (self.is_anothers(memory) or is_not_mine or (is_elsewhen and not self._is_then(memory)))

    def is_anothers(self, memory: Memory, among_others: bool = False) -> bool:
        """Whether the words name somebody whom it is not about. A whole message may name others beside."""
        people = [named for named in self.people if self._owns(named)] if among_others else self.people
        return bool(people) and not any(self._is_about(memory, named) for named in people)

    def is_another_kind(self, memory: Memory) -> bool:
        """Whether it has another word before the same last word: "ecology paper" for "ethics paper"."""
        ours, theirs = subject_of(self.ref.words)[-2:], subject_of(memory.text[:400])
        if len(ours) < 2 or ours[0] not in self.terms or ours[0] in theirs or ours[1] not in theirs[1:]:
            return False
        return theirs[theirs.index(ours[1], 1) - 1] not in self.said

    def is_elsewhere(self, memory: Memory) -> bool:
        """Whether each names a place, and the memory holds no word of the one that is meant."""
        meant = naming_terms(" ".join(places_in(self.ref.words)))
        return bool(meant and places_in(memory.text[:400])) and meant.isdisjoint(_terms_of(memory))

    def has_an_owner(self, memory: Memory) -> bool:
        """Whether it opens with somebody whom the message does not name."""
        first = next(filter(_is_family_or_named, named_in(self.identities, memory.text[:60])), None)
        is_named = any(self._is_about(memory, named) for named in (*self.people, *self.in_message))
        return bool(first and first.mention.start < 4) and not is_named

    def _owns(self, named: Named) -> bool:
        """As in "Mum's flight", or in "Mum's dentist", where the mention takes in the trade."""
        return bool(re.search(r"['’]s|的", self.ref.words[named.mention.start : named.mention.end + 2]))

    def _is_about(self, memory: Memory, named: Named) -> bool:
        persons = {route.person for route in named.routes} or {self.identities.who(named.reference).person}
        if any(self.identities.who(Reference.parse(name), memory).person in persons for name in memory.about):
            return True
        return naming_terms(self.ref.words[named.mention.start : named.mention.end]) <= _terms_of(memory)

    def _is_then(self, memory: Memory) -> bool:
        if not (memory.schedule and self.days):
            return False
        is_due = next(taking_place(memory, self.days, self.context.zone), None) is not None
        # "The 15th" may be that of any month, and "8 pm" that of any day.
        return is_due or amended(memory.schedule, self.ref.days, self.context.now()) == memory.schedule


def _is_family_or_named(named: Named) -> bool:
    """A trade, as in "the dentist", names the appointment and not whose it is."""
    last = named.reference.last
    return named.mention.is_sure and (last is None or last.kin or named.mention.role is not None)
