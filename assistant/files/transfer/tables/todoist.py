"""Todoist's CSV, in which a row is a task, the section of those below, or a comment on the one above."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.dates import schedule_of
from assistant.files.transfer.entries import Entry, Origin, digest
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.tables.cells import Row
from assistant.files.transfer.tables.days import day_of

_ROLES = {
    "type": "row_type",
    "content": "text",
    "date": "when",
    "deadline": "deadline",
    "priority": "importance",
    "responsible": "extra",
}
_UNUSED = ("indent", "author", "date_lang", "deadline_lang", "duration", "duration_unit", "is_collapsed")
_LABEL = re.compile(r"(?:^| )@([^\s@]+)")
_EVERY = re.compile(r"^ev(?:ery)?!? ", re.IGNORECASE)
_HALF_A_YEAR = timedelta(days=182)
_IMPORTANCE = {"1": 5, "2": 4}  # Its p1 is the most urgent, and p4 is the default.


def is_its_header(titles: list[str], rows: list[Row]) -> bool:
    names = [title.lower() for title in titles]
    if "type" not in names or "content" not in names:
        return False
    types = {row.at(names.index("type")).lower() for row in rows} - {""}
    return "indent" in names or (types <= {"task", "section", "note", "meta"} and types != {"note"})


def roles_of(titles: list[str], roles: list[str]) -> list[str]:
    own = _ROLES | dict.fromkeys(_UNUSED, "ignore")
    others = [role if role in ("details", "zone", "tags", "ignore") else "extra" for role in roles]
    return [own.get(title.lower(), role) for title, role in zip(titles, others, strict=True)]


def gathered(entries: Iterator[Entry], name: str, reading: Reading) -> Iterator[Entry]:
    """The tasks. The file has no ids, so a task is known by its project and its words."""
    project = re.sub(r"[\W\d_]+$", "", name).casefold()
    section, task = "", None
    for entry in entries:
        values = dict(entry.values)
        kind = values.pop("row_type", "task").lower()
        if kind == "note" and task:
            task.values["text"] += f"\n{values['text']}"
            continue
        yield from [task] if task else []
        task = None
        if kind in ("section", "meta"):
            section = values["text"].rstrip(":：") if kind == "section" else section
            yield Entry(entry.unit, entry.number, skipped="section")
        elif values:
            task = _task(replace(entry, values=values), section, project, reading.context.now())
        else:
            yield entry
    yield from [task] if task else []


def _task(entry: Entry, section: str, project: str, now: datetime) -> Entry:
    values, caveats = entry.values, []
    title, _, description = values["text"].partition("\n")
    tags = [*_LABEL.findall(title), *values.get("tags", "").split(","), section]
    title = _LABEL.sub("", title).strip().removeprefix("* ")
    lines, deadline = [title, description], values.pop("deadline", "")
    when = _EVERY.sub("every ", values.get("when", "")) or deadline
    lines.append(f"Deadline: {deadline}" if deadline not in ("", when) else "")
    written = day_of(when)
    if written and written.lacks_year and (day := written.day("", now.date() + _HALF_A_YEAR)):
        when = f"{day} {written.clock or ''}".strip()  # "Nov 20" in December is overdue.
    try:
        values["when"] = when if when and schedule_of("when", when, now) else None
    except InputError:  # Todoist reads dates in twenty languages, and the task matters more than its date.
        values["when"] = None
        lines.append(when)
        caveats.append(
            Phrase("transfer.date_not_kept", title=shortened(title, 60), value=shortened(when, 60))
        )
    values |= {
        "text": "\n".join(filter(None, lines)),
        "tags": tags,
        "importance": _IMPORTANCE.get(values.get("importance", "")),
        "source": "Todoist",
    }
    return replace(entry, caveats=tuple(caveats), origin=Origin(digest("todoist", project, title)))
