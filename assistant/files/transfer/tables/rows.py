"""Makes entries of a table's rows: memories, to-dos, events, amounts or people, as its columns say."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from zoneinfo import ZoneInfo

from assistant.core.catalogue import Phrase
from assistant.core.dates.schedule import DAY
from assistant.core.errors import InputError
from assistant.core.text import folded, without_colours
from assistant.files.transfer.dates import DateOrder, moment_of
from assistant.files.transfer.entries import Entry, Origin, Values, digest, is_unique, meaning
from assistant.files.transfer.reading import NotAnExportError, Reading
from assistant.files.transfer.sources.pages import NOTION_ID
from assistant.files.transfer.sources.people import DAYS, Contact, entries_of_contact, full_name
from assistant.files.transfer.tables import todoist
from assistant.files.transfer.tables.cells import LIST_SEPARATORS, Row, unguarded
from assistant.files.transfer.tables.columns import (
    OF_PEOPLE,
    SAMPLE,
    Header,
    check_named,
    measured,
    roles_of,
)

Rows = Callable[[], Iterator[Row | Entry]]
"""Gives the rows from the start."""

_DATED = ("when", "due", "until", "said_at", "repeated_at", "done_on", "birthday", "anniversary")
_NO_DATE = re.compile(r"0+[/.-]0+[/.-]0+")
_GOOGLES_COMMA = " ::: "
_UTC = ZoneInfo("UTC")
_BULLET = re.compile(r"(?:[-*•·]|\d{1,3}[.)])\s+(?:\[([ xX])\]\s+)?|\d{1,3}、")
_MIDNIGHT = re.compile(r"0?0:00(?::00)?|12:00(?::00)? ?AM", re.IGNORECASE)
_NOTION_ZONE = re.compile(r" ?\((?:GMT|UTC)([+-]\d\d?)?\)")
_NOTION_LINK = re.compile(r" \([^()\s]*[0-9a-f]{32}[^()\s]*\)")


def entries_of(rows: Rows, header: Header | None, name: str, label: str, reading: Reading) -> Iterator[Entry]:
    def below_header() -> Iterator[Row]:
        return (row for row in rows() if isinstance(row, Row) and not (header and row.line <= header.line))

    sample = list(islice(below_header(), SAMPLE))
    if not reading.is_alone and not (header and header.weight > 1):
        raise NotAnExportError
    if not sample and not header:
        yield from (row for row in rows() if isinstance(row, Entry))
        return
    roles = roles_of(header, sample, name, reading.options)
    titles = header.titles if header else [""] * len(roles)
    if header and todoist.is_its_header(titles, sample):
        roles = todoist.roles_of(titles, roles)
    dates = (row.at(n) for row in below_header() for n, role in enumerate(roles) if role in _DATED)
    table = _TableReader(titles, roles, name, DateOrder(reading.options.day_first, dates), reading)
    if "uid" not in roles:
        used = [n for n, title in enumerate(titles) if title or any(row.at(n) for row in sample)]
        reading.report.table(label, table.read_as, [(titles[n] or str(n + 1), roles[n]) for n in used])
    check_named(titles, label, reading)
    entries = (entry for row in rows() for entry in table.entries(row, header))
    yield from todoist.gathered(entries, name, reading) if "row_type" in roles else entries


class _TableReader:
    def __init__(
        self, titles: list[str], roles: list[str], name: str, date_order: DateOrder, reading: Reading
    ) -> None:
        self._titles, self._roles, self._date_order, self._reading = titles, roles, date_order, reading
        self._name, self._columns = name, dict(enumerate(zip(titles, roles, strict=True)))
        self._width = max((n for n, title in enumerate(titles, 1) if title), default=len(roles))
        has = {*roles}
        self._is_record = "text" in has
        if has & {*OF_PEOPLE}:
            self.read_as = "people"
        elif has & {"task", "due", "done", "row_type"} or {"title", "status"} <= has:
            self.read_as = "todos"
        else:
            self.read_as = "memories"

    def entries(self, row: Row | Entry, header: Header | None) -> Iterator[Entry]:
        if isinstance(row, Entry):
            yield row
            return
        entry = Entry("line", row.line)
        if header and row.line <= header.line:
            yield from [replace(entry, skipped="above_header")] if row.line < header.line else []
        elif header and any(map(str.strip, row.cells[self._width :])):
            yield replace(entry, fault=Phrase("transfer.too_many_cells", count=self._width))
        elif any(row.at(n) != self._titles[n] for n in range(self._width)):  # Files joined repeat the header.
            try:
                yield from self._read(self._by_role(row), entry)
            except InputError as error:
                yield replace(entry, fault=error.phrase)

    def _by_role(self, row: Row) -> dict[str, list[str]]:
        cells: dict[str, list[str]] = {}
        for position, written in enumerate(row.cells):
            title, role = self._columns.get(position, ("", "extra"))
            cell = unguarded(written)
            if "uid" not in self._roles:
                cell = _NOTION_LINK.sub("", without_colours(cell).replace("\r\n", "\n")).strip()
            is_blank = _NO_DATE.fullmatch(cell) if role in _DATED else None
            if is_blank or not cell.strip() or (cell == "/" and not self._is_record):
                continue
            if role == "ignore":
                self._reading.report.ignore(title or str(position + 1))
                continue
            is_odd_word = (
                role in ("status", "kind", "done") and not self._is_record and not meaning(cell, role)
            )
            if role == "extra" or is_odd_word:
                role, cell = "details", f"{title}: {cell}" if title else cell
            elif role == "measure":
                role, cell = "details", measured(title, cell)
            cells.setdefault(role, []).append(self._date_order.settled(cell) if role in _DATED else cell)
        return cells

    def _read(self, cells: dict[str, list[str]], entry: Entry) -> Iterator[Entry]:
        if self.read_as == "people":
            reading = self._reading
            yield from entries_of_contact(_contact(cells), entry, reading.context, reading.file.path.name)
            return
        words = [cell for role in ("title", "task", "text", "details") for cell in cells.pop(role, ())]
        values: Values = {role: ", ".join(held) for role, held in cells.items()}
        if "uid" in values:  # An exported row says all there is to say, so an empty date means none.
            given: Values = {"given": []} if "given" in self._roles else {}
            yield replace(entry, values={"when": None} | given | values | {"text": "\n".join(words)})
            return
        if len(self._roles) == 1 and words and (bullet := _BULLET.match(words[0])):
            words = [words[0][bullet.end() :]]
            if bullet[1]:
                values |= {"kind": "todo", "status": "active" if bullet[1] == " " else "done"}
        values = _scheduled(values, words, self._date_order)
        if self.read_as == "todos":
            values.setdefault("kind", "todo")
        if meaning(values.pop("done", ""), "done") == "true":
            values["status"] = "done"
        yield replace(entry, values=values | {"text": "\n".join(words)}, origin=self._origin(values, words))

    def _origin(self, values: Values, words: list[str]) -> Origin | None:
        """A plain number is only the row's place. Notion names a table by its id, and a row by its title."""
        own, notion = str(values.get("id", "")), NOTION_ID.search(self._name)
        if own and not own.replace(".", "").isdecimal():
            key = digest("row", own, notion[1] if notion else [folded(title) for title in self._titles])
            return Origin(key, name=None if notion or is_unique(own) else key)
        return Origin(digest("row", notion[1], words[0])) if notion and words else None


def _scheduled(values: Values, words: list[str], date_order: DateOrder) -> Values:
    """Joins days with their times, and parts Notion's "March 3, 2027 → March 9, 2027"."""
    if due := values.pop("due", None):
        values["until" if "when" in values and "until" not in values else "when"] = due
    for name in ("when", "until", "said_at"):
        if zone := _NOTION_ZONE.search(values.get(name, "")):
            values |= {name: _NOTION_ZONE.sub("", values[name]), "zone": f"Etc/GMT{-int(zone[1] or 0):+d}"}
    start, _, end = (part.strip() for part in values.get("when", "").partition("→"))
    if end and re.fullmatch(r"\d\d?:\d\d(?: ?[AP]M)?", end, re.IGNORECASE):
        values["when"] = f"{start} to {end}"
    elif end:
        values |= {"when": start, "until": date_order.settled(end)}
    day = re.sub(r"[ T]0?0:00(?::00)?$", "", values.get("when", ""))
    if meaning(values.pop("all_day", ""), "done") == "true":
        values.pop("time", None)
        # Outlook ends a whole day at the midnight after it.
        if _MIDNIGHT.fullmatch(values.pop("end_time", "")) and (until := values.pop("until", None)):
            first, after = (moment_of("until", each, _UTC).date() for each in (day, until))
            values |= {"until": str(after - DAY)} if after - DAY > first else {}
    for name, role in (("when", "time"), ("until", "end_time")):
        clock = values.pop(role, "")
        if re.fullmatch(r"0?[.,]\d+", clock):  # A spreadsheet's fraction of a day.
            minutes = round(float(clock[:20].replace(",", ".")) * 1440) % 1440
            clock = f"{minutes // 60:02}:{minutes % 60:02}"
        if re.match(r"\d{4}\D\d", clock) or (clock and not day):
            values[name] = clock
        elif re.search(r"\d|[点午晚早]|noon", clock):
            values[name] = f"{_day(values.get(name, day) if name == 'until' else day)} {clock}"
        elif clock:  # Such as "all day".
            words.append(clock)
    return values


def _day(written: str) -> str:
    """Beside a time, a spreadsheet's day number would no longer be known for one."""
    try:
        return str(moment_of("when", written, _UTC).date())
    except InputError:
        if written.replace(".", "").isdecimal():
            raise
        return written


def _contact(cells: dict[str, list[str]]) -> Contact:
    first = {role: held[0] for role, held in cells.items()}
    parts = (first.get(role, "") for role in ("given_name", "middle_name", "family_name"))
    name = first.get("title") or full_name(*parts)
    if not name:
        raise InputError("transfer.no_name")
    labels = (cell.replace(_GOOGLES_COMMA, ",") for cell in cells.get("tags", ()))
    tags = [tag for cell in labels for tag in LIST_SEPARATORS.split(cell) if tag != "* myContacts"]
    contact = Contact(
        " ".join(name.split()), tags=tags, notes=cells.get("details", []), tie=first.get("relation", "")
    )
    for role in ("phone", "work_phone", "email", "address", "employer", "job", "alias"):
        for cell in cells.get(role, ()):
            for value in cell.replace("\n", ", ").split(_GOOGLES_COMMA):
                contact.add(role.replace("_", " "), value)
    contact.days = {role: first[role] for role in DAYS if role in first}
    contact.is_private = meaning(first.get("private", ""), "truth") == "true"
    return contact
