"""Answers a question about somebody: first who is meant, then which of the sentences about them answer."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from assistant.knowledge.people.circle import ME, Circle, Route
from assistant.knowledge.people.records import (
    claims_of,
    links_to,
    memories_of,
    named_in,
    read_knowing,
    routes_to,
)
from assistant.language import templates
from assistant.language.sentence import Sentence, weight
from assistant.language.terms import terms
from assistant.language.vocabulary import Word, rules
from assistant.memory import OWN_KINDS, Filters, Memory, Status
from assistant.reader.claims import current_text
from assistant.reader.mentions import PRONOUNS, mentions
from assistant.reader.relations import Reference, details, relation
from assistant.search.recall import Recall
from assistant.store import claims, keywords
from assistant.text import has_han

ENOUGH = 0.6
"""The share of a question's words, by weight, that an answer holds."""
MOST_READ = 200
"""Sentences about one person that are weighed word by word."""
MOST_PEOPLE = 8
_CLAUSES = re.compile("[,;，；。?？]")


@dataclass(frozen=True)
class Inquiry:
    name: str
    references: list[str] = field(default_factory=list)
    """For the next message's pronouns."""
    links: list[Memory] = field(default_factory=list)
    answers: list[Memory] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    """All about them, the best answer first."""
    near: list[Memory] = field(default_factory=list)
    """Those that hold some of the question."""
    detail: str | None = None
    """What was asked, if the table of details has it."""
    wants_a_name: bool = False


@dataclass(frozen=True, kw_only=True)
class Personal(Recall):
    """A search's result that offers all about one person, with how it was judged."""

    inquiry: Inquiry


@dataclass(frozen=True)
class Subject:
    routes: list[Route]
    reference: Reference
    rest: str = ""
    """The words beside a description, which may be the question."""


def inquire(circle: Circle, about: str, query: str) -> Inquiry | None:
    """None if `about` means nobody who is known."""
    routes = routes_to(circle, about)
    subject = Subject(routes, Reference.parse(about)) if routes else described(circle, about, is_sure=True)
    if subject is None:
        return None
    routes, chinese = subject.routes[:MOST_PEOPLE], has_han(about + query)
    question = (
        f"{subject.rest},{query.replace(about, ',')}"
        if subject.rest
        else _without_people(circle, query, about, routes)
    )
    asked = Asked(question)
    found = [(route, _Weighing(circle, route, asked)) for route in routes]
    if asked.wants_a_name and subject.rest:
        found = [(route, weighing) for route, weighing in found if route.links]
    answering = [(route, each) for route, each in found if each.answers] or found
    links = [m for route, each in answering for m in links_to(circle, route, subject.reference, each.answers)]
    answers = [memory for _, each in answering for memory in each.answers]
    if asked.wants_a_name:
        answers = _introducing(circle, [route for route, _ in found])
    memories = [*answers, *(memory for _, each in found for memory in each.ranked)]
    names = [circle.name(route.person, chinese) for route, _ in answering]
    return Inquiry(
        "、".join(names) if chinese else ", ".join(names),
        names,
        [link for link in dict.fromkeys(links) if link.id not in {memory.id for memory in answers}],
        _once(answers),
        _once(memories),
        _once([memory for _, each in found for memory in each.near]),
        asked.detail,
        asked.wants_a_name,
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


class Asked:
    """What a question wants, once the person is taken out."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.looks_back = templates.find("people.formerly", text) is not None
        cues = [
            (found, name)
            for name in details()
            if (found := templates.find(f"people.asks_{name.replace(' ', '_')}", text))
        ]
        # The longer cue is the narrower: "work number" against "work".
        cues = [(found, name) for found, name in cues if not any(_holds(other, found) for other, _ in cues)]
        self.detail = cues[0][1] if cues else None
        self._cues = [found for found, _ in cues]
        asks_who = templates.says("people.who", text.strip(",")) or templates.find("people.asks_a_name", text)
        self.wants_a_name = bool(
            templates.says("people.who", text) or (asks_who and not cues and not self.words(text))
        )

    def words(self, text: str) -> list[Word]:
        kinds = rules()["wanted"].keys()
        return [word for word in Sentence(text).words if word.role == "content" and not word.senses & kinds]

    @cached_property
    def wanted(self) -> list[frozenset[str]]:
        kinds = rules()["wanted"].keys()
        return [frozenset(word.senses & kinds) for word in Sentence(self.text).words if word.senses & kinds]

    @cached_property
    def readings(self) -> list[tuple[list[Word], list[Word]]]:
        """The words for the detail and the other words: of the whole, and of the clause that asks."""
        rest = self.text
        for cue in self._cues[:1]:
            rest = f"{rest[: cue.start]}{'~' * (cue.end - cue.start)}{rest[cue.end :]}"
        cue_words = self.words(self._cues[0].text) if self._cues else []
        parts = [part for part in _CLAUSES.split(rest) if "~" in part] or _CLAUSES.split(
            rest.strip(" ?？。")
        )[-1:]
        if self.detail and details()[self.detail].get(
            "personal"
        ):  # In "the form wants @ allergy", nothing else counts.
            parts += [
                part[part.index("@") :]
                for part in parts
                if re.search("@(?:'?s)? ~+\\W*$", part)
                and "~" in part
                and not re.search(r"\b(for|on|at|to) @", part)
            ]
        return [(cue_words, self.words(part)) for part in dict.fromkeys([rest, *parts])]


def _holds(outer: templates.Found, inner: templates.Found) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and len(outer.text) > len(inner.text)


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
        self.near = [m for m in self.ranked if scores.get(m.id, 0) >= 0.25]
        if asked.looks_back and asked.detail:
            self.answers = self._former(memories, asked.detail) or self.answers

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
            held = 1 if tells else 0.8 * max(map(said.covers, cue), default=0)
            total = bool(asked.detail) + sum(map(weight, others))
            covered = bool(asked.detail) * held + sum(weight(word) * said.covers(word) for word in others)
            shares.append(covered / total if total else 0)
        kinds = said.concepts | ({"time"} if memory.when else set())
        lacks = not tells and any(
            not wanted & kinds and not wanted & {"name", "person"} for wanted in asked.wanted
        )
        return max(shares) * (0.55 if lacks else 1)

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


def described(circle: Circle, text: str, is_sure: bool = False) -> Subject | None:
    """Whom "the one who lives in Suzhou" means. What `is_sure` to describe somebody needs no frame."""
    roles = [named for named in named_in(circle, text) if named.reference.path and not named.mention.role]
    framings = [
        (f"{text[: each.mention.start]}{'the ' * text.isascii()}@{text[each.mention.end :]}", each.routes)
        for each in roles
    ]
    for framed, routes in (*framings, (text, [])):
        for slots in templates.matches("people.described", framed):
            clue, rest = slots["clue"], slots.get("rest", "")
            if "@" in clue or ("@" in framed and "@" in rest):
                continue
            if not has_han(clue):
                clue, _, rest = clue.partition(",")
                rest = f"{framed[: framed.index(clue)]},{rest}"
            if found := _holders(circle, clue, routes if "@" in framed else None):
                return replace(
                    found, rest=f"@{rest},{found.rest}" if has_han(clue) else _asking(rest, found.rest)
                )
    return _holders(circle, text, None, needs_a_claim=True) if is_sure else None


def _asking(around: str, left_over: str) -> str:
    """An English question with the description's frame taken out."""
    frame = templates.find("people.frame", around)
    before, after = (around[: frame.start], around[frame.end :]) if frame else ("", around)
    return f"{before}@ {left_over}{after}".strip(", ")


def _holders(
    circle: Circle, clue: str, among: list[Route] | None, needs_a_claim: bool = False
) -> Subject | None:
    """The people of whom the clue is told. The end of an English one may belong to the question."""
    sentence, database = Sentence(clue), circle.store.database
    words = [word for word in sentence.words if word.role == "content"] or sentence.words
    cues = [
        found
        for name in details()
        if (found := templates.find(f"people.asks_{name.replace(' ', '_')}", clue))
    ]
    telling = [word for word in words if not any(cue.start <= word.start < cue.end for cue in cues)] or words
    sought = keywords.holders(database, {term for word in telling for term in terms(word.text)})
    ids = keywords.candidates(database, sought, Filters(kinds=OWN_KINDS), 50)
    scored = []
    for memory in circle.store.many(sorted(ids, reverse=True)):
        found = read_knowing(circle, memory)
        for owner in dict.fromkeys(
            owner for clause in found.clauses for owner in clause.owners if not owner.is_user
        ):
            route = circle.who(owner, memory)
            if among is not None and route.person not in {each.person for each in among}:
                continue
            outdated = [claim.value for claim in memory.claims if claim.retired]
            text = ",".join(memory.text[c.start : c.end] for c in found.clauses if owner in c.owners)
            said = Sentence(re.sub("|".join(map(re.escape, outdated)), ",", text) if outdated else text)
            held = [word for word in telling if _covers(said, word) >= 0.5]
            counted = telling if has_han(clue) or not held else telling[: telling.index(held[-1]) + 1]
            share = sum(weight(word) * _covers(said, word) for word in counted) / sum(map(weight, counted))
            bonus = 0.1 * sum(
                said.covers(word)
                for word in words
                if word not in telling and held and (has_han(clue) or word.start < held[-1].start)
            )
            has_figures = all(word in held for word in counted if word.text.isdigit())
            if share >= 0.5 and has_figures and (memory.claims or not needs_a_claim):
                rest = "" if has_han(clue) else clue[held[-1].end :] if held else ""
                scored.append(
                    (share + bonus + 0.2 * len(held), Route(route.person, (memory.id,)), owner, rest)
                )
    if not scored:
        return None
    best = max(scored, key=lambda each: each[0])
    routes = {route.person: route for score, route, *_ in reversed(scored) if score >= best[0] - 0.05}
    return Subject(list(routes.values())[::-1], best[2], best[3] or " ")


def _covers(said: Sentence, word: Word) -> float:
    """A figure is there or not: 61 is not like 16."""
    if any(character.isdigit() for character in word.text):
        return float(re.search(rf"(?<!\d)0?{re.escape(word.text.lstrip('0'))}(?!\d)", said.text) is not None)
    return said.covers(word)
