"""The shipped table of cities and areas, which needs no network."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from assistant.core.catalogue import Language
from assistant.core.resources import shipped
from assistant.core.text import has_han, simplified

_UNSPELLED = re.compile("['’.\u0300-\u036f]")
_DIVISION = re.compile("(?<=..)(?:特别行政区|(?:壮族|回族|维吾尔)?自治[区州县]|新区|[省市县区镇])$")


class GazetteerEntry(NamedTuple):
    """A city, or an area with its code (`FR`, `US-TX`) and the id of its main city."""

    id: int
    country: str
    area: str
    marked_names: str

    @property
    def names(self) -> list[str]:
        return [name.lstrip("?!") for name in self.marked_names.split("|")]

    @property
    def holds_cities(self) -> bool:
        """True for a country, state or province, unless it is a city too."""
        return self.area not in ("", "HK", "MO", "SG")

    def name(self, lang: Language) -> str | None:
        return next((name for name in self.names if has_han(name) == (lang == "zh")), None)


class ListedName(NamedTuple):
    """One name of an entry. Its mark is `!` for an ordinary word, `?` for a doubtful name, or empty."""

    name: str
    mark: str
    entry: GazetteerEntry


def plain(name: str) -> str:
    """A name without the case, accents and punctuation that people type in different ways."""
    if not name.isascii():
        name = unicodedata.normalize("NFKD", name)
    return name.lower() if name.isalpha() else _UNSPELLED.sub("", name.lower()).replace("-", " ")


def bare(name: str) -> str:
    """A name in simplified characters, without the 市 or 县 that says what it is."""
    return _DIVISION.sub("", simplified(name))


@cache
def _entries() -> list[GazetteerEntry]:
    lines = shipped("data/places.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [GazetteerEntry(int(id_), country, area, names) for id_, country, area, names in rows]


@cache
def _index() -> dict[str, tuple[str, GazetteerEntry]]:
    """Each name's likeliest bearer: a country, then the largest city, then a state or province."""
    countries = [entry for entry in _entries() if entry.area == entry.country]
    return {
        plain(name.lstrip("?!")): (name, entry)
        for entry in reversed(countries + _entries())
        for name in entry.marked_names.split("|")
    }


def look_up(name: str) -> ListedName | None:
    """The listing for a name in Latin letters or simplified characters."""
    if (found := _index().get(plain(name))) is None:
        return None
    marked, entry = found
    return ListedName(marked.lstrip("?!"), marked[0] if marked[0] in "?!" else "", entry)


def entry_named(name: str) -> GazetteerEntry | None:
    """The entry for a name as typed: in either script, with or without 市."""
    listing = look_up(simplified(name)) or look_up(bare(name))
    return listing.entry if listing else None


def city_numbered(geonames_id: int) -> GazetteerEntry | None:
    return next((entry for entry in _entries() if entry.id == geonames_id and not entry.area), None)


def areas_named(name: str) -> Iterator[GazetteerEntry]:
    """Every area that goes by a name or a postal code: CA is Canada and California."""
    wanted = {plain(simplified(name)), plain(bare(name)), plain(name).removesuffix("州")}
    for entry in _entries():
        if entry.area and wanted & {plain(each) for each in (entry.area[-2:], *entry.names)}:
            yield entry
