"""Writes a profile's memories as JSON lines, a table or a page to read."""

import base64
import csv
import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

from assistant.core.disk import replacing
from assistant.core.errors import InputError
from assistant.core.memory import FIELDS, Kind, Memory, Status
from assistant.core.text import printable
from assistant.files.transfer.tables.cells import cell_of
from assistant.profile import Profile
from assistant.render.quotes import Wording
from assistant.store.history import earlier
from assistant.store.memories import Store
from assistant.store.sources import attachments, exports

_BY_SUFFIX = {".csv": "csv", ".md": "markdown", ".markdown": "markdown"}
_EARLIER_EXPORT = re.compile(
    r'\{"id": \d+, "uid": "|\ufeff?id,uid,text,original,|# (?:Memories|记忆)\n(?:\n## |\Z)'
)
_UID = re.compile(r'^(?:\{"id": \d+, "uid": "|\d+,)([^",\n]+)', re.MULTILINE)
_PAGE_ITEM = re.compile(r"^  \*\\#(\d{1,18}) · ", re.MULTILINE)
_OPENING = 1_000_000
_LINE_BREAKS_AND_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|^[#+=-]|(?<=\d)[.)](?= |$)")


def write(profile: Profile, out: TextIO, form: str | None) -> None:
    match form:
        case "csv":
            write_csv(profile.store, out)
        case "markdown":
            write_markdown(profile.store, out, Wording.of(profile.context))
        case _:
            write_jsonl(profile.store, out)


def write_file(profile: Profile, path: Path, form: str | None) -> None:
    target, settings = path.resolve(), profile.settings
    is_special = target.exists() and not target.is_file()
    is_ours = (
        target.is_relative_to(settings.profile_folder.parent.resolve())
        or target == settings.config_file.resolve()
    )
    if is_special or is_ours or not target.parent.is_dir():
        raise InputError("transfer.bad_output", path=path)
    if target.exists() and not _may_be_replaced(target, profile.store):
        raise InputError("transfer.output_exists", path=path)
    with replacing(target) as part, part.open("w", encoding="utf-8", newline="") as out:
        write(profile, out, form or _BY_SUFFIX.get(path.suffix.lower()))


def _may_be_replaced(path: Path, store: Store) -> bool:
    """Whether the file is empty, or an earlier export of this very store."""
    with path.open(encoding="utf-8", errors="replace") as file:
        opening = file.read(_OPENING)
    if not _EARLIER_EXPORT.match(opening):
        return not opening
    if opening.startswith("#"):  # A page has no uids.
        listed = store.many(map(int, _PAGE_ITEM.findall(opening)))
        openings = (_escaped(memory.text.splitlines()[0].strip()) for memory in listed)
        return opening.count("\n") == 1 or any(f"{line}  \n" in opening for line in openings)
    uids = _UID.findall(opening)
    return not uids or exports.holds_any(store, uids)


def records(store: Store) -> Iterator[dict[str, Any]]:
    """Each memory's JSON. One that was edited gains `history`: how each earlier version differed."""
    for memory in exports.by_id(store):
        record = memory.as_json()
        history = [
            {
                name: value
                for name, value in version.as_json().items()
                if name == "text" or (name not in ("status", "attachments") and value != record[name])
            }
            for version in earlier(store, memory)
        ]
        yield record | {"history": history} if history else record


def write_jsonl(store: Store, out: TextIO) -> None:
    for record in records(store):
        for each in record["attachments"]:
            if (path := attachments.path_of(store.database.path, each["id"])).exists():
                each["data"] = base64.b64encode(path.read_bytes()).decode()
        line = json.dumps(record, ensure_ascii=False)
        out.write(_LINE_BREAKS_AND_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def write_csv(store: Store, out: TextIO) -> None:
    columns = (*FIELDS, "history")
    out.write("\ufeff")  # Without it, Excel reads the file in the system's code page.
    writer = csv.writer(out)
    writer.writerow(columns)
    shown = printable if out.isatty() else str
    writer.writerows(
        [shown(cell_of(name, record.get(name))) for name in columns] for record in records(store)
    )


def write_markdown(store: Store, out: TextIO, wording: Wording) -> None:
    """The user's memories by the month they were said in, then each conversation."""
    out.write(f"# {wording.say('transfer.page_title')}\n")
    memories = exports.by_thread(store)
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
    details += [each.name for each in memory.attachments]
    text = memory.text
    if memory.speaker:
        text = wording.say("memory.spoken", speaker=memory.speaker, text=text)
    lines = [_escaped(line.strip()) for line in text.splitlines() if line.strip()]
    lines.append(f"*{_escaped(' · '.join(filter(None, details)))}*")
    return "- " + "  \n  ".join(lines) + "\n"


def _escaped(line: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(line))
