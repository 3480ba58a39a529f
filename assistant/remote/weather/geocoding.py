"""Turns a place, as a person typed it, into the place they most likely meant."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from assistant.core.catalogue import Language, say
from assistant.core.errors import InputError
from assistant.core.text import has_han, printable, shortened, simplified
from assistant.remote.weather.gazetteer import (
    GazetteerEntry,
    areas_named,
    bare,
    city_numbered,
    entry_named,
    look_up,
    plain,
)
from assistant.remote.weather.service import Query, Service

LONGEST_NAME = 100
# What a seat of government counts for when its population is smaller or not given.
_SEATS = {"PPLC": 1_000_000, "PPLA": 200_000, "PPLA2": 20_000, "PPLA3": 2_000}
_CITY_WEIGHT = 50_000


@dataclass(frozen=True)
class Place:
    """A place as the geocoder names it. `id` is GeoNames'."""

    name: str
    latitude: float
    longitude: float
    id: int | None = None
    region: str | None = None
    country: str | None = None
    country_code: str | None = None
    timezone: str | None = None

    def label(self, lang: Language) -> str:
        """The name with its region and country, each in the reader's language if the table has it."""
        city = self._listed()
        name = _translated(self.name, city, lang)
        region = country = None
        if self.region and plain(bare(self.name)) not in plain(self.region):
            area = next((each for each in areas_named(self.region) if "-" in each.area), None)
            region = _translated(self.region, area, lang)
            if name != self.name and region == self.region:
                region = None
        if self.country:
            country = _translated(self.country, next(areas_named(self.country), None), lang)
        within = say(lang, "weather.comma").join(part for part in (region, country) if part and part != name)
        return say(lang, "weather.place", name=name, within=within) if within else name

    def _listed(self) -> GazetteerEntry | None:
        if self.id and (city := city_numbered(self.id)):
            return city
        namesake = look_up(bare(self.name))
        well_known = namesake and not namesake.mark and namesake.entry.country == self.country_code
        return namesake.entry if namesake and well_known else None


def _translated(name: str, entry: GazetteerEntry | None, lang: Language) -> str:
    if entry is None or has_han(name) == (lang == "zh"):
        return simplified(name)
    return entry.name(lang) or name


class _Geocoded(BaseModel):
    name: str
    latitude: float
    longitude: float
    id: int | None = None
    feature_code: str | None = None
    population: int | None = None
    timezone: str | None = None
    country_code: str | None = None
    country: str | None = None
    admin1: str | None = None
    admin2: str | None = None
    admin3: str | None = None

    @property
    def weight(self) -> int:
        return max(self.population or 0, _SEATS.get(self.feature_code or "", 0))

    def could_be(self, city: GazetteerEntry) -> bool:
        return self.id == city.id or (self.country_code == city.country and self.weight >= _CITY_WEIGHT)

    def lies_in(self, qualifier: str) -> bool:
        areas = list(areas_named(qualifier))
        if any(area.area == self.country_code for area in areas):
            return True
        entries = [*areas, *filter(None, [entry_named(qualifier)])]
        wanted = {plain(bare(name)) for name in (qualifier, *(n for entry in entries for n in entry.names))}
        parts = [plain(bare(part)) for part in (self.country, self.admin1, self.admin2, self.admin3) if part]
        # The geocoder may add a word to a name: Zhejiang Sheng, Greater London, 得克萨斯州.
        return any(
            f" {name} " in f" {part.removesuffix('州')} " or name == part for name in wanted for part in parts
        )

    def place(self) -> Place:
        region, country = (printable(part) if part else None for part in (self.admin1, self.country))
        same = self.model_dump(include={"latitude", "longitude", "id", "country_code", "timezone"})
        return Place(printable(self.name), region=region, country=country, **same)


class _Results(BaseModel):
    results: list[_Geocoded] = []


def locate(place: str, service: Service, address: str) -> Place:
    if len(place) > LONGEST_NAME:
        raise InputError("weather.long_place", limit=LONGEST_NAME)
    typed = printable(" ".join(unicodedata.normalize("NFKC", place).split())).strip(" ,.。?!\"'“”「」")
    if not typed:
        raise InputError("weather.empty_place")
    for name, qualifiers in _readings(typed):
        if result := _best(name, qualifiers, service, address):
            return result.place()
    raise InputError("weather.unknown_place", place=shortened(typed, 40))


def _best(name: str, qualifiers: list[str], service: Service, address: str) -> _Geocoded | None:
    city = entry_named(name)
    if city and city.area:
        # A country's own coordinates are its middle, which is seldom where anyone goes.
        city = None if qualifiers else city_numbered(city.id)
        name = (city.name("zh" if has_han(name) else "en") or city.names[0]) if city else name
    found: list[_Geocoded] = []
    spellings = _spellings(name, city)
    for spelling in spellings:
        query: Query = {"name": spelling, "count": 100, "language": "zh" if has_han(spelling) else "en"}
        results = service.get(address, query, _Results).results
        found += [result for result in results if all(map(result.lies_in, qualifiers))]
        # Namesakes of a listed city are not enough: it may be indexed under another spelling.
        if any(qualifiers or city is None or result.could_be(city) for result in found):
            break
    exact = {plain(bare(spelling)) for spelling in spellings}

    def rank(result: _Geocoded) -> tuple[bool, bool, bool, int]:
        return (
            city is not None and result.id == city.id,
            city is not None and result.could_be(city),
            plain(bare(result.name)) in exact,
            result.weight,
        )

    return max(found, key=rank, default=None)


def _spellings(name: str, city: GazetteerEntry | None) -> list[str]:
    """What to ask the geocoder for, likeliest first. It knows one script, and does not strip 市."""
    spellings = [name]
    if has_han(name):
        spellings = [bare(name), simplified(name), name] if city else [name, simplified(name), bare(name)]
        spellings.append(bare(name) + ("市" if city else "县"))
    if city:
        spellings.append(city.names[0])
    return [each for at, each in enumerate(spellings) if each.lower() not in map(str.lower, spellings[:at])]


def _readings(typed: str) -> Iterator[tuple[str, list[str]]]:
    """Ways to read the text as a name and the larger places that hold it."""
    parts = [part.strip() for part in re.split("[,、()]", typed) if part.strip()]
    if len(parts) == 1:
        yield parts[0], []
        parts = _split(parts[0])
    elif has_han(typed) and len(parts) > 1 and any(areas_named(parts[0])):
        parts.reverse()
    if len(parts) > 1:
        yield parts[0], parts[1:]
        # A district that the geocoder lacks has its city's weather.
        if entry_named(parts[1]) and not any(areas_named(parts[1])):
            yield parts[1], parts[2:]


def _split(name: str) -> list[str]:
    """Parts that no comma divides, smallest first: 浙江省杭州市, Paris Texas."""
    if has_han(name):
        for cut in range(len(name) - 2, 1, -1):
            if entry_named(name[:cut].strip()):
                rest = name[cut:].strip()
                return [*([rest] if entry_named(rest) else _split(rest)), name[:cut].strip()]
        return [name]
    words = name.split()
    for cut in range(1, len(words)):
        if any(areas_named(tail := " ".join(words[cut:]))):
            return [" ".join(words[:cut]), tail]
    return [name]
