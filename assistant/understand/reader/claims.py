"""Reads what a sentence claims of people, clause by clause. The wording is in `data/language/people.toml`."""

import re
from functools import lru_cache

from assistant.core.structure import USER, Claim
from assistant.understand.reader.clauses import ClauseReader, ClauseReading
from assistant.understand.reader.relations import Reference, has_one_value, relation

LONGEST = 1000
"""Characters of a text that are read."""


def claims_in(text: str, about: tuple[str, ...] = ()) -> tuple[Claim, ...]:
    """`about` holds names that the text may use, and first whom its pronouns mean."""
    return reading(text, about).claims


@lru_cache(maxsize=512)
def reading(text: str, about: tuple[str, ...] = (), known: frozenset[str] = frozenset()) -> ClauseReading:
    """`known` holds further names, folded. Callers share the result and must not change it."""
    given = [Reference.parse(name) for name in about]
    names = known | {person.anchor.lower() for person in given if person.anchor != USER}
    found = ClauseReader(text[:LONGEST], names, next(iter(given), None)).read()
    # A value with a verb of its own has run on into other news, which retiring it would hide.
    found.stated = [
        each
        for each in found.stated
        if not (has_one_value(each.claim.relation) and re.search(r".是.|\w is \w", each.claim.value))
    ]
    return found


def current_text(text: str, claims: tuple[Claim, ...], about: tuple[str, ...] = (), mark: str = "") -> str:
    """The text without its retired details, and with `mark` after each retired relation."""
    retired = [claim for claim in claims if claim.retired]
    if not retired:
        return text
    stated = reading(text, about, frozenset(c.subject.lower() for c in retired if c.subject != USER)).stated
    places = {(each.claim.relation, each.claim.value.lower()): (each.start, each.end) for each in stated}
    edits = set()
    for claim in retired:
        at = text.lower().find(claim.value.lower())
        start, end = places.get((claim.relation, claim.value.lower()), (at, at + len(claim.value)))
        if start >= 0:
            edits.add((end, end, mark) if mark and relation(claim.relation) else (start, end, "[…]"))
    for start, end, words in sorted(edits, reverse=True):
        text = text[:start] + words + text[end:]
    return text
