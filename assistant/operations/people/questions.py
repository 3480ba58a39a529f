"""Answers a question about somebody: first who is meant, then which of the sentences about them answer."""

from dataclasses import dataclass, replace

from assistant.core.catalogue import Language, say
from assistant.core.memory import Memory, Status
from assistant.core.text import has_han
from assistant.operations.people.asked import Asked, parts_of
from assistant.operations.people.descriptions import Subject, described
from assistant.operations.people.identities import ME, Circle, Route
from assistant.operations.people.records import (
    Card,
    claims_of,
    links_to,
    memories_of,
    named_in,
    read_knowing,
    routes_to,
)
from assistant.search.recall import Recall, age
from assistant.store.structure import claims
from assistant.understand import templates
from assistant.understand.reader.claims import current_text
from assistant.understand.reader.mentions import PRONOUNS, mentions
from assistant.understand.reader.relations import Reference, details, relation
from assistant.understand.sentence import Sentence, weight
from assistant.understand.terms import terms

ENOUGH = 0.6
"""The share of a question's words, by weight, that an answer holds."""
NEAR = 0.25
MOST_READ = 200
"""Sentences about one person that are weighed word by word."""
MOST_PEOPLE, MOST_MET = 8, 3
_STATES = ("diet", "health", "job")
"""Details whose value can follow "is"."""


@dataclass(frozen=True, kw_only=True)
class Inquiry:
    name: str
    routes: list[Route]
    references: list[str]
    """For the next message's pronouns."""
    names: list[str]
    """All that they go by, if it is one person."""
    links: list[Memory]
    answers: list[Memory]
    memories: list[Memory]
    """All about them, the best answer first."""
    near: list[Memory]
    """Those that hold some of the question."""
    detail: str | None
    """What was asked, if the table of details has it."""
    is_exact: bool
    """Only a claim of that detail answers, so nothing else is near."""
    wants_a_name: bool
    confirms: bool

    def is_beside_the_point(self, memory: Memory) -> bool:
        """Whether what a search found tells another detail, or tells it of somebody else."""
        if memory.id not in {each.id for each in (*self.memories, *self.links)}:
            is_former = any(relation(claim.relation) and claim.retired for claim in memory.claims)
            return is_former or any(claim.relation == self.detail for claim in memory.claims)
        is_near = memory.id in {each.id for each in (*self.answers, *self.near)}
        return bool(self.detail and memory.claims) and not is_near


@dataclass(frozen=True, kw_only=True)
class Personal(Recall):
    """A search's result that offers all about somebody, with how it was judged."""

    inquiry: Inquiry
    cards: list[Card]

    def summary(self, lang: Language) -> list[str]:
        """The cards' values or, after a question, who was meant."""
        lines = [line for card in self.cards for line in card.lines(lang)]
        return lines or [say(lang, "people.meant", name=self.inquiry.name)]


def inquire(circle: Circle, about: str, query: str) -> Inquiry | None:
    """None if `about` means nobody who is known."""
    routes = [route for words in about.split(" & ") for route in routes_to(circle, words)]
    subject = Subject(routes, Reference.parse(about)) if routes else described(circle, about, is_sure=True)
    if subject is None:
        return None
    routes, chinese = subject.routes[:MOST_PEOPLE], has_han(about + query)
    if subject.rest:
        question = f"{subject.rest},{query.replace(about, ',')}"
    else:
        question = _without_people(circle, query, about, routes)
    if templates.says("people.whose", question):
        return inquire(circle, f"{about}'s partner", f"who is {about}'s partner")
    asked, *more = parts_of(question)
    found = [(route, _Weighing(circle, route, part)) for route in routes for part in (asked, *more)]
    answering = [(route, each) for route, each in found if each.answers] or found
    links = [m for route, each in answering for m in links_to(circle, route, subject.reference, each.answers)]
    answers = [memory for _, each in answering for memory in each.answers]
    if asked.wants_a_name:
        told = (memory for _, each in found for memory in each.ranked[:MOST_READ])
        is_how = templates.find("people.meeting", question)
        met = [memory for memory in told if is_how and templates.find("people.meeting", memory.text)]
        answers = [*met[:MOST_MET], *_introducing(circle, routes)]
    names = list(dict.fromkeys(circle.name(route.person, chinese) for route, _ in answering))
    return Inquiry(
        name="、".join(names) if chinese else ", ".join(names),
        routes=routes,
        references=names,
        names=circle.names(routes[0].person) if len(routes) == 1 else [],
        links=[link for link in _once(links) if link.id not in {memory.id for memory in answers}],
        answers=_once(answers),
        memories=_once([*answers, *(memory for _, each in found for memory in each.ranked)]),
        near=_once([memory for _, each in found for memory in each.near]),
        detail=asked.detail,
        is_exact=bool(details().get(asked.detail or "", {}).get("exact") and not asked.readings[0][1]),
        wants_a_name=asked.wants_a_name,
        confirms=len(found) == 1 and found[0][1].confirms,
    )


def _once(memories: list[Memory]) -> list[Memory]:
    return list({memory.id: memory for memory in memories}.values())


def _without_people(circle: Circle, query: str, about: str, routes: list[Route]) -> str:
    """The question with `@` for whom it is about."""
    people = {route.person for route in routes}
    for named in reversed(list(named_in(circle, query, [about]))):
        mention = named.mention
        if people & {route.person for route in named.routes}:
            query = f"{query[: mention.start]}@{query[mention.end :]}"
    return query


def _introducing(circle: Circle, routes: list[Route]) -> list[Memory]:
    """The memories that say who somebody is."""
    ids: list[int] = []
    for route in routes:
        person = route.person
        if person.path:
            named = [each for each in circle.find(person) if not each.person.path]
            ids += named[0].links if len(named) == 1 else ()
        elif route.tie:
            ids += route.tie.links
        else:
            ties = [tie for tie in circle.ties(person, incoming=True) if circle.is_current(tie)] or list(
                circle.ties(person)
            )
            owners = (
                tie for each in ties if each.owner != ME for tie in circle.ties(each.owner, incoming=True)
            )
            ids += [link for tie in (*ties, *owners) if circle.is_current(tie) for link in tie.links]
            ids += circle.joining(person)
    return circle.store.many(dict.fromkeys(ids))


class _Weighing:
    """One person's memories, held against a question."""

    def __init__(self, circle: Circle, route: Route, asked: Asked) -> None:
        self.circle, self.person, self.asked = circle, route.person, asked
        memories = memories_of(circle, route)
        traits = details().get(asked.detail or "", {})
        sought = {term for _, words in asked.readings for word in words for term in terms(word.text)}
        if len(memories) > MOST_READ:
            related = {asked.detail, *traits.get("with", ()), *traits.get("see", ())}
            telling = [
                m
                for m in memories
                if any(c.relation in related for c in m.claims) or sought & set(terms(m.text[:300]))
            ]
        else:
            telling = []
        weighed = _once([*telling[:MOST_READ], *memories[:MOST_READ]])
        self._held = {m.id: claims_of(circle, self.person, m, reread=True) for m in weighed}
        relations = {asked.detail, *traits.get("with", ())} - {None}
        scores = {m.id: self._score(m, relations) for m in weighed}
        if traits and not any(self._tells(m, relations) for m in weighed):
            scores = {
                m.id: max(scores[m.id], self._score(m, set(traits.get("see", ()))) * 0.9) for m in weighed
            }
        best = max(scores.values(), default=0)
        self.ranked = sorted(memories, key=lambda memory: -scores.get(memory.id, 0))
        self.answers = [m for m in weighed if scores[m.id] >= max(ENOUGH, best - 0.15)]
        self.near = [m for m in self.ranked if scores.get(m.id, 0) >= NEAR]
        self.answers = _once([*self._overtaking(weighed, relations), *self.answers])
        if asked.looks_back and asked.detail:
            self.answers = self._former(memories, asked.detail) or self.answers

    @property
    def confirms(self) -> bool:
        """Whether a current claim says just what "is @ coeliac?" asks."""
        asked = self.asked
        relations = _STATES if asked.detail is None else {asked.detail} - {"diet"}
        sought = {term for word in asked.readings[0][1] for term in terms(word.text)}
        return bool(asked.is_yes_or_no and sought and not asked.looks_back) and any(
            claim.relation in relations and not claim.retired and sought == set(terms(claim.value))
            for memory in self.answers[:1]
            for claim in self._held.get(memory.id, ())
            if asked.detail or not templates.find("people.negated", memory.text)
        )

    def _overtaking(self, memories: list[Memory], relations: set[str | None]) -> list[Memory]:
        """Later word of an answer's value that the reader could not read: "Ivo quit Dyson"."""
        values = [
            (answer, set(terms(claim.value)))
            for answer in self.answers
            for claim in self._held[answer.id]
            if claim.relation in relations and not claim.retired
        ]
        return [
            memory
            for memory in memories
            if templates.find("people.ended", memory.text)
            and any(age(memory) > age(old) and value <= set(terms(memory.text)) for old, value in values)
        ]

    def _former(self, memories: list[Memory], detail: str) -> list[Memory]:
        """The sentences that held an earlier value, shown whole."""
        replaced = claims.claiming(
            self.circle.store, self.circle.references(self.person), [detail], Status.REPLACED
        )
        return [
            replace(memory, status=Status.REPLACED)
            for memory in (*memories, *replaced)
            if any(
                c.relation == detail and (c.retired or memory in replaced)
                for c in claims_of(self.circle, self.person, memory)
            )
        ]

    def _tells(self, memory: Memory, relations: set[str | None]) -> bool:
        return any(claim.relation in relations and not claim.retired for claim in self._held[memory.id])

    def _score(self, memory: Memory, relations: set[str | None]) -> float:
        """The share of the question that the memory holds, a little less without a claim of the detail."""
        asked, tells = self.asked, self._tells(memory, relations)
        said = Sentence(self._words_of(memory, with_details=tells or not asked.detail))
        shares = []
        for cue, others in asked.readings:
            covered_cues = [said.covers(word) for word in cue]
            is_spelled_out = len(cue) > 1 and min(covered_cues) == 1  # "Gift ideas for nan: a scarf"
            held = 1 if tells or is_spelled_out else 0.8 * max(covered_cues, default=0)
            total = bool(asked.detail) + sum(map(weight, others))
            covered = bool(asked.detail) * held + sum(weight(word) * said.covers(word) for word in others)
            shares.append(covered / total if total else 0)
        kinds = said.concepts | ({"time"} if memory.when else set())
        lacks = not tells and any(
            not wanted & kinds and not wanted & {"name", "person"} for wanted in asked.wanted
        )
        is_of_the_kind = any(wanted & kinds - {"name", "person"} for wanted in asked.wanted)
        return max(max(shares) * (0.55 if lacks else 1), NEAR * is_of_the_kind)

    def _words_of(self, memory: Memory, with_details: bool) -> str:
        """What the memory says of this person: not its clauses about others, nor what is out of date."""
        found, text = read_knowing(self.circle, memory), memory.text[:1000]
        blanks = [
            (clause.start, clause.end)
            for clause in found.clauses
            if clause.owners and self._is_anothers(memory, clause.owners, text[clause.start : clause.end])
        ]
        retired = {(claim.relation, claim.value) for claim in memory.claims if claim.retired}
        for stated in found.stated:
            claim = stated.claim
            is_own = claim in self._held[memory.id]
            is_other_detail = (
                not relation(claim.relation)
                and not with_details
                and self.asked.detail in ("phone", "email", "address")
            )
            if (
                (claim.relation, claim.value) in retired
                or is_other_detail
                or not (is_own or relation(claim.relation))
            ):
                blanks.append((stated.start, stated.end))
        for start, end in blanks:
            text = text[:start] + "," * (end - start) + text[end:]
        return current_text(text, memory.claims) if "claims" in memory.given else text

    def _is_anothers(self, memory: Memory, owners: tuple[Reference, ...], clause: str) -> bool:
        """ "Ivo gave Lena a book" tells of both, but "Ivo's wife is ill" not of Ivo."""
        if any(owner.is_user or self.circle.who(owner, memory).person == self.person for owner in owners):
            return False
        inside = [
            each for each in mentions(clause, self.circle.known) if each.reference.anchor not in PRONOUNS
        ]
        if not self.asked.detail and any(each.role for each in inside):
            return False
        return not any(self.circle.who(each.reference, memory).person == self.person for each in inside)
