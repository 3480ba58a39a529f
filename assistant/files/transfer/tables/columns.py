"""Finds a table's header, and gives each column a role by its heading or, failing that, its cells."""

import re
from collections import Counter
from dataclasses import dataclass

from assistant.core.errors import InputError
from assistant.core.resources import table
from assistant.files.transfer.entries import meaning
from assistant.files.transfer.reading import Options, Reading
from assistant.files.transfer.statements.sums import sum_of
from assistant.files.transfer.tables.cells import Row
from assistant.files.transfer.tables.days import clock_of

SAMPLE = 200
"""How many rows show what the columns hold."""
_OF_A_NAME = ("given_name", "middle_name", "family_name")
_OF_A_CONTACT = ("birthday", "phone", "work_phone", "email")
OF_PEOPLE = (*_OF_A_NAME, *_OF_A_CONTACT, "anniversary", "address", "relation", "employer", "job", "alias")
OF_MONEY = ("amount", "spent", "earned")
_OF_STATEMENTS = (*OF_MONEY, "price", "fee", "balance", "currency", "flow", "party")

_ROWS_ABOVE_HEADER = 30
_WORDED = ("text", "title", "task", "details", "party", "given_name", "family_name")
_MAY_REPEAT = ("details", "extra", "ignore", "measure", "tags", "phone", "work_phone", "email", "address")
_OUTLOOKS_OWN = re.compile("title|suffix|initials|gender|priority|sensitivity|称谓|性别|优先级|敏感度")
_ASIDE = re.compile(r"[(（\[]([^()（）\[\]]{0,30})[)）\]]\s*$")
_DAY = re.compile(
    r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?月\d\d?[日号]"
    r"|(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -]\d)[^\n]{0,60}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    line: int
    titles: list[str]
    weight: int


def known_roles() -> list[str]:
    words = table("data/import_words.toml")
    return [*dict.fromkeys([*words["columns"], *words["fields"]])]


def checked_roles(given: list[str]) -> dict[str, str]:
    """From `Heading=role`, as the user gave them."""
    roles = {}
    for each in given:
        heading, _, word = each.rpartition("=")
        if not heading.strip() or (role := _role(word)) is None:
            raise InputError("transfer.bad_role", value=each, roles=", ".join(known_roles()))
        roles[heading.strip().casefold()] = role
    return roles


def aside_of(title: str) -> str:
    """The £ of "Amount (£)"."""
    return found[1] if (found := _ASIDE.search(title[:100])) else ""


def check_named(titles: list[str], label: str, reading: Reading) -> None:
    """Refuses a role for a column that the table lacks, unless there are other tables that may have it."""
    named = {*map(str.casefold, titles), *map(str, range(1, len(titles) + 1))}
    is_the_only_table = reading.is_alone and label == reading.file.name
    if is_the_only_table and (missing := reading.options.columns.keys() - named):
        columns = ", ".join(filter(None, titles)) or len(titles)
        raise InputError("transfer.no_such_column", name=min(missing), columns=columns)


def measured(title: str, cell: str) -> str:
    """ "Weight (kg)" and 71.2 as somebody would say them, which is how the amount gets read."""
    return " ".join(filter(None, [_ASIDE.sub("", title[:100]).strip(), cell, aside_of(title)]))


def _role(title: str) -> str | None:
    words = (title, _ASIDE.sub("", title[:101]), re.sub(r" \d\d? - ", " ", title[:101]))  # "Phone 2 - Value"
    return next(filter(None, (meaning(each, name) for each in words for name in ("columns", "fields"))), None)


def _type(cell: str) -> str | None:
    """What the cell shows its column to be."""
    for name, is_so in (("when", _DAY.fullmatch), ("time", clock_of), ("number", sum_of)):
        if len(cell) < 100 and is_so(cell):
            return name
    return next((name for name in ("kind", "status") if meaning(cell, name)), None)


def _cells(rows: list[Row], position: int) -> list[str]:
    return [cell for row in rows if (cell := row.at(position))]


def _column_type(rows: list[Row], position: int) -> str | None:
    types = Counter(map(_type, _cells(rows, position)))
    return next((name for name, count in types.most_common(1) if 2 * count > types.total()), None)


def has_typed_column(rows: list[Row], is_tabbed: bool) -> bool:
    """Whether rows with no header are divided into columns, and not just sentences with commas."""
    widths = Counter(len(row.cells) for row in rows).most_common(1)
    if not widths or widths[0][0] < 2 or widths[0][1] < 0.8 * len(rows):
        return False
    return is_tabbed or any(_column_type(rows, n) for n in range(min(widths[0][0], SAMPLE)))


def find_header(rows: list[Row], options: Options) -> Header | None:
    """Of the first rows that could be the header, the one that names the most roles."""
    best = None
    for index, row in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        titles = [cell.strip() for cell in row.cells[:SAMPLE]]
        roles = {options.columns.get(title.casefold()) or _role(title) for title in titles} - {None}
        # A line of one word may be a title, so any real row of headings outweighs it.
        weight = 2 * len(roles) + (len(titles) > 1)
        if (not best or weight > best.weight) and _could_head(titles, roles, rows[:index], rows[index + 1 :]):
            best = Header(row.line, titles, weight)
    return best


def _could_head(titles: list[str], roles: set[str | None], above: list[Row], below: list[Row]) -> bool:
    filled = sum(map(bool, titles))
    is_worded = not roles.isdisjoint((*_WORDED, *OF_MONEY))
    if filled < 2:  # In a plain list, "Notes" is a line like any other, unless it is the first.
        return is_worded and (not above or "text" in map(str.lower, titles))
    types = [_type(title) for title in titles]
    # "Buy milk, task, home" names a role too, but it is of a piece with the rows below.
    is_data = any(
        kind and (kind not in ("kind", "status") or _column_type(below, n) == kind)
        for n, kind in enumerate(types)
    )
    if is_data and len(roles) < 2 + types.count("kind") + types.count("status"):
        return False
    is_first = all(row.filled < filled for row in above)
    is_a_table = 2 * sum(len(row.cells) > 1 for row in below) >= len(below)
    if is_worded or len(roles) > 1:
        return not above or (is_a_table and (is_first or len(roles) > 1))
    return (
        is_first
        and not any(types)
        and has_typed_column(below, False)
        and len(below[0].cells) == len(titles)
        and all(row.filled < 2 for row in above)
    )


def roles_of(header: Header | None, rows: list[Row], name: str, options: Options) -> list[str]:
    """A role for each column. `name` is the table's own, which may say that its dates are birthdays."""
    width = len(header.titles) if header else min(max((len(row.cells) for row in rows), default=1), SAMPLE)
    titles = header.titles if header else [""] * width
    chosen = [
        options.columns.get(t.casefold()) or options.columns.get(str(n)) for n, t in enumerate(titles, 1)
    ]
    roles = [mine or _role(title) or "" for mine, title in zip(chosen, titles, strict=True)]
    roles = ["" if role in _OF_STATEMENTS else role for role in roles]  # This table is none.
    is_record = "text" in roles and not any(chosen)

    def free(*wanted: str) -> list[int]:
        return [n for n, role in enumerate(roles) if role in wanted and not chosen[n]]

    def recast(old: tuple[str, ...], new: str, most: int | None = None) -> None:
        for position in free(*old)[:most]:
            roles[position] = new

    if not any(role in _WORDED for role in roles) or not header:
        for position in free(""):
            kind = _column_type(rows, position) if width > 1 else None
            roles[position] = ("measure" if titles[position] else "") if kind == "number" else kind or ""
        wordy = [n for n in free("") if _column_type(rows, n) is None] or free("")
        if wordy and not any(role in _WORDED for role in roles):
            roles[wordy[0]] = "title"
    for position in free("kind", "status", "importance") if "uid" not in roles else ():
        roles[position] = _by_its_words(roles[position], _cells(rows, position), is_record)

    # A role that was named outright outranks other words for it.
    ranked = sorted(range(width), key=lambda n: (not chosen[n], titles[n].casefold() != roles[n]))
    for rank, position in enumerate(ranked):
        role = roles[position]
        if role and role not in _MAY_REPEAT and role in (roles[n] for n in ranked[:rank]):
            roles[position] = "details" if role in ("text", "title", "task") else ""
    if not {"when", "due"} & {*roles}:
        recast(("time",), "when", 1)
    if not {"until", "time"} & {*roles}:
        recast(("end_time",), "until", 1)
    if "birthday" not in roles and re.search(r"birthday|生日", name, re.IGNORECASE) and "title" in roles:
        recast(("when",), "birthday", 1)
    has = {*roles}
    if has & {"given_name", "family_name"}:  # Beside them, Outlook's "Title" is Dr. or Mrs.
        for position in free(*roles):
            if _OUTLOOKS_OWN.fullmatch(titles[position].casefold()):
                roles[position] = "ignore"
    is_of_people = has & {"title", "given_name", "family_name"} and has & {*_OF_A_CONTACT}
    if not is_of_people or ({"when", "due", "task", "text"} & {*roles}):
        recast(OF_PEOPLE, "")
    if not {"text", "title", "task", "given_name", "family_name"} & {*roles}:
        recast(("details",), "text", 1)
        is_record = True
    # Beside a memory's own text, other columns are not part of it. Beside a name, they describe it.
    return [role or ("ignore" if is_record else "extra") for role in roles]


def _by_its_words(role: str, cells: list[str], is_record: bool) -> str:
    """A column headed "Type" may hold kinds of memory, or of wine."""
    fits = (cell for cell in cells if meaning(cell, role) or (role == "importance" and cell in {*"12345"}))
    return role if is_record or not cells or any(fits) else ""
