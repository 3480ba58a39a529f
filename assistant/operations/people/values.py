"""Which value of a relation is current. A new one retires the old claim, and not its whole sentence."""

import re
from dataclasses import dataclass, replace

from assistant.core.catalogue import Language, say
from assistant.core.memory import OWN_KINDS, Kind, Memory, Status
from assistant.core.structure import USER, Claim
from assistant.core.text import HAN, has_han
from assistant.operations.people.identities import Identities, Person, slot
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
            rivals = [
                name for name in claims.relations(store.database) if _shares_a_slot(claim.relation, name)
            ]
            for old in claims.claiming(store, identities.references(person), rivals):
                live = (each for each in old.claims if not each.retired)
                if not (lost := [each for each in live if _displaces(identities, (new, claim), (old, each))]):
                    continue
                old = _retiring(old, lost)
                if _says_nothing_else(old):
                    old = replace(old, status=Status.REPLACED)
                    inherited = replace(store.get(new.id), pinned=new.pinned or old.pinned)
                    new = store.update(replace(inherited, replaces=new.replaces or old.uid), change)
                who = identities.name(person, has_han(new.text))
                found += [Retired(store.update(old, change), who, before, claim) for before in lost]
    return found


def marked(identities: Identities, person: Person, memories: list[Memory]) -> list[Memory]:
    """The person's memories, newest first, with outdated claims retired, as an import may have left them."""
    newer: list[tuple[Memory, Claim]] = []
    result = []
    for memory in memories:
        live = (c for c in memory.claims if not c.retired and has_one_value(c.relation))
        own = [c for c in live if is_of(identities, c, memory, person)]
        lost = [c for c in own if any(_displaces(identities, later, (memory, c)) for later in newer)]
        newer += [(memory, c) for c in own if c not in lost and not any(c == seen for _, seen in newer)]
        result.append(_retiring(memory, lost) if lost else memory)
    return result


def _retiring(memory: Memory, lost: list[Claim]) -> Memory:
    return replace(memory, claims=tuple(replace(c, retired=True) if c in lost else c for c in memory.claims))


def is_of(identities: Identities, claim: Claim, memory: Memory, person: Person) -> bool:
    return identities.who(Reference.parse(claim.subject), memory).person == person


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
        return one != other
    ours, theirs = (_parts(each.value) for each in (claim, before))
    if ours <= theirs or theirs <= ours:
        return False
    if templates.find("people.changed", new.text):
        return True
    if claim.relation == before.relation == "employer":  # Working in Leeds and at Dyson are both true.
        return _is_place(claim.value) == _is_place(before.value)
    if claim.relation == before.relation == "home":  # As are living in 杭州 and in 翠苑小区.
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
    names = identities.names(person)
    ours, theirs = ({c.relation for c in memory.claims if c.value in names} for memory in (new, old))
    return bool(ours & theirs)


def _parts(value: str) -> set[str]:
    """Its words or, for a number, its digits."""
    return set(terms(value)) - {"the"} if re.search(f"[a-zA-Z{HAN}]", value) else {re.sub(r"\D", "", value)}


def _is_place(value: str) -> bool:
    from assistant.remote.weather.gazetteer import look_up

    return bool(look_up(value) or (has_han(value) and len(value) < 6 and look_up(value[-2:])))


def _says_nothing_else(memory: Memory) -> bool:
    if memory.repeats or memory.amounts or not all(claim.retired for claim in memory.claims):
        return False
    names = frozenset(name.lower() for name in memory.about)
    told = tuple(claim for claim in memory.claims if not relation(claim.relation))
    left = current_text(memory.text, told, given_names(memory))
    found = mentions(left, names)
    subjects = {Reference.parse(word) for claim in memory.claims for word in (claim.subject, claim.value)}
    for mention in reversed(found):
        if mention is found[0] or mention.reference in subjects or mention.role:
            left = left[: mention.start] + left[mention.end :]
    return not _FILLING.sub("", left.lower())
