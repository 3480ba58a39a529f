"""What was entered in a PDF's form, which is no part of the page's own text."""

import re
from dataclasses import dataclass
from typing import Any

from pypdf import PageObject

from assistant.files.notes.document import tick_box

_PUSH_BUTTON, _PASSWORD = 1 << 16, 1 << 13
_DEEPEST = 20
_NEAR = 20  # Points.


@dataclass(frozen=True)
class _PrintedText:
    text: str
    x: float
    y: float


def filled_in(page: PageObject) -> list[str]:
    """A line for each field that has a value, under its label, and for each typed-on comment."""
    marks = [mark for each in page.annotations or () if isinstance(mark := each.get_object(), dict)]
    fields = [
        (mark, value) for mark in marks if mark.get("/Subtype") == "/Widget" and (value := _value(mark))
    ]
    printed = _printed(page) if fields else []
    lines = []
    for field, value in fields:
        is_box = _inherited(field, "/FT") == "/Btn"
        label = _label(field, printed, is_box).strip(" :：_.")
        lines.append(f"{value} {label}" if is_box else f"{label}: {value}")
    typed = (mark for mark in marks if mark.get("/Subtype") in ("/FreeText", "/Text") and "/Contents" in mark)
    return lines + [str(mark["/Contents"]) for mark in typed]


def _inherited(field: Any, key: str) -> Any:
    for _ in range(_DEEPEST):
        if key in field:
            return field[key]
        field = field["/Parent"] if "/Parent" in field else {}  # noqa: SIM401 (`get` leaves a reference)
    return None


def _value(field: Any) -> str:
    value, flags = _inherited(field, "/V"), _inherited(field, "/Ff") or 0
    if flags & (_PUSH_BUTTON | _PASSWORD):
        return ""
    if _inherited(field, "/FT") == "/Btn":
        return tick_box(field.get("/AS", value) not in (None, "", "/Off"))
    shown = {pair[0]: pair[1] for pair in _inherited(field, "/Opt") or () if isinstance(pair, list)}
    chosen = value if isinstance(value, list) else [value]
    return ", ".join(" ".join(shown.get(each, each).split()) for each in chosen if isinstance(each, str))


def _printed(page: PageObject) -> list[_PrintedText]:
    found = []

    def visit(text: str, outer: list[float], inner: list[float], *_: object) -> None:
        if re.search(r"\w", text):
            x, y = (inner[4] * outer[n] + inner[5] * outer[n + 2] + outer[n + 4] for n in (0, 1))
            found.append(_PrintedText(" ".join(text.split()), x, y))

    page.extract_text(visitor_text=visit)
    return found


def _label(field: Any, printed: list[_PrintedText], is_box: bool) -> str:
    """The field's own description or else what is printed beside or above it. Its name is often "Text7"."""
    described, name = str(_inherited(field, "/TU") or ""), str(_inherited(field, "/T") or "")
    corners = [float(number) for number in field["/Rect"]]
    (left, right), (bottom, top) = sorted(corners[::2]), sorted(corners[1::2])
    level = [each for each in printed if bottom - 3 <= each.y <= top]
    before = sorted((each for each in level if each.x < left), key=lambda each: -each.x)
    after = [each for each in level if is_box and right - 3 <= each.x <= right + _NEAR]
    above = [each for each in printed if top < each.y <= top + _NEAR and abs(each.x - left) <= _NEAR]
    beside = next((each.text for each in (*after, *before, *above)), "")
    if is_box and "/T" not in field:  # One of several choices, which share a description.
        return f"{described or name}: {beside or str(field.get('/AS', '')).lstrip('/')}"
    if described or not beside:
        return described or name
    is_meaningless = re.search(r"\d|^(text|field|check ?box|untitled)", name, re.IGNORECASE)
    if is_meaningless or name.casefold() in beside.casefold():
        return beside
    return f"{beside.strip(':： ')} ({name})"
