"""Joins the pieces of a passage into whole dates, spans and repetitions."""

from collections.abc import Callable
from dataclasses import replace

from assistant.when.grammar import Piece
from assistant.when.passage import Passage
from assistant.when.slots import CLOCK, PINNING, QUALIFIERS, Slots, fit_together, levels, only, without

_Joiner = Callable[[Passage, Piece, Piece], Piece | None]
_LIMITS = frozenset({"length", "count"})


def phrases(passage: Passage) -> list[Piece]:
    """Runs of pieces that stand side by side, such as "next Friday at 3pm" and "3 to 5 May"."""
    pieces = _joined(passage, passage.pieces(), _adjacent)
    pieces = _joined(passage, pieces, _listed)
    return _joined(passage, pieces, _span)


def dates(passage: Passage, pieces: list[Piece]) -> list[Piece]:
    """The phrases, with those joined that belong together though they stand apart."""
    pieces = [piece for piece in pieces if piece.firm or piece.slots.keys() <= CLOCK | _LIMITS | {"every"}]
    return [piece for piece in _joined(passage, pieces, _apart) if is_date(piece)]


def is_date(piece: Piece) -> bool:
    slots = piece.slots
    lacks_anchor = "anchored" in slots and not levels(slots)
    return piece.firm and not slots.keys() <= QUALIFIERS and not lacks_anchor


def _joined(passage: Passage, pieces: list[Piece], join: _Joiner) -> list[Piece]:
    result: list[Piece] = []
    for piece in pieces:
        while result and (both := join(passage, result[-1], piece)):
            result.pop()
            piece = both
        result.append(piece)
    return result


def _adjacent(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    if not passage.links("glue", left, right):
        return None
    first, second = left.slots, right.slots
    if "implied" in first and "day_step" in first and levels(second) - levels({"hour": 0}):
        first = {}
    if "implied" in second and "day_step" in second:
        second = {} if levels(first) else second
    if not fit_together(first, second) or (
        "anchored" in second and not passage.is_chinese and levels(first) - {5}
    ):
        return None
    # "Ten in the morning" is a time, but "the second at night" is no day.
    vouches = [piece for piece in (left, right) if not piece.slots.keys() <= {"part", "length", "count"}]
    firm = left.firm or right.firm or len(vouches) == 2 or {"hour", "part"} <= (first | second).keys()
    return Piece(first | second, left.start, right.end, firm)


def _listed(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    """Joins "every Tuesday and Thursday", "Monday to Friday every week" and 每月1号和15号."""
    if "every" not in left.slots | right.slots or ("hour" in left.slots and "hour" in right.slots):
        return None
    slots = right.slots | left.slots
    if "weekday" in left.slots and "weekday" in right.slots:
        first, last = left.slots["weekday"], right.slots["weekday"]
        more = [last]
        if passage.links("range", left, right) and not passage.role("until", right):
            more = [(first + step + 1) % 7 for step in range((last - first) % 7)]
        elif passage.links("range", left, right) and passage.is_chinese:
            more = list(range(first + 1, last + 1))
        elif not passage.links("list", left, right) and not passage.links("glue", left, right):
            return None
    elif "day" in left.slots and "day" in right.slots and passage.links("list", left, right):
        if "month" in slots:
            return None
        more = [right.slots["day"]]
    else:
        return None
    slots["also"] = sorted({*left.slots.get("also", []), *more, *right.slots.get("also", [])})
    return Piece(slots, left.start, right.end, True)


def _span(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    between = passage.links("list", left, right) and passage.role("between", left)
    if left.until is not None or not (between or passage.links("range", left, right)):
        return None
    if not levels(left.slots) | levels(right.slots) or passage.role("dropped", left):
        return None
    if left.slots.keys() <= QUALIFIERS or right.slots.keys() <= QUALIFIERS:
        return None
    start, end = left.slots, right.slots
    if start.keys() <= CLOCK and "hour" in end and "every" in end:
        start, end = start | without(end, CLOCK), only(end, CLOCK)
    elif "every" in end:
        return None
    elif "hour" in end and "hour" not in start and "every" not in start:
        # 周五到下午三点 is rare beside "go on Friday to 3pm Mass".
        end = end if levels(end) - levels({"hour": 0}) else {}
    return Piece(start, left.start, right.end, True, end) if end else None


def _apart(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    if not passage.are_near(left, right):
        return None
    in_sentence = passage.are_near(left, right, "sentence")
    if not fit_together(left.slots, right.slots):
        return None
    if right.slots.keys() <= CLOCK:
        belongs = left.firm and _takes_a_time(left.slots) and ("hour" in right.slots or in_sentence)
        belongs = belongs or (left.slots.keys() <= CLOCK and passage.are_near(left, right, "boundary"))
    elif left.slots.keys() <= CLOCK:
        belongs = _takes_a_time(right.slots) and passage.are_near(left, right, "boundary")
        belongs = belongs and "hour" in left.slots and not passage.role("topic", right)
    elif right.slots.keys() <= _LIMITS:
        belongs = (
            in_sentence and left.firm and ("every" in left.slots or passage.are_near(left, right, "boundary"))
        )
    else:
        belongs = in_sentence and _narrows(passage, left, right)
    if not belongs or (left.until is not None and right.until is not None):
        return None
    slots = left.slots | right.slots
    firm = left.firm or right.firm or {"hour", "part"} <= slots.keys()
    return replace(left, slots=slots, end=right.end, firm=firm, until=left.until or right.until)


def _takes_a_time(slots: Slots) -> bool:
    return bool(slots.keys() & {"day", "day_step", "weekday", "holiday", "left", "every", "shift"})


def _narrows(passage: Passage, left: Piece, right: Piece) -> bool:
    """Whether the right piece picks a day out of the left: 下个月去上海，15号出发."""
    if left.until is not None or right.slots.keys() & (PINNING | {"month", "holiday", "left", "every"}):
        return False
    if any(passage.role(name, right) for name in ("until", "since", "start", "before")):
        return False
    every, named = left.slots.get("every"), levels(left.slots) - levels({"hour": 0})
    if "weekday" in right.slots:
        return (every == "week" and not named) or (
            named == levels({"week": 0}) and "weekend" not in left.slots
        )
    return "day" in right.slots and ((every == "month" and not named) or max(named, default=0) == 1)
