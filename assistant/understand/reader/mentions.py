"""Finds the people in a text: names, pronouns, and chains of relations such as "my sister's husband"."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cache

from assistant.core.structure import USER
from assistant.core.text import HAN, has_han
from assistant.understand.reader.names import LETTER, WORD, Name, Names, any_of, shape, words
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
_TOLD = re.compile(r"\b(?:told|tell|remind|reminded|warn|warned|promised) $")
_REPORT = re.compile(r"'s | (?:is|was|has|will|can|won'?t|needs|wants)\b")
_FORMERLY = re.compile(r"\b(?:old|ex|former|previous|last)\b")
_SURNAMED = re.compile(f"(..)姓([{HAN}])(?![{HAN}])")
_ARTICLE = re.compile(r"(?:\ban? (?:\w+ )?|\bas |[当做][了个]?|是一?[个名位]?)$")


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    reference: Reference
    is_sure: bool = True
    """A bare trade is unsure, since "the dentist" may be an appointment."""
    role: Reference | None = None
    """How the name is introduced, as in "my sister Becca"."""
    role_end: int = 0
    is_plural: bool = False
    via: "Mention | None" = None
    """How its first name is introduced, as in "my son Theo's girlfriend"."""

    @property
    def is_a_bare_name(self) -> bool:
        return not (self.role or self.reference.path or self.reference.anchor in (USER, *PRONOUNS))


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
            if (not found or start >= found[-1].end) and self._may_start(token) and (one := self._at(start)):
                found.append(one)
        return found

    def _may_start(self, token: re.Match[str]) -> bool:
        """A quick test, which most words of most texts fail."""
        is_listed = token[0] in _starts() or token[0][:-1] in _starts()
        return is_listed or token.start() in self.names.found or bool(self.names.known)

    def _at(self, start: int) -> Mention | None:
        opener = _OPENERS.match(self.plain, start)
        if opener and opener.lastgroup:
            head = Mention(start, opener.end(), Reference(opener.lastgroup.rstrip("_")))
            found = self._followed(head)
            return None if opener[0] == "家里" and found == head else found
        name, bare = self.names.at(start), self.plain[start] != "的" and self._role(start, is_owned=False)
        if bare and not (name and name.end >= bare[1]):
            return self._bare(start, *bare)
        return self._followed(Mention(start, name.end, Reference(name.text))) if name else None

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
        named = replace(head, end=name.end, reference=Reference(name.text), is_sure=True)
        named = replace(named, role=head.reference, role_end=head.end)
        bare = Mention(head.start, name.end, named.reference, via=named)
        return self._followed(bare) if head.via is None and self._owned(bare) else named

    def _owned(self, head: Mention) -> tuple[str, int, bool] | None:
        link, word = _OWNS.match(self.plain, head.end), self.plain[head.start : head.end]
        if link is None:
            return None
        # "I", "he" and "Tom" own nothing without a verb or an s: "told Tom dad is ill".
        is_unmarked = link[0] == " " and word not in ("my", "our", "his", "her", "their", "ive", "i've")
        has_an_s = head.is_plural or (word.endswith("s") and word not in ("hes", "shes", "he's", "she's"))
        is_an_article = link[0].strip() in ("a", "an") and word not in ("ive", "i've")
        if (is_unmarked and not has_an_s) or is_an_article or re.match("'?s (an?|one) ", link[0]):
            return None
        found = self._role(link.end(), is_owned=True)
        return found if link[0] or has_han(self.plain[head.end : head.end + 1]) else None

    def _role(self, start: int, is_owned: bool) -> tuple[str, int, bool] | None:
        """The relation named here, where it ends, and whether it is plural."""
        found, qualifier = _roles().match(self.plain, start), ""
        if found is None and is_owned and (word := WORD.match(self.plain, start)):
            qualifier, is_spaced = word[0], self.plain.startswith(" ", word.end())
            is_plural = qualifier.endswith("s") and qualifier not in ("maths", "physics")
            if not is_spaced or is_plural or qualifier in words("en", "no_qualifiers"):
                return None
            found = _roles().match(self.plain, word.end() + 1)
        if found is None or shape("not_a_relation").match(self.plain, found.start("role")):
            return None
        name = _spellings()[re.sub("[- ]", "", found["role"])]
        qualifier = found["narrow"] or qualifier
        base = relation(name)
        is_lasting = base and (base.is_a("friend") or (base.kin and found["past"] in ("old ", "last ")))
        if found["past"] and not is_lasting:  # An old friend is still one.
            qualifier = FORMER
        # A plural before another word is more often a possessive typed in haste.
        is_plural = bool(found["s"]) or found["role"] in ("children", "twins", "folks", "grandchildren")
        return f"{qualifier} {name}".strip(), found.end(), is_plural

    def name_after(self, end: int, is_owned: bool = True) -> Name | None:
        """The name that a relation ending here is given."""
        link = _NAMES_IT.match(self.plain, end)
        assert link
        if surnamed := _SURNAMED.match(self.plain, max(end - 2, 0)):  # 老师姓顾 is 顾老师.
            is_titled = surnamed[1] in words("zh", "titles")
            return Name(surnamed[2] + surnamed[1], surnamed.end()) if is_titled else None
        name = self.names.at(link.end(), is_expected=bool(link["called"]))
        if name is None or (link[0].endswith(" was ") and not _FORMERLY.search(self.plain, 0, end)):
            return None
        rest, is_apposed = self.plain[name.end :], link[0] == " " and not has_han(name.text)
        if link[0] and not is_apposed and self._owned(Mention(link.end(), name.end, Reference(name.text))):
            return None  # "My boss is Ivo's wife".
        opens_a_clause = "," in link[0] and not link["called"] and re.match(f"[{HAN}]|'?s? [a-z]", rest)
        is_an_origin = link["is"] and rest.startswith(("人", "的"))
        return None if (opens_a_clause and not is_owned) or is_an_origin else name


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
