"""Cuts a sentence into parts, each with one quantity and the words that belong to it."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

from assistant.understand.reader.amounts.quantities import Quantity
from assistant.understand.reader.tagging import Word, classes_of, written

SUBJECTS = ("spending", "income", "activity", "measure", "word")
PAUSES = frozenset(",、")
NOT_DONE = frozenset({"later", "not", "habit"})


@dataclass(frozen=True)
class Part:
    """A quantity with the words that belong to it."""

    text: str
    sentence: list[Word]
    quantity: Quantity
    first: int
    last: int

    @property
    def before(self) -> list[Word]:
        return self.sentence[self.first : self.quantity.first]

    @property
    def after(self) -> list[Word]:
        return self.sentence[self.quantity.last + 1 : self.last + 1]

    @property
    def clause(self) -> range:
        """The places of the words between the commas around the quantity."""
        pauses = [at for at in range(self.first, self.last + 1) if self.sentence[at].text in PAUSES]
        start = max((at + 1 for at in pauses if at < self.quantity.first), default=self.first)
        return range(start, min((at for at in pauses if at > self.quantity.last), default=self.last + 1))

    @property
    def near(self) -> list[Word]:
        return [
            self.sentence[at] for at in self.clause if not self.quantity.first <= at <= self.quantity.last
        ]


def is_content(word: Word) -> bool:
    return (word.is_unlisted and word.text != "k") or word.is_a(*SUBJECTS)


def is_past(word: Word) -> bool:
    return word.is_a("did", "past_day") or word.text.endswith(("ed", "了"))


def size_of(words: list[Word]) -> float:
    """About how many words of content there are."""
    return sum(0.5 if len(word.text) == 1 else 1 for word in words if is_content(word))


def parts_of(text: str, words: list[Word], found: list[Quantity]) -> list[Part]:
    """Two quantities are cut apart at a comma or "and"; failing that, on the side away from the topic."""
    if not found:
        return []
    leads = any(map(is_content, words[: found[0].first]))
    cuts = [0]
    for one, other in pairwise(found):
        between = range(one.last + 1, other.first)
        marks = [at for at in between if words[at].text in PAUSES] or [
            at for at in between if words[at].is_a("join")
        ]
        follows = not leads or words[one.last + 1].text in ("on", "for")
        cuts.append(marks[-follows] + 1 if marks else other.first if follows else one.last + 1)
    ends = [*(cut - 1 for cut in cuts[1:]), len(words) - 1]
    return [Part(text, words, *each) for each in zip(found, cuts, ends, strict=True)]


def is_a_time(words: list[Word], found: Quantity) -> bool:
    """ "Dinner at 7", "football Saturday 9.15"."""
    if found.unit or found.value >= 24 or found.value % 1 >= Decimal("0.6"):
        return False
    is_led = found.first > 0 and words[found.first - 1].text in (
        "at",
        "by",
        "from",
        "until",
        "till",
        "to",
        "@",
    )
    classes = classes_of(words)
    return is_led or (
        bool(classes & {"weekday", "month"} or "tonight" in (w.text for w in words))
        and not classes & {"spend", "earn", "was"}
    )


def content_of(text: str, words: list[Word]) -> str:
    """The words of content, as far as a preposition that follows one known as a topic."""
    runs: list[str] = []
    is_known = False
    for is_kept, group in groupby(words, is_content):
        run = list(group)
        if is_kept:
            runs.append(written(text, run).lower())
            is_known |= any(word.is_a("spending", "income") for word in run)
        elif is_known and any(word.is_a("link") for word in run):
            break
    return " ".join(runs)
