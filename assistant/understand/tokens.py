"""Cuts a text into what the encoder labels: words, numbers, signs and single Chinese characters."""

import re
from dataclasses import dataclass

from assistant.core.text import HAN, has_han
from assistant.understand.bert import END, START, Model

_TOKEN = re.compile(rf"\d+(?:[.,:/-]\d+)*|[{HAN}]|['’]s\b|[^\W\d_{HAN}]+(?:['’](?!s\b)[a-z]+)?|\S")
_SPACE = 6
"""The id of the mark that the tokenizer puts before a word."""
_MOST_PIECES = 5


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    """What the encoder is given."""
    places: list[tuple[int, int]]
    """Where each token starts and ends in the text."""
    anchors: list[int]
    """The position in `ids` whose state stands for each token."""


def tokenised(model: Model, text: str, after: str = "") -> Tokens:
    """`after` is the operation of the turn before, which a follow-up leans on."""
    ids = [START, *([*model.token_ids(after.replace("_", " ")), END] if after else [])]
    places, anchors = [], []
    for token in _TOKEN.finditer(text):
        if has_han(token[0]):
            # Between Chinese characters, a space does the work of a comma.
            ids += [_SPACE] * text[token.start() - 1 : token.start()].isspace()
            pieces = [model.piece_id(token[0])]
        else:
            pieces = [piece for piece in model.token_ids(token[0]) if piece != _SPACE] or [_SPACE]
        places.append(token.span())
        anchors.append(len(ids))
        ids += pieces[:_MOST_PIECES]
    return Tokens([*ids, END], places, anchors)
