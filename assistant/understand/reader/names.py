"""Tells where a name stands in a text, and how sure that is, by `data/names.toml`."""

import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cache

from assistant.core.resources import table
from assistant.core.text import HAN
from assistant.understand.notation import plain
from assistant.understand.reader.relations import relation_words

LETTER = "a-zà-öø-ɏ"
WORD = re.compile(f"(?:o')?[{LETTER}]+(?:-[{LETTER}]+)?(?![{LETTER}\\d@_]|\\.[a-z\\d]+[@.])")
_HAN_RUN = re.compile(f"[{HAN}]{{2,4}}")
_HONORIFIC = re.compile("[姐哥](?![姐哥夫们])")
_ENDING = re.compile("(?:s|es|d|ed|ing|ly)$")
_INTRODUCED = re.compile(
    r"\b(?:guy|girl|man|woman|lady|bloke|chap|lad|someone|somebody|person|starter|nurse) (?:called|named) $"
)
_NO_NAMES_ENDING = re.compile("(?:ing|ed|ly|ic|ful|ous|ive|ish|less|ble|tion|ment|ness|est|ist)$")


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
    is_full = len(name) == 3 and name[0] in characters("surnames") and not _chinese()[0].fullmatch(name)
    return [name[1:]] if is_full else []


def is_common(word: str) -> bool:
    common, stem = words("en", "common"), _ENDING.sub("", word)
    if word in first_names() or word in words("en", "also_words"):
        return False
    return len(word) < 2 or any(
        form in common or form in relation_words() for form in (word, stem, stem + "e")
    )


class Names:
    """The names in one text. `known` holds folded names that count wherever they stand."""

    def __init__(self, text: str, known: Container[str] = ()) -> None:
        self.text, self.known = text, known
        self.plain = text.lower() if text.isascii() else plain(text)
        self._shouts = text.isupper()

    def at(self, start: int, is_expected: bool = False) -> Name | None:
        """The name that starts here. Where one `is_expected`, as after "called", most words will do."""
        if word := WORD.match(self.plain, start):
            return self._latin(word, is_expected)
        run = _HAN_RUN.match(self.plain, start)
        return self._han(run[0], start, is_expected) if run else None

    def _latin(self, word: re.Match[str], is_expected: bool) -> Name | None:
        start, end, first = *word.span(), word[0]
        gap = 2 if first in words("en", "titles") and self.plain.startswith(". ", end) else 1
        second = WORD.match(self.plain, end + gap) if self.plain[end + gap - 1 : end + gap] == " " else None
        for last in filter(None, (second, word)):
            whole = f"{first} {last[0]}" if last is second else first
            for form in dict.fromkeys((whole, whole.removesuffix("s"))):
                is_a_word = form in words("en", "also_words") and not self._may_be_meant(start, end)
                if form in self.known and not is_a_word and not (last is word and self._is_surname(second)):
                    return self._name(start, last.end() - len(whole) + len(form))
        if first in words("en", "titles"):
            is_titled = second and (self._is_capital(second.start()) or not is_common(second[0]))
            return self._name(start, self._without_s(second)) if second and is_titled else None
        if is_common(first) and first[:-1] not in first_names():
            return None
        is_listed = first in first_names() or (first.endswith("s") and first[:-1] in first_names())
        is_expected = is_expected or _INTRODUCED.search(self.plain, max(start - 20, 0), start) is not None
        is_sure = is_listed or is_expected or (self._is_capital(start) and not self._opens(start))
        if not is_sure and not self._is_capital(start) and _NO_NAMES_ENDING.search(first):
            return None
        if second and self._is_surname(second, in_lower_case=is_sure and not self._is_capital(start)):
            return self._name(start, second.end(), is_sure)
        return self._name(start, end if is_expected else self._without_s(word), is_sure)

    def _is_surname(self, word: re.Match[str] | None, in_lower_case: bool = False) -> bool:
        if word is None or is_common(word[0]):
            return False
        if self._is_capital(word.start()):
            return True
        # "My manager is colin ashworth", but not "alfie karate on mondays".
        follows_is = self.plain[: word.start()].split()[-2:-1] in (["is"], ["called"], ["named"])
        ends = self.plain[word.end() : word.end() + 1] in ",.;"
        return in_lower_case and follows_is and ends and not _NO_NAMES_ENDING.search(word[0])

    def _without_s(self, word: re.Match[str]) -> int:
        """Where the name ends in "gareths mum". James keeps his."""
        text = word[0]
        if not text.endswith("s") or text in first_names() or text in words("en", "also_words"):
            return word.end()
        following = WORD.match(self.plain, word.end() + 1)
        owns = following and not text.endswith(("ss", "us")) and not following[0].endswith("s")
        is_a_verb = following and following[0] in ("and", "at", "in", "on", "from", "can", "will", "who")
        return word.end() - bool(text[:-1] in first_names() or (owns and not is_a_verb))

    def _is_capital(self, at: int) -> bool:
        return self.text[at].isupper() and not self._shouts and not self.text[at : at + 3].isupper()

    def _opens(self, at: int) -> bool:
        return self.plain[:at].rstrip(" ")[-1:] in ("", ".", "!", "?", "。", "\n")

    def _may_be_meant(self, start: int, end: int) -> bool:
        """Whether "will" or "mark" stands as a name would."""
        before, after = self.plain[:start].split()[-1:], self.plain[end:]
        if self._is_capital(start) and not self._opens(start):
            return True
        is_placed = before in (["does"], ["is"], ["about"], ["whos"], ["whats"], ["whens"], ["with"], ["and"])
        return is_placed or (
            re.match(r"'s| (is|has|\w+[^s\W]s)\b|\W*$", after) is not None and before != ["the"]
        )

    def _name(self, start: int, end: int, is_sure: bool = True) -> Name:
        written = self.text[start:end].replace(".", "")
        return Name(written.title() if written.islower() or self._shouts else written, end, is_sure)

    def _han(self, run: str, start: int, is_expected: bool) -> Name | None:
        for length in range(len(run), 1, -1):
            if run[:length] in self.known:  # 芳芳姐 is 芳芳 herself.
                return Name(run[:length], start + length + bool(_HONORIFIC.match(self.plain, start + length)))
        familiar, full, common = _chinese()
        if common.match(self.plain, start) and not is_expected:
            return None
        fitting = [
            run[:length]
            for length in range(2, len(run) + 1)
            if shape("after_a_name").match(self.plain, start + length)
            and characters("never").isdisjoint(run[1:length])
        ]
        found = familiar.match(run)
        whole = [name for name in fitting if full.fullmatch(name)]
        if sure := whole[-1:] or ([found[0]] if found else []):
            return Name(sure[0], start + len(sure[0]))
        if any(run[at:to] in self.known for at in (1, 2) for to in range(at + 2, len(run) + 1)):
            return None  # A verb, and then a name: 请阿杰.
        if not fitting or run[0] in characters("never") or fitting[0] in relation_words():
            return None
        return (
            Name(fitting[0], start + len(fitting[0]), is_expected)
            if is_expected or len(fitting[0]) < 4
            else None
        )


@cache
def _chinese() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Familiar names such as 老王, 李姐 and 朵朵; full names; and words that only look like either."""
    surnames, given, doubled = ("".join(sorted(characters(key))) for key in ("surnames", "given", "doubled"))
    surname = f"(?:{any_of(words('zh', 'double_surnames'))}|[{surnames}])"
    titled = f"{surname}(?:{any_of(words('zh', 'titles'))})"
    pet = f"[{given}{doubled}]"
    prefixed = f"[老小][{surnames}]|大[李张刘陈杨赵吴徐朱郭罗郑]"
    familiar = f"{titled}|{prefixed}|[小阿]{pet}|({pet})\\1|[{given}][哥姐叔](?![哥姐叔夫])"
    return (
        re.compile(familiar),
        re.compile(f"{surname}[{given}]{{1,2}}"),
        re.compile(any_of(words("zh", "common"))),
    )


def any_of(entries: frozenset[str] | list[str]) -> str:
    return "|".join(map(re.escape, sorted(entries, key=lambda entry: (-len(entry), entry))))
