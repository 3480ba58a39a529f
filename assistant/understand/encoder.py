"""Runs the trained encoder: where each request starts, what it wants, and what its words stand for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from assistant.core.errors import UnavailableError
from assistant.core.reporting import Reporter
from assistant.core.text import well_formed
from assistant.understand.bert import Model, Values, loaded, prepared
from assistant.understand.checkpoints import PARSER, thresholds
from assistant.understand.labelled import Labelled, Span
from assistant.understand.labels import FLAGS, OPERATIONS, PEOPLE, ROLES
from assistant.understand.tokens import tokenised

MOST_PIECES = 500
"""The model has no positions beyond 512."""
TOKEN_OUTPUTS = (len(ROLES) + 1, 1, len(PEOPLE) + 1, 1, 1)
"""For each token: its role, whether a role's span begins, the same for people, and whether a request does."""
_LONGEST_READ = 2000
_SENTENCES = re.compile(r"(?s).{1,160}(?:$|[\n。！？；]|[.!?;] )|.{1,160}")


def parser_model() -> Model | None:
    """The tuned model, if its base has been downloaded."""
    if not PARSER.base.folder.is_dir():
        return None
    try:
        prepared(PARSER, Reporter())
        return loaded(PARSER)
    except UnavailableError:
        return None


def labels_of(text: str) -> list[Labelled] | None:
    """The parts of a stored text, with their offsets in it. None with no encoder."""
    if not (model := parser_model()):
        return None
    # It learnt from short messages, so a longer text is read a few sentences at a time.
    pieces = _SENTENCES.finditer(text[:_LONGEST_READ])
    return [
        replace(part, offset=piece.start() + part.offset)
        for piece in pieces
        for part in labelled(model, piece[0])
    ]


@lru_cache(maxsize=256)  # A sentence is read as a draft, and again as it is stored.
def labelled(model: Model, text: str, after: str = "") -> tuple[Labelled, ...]:
    """One for each request. A text with no tokens has none."""
    tokens = tokenised(model, well_formed(text), after)
    anchors = [anchor for anchor in tokens.anchors if anchor < MOST_PIECES]
    if not anchors:
        return ()
    states = model.states([tokens.ids[:MOST_PIECES]])[0][anchors]
    roles, role_begins, people, person_begins, starts = np.split(
        model.layer("tokens", states), np.cumsum(TOKEN_OUTPUTS)[:-1], axis=1
    )
    roles, people, found = _softmax(roles), _softmax(people), []
    cuts = [0, *(at for at in range(1, len(anchors)) if starts[at, 0] > 0), len(anchors)]
    for first, last in pairwise(cuts):
        part, offset = slice(first, last), tokens.places[first][0]
        said = text[offset : tokens.places[last][0] if last < len(anchors) else len(text)].rstrip()
        places = [(start - offset, end - offset) for start, end in tokens.places[part]]
        mean = states[part].mean(axis=0)
        chances = _softmax(model.layer("operation", mean) / thresholds()["temperature"])
        flags = 1 / (1 + np.exp(-model.layer("flags", mean)))
        passage = Labelled(
            said,
            offset,
            dict(zip(OPERATIONS, chances.tolist(), strict=True)),
            dict(zip(FLAGS, flags.tolist(), strict=True)),
            tuple(_spans(said, places, ROLES, roles[part], role_begins[part])),
            tuple(_spans(said, places, PEOPLE, people[part], person_begins[part])),
        )
        found.append(passage)
    return tuple(found)


def _spans(
    text: str, places: list[tuple[int, int]], tags: tuple[str, ...], chances: Values, begins: Values
) -> Iterator[Span]:
    """Tokens vote on their span's tag, so that one unsure token does not cut a sum or a date in two."""
    inside = chances[:, 0] < 0.5
    is_alike = (chances[1:, 1:] * chances[:-1, 1:]).sum(axis=1) > 0.02
    goes_on = [False, *(inside[1:] & inside[:-1] & is_alike & (begins[1:, 0] < 0)), False]
    for first in (at for at in range(len(places)) if inside[at] and not goes_on[at]):
        last = goes_on.index(False, first + 1)
        votes, start, end = chances[first:last, 1:].mean(axis=0), places[first][0], places[last - 1][1]
        if (tag := tags[int(votes.argmax())]) in PEOPLE and text[start + 1 : end].endswith(("'s", "’s")):
            end -= 2
        yield Span(tag, start, end, text[start:end], float(votes.max()))


def _softmax(scores: Values) -> Values:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))
