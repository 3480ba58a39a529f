"""Finds somebody by a detail of theirs: "the one who lives in Suzhou"."""

import re
from collections.abc import Iterator

from assistant.core.memory import OWN_KINDS, Filters, Memory
from assistant.core.text import folded, has_han
from assistant.operations.people.identities import ME, Identities, Route
from assistant.operations.people.records import named_in
from assistant.search.question import subject_of
from assistant.store import keywords
from assistant.understand import templates
from assistant.understand.reader.claims import current_text
from assistant.understand.reader.relations import Reference
from assistant.understand.terms import terms

_SOMEBODY = re.compile(r"@(?![a-z\d-]+\.)")
"""The mark for a person, and not that of an email address."""


def described(identities: Identities, text: str) -> tuple[list[Route], str, str] | None:
    """Whom the text describes, and its words before and after the description."""
    for framed, among in _framings(identities, text):
        for slots in templates.matches("people.described", framed):
            clue, rest = slots["clue"], slots.get("rest", "")
            if _SOMEBODY.search(clue) or _SOMEBODY.search(rest):
                continue
            if has_han(clue):
                routes, _ = _holders(identities, clue, among)
                before = ""
            else:
                frame = templates.find("people.frame", before := framed[: framed.find(clue)])
                clue, comma, rest = clue.partition(",")
                routes, left_over = _holders(identities, clue, among)
                before, rest = before[: frame.start] if frame else "", left_over + comma + rest
            if routes:
                return routes, before, rest
    epithet = templates.find("people.epithet", text)
    if epithet and not any(named.routes for named in named_in(identities, text)):
        routes, _ = _holders(identities, epithet.slots["clue"], None)
        return (routes, text[: epithet.start], text[epithet.end :]) if routes else None
    return None


def _framings(identities: Identities, text: str) -> Iterator[tuple[str, list[Route] | None]]:
    """The text with `@` for each word such as "colleague", with those whom it may mean, and then as it is."""
    for named in named_in(identities, text):
        if named.reference.path and not (mention := named.mention).role:
            mark = "the @" if text.isascii() else "@"
            yield text[: mention.start] + mark + text[mention.end :], named.routes or None
    yield text, None


def _holders(identities: Identities, clue: str, among: list[Route] | None) -> tuple[list[Route], str]:
    """The people whose memories hold most of the clue, and the end of the clue that none of them holds."""
    database, sought = identities.store.database, subject_of(clue)
    ids = keywords.candidates(database, keywords.holders(database, sought), Filters(kinds=OWN_KINDS), 50)
    scored: list[tuple[int, Route, str]] = []
    for memory in identities.store.many(sorted(ids, reverse=True)):
        said = set(terms(current_text(memory.text, memory.claims)))
        held = [term for term in sought if term in said]
        counted = sought if has_han(clue) or not held else sought[: sought.index(held[-1]) + 1]
        has_its_figures = all(term in held for term in counted if term.isdigit())
        route = _told_of(identities, memory, set(held))
        is_among = route and (among is None or route.person in {each.person for each in among})
        if route and is_among and 2 * len(held) >= len(counted) > 0 and has_its_figures:
            scored.append((len(counted) + len(held), route, held[-1]))
    best = [each for each in scored if each[0] == max(score for score, *_ in scored)]
    if not best:
        return [], ""
    ends = (word.end() for word in re.finditer(r"\w+", clue) if best[0][2] in terms(word[0]))
    return [*{route.person: route for _, route, _ in best}.values()], clue[next(ends, len(clue)) :]


def _told_of(identities: Identities, memory: Memory, held: set[str]) -> Route | None:
    """The subject of its claim with those words, or else the first person whom it is about."""
    names = [claim.subject for claim in memory.claims if held.intersection(terms(folded(claim.value)))]
    people = (identities.who(Reference.parse(name), memory).person for name in names or memory.about)
    return next((Route(person, (memory.id,)) for person in people if person != ME), None)
