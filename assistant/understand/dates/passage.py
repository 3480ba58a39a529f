"""A text made ready for the grammar, and what the words around a date say about it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

from assistant.core.text import HAN, has_han, simplified, well_formed
from assistant.understand.dates.rules import Grammar, Piece, grammar_of, scan
from assistant.understand.dates.slots import Lean, Slots

_REACH = 80
# As long as "on the ": a clause this short before its date has not reached its verb.
_LEAD_IN = 7
_WORDS = re.compile(r"\w(.*\w)?", re.DOTALL)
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


@dataclass(frozen=True)
class Mark:
    """A stretch of a text that is known to be a date, and whether of something past or to come."""

    start: int
    end: int
    lean: Lean = 0


class Passage:
    """`text` is in lower case, half width and simplified script, without the spaces that mean nothing.

    Within `marks` it is also in the grammar's own spelling. A task has an hour for each part of the day.
    """

    def __init__(self, original: str, marks: Sequence[Mark] = (), is_task: bool = False) -> None:
        chinese = has_han(original)
        folded = simplified(well_formed(original)).translate(_FOLDING)
        idle = {found.start() for found in _idle_spaces(chinese).finditer(folded)}
        self._origins = [index for index in range(len(folded)) if index not in idle]
        self.text = "".join(folded[index] for index in self._origins)
        has_words = re.search("[a-z]{2}", self.text)
        self.language = "zh" if chinese else "en" if has_words else None
        english = has_words or not chinese
        self._grammars = [grammar_of(name) for name, used in (("zh", chinese), ("en", english)) if used]
        self.is_task = is_task
        for mark, grammar in product(marks, self._grammars):
            self._respell(self._placed(mark), grammar)
        placed = sorted((self._snapped(self._placed(mark)) for mark in marks), key=lambda mark: mark.start)
        self.marks = [mark for mark in placed if mark.start < mark.end and not self.role("no_date", mark)]

    def _placed(self, mark: Mark) -> Mark:
        return Mark(bisect_left(self._origins, mark.start), bisect_left(self._origins, mark.end), mark.lean)

    def _snapped(self, mark: Mark) -> Mark:
        """A mark that ends at a number takes in its unit ("in 10 days"), or lets go of it (8点6个人)."""
        for grammar in self._grammars:
            edges = grammar.tables["mark_ends"]
            if count := grammar.follows(edges["opening_count"], self.text, mark.start):
                mark = replace(mark, start=count.end())
            if unit := grammar.follows(edges["unit"], self.text, mark.end):
                return replace(mark, end=unit.end())
            if number := grammar.precedes(edges["counting"], self.text, mark.end):
                return replace(mark, end=mark.end - len(number[0]))
        return mark

    def _respell(self, mark: Mark, grammar: Grammar) -> None:
        for start, end, word in reversed(list(grammar.respellings(self.text, mark.start, mark.end))):
            self.text = self.text[:start] + word + self.text[end:]
            self._origins[start:end] = [self._origins[start]] * (len(word) - 1) + [self._origins[end - 1]]

    def pieces(self) -> Iterator[Piece]:
        if not self.marks:
            return scan(self.text, self._grammars)
        return (piece for piece in self.marked_pieces if piece.slots)

    @cached_property
    def marked_pieces(self) -> list[Piece]:
        """Each mark is read with nothing around it, since what the neighbours suggest is already settled."""
        found = list(scan(self.text, self._grammars))
        stretches: list[tuple[int, int]] = []
        for mark in self.marks:
            # The parser's edges can fall inside a date.
            cut: list[Mark | Piece] = [
                mark,
                *(piece for piece in found if piece.start < mark.end and mark.start < piece.end),
            ]
            start, end = min(each.start for each in cut), max(each.end for each in cut)
            if stretches and start <= stretches[-1][1] + 1:
                start, end = stretches[-1][0], max(end, stretches.pop()[1])
            stretches.append((start, end))
        for start, end in stretches:
            found = [piece for piece in found if not start <= piece.start < end] + [
                Piece(piece.slots, start + piece.start, start + piece.end, firm=True)
                for piece in scan(self.text[start:end], self._grammars, is_marked=True)
            ]
        return sorted(found, key=lambda piece: piece.start)

    def mark_of(self, piece: Piece) -> Mark | None:
        marks = (mark for mark in self.marks if mark.start < piece.end and piece.start < mark.end)
        return max(marks, key=lambda mark: mark.lean, default=None)

    def unread(self, mark: Mark, read: Sequence[Piece]) -> tuple[int, int] | None:
        """The stretch of a mark that holds its words which are in none of the pieces, and are no filler."""
        left = list(self.text[: mark.end])
        for piece in read:
            left[piece.start : piece.end] = " " * len(left[piece.start : piece.end])
        rest = "".join(left)
        for grammar in self._grammars:
            rest = grammar.pattern(grammar.tables["links"]["filler"]).sub(lambda f: " " * len(f[0]), rest)
        found = _WORDS.search(rest, mark.start)
        return found.span() if found else None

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

    def role(self, name: str, piece: Piece | Mark) -> tuple[int, int] | None:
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
        own = f"\n{self.text[piece.start : piece.end]}\n" if cue == "evening" else "\n"
        return any(
            self._cue(grammar, cue).search(own.join(self._sides(grammar, piece, 0, len(self.text))))
            for grammar in self._grammars
        )

    def lean(self, piece: Piece, start: int, end: int) -> Lean:
        """Its mark's lean, or else its tense. What was promised is still to come."""
        if self.role("promised", piece):
            return 1
        mark = self.mark_of(piece)
        return mark.lean if mark and mark.lean else self.tense(piece, start, end)

    def tense(self, piece: Piece, start: int, end: int) -> Lean:
        """That of its clause, judged by the text between `start` and `end`."""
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
                # In 订了周三的票 the verb is over, but Wednesday is not. Each date has its own 了.
                own = [lean for lean in before[-1:] if lean > 0 or not start]
                leans = after + ([] if self.role("topic", piece) else own)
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
