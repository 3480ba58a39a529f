"""Finds the names in a text: those that the encoder tags, and those that are already known."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cache

from assistant.core.resources import table
from assistant.core.text import HAN, has_han
from assistant.understand.encoder import labels_of
from assistant.understand.labelled import Labelled, Span
from assistant.understand.notation import plain
from assistant.understand.reader.relations import relation_words

LETTER = "a-zà-öø-ɏ"
WORD = re.compile(f"(?:o')?[{LETTER}]+(?:-[{LETTER}]+)?(?![{LETTER}\\d@_]|\\.[a-z\\d]+[@.])")
LEAST_CONFIDENCE = 0.6
_NOT_PEOPLE = ("topic", "place", "employer", "school", "home", "hometown", "medicine", "car")
_HAN_RUN = re.compile(f"[{HAN}]{{2,4}}")
_HONORIFIC = re.compile("[姐哥](?![姐哥夫们])")


@dataclass(frozen=True)
class Name:
    text: str
    end: int


@cache
def words(language: str, key: str) -> frozenset[str]:
    return frozenset(table("data/names.toml")[language][key].split())


@cache
def shape(name: str) -> re.Pattern[str]:
    shops = words("en", "shops") | words("zh", "shops")
    businesses = shops | words("en", "businesses") | words("zh", "businesses")
    source = table("data/names.toml")["shapes"][name].replace("\n", "")
    source = source.replace("<shop>", f"(?:{any_of(shops)})")
    return re.compile(source.replace("<business>", f"(?:{any_of(businesses)})"))


@cache
def first_names() -> frozenset[str]:
    return words("en", "female") | words("en", "male") | words("en", "either")


def sex_of(name: str) -> str | None:
    first = name.lower().partition(" ")[0]
    if first in words("en", "female") or first in ("mrs", "ms", "miss") or name.endswith(tuple("姐姨婶")):
        return "f"
    return "m" if first in words("en", "male") or first == "mr" or name.endswith(tuple("哥叔伯")) else None


def short_forms(name: str) -> list[str]:
    """What somebody with this full name may be called: Priya, Holroyd for Mr Holroyd, 一诺 for 许一诺."""
    first, *rest = name.split() or [name]
    if rest:
        return [rest[-1], rest[0]][: len(rest)] if first in words("en", "titles") else [first, rest[-1]]
    is_full = len(name) == 3 and name[0] in table("data/names.toml")["zh"]["surnames"]
    return [name[1:]] if is_full and name[1:] not in words("zh", "titles") else []


class Names:
    """The names in one text. `known` holds folded names that count wherever they stand."""

    def __init__(self, text: str, known: Container[str] = ()) -> None:
        self.text, self.known = text, known
        self.plain = text.lower() if text.isascii() else plain(text)
        self._shouts = text.isupper()
        self.found = {
            span.start + part.offset: span.end + part.offset
            for part in labels_of(text) or ()
            for span in (*part.tagged("alias"), *part.people)
            if span.tag == "alias" or _is_a_name(part, span)
        }
        """Where each name that the encoder found starts and ends."""
        if text.isalpha() and text.islower():  # One word alone, as a list's item is, shows nothing of a name.
            self.found = {}

    def at(self, start: int, is_expected: bool = False) -> Name | None:
        """The name that starts here. Where one `is_expected`, as after "called", any word will do."""
        word, run = WORD.match(self.plain, start), _HAN_RUN.match(self.plain, start)
        known = self._known_latin(word) if word else self._known_han(run) if run else None
        end = self.found.get(start, 0)
        if end > (known.end if known else start) + bool(word and known):
            return self._name(start, self._without_s(word) if word and word.end() == end else end)
        if known or not is_expected:
            return known
        if run:
            return self._name(start, min(run.end(), start + 3))
        return self._name(start, word.end()) if word else None

    def _known_latin(self, word: re.Match[str]) -> Name | None:
        start = word.start()
        second = WORD.match(self.plain, word.end() + 1) if self.plain.startswith(" ", word.end()) else None
        for last in filter(None, (second, word)):
            whole = self.plain[start : last.end()]
            for form in (whole, whole.removesuffix("s")):
                # "Will" and "mark" are names only where the encoder says so.
                if form in self.known and (form not in words("en", "also_words") or start in self.found):
                    return self._name(start, start + len(form))
        return None

    def _known_han(self, run: re.Match[str]) -> Name | None:
        for name in (run[0][:length] for length in range(len(run[0]), 1, -1)):
            if name in self.known:  # 芳芳姐 is 芳芳 herself.
                end = run.start() + len(name)
                return Name(name, end + bool(_HONORIFIC.match(self.plain, end)))
        return None

    def _without_s(self, word: re.Match[str]) -> int:
        """Where the name ends in "gareths mum". James keeps his."""
        text = word[0]
        if not text.endswith("s") or text in first_names() or text in words("en", "also_words"):
            return word.end()
        following = WORD.match(self.plain, word.end() + 1)
        owns = following and following[0] in relation_words()
        return word.end() - bool(text[:-1] in first_names() or owns)

    def _name(self, start: int, end: int) -> Name:
        written = self.text[start:end].replace(".", "")
        return Name(written.title() if written.islower() or self._shouts else written, end)


def _is_a_name(part: Labelled, span: Span) -> bool:
    """One character alone is more often a common word that is also a surname."""
    is_sure = span.tag == "name" and span.confidence > LEAST_CONFIDENCE
    return is_sure and len(span.text) > 1 and not _is_a_business(part, span)


def _is_a_business(part: Labelled, span: Span) -> bool:
    """Shops are often named after people, so the words around a name must tell them apart."""
    text = plain(part.text)
    before, name, after = text[: span.start], text[span.start : span.end], text[span.end :]
    if shape("ends_a_business").search(name):
        return True
    is_a_shop = bool(shape("before_a_business").search(before) or shape("after_a_business").match(after))
    if has_han(name):
        return is_a_shop and not shape("their_place").match(after)
    first, *others = name.replace(".", " ").split() or [name]
    is_given = not {first, first.removesuffix("s")}.isdisjoint(first_names() | words("en", "also_words"))
    if first in words("en", "titles") or (is_given and (not others or after.startswith("'s"))):
        return False  # "At Dave's" and "our chemist is Priya", unlike "at John Lewis".
    is_a_thing = any((each.start, each.end) == (span.start, span.end) for each in part.tagged(*_NOT_PEOPLE))
    sums = [each.start for each in part.tagged("spent")]
    sold_it = (sums and before.endswith(" from ")) or (not before and span.end + 1 in sums)  # "Greggs 4.20".
    is_plural = name.endswith("s") and after.startswith((" have ", " are ")) and not before.endswith("and ")
    return is_a_shop or is_a_thing or is_plural or bool(sold_it)


def any_of(entries: frozenset[str] | list[str]) -> str:
    return "|".join(map(re.escape, sorted(entries, key=lambda entry: (-len(entry), entry))))
