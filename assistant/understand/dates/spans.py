"""Joins the pieces of a passage into whole dates, spans and repetitions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from assistant.understand.dates.clock import is_open
from assistant.understand.dates.passage import Passage
from assistant.understand.dates.rules import Piece
from assistant.understand.dates.slots import (
    CLOCK,
    PINNING,
    QUALIFIERS,
    Level,
    Slots,
    fit_together,
    levels,
    only,
    without,
)

_Joiner = Callable[[Passage, Piece, Piece], Piece | None]
# Whoever wants one date of a text is no better served by reading more pieces than this.
_ENOUGH = 500
_WITHIN_A_DAY = frozenset({"every", "but_weekday", "times_a_day", "hours_apart"})
_TAKE_A_YEAR = frozenset({"month", "season", "holiday", "edge", "left"})
_THURSDAY = 3
_LIMITS = frozenset({"length", "count"})


def phrases(passage: Passage, limit: float = _ENOUGH) -> list[Piece]:
    """Runs of pieces that stand side by side, such as "next Friday at 3pm" and "3 to 5 May"."""
    pieces = _joined(passage, _first(passage.pieces(), limit), _adjacent)
    pieces = _joined(passage, _joined(passage, pieces, _listed), _times_listed)
    return _joined(passage, pieces, _span)


def trusted(passage: Passage) -> list[Piece]:
    """The phrases, all firm: in words that are known to hold a date, "May" and "3/4" are ones."""
    return [replace(piece, firm=True) for piece in phrases(passage)]


def date_phrases(passage: Passage, is_sure: bool = False) -> list[Piece]:
    """The phrases that are dates by themselves. `is_sure` says that the words hold one."""
    return [piece for piece in (trusted(passage) if is_sure else phrases(passage)) if is_date(piece)]


def dates(passage: Passage, pieces: list[Piece]) -> list[Piece]:
    """The phrases, with those joined that belong together though they stand apart."""
    pieces = [piece for piece in pieces if piece.firm or piece.slots.keys() <= CLOCK | _LIMITS | {"every"}]
    whole = (_on_a_day(passage, piece) for piece in _joined(passage, pieces, _apart))
    return [piece for piece in whole if is_date(piece)]


def corrected(passage: Passage, pieces: list[Piece]) -> list[Piece]:
    """The dates, with one that is taken back joined to what takes its place."""
    later = [replace(piece, firm=True) if passage.role("corrected", piece) else piece for piece in pieces[1:]]
    return _joined(passage, dates(passage, pieces[:1] + later), _correction)


def _correction(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    """In "Friday at 3, sorry, 4", what is not said again stays."""
    old, new = left.slots, right.slots
    if not (passage.role("corrected", right) and passage.are_near(left, right, "sentence")):
        return None
    # In "Friday at 7 for 3, sorry 4" and "in 20 minutes, no 30", the figure is neither an hour nor a day.
    is_figure = passage.text[right.start : right.end].isdigit()
    if is_figure and ("shift" in old or any(map(str.isdigit, passage.text[left.end : right.start]))):
        return None
    if new.keys() <= CLOCK:
        kept = without(old, CLOCK) if _takes_a_time(old) else {}
    else:
        is_like = passage.mark_of(left) and levels(new) == levels(old)
        kept = coarser(old, new) | only(old, {"every", "interval"} if is_like else set())
    if not new.keys() & CLOCK:
        kept |= only(old, CLOCK if _takes_a_time(new) else set())
    elif "hour" in new and is_open(new) and new["hour"] < 12 and abs(old.get("hour", 6) - new["hour"]) < 6:
        kept |= only(old, {"part", "meridiem"})
    return replace(right, slots=kept | new, start=left.start)


def coarser(old: Slots, new: Slots) -> Slots:
    """The week that a bare weekday takes from the date before it, or the month that a bare day does."""
    if PINNING & new.keys():
        return {}
    if levels(new) == {Level.WEEKDAY}:
        return only(old, {"week_step"}) if old.get("week_step", 0) > 0 else {}
    is_bare_day = "day" in new and "month" not in new and "day" in old
    return only(old, {"year", "year_step", "month", "month_step"}) if is_bare_day else {}


def _on_a_day(passage: Passage, piece: Piece) -> Piece:
    """Marked as a date by itself, "in the evening" is the next one, and "in the morning" tomorrow's."""
    mark = passage.mark_of(piece)
    if not mark or piece.slots.keys() != {"part"}:
        return piece
    is_tomorrow = mark.lean >= 0 and piece.slots["part"] in ("small_hours", "morning")
    return replace(piece, slots=piece.slots | {"day_step": int(is_tomorrow), "implied": True})


def is_date(piece: Piece) -> bool:
    slots = piece.slots
    lacks_anchor = "anchored" in slots and not levels(slots)
    return piece.firm and not slots.keys() <= QUALIFIERS and not lacks_anchor


def _first(pieces: Iterable[Piece], limit: float) -> Iterator[Piece]:
    """The pieces, until `limit` firm ones have gone by."""
    for piece in pieces:
        yield piece
        limit -= piece.firm
        if limit <= 0:
            return


def _joined(passage: Passage, pieces: Iterable[Piece], join: _Joiner) -> list[Piece]:
    result: list[Piece] = []
    for piece in pieces:
        while result and (both := join(passage, result[-1], piece)):
            result.pop()
            piece = both
        result.append(piece)
    return result


def _adjacent(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    if not passage.links("glue", left, right) or _is_stray(left, right) or _is_stray(right, left):
        return None
    first, second = left.slots, right.slots
    is_a_gloss = first.get("only") == "ahead" and "year" not in first.get("shift", {})
    if is_a_gloss and {"month", "day"} <= second.keys():
        return replace(right, start=left.start)  # "In two months, on 30 October" says one day twice.
    is_parted = "," in passage.text[left.end : right.start]
    if is_parted and "every" in first and not second.keys() <= CLOCK and passage.role("start", right):
        return None  # "Every 2 days, from Tuesday" is not every other Tuesday.
    if not is_parted or (first | second).keys() & {"weekday", "implied"}:
        first, second = _yielding(first, second), _yielding(second, first)
    if not fit_together(first, second) or (
        "anchored" in second and passage.language != "zh" and levels(first) - {Level.WEEKDAY}
    ):
        return None
    # "Ten in the morning" is a time, but "the second at night" is no day.
    vouches = [piece for piece in (left, right) if not piece.slots.keys() <= {"part", "length", "count"}]
    firm = left.firm or right.firm or len(vouches) == 2 or {"hour", "part"} <= (first | second).keys()
    return Piece(first | second, left.start, right.end, firm)


def _is_stray(piece: Piece, other: Piece) -> bool:
    """Whether a doubtful piece only happens to stand by a date: "paid 2000 in March", "May at 3pm"."""
    if piece.firm:
        return False
    if piece.slots.keys() == {"year"}:
        return piece.start < other.start or not other.slots.keys() & _TAKE_A_YEAR
    picks_a_day = other.slots.keys() & {"day", "nth", "week", "every"}
    return (
        piece.slots.keys() == {"month"} and bool(other.slots.keys() & {"weekday", "hour"}) and not picks_a_day
    )


def _yielding(slots: Slots, other: Slots) -> Slots:
    """The slots less what the other piece says better: "next Friday (15 May)", "end of day Monday"."""
    if {"implied", "day_step"} <= slots.keys() and levels(other):
        return {}
    is_exact = "left" in other or {"month", "day"} <= other.keys()
    return (
        without(slots, {"day_step", "week_step"}) | {"near": True}
        if is_exact and slots.keys() & {"day_step", "weekday"} and slots.keys() & PINNING
        else slots
    )


def _listed(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    """Joins "every Tuesday and Thursday", "Monday to Friday every week" and 每月1号和15号."""
    if "hour" in left.slots and "hour" in right.slots:
        return None
    slots, is_list = right.slots | left.slots, passage.links("list", left, right)
    if "every" not in slots:
        if not _is_a_timetable(passage, left, right):
            return None
        slots["every"] = "week"
    if "weekday" in left.slots and "weekday" in right.slots:
        first, last = left.slots["weekday"], right.slots["weekday"]
        more = [last, *right.slots.get("more_weekdays", [])]
        if passage.links("range", left, right) and not right.slots.keys() & PINNING:
            more += [(first + step) % 7 for step in range((last - first) % 7)]
        elif not is_list and not passage.links("glue", left, right):
            return None
        slots["more_weekdays"] = sorted({*left.slots.get("more_weekdays", []), *more})
    elif "day" in left.slots and "day" in right.slots and is_list and "month" not in slots:
        more = [right.slots["day"], *right.slots.get("more_days", [])]
        slots["more_days"] = sorted({*left.slots.get("more_days", []), *more})
    else:
        return None
    return Piece(slots, left.start, right.end, True)


def _is_a_timetable(passage: Passage, left: Piece, right: Piece) -> bool:
    """Whether two bare weekdays are those of every week: "tue thu", or "Monday to Friday at 7"."""
    first, second = left.slots, right.slots
    if first.keys() != {"weekday"} or second.keys() - CLOCK != {"weekday"}:
        return False
    if passage.lean(left, 0, len(passage.text)) < 0 or passage.role("dropped", left):
        return False
    if passage.links("range", left, right):
        return "hour" in second and (first["weekday"], second["weekday"] >= _THURSDAY) == (0, True)
    is_apart = (second["weekday"] - first["weekday"]) % 7 > 1
    if passage.text[left.end : right.start] == " ":
        return is_apart
    return is_apart and passage.links("list", left, right) and bool(passage.mark_of(left))


def _times_listed(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    """Joins the times of one day: "at 8am and 8pm", "morning and night", 早上8点、晚上8点."""
    first, second = left.slots, right.slots
    if not all(slots.keys() & {"hour", "part"} for slots in (first, second)) or _opens_a_range(passage, left):
        return None
    if ("hour" in first) != ("hour" in second) or not (left.firm or right.firm):
        return None
    between = passage.text[left.end : right.start]
    is_exact = all(slots.keys() & {"meridiem", "part"} for slots in (first, second))
    is_listed = passage.links("times", left, right) or (is_exact and not between.strip())
    rest = without(second, CLOCK)
    if not is_listed or (rest and not (first.keys() <= CLOCK and fit_together(without(first, CLOCK), rest))):
        return None
    more = [*first.get("more_times", []), only(second, CLOCK - {"more_times"}), *second.get("more_times", [])]
    return Piece(rest | first | {"more_times": more}, left.start, right.end, True)


def _opens_a_range(passage: Passage, piece: Piece) -> bool:
    return bool(passage.role("between", piece)) or "between" in passage.text[piece.start : piece.end]


def _span(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    between = passage.links("list", left, right) and _opens_a_range(passage, left)
    if left.until is not None or not (between or passage.links("range", left, right)):
        return None
    if passage.role("dropped", left):
        return None
    if left.slots.keys() <= QUALIFIERS or right.slots.keys() <= QUALIFIERS:
        return None
    start, end = left.slots, right.slots
    if "lunar" in start and end.keys() == {"day"}:
        end = end | {"lunar": True}
    if (start | end).keys() == {"year"} and not left.firm:
        return None
    if start.keys() <= CLOCK and "hour" in end and ("every" in end or levels(end)):
        start, end = start | without(end, CLOCK), only(end, CLOCK)
    elif "every" in end:
        return None
    elif end.keys() == {"hour"} and "day" in start and "hour" not in start and passage.mark_of(right):
        end = {"day": end["hour"]}  # "The 3rd to 8"
    elif end.keys() <= CLOCK and "hour" not in start:
        # "Friday until 3pm" names one time, on that day.
        return Piece(start | end, left.start, right.end, True) if fit_together(start, end) else None
    return Piece(start, left.start, right.end, True, end)


def _apart(passage: Passage, left: Piece, right: Piece) -> Piece | None:
    if not passage.are_near(left, right):
        return None
    in_sentence = passage.are_near(left, right, "sentence")
    if not fit_together(left.slots, right.slots):
        return None
    marked = [piece for piece in (left, right) if passage.mark_of(piece)]
    if len(marked) == 1 and not passage.are_near(left, right, "boundary"):
        return None  # "Collect it on Friday, they shut at 6"
    if len(marked) == 2 and left.until is None and not passage.role("dropped", left):
        # "Every day, eye drops, 8am": the parser has vouched for both.
        belongs = _completes(left.slots, right.slots) or _completes(right.slots, left.slots)
        if belongs:
            return replace(left, slots=left.slots | right.slots, end=right.end, until=right.until)
    if right.slots.keys() <= CLOCK:
        if "hour" in right.slots:
            belongs = left.firm and _takes_a_time(left.slots)
        else:
            belongs = in_sentence and "hour" in left.slots and not left.slots.keys() & {"meridiem", "part"}
        belongs = belongs or (left.slots.keys() <= CLOCK and passage.are_near(left, right, "boundary"))
    elif left.slots.keys() <= CLOCK:
        belongs = _takes_a_time(right.slots) and passage.are_near(left, right, "boundary")
        belongs = belongs and "hour" in left.slots and not passage.role("topic", right)
    elif right.slots.keys() <= _LIMITS:
        is_a_stay = "night" in right.slots.get("length", {}) or passage.text[right.start] in "住待玩"
        belongs = (
            in_sentence
            and left.firm
            and ("every" in left.slots or is_a_stay or passage.are_near(left, right, "boundary"))
        )
    else:
        belongs = in_sentence and _narrows(passage, left, right)
    if not belongs or (left.until is not None and right.until is not None):
        return None
    slots = left.slots | right.slots
    firm = left.firm or right.firm or {"hour", "part"} <= slots.keys()
    return replace(left, slots=slots, end=right.end, firm=firm, until=left.until or right.until)


def _completes(day: Slots, clock: Slots) -> bool:
    return _takes_a_time(day) and clock.keys() <= CLOCK | (_WITHIN_A_DAY if "every" in day else set())


def _takes_a_time(slots: Slots) -> bool:
    return bool(levels(slots) & {Level.DAY, Level.WEEKDAY} or slots.keys() & {"every", "shift"})


def _narrows(passage: Passage, left: Piece, right: Piece) -> bool:
    """Whether the right piece picks a day out of the left: 下个月去上海，15号出发."""
    if left.until is not None or right.slots.keys() & (PINNING | {"month", "holiday", "left", "every"}):
        return False
    if any(passage.role(name, right) for name in ("until", "since", "start", "before")):
        return False
    every, named = left.slots.get("every"), levels(left.slots)
    if "weekday" in right.slots:
        return (every == "week" and not named) or (named == {Level.WEEK} and "weekend" not in left.slots)
    return "day" in right.slots and (
        (every == "month" and not named) or max(named, default=None) == Level.MONTH
    )
