"""Reads a question about amounts, by the classes of its words."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from assistant.core.dates import Period
from assistant.core.structure import Flow
from assistant.core.text import has_han
from assistant.operations.money.figures import By, Find, Query
from assistant.operations.money.subjects import asking_tagger, names_a_subject
from assistant.understand import templates
from assistant.understand.dates import PeriodReading
from assistant.understand.dates.options import trusted
from assistant.understand.dates.passage import Passage
from assistant.understand.dates.questions import period_among
from assistant.understand.dates.spans import is_date
from assistant.understand.reader.amounts.parts import is_past
from assistant.understand.reader.amounts.quantities import dimension_of, named, quantities
from assistant.understand.reader.tagging import Word, classes_of, written

LONGEST_QUESTION = 160
_FINDS: dict[str, Find] = {
    "fastest": "fastest",
    "most": "highest",
    "least": "lowest",
    "average": "average",
    "latest": "latest",
}
_HOW = ("how_much", "how_many", "how_often", "how_far", "how_long")
_CUES = (*_HOW, *_FINDS, "total", "by_month", "by_topic", "owe", "loan", "spend", "earn", "change", "measure")


@dataclass(frozen=True)
class Asked:
    query: Query
    is_plain: bool
    """Whether nothing but a total can be meant, so that "nothing is recorded" is an answer."""


def _looking_back(text: str, now: datetime) -> PeriodReading | None:
    passage = Passage(text)
    return period_among(passage, list(filter(is_date, trusted(passage))), now, lean=-1)


def _without_period(text: str, now: datetime) -> tuple[str, Period | None]:
    """A festival stays among the words, as it means the weeks around it. So does "the last time"."""
    words = asking_tagger().words(text)
    kept = [w for w in words if w.is_a("latest", "by_month", "average", "spend", "how_often", "festival")]
    if any(word.is_a("since") for word in words):
        kept = [word for word in kept if not word.is_a("festival")]
    hidden = text
    for word in kept:
        hidden = hidden[: word.start] + "_" * (word.end - word.start) + hidden[word.end :]
    if reading := _looking_back(hidden, now):
        period = reading.period
        if period.first > now.date():  # The "for" of "total for January" does not look ahead.
            period = (_looking_back(text[reading.start : reading.end], now) or reading).period
        return f"{text[: reading.start]} {text[reading.end :]}", period
    if any(word.is_a("this_year") for word in words):
        return text, Period.of_months(now.year, 1, 12)
    return text, None


def _topic(text: str, words: list[Word]) -> str:
    """The words that name something, with "and" kept between two of them."""
    pieces: list[str] = []
    end = -1
    for word in words:
        is_a_joint = word.is_a("join") or word.text in ("or", "和", "跟", "、")
        if (names_a_subject(word) and not _is_only_asking(word)) or (is_a_joint and pieces):
            is_joined = word.start == end and has_han(word.text)
            pieces.append(("" if is_joined else " ") + re.sub(r"['’]s$", "", written(text, [word])))
            end = word.end
    return re.sub(r"(?: (?:and|or|but|then|plus)| ?[和跟、]|还有)+$", "", "".join(pieces)).strip()


def _is_only_asking(word: Word) -> bool:
    return word.is_a("asking") and not word.is_a(
        "spending", "income", "activity", "measure", "selling", "festival"
    )


class Reader:
    """`person_in` finds the words for somebody with whom there are loans or measurements."""

    def __init__(
        self, text: str, now: datetime, is_asked: bool, person_in: Callable[[str], str | None]
    ) -> None:
        self.said, self.person_in = text, person_in
        self.text, self.period = _without_period(text, now)
        self.words = asking_tagger().words(self.text)
        self.classes = classes_of(self.words)
        self.is_asked = is_asked or self.has(*_HOW) or text.rstrip().endswith(("?", "？", "吗", "没", "呢"))
        self.looks_back = bool(self.period) or self.has("total", "have_done") or any(map(is_past, self.words))

    def has(self, *classes: str) -> bool:
        return not self.classes.isdisjoint(classes)

    def asked(self) -> Asked | None:
        figures = [
            q for q in quantities(self.words) if q.written != "words" or q.unit not in (None, "times", "个")
        ]
        is_a_race = self.has("fastest", "most") and all(
            q.written == "k" or q.dimension == "distance" for q in figures
        )
        if self.has("elsewhere") or (figures and not is_a_race and not (self.has(*_HOW) and self.has("owe"))):
            return None
        if self.has("owe") or (self.has("loan", "balance") and (self.is_asked or self.has("balance"))):
            return self._loans()
        if self.has("later", "not") or (self.has("habit") and not self.has("by_month", "average")):
            return None
        if is_a_race and figures and (self.is_asked or not self.has("did")):
            distance = written(self.text, self.words[figures[0].first : figures[0].last + 1])
            return Asked(Query(distance, period=self.period, find="fastest", flow="counted"), False)
        return self._measured() or self._done() or self._money()

    def following(self, last: Query) -> Query | None:
        """ "And fuel?" and 上个月呢 ask the last question again, with one thing changed."""
        leans = self.words[:1] and (self.words[0].is_a("follows") or self.words[-1].text in ("呢", "?"))
        topic, flow = _topic(self.text, self.words), self._flow()
        is_bare = self.period and not topic and all(w.is_a("slight", "link") for w in self.words)
        asks_again = not topic and self.has(*_HOW, *_FINDS, "total", "by_month", "by_topic")
        if not (leans or is_bare or asks_again) or len(topic) > 25:
            return None
        if (
            quantities(self.words)
            or self.has("elsewhere", "later", "owe", "not")
            or (topic and self.has("state"))
        ):
            return None
        if last.find == "balance" or (last.person and not last.topic):
            return replace(last, person=person, flow=None) if (person := self.person_in(self.text)) else None
        find, by = self._find(), self._by()
        if not (topic or self.period or flow or by or find or self.has("total")):
            return None
        period = self.period or (None if self.has("total") and not topic else last.period)
        is_other = flow not in (None, last.flow)
        topic = topic or ("" if is_other else last.topic)
        return replace(
            last, topic=topic, period=period, flow=flow or last.flow, by=by, find=find or last.find
        )

    def _loans(self) -> Asked | None:
        is_clipped = self.has("balance", "anyone") or (self.has("owe") and len(self.words) <= 2)
        if not (self.is_asked or (is_clipped and not self.has("did", "later", "not"))):
            return None
        person = self.person_in(self.text) or ""
        topic = _topic(self.text, self.words)
        if not person and (topic or not self.has("owe", "anyone", "how_much")):
            return self._money() if not self.has("owe") else None
        if not self.has("owe", "balance", "how_much", "anyone") and (
            self.has("what") or topic.lower().replace(person.lower(), "").strip()
        ):
            return None  # "What did I lend Tom", "has Tom brought the drill back"
        flow: Flow | None = None
        is_owed, owes = (bool(templates.find(f"amounts.{cue}", self.text)) for cue in ("is_owed", "owes"))
        if is_owed != owes and not person:
            flow = "lent" if is_owed else "borrowed"
        is_gross = self.has("how_much") and not self.has("owe", "balance", "remaining", "not")
        query = (
            Query(person=person, period=self.period, find="sum", flow=flow or "lent")
            if is_gross
            else Query(person=person, find="balance", flow=flow)
        )
        return Asked(query, self.has("owe"))

    def _measured(self) -> Asked | None:
        names = (named(word, "measure") or named(word, "implies") for word in self.words)
        name = next(filter(None, names), None)
        if not name and self.has("change") and self.has("unit:kg", "unit:lb", "unit:斤", "unit:GBP"):
            name = "weight"
        find = self._find() or ("change" if self.has("change") else None)
        if not name or self.has("how_often", "spend", "goal") or not (self.is_asked or find):
            return None
        if not self.is_asked and (self.has("did") or any(map(is_past, self.words)) or len(self.words) > 4):
            return None
        person = self.person_in(self.text) or ""
        rest = asking_tagger().words(self.text.replace(person, " ") if person else self.text)
        if any(word.is_unlisted or word.is_a("other", "spending") for word in rest) and not (
            find and self.has("measure")
        ):
            return None
        said = [written(self.text, [word]) for word in self.words if word.is_a("measure")]
        topic = (
            said[0]
            if said
            else "体重"
            if name == "weight" and has_han(self.text)
            else "身高"
            if has_han(self.text)
            else name
        )
        if not person and any(word.is_unlisted for word in rest):
            topic = _topic(self.text, self.words)
        find = "lowest" if find == "fastest" else find
        return Asked(Query(topic, person, self.period, find or "latest", "measured"), False)

    def _done(self) -> Asked | None:
        """How often, how far or how long."""
        units = [w for w in self.words if (u := named(w, "unit")) and dimension_of(u) != "money"]
        unit = named(units[0], "unit") if units else None
        unit = "distance" if self.has("how_far") else "time" if self.has("how_long") else unit
        topic, find = _topic(self.text, [w for w in self.words if w not in units]), self._find()
        is_a_tally = self.has("how_often", "how_many") or (
            self.has("how_much") and not self.has("spend", "earn")
        )
        if self.has("how_often") or unit == "times":
            is_days = re.search("(?i)days|nights|天", self.text)
            counting = Query(topic, period=self.period, find="count", unit="days" if is_days else "times")
            is_past_tense = (
                self.looks_back or self.has("last_word") or not re.search(r"(?i)often|\bdo(es)?\b", self.text)
            )
            is_a_span = is_days and not self.period and not self.has("total")
            wanted = topic and is_past_tense and (self.is_asked or self.has("total")) and not is_a_span
            return Asked(replace(counting, by=self._by()), False) if wanted else None
        if self.has("spend", "earn") and not (
            self.has("how_many", "how_long") or dimension_of(unit) == "time"
        ):
            return None
        is_measurable = (unit and unit != "个") or (self.has("activity") and not self.has("how_many"))
        if is_measurable and (
            find
            or self.has("total")
            or (self.looks_back and (is_a_tally or self.has(*_HOW) or self._is_clipped()))
        ):
            if (not self.is_asked and not self._is_clipped()) or not (topic or units):
                return None
            unit = None if unit == "个" else unit
            return Asked(Query(topic, "", self.period, find or "sum", "counted", unit, self._by()), False)
        if self.has("how_many") and self.looks_back and topic and not self.has("remaining"):
            return Asked(Query(topic, period=self.period, find="count", by=self._by()), False)
        return None

    def _money(self) -> Asked | None:
        flow, by, find = self._flow(), self._by(), self._find()
        topic = _topic(self.text, self.words)
        if (
            self.has("remaining", "goal", "one_time")
            or find in ("fastest",)
            or (find == "latest" and not flow)
        ):
            return None
        says_on = any(word.text in ("on", "at", "from") for word in self.words) and not self.has("state")
        is_summed = self.has("total", "outlay") or bool(by)
        is_meant: object
        if self.has("how_much"):
            is_meant = is_summed or (flow and self.looks_back) or self.period or says_on
        elif self.is_asked:
            is_clipped = self.period and self._is_clipped() and self.has("spending", "income")
            is_meant = (
                is_summed
                or self.has("spend_verb")
                or (flow and find)
                or is_clipped
                or (flow == "earned" and self.has("what") and not self.has("selling"))
            )
        else:
            is_meant = self._is_clipped() and (is_summed or (flow and self.period and not self.has("did")))
        if not is_meant or not (topic or flow or (self.has("total") and self.period)):
            return None
        is_plain = (
            bool(flow) and (self.has("spend_verb", "outlay") or not topic) and bool(self.period or not topic)
        )
        return Asked(Query(topic, period=self.period, find=None if by else find, flow=flow, by=by), is_plain)

    def _is_clipped(self) -> bool:
        """Whether it is a few nouns, as in "petrol total" or 本月支出, and tells of nothing that happened."""
        is_told = any(is_past(word) and not word.is_a("spend_verb") for word in self.words)
        length = sum(0.5 if len(word.text) == 1 else 1 for word in self.words if word.is_unlisted)
        is_dated = bool(self.period and self.period.first != self.period.last)
        has_a_cue = self.is_asked or self.has("total", "outlay", "by_month", "by_topic", *_FINDS) or is_dated
        return not is_told and not self.has("state") and length <= 2 and len(self.words) <= 8 and has_a_cue

    def _flow(self) -> Flow | None:
        if templates.find("amounts.is_paid", self.text):
            return "earned"
        is_paying = self.has("spend_verb") or templates.find("amounts.pays", self.text)
        if self.has("earn", "selling", "income") and not is_paying:
            return "earned"
        return "spent" if is_paying or self.has("spend", "outlay") else None

    def _find(self) -> Find | None:
        return next((find for name, find in _FINDS.items() if self.has(name)), None)

    def _by(self) -> By | None:
        is_compared = self.has("compared") and any(
            word.text in ("or", "than", "和", "跟", "还是") for word in self.words
        )
        return "topic" if self.has("by_topic") or is_compared else "month" if self.has("by_month") else None


def may_ask(text: str) -> bool:
    """A quick test, before dates are read."""
    return len(text) <= LONGEST_QUESTION and any(
        word.is_a(
            *_CUES, "implies", "outlay", "spend_verb", "balance", "spending", "income", "activity", "unit"
        )
        for word in asking_tagger().words(text)
    )
