"""The people in a user's memories."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from assistant.core.catalogue import Language
from assistant.core.errors import InputError
from assistant.core.memory import Kind
from assistant.core.text import has_han, shortened
from assistant.operations.people.identities import ME, Identities, Person, Route
from assistant.operations.people.records import MOST_SHOWN, PersonRecord, record_of, routes_to
from assistant.operations.people.wording import label
from assistant.profile import Profile
from assistant.store.structure import claims
from assistant.understand.overlap import naming_terms
from assistant.understand.reader.relations import Reference
from assistant.understand.terms import terms


@dataclass(frozen=True)
class KnownPerson:
    name: str
    aliases: list[str]
    roles: list[tuple[str, str]]
    """What they are to others: ("brother", "me")."""
    count: int
    """Memories in which they were recognised."""

    def as_json(self) -> dict[str, object]:
        roles = [{"relation": name, "of": other} for name, other in self.roles]
        return {"name": self.name, "aliases": self.aliases, "roles": roles, "count": self.count}


def everybody(profile: Profile) -> list[KnownPerson]:
    """Those most spoken of first."""
    identities, chinese = Identities(profile.store), profile.context.lang == "zh"
    counts = Counter[Person]()
    for name, count in claims.counts(profile.database).items():
        counts[identities.who(Reference.parse(name)).person] += count
    counts.pop(ME, None)
    entries = [
        KnownPerson(
            identities.name(person, chinese),
            identities.names(person)[1:],
            identities.roles(person, chinese),
            count,
        )
        for person, count in counts.items()
    ]
    return sorted(entries, key=lambda entry: (-entry.count, entry.name))


def cards(profile: Profile, name: str) -> list[PersonRecord]:
    """A card for everybody whom a name, a nickname or a relation means."""
    identities = Identities(profile.store)
    found = (current_card(profile, identities, route, has_han(name)) for route in routes_to(identities, name))
    return [each for each in found if each.memories]


def current_card(profile: Profile, identities: Identities, route: Route, chinese: bool) -> PersonRecord:
    """Without the details that a later sentence has ended, in words that made no claim of their own."""
    record = record_of(identities, route, chinese)
    latest = {
        memory: set(terms(memory.text[:300]))
        for memory in record.memories[:MOST_SHOWN]
        if memory.kind is Kind.FACT
    }
    challenged = [
        (claim, later)
        for claim, memory in record.facts
        for later, held in latest.items()
        if (later.last_said, later.id) > (memory.last_said, memory.id) and _name_in(claim.value) in held
    ]
    if not challenged:  # Most cards, which so need no model.
        return record
    from assistant.search.matcher import ACT, OFFER, chance
    from assistant.search.second_pass import read

    lang: Language = "zh" if chinese else "en"
    pairs = [(later.text, f"{record.name} {label(c.relation, lang)}: {c.value}") for c, later in challenged]
    chances = [chance(logits, "outdated") for logits in read(profile, pairs) or ()] or [OFFER] * len(pairs)
    judged = [*zip(challenged, chances, strict=True)][::-1]
    # A new dose must stay in sight, so only a detail whose successor is on the card is left off it.
    stating = {memory for _, memory in record.facts}
    ended = {claim for (claim, later), each in judged if each >= ACT and later in stating}
    return replace(
        record,
        facts=[fact for fact in record.facts if fact[0] not in ended],
        since={claim: later for (claim, later), each in judged if each >= OFFER},
    )


def _name_in(value: str) -> str | None:
    """The word that a later sentence must hold to be about it: the medicine, not its dose or hours."""
    words = terms(re.sub(r"\d[\d.]* ?(?:[a-z]{1,3}\b)?", " ", value))
    return next((word for word in words if len(word) > 1 and naming_terms(word)), None)


def card(profile: Profile, name: str) -> PersonRecord:
    found = cards(profile, name)
    if not found:
        raise InputError("people.unknown", name=shortened(name, 80))
    if len(found) > 1:
        raise InputError("people.several", name=name, names=", ".join(each.name for each in found))
    return found[0]
