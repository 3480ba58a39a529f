"""Finds the people in a text: names, pronouns, and chains of relations such as "my sister's husband"."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cache

from assistant.core.structure import USER
from assistant.core.text import HAN, has_han
from assistant.understand.reader.names import (
    LETTER,
    WORD,
    Name,
    Names,
    any_of,
    characters,
    shape,
    words,
)
from assistant.understand.reader.relations import FORMER, Reference, relation, relation_words

PRONOUNS = {"he": "m", "she": "f", "they": None}
"""The anchors that stand for somebody spoken of before, and their sex."""

WHENCE = r" (?:next door|upstairs|downstairs|(?:from|at|in) (?:the |no\.? ?|number |flat )?\w+(?: \w+)??)"
"""What tells one Tom from another: "Tom from work"."""

_END = f"(?![{LETTER}])"
_OPENERS = re.compile(
    "(?:(?P<me>my|our|i(?:'?(?:m|ve))?|we(?:'re|'?ve)?)"
    "|(?P<he>he(?:'?s)?|his|him)|(?P<she>she(?:'?s)?|her)"
    f"|(?P<they>they(?:'?re)?|their|them)){_END}|(?P<me_>[我咱俺]们?|家里)"
    "|(?<![其吉])(?:(?P<they_>[他她]们|它)|(?P<he_>他)|(?P<she_>她))"
)
_OWNS = re.compile(
    r"(?:(?: next door| from work)?'?s?'? +(?:also )?(?:ha(?:s|ve) +)?(?:got +)?|(?<=[a-z]) +)"
    r"(?:(?<=[set] )(?:an?|one|two|three|\d) )?"
    r"|[他她]?家?里?的?(?:还?[有养]了?)?(?:[一两三那这]?[个位只条])?"
)
_NAMES_IT = re.compile(
    f"(?:{WHENCE}(?= is | called |: ))?(?:(?P<called>(?:'?s)?,? *(?:(?:is|are|who'?s|who is) +)?"
    "(?:called|named|names? (?:is|are)|name'?s|name:?) +"
    "|,?[他她]?的?(?:(?:名字|全名|大名|姓名)[叫是:]?|名?叫做?(?![我他她你了的什啥])) *)"
    "|(?P<is>(?:'s| +(?:is|are|will be|was))(?: now)? +| *[:=] *| +- +"
    "|(?:现在)?(?:就?是|换成了?|改成了?) *)| *[,(]? *)"
)
_TOKENS = re.compile(f"[{LETTER}]+|[{HAN}]")
_NEXT_DOOR = re.compile(" (?:next door|from work) (?:has|lives|works|likes|loves|hates)\\b")
_TOLD = re.compile(r"\b(?:told|tell|remind|reminded|warn|warned|promised) $")
_REPORT = re.compile(r"'s | (?:is|was|has|will|can|won'?t|needs|wants)\b")
_SURNAMED = re.compile(f"(..)姓([{HAN}])(?![{HAN}])")
_KIN_TITLES = ("uncle ", "aunt ", "auntie ", "cousin ", "grandad ", "grandpa ")
_ARTICLE = re.compile(r"(?:\ban? (?:\w+ )?|\bas |[当做][了个]?|是一?[个名位]?)$")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    reference: Reference
    is_sure: bool = True
    """If not, it is somebody only if what is said of it fits nothing else."""
    role: Reference | None = None
    """How the name is introduced, as in "my sister Becca"."""
    role_end: int = 0
    is_plural: bool = False
    via: "Mention | None" = None
    """How its first name is introduced, as in "my son Theo's girlfriend"."""


def mentions(text: str, known: Container[str] = ()) -> list[Mention]:
    """In order and without overlaps. `known` holds folded names."""
    return Scanner(text, known).all()


class Scanner:
    def __init__(self, text: str, known: Container[str] = ()) -> None:
        self.names = Names(text, known)
        self.plain = self.names.plain

    def all(self) -> list[Mention]:
        found: list[Mention] = []
        for token in _TOKENS.finditer(self.plain):
            start = token.start()
            if (not found or start >= found[-1].end) and self._may_start(token) and (one := self.at(start)):
                found.append(one)
        return found

    def _may_start(self, token: re.Match[str]) -> bool:
        """A quick test, which most words of most texts fail."""
        word = token[0]
        return (
            word in _starts()
            or word[:-1] in _starts()
            or token.start() in self.names.found
            or bool(self.names.known)
        )

    def at(self, start: int) -> Mention | None:
        opener = _OPENERS.match(self.plain, start)
        if opener and opener.lastgroup:
            head = Mention(start, opener.end(), Reference(opener.lastgroup.rstrip("_")))
            found = self._followed(head)
            return None if opener[0] == "家里" and found == head else found
        name, bare = self.names.at(start), self.plain[start] != "的" and self._role(start, is_owned=False)
        if bare and not (name and name.is_sure and name.end >= bare[1]):
            return self._bare(start, *bare)
        if name is None:
            return None
        is_sure = name.is_sure or _NEXT_DOOR.match(self.plain, name.end) is not None
        return self._followed(Mention(start, name.end, Reference(name.text), is_sure))

    def _bare(self, start: int, role: str, end: int, is_plural: bool) -> Mention | None:
        """A relation with no owner is the user's, unless it is a trade: "she is a teacher"."""
        reference, before = Reference(USER, (role,)), self.plain[max(start - 20, 0) : start]
        is_kin = bool(reference.last and reference.last.kin)
        is_mutual = bool(reference.last and reference.last.is_a(reference.last.inverse or ""))
        if _ARTICLE.search(before) and not (is_kin and has_han(before)) and not (is_mutual and not is_kin):
            return None
        if end - start == 1 and has_han(before[-1:]) and before[-1] not in "给和跟陪带问找帮":
            return None
        return self._followed(Mention(start, end, reference, is_kin, is_plural=is_plural))

    def _followed(self, head: Mention) -> Mention:
        """The mention with the relations and the name that follow it."""
        while (role := self._owned(head)) and len(head.reference.path) < 4:
            reference = Reference(head.reference.anchor, (*head.reference.path, role[0]))
            is_sure = head.is_sure or bool(reference.last and reference.last.kin and not has_han(self.plain))
            is_sure = is_sure or self.plain[head.end] in "'的"
            head = Mention(head.start, role[1], reference, is_sure, is_plural=role[2], via=head.via)
        name = self.name_after(head.end, head.is_sure) if head.reference.path else None
        if name is None or (_TOLD.search(self.plain, 0, head.start) and _REPORT.match(self.plain, name.end)):
            return head
        named = replace(
            head, end=name.end, reference=Reference(name.text), is_sure=name.is_sure, role=head.reference,
            role_end=head.end,
        )  # fmt: skip
        bare = Mention(head.start, name.end, named.reference, via=named)
        return self._followed(bare) if head.via is None and self._owned(bare) else named

    def _owned(self, head: Mention) -> tuple[str, int, bool] | None:
        link, word = _OWNS.match(self.plain, head.end), self.plain[head.start : head.end]
        if link is None:
            return None
        # "I", "he" and "Tom" own nothing without a verb or an s: "told Tom dad is ill".
        is_unmarked = link[0] == " " and word not in ("my", "our", "his", "her", "their", "ive", "i've")
        if is_unmarked and not (
            head.is_plural or (word.endswith("s") and word not in ("hes", "shes", "he's", "she's"))
        ):
            return None
        if re.match("'?s (an?|one) ", link[0]) or (
            link[0].strip() in ("a", "an") and word not in ("ive", "i've")
        ):
            return None
        found = self._role(link.end(), is_owned=True)
        return found if link[0] or has_han(self.plain[head.end : head.end + 1]) else None

    def _role(self, start: int, is_owned: bool) -> tuple[str, int, bool] | None:
        """The relation named here, where it ends, and whether it is plural."""
        found, qualifier = _roles().match(self.plain, start), ""
        if found is None and is_owned and (word := WORD.match(self.plain, start)):
            found = (
                _roles().match(self.plain, word.end() + 1) if self.plain[word.end() :][:1] == " " else None
            )
            qualifier = word[0]
            if qualifier in words("en", "no_qualifiers") or (
                qualifier.endswith("s") and qualifier not in ("maths", "physics")
            ):
                return None
        if found is None or shape("not_a_relation").match(self.plain, found.start("role")):
            return None
        name = _spellings()[re.sub("[- ]", "", found["role"])]
        qualifier = found["narrow"] or qualifier
        base = relation(name)
        if (
            found["past"]
            and base
            and not (base.is_a("friend") or (base.kin and found["past"] in ("old ", "last ")))
        ):
            qualifier = FORMER
        # A plural before another word is more often a possessive typed in haste.
        is_plural = bool(found["s"]) or found["role"] in ("children", "twins", "folks", "grandchildren")
        return f"{qualifier} {name}".strip(), found.end(), is_plural

    def name_after(self, end: int, is_owned: bool = True) -> Name | None:
        """The name that a relation ending here is given. An unsure one stays in lower case."""
        link = _NAMES_IT.match(self.plain, end)
        assert link
        is_new = "now" in link[0] or re.search(r"\bnew \w+( \w+)?$", self.plain[:end]) is not None
        if surnamed := _SURNAMED.match(self.plain, max(end - 2, 0)):  # 老师姓顾 is 顾老师.
            is_titled = surnamed[1] in words("zh", "titles")
            return Name(surnamed[2] + surnamed[1], surnamed.end()) if is_titled else None
        if link[0].endswith(" was ") and not re.search(
            r"\b(old|ex|former|previous|last)\b", self.plain[:end]
        ):
            return None
        name = self.names.at(link.end(), is_expected=bool(link["called"]))
        if name is None or (not link["called"] and name.text.lower() in words("en", "states")):
            return None
        is_apposed = name.is_sure and link[0] == " " and not has_han(name.text)
        if link[0] and not is_apposed and self._owned(Mention(link.end(), name.end, Reference(name.text))):
            return None
        rest = self.plain[name.end :]
        if (
            "," in link[0]
            and not link["called"]
            and re.match(f"[{HAN}]|'?s? [a-z]", rest)
            and is_owned is False
        ):
            return None
        if name.is_sure:
            return None if rest.startswith(("人", "的")) and link["is"] else name
        if has_han(name.text):
            is_whole = link["is"] and name.text[0] in characters("surnames") and not has_han(rest[:1])
            is_given = not link[0] and characters("given").issuperset(name.text) and has_han(rest[:1])
            is_a_name = (is_whole or is_given) and not shape("not_a_name").search(name.text)
            return replace(name, is_sure=True) if is_a_name else None
        is_listing = "," in link[0] and self.plain[end - 1] == "s" and rest.startswith(" and ")
        if (link["is"] or is_listing) and re.match(r" *($|[,.;(+]|and |s?he|- |0\d|from |now$)", rest):
            is_sure = is_new or name.text.lower() in words("en", "also_words")
            return replace(name, is_sure=True) if is_sure else replace(name, text=name.text.lower())
        is_subject = re.match(
            r"'s| (is|has|was|and|who|lives|works|likes|loves|hates|can'?t|doesn'?t|moved|just|0\d+)\b|,",
            rest,
        )
        return (
            replace(name, is_sure=True)
            if link[0] == " " and is_owned and is_subject and self._is_rare(name)
            else None
        )

    def _is_rare(self, name: Name) -> bool:
        """In "my dads pension is due", the word after the relation is a thing."""
        before, word = self.plain[: name.end - len(name.text)], name.text.lower()
        is_titled = word in words("en", "also_words") and before.endswith(_KIN_TITLES)
        return is_titled or (before[-2] != "s" and word not in words("en", "belongings"))


@cache
def _spellings() -> dict[str, str]:
    return {re.sub("[- ]", "", word): name for word, name in relation_words().items()}


@cache
def _roles() -> re.Pattern[str]:
    def qualifiers(key: str) -> str:
        return f"(?:{any_of(words('en', key))})[- ]|{any_of(words('zh', key))}"

    role = re.sub(r"\\[- ]", "[- ]?", any_of(list(relation_words())))
    return re.compile(
        f"(?:{qualifiers('plain_qualifiers')}|next[- ]door |的)*?(?P<past>{qualifiers('past_qualifiers')})??"
        f"(?P<narrow>{any_of(words('zh', 'qualifiers'))})??(?P<role>{role})"
        f"(?:(?<=[{HAN}])|(?P<s>s)?(?![{LETTER}\\d@]|-(?!$| )))"
        r"(?<!\bex(?= (?:wife|husb|[bg][oif]|partner|boss)))"
    )


@cache
def _starts() -> frozenset[str]:
    """The words and characters with which a relation or a pronoun begins."""
    keys = ("plain_qualifiers", "past_qualifiers")
    listed = [*relation_words(), *words("zh", "qualifiers"), *words("en", "titles"), "next"]
    listed += [word for language in ("en", "zh") for key in keys for word in words(language, key)]
    first = {word[0] if has_han(word) else re.split("[- ]", word)[0] for word in listed}
    return frozenset({*first, *words("en", "pronouns"), *"我咱俺家他她它老小阿大"})
