"""Makes memories of a contact: a sentence for each thing known, with the claim that it makes."""

import calendar
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from assistant.core.catalogue import Language, say
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.core.memory import PARTS
from assistant.core.structure import USER
from assistant.core.text import folded, has_han, shortened
from assistant.files.transfer.dates import schedule_of
from assistant.files.transfer.entries import Entry, Origin, Values, digest, is_unique
from assistant.understand.dates import parse_schedule
from assistant.understand.reader import relations

# Each has its words in the catalogue. Any other label is a tie between people, or the user's own.
_WAYS_TO_REACH = ("phone", "landline", "work phone", "fax", "email", "work email", "address", "work address")
DETAILS = (*_WAYS_TO_REACH, "alias", "employer", "job")
DAYS = ("birthday", "anniversary")
_NO_YEAR = re.compile(r"--(\d\d)-?(\d\d)|(?:1604|0000|0001|1111)-?(\d\d)-?(\d\d)(?:T.*)?")
_LUNAR = re.compile(r"农历|農曆|阴历|lunar|[正冬腊臘]月|月[初廿]", re.IGNORECASE)
_LEAP_YEAR = 2000


@dataclass
class Contact:
    name: str
    uid: str = ""
    tags: list[str] = field(default_factory=list)
    details: dict[str, list[str]] = field(default_factory=dict)
    """Values by relation, such as `phone` or `wife`."""
    days: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    tie: str = ""
    """What they are to the user."""
    modified: str | None = None
    is_private: bool = False

    def add(self, relation: str, value: str) -> None:
        relation = relations.relation_words().get(relation, relation)
        if (value := " ".join(value.split())) and value not in self.details.get(relation, ()):
            self.details.setdefault(relation, []).append(value)


def entries_of_contact(contact: Contact, entry: Entry, context: Context, source: str) -> Iterator[Entry]:
    name = unicodedata.normalize("NFC", contact.name)
    lang: Language = "zh" if has_han(name) else context.lang
    key = digest("contact", contact.uid or folded(name))

    def one(part: str, text: str, claims: list[tuple[str, str, str]], **more: object) -> Entry:
        is_a_tie = part not in (*DETAILS, *DAYS)
        values: Values = {"text": text, "when": None, "tags": contact.tags, "source": source, "amounts": []}
        values |= {
            "about": [name, *(value for _, relation, value in claims if relation == part and is_a_tie)],
            "claims": [dict(zip(("subject", "relation", "value"), claim, strict=True)) for claim in claims],
            "given": [*PARTS],
        } | ({"private": True} if contact.is_private else {})
        # Without an id, the same name from another address book must not drop what this one lacks.
        family, namesake = key if contact.uid else None, None if is_unique(contact.uid) else key
        origin = Origin(digest(key, part), family, modified=contact.modified, name=namesake)
        return replace(entry, values=values | more, origin=origin)

    for relation, values in contact.details.items():
        text = _sentence(lang, name, relation, say(lang, "notes.comma").join(values))
        yield one(relation, text, [(name, relation, value) for value in values])
    for label, written in contact.days.items():
        try:
            words, schedule = _yearly(written, lang, context.now())
        except InputError as error:
            yield replace(one(label, "", []), fault=error.phrase)
        else:
            claims = [(name, label, words)] if label in DAYS else []
            yield one(label, _sentence(lang, name, label, words), claims, **schedule)
    if contact.tie:
        tie = relations.relation_words().get(folded(contact.tie), contact.tie.lower())
        yield one("tie", say(lang, "contacts.tie", name=name, tie=contact.tie), [(USER, tie, name)])
    if contact.notes:
        yield one("notes", say(lang, "contacts.note", name=name, note="\n".join(contact.notes)), [])
    if not (contact.details or contact.days or contact.tie or contact.notes):
        yield one("name", say(lang, "contacts.bare", name=name), [])


def _sentence(lang: Language, name: str, relation: str, value: str) -> str:
    if relation in (*DETAILS, *DAYS):
        label = say(lang, f"contacts.label_{relation.replace(' ', '_')}")
    else:
        label = tie.word(lang == "zh") if (tie := relations.relation(relation)) else relation
    return say(lang, "contacts.detail", name=name, label=label, value=value)


def _yearly(written: str, lang: Language, now: datetime) -> tuple[str, Values]:
    """A day in words, and its schedule. With no year, it starts in this one, so that no age is implied."""
    new_year = now.replace(month=1, day=1)
    if _LUNAR.search(written):
        lunar = parse_schedule("每年" + re.sub(r"\d{4} ?年?", "", written), new_year)
        return written, {"when": lunar.when, "repeats": lunar.repeats}
    if found := _NO_YEAR.fullmatch(written):
        written_out, has_year = "-".join([str(_LEAP_YEAR), *filter(None, found.groups())]), False
    else:
        written_out = re.sub(r"(?<=\d{4})T.*|(?<=\d{4}-\d\d-\d\d)[T ].*", "", written)
        has_year = re.search(r"\d{4}|\d+[/.-]\w+[/.-]\d", written) is not None
    when = schedule_of("birthday", written_out, new_year.replace(year=_LEAP_YEAR)).when
    if len(when) < len("2026-04-15"):
        raise InputError("transfer.bad_time", field="birthday", value=shortened(written, 60))
    day = date.fromisoformat(when[:10])
    if day.year > now.year:  # From a year of two digits.
        day = day.replace(year=day.year - 100)
    month = say(lang, "contacts.months").split()[day.month - 1]
    words = say(
        lang, "contacts.day_and_year" if has_year else "contacts.day", day=day.day, month=month, year=day.year
    )
    if not has_year:
        is_rare, years = (day.month, day.day) == (2, 29), range(now.year, 0, -1)
        day = day.replace(year=next(year for year in years if not is_rare or calendar.isleap(year)))
    return words, {"when": day.isoformat(), "repeats": "FREQ=YEARLY"}


def full_name(given: str, middle: str, family: str) -> str:
    if has_han(given + family):
        return family + middle + given
    return " ".join(filter(None, [given, middle, family]))
