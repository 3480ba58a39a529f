"""The people in a user's memories."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from assistant.core.errors import InputError
from assistant.core.memory import Filters
from assistant.core.text import has_han, shortened
from assistant.operations.people.identities import ME, Circle, Person
from assistant.operations.people.records import Card, card_of, routes_to
from assistant.profile import Profile
from assistant.store.structure import claims
from assistant.understand.reader.relations import Reference

if TYPE_CHECKING:
    from assistant.operations.people.questions import Personal


@dataclass(frozen=True)
class Entry:
    name: str
    aliases: list[str]
    roles: list[tuple[str, str]]
    """What they are to others: ("brother", "me")."""
    count: int
    """Memories in which they were recognised."""

    def as_json(self) -> dict[str, object]:
        roles = [{"relation": name, "of": other} for name, other in self.roles]
        return {"name": self.name, "aliases": self.aliases, "roles": roles, "count": self.count}


def everybody(profile: Profile) -> list[Entry]:
    """Those most spoken of first."""
    circle, chinese = Circle(profile.store), profile.context.lang == "zh"
    counts: dict[Person, int] = {}
    for name, count in claims.counts(profile.database).items():
        person = circle.who(Reference.parse(name)).person
        counts[person] = counts.get(person, 0) + count
    counts.pop(ME, None)
    entries = [
        Entry(circle.name(person, chinese), circle.names(person)[1:], circle.roles(person, chinese), count)
        for person, count in counts.items()
    ]
    return sorted(entries, key=lambda entry: (-entry.count, entry.name))


def cards(profile: Profile, name: str) -> list[Card]:
    """A card for everybody whom a name, a nickname or a relation means."""
    circle = Circle(profile.store)
    found = (card_of(circle, route, has_han(name)) for route in routes_to(circle, name))
    return [each for each in found if each.memories]


def card(profile: Profile, name: str) -> Card:
    found = cards(profile, name)
    if not found:
        raise InputError("people.unknown", name=shortened(name, 80))
    if len(found) > 1:
        raise InputError("people.several", name=name, names=", ".join(each.name for each in found))
    return found[0]


def answers(profile: Profile, about: str, query: str, filters: Filters) -> "Personal | None":
    """All that is known of somebody who is named, related or described: the links, then the best answers.

    None if that is nobody known.
    """
    from assistant.operations.people.questions import Personal, inquire

    circle = Circle(profile.store)
    found = inquire(circle, about, query)
    if found is None or not (found.memories or found.answers):
        return None
    chinese = has_han(about + query)
    drawn = [] if query else [card_of(circle, route, chinese) for route in found.routes]
    told = [memory for each in drawn for memory in each.memories] or found.memories
    kept = claims.passing(profile.database, [memory.id for memory in told], filters)
    is_unfiltered = replace(filters, include_done=False) == Filters()
    passing = [memory for memory in told if is_unfiltered or memory.id in kept]
    offered = list({memory.id: memory for memory in (*found.links, *passing)}.values())
    return Personal("answer", offered, [], is_a_set=True, inquiry=found, cards=drawn)
