"""Which value of a relation is current. A new one retires the old claim, and not its whole sentence."""

import re
from dataclasses import dataclass, replace

from assistant.core.catalogue import Language, say
from assistant.core.memory import OWN_KINDS, Kind, Memory, Status
from assistant.core.structure import USER, Claim
from assistant.core.text import HAN, has_han
from assistant.operations.people.identities import Identities, Person, is_doubtful, slot
from assistant.operations.people.wording import label
from assistant.render.current import given_names
from assistant.store.memories import Store
from assistant.store.structure import claims
from assistant.understand import templates
from assistant.understand.reader.claims import current_text
from assistant.understand.reader.mentions import mentions
from assistant.understand.reader.relations import Reference, details, has_one_value, relation
from assistant.understand.terms import terms

_FILLING = re.compile(
    r"\b(?:is|are|was|has|am|m|s|ve|my|our|the|a|an|and|now|new|called|name|named)\b|[的是叫了呢在]|现在|名字|[\W_]"
)


@dataclass(frozen=True)
class Retired:
    """A claim that gave way. `memory` is the one that made it, as now stored."""

    memory: Memory
    who: str
    before: Claim
    after: Claim

    def line(self, lang: Language) -> str:
        key = "people.changed_own" if self.who == USER else "people.changed"
        values = {"before": self.before.value, "after": self.after.value, "id": self.memory.id}
        return say(lang, key, name=self.who, label=label(self.before.relation, lang), **values)


def retire_outdated(store: Store, new: Memory) -> list[Retired]:
    """Retires the claims that the memory's own displace. A sentence with nothing else in it is replaced."""
    fresh = [claim for claim in new.claims if has_one_value(claim.relation) and not claim.retired]
    if not fresh or new.kind not in OWN_KINDS or new.kind is Kind.TODO:
        return []
    identities, found = Identities(store), []
    with store.one_change("replace") as change:
        for claim in fresh:
            person = identities.who(Reference.parse(claim.subject), new).person
            relations = [
                name for name in claims.relations(store.database) if _shares_a_slot(claim.relation, name)
            ]
            for old in claims.claiming(store, identities.references(person), relations):
                lost = [
                    c for c in old.claims if not c.retired and _displaces(identities, (new, claim), (old, c))
                ]
                if not lost:
                    continue
                old = replace(
                    old, claims=tuple(replace(c, retired=True) if c in lost else c for c in old.claims)
                )
                if _says_nothing_else(old):
                    old = replace(old, status=Status.REPLACED)
                    new = replace(
                        store.get(new.id), replaces=new.replaces or old.uid, pinned=new.pinned or old.pinned
                    )
                    store.update(new, change)
                who = identities.name(person, has_han(new.text))
                found += [Retired(store.update(old, change), who, before, claim) for before in lost]
    return found


def marked(identities: Identities, person: Person, memories: list[Memory]) -> list[Memory]:
    """The person's memories, newest first, with outdated claims retired, as an import may have left them."""
    newer: list[tuple[Memory, Claim]] = []
    result = []
    for memory in memories:
        own = [
            c
            for c in memory.claims
            if not c.retired and has_one_value(c.relation) and is_of(identities, c, memory, person)
        ]
        lost = [c for c in own if any(_displaces(identities, later, (memory, c)) for later in newer)]
        newer += [(memory, c) for c in own if c not in lost and not any(c == seen for _, seen in newer)]
        now = tuple(replace(c, retired=True) if c in lost else c for c in memory.claims)
        result.append(replace(memory, claims=now) if lost else memory)
    return result


def is_of(identities: Identities, claim: Claim, memory: Memory, person: Person) -> bool:
    return identities.who(Reference.parse(claim.subject), memory).person == person


def stands_apart(old: Memory, new: Memory) -> bool:
    """Whether claims have settled that the new memory does not replace the whole of the old."""
    relations = {claim.relation for claim in new.claims}
    compared = {name for name in relations if name in details() and has_one_value(name)}
    unsettled = relations - compared
    if templates.find("people.changed", new.text):  # A new address may be in another town, or in the same.
        unsettled |= {name for name, traits in details().items() if relations & {*traits.get("ends", ())}}
    return bool(relations) and any(c.relation not in unsettled or c.retired for c in old.claims)


def _shares_a_slot(new: str, old: str) -> bool:
    first, second = relation(new), relation(old)
    if first and second:
        return slot(first) == slot(second)
    return new == old or old in details().get(new, {}).get("ends", ())


def _displaces(identities: Identities, later: tuple[Memory, Claim], earlier: tuple[Memory, Claim]) -> bool:
    (new, claim), (old, before) = later, earlier
    if (
        not _shares_a_slot(claim.relation, before.relation)
        or old.id == new.id
        or old.last_said > new.last_said
    ):
        return False
    person = identities.who(Reference.parse(claim.subject), new).person
    if not is_of(identities, before, old, person) or not _is_one_person(identities, person, new, old):
        return False
    if relation(claim.relation):
        one, other = (identities.who(Reference.parse(each.value), new).person for each in (claim, before))
        return one != other and not is_doubtful(claim.value)
    ours, theirs = (_parts(each.value) for each in (claim, before))
    if ours <= theirs or theirs <= ours:
        return False
    if templates.find("people.changed", new.text):
        return True
    if claim.relation == before.relation == "employer":  # Working in Leeds and at Dyson are both true.
        return _is_place(claim.value) == _is_place(before.value)
    if (
        claim.relation == before.relation == "home"
    ):  # As are living in 杭州 and in 翠苑小区, or near the park.
        may_be_inside = has_han(claim.value) or claim.value.lower().startswith("the ")
        return not (may_be_inside and _is_place(before.value) and not _is_place(claim.value))
    return claim.relation == before.relation


def _is_one_person(identities: Identities, person: Person, new: Memory, old: Memory) -> bool:
    """ "My friend" and a name that two people have may each mean somebody else this time."""
    if person.last:
        is_shared = len(identities.find(person)) > 1
        return not (person.last.crowd or is_shared)
    if not identities.has_namesake(person):
        return True
    roles = [
        {c.relation for c in memory.claims if c.value in identities.names(person)} for memory in (new, old)
    ]
    return bool(roles[0] & roles[1])


def _parts(value: str) -> set[str]:
    return (
        {re.sub(r"\D", "", value)} if not re.search(f"[a-zA-Z{HAN}]", value) else set(terms(value)) - {"the"}
    )


def _is_place(value: str) -> bool:
    from assistant.remote.weather.gazetteer import look_up

    return look_up(value) is not None or (
        has_han(value) and len(value) < 6 and look_up(value[-2:]) is not None
    )


def _says_nothing_else(memory: Memory) -> bool:
    if memory.repeats or memory.amounts or not all(claim.retired for claim in memory.claims):
        return False
    names = frozenset(name.lower() for name in memory.about)
    left = current_text(
        memory.text, tuple(c for c in memory.claims if not relation(c.relation)), given_names(memory)
    )
    found = mentions(left, names)
    subjects = {Reference.parse(word) for claim in memory.claims for word in (claim.subject, claim.value)}
    for mention in reversed(found):
        if mention is found[0] or mention.reference in subjects or mention.role:
            left = left[: mention.start] + left[mention.end :]
    return not _FILLING.sub("", left.lower())
