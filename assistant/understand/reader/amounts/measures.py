"""Reads measurements, and how far, how long or how often something was done."""

import re
from collections.abc import Iterator
from itertools import groupby

from assistant.core.structure import Amount
from assistant.understand.reader.amounts.parts import (
    NOT_DONE,
    Part,
    content_of,
    is_a_time,
    is_content,
    is_past,
    parts_of,
    size_of,
)
from assistant.understand.reader.amounts.quantities import Quantity, dimension_of, named
from assistant.understand.reader.tagging import Word, classes_of, written

_MEASURED_IN = {"mass": "weight", "length": "height"}


def measurements_in(part: Part) -> Iterator[Amount]:
    quantity, words = part.quantity, [*part.before, *part.after]
    near = classes_of(part.near)
    is_a_difference = (
        "change" in classes_of(part.sentence[part.clause.start : quantity.first]) and "level" not in near
    )
    is_a_wish = any(
        w.is_a("state") and w.text not in ("is", "are", "是") and not w.is_a("level") for w in part.near
    )
    if (
        near & {"later", "habit"}
        or is_a_difference
        or is_a_wish
        or (is_a_time(part.sentence, quantity) and "measure" not in near)
    ):
        return
    names = [name for word in (*reversed(part.before), *part.after) if (name := named(word, "measure"))]
    unit = (
        "lb"
        if quantity.unit == "GBP" and part.sentence[quantity.last].text.startswith("pound")
        else quantity.unit
    )
    implied = _MEASURED_IN.get(dimension_of(unit) or "")
    if not names and implied and size_of(part.near) <= 1.5 and not near & {"spending", "activity", "spend"}:
        whose = measured_person(part.text, words)
        is_a_body = (
            not whose
            or classes_of(words) & {"measuring", "level", "past_day"}
            or re.search(r"\bnow\b|了|现在", part.text)
        )
        names = [implied] if is_a_body else []
    is_of_another_kind = dimension_of(unit) in ("money", "time", "count") or (
        not unit
        and part.after[:1]
        and part.after[0].is_unlisted
        and part.after[0].start == part.sentence[quantity.last].end
    )
    is_repetitions = part.before and part.before[-1].text in ("x", "×", "for")
    if names and not is_of_another_kind and not is_repetitions and size_of(part.near) <= 5:
        whose = measured_person(part.text, part.sentence[: quantity.first])
        yield Amount(quantity.value, unit, names[0], whose, "measured")


def measured_person(text: str, words: list[Word]) -> str | None:
    """The name that opens the sentence or follows "measured", if it is not the user's own measurement."""
    for is_a_name, group in groupby(
        words, lambda w: w.is_unlisted or w.is_a("other", "spending:children", "spending:cat", "spending:dog")
    ):
        run = list(group)
        if is_a_name:
            return re.sub(r"['’]s$", "", written(text, run))
        if any(
            w.text in ("i", "im")
            or w.text[0].isdigit()
            or w.is_a("link")
            or (w.is_a("measure") and w.text != "weighed")
            for w in run
        ):
            break
    return None


def tallies_in(text: str, words: list[Word], found: list[Quantity]) -> Iterator[Amount]:
    """How far, how long or how many, of something that was done."""
    classes = classes_of(words)
    is_done = "activity" in classes or any(map(is_past, words)) or "unit:steps" in classes
    is_timed = any(each.written == "clock" or each.dimension == "time" for each in found)
    has_a_distance = any(each.dimension == "distance" or each.written == "k" for each in found)
    is_bare = not any(
        is_content(w) for at, w in enumerate(words) if not any(q.first <= at <= q.last for q in found)
    )
    is_done |= is_timed and has_a_distance and len(found) == 2 and is_bare
    if not is_done or (classes & {"buy", "earn"} and "activity" not in classes):
        return
    for part in parts_of(text, words, found):
        quantity, near = part.quantity, classes_of(part.near)
        activities = [name for word in (*part.near, *words) if (name := named(word, "activity"))]
        activities = activities or ["run"] * (has_a_distance and is_bare)
        if classes_of([*part.before, *part.near]) & {*NOT_DONE, "state"} or any(
            w.text in ("ago", "late", "early", "前", "后") for w in part.after[:1]
        ):
            continue
        value, unit = quantity.value, quantity.unit
        if quantity.written == "k" and value < 300_000 and not near & {"spend", "earn", "spending", "income"}:
            if not (
                is_timed
                or {"run", "walk", "cycle", "swim", "hike", "row"} & set(activities)
                or size_of(words) == 0
            ):
                continue
            value, unit = value / 1000, "km"
        elif (quantity.written == "clock" and not (has_a_distance or "parkrun" in text.lower())) or (
            quantity.written == "clock" and part.before and part.before[-1].text == "at"
        ):
            continue
        elif unit == "分" and has_a_distance:
            unit = "min"
        elif unit is None and "pushups" in activities:
            unit = "reps"
        is_slight = unit in ("个", "l", "ml", "cups") and (
            near & {"spend", "spending"} or (unit == "个" and not activities)
        )
        if dimension_of(unit) in ("distance", "time", "count") and not is_slight:
            yield Amount(
                value,
                unit,
                next(iter(activities), None) or content_of(text, part.near)[:80] or None,
                None,
                "counted",
            )
