"""Tells where a name stands in a text: where the encoder finds one, or one that is known stands."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cache

from assistant.core.resources import table
from assistant.core.text import HAN
from assistant.understand.encoder import labels_of
from assistant.understand.notation import plain
from assistant.understand.reader.relations import relation_words

LETTER = "a-zà-öø-ɏ"
WORD = re.compile(f"(?:o')?[{LETTER}]+(?:-[{LETTER}]+)?(?![{LETTER}\\d@_]|\\.[a-z\\d]+[@.])")
_HAN_RUN = re.compile(f"[{HAN}]{{2,4}}")
_HONORIFIC = re.compile("[姐哥](?![姐哥夫们])")


@dataclass(frozen=True)
class Name:
    text: str
    end: int
    is_sure: bool = True


@cache
def words(language: str, key: str) -> frozenset[str]:
    return frozenset(table("data/names.toml")[language][key].split())


@cache
def shape(name: str) -> re.Pattern[str]:
    return re.compile(table("data/names.toml")["shapes"][name].replace("\n", ""))


@cache
def first_names() -> frozenset[str]:
    return words("en", "female") | words("en", "male") | words("en", "either")


@cache
def characters(key: str) -> frozenset[str]:
    return frozenset("".join(words("zh", key)))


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
    is_full = len(name) == 3 and name[0] in characters("surnames") and name[1:] not in words("zh", "titles")
    return [name[1:]] if is_full else []


class Names:
    """The names in one text. `known` holds folded names that count wherever they stand."""

    def __init__(self, text: str, known: Container[str] = ()) -> None:
        self.text, self.known = text, known
        self.plain = text.lower() if text.isascii() else plain(text)
        self._shouts = text.isupper()
        found = (span.shifted(part.offset) for part in labels_of(text) or () for span in part.people)
        self.found = {span.start: span for span in found if span.tag == "name"}

    def at(self, start: int, is_expected: bool = False) -> Name | None:
        """The name that starts here. Where one `is_expected`, as after "called", any word will do."""
        word, run, span = (
            WORD.match(self.plain, start),
            _HAN_RUN.match(self.plain, start),
            self.found.get(start),
        )
        known = self._known_latin(word) if word else self._known_han(run) if run else None
        if span and span.end > (known.end if known else start) + bool(word and known):
            end = self._without_s(word) if word and word.end() == span.end else span.end
            return self._name(start, end, span.confidence > 0.6)
        if known or not is_expected:
            return known
        return (
            self._name(start, word.end())
            if word
            else Name(run[0][:3], start + len(run[0][:3]))
            if run
            else None
        )

    def _known_latin(self, word: re.Match[str]) -> Name | None:
        second = (
            WORD.match(self.plain, word.end() + 1) if self.plain[word.end() : word.end() + 1] == " " else None
        )
        for last in filter(None, (second, word)):
            whole = self.plain[word.start() : last.end()]
            for form in dict.fromkeys((whole, whole.removesuffix("s"))):
                # "Will" and "mark" are names only where the encoder says so.
                if form in self.known and (
                    form not in words("en", "also_words") or word.start() in self.found
                ):
                    return self._name(word.start(), word.start() + len(form))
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

    def _name(self, start: int, end: int, is_sure: bool = True) -> Name:
        written = self.text[start:end].replace(".", "")
        return Name(written.title() if written.islower() or self._shouts else written, end, is_sure)


def any_of(entries: frozenset[str] | list[str]) -> str:
    return "|".join(map(re.escape, sorted(entries, key=lambda entry: (-len(entry), entry))))
