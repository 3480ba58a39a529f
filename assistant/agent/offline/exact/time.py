"""Questions about time. Cues say which is asked, and what is left of the words is its subject."""

from collections.abc import Iterator

from assistant.agent.turn import Turn
from assistant.core.dates import describe_day
from assistant.core.errors import InputError
from assistant.core.steps import Plan
from assistant.operations.time.occasions import subject_words
from assistant.operations.time.questions import days_alone
from assistant.operations.time.tools import WorkOutDate, answer, work_out_date
from assistant.store.conversations import Focus
from assistant.understand import templates
from assistant.understand.dates import read_dates, read_days, read_hours
from assistant.understand.dates.slots import Lean
from assistant.understand.intents import ASKING, Intent, Request
from assistant.understand.sentence import Sentence

_ORDERS = frozenset({Intent.todo, Intent.forget, Intent.undo})
_UNITS = ("workday", "week", "month", "year", "hour")
_TOPIC = "time"


def handle(turn: Turn, request: Request) -> Plan | None:
    text = request.said
    if len(text) > templates.LONGEST_TEXT or request.ids or templates.find("time.other_matter", text):
        return None
    if templates.says("time.clock", text):
        return turn.reply("time.now", day=describe_day(turn.now.date(), turn.lang), time=f"{turn.now:%H:%M}")
    if request.intent in _ORDERS and not templates.find("time.question", text):
        return None
    given = None
    for given in _Question(turn, request).readings():
        try:
            found = answer(turn.profile, given)
        except InputError as error:
            if error.phrase.key in ("time.no_region", "agenda.too_long"):
                return _asking(turn, given)
            continue
        if found.is_sure or turn.mode == "offline":
            return _asking(turn, given)
    # With no answer it goes to the search, unless it would be saved as a statement instead.
    is_misread = request.intent is Intent.statement and templates.says("time.surely_asks", text)
    return _asking(turn, given) if given and is_misread and turn.mode == "offline" else None


def _asking(turn: Turn, given: WorkOutDate) -> Plan:
    call = work_out_date.call(turn.say("time.working_out"), **given.model_dump(exclude_defaults=True))
    [result] = yield [call]
    days = result.value and result.value.days
    turn.focus = Focus(
        f"{_TOPIC} {given.ask}",
        given.what or None,
        days=(str(days.first), str(days.last)) if days else None,
        people=turn.previous.focus.people,
    )
    return turn.quoting(result)


class _Question:
    def __init__(self, turn: Turn, request: Request) -> None:
        self.turn, self.text, self.now = turn, request.said, turn.now
        self.asks = request.intent in ASKING or self.has("question")

    def has(self, cue: str) -> bool:
        return templates.find(f"time.{cue}", self.text) is not None

    def without(self, *cues: str) -> str:
        """The words less those cues and the fillers. Dates stay whole: the "last" of "last Friday"."""
        dated = {at for each in read_days(self.text, self.now, 0) for at in range(each.start, each.end)}
        spans = (
            set(range(found.start, found.end))
            for cue in (*cues, "filler")
            for found in templates.find_all(f"time.{cue}", self.text)
        )
        gone = {at for span in spans if not span <= dated for at in span - dated}
        return " ".join("".join(" " if at in gone else c for at, c in enumerate(self.text)).split())

    def has_outside_dates(self, cue: str) -> bool:
        return self.without(cue) != self.without()

    def readings(self) -> Iterator[WorkOutDate]:
        """What it may ask, the likeliest first."""
        yield from self._of_the_agenda()
        yield from self._of_holidays()
        if self.has("age"):
            yield (asked := self._age())
            if not Sentence(asked.what).people:  # A boiler is as old as the time since it was fitted.
                yield WorkOutDate(ask="began", what=asked.what)
        elif self.has("how_long") and (self.asks or not read_dates(self.without("how_long"), self.now)[1:]):
            yield from self._how_long()
        elif self.asks or not read_dates(self.text, self.now):
            yield from self._when()
        yield from self._again()

    def _of_the_agenda(self) -> Iterator[WorkOutDate]:
        if self.has("overdue") and not subject_words(self.without("overdue", "agenda_word")):
            yield WorkOutDate(ask="overdue")
        if self.has("next_booking") and not self._names_something("next_booking", "agenda_word", "when"):
            yield WorkOutDate(ask="next", what="appointment" if self.has("booking_word") else "")
        if self.has("free"):
            rest = self.without("free", "agenda_word")
            days = read_days(rest, self.now, 1)
            if days or read_hours(rest):
                yield WorkOutDate(ask="free", date=rest)
            elif not subject_words(self.without("free", "agenda_word", "when")):
                yield WorkOutDate(ask="free", date="the next 7 days" if self.has("when") else "today")

    def _names_something(self, *cues: str) -> bool:
        return bool(subject_words(self.without(*cues)) or read_days(self.text, self.now, 0))

    def _of_holidays(self) -> Iterator[WorkOutDate]:
        if not (self.has("holiday") and (self.asks or self.has("next"))):
            return
        rest = self.without("holiday", "holiday_word", "how_long", "when", "ahead", "next")
        if days_alone(self.turn.profile, rest, 1):
            yield WorkOutDate(ask="holidays", date=rest)
        elif not subject_words(rest):
            is_a_list = self.has("holidays") and not self.has("next")
            yield WorkOutDate(ask="holidays", date="the next 12 months" if is_a_list else None)

    def _age(self) -> WorkOutDate:
        rest, on = self.without("age", "at_birthday", "how_long"), None
        for each in reversed(read_days(rest, self.now, 0)):
            rest, on = f"{rest[: each.start]} {rest[each.end :]}", rest[each.start : each.end]
        is_coming = self.has("at_birthday") or (on is None and self.has("will_be"))
        return WorkOutDate(ask="age", what=self._meant(rest), date="birthday" if is_coming else on)

    def _how_long(self) -> Iterator[WorkOutDate]:
        cue = templates.find("time.how_long", self.text)
        unit = next((u for u in _UNITS if cue and templates.find(f"time.{u}", cue.text)), None)
        asked = WorkOutDate.model_validate({"ask": "next", "unit": unit})
        ends = templates.match("time.between", self.without("how_long"))
        if ends and len({days_alone(self.turn.profile, end, 1) or end for end in ends.values()}) > 1:
            yield asked.model_copy(update={"ask": "between", "date": ends["first"], "what": ends["last"]})
        subject = self._meant(self.without("how_long", "ago", "lasted", "ahead", "last", "next"))
        if self.has("ago") or (self.has("last") and self.has_outside_dates("last")):
            yield asked.model_copy(update={"ask": "last", "what": subject})
        elif self.has("ahead"):
            yield asked.model_copy(update={"what": subject or "?"})
        elif self.has("lasted"):
            yield asked.model_copy(update={"ask": "began", "what": subject})
        if self.asks and not (self.has("ago") or self.has("ahead")):
            yield WorkOutDate(ask="length", what=subject)

    def _when(self) -> Iterator[WorkOutDate]:
        is_when, is_clipped = self.has("when"), templates.says("time.clipped", self.text)
        subject = self.without("when", "last", "next", "calendar")
        if (is_when or is_clipped) and self.has_outside_dates("last") and not self.has("detail"):
            yield WorkOutDate(ask="last", what=self._meant(subject))
        elif (is_when or is_clipped) and self.has_outside_dates("next"):
            yield WorkOutDate(ask="next", what=self._meant(subject) or "?")
        elif is_when or self.has("calendar"):
            lean: Lean = -1 if self.has("was") else 1
            if days := days_alone(self.turn.profile, subject, lean):
                is_ahead = days == days_alone(self.turn.profile, subject, 0)
                yield WorkOutDate(ask="day", date=subject if is_ahead else f"{days.first}/{days.last}")
            elif not subject_words(subject) and self.has("date_today"):
                yield WorkOutDate(ask="day", date="today")
            elif self.has("calendar") or self.has("falls_on") or self.has("birthday") or self.has("holiday"):
                yield WorkOutDate(ask="next", what=self._meant(self.without("when", "solar")))
        elif self.asks and self.has("is_it_on") and (days_said := read_days(self.text, self.now, 1)):
            when = self.text[days_said[0].start : days_said[0].end]
            if subject_words(what := self.without("is_it_on").replace(when, " ")):
                yield WorkOutDate(ask="next", what=what, date=when)

    def _again(self) -> Iterator[WorkOutDate]:
        """ "And Saturday?" asks the last question about something else."""
        topic, _, ask = (self.turn.previous.focus.topic or "").partition(" ")
        other = templates.match("time.and_what_about", self.text)
        if topic == _TOPIC and other and self.asks:
            key = "date" if ask in ("free", "day", "holidays") else "what"
            if key == "what" or days_alone(self.turn.profile, other["what"], 1):
                yield WorkOutDate.model_validate({"ask": ask, key: other["what"]})

    def _meant(self, subject: str) -> str:
        """The subject or, for "it" and "she", what was last spoken of."""
        previous = self.turn.previous
        pronoun = templates.find("time.pronoun", subject)
        if pronoun and previous.focus.people and pronoun.slots.get("person"):
            name = previous.focus.people[0]
            return f"{subject[: pronoun.start]}{name} {subject[pronoun.end :]}"
        if subject_words(subject) or read_days(subject, self.now, 0) or self.has("myself"):
            return subject
        spoken_of = self.turn.profile.store.many(previous.saved[-1:] or previous.cited[:1])
        return spoken_of[0].text[: templates.LONGEST_TEXT] if spoken_of else subject
