"""Keeps a memory's structure true to its sentence, and the tables that index it true to the memory."""

import re
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from assistant.core.dates import extent
from assistant.core.memory import OWN_KINDS, PARTS, Kind, Memory
from assistant.core.structure import Amount, Claim, Structure
from assistant.store.database import Database
from assistant.understand import reader

TABLES = ("amounts", "claims", "names")
_DIARY = re.compile(r"(?:^|[/\\])\d{4}[-_.年]?\d\d?[-_.月]?\d\d?(?!\d)[^/\\#]*(?<!\.pdf)(?:#|$)", re.I)
"""A file that is named for a day, unless it is a PDF: that is a scan or a statement."""


def structured(memory: Memory, reworded: bool = False) -> Memory:
    """The memory with every part that was not given read from its text."""
    if not (unset := [part for part in PARTS if part not in memory.given]):
        return memory
    if reader.version() == reader.UNREAD and not reworded:  # What an earlier release read stands meanwhile.
        unset = [part for part in unset if part == "list" or not getattr(memory, part)]
    parts = _reading(memory, unset)
    if "claims" in parts:
        parts["claims"] = tuple(_marked(claim, memory.claims, reworded) for claim in parts["claims"])
    return replace(memory, **parts)


def with_text(memory: Memory, text: str) -> Memory:
    """Given amounts and claims yield to the new text only if the words for them have changed."""
    new, parts = replace(memory, text=text), [part for part in memory.given if part in ("amounts", "claims")]
    was, now = _reading(memory, parts), _reading(new, parts)
    outdated = {part for part in parts if was[part] != now[part]}
    if (figures := re.findall(r"\d+", memory.text)) != re.findall(r"\d+", text):
        outdated.add("amounts")
    elif figures and not (was.get("amounts") and now.get("amounts")):
        outdated.discard("amounts")  # The parser read the same figure in one wording only.
    return structured(replace(new, given=tuple(p for p in memory.given if p not in outdated)), reworded=True)


def day_of(memory: Memory) -> str:
    """The day on which its amounts count. "Paid 80 for Friday's tickets" was paid by the time it was said."""
    said = memory.said_at[:10]
    return min(said, str(extent(memory.schedule, ZoneInfo(memory.zone)).first)) if memory.schedule else said


def index(database: Database, memory: Memory, before: Memory | None = None) -> None:
    old = rows_of(before) if before else {}
    for table, rows in rows_of(memory).items():
        if rows != old.get(table, []):
            database.execute(f"DELETE FROM {table} WHERE memory_id = ?", [memory.id])
            for row in rows:
                database.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", [memory.id, *row])


def rows_of(memory: Memory) -> dict[str, list[tuple[object, ...]]]:
    return {
        "amounts": [(_digits(a), a.unit, a.topic, a.party, a.flow, day_of(memory)) for a in memory.amounts],
        "claims": [(c.subject, c.relation, c.value, c.retired) for c in memory.claims],
        "names": [(name,) for name in memory.about],
    }


def _digits(amount: Amount) -> str:
    """As the record will give it back, so that 12.50 and 12.5 are one row."""
    return f"{Amount.from_json(amount.as_json()).value:f}"


def _reading(memory: Memory, parts: list[str]) -> dict[str, Any]:
    """Only users' own words about their lives are read: a recipe or a chat holds nobody's spending."""
    is_diary = memory.kind is Kind.NOTE and (not memory.source or _DIARY.search(memory.source))
    if memory.kind not in OWN_KINDS and not is_diary:
        return {part: getattr(Structure(), part) for part in parts}
    return reader.read(memory.text, memory.kind, memory.about if "about" in memory.given else (), parts)


def _marked(claim: Claim, earlier: tuple[Claim, ...], reworded: bool) -> Claim:
    """Retired if it was before. In the same sentence, a newer reader may spell its value differently."""
    alike = [old for old in earlier if (old.subject, old.relation) == (claim.subject, claim.relation)]
    same = [old for old in alike if old.value.casefold() == claim.value.casefold()]
    matched = same if same or reworded else alike
    return replace(claim, retired=True) if matched and all(old.retired for old in matched) else claim
