"""Decides what answers a question: one memory, a whole set, the closest, or nothing."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, Self

from assistant.core.catalogue import Phrase
from assistant.core.dates import Period
from assistant.core.memory import OWN_KINDS, Filters, Kind, Memory, Status
from assistant.core.text import folded, has_han
from assistant.search import listing
from assistant.search.matcher import ACT, ANSWER, CLOSEST, OFFER, chance, nearest
from assistant.search.outdating import LIKELY, age, can_be_left_out, can_change, updates
from assistant.search.query import with_akin_words
from assistant.search.question import AskedQuestion, subject_of
from assistant.search.ranking import search
from assistant.search.second_pass import DEPTH, PASSAGE, QUESTION_DEPTH, passage, read
from assistant.store import keywords, lookups
from assistant.store.history import chain
from assistant.understand.encoder import labels_of
from assistant.understand.terms import speakers, terms

if TYPE_CHECKING:
    from assistant.profile import Profile

NEAREST, ANSWERS, SET = 5, 10, 20
"""How many make a page, unless the caller says."""
AS_GOOD = 0.15
"""An answer whose chance is this near the best one's is given beside it."""
ALIKE = 0.5
"""The cosine from which a first hit in the other language is offered. The matcher underrates those."""
SEVERAL = 3
"""With this many answers there may be any number, so all are sought."""
FOR_A_SET, MOST_JUDGED, MOST_READ = 24, 80, 2000
PLAIN = 0.95
"""From this chance of being a plain fact, a sentence is taken to tell of no change."""
IF_IT_HOLDS_ALL = 0.06
"""The least chance for a memory that holds every word of the question."""
MOST_HELD = 0.6
"""Without the model, the closest memory holds at least this share of the question's words."""

Chances = dict[Memory, float]
TimeLabel = Literal["earlier", "since"]


@dataclass(frozen=True)
class Recall:
    verdict: Literal["answer", "closest", "nothing"]
    offered: list[Memory]
    """What to quote: a page of the answers, or the closest, or none."""
    ranked: list[Memory]
    """The search's best, in its order, for a model to judge."""
    is_a_set: bool = False
    """Then the answers are in date order, and otherwise what is true now comes first."""
    confirms: bool = False
    """The first answer says yes to the question."""
    before: int = 0
    after: int = 0
    """How many answers are on other pages."""
    time_labels: Mapping[int, TimeLabel] = field(default_factory=dict)
    """By id: which are outdated, and which only tell of a change to another part of an answer."""

    @property
    def total(self) -> int:
        return self.before + len(self.offered) + self.after

    def page(self, limit: int | None, offset: int) -> Self:
        """Of a result that holds all its answers. What is only near to an answer follows the last."""
        page = self.offered[offset:][: limit or (SET if self.is_a_set else ANSWERS)]
        before = min(offset, self.total)
        earlier = {*self.offered[:offset]}
        ranked = [memory for memory in self.ranked if memory not in earlier][offset - before :]
        return replace(
            self, offered=page, ranked=ranked, before=before, after=self.total - before - len(page)
        )


def recall(
    profile: "Profile", asked: AskedQuestion, filters: Filters, limit: int | None = None, offset: int = 0
) -> Recall:
    """With no question, it lists what passes the filters."""
    if not asked.text.strip():
        return _listing(profile, listing.listed(profile.store, filters), limit or SET, offset, is_a_set=True)
    if not asked.subject and asked.period:
        listed = _of_the_days(profile, asked, asked.period, filters)
        return Recall("answer" if listed else "nothing", listed, [], is_a_set=True).page(limit, offset)
    if not asked.subject and asked.is_about_the_telling and not listing.days_of(filters):
        ids = lookups.pinned_then_newest(profile.database, replace(filters, kinds=filters.kinds or OWN_KINDS))
        return _listing(profile, ids, limit or ANSWERS, offset, is_a_set=False)
    return _whole(profile, asked, filters, offset + (limit or NEAREST)).page(limit, offset)


def _listing(profile: "Profile", ids: list[int], limit: int, offset: int, is_a_set: bool) -> Recall:
    """Only the page is read, however many there are."""
    page, before = profile.store.many(ids[offset:][:limit]), min(offset, len(ids))
    after = len(ids) - before - len(page)
    return Recall("answer" if ids else "nothing", page, [], is_a_set, before=before, after=after)


def _of_the_days(profile: "Profile", asked: AskedQuestion, period: Period, filters: Filters) -> list[Memory]:
    """The answer to a question about a time alone: what the user told or, failing that, their messages."""
    store, day_of = profile.store, listing.day_said if asked.is_about_the_telling else listing.day_of

    def within(*kinds: Kind) -> list[Memory]:
        return store.many(listing.listed(store, listing.narrowed(replace(filters, kinds=kinds), period)))

    days = [(memory, day_of(memory, period)) for memory in within(*filters.kinds or OWN_KINDS)]
    if filters.kinds:
        return listing.in_order(days)
    if not asked.is_about_the_telling:  # "Milk" on a list is nothing that happened.
        days = [(memory, day) for memory, day in days if not memory.list]
    # A note is of the day that it is dated, and not of the day on which its file was read.
    days += [(note, listing.day_of(note, period)) for note in within(Kind.NOTE) if note.when]
    return listing.in_order(days) or listing.in_order(
        (m, listing.day_said(m, period)) for m in within(Kind.MESSAGE)
    )


def _whole(profile: "Profile", asked: AskedQuestion, filters: Filters, wanted: int) -> Recall:
    within = filters
    if asked.is_for_a_set and asked.period and not asked.is_yearly:
        within = listing.narrowed(filters, asked.period)
    sought, depth = f"{asked.text} {asked.also_sought}", FOR_A_SET if asked.is_for_a_set else DEPTH
    hits = search(profile, sought, within, max(wanted, depth), wording=asked.wording)
    found = [hit.memory for hit in hits]
    chances = {hit.memory: chance(hit.logits, "answers") for hit in hits if hit.logits}
    if asked.is_for_a_set or not chances:
        chances |= _judged(profile, asked, (m for m in found[:depth] if m not in chances))
    elif max(chances.values()) < ANSWER:  # Search spares the matcher what is far behind its best.
        chances |= _judged(profile, asked, (m for m in found[:QUESTION_DEPTH] if m not in chances))
    # Search ranks low what calls the person by another name.
    renamed = [m for m in found if asked.reworded.get(m, asked.text) != asked.text][:SEVERAL]
    chances |= _judged(profile, asked, (memory for memory in renamed if memory not in chances))
    # Bare keywords ask for whatever holds them just so.
    keywords_typed = folded(asked.text).strip(" ?。")
    if len(asked.subject) > 1:
        chances |= {m: 1.0 for m in found if m.kind in OWN_KINDS and keywords_typed in folded(m.text)}
    if asked.is_about_the_past:
        for old, its_own in _judged(profile, asked, _replaced(profile, sought, filters)).items():
            now = chances.get(
                chain(profile.store, old.id)[-1], 0
            )  # What an answer replaced is what used to be.
            chances[old] = max(its_own, now * (its_own >= CLOSEST))
    if sum(each >= ANSWER for each in chances.values()) >= SEVERAL or asked.is_for_a_set:
        chances |= _more_of_the_kind(profile, asked, within, chances, found)
    if asked.is_for_a_set and (members := _set(profile, asked, chances)):
        return replace(members, ranked=[] if asked.period else found[:wanted])
    if hits and (hits[0].similarity or 0) >= ALIKE and has_han(found[0].text) != has_han(asked.text):
        chances[found[0]] = max(chances.get(found[0], 0), CLOSEST)
    if asked.is_for_a_set and asked.period:
        chances = {memory: each for memory, each in chances.items() if asked.is_of_the_days(memory)}
    return replace(_single(profile, asked, filters, chances, found), ranked=found[:wanted])


def _judged(profile: "Profile", asked: AskedQuestion, memories: Iterable[Memory]) -> Chances:
    """Without the model, only a memory that holds every word of the question answers it."""
    weights = dict.fromkeys(asked.subject, 1.0)
    pairs = {memory: (asked.wording(memory), passage(memory, weights)) for memory in memories}
    if (judged := read(profile, [*pairs.values()])) is not None:
        return {memory: chance(logits, "answers") for memory, logits in zip(pairs, judged, strict=True)}

    def by_words(question: str, text: str) -> float:
        sought = set(subject_of(question))
        share = len(sought.intersection(terms(text))) / (len(sought) or 1)
        return 1 if share == 1 else CLOSEST * (share >= MOST_HELD)

    return {memory: by_words(*pair) for memory, pair in pairs.items()}


def _replaced(profile: "Profile", sought: str, filters: Filters) -> list[Memory]:
    """Forgetting a fact hides its earlier values too."""
    every = nearest(profile, sought, replace(filters, include_inactive=True), DEPTH)
    replaced = [memory for memory in every if memory.status is Status.REPLACED]
    return [m for m in replaced if chain(profile.store, m.id)[-1].status is not Status.FORGOTTEN]


def _more_of_the_kind(
    profile: "Profile", asked: AskedQuestion, filters: Filters, chances: Chances, found: list[Memory]
) -> Chances:
    """The search gives only its best, so this judges whatever else holds the words common to the answers."""
    answers = [m for m, each in chances.items() if each >= ANSWER and m.kind in OWN_KINDS]
    held = Counter(term for memory in answers for term in set(subject_of(memory.text[:PASSAGE])))
    common = [term for term, count in held.items() if count >= max(len(answers) * 0.8, 2)]
    own, ids = replace(filters, kinds=filters.kinds or OWN_KINDS), set()
    for words in ([term for term in common if term in asked.subject] or common, asked.subject):
        ids.update(keywords.holding_each(profile.database, ({term} for term in words), own, MOST_READ + 1))
    if len(ids) > MOST_READ:
        profile.context.warn(Phrase("search.newest_only", count=f"{MOST_READ:,}"))
    holding = profile.store.many(sorted(ids, reverse=True)[:MOST_READ])
    theirs = [memory for memory in asked.reworded if asked.is_for_a_set and asked.is_of_the_days(memory)]
    rest = [*dict.fromkeys([*found, *theirs[:FOR_A_SET], *holding])]
    rest = [memory for memory in rest if memory not in chances and listing.passes(memory, filters)]
    judged = _judged(profile, asked, rest[:MOST_JUDGED])
    # Where so many in a row nearly all answer, as years of one bill do, the older ones are taken to.
    if sum(each >= ANSWER for each in judged.values()) >= 0.8 * MOST_JUDGED:
        return judged | dict.fromkeys(rest[MOST_JUDGED:], 1.0)
    if rest[MOST_JUDGED:] and asked.is_for_a_set:
        profile.context.warn(Phrase("search.newest_only", count=MOST_JUDGED))
    return judged


def _set(profile: "Profile", asked: AskedQuestion, chances: Chances) -> Recall | None:
    """None if nothing that the user told belongs to it, and a note may."""
    told = {m: each for m, each in chances.items() if m.kind in OWN_KINDS}
    told = {m: each for m, each in told.items() if each >= CLOSEST or _holds_it_all(m, asked, each)}
    members = [m for m in told if told[m] >= ANSWER or {*asked.subject} & {*terms(m.searched[:PASSAGE])}]
    if asked.is_yearly:  # A plan for one day to come is no birthday.
        members = [m for m in told if m.repeats or (m.when and m.when < str(asked.today))]
    if not any(chances[memory] >= ANSWER for memory in members):
        return None
    return in_order(profile, asked, members, list(chances))


def in_order(profile: "Profile", asked: AskedQuestion, members: list[Memory], others: list[Memory]) -> Recall:
    """A set by date, with what has outdated any of it."""
    members = [memory for memory in members if asked.day_of(memory)]
    changed = updates(profile, members, others) if len(members) <= SET else {}
    changed = {old: update for old, update in changed.items() if update.chance >= ACT}
    every = dict.fromkeys([*members, *(update.later for update in changed.values())])
    listed = listing.in_order((memory, asked.day_of(memory)) for memory in every)
    time_labels: dict[int, TimeLabel] = {old.id: "earlier" for old in changed}
    return Recall("answer" if listed else "nothing", listed, [], is_a_set=True, time_labels=time_labels)


def _single(
    profile: "Profile", asked: AskedQuestion, filters: Filters, chances: Chances, found: list[Memory]
) -> Recall:
    possible = [memory for memory, each in chances.items() if each >= CLOSEST]
    # The model doubts terse questions, so what holds all of one is the closest when nothing is sure.
    if max(chances.values(), default=0) < ANSWER:
        own = (m for m in chances if not (m.about and asked.is_of_oneself and m not in asked.reworded))
        holding = [m for m in own if m.kind is not Kind.NOTE and _holds_it_all(m, asked, chances[m])]
        possible = holding or possible
    possible = [memory for memory in possible if asked.is_of_the_days(memory)] or possible
    possible.sort(key=lambda memory: -chances[memory])
    sure = [m for m in possible if chances[m] >= ANSWER and not (_is_hearsay(m) or asked.is_of_other_days(m))]
    if not possible:
        return Recall("nothing", [], [])
    answers = _best(sure, chances) or possible[:1]
    if len(sure) >= SEVERAL:  # Then it is a list, as of allergies, of which none may be left out.
        answers += [m for m in chances if m not in answers and _is_another(m, sure[0], asked, chances[m])]
    if not (asked.period or asked.is_about_the_past):
        answers = [*dict.fromkeys(_latest_reading(memory, found) for memory in answers)]
    offered, time_labels, is_settled = _brought_up_to_date(profile, asked, filters, answers, chances, found)
    confirms = bool(sure) and is_settled and asked.is_confirmed_by(offered[0])
    return Recall("answer" if sure else "closest", offered, [], confirms=confirms, time_labels=time_labels)


def _is_another(memory: Memory, best: Memory, asked: AskedQuestion, its_chance: float) -> bool:
    """Whether it claims the same detail as the best answer, or holds the question and is nobody else's."""
    details = [{(claim.subject, claim.relation) for claim in each.claims} for each in (memory, best)]
    if memory.kind not in OWN_KINDS or not asked.is_of_the_days(memory):
        return False
    if its_chance >= ANSWER and details[0] & details[1]:
        return True
    return memory.about == best.about and _holds_it_all(memory, asked, its_chance)


def _latest_reading(memory: Memory, others: list[Memory]) -> Memory:
    """A weight or a blood pressure gives way to the newest one of the same person."""

    def measures(each: Memory) -> set[tuple[str | None, str | None]]:
        return {(amount.topic, amount.party) for amount in each.amounts if amount.flow == "measured"}

    return max([memory, *(each for each in others if measures(each) >= measures(memory) > set())], key=age)


def _holds_it_all(memory: Memory, asked: AskedQuestion, its_chance: float) -> bool:
    return its_chance >= IF_IT_HOLDS_ALL and _holds_the_words(memory, asked)


def _holds_the_words(memory: Memory, asked: AskedQuestion) -> bool:
    sought = set(subject_of(asked.wording(memory)))
    return bool(sought) and sought <= with_akin_words(memory.searched[:PASSAGE])


def _is_hearsay(memory: Memory) -> bool:
    return (memory.speaker or "").casefold() in speakers("assistants")


def _best(answers: list[Memory], chances: Chances) -> list[Memory]:
    """Those as good as the best, and then a few passages of notes."""
    notes = [memory for memory in answers if memory.kind is Kind.NOTE]
    told = [memory for memory in answers if memory.kind is not Kind.NOTE]
    return [
        *(memory for memory in told if chances[memory] >= chances[told[0]] - AS_GOOD),
        *[note for note in notes if chances[note] >= chances[answers[0]] - AS_GOOD][:2],
    ]


def _is_beside(memory: Memory, answer: Memory, asked: AskedQuestion) -> bool:
    """Whether it tells of no change, and lacks some of the question's words where the answer has all."""
    if not _holds_the_words(answer, asked) or _holds_the_words(memory, asked):
        return False
    return all(part.chance_of(["fact"]) >= PLAIN for part in labels_of(memory.text[:PASSAGE]) or ())


def _is_a_sibling(memory: Memory, answer: Memory, asked: AskedQuestion) -> bool:
    """The same kind of fact about somebody or something else, as dad's eye doctor is to his heart doctor."""
    ours, theirs = (set(subject_of(each.text[:PASSAGE])) for each in (memory, answer))
    shared = [name for name in memory.about if name in answer.about or folded(name) in folded(answer.text)]
    if memory.about and not shared and ours.isdisjoint(asked.subject):
        return True
    return len(ours & theirs) >= max(len(theirs) / 4, 2) and _is_beside(memory, answer, asked)


def _brought_up_to_date(
    profile: "Profile",
    asked: AskedQuestion,
    filters: Filters,
    answers: list[Memory],
    chances: Chances,
    found: list[Memory],
) -> tuple[list[Memory], dict[int, TimeLabel], bool]:
    """What to quote, the current word first; how each stands; and whether nothing may outdate the first."""
    checked = [memory for memory in answers[:SEVERAL] if can_change(memory)]
    others = [memory for memory in found if chances.get(memory, 0) >= CLOSEST / 2]
    if checked:  # "Gave it back" shares its words with the answer, and not with the question.
        since = Filters(kinds=(Kind.FACT, Kind.EVENT), since=checked[0].last_said.date(), until=filters.until)
        others += nearest(profile, checked[0].text[:PASSAGE], since, ANSWERS)
    changed = updates(profile, checked, others)
    # What outdates an answer may have been outdated in its turn.
    fresh = {update.later for update in changed.values() if update.chance >= LIKELY} - {*checked}
    changed |= updates(profile, sorted(fresh, key=age), others)

    chances = chances | _judged(profile, asked, {each.later for each in changed.values()} - chances.keys())
    current, earlier, since_then = dict.fromkeys(answers), list[Memory](), list[Memory]()
    for old in sorted(changed, key=age):
        update = changed[old]
        answers_too = chances.get(update.later, 0)
        is_outdated = update.chance >= (OFFER if answers_too >= CLOSEST else LIKELY)
        if not is_outdated or old not in current or _is_a_sibling(update.later, old, asked):
            continue
        # Any news of the same person may look like a change, so it must also bear on the question.
        if answers_too < (CLOSEST if update.wholly < LIKELY else CLOSEST / 3):
            since_then.append(update.later)
            continue
        del current[old]
        current[update.later] = None
        if asked.is_about_the_past or answers_too < ANSWER or not can_be_left_out(old, update):
            earlier.insert(0, old)
    earlier = [*(memory for memory in current if memory.status is Status.REPLACED), *earlier]
    now = [memory for memory in current if memory not in earlier]
    notes = [memory for memory in now if memory.kind is Kind.NOTE]
    told = sorted({*now} - {*notes}, key=age, reverse=True)
    now = [*sorted(told, key=lambda m: answers[0] in now and _is_beside(m, answers[0], asked)), *notes]
    time_labels: dict[int, TimeLabel] = {m.id: "since" for m in since_then if m not in now}
    time_labels |= {m.id: "earlier" for m in (*answers, *earlier) if m not in now}
    ordered = [*earlier, *now] if asked.is_about_the_past else [*now, *earlier]
    offered = [*dict.fromkeys([*ordered, *since_then])]
    return offered, time_labels, offered[0] not in changed
