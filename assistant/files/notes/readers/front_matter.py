"""A Markdown note's properties: its title, tags and date, and the rest as lines of text."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone

import yaml
from dateutil import parser as dates

from assistant.files.notes.document import Document, Section

_BLOCK = re.compile(r"\s*+---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_PAGE_PROPERTIES = re.compile(r"(?:[\w-]++:: .*+\n?)++")  # Logseq's.
_ENTRY = re.compile(r"""["']?(\w[^:：\n"']{0,60})["']?(?::(?!//)|：)(.*)""", re.DOTALL)
_ENTRY_START = re.compile(r"\n(?=[^\s\-\]}])")
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]*\}\}|<%[^%\n]*%>")
_PICTURE = re.compile(r"\S+\.(?:jpe?g|png|gif|webp|svg)", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)日?")

_TAGS = ("tags", "tag", "标签")
_WRITTEN = ("date", "日期", "created", "datecreated", "createdat", "creationdate", "创建时间", "创建日期")
# What editors and their plugins keep for themselves.
_HOUSEKEEPING = re.compile(
    r"(date)?(modified|updated)(at)?|lastmod|id|uid|uuid|collapsed|cssclass(es)?|layout|permalink|publish|draft"
    r"|dg(publish|home)|sr(due|interval|ease)|\w+plugin|修改时间|更新时间"
)


def split_front_matter(text: str) -> tuple[Document, str]:
    """The properties, as a document of one section, and the note below them."""
    if page := _PAGE_PROPERTIES.match(text):
        text = f"---\n{page[0].replace('::', ':').rstrip()}\n---\n{text[page.end() :]}"
    block = _BLOCK.match(text)
    entries = list(_entries(block[1])) if block else []
    if not block or (entries and not entries[0][0]):  # Prose between two rules is no front matter.
        return Document([Section("")]), text
    named: dict[str, list[str]] = {}
    lines = []
    for key, values in entries:
        name = re.sub(r"[\s_-]", "", key.casefold())
        named.setdefault(name, []).extend(values)
        if values and name not in ("title", *_TAGS, *_WRITTEN[2:]) and not _HOUSEKEEPING.fullmatch(name):
            lines.append(f"{key}: {', '.join(values)}" if key else values[0])
    tags = [tag for name in _TAGS for value in named.get(name, []) for tag in re.split(r"[\s,，、]+", value)]
    written = (date_in(value) for name in _WRITTEN for value in named.get(name, []))
    properties = Document(
        [Section("\n".join(lines))],
        title=", ".join(named.get("title", [])),
        tags=tuple(tag.strip("[]") for tag in tags),
        written=next(filter(None, written), None),
        aliases=(*named.get("aliases", ()), *named.get("alias", ())),
    )
    return properties, text[block.end() :]


def date_in(text: str) -> datetime | None:
    """The date that the text starts with, if it can be read in only one way."""
    text = text.strip("[] ")[:60]
    day = _YEAR_FIRST.match(text)
    # Whatever follows a day, such as its name, is passed over unless it is a time.
    for candidate in ["-".join(day.groups()) + rest for rest in (text[day.end() :], "")] if day else [text]:
        with suppress(ValueError, OverflowError):
            # Two readings differ if a part is missing, or if the day and month could be swapped.
            first, second = (
                dates.parse(candidate, default=datetime.fromordinal(default), dayfirst=swap, tzinfos=_zone)
                for default, swap in ((1, False), (430, not text[:4].isdigit()))
            )
            if first == second and first.year >= 1900:
                return first
    return None


def _zone(name: str | None, seconds: int | None) -> timezone | None:
    """A zone given only by an abbreviation, such as CST, is taken for the user's own."""
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def _entries(block: str) -> Iterator[tuple[str, list[str]]]:
    """Each key with its values. Entries are read one by one, so a broken one costs no other."""
    lines = [line for line in textwrap.dedent(block).split("\n") if not line.startswith("#")]
    for entry in filter(str.strip, _ENTRY_START.split("\n".join(lines).strip())):
        if found := _ENTRY.match(entry):
            values = (" ".join(value.split()) for value in _values(_PLACEHOLDER.sub("", found[2])))
            yield found[1].strip(), [value for value in values if value and not _PICTURE.fullmatch(value)]
        else:
            yield "", [entry]


def _values(source: str) -> list[str]:
    """The scalars as they were typed: `007` stays `007`, and `no` stays `no`."""
    # To YAML, "room #12" ends at the "#"; to whoever typed it, only "# " starts a comment.
    guarded = re.sub(r"#(?=\S)", "\ue000", source.expandtabs(2))
    try:
        ((_, node),) = next(yaml.compose_all(f"key: {guarded}", yaml.SafeLoader)).value
        return [value.replace("\ue000", "#") for value in _scalars(node, set())]
    except (yaml.YAMLError, ValueError, RecursionError):
        return [line.strip().removeprefix("- ") for line in source.splitlines()]


def _scalars(node: yaml.Node, seen: set[int]) -> list[str]:
    if id(node) in seen or node.tag.endswith(":null"):  # Aliases could otherwise multiply without end.
        return []
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        return [" ".join(_scalars(key, seen) + _scalars(value, seen)) for key, value in node.value]
    if isinstance(node, yaml.SequenceNode):
        return [value for item in node.value for value in _scalars(item, seen)]
    return [node.value]
