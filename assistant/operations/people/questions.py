"""Works out whom a question is about, so that "my sister's birthday" is answered by "Anna's birthday is…"."""

import re
from dataclasses import dataclass

from assistant.core.memory import Memory
from assistant.core.text import folded, has_han
from assistant.operations.people.descriptions import described
from assistant.operations.people.identities import ME, Identities, Route
from assistant.operations.people.records import links_to, memories_of, named_in, routes_to
from assistant.understand import templates
from assistant.understand.reader.relations import Reference

MOST_PEOPLE = 8
_PRONOUN = re.compile(r"\b(?:(?:he|she|they|him|them)|(?P<whose>his|her|their))\b|(?<!其)[他她]们?", re.I)


@dataclass(frozen=True)
class Inquiry:
    """A question, cut at the words for whom it is about."""

    identities: Identities
    routes: list[Route]
    before: str
    words: str
    after: str
    reference: Reference

    @property
    def text(self) -> str:
        return self.with_name(self.words)

    @property
    def names(self) -> list[str]:
        chinese = has_han(self.text)
        return [*dict.fromkeys(self.identities.name(route.person, chinese) for route in self.routes)]

    @property
    def wants_a_name(self) -> bool:
        return templates.says("people.who", self.with_name("@"))

    def with_name(self, name: str) -> str:
        return f"{self.before}{name}{self.after}"

    def called(self) -> dict[Memory, str]:
        """Each memory about them, newest first, with what it calls them."""
        identities, found = self.identities, {}
        for route in self.routes:
            for memory in memories_of(identities, route):
                names = (
                    n
                    for n in memory.about
                    if identities.who(Reference.parse(n), memory).person == route.person
                )
                name = next(names, identities.name(route.person, has_han(memory.text)))
                is_as_asked = (
                    folded(self.words) in folded(memory.text) or Reference.parse(name) == self.reference
                )
                found[memory] = self.words if is_as_asked else name
        return found

    def links(self, answers: list[Memory]) -> list[Memory]:
        """The memories that show why these answers are about whom the question named."""
        found = (links_to(self.identities, route, self.reference, answers) for route in self.routes)
        return [*dict.fromkeys(link for links in found for link in links)]

    def introductions(self) -> list[Memory]:
        """The memories that say who they are."""
        identities, ids = self.identities, list[int]()
        for route in self.routes:
            if route.links or route.person.path:
                ids += route.links[::-1]
                continue
            ties = [*filter(identities.is_current, identities.ties_to(route.person))]
            ties = ties or [*identities.ties(route.person)]
            ties += [far for tie in ties if tie.owner != ME for far in identities.ties_to(tie.owner)]
            ids += [link for tie in ties if identities.is_current(tie) for link in tie.links]
            ids += identities.joining(route.person)
        return identities.store.many(dict.fromkeys(ids))


def inquire(identities: Identities, question: str, about: str | None = None) -> Inquiry | None:
    """None if it is about nobody who is known. `about` names or describes the person, if the caller knows."""
    if not about:
        return _in(identities, question[: templates.LONGEST_TEXT], ())
    meant = _routes(identities, about)
    if not meant:
        return None
    inside = _in(identities, question, (about,))
    if inside and {route.person for route in inside.routes} & {route.person for route in meant}:
        return inside
    gap = "" if has_han(question) or not question else " "
    words = about if routes_to(identities, about) else identities.name(meant[0].person, has_han(about))
    return Inquiry(identities, meant[:MOST_PEOPLE], "", words, gap + question, Reference.parse(words))


def _routes(identities: Identities, about: str) -> list[Route]:
    if named := [route for words in about.split(" & ") for route in routes_to(identities, words)]:
        return named
    found = described(identities, about)
    return found[0] if found else []


def _in(identities: Identities, question: str, recent: tuple[str, ...]) -> Inquiry | None:
    if found := described(identities, question):
        routes, before, after = found
        name = identities.name(routes[0].person, has_han(question))
        if pronoun := _PRONOUN.search(after):  # "The one who lives in Suzhou, what is his hobby?"
            before, after = after[: pronoun.start()], "'s" * bool(pronoun["whose"]) + after[pronoun.end() :]
        return Inquiry(identities, routes[:MOST_PEOPLE], before.lstrip(" ,，"), name, after, Reference(""))
    for named in named_in(identities, question, recent):
        start, end = named.mention.start, named.mention.end
        if routes := named.routes[:MOST_PEOPLE]:
            return Inquiry(
                identities, routes, question[:start], question[start:end], question[end:], named.reference
            )
    return None


def without_pronouns(identities: Identities, question: str, recent: list[str]) -> str:
    """The question with whoever was last spoken of in place of its first "he" or "her"."""
    for named in named_in(identities, question, recent):
        if found := _PRONOUN.match(question, named.mention.start):
            name = named.reference.written(has_han(question))
            end = found.end()
            is_whose = found["whose"] and end == named.mention.end and question[end:].strip(" ?")
            return question[: found.start()] + name + "'s" * bool(is_whose) + question[named.mention.end :]
    return question
