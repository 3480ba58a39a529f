"""What a question asks beside its subject: which days, one answer or all, and whether a plain yes will do."""

import re
from collections.abc import Mapping
from datetime import date, datetime

from assistant.core.dates import Period
from assistant.core.memory import Kind, Memory
from assistant.core.text import folded, has_han
from assistant.search import listing
from assistant.search.query import END_LENGTH, listed_words, telling_terms, word_pattern
from assistant.understand import templates
from assistant.understand.dates import read_period
from assistant.understand.overlap import speaks_of_oneself
from assistant.understand.terms import terms

_CLAUSE_END = re.compile(r"[,;.!?。]|\b(?:and|who|whose|while)\b")


class AskedQuestion:
    """`reworded` has it as it is put to some memories: with "Anna" for "my sister" where they say Anna."""

    def __init__(self, text: str, now: datetime, everything: bool = False, former: bool = False) -> None:
        self.text, self.today = text, now.date()
        self.reworded: Mapping[Memory, str] = {}
        self.also_sought = ""
        """Other names for whom it is about."""
        text = text[: 2 * END_LENGTH]
        reading = read_period(text, now)
        self.period = reading.period if reading else None
        self._date_words = text[reading.start : reading.end] if reading else ""
        rest = self.undated(text)
        self.is_for_a_set = everything or bool(
            templates.find("search.whole_set", rest)
            or (reading and templates.find("search.which_ones", rest))
        )
        # An old dose must never lead the answer to "what is it now".
        self.is_about_the_past = bool(
            (former or templates.find("search.formerly", rest))
            and not templates.find("search.presently", text)
        )
        self.is_about_the_telling = bool(templates.find("search.telling", rest))
        self.is_of_oneself = speaks_of_oneself(rest)
        self.is_yearly = bool(word_pattern("yearly").search(folded(text)))
        self.subject = subject_of(rest)

    def undated(self, text: str) -> str:
        return text.replace(self._date_words, "" if has_han(text) else " ", 1) if self._date_words else text

    def wording(self, memory: Memory) -> str:
        """The model knows no calendar, so it is not shown days that the memory is known to be of."""
        text = self.reworded.get(memory, self.text)
        is_settled = self.period and self.is_of_the_days(memory) and not self._is_named_in(memory)
        return (
            re.sub(r" (?:on|in|at|since|during|for|from) +\W*$", "", self.undated(text))
            if is_settled
            else text
        )

    def is_of_the_days(self, memory: Memory) -> bool:
        return not self.period or bool(self.day_of(memory) or listing.day_said(memory, self.period))

    def is_of_other_days(self, memory: Memory) -> bool:
        """People misremember when a plan is, but "yesterday's lunch" is no other day's."""
        if not self.period or self.is_of_the_days(memory) or self._is_named_in(memory):
            return False
        return self.period.last < self.today or (self.period.last == self.today and bool(memory.when))

    def day_of(self, memory: Memory) -> date | None:
        """Where the memory stands in an answer in date order. None if it is not of the days asked about."""
        if self.period:
            return (listing.anniversary if self.is_yearly else listing.day_of)(memory, self.period)
        coming = Period(self.today, date.max)
        day = listing.anniversary(memory, coming) if self.is_yearly or memory.repeats else None
        return day or listing.day_of(memory, Period(date.min, date.max))

    def is_confirmed_by(self, memory: Memory) -> bool:
        """Whether one plain clause is the very words of a yes-or-no question, in their order."""
        text, told = self.reworded.get(memory, self.text), memory.text[:END_LENGTH]
        if (
            memory.kind not in (Kind.FACT, Kind.EVENT)
            or any(claim.retired for claim in memory.claims)
            or self.period
            or not templates.says("search.yes_or_no", text)
            or any(templates.find("search.qualified", each) for each in (text.replace("是不是", "是"), told))
        ):
            return False
        return subject_of(text) in map(subject_of, _CLAUSE_END.split(folded(told)))

    def _is_named_in(self, memory: Memory) -> bool:
        """As Christmas is in "the Christmas lights". An old "today" is another day."""
        words = folded(self._date_words)
        return words in folded(memory.text) and not word_pattern("relative").search(words)


def subject_of(text: str) -> list[str]:
    """The terms that say what is asked about, in order: stems, and single Chinese characters."""
    vague = {term for word in listed_words("vague") for term in terms(word)}
    return [t for t in telling_terms(folded(text)) if t not in vague and not (has_han(t) and len(t) > 1)]
