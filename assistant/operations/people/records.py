"""Finds the person whom some words mean, and all that has been told of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from assistant.core.cards import PersonCard, PersonDetail, PersonRelation, PersonRole
from assistant.core.catalogue import Language, say
from assistant.core.memory import Kind, Memory
from assistant.core.structure import Claim
from assistant.core.text import has_han, shortened
from assistant.operations.people.identities import Identities, Person, Route, Tie, are_apart
from assistant.operations.people.values import is_of, marked
from assistant.operations.people.wording import label, roles
from assistant.render.cards import shown
from assistant.render.current import given_names
from assistant.render.quotes import Wording
from assistant.store.memories import Store
from assistant.store.structure import claims
from assistant.understand import templates
from assistant.understand.notation import plain
from assistant.understand.reader.claims import reading
from assistant.understand.reader.mentions import PRONOUNS, Mention, mentions
from assistant.understand.reader.names import short_forms, words
from assistant.understand.reader.relations import ALIAS, Reference, details, relation

MOST_SHOWN = 30
"""Memories on a card, so that it prints as one page."""


@dataclass(frozen=True)
class Named:
    """A mention, with any pronoun in it resolved, and everybody whom it may mean."""

    mention: Mention
    reference: Reference
    routes: list[Route]


@dataclass(frozen=True)
class ToldDetail:
    name: str
    """The person's."""
    memories: list[Memory]
    """Those that tell it, newest first."""
    values: list[str]


def named_in(identities: Identities, text: str, recent: Sequence[str] = ()) -> Iterator[Named]:
    """The people in the text but the user. `recent` are those last spoken of, the likeliest first."""
    for mention in mentions(text[: templates.LONGEST_TEXT], identities.known):
        reference: Reference | None = mention.reference
        if mention.reference.anchor in PRONOUNS:
            meant = meant_by(identities, mention.reference.anchor, recent)
            reference = meant and Reference(meant.anchor, meant.path + mention.reference.path)
        if reference and not reference.is_user:
            routes = identities.find(reference)
            if mention.role:
                holders = identities.find(mention.role)
                both = [route for route in holders if route.person in (each.person for each in routes)]
                routes = both or routes
            yield Named(mention, reference, routes)


def salient(identities: Identities, text: str, about: tuple[str, ...]) -> list[str]:
    """Whom a later pronoun may mean: the subjects of the text, then its other people, the last first."""
    found = reading(text, about, identities.known)
    owners = [owner for clause in found.clauses for owner in clause.owners if not owner.is_user]
    return [person.written(found.is_chinese) for person in (*owners[::-1], *found.people[::-1])]


def meant_by(identities: Identities, pronoun: str, recent: Sequence[str]) -> Reference | None:
    """The first of those last spoken of who is not known to be of the other sex."""
    for reference in map(Reference.parse, recent):
        sex = (reference.last and reference.last.sex) or identities.sex(identities.who(reference).person)
        if None in (sex, PRONOUNS[pronoun]) or sex == PRONOUNS[pronoun]:
            return reference
    return None


def routes_to(identities: Identities, phrase: str) -> list[Route]:
    """Everybody whom a name or a chain of relations may mean."""
    reference = Reference.parse(phrase.strip())
    if routes := identities.find(reference if reference.path else Reference(plain(reference.anchor))):
        return routes
    found = next(named_in(identities, phrase), None)
    return found.routes if found and not plain(phrase)[found.mention.end :].strip(" 's的?.。") else []


def memories_of(identities: Identities, route: Route) -> list[Memory]:
    """Every active memory about the person, newest first, with outdated claims marked."""
    person, names = route.person, identities.names(route.person)
    # The reader cannot tell every name from a word, so the keyword index is asked too.
    spellings = {form for name in names for form in (name.lower(), *short_forms(name.lower())[:1])}
    spellings = {form for form in spellings if identities.find(Reference(form)) == [Route(person)]}
    spellings -= words("en", "also_words")
    spelled = re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, spellings))})s?(?![a-z])")
    own = {name.lower() for name in names}

    def is_about(memory: Memory) -> bool:
        if any(name.lower() in own for name in memory.about):
            return not _is_a_namesakes(identities, route, memory)
        if any(identities.who(Reference.parse(name), memory).person == person for name in memory.about):
            return True
        text = plain(memory.text[:2000])
        for name in memory.about:  # Ana Ruiz is not in "Ana Silva is my dentist".
            text = text if Reference.parse(name).path else text.replace(name.lower(), " ")
        return bool(spellings and spelled.search(text))

    found = list(filter(is_about, claims.naming(identities.store, identities.references(person), spellings)))
    return marked(identities, person, found)


def _is_a_namesakes(identities: Identities, route: Route, memory: Memory) -> bool:
    """Whether the memory is about another person of the same name."""
    if not route.tie:
        return False
    told = [
        Tie(identities.who(Reference.parse(claim.subject), memory).person, between, route.person)
        for claim in memory.claims
        if (between := relation(claim.relation)) and claim.value in identities.names(route.person)
    ]
    return bool(told) and all(are_apart(route.tie, tie) for tie in told)


def claims_of(identities: Identities, person: Person, memory: Memory, reread: bool = False) -> list[Claim]:
    """What the memory claims of the person, retired or not. `reread` uses the names learnt since."""
    found = list(memory.claims)
    if reread and "claims" not in memory.given:
        held = {claim.relation for claim in found}
        informed = reading(memory.text, given_names(memory), identities.known)
        found += [claim for claim in informed.claims if claim.relation not in held]
    return [claim for claim in found if is_of(identities, claim, memory, person)]


def links_to(
    identities: Identities, route: Route, reference: Reference, memories: list[Memory]
) -> list[Memory]:
    """The memories that lead from the reference to the person, and on to how these memories name them."""
    ids = list(route.links)
    called = {reference.anchor.lower()} if not reference.path else set()
    called |= {route.tie.told.claim.value.lower()} if route.tie and route.tie.told else set()
    for memory in memories:
        ways = {each: identities.who(each, memory) for each in map(Reference.parse, memory.about)}
        ways = {each: way for each, way in ways.items() if way.person == route.person}
        if reference in ways or any(name in plain(memory.text) for name in called):
            continue
        ids += [link for way in ways.values() for link in way.links]
        ids += identities.joining(route.person)
    return _other_than(memories, identities, ids)


def _other_than(memories: list[Memory], identities: Identities, ids: Iterable[int]) -> list[Memory]:
    shown = {memory.id for memory in memories}
    return identities.store.many(each for each in dict.fromkeys(ids) if each not in shown)


def told_of(store: Store, text: str, detail: str) -> ToldDetail | None:
    """One detail of the first person in the text, if that is one person and the detail is known."""
    identities = Identities(store)
    for named in named_in(identities, text):
        found = [told for route in named.routes if (told := _detail(identities, route, detail))]
        if named.routes or named.mention.is_sure:
            return found[0] if len(found) == 1 else None
    return None


def _detail(identities: Identities, route: Route, detail: str) -> ToldDetail | None:
    told = [
        (memory, claim.value)
        for memory in memories_of(identities, route)
        for claim in claims_of(identities, route.person, memory, reread=not memory.claims)
        if claim.relation == detail and not claim.retired
    ]
    if not told:
        return None
    memories = list(dict.fromkeys(memory for memory, _ in told))
    name = identities.name(route.person, has_han(memories[0].text))
    return ToldDetail(name, memories, [value for _, value in told])


def is_anothers_habit(store: Store, memory: Memory) -> bool:
    """Whether it is what somebody else does regularly, and nothing that the user has to see to."""
    if not (memory.repeats and memory.about) or memory.kind is Kind.TODO or memory.remind:
        return False
    clauses = reading(memory.text, given_names(memory)).clauses
    owners = [owner for clause in clauses for owner in clause.owners]
    if not (clauses and clauses[0].owners) or any(owner.is_user for owner in owners):
        return False
    if templates.find("people.users_concern", memory.text) or not templates.find("people.habit", memory.text):
        return False
    identities = Identities(store)
    ties = [tie for owner in owners for tie in identities.ties_to(identities.who(owner).person)]
    return not any(tie.relation.is_a(kind) for tie in ties for kind in ("child", "grandchild", "pet"))


@dataclass(frozen=True)
class PersonRecord:
    name: str
    aliases: list[str]
    relations: list[tuple[str, str]]
    """Each is the person's own: ("wife", "Lena")."""
    roles: list[tuple[str, str]]
    """What the person is to others: ("brother", "me")."""
    facts: list[tuple[Claim, Memory]]
    """The current details, in the table's order."""
    memories: list[Memory]
    """Newest first."""
    links: list[Memory]
    is_shared: bool = False
    """Two people may have this name."""
    since: dict[Claim, Memory] = field(default_factory=dict)
    """The latest word on each detail that may no longer hold."""

    def heading(self, lang: Language) -> str:
        name = " / ".join([self.name, *self.aliases])
        key = "people.heading_shared" if self.is_shared else "people.heading"
        return say(lang, key, name=name, roles=roles(self.roles, lang)) if self.roles else name

    def details(self, lang: Language) -> Iterator[tuple[str, str, int]]:
        """Each one's name and value, and the id of the latest word on it."""
        for claim, memory in self.facts:
            later, value = self.since.get(claim), claim.value
            if later:
                value = say(lang, "people.but_since", value=value, text=shortened(later.text, 80))
            yield claim.relation, value, (later or memory).id

    def values(self, lang: Language) -> list[tuple[str, str]]:
        """Each current detail and relation, under its label."""
        told = [(name, f"{value} (#{memory_id})") for name, value, memory_id in self.details(lang)]
        shown = {other for _, other in self.roles}
        grouped = defaultdict(list)
        for name, value in (*told, *(pair for pair in self.relations if pair[1] not in shown)):
            grouped[label(name, lang)].append(value)
        return [(name, say(lang, "people.separator").join(values)) for name, values in grouped.items()]

    def lines(self, lang: Language) -> list[str]:
        values = (say(lang, "people.value", label=name, value=value) for name, value in self.values(lang))
        return [self.heading(lang), *values]


def record_of(identities: Identities, route: Route, chinese: bool) -> PersonRecord:
    person, memories = route.person, memories_of(identities, route)
    order = [name for name in details() if name != ALIAS]
    told = {
        replace(claim, subject="", value=claim.value.lower()): (claim, memory)
        for memory in reversed(memories)
        for claim in claims_of(identities, person, memory)
        if claim.relation in order and not claim.retired
    }
    facts = sorted(told.values(), key=lambda fact: (order.index(fact[0].relation), -fact[1].id))
    own = [tie for tie in identities.ties(person) if tie.told]
    return PersonRecord(
        identities.name(person, chinese),
        identities.names(person)[1:],
        list(dict.fromkeys((tie.relation.name, identities.name(tie.other, chinese)) for tie in own)),
        identities.roles(person, chinese),
        facts,
        memories,
        _other_than(memories, identities, route.links),
        not route.tie and identities.has_namesake(person),
    )


def person_card(person: PersonRecord, wording: Wording, most: int | None = None) -> PersonCard:
    """It is also the JSON of `people NAME`."""
    return PersonCard(
        name=person.name,
        heading=person.heading(wording.lang),
        aliases=person.aliases,
        relations=[PersonRelation(relation=name, person=other) for name, other in person.relations],
        roles=[PersonRole(relation=name, of=other) for name, other in person.roles],
        details=[
            PersonDetail(relation=name, label=label(name, wording.lang), value=value, id=memory_id)
            for name, value, memory_id in person.details(wording.lang)
        ],
        memories=shown(person.memories[:most], wording),
    )
