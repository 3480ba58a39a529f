"""Puts a new value into an old sentence, so that what else it said stays."""

import re
from difflib import SequenceMatcher

from assistant.core.memory import Memory
from assistant.understand.dates import read_dates
from assistant.understand.encoder import labels_of
from assistant.understand.overlap import naming_terms

_COUNT = "[一两二三四五六七八九十半]+(?=[片粒颗袋支滴勺]|毫[克升])"
_FIGURE = re.compile(rf"[£$€¥]?[A-Za-z]*\d(?:[\dA-Za-z]|[-.:,/ ](?=\d))*|{_COUNT}")
_UNITS = naming_terms("mg mcg ml kg cm unit pounds quid dollars 片 粒 颗 块 元 码 毫克 毫升", every=True)
_CLAUSE_BREAK = re.compile(r"[,;.，；。](?!\d)|\band\b|(?<=[^ -~]) +(?=[^ -~])")


def with_value(memory: Memory, new: str, old: str = "") -> str | None:
    """Its text with `new` in the place of `old` or of a like figure. None unless that place is plain."""
    text = memory.text
    if old and new and len(places := list(re.finditer(re.escape(old), text, re.I))) == 1:
        return text[: places[0].start()] + new + text[places[0].end() :]
    if len(fresh := list(_FIGURE.finditer(new))) != 1:
        return None
    [after], dates = fresh, read_dates(text, memory.last_said) if memory.when else []
    stale = [m for m in _FIGURE.finditer(text) if not any(d.start <= m.start() < d.end for d in dates)]
    stale = [m for m in stale if _unit(m) == _unit(after) != ""] or [
        m for m in stale if _may_be_one(m, after)
    ]
    if stale[1:]:
        stale = [figure for figure in stale if _shape(figure[0]) == _shape(after[0])] or [
            figure for figure in stale if SequenceMatcher(None, figure[0], after[0]).ratio() > 0.5
        ]
    if len(stale) != 1 or stale[0][0] == after[0]:
        return None
    start, end = _part_meant(stale[0], after[0])
    sign = text[start] if text[start] in "£$€¥" and after[0][0].isdigit() else ""
    is_bare = after[0].replace(".", "").isdigit()
    suffix = re.search("[a-z]*$", text[start:end]) if is_bare and not _unit(after) else None
    changed = text[:start] + sign + after[0] + (suffix[0] if suffix else "") + text[end:]
    # A new address is more than a new house number.
    return (
        None if naming_terms(_FIGURE.sub(" ", new)) - naming_terms(changed, every=True) - _UNITS else changed
    )


def with_detail(memory: Memory, detail: str, new: str) -> str | None:
    """Its text with `new` in the place of its one value of that kind, such as a medicine."""
    spans = [
        span.shifted(part.offset) for part in labels_of(memory.text) or () for span in part.tagged(detail)
    ]
    if len(spans) != 1 or spans[0].confidence < 0.8:
        return None
    return memory.text[: spans[0].start] + new + memory.text[spans[0].end :]


def has_one_clause(text: str) -> bool:
    return len([clause for clause in _CLAUSE_BREAK.split(text) if clause.strip()]) == 1


def _part_meant(figure: re.Match[str], new: str) -> tuple[int, int]:
    """Of a phone number, only the last group may be said again."""
    last = figure[0].rpartition(" ")[2]
    is_a_group = " " not in new and len(new) == len(last)
    return (figure.end() - len(last) if is_a_group else figure.start()), figure.end()


def _may_be_one(before: re.Match[str], after: re.Match[str]) -> bool:
    """A price is no new value for a code, nor a dose for a price."""
    return not _unit(after) or (not _unit(before) and len(before[0]) <= len(after[0]) + 1)


def _shape(figure: str) -> str:
    return re.sub("[A-Za-z]", "a", re.sub(r"\d", "9", figure))


def _unit(figure: re.Match[str]) -> str:
    """The sign or the unit that says what it counts."""
    if figure[0][0] in "£$€¥":
        return figure[0][0]
    joined = re.fullmatch(r"[\d.]+([a-z]{1,3})", figure[0])
    following = re.match(
        r" ?(mg|mcg|ml|kg|cm|units?)\b|([片粒颗袋支滴勺块元码]|毫[克升])", figure.string[figure.end() :]
    )
    return joined[1] if joined else (following[1] or following[2]) if following else ""
