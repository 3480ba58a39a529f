"""A text made ready for the grammar, and what the words around a date say about it."""

import re
from collections.abc import Iterator
from functools import cache

from assistant.core.text import HAN, has_han, simplified, well_formed
from assistant.understand.dates.rules import Grammar, Piece, grammar_of, scan
from assistant.understand.dates.slots import Lean, Slots

_REACH = 80
# As long as "on the ": a clause this short before its date has not reached its verb.
_LEAD_IN = 7
_LEANS: dict[str | None, Lean] = {"past": -1, "future": 1}
_FOLDING = (
    {code: chr(code - 0xFEE0).lower() for code in range(0xFF01, 0xFF5F)}
    | {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}
    | str.maketrans("\t\r\u00a0\u2009\u202f\u3000‘’–—−〜○", "      ''---~〇")
)


@cache
def _idle_spaces(chinese: bool) -> re.Pattern[str]:
    beside_figures = rf"|(?<=\d) (?=[{HAN}])|(?<=[{HAN}]) (?=\d)" if chinese else ""
    return re.compile(rf"^ |(?<= ) {beside_figures}")


class Passage:
    """`text` is in lower case, half width and simplified script, without the spaces that mean nothing."""

    def __init__(self, original: str) -> None:
        chinese = has_han(original)
        folded = simplified(well_formed(original)).translate(_FOLDING)
        idle = {found.start() for found in _idle_spaces(chinese).finditer(folded)}
        self._origins = [index for index in range(len(folded)) if index not in idle]
        self.text = "".join(folded[index] for index in self._origins)
        has_words = re.search("[a-z]{2}", self.text)
        self.language = "zh" if chinese else "en" if has_words else None
        english = has_words or not chinese
        self._grammars = [grammar_of(name) for name, used in (("zh", chinese), ("en", english)) if used]

    def pieces(self) -> Iterator[Piece]:
        return scan(self.text, self._grammars)

    def search(self, name: str) -> Iterator[tuple[Slots, int, int]]:
        """The slots and the stretch of each match of that pattern in `[changes]`."""
        for grammar in self._grammars:
            rule, position = {"match": grammar.tables["changes"][name]}, 0
            while piece := grammar.next_piece(rule, self.text, position):
                yield piece.slots, piece.start, (position := piece.end)

    def says(self, name: str) -> bool:
        return any(self.search(name))

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of `text` lies in the original."""
        return self._origins[start], self._origins[end - 1] + 1

    def links(self, kind: str, left: Piece, right: Piece) -> bool:
        """Whether all that stands between two pieces is that kind of link."""
        return any(
            grammar.pattern(grammar.tables["links"][kind]).fullmatch(self.text, left.end, right.start)
            for grammar in self._grammars
        )

    def role(self, name: str, piece: Piece) -> tuple[int, int] | None:
        """The piece's stretch together with the words that give it this role, if there are any."""
        for grammar in self._grammars:
            before, after = grammar.tables["before"].get(name), grammar.tables["after"].get(name)
            if after and (found := grammar.follows(after, self.text, piece.end)):
                return piece.start, found.end()
            if before and (found := grammar.precedes(before, self.text, piece.start)):
                return piece.start - len(found[0]), piece.end
        return None

    def are_near(self, left: Piece, right: Piece, divider: str | None = None) -> bool:
        """Whether two pieces are close, with no `divider` ("boundary" of a clause, or "sentence") between."""
        return right.start - left.end <= _REACH and not (
            divider
            and any(self._cue(g, divider).search(self.text, left.end, right.start) for g in self._grammars)
        )

    def mentions(self, cue: str, piece: Piece) -> bool:
        """Whether the piece's clause holds a word of that kind."""
        return any(
            self._cue(grammar, cue).search("\n".join(self._sides(grammar, piece, 0, len(self.text))))
            for grammar in self._grammars
        )

    def lean(self, piece: Piece, start: int, end: int) -> Lean:
        """The tense of the piece's clause, judged by the text between `start` and `end`."""
        for grammar in self._grammars:
            clauses = grammar.tables["clauses"]
            verbs = grammar.pattern("|".join(f"(?P<{t}>{clauses[t]})" for t in ("neutral", "future", "past")))
            before, after = (
                [lean for found in verbs.finditer(side) if (lean := _LEANS.get(found.lastgroup))]
                for side in self._sides(grammar, piece, start, end)
            )
            if clauses["verb_comes"] == "before":
                leans = before[-1:] + after
            else:
                # In 订了周三的票 the verb is over, but Wednesday is not.
                leans = after + ([] if self.role("topic", piece) else before[-1:])
            if leans:
                return leans[0]
        return 0

    def _sides(self, grammar: Grammar, piece: Piece, start: int, end: int) -> tuple[str, str]:
        """The piece's clause before and after it. A comma after an opening date ends no clause."""
        boundary = self._cue(grammar, "boundary")
        before = self.text[max(start, piece.start - _REACH) : piece.start]
        after = self.text[piece.end : min(end, piece.end + _REACH)]
        cuts = [found.end() for found in boundary.finditer(before)]
        before = before[cuts[-1] :] if cuts else before
        after = after.removeprefix(",") if len(before) <= _LEAD_IN else after
        cut = boundary.search(after)
        return before, after[: cut.start()] if cut else after

    @staticmethod
    def _cue(grammar: Grammar, name: str) -> re.Pattern[str]:
        return grammar.pattern(grammar.tables["clauses"][name])
