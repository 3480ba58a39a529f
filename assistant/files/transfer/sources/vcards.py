"""Reads vCard 2.1, 3 and 4, with Apple's and Android's additions."""

import re
from collections.abc import Iterator
from contextlib import suppress

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError
from assistant.core.text import has_han
from assistant.files.transfer.entries import Entry
from assistant.files.transfer.reading import Reading
from assistant.files.transfer.sources.content_lines import Line, Properties, components
from assistant.files.transfer.sources.people import Contact, entries_of_contact, full_name

_HOUSEKEEPING = re.compile(
    r"VERSION|PRODID|REV|UID|FN|N|CATEGORIES|KIND|SOURCE|CLASS|MAILER|SORT-STRING|CLIENTPIDMAP|X-AB(LABEL|ADR|UID|SHOWAS)"
    r"|X-(APPLE|MS|ADDRESSBOOKSERVER|PHONETIC|IMAGE|ADDRESSING|SHARED)-?.*"
)
_TIES = ("X-SPOUSE", "X-MANAGER", "X-ASSISTANT")
_DAYS = {"BDAY": "birthday", "ANNIVERSARY": "anniversary", "X-ANNIVERSARY": "anniversary"}
_REMARKS = ("NOTE", "URL", "IMPP", "X-SOCIALPROFILE", "X-QQ", "X-SKYPE", "GENDER")
_ANDROID_TIES = (  # It numbers them from 1.
    *("assistant", "brother", "child", "partner", "father", "friend", "manager"),
    *("mother", "parent", "partner", "referrer", "relative", "sister", "spouse"),
)


def read_cards(reading: Reading) -> Iterator[Entry]:
    names, has_cards = _names_by_uid(reading), False
    for component in filter(lambda each: each.name, components(reading, ("VCARD",))):
        entry, has_cards = Entry("line", component.number), True
        try:
            if not component.is_whole:
                raise InputError("transfer.cut_off", kind="VCARD")
            card = Properties(component.source)
            if card.text("KIND", "X-ADDRESSBOOKSERVER-KIND").lower() == "group":
                yield Entry("line", component.number, skipped="group")
                continue
            yield from entries_of_contact(_contact(card, names, reading), entry, reading.context, "vCard")
            caveats = tuple(Phrase("transfer.line_unread", text=line) for line in card.unreadable)
            yield Entry("line", component.number, caveats=caveats)
        except InputError as error:
            yield Entry("line", component.number, fault=error.phrase)
    if not has_cards and reading.head:
        raise InputError("transfer.not_of_its_kind", name=reading.file.name, kind="vCard")


def _names_by_uid(reading: Reading) -> dict[str, str]:
    """In vCard 4, a relation may name another card by its id."""
    names = {}
    for component in components(reading, ("VCARD",)):
        if component.name and any(line[:3].upper() == "UID" for line in component.source):
            with suppress(InputError):
                card = Properties(component.source)
                names[_uid(card.text("UID"))] = _name(card)
    return names


def _uid(text: str) -> str:
    return text.lower().removeprefix("urn:uuid:")


def _name(card: Properties) -> str:
    family, given, middle, *_ = [*(line.parts(";") if (line := card.first("N")) else []), "", "", ""]
    name = card.text("FN") or full_name(given, middle, family) or card.text("NICKNAME", "ORG").strip(";")
    if has_han(name) and sorted(name.split()) == sorted(filter(None, [family, middle, given])):
        return full_name(given, middle, family)  # Phones write 张三 as "三 张".
    return " ".join(name.split())


def _contact(card: Properties, names: dict[str, str], reading: Reading) -> Contact:
    if not (name := _name(card) or card.text("EMAIL", "TEL")):
        raise InputError("transfer.no_name")
    tags = [tag for line in card.all("CATEGORIES") for tag in line.parts(",") if tag != "myContacts"]
    modified = re.sub(r"[-:]", "", card.text("REV")) or None
    contact = Contact(name, _uid(card.text("UID")), tags, modified=modified)
    labels = {line.group: line.text.strip("_$!<>").lower() for line in card.all("X-ABLABEL")}
    for line in card.all(*card.lines):
        label = labels.get(line.group, "") if line.group else ""
        types = [label, *line.parameters.get("TYPE", "").lower().split(",")]
        if not _HOUSEKEEPING.fullmatch(line.name) and not _take(contact, line, [*filter(None, types)], names):
            reading.report.ignore(line.name)
    return contact


def _take(contact: Contact, line: Line, types: list[str], names: dict[str, str]) -> bool:
    """Whether the line has a place."""
    work = "work " if "work" in types else ""
    match line.name:
        case "TEL":
            is_landline = "home" in types and not {"cell", "mobile", "iphone"} & {*types}
            relation = "fax" if "fax" in "".join(types) else "landline" if is_landline else f"{work}phone"
            contact.add(relation, line.text.removeprefix("tel:"))
        case "EMAIL":
            contact.add(f"{work}email", line.text.removeprefix("mailto:"))
        case "ADR":
            parts = [part.replace("\n", ", ") for part in line.parts(";")[:7] if part]
            address = " ".join(reversed(parts)) if has_han("".join(parts)) else ", ".join(parts)
            contact.add(f"{work}address", address or line.parameters.get("LABEL", "").replace("\\n", ", "))
        case "LABEL":
            if f"{work}address" not in contact.details:
                contact.add(f"{work}address", line.text.replace("\n", ", "))
        case "NICKNAME":
            for nickname in line.parts(","):
                contact.add("alias", nickname)
        case "ORG":
            employer = ", ".join(filter(None, line.parts(";")))
            contact.add("employer", "" if employer == contact.name else employer)
        case "RELATED" | "X-ABRELATEDNAMES":
            tie = next((each for each in types if each != "pref"), "relative")
            contact.add(tie, names.get(_uid(line.text)) or line.text)
        case "X-ABDATE":
            contact.days[next((each for each in types if each != "pref"), "anniversary")] = line.text
        case "X-ANDROID-CUSTOM":
            return _take_androids(contact, line)
        case name if name in _DAYS:
            omitted = line.parameters.get("X-APPLE-OMIT-YEAR")
            contact.days[_DAYS[name]] = line.text.replace(omitted, "-", 1) if omitted else line.text
        case name if name in ("TITLE", "ROLE", *_TIES):
            contact.add(name[2:].lower() if name in _TIES else "job", line.text)
        case name if name in _REMARKS:
            label = "" if name in ("NOTE", "URL") else f"{name.removeprefix('X-').lower()}: "
            contact.notes.append(label + line.text)
        case _:
            return False
    return True


def _take_androids(contact: Contact, line: Line) -> bool:
    kind, value, number, label, *_ = [*line.parts(";"), "", "", ""]
    match kind.rpartition("/")[2]:
        case "nickname":
            contact.add("alias", value)
        case "relation":
            ties = {str(n): tie for n, tie in enumerate(_ANDROID_TIES, 1)}
            contact.add(ties.get(number, label or "relative"), value)
        case "contact_event":
            contact.days[{"1": "anniversary", "3": "birthday"}.get(number, label or "anniversary")] = value
        case _:
            return False
    return True
