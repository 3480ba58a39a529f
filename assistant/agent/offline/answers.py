"""The offline planner's answers: from memories, the agenda or the forecast, or several joined."""

from dataclasses import replace

from assistant.agent.offline.forecasts import Forecasts, days_argument, names_nothing, period_of
from assistant.agent.offline.recall import NOTHING, quoted, recall
from assistant.agent.turn import Turn
from assistant.core.dates import Period
from assistant.core.errors import InputError
from assistant.core.steps import Option, Pending, Plan
from assistant.operations.agenda.tools import list_agenda
from assistant.operations.memories.tools import add_memory
from assistant.operations.recall.trips import own_trips
from assistant.operations.weather import forecasts
from assistant.remote.weather import asked_place, find_places
from assistant.search.recall import Recall
from assistant.store.conversations import Focus
from assistant.understand.dates import PeriodReading, read_period
from assistant.understand.intents import Intent, Request
from assistant.understand.overlap import says, says_more_than, share_in
from assistant.understand.sentence import Sentence


class Answers:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.previous = turn, turn.previous
        self.forecasts = Forecasts(turn)

    def answer(self, request: Request) -> Plan:
        reading = read_period(request.text, self.turn.now)
        period, topic = reading.period if reading else None, self.previous.focus.topic
        intent = request.intent
        # "What about Tokyo?" and "and next week?" ask the last question again, with one thing changed.
        if request.follows_up and intent is Intent.question and not request.about_packing:
            if topic == "weather" and (period or _may_name_a_place(request.text)):
                intent = Intent.weather
            elif topic == "agenda" and period:
                intent = Intent.agenda
        if intent is Intent.question and reading and _is_about_the_calendar(request, reading):
            intent = Intent.agenda
        # "Any exams coming up?" has a subject of its own, which the memories answer better.
        if intent is Intent.agenda and (period or not says_more_than("agenda_words", request.text)):
            # Read alone, the day has no tense: "what have I got Saturday" is not last Saturday.
            alone = reading and read_period(request.text[reading.start : reading.end], self.turn.now)
            return self._agenda(request, alone.period if alone else period)
        if intent is Intent.weather:
            return self.forecasts.weather(request, period)
        return self._question(request, period)

    def at_home(self, place: str) -> Plan:
        """Answers the last weather question, now that the user has named their city."""
        focus = self.previous.focus
        try:
            forecasts.keep_home_city(self.turn.context, place)
        except InputError as error:
            return error.phrase.say(self.turn.lang)
        return (
            yield from self.forecasts.forecast(
                place, period_of(focus), focus.query or "", "planner.confirmed"
            )
        )

    def _agenda(self, request: Request, period: Period | None) -> Plan:
        turn = self.turn
        result = yield from list_agenda.step(request.reason.say(turn.lang), **days_argument(period))
        turn.focus = Focus("agenda")
        return turn.quoting(result)

    def _question(self, request: Request, period: Period | None) -> Plan:
        turn = self.turn
        found = yield from recall(self.turn, request)
        if says("next_trip", request.text) and (
            own := own_trips(self.turn.profile.store, self.turn.wording.zone)
        ):
            found = Recall("answer", [own[0].memory], found.ranked)
        trip = self.forecasts.trip(request, found, period)
        if trip and request.about_packing:
            return (yield from self.forecasts.packing(request, trip, found, period))
        if request.about_packing and names_nothing(request):
            kept = [memory for memory in found.offered if says("packing_words", memory.text)]
            found = replace(found, offered=kept) if kept else NOTHING
        lines = quoted(self.turn, found)
        if trip and trip.is_in_reach(turn.now.date()) and not trip.is_a_ticket:
            lines.append(
                (yield from self.forecasts.forecast(trip.place, trip.days, "", "planner.trip_is_near", trip))
            )
        elif (
            request.about_packing
            and (place := self.forecasts.place_to_dress_for(request, period)) is not None
        ):
            lines = [
                *(lines if found.offered else []),
                (
                    yield from self.forecasts.forecast(
                        place, period, request.text, "planner.depends_on_weather"
                    )
                ),
            ]
        elif request.intent is Intent.unclear and found.verdict != "answer":
            turn.cited.clear()
            turn.focus = Focus(pending=self._saving(request))
            return turn.say("planner.unclear", text=request.text)
        elif request.intent is Intent.unclear and share_in(request.text, found.offered[0].text) < 0.5:
            turn.focus.pending = self._saving(request)
            lines.append(turn.say("planner.or_save"))
        return "\n".join(lines)

    def _saving(self, request: Request) -> Pending:
        call = replace(add_memory.call("", fact=self.turn.message), approved=True)
        return Pending(self.turn.say("agent.may_save", subject=request.text), [Option([call])])


def _is_about_the_calendar(request: Request, days: PeriodReading) -> bool:
    rest = f"{request.text[: days.start]} {request.text[days.end :]}"
    if request.about_packing or says("about_the_past", rest):
        return False
    return says("my_calendar", rest) or (
        says("agenda_words", rest) and not says_more_than("agenda_words", rest)
    )


def _may_name_a_place(question: str) -> bool:
    """An unlisted town may be asked about, but "what about shoes?" names none."""
    place = asked_place(question)
    return bool(find_places(question) or (place and not any(word.senses for word in Sentence(place).words)))
