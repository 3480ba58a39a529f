"""Who is who: which names are one person, and where a chain of relations leads.

Only the user's words join two names. A relation stands for a named person only if nobody else holds it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from assistant.core.memory import Memory
from assistant.core.structure import USER
from assistant.core.text import has_han
from assistant.store.memories import Store
from assistant.store.structure import claims
from assistant.store.structure.claims import DatedClaim
from assistant.understand import templates
from assistant.understand.reader.names import sex_of, short_forms
from assistant.understand.reader.relations import ALIAS, FORMER, Reference, Relation, relation

Person = Reference
"""Somebody's one key: a folded name or, if they have none, the way to them from somebody who has."""
ME = Person(USER)
Moment = tuple[int, int]


@dataclass(frozen=True)
class Tie:
    """`other` is the `relation` of `owner`. With nothing `told`, it was only implied, as by "my wife"."""

    owner: Person
    relation: Relation
    other: Person
    told: DatedClaim | None = None

    @property
    def since(self) -> Moment:
        return (self.told.said, self.told.memory_id) if self.told else (0, 0)

    @property
    def links(self) -> tuple[int, ...]:
        return (self.told.memory_id,) if self.told else ()


@dataclass(frozen=True)
class Route:
    """A person, the memories that lead to them, and the last step of the way."""

    person: Person
    links: tuple[int, ...] = ()
    tie: Tie | None = None

    def along(self, tie: Tie) -> "Route":
        return Route(tie.other, self.links + tie.links, tie)


class Identities:
    def __init__(self, store: Store) -> None:
        self.store, database = store, store.database
        between_people = [name for name in claims.relations(database) if name == ALIAS or relation(name)]
        self._told = claims.of_relations(database, between_people)
        named = (name for each in self._told for name in (each.claim.subject, each.claim.value))
        self._written = {name: Reference.parse(name) for name in (*claims.names(database), *named)}
        self._spelling = {each.anchor.lower(): each.anchor for each in reversed(self._written.values())}
        self._spelling.pop(USER, None)
        self._same: dict[str, str] = {}
        self._join_names()
        self._tie_up()
        if self._join_nicknames_of_relations():
            self._tie_up()

    @cached_property
    def known(self) -> frozenset[str]:
        """Every name and unmistakable short form, folded."""
        return frozenset({*self._spelling, *self._short})

    def find(self, reference: Reference) -> list[Route]:
        """Everybody whom the reference may mean now."""
        anchor = reference.anchor.lower()
        anchor = anchor if anchor in self._spelling else self._short.get(anchor, anchor)
        routes = [Route(Person(self._root(anchor)))] if anchor == USER or anchor in self._spelling else []
        return self._along(routes, reference.path) or [
            each for route in routes for each in self._shortcuts(route.person, reference.path)
        ]

    def _shortcuts(self, start: Person, path: tuple[str, ...]) -> list[Route]:
        """My sister's son may have been told of as my nephew, unless he is known to be another's child."""
        steps = list(filter(None, map(relation, _expanded(path))))
        first = next((tie for tie in self.ties(ME) if tie.other == start and tie.relation.kin), None)
        if first and len(self._fitting(ME, first.relation)) == 1:
            steps.insert(0, first.relation)
        elif start != ME:
            return []

        def is_the_way(way: tuple[str, ...]) -> bool:
            return len(way) == len(steps) and all(map(Relation.is_a, steps, way))

        return [
            Route(tie.other, (first.links if first else ()) + tie.links, tie)
            for tie in self.ties(ME)
            if any(map(is_the_way, tie.relation.through))
            and all(each.owner == ME for each in self._into[tie.other] if each.relation.kin)
        ]

    def who(self, reference: Reference, memory: Memory | None = None) -> Route:
        """The one person whom the reference meant when the memory was said."""
        return self._place(reference, (int(memory.last_said.timestamp()), memory.id) if memory else None)

    def names(self, person: Person) -> list[str]:
        """The fullest first."""
        names = [] if person.path else self._names_by_root[person.anchor]
        nicknames = {each.claim.value.lower() for each in self._told if each.claim.relation == ALIAS}
        return sorted(names, key=lambda n: (-len(short_forms(n)), n.lower() in nicknames, -len(n)))

    def name(self, person: Person, chinese: bool) -> str:
        if person.path and (spoken := [name for name, placed in self._placed.items() if placed == person]):
            return min(spoken, key=len)
        anchor = next(iter(self.names(Person(person.anchor))), person.anchor)
        anchor = anchor if anchor == USER else anchor[:1].upper() + anchor[1:]
        return Reference(anchor, person.path).written(chinese)

    def references(self, person: Person) -> list[str]:
        """How memories may refer to them: by a name, or by a relation that they hold or once held."""
        held = {tie.relation.name for tie in self._into[person]}
        unique = {name for name in held if (found := relation(name)) and found.one}
        placed = self._placed.items()
        paths = [name for name, other in placed if other == person or self._written[name].path[-1] in unique]
        return [USER] if person == ME else [*self.names(person), *paths]

    def roles(self, person: Person, chinese: bool) -> list[tuple[str, str]]:
        """What they are to others now, as ("brother", "me")."""
        ties = (tie for tie in self._into[person] if tie.told and self.is_current(tie))
        return list(dict.fromkeys((tie.relation.name, self.name(tie.owner, chinese)) for tie in ties))

    def joining(self, person: Person) -> tuple[int, ...]:
        """The memories that give them another name."""
        told = (each for each in self._told if each.claim.relation == ALIAS and not each.claim.retired)
        return tuple(each.memory_id for each in told if Person(self._root(each.claim.value)) == person)

    def ties_to(self, person: Person) -> list[Tie]:
        """Every relation that they hold or once held."""
        return self._into[person]

    def ties(self, person: Person) -> Iterator[Tie]:
        """Their current relations, also those told from the other side."""
        yield from filter(self.is_current, self._from[person])
        for tie in filter(self.is_current, self._into[person]):
            if back := relation(tie.relation.inverse or ""):
                yield Tie(person, back, tie.owner, tie.told)

    def is_current(self, tie: Tie, at: Moment | None = None) -> bool:
        """Whether the relation holds now or, with `at`, held then."""
        if not tie.relation.one or not tie.told:
            return not (tie.told and tie.told.claim.retired)
        rivals = [t for t in self._from[tie.owner] if t.told and slot(t.relation) == slot(tie.relation)]
        then = [each.since for each in rivals if at is None or each.since <= at]
        if then:
            return tie.since == max(then) and not (at is None and tie.told.claim.retired)
        is_first = tie.since == min(each.since for each in rivals)
        return is_first and not templates.find("people.changed", tie.told.text)

    def has_namesake(self, person: Person) -> bool:
        """Whether the name was given to two of somebody's relations that one person is unlikely to be."""
        ties = [tie for tie in self._into[person] if tie.told and self.is_current(tie)]
        return any(are_apart(one, other) for one in ties for other in ties)

    def sex(self, person: Person) -> str | None:
        told = (tie.relation.sex for tie in self._into[person])
        return next(filter(None, (*told, *map(sex_of, self.names(person)))), None)

    @cached_property
    def _short(self) -> dict[str, str]:
        """The full name for each short form that fits only one."""
        fuller = defaultdict(list)
        for name in self._spelling:
            for form in short_forms(name):
                fuller[form].append(name)
        return {form: names[0] for form, names in fuller.items() if len(names) == 1}

    @cached_property
    def _names_by_root(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for folded, name in self._spelling.items():
            names[self._root(folded)].append(name)
        return names

    def _root(self, name: str) -> str:
        name = name.lower()
        while name in self._same:
            name = self._same[name]
        return name

    def _join(self, one: str, other: str) -> bool:
        one, other = self._root(one), self._root(other)
        if is_news := one != other and USER not in (one, other):
            self._same[other] = one
        return is_news

    def _join_names(self) -> None:
        roles = defaultdict(set)
        first: dict[tuple[int, str], str] = {}
        for each in self._told:
            claim = each.claim
            if claim.relation != ALIAS:
                roles[claim.value.lower()].add((claim.subject.lower(), claim.relation))
            elif not (claim.retired or self._written[claim.subject].path):
                self._join(claim.subject, claim.value)
            elif not claim.retired:  # 儿子小名豆豆，大名陈一鸣 names one son twice.
                self._join(first.setdefault((each.memory_id, claim.subject), claim.value), claim.value)
        for form, full in self._short.items():
            # My brother Tom is not my dentist, Tom Reed.
            differ = roles[form] and roles[full] and not roles[form] & roles[full]
            if form in self._spelling and form == short_forms(full)[0] and not differ:
                self._join(full, form)

    def _join_nicknames_of_relations(self) -> bool:
        """ "My son's nickname is Bun" names the one son who has a name already."""
        joined = False
        for tie in [tie for ties in self._from.values() for tie in ties]:
            if tie.told and tie.told.claim.relation == ALIAS and not tie.relation.crowd:
                alike = (each for each in self._from[tie.owner] if each.relation == tie.relation)
                current = filter(self.is_current, alike)
                named = {each.other for each in current if each.told and each.told.claim.relation != ALIAS}
                joined |= len(named) == 1 and self._join(named.pop().anchor, tie.other.anchor)
        return joined

    def _tie_up(self) -> None:
        """Builds the graph of relations, the shortest paths first, since longer ones lead through them."""
        self._from: dict[Person, list[Tie]] = defaultdict(list)
        self._into: dict[Person, list[Tie]] = defaultdict(list)
        stated = []
        for each in self._told:
            subject = self._written[each.claim.subject]
            path = subject.path if each.claim.relation == ALIAS else (*subject.path, each.claim.relation)
            stated += [(Reference(subject.anchor, steps), each) for steps in {path, _expanded(path)} if steps]
        for role, each in sorted(stated, key=lambda pair: (len(pair[0].path), _vagueness(pair[0]))):
            at, value = (each.said, each.memory_id), self._written[each.claim.value]
            owner = self._place(replace(role, path=role.path[:-1]), at, adds=True).person
            assert role.last
            self._add(Tie(owner, role.last, self._place(value, at, adds=True).person, each))
        paths = [name for name, each in self._written.items() if each.path]
        paths.sort(key=lambda name: _vagueness(self._written[name]))
        self._placed = {name: self._place(self._written[name], None, adds=True).person for name in paths}

    def _add(self, tie: Tie) -> None:
        if tie.owner != tie.other and tie not in self._from[tie.owner]:
            self._from[tie.owner].append(tie)
            self._into[tie.other].append(tie)

    def _place(self, reference: Reference, at: Moment | None, adds: bool = False) -> Route:
        """The one person meant, who is nameless if nobody or several fit. `adds` records such a one."""
        route = Route(Person(self._root(reference.anchor)))
        for step in filter(None, map(relation, _expanded(reference.path))):
            fitting = [
                tie
                for tie in self._fitting(route.person, step, at)
                if tie.told or (step.one and tie.relation.is_a(step.name))
            ]
            named = [tie for tie in fitting if tie.told] or fitting
            sure = {tie.other for tie in named if self._is_surely(tie, step)}
            if len({tie.other for tie in named}) == 1 and sure and not step.crowd:
                route = route.along(named[0])
                continue
            tie = Tie(route.person, step, replace(route.person, path=(*route.person.path, step.name)))
            if adds:
                self._add(tie)
            route = Route(tie.other, route.links)
        return route

    def _fitting(self, person: Person, step: Relation, at: Moment | None = None) -> list[Tie]:
        """The ties that are of this relation, or of a broader one and not ruled out."""
        then = [tie for tie in self._from[person] if self.is_current(tie, at)]
        back = (
            [tie for tie in self.ties(person) if tie not in self._from[person]] if self._into[person] else []
        )
        return [
            tie
            for tie in (*then, *back)
            if tie.relation.is_a(step.name)
            or (step.is_a(tie.relation.name) and step.kin and self.sex(tie.other) in (None, step.sex))
        ]

    def _is_surely(self, tie: Tie, step: Relation) -> bool:
        is_by_sex = step.broader[:1] == (tie.relation.name,) and step.sex and not tie.relation.sex
        has_its_sex = is_by_sex and (step.one or self.sex(tie.other) == step.sex)
        return tie.relation.is_a(step.name) or bool(has_its_sex)

    def _along(self, routes: list[Route], path: tuple[str, ...], may_detour: bool = True) -> list[Route]:
        for step in filter(None, map(relation, _expanded(path))):
            found = [further for route in routes for further in self._step(route, step, may_detour)]
            routes = list({route.person: route for route in reversed(found)}.values())[::-1]
        return routes

    def _step(self, route: Route, step: Relation, may_detour: bool) -> list[Route]:
        ties = self._fitting(route.person, step)
        ties = [tie for tie in ties if self._is_surely(tie, step)] or [tie for tie in ties if tie.told]
        if step.name.startswith(f"{FORMER} "):
            once = (tie for tie in self._from[route.person] if tie.relation.is_a(step.name.partition(" ")[2]))
            ties += [tie for tie in once if not self.is_current(tie)]
        if not may_detour or (step.one and any(tie.told for tie in ties)):
            return list(map(route.along, ties))
        qualifier, is_narrowed, _ = step.name.partition(" ")
        if not ties and is_narrowed and step.broader and (broader := relation(step.broader[0])):
            # "My college roommate" may have been told of as "my roommate from college", and 二姐 as 姐.
            broad = self._fitting(route.person, broader)
            ties = [tie for tie in broad if tie.told and qualifier in tie.told.text.lower()]
            ties = ties or [tie for tie in broad if has_han(step.name) and tie.relation.name == broader.name]
        detours = (each for steps in step.through for each in self._along([route], steps, False))
        return [*map(route.along, ties), *(each for each in detours if each.person not in (route.person, ME))]


def slot(between: Relation) -> str:
    """Relations that share their one value: a wife takes the place of a girlfriend."""
    return "partner" if between.is_a("partner") else between.name


def are_apart(one: Tie, other: Tie) -> bool:
    """Whether two memories give somebody relations of two kinds, such as a brother and a dentist."""
    families = {(tie.relation.broader or (tie.relation.name,))[-1] for tie in (one, other)}
    return one.owner == other.owner and len(families) == 2 and one.links != other.links


def _expanded(path: tuple[str, ...]) -> tuple[str, ...]:
    """The path in plain steps: a mother-in-law is a spouse's mother."""
    return tuple(part for step in filter(None, map(relation, path)) for part in step.same_as or (step.name,))


def _vagueness(reference: Reference) -> int:
    """ "My husband" must be placed before "my spouse", which a mother-in-law implies."""
    return -sum(len(found.broader) for step in _expanded(reference.path)[:1] if (found := relation(step)))
