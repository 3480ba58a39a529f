"""The backup of TickTick and 滴答清单, which writes even the start of a whole day in UTC."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Phrase
from assistant.core.dates import checked_schedule
from assistant.core.errors import InputError
from assistant.core.text import shortened
from assistant.files.transfer.dates import moment_of
from assistant.files.transfer.entries import UNREAD_PARTS, Entry, Origin, Values, digest
from assistant.files.transfer.tables.cells import Row

HEADINGS = {"List Name", "Title", "Due Date", "Status", "Is All Day"}
_IMPORTANCE = {"5": 5, "3": 4}


def tasks(rows: Iterable[Row | Entry], header: Row, home: ZoneInfo) -> Iterator[Entry]:
    for row in rows:
        if isinstance(row, Entry):
            yield row
        elif row.line > header.line:
            cells = {title: row.at(n) for n, title in enumerate(header.cells)}
            try:
                yield _task(cells, Entry("line", row.line), home)
            except InputError as error:
                yield Entry("line", row.line, fault=error.phrase)


def _task(cells: dict[str, str], entry: Entry, home: ZoneInfo) -> Entry:
    title, made = cells["Title"], cells.get("Created Time", "")
    key = digest("ticktick", made or cells["List Name"], title)
    if cells["Status"] == "-1":  # "Won't do".
        return replace(entry, skipped="cancelled", origin=Origin("", key))
    zone = ZoneInfo(checked_schedule("2000", None, cells.get("Timezone") or home.key, None).zone)
    is_a_note = cells.get("Kind") == "NOTE"
    values: Values = UNREAD_PARTS | {
        "text": "\n".join(filter(None, [title, cells.get("Content", "").replace("\r", "\n")])),
        "kind": "note" if is_a_note else "todo",
        "status": "active" if cells["Status"] in ("", "0") else "done",
        "tags": [cells["List Name"], *cells.get("Tags", "").split(",")],
        "importance": _IMPORTANCE.get(cells.get("Priority", "")),
        "said_at": made or None,
        "source": None if is_a_note else "TickTick",
        "zone": zone.key,
        "when": None,
    }
    if due := cells["Due Date"] or cells.get("Start Date"):
        moment = moment_of("Due Date", due, zone).astimezone(zone)
        values["when"] = (moment.date() if cells["Is All Day"].lower() == "true" else moment).isoformat()
    if due and (rule := cells.get("Repeat")) and values["status"] == "active":
        try:
            plain = re.sub(r"^RRULE:|;TT_\w+=[^;]*", "", rule)
            values["repeats"] = checked_schedule(values["when"], None, zone.key, plain).repeats
        except InputError:
            lost = Phrase("transfer.rule_not_kept", title=shortened(title, 60), rule=shortened(rule, 120))
            entry = replace(entry, caveats=(lost,))
    return replace(entry, values=values, origin=Origin(key, key))
