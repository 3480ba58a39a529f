"""Goes through a sentence clause by clause, noting whom each is about and what it claims."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

from assistant.core.resources import table
from assistant.core.structure import USER, Claim
from assistant.core.text import HAN, has_han
from assistant.understand import templates
from assistant.understand.reader.mentions import PRONOUNS, WHENCE, Mention, Scanner
from assistant.understand.reader.names import any_of, sex_of
from assistant.understand.reader.relations import ALIAS, Reference, details, relation

_BREAK = re.compile(
    rf"(?:[;!?。、\n()]|,(?!\d{{3}}\b)|\.(?= |$)|(?<= )[-–—](?= )|(?<=[{HAN}\d]) (?=[{HAN}])"
    r"|\b(?:and|but|who|so|because|cos)\b|&|但是?|不过|而且"
    r"|(?<=\w) (?=(?:his|her|their) \w+ (?:is|are)\b|s?he(?:'?s)? ))[ ,)]*"
)
_NICKNAME = re.compile(r"([大小老阿胖]\w\w?|(\w)\2|\w\w?[子哥姐仔头])就是")
_ROLE_ENDS = re.compile(r" *$| (?:from|at|since|of|in|now|too|for)\b|[了啊呀]")
_PAIRED = re.compile("[和跟与]")


@dataclass(frozen=True)
class Stated:
    """A claim, and where its words are: a detail's whole phrase, or the word for a relation."""

    claim: Claim
    start: int
    end: int


@dataclass(frozen=True)
class Clause:
    start: int
    end: int
    owners: tuple[Reference, ...]
    """Whom it tells of."""


@dataclass
class ClauseReading:
    stated: list[Stated] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    people: list[Reference] = field(default_factory=list)
    """Everybody in it but the user, in order."""
    borrowed: Reference | None = None
    """Whom a pronoun means that the text itself does not explain."""
    wanted: str | None = None
    """Such a pronoun, if there is one."""
    is_chinese: bool = False

    @property
    def claims(self) -> tuple[Claim, ...]:
        return tuple(dict.fromkeys(each.claim for each in self.stated))

    @property
    def about(self) -> tuple[str, ...]:
        people = filter(None, [self.borrowed, *self.people])
        return tuple(dict.fromkeys(person.written(self.is_chinese) for person in people))


class ClauseReader:
    def __init__(self, text: str, known: frozenset[str], earlier: Reference | None) -> None:
        self.text, self.scanner, self.earlier = text, Scanner(text, known), earlier
        self.plain = self.scanner.plain
        self.found = ClauseReading(is_chinese=has_han(text))
        self.subjects: tuple[Reference, ...] = ()
        self.sexes: dict[Reference, str | None] = {}
        self.trade: Reference | None = None  # A trade, which a later "he" may show to be a person.
        self.listing: Mention | None = None  # The relation last named, which the next clause may go on with.

    def read(self) -> ClauseReading:
        mentions = self.scanner.all()
        if not mentions and not self.earlier:
            return self.found
        waiting: tuple[Reference, ...] = ()
        last: Mention | None = None
        for start, end in self._clauses(mentions):
            inside = [mention for mention in mentions if start <= mention.start < end]
            lead = _patterns()["lead"].match(self.plain, start, inside[0].start if inside else end)
            opening = lead.end() if lead else start
            is_apposed = bool(last and inside and self._apposed(last, inside[0], end))
            is_alone = not is_apposed and self._clause(opening, end, inside, waiting)
            last = inside[-1] if inside and inside[-1].end == end else None
            self.found.clauses.append(Clause(start, end, self.subjects))
            waiting = self.subjects if is_alone and re.match(" ?(and|&|、)", self.plain[end:]) else ()
        return self.found

    def _clauses(self, mentions: list[Mention]) -> Iterator[tuple[int, int]]:
        start = 0
        for gap in [*_BREAK.finditer(self.plain), None]:
            end = gap.start() if gap else len(self.plain)
            if not any(mention.start < end < mention.end for mention in mentions):
                if words := self.plain[start:end].rstrip(" )"):
                    yield start + len(words) - len(words.lstrip()), start + len(words)
                start = gap.end() if gap else end

    def _apposed(self, name: Mention, head: Mention, end: int) -> bool:
        """Reads the second part of "Ivo, my brother", "Ana, boss at Dyson" and "Margaret (Mags)"."""
        gap, person = self.plain[name.end : head.start].strip(), name.reference
        if person.path or person.anchor in (USER, *PRONOUNS) or head.role or gap not in (",", "(", "-"):
            return False
        if not re.fullmatch(f"(?:{WHENCE})?", self.plain[head.end : end]):
            return False
        # In "lunch with Ivo, my brother and Dad", it is one of a list.
        is_listed = gap == "," and re.match(",? (and|&)|、", self.plain[end:])
        is_alike = person.anchor.isascii() and person.anchor[0].lower() == head.reference.anchor[0].lower()
        if head.reference.path and not is_listed and (role := self._resolved(head.reference)):
            if gap == "," and name.role:
                return False
            self._link(role, person, head.start, head.end)
        elif gap == "(" and not head.reference.path and is_alike:
            self.subjects = (person,)
            self._state(ALIAS, head.reference.anchor, head.start, head.end)
        else:
            return False
        self.subjects = (person,)
        return True

    def _clause(self, start: int, end: int, inside: list[Mention], waiting: tuple[Reference, ...]) -> bool:
        """Reads one clause, and says whether it only names its subject."""
        head = inside[0] if inside and inside[0].start == start else None
        if (head and self._goes_on_listing(head, end)) or self._called(start, end, inside):
            return False
        if self._nicknamed(start, end, inside):
            return False
        if not (head and head.is_sure):
            if not self.found.clauses and self.earlier and not any(each.is_sure for each in inside):
                self.subjects, self.found.borrowed = (self.earlier,), None if head else self.earlier
            if self._predicate(start, end, inside):
                self._note(inside[bool(head) :])
                return False
        rest = inside[1:] if head else inside
        if head and head.is_sure:
            subject = self._introduced(self._under_the_topic(head))
            self.subjects = (*waiting, subject) if subject else ()
            if rest and rest[0].is_sure and _PAIRED.fullmatch(self.plain, head.end, rest[0].start):
                head, rest = rest[0], rest[1:]
                self.subjects += tuple(filter(None, [self._introduced(head)]))
            is_read = self._predicate(self._past_whence(head, end), end, rest)
        else:
            is_read = bool(head and self._of_a_trade(head, end, rest)) or self._detail_for(start, end, rest)
            self.trade = head.reference if head and not is_read else None
        others = self._note(rest)
        # In "met Tom, works at Dyson" it is Tom who works there.
        if others and not is_read and all(subject.is_user for subject in self.subjects):
            self.subjects = () if self.plain.startswith(" and", end) else (others[-1],)
        is_said_to_be = head and head.role and re.search(" is |[:=]", self.plain[head.role_end : head.end])
        return bool(head and head.end >= end and not (is_said_to_be or head.is_plural))

    def _nicknamed(self, start: int, end: int, inside: list[Mention]) -> bool:
        """Reads 大头就是陈志远, whose first name is known as one only by its shape."""
        name = inside[-1] if inside and inside[-1].end == end and not inside[-1].reference.path else None
        found = name and _NICKNAME.fullmatch(self.plain, start, name.start)
        if not (name and found) or any(each.is_sure for each in inside[:-1]):
            return False
        self.subjects = (name.reference,)
        self._state(ALIAS, self.text[found.start(1) : found.end(1)], *found.span(1))
        return True

    def _under_the_topic(self, head: Mention) -> Mention:
        """In 张总爱喝茶，女儿在英国, the daughter is Zhang's: a note on somebody goes on about them."""
        topic, kin = self.subjects[-1] if self.subjects else None, head.reference
        is_bare = self.found.is_chinese and kin.anchor == USER and self.plain[head.start] not in "我咱俺"
        is_a_note = topic and any(claim.subject == topic.written(True) for claim in self.found.claims)
        if not (topic and topic.anchor != USER and is_a_note and is_bare and kin.last and kin.last.kin):
            return head
        return replace(head, reference=Reference(topic.anchor, topic.path + kin.path))

    def _past_whence(self, head: Mention, end: int) -> int:
        """Where the clause goes on after "from work" or "next door", which each tell a relation."""
        whence = _patterns()["whence"].match(self.plain, head.end, end)
        if whence is None:
            return head.end
        role = {"work": "colleague", "office": "colleague", "door": "neighbour"}.get(whence[0].split()[-1])
        if role and head.is_a_bare_name and not whence[0].startswith((" at ", " in ")):
            self._link(Reference(USER, (role,)), head.reference, *whence.span())
        return whence.end()

    def _called(self, start: int, end: int, inside: list[Mention]) -> bool:
        """Reads "we call her Immy", whose subject is not the one that it tells of."""
        pronoun = next((each.reference for each in inside if each.reference.anchor in PRONOUNS), None)
        if not (pronoun and templates.says("people.alias", self.text[start:end])):
            return False
        meant = self._resolved(Reference(pronoun.anchor))
        self.subjects = (meant,) if meant else ()
        return self._predicate(start, end, [])

    def _of_a_trade(self, head: Mention, end: int, rest: list[Mention]) -> bool:
        """A trade is a person if the clause tells a detail, but a dentist that moves is an appointment."""
        before, self.subjects = self.subjects, (head.reference,)
        has_moved = templates.find("people.moved", self.text[head.end : end])
        if not has_moved and self._predicate(head.end, end, rest):
            self._introduced(head)
            return True
        self.subjects = before
        return False

    def _detail_for(self, start: int, end: int, inside: list[Mention]) -> bool:
        """Reads "new number for Ivo is 07700 900123"."""
        owner = next((m for m in inside if self.plain[: m.start].endswith((" for ", " for the "))), None)
        if owner is None:
            return False
        cut = self.plain.rindex(" for ", 0, owner.start)
        words = self.text[start:cut] + " " * (owner.end - cut) + self.text[owner.end : end]
        told = [each for each in _details(words) if details()[each[0]].get("for")]
        if told and (subject := self._introduced(owner)):
            self.subjects = (subject,)
            self._state(told[0][0], told[0][1], owner.end + 1, end)
        return bool(told)

    def _goes_on_listing(self, head: Mention, end: int) -> bool:
        """Reads the end of "the kids are Ada and Ben" or "Ada's teacher is Mr Li and Ben's is Ms Oh"."""
        role = self.listing and self.listing.role
        if not (self.listing and role and head.is_a_bare_name):
            return False
        if self.listing.is_plural and re.fullmatch(r"( \d+)?", self.plain[head.end : end]):
            self._link(role, head.reference, head.start, head.start)
            self.subjects = (head.reference,)
            return True
        is_elided = self.plain.startswith(("'s is ", "s is "), head.end)
        name = is_elided and self.scanner.name_after(self.plain.index(" is ", head.end))
        if name:
            own = Reference(head.reference.anchor, role.path[-1:])
            self._link(own, Reference(name.text), head.start, name.end)
        return bool(name)

    def _introduced(self, mention: Mention) -> Reference | None:
        """Whom the mention means, noting the relation that it may state."""
        if mention.via:
            self._introduced(mention.via)
        role = mention.role and self._resolved(mention.role)
        if role:
            self._link(role, mention.reference, mention.start, mention.role_end)
            self.listing = Mention(0, 0, role, role=role, is_plural=mention.is_plural)
            self._pair(mention, role)
        person = self._resolved(mention.reference)
        self._meet(person)
        return person

    def _pair(self, mention: Mention, role: Reference) -> None:
        """Reads the second name of 孩子叫朵朵和乐乐."""
        is_paired = _PAIRED.match(self.plain, mention.end) and "叫" in self.plain[mention.start : mention.end]
        if is_paired and (name := self.scanner.names.at(mention.end + 1, is_expected=True)):
            self._link(role, Reference(name.text), mention.end, mention.end)

    def _note(self, inside: list[Mention]) -> list[Reference]:
        """The people who are only mentioned."""
        named = [mention for mention in inside if mention.is_sure and mention.reference.anchor != "they"]
        return [person for mention in named if (person := self._introduced(mention)) and not person.is_user]

    def _resolved(self, reference: Reference) -> Reference | None:
        if reference.anchor not in PRONOUNS:
            return reference
        sex = PRONOUNS[reference.anchor]
        fitting = [p for p in (*self.found.people, *self.subjects) if not p.is_user and self._may_be(p, sex)]
        if not fitting and sex and self.trade and not self.found.is_chinese:
            fitting = [self.trade]
        meant = fitting[-1] if fitting else self.earlier
        if not fitting:
            self.found.wanted, self.found.borrowed = self.found.wanted or reference.anchor, self.earlier
        return meant and Reference(meant.anchor, meant.path + reference.path)

    def _may_be(self, person: Reference, sex: str | None) -> bool:
        own = self.sexes.get(person) or (person.last.sex if person.last else sex_of(person.anchor))
        return None in (own, sex) or own == sex

    def _meet(self, person: Reference | None) -> None:
        if person and not person.is_user:
            owner = Reference(person.anchor)
            met = [owner, person] if person.path and not owner.is_user else [person]
            self.found.people += [each for each in met if each not in self.found.people]

    def _link(self, role: Reference, person: Reference, start: int, end: int) -> None:
        owner, chinese = Reference(role.anchor, role.path[:-1]), self.found.is_chinese
        self._meet(owner)
        self._meet(person)
        self.sexes[person] = role.last.sex if role.last else None
        claim = Claim(owner.written(chinese), role.path[-1], person.written(chinese))
        self.found.stated.append(Stated(claim, start, end))

    def _state(self, name: str, value: str, start: int, end: int) -> None:
        for subject in self.subjects:
            claim = Claim(subject.written(self.found.is_chinese), name, value)
            self.found.stated.append(Stated(claim, start, end))

    def _predicate(self, start: int, end: int, inside: list[Mention]) -> bool:
        """Reads what the rest of a clause says of its subjects."""
        if not self.subjects or start >= end:
            return False
        if self._role_of_subject(start, end, inside):
            return True
        link = _patterns()["link"].match(self.plain, start, end)
        start = link.end() if link else start
        words = self.text[start:end]
        if self._other_name(words, start):
            return True
        told = _details(words)
        for name, value in told[:1]:
            stop = start + words.find(value) + len(value) if details()[name].get("runs_on") else end
            self._state(name, value, start, stop)
            self._rest_of_a_run(stop, end, name)
        return bool(told)

    def _rest_of_a_run(self, start: int, end: int, name: str) -> None:
        """A second detail may run on: "a nurse at St James", 在宁波当护士."""
        words = self.text[start:end]
        if name == "job" and words.startswith((" at ", " for ", " in ")):
            words = f"works{words}"
        elif not self.found.is_chinese or not words:
            return
        for other, value in [each for each in _details(words) if each[0] != name][:1]:
            self._state(other, value, start, end)

    def _role_of_subject(self, start: int, end: int, inside: list[Mention]) -> bool:
        """Reads "Ivo is my brother", and "Ivo, my brother"."""
        subject = self.subjects[-1]
        for mention in inside[:1]:
            between, last = self.plain[start : mention.start], mention.reference.last
            is_owned = mention.is_sure or between.endswith(("the ", " a ", " an ", "是"))
            fits = last and is_owned and _patterns()["being"].fullmatch(between) and not subject.is_user
            is_whole = _ROLE_ENDS.match(self.plain, mention.end, end)
            if fits and is_whole and (role := self._resolved(mention.reference)) and role != subject:
                for each in self.subjects:
                    self._link(role, each, mention.start, mention.end)
                del inside[0]
                return True
        return False

    def _other_name(self, words: str, start: int) -> bool:
        """Reads a nickname, or a relation told with a verb: "married to Lena"."""
        for entry in ("alias", "same_person", "spouse", "partner", "manager"):
            slots = templates.match(f"people.{entry}", words)
            at = start + words.rindex(slots["value"]) if slots else 0
            name = slots and self.scanner.names.at(at, is_expected=entry == "alias")
            if not name or (entry == "same_person" and name.end < start + len(words.rstrip(" 啊呀"))):
                continue
            subject = self.subjects[-1]
            if relation(entry):
                self._link(Reference(subject.anchor, (*subject.path, entry)), Reference(name.text), start, at)
            elif not subject.is_user:
                self._state(ALIAS, name.text, start, name.end)
                self._meet(Reference(name.text))
            return True
        return False


@lru_cache(maxsize=4096)
def _details(words: str) -> list[tuple[str, str]]:
    """Each detail that the words may tell, with its value."""
    found = ((name, templates.match(f"people.{entry}", words)) for entry, name in _entries().items())
    return [(name, slots["value"]) for name, slots in found if slots]


@cache
def _entries() -> dict[str, str]:
    """The detail that each entry tells, in the order in which they are tried."""
    entries = table("data/language/people.toml")
    return {entry: values["tells"] for entry, values in entries.items() if "tells" in values}


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def run_of(name: str) -> str:
        return f"(?:(?:{any_of(templates.word_list(f'people.{name}'))})(?:(?<![a-z])|(?![a-z]))[ :,]*)*"

    return {
        "lead": re.compile(run_of("lead")),
        "link": re.compile(f"(?:'?s\\b|')?[ :,]*{run_of('link')}"),
        "whence": re.compile(f"{WHENCE}(?= (?:is|has|was|can'?t|doesn'?t|moved|[a-z]+[^s]s) |'s |$)"),
        "being": re.compile(
            r"(?:(?:'?s| is| are| =)? ?(?:also |now |actually )?(?:the |one of |an? )?|[也就都]?是|现在是)"
        ),
    }
