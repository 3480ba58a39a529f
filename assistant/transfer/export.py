"""Writes a profile's memories as JSON lines, a table or a page to read."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, TextIO

from assistant.knowledge.quotes import Wording
from assistant.memory import FIELDS, Kind, Memory, Status
from assistant.store.history import earlier
from assistant.store.memories import Store
from assistant.text import printable
from assistant.transfer.cells import cell_of

# A passage of a file can be read from that file again; a note that was typed in cannot.
_EXPORTED = "(kind != 'note' OR source IS NULL)"
_LINE_BREAKS_AND_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|^[#+=-]|(?<=\d)[.)](?= |$)")


def records(store: Store) -> Iterator[dict[str, Any]]:
    """Each memory's JSON. One that was edited gains `history`: how each earlier version differed."""
    for memory in store.where(f"{_EXPORTED} ORDER BY id"):
        record = memory.as_json()
        history = [
            {
                name: value
                for name, value in version.as_json().items()
                if name == "text" or (name != "status" and value != record[name])
            }
            for version in earlier(store, memory)
        ]
        yield record | {"history": history} if history else record


def write_jsonl(store: Store, out: TextIO) -> None:
    for record in records(store):
        line = json.dumps(record, ensure_ascii=False)
        out.write(_LINE_BREAKS_AND_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def write_csv(store: Store, out: TextIO) -> None:
    columns = (*FIELDS, "history")
    out.write("\ufeff")  # Without it, Excel reads the file in the system's code page.
    writer = csv.writer(out)
    writer.writerow(columns)
    writer.writerows([cell_of(name, record.get(name)) for name in columns] for record in records(store))


def write_markdown(store: Store, out: TextIO, wording: Wording) -> None:
    """The user's memories by the month they were said in, then each conversation."""
    out.write(f"# {wording.say('transfer.page_title')}\n")
    memories = store.where(f"{_EXPORTED} ORDER BY thread IS NOT NULL, thread, said, id")
    for (thread, month), group in groupby(memories, lambda m: (m.thread, m.thread or wording.said(m)[:7])):
        for position, memory in enumerate(group):
            if not position:
                title = memory.source if thread and memory.source else month
                out.write(f"\n## {_escaped(' '.join(title.split()))}\n\n")
            out.write(_item(memory, wording))


def _item(memory: Memory, wording: Wording) -> str:
    details = [f"#{memory.id}", wording.when(memory), wording.say("memory.said_on", day=wording.said(memory))]
    if memory.kind is Kind.TODO:
        details.append(wording.say("memory.kind_todo"))
    if memory.status is not Status.ACTIVE:
        details.append(wording.say(f"memory.status_{memory.status}"))
    if memory.pinned:
        details.append(wording.say("memory.pinned"))
    details += [f"#{tag}" for tag in memory.tags]
    text = memory.text
    if memory.speaker:
        text = wording.say("memory.spoken", speaker=memory.speaker, text=text)
    lines = [_escaped(line.strip()) for line in text.splitlines() if line.strip()]
    lines.append(f"*{_escaped(' · '.join(filter(None, details)))}*")
    return "- " + "  \n  ".join(lines) + "\n"


def _escaped(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(line))
