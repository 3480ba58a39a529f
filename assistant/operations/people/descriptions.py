"""Finds somebody by a detail of theirs: "the one who lives in Suzhou"."""

import re
from dataclasses import dataclass, replace

from assistant.core.memory import OWN_KINDS, Filters
from assistant.core.text import has_han
from assistant.operations.people.asked import cues_in
from assistant.operations.people.identities import Circle, Route
from assistant.operations.people.records import named_in, read_knowing
from assistant.store import keywords
from assistant.understand import templates
from assistant.understand.reader.relations import Reference
from assistant.understand.sentence import Sentence, weight
from assistant.understand.terms import terms
from assistant.understand.vocabulary import Word

_SOMEBODY = re.compile(r"@(?![a-z\d-]+\.)")
"""The mark for a person, and not that of an email address."""


@dataclass(frozen=True)
class Subject:
    routes: list[Route]
    reference: Reference
    rest: str = ""
    """The words beside a description, which may be the question."""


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
            if _SOMEBODY.search(clue) or _SOMEBODY.search(rest):
                continue
            if not has_han(clue):
                clue, _, rest = clue.partition(",")
                rest = f"{framed[: framed.index(clue)]},{rest}"
            if found := _holders(circle, clue, routes or None):
                return replace(
                    found, rest=f"@{rest},{found.rest}" if has_han(clue) else _asking(rest, found.rest)
                )
    epithet = None if any(each.routes for each in roles) else templates.find("people.epithet", text)
    if epithet and (found := _holders(circle, epithet.slots["clue"], None)):
        return replace(found, rest=f"{text[: epithet.start]}@{text[epithet.end :]}")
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
    cues = [found for found, _ in cues_in(clue)]
    telling = [word for word in words if not any(cue.start <= word.start < cue.end for cue in cues)] or words
    sought = keywords.holders(
        database,
        {term for word in telling for term in terms(word.text)} | {*terms(clue if has_han(clue) else "")},
    )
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
            values = (c.value for c in found.claims if c.subject == owner.written(found.is_chinese))
            if has_han(clue) and any(
                _is_all_of(value, clue, cues) for value in values if value not in outdated
            ):
                share, held = 1, telling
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


def _is_all_of(value: str, clue: str, cues: list[templates.Found]) -> bool:
    """Whether the clue is the value and the detail's name, however 高中学历 was cut into words."""
    return any(f"{value}{cue.text}" in clue or clue.endswith(f"{cue.text}是{value}") for cue in cues)


def _covers(said: Sentence, word: Word) -> float:
    """A figure is there or not: 61 is not like 16."""
    if any(character.isdigit() for character in word.text):
        return float(re.search(rf"(?<!\d)0?{re.escape(word.text.lstrip('0'))}(?!\d)", said.text) is not None)
    return said.covers(word)
