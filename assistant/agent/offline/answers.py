"""The offline planner's answers: from memories, the agenda and the forecast, or a trip's joined."""

from dataclasses import replace
from datetime import date

from assistant.agent import pending
from assistant.agent.tools.agenda import list_agenda
from assistant.agent.tools.memories import add_memory
from assistant.agent.tools.search import search_memory
from assistant.agent.tools.weather import get_weather, keep_home_city
from assistant.agent.turn import Turn
from assistant.dates import Period, describe_period, read_period
from assistant.errors import InputError
from assistant.knowledge.trips import (
    Trip,
    city_lived_in,
    coming_trip,
    is_anothers,
    own_trips,
    told_with,
    trips_in,
)
from assistant.language.intents import Intent, Request
from assistant.language.overlap import about_another, about_the_same, says, says_more_than, share_in, words
from assistant.language.sentence import Sentence
from assistant.memory import Memory
from assistant.search.recall import Recall
from assistant.service import weather
from assistant.steps import Option, Pending, Plan, Steps
from assistant.store.conversations import Focus
from assistant.weather import asked_place, find_places

QUERY_LENGTH = 1000
LONGEST_FORECAST = 10  # Days. A whole month of figures would bury the answer.
_NOTHING = Recall("nothing", [], [])


class Answers:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.previous = turn, turn.previous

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
        # "Any exams coming up?" has a subject of its own, which the memories answer better.
        if intent is Intent.agenda and (period or not says_more_than("agenda_words", request.text)):
            # Read alone, the day has no tense: "what have I got Saturday" is not last Saturday.
            alone = reading and read_period(request.text[reading.start : reading.end], self.turn.now)
            return self._agenda(request, alone.period if alone else period)
        if intent is Intent.weather:
            return self._weather(request, period)
        return self._question(request, period)

    def at_home(self, place: str) -> Plan:
        """Answers the last weather question, now that the user has named their city."""
        focus = self.previous.focus
        try:
            weather.keep_home_city(self.turn.context, place)
        except InputError as error:
            return error.phrase.say(self.turn.lang)
        return (yield from self._forecast(place, _period_of(focus), focus.query or "", "planner.confirmed"))

    def _agenda(self, request: Request, period: Period | None) -> Plan:
        turn = self.turn
        result = yield from list_agenda.step(request.reason.say(turn.lang), **_days_argument(period))
        turn.focus = Focus("agenda")
        return turn.quoting(result)

    def _question(self, request: Request, period: Period | None) -> Plan:
        turn = self.turn
        found = yield from self._recall(request)
        if says("next_trip", request.text) and (
            own := own_trips(self.turn.profile.store, self.turn.wording.zone)
        ):
            found = Recall("answer", [own[0].memory], found.ranked)
        trip = self._trip(request, found, period)
        if trip and request.about_packing:
            return (yield from self._packing(request, trip, found, period))
        if request.about_packing and _names_nothing(request):
            kept = [memory for memory in found.offered if says("packing_words", memory.text)]
            found = replace(found, offered=kept) if kept else _NOTHING
        lines = quoted(self.turn, found)
        if trip and trip.is_in_reach(turn.now.date()) and not trip.is_a_ticket:
            lines.append((yield from self._forecast(trip.place, trip.days, "", "planner.trip_is_near", trip)))
        elif request.about_packing and (place := self._place_to_dress_for(request, period)) is not None:
            lines = [
                *(lines if found.offered else []),
                (yield from self._forecast(place, period, request.text, "planner.depends_on_weather")),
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

    def _weather(self, request: Request, period: Period | None) -> Plan:
        # A trip told of in this very message outranks what the last turn was about.
        spoken_of, place = self._trip_spoken_of(), asked_place(request.text)
        is_just_told = bool(spoken_of and self.turn.saved)
        focus = Focus() if is_just_told else self.previous.focus
        if request.follows_up:
            place, period = place or focus.place, period or _period_of(focus)
        if spoken_of and (
            spoken_of.goes_to(place) if place else request.follows_up or (is_just_told and not period)
        ):
            place, period = spoken_of.place, period or (spoken_of.days if spoken_of.is_dated else None)
        if request.about_packing:
            found = yield from self._recall(request)
            trip = self._trip(request, found, period)
            # "Umbrella tomorrow?" is about home, unless the trip is then.
            if trip and (place or not period or (trip.days and trip.days.overlaps(period))):
                return (yield from self._packing(request, trip, found, period))
        if not place and not self.turn.profile.settings.city:
            place, period = focus.place, period or _period_of(focus)
        if (
            not place
            and not self.turn.profile.settings.city
            and (reply := (yield from self._offer_home(request, period)))
        ):
            return reply
        reason = request.reason.say(self.turn.lang)
        return (yield from self._forecast(place or "", period, request.text, "planner.plain", reason=reason))

    def _offer_home(self, request: Request, period: Period | None) -> Plan:
        """Offers the city of the latest address. "" if there is none, or the user says no."""
        turn = self.turn
        if not (lived_in := city_lived_in(turn.profile)):
            return ""
        city, memory = lived_in
        turn.also_seen.append(memory)
        turn.focus = Focus("weather", request.text, None, _days_of(period))
        question = turn.say("search.city_offer", city=city, id=memory.id)
        calls = [
            keep_home_city.call("", city=city),
            get_weather.call("", city=city, **_days_argument(period, 31)),
        ]
        return (
            yield from pending.offer(turn, question, calls, turn.say("search.yes_or_city", question=question))
        )

    def _recall(self, request: Request) -> Steps[Recall]:
        turn, earlier, text = self.turn, self.previous.focus.query, request.text[:QUERY_LENGTH]
        if request.ids and (named := self.turn.profile.store.many(request.ids)):
            return Recall("answer", named, named)
        if earlier is None and self.previous.saved:
            earlier = self.previous.message[:QUERY_LENGTH]
        searches = [(text, request.reason.say(turn.lang))]
        if request.follows_up and earlier:
            with_earlier = (f"{earlier} {text}"[-QUERY_LENGTH:], turn.say("planner.follows_up"))
            searches = [with_earlier, *searches] if says("pronoun", text) else searches
            if again := about_another(earlier, text) or about_the_same(earlier, text):
                searches = [(again[:QUERY_LENGTH], turn.say("planner.follows_up"))]
        best = _NOTHING
        for query, thought in searches:
            result = yield from search_memory.step(thought, query=query)
            found = result.value or _NOTHING
            if found.verdict == "answer" or not best.offered:
                best, turn.focus = found, Focus("question", query, more=result.more)
            if found.verdict == "answer":
                break
        return best

    def _trip(self, request: Request, found: Recall, period: Period | None) -> Trip | None:
        """The coming trip that the question is about, if any."""
        today, zone = self.turn.now.date(), self.turn.wording.zone

        def trips(memories: list[Memory]) -> list[Trip]:
            return [trip for memory in memories if (trip := coming_trip(memory, today, zone))]

        if not request.about_packing:
            return next(iter(trips(found.offered[:1])), None) if found.verdict == "answer" else None
        candidates = trips(found.offered)
        if places := find_places(request.text):
            there = [trip for trip in candidates + trips(found.ranked) if trip.goes_to(places[-1])]
            return min(there, key=lambda trip: trip.is_anothers != is_anothers(request.text), default=None)
        # With no word that singles one out, "my trip" is the one just told of, or else the next.
        spoken_of = self._trip_spoken_of()
        is_general = says("names_a_trip", request.text) or (not spoken_of and _names_nothing(request))
        named = [trip for trip in candidates if words(trip.memory.text) & words(request.text)]
        if period:
            then = trips_in(self.turn.profile.store, period, zone)
            candidates = [trip for trip in candidates if trip in then] or candidates or then
        elif is_general and (named or not (spoken_of and self.previous.saved)):
            candidates = named or candidates + own_trips(self.turn.profile.store, zone)
        elif spoken_of and not named:
            return spoken_of
        return min(candidates, key=lambda trip: trip.days.first if trip.days else date.max, default=None)

    def _trip_spoken_of(self) -> Trip | None:
        """The one coming trip that this turn saved, or the last one saved or quoted."""
        today, zone = self.turn.now.date(), self.turn.wording.zone
        memories = self.turn.profile.store.many(self.turn.saved or self.previous.saved or self.previous.cited)
        trips = [trip for memory in memories if (trip := coming_trip(memory, today, zone))]
        return trips[0] if len(trips) == 1 else None

    def _packing(self, request: Request, trip: Trip, found: Recall, period: Period | None) -> Plan:
        """The trip's memories, joined with the forecast for its place and days."""
        others = [
            memory
            for memory in (found.offered if found.verdict == "answer" else [])
            if memory.id != trip.memory.id and not trip.excludes(memory)
        ]
        memories = sorted(
            dict.fromkeys([*told_with(self.turn.profile.store, trip.memory), *others]),
            key=lambda memory: memory.last_said,
            reverse=True,
        )
        lines = quoted(self.turn, Recall("answer", memories, memories))
        legs = [
            leg
            for leg in trip.legs(self.turn.wording.zone)
            if leg.days and leg.days.last >= self.turn.now.date()
        ]
        if len(legs) > 1:
            named = [leg for leg in legs if any(map(leg.goes_to, find_places(request.text)))]
            for leg in named or legs:
                lines.append(
                    (yield from self._forecast(leg.place, leg.days, request.text, "planner.trip", leg))
                )
            return "\n".join(lines)
        short = period if period and _length(period) <= LONGEST_FORECAST else None
        days = (short or trip.days) if request.intent is Intent.weather or not trip.is_dated else trip.days
        if days is None or not (trip.is_dated or short):
            self.turn.focus.place = trip.place
            return "\n".join([*lines, self.turn.say("planner.no_day", place=trip.place)])
        return "\n".join(
            [*lines, (yield from self._forecast(trip.place, days, request.text, "planner.trip", trip))]
        )

    def _place_to_dress_for(self, request: Request, period: Period | None) -> str | None:
        """Where a question about packing with no stored trip is about. "" is home."""
        if places := find_places(request.text):
            return places[-1]
        return "" if period and self.turn.profile.settings.city and says("clothes", request.text) else None

    def _forecast(
        self,
        place: str,
        period: Period | None,
        question: str,
        why: str,
        trip: Trip | None = None,
        **values: str,
    ) -> Plan:
        turn = self.turn
        if period and period.first < turn.now.date() <= period.last:
            period = replace(period, first=turn.now.date())
        days = describe_period(period, turn.lang) if period else ""
        thought = turn.say(why, place=place, days=days, id=trip and trip.memory.id, **values)
        place = place or self.turn.profile.settings.city or ""
        result = yield from get_weather.step(thought, city=place, **_days_argument(period, 31))
        turn.focus = Focus(
            "weather",
            turn.focus.query or question,
            place,
            _days_of(period),
            more=turn.focus.more,
        )
        if result.pending:
            turn.focus.pending = result.pending
            return result.text
        if result.value is None:
            return turn.say("planner.no_forecast", cause=result.text) if turn.cited else turn.outcome(result)
        return "\n".join(filter(None, [result.value.verdict(question, turn.lang), result.text]))


def quoted(turn: Turn, found: Recall) -> list[str]:
    """The lines of an answer from memories. One that is cut says so."""
    turn.cited += [memory.id for memory in found.offered]
    quotes = [f"- {turn.wording.quote(memory, about=turn.message)}" for memory in found.offered]
    if quotes and (found.before or found.after):
        first, last = found.before + 1, found.before + len(quotes)
        heading = turn.say("search.part", first=first, last=last, total=found.total)
    elif found.before:
        heading = turn.say("search.no_more")
    else:
        is_in_order = found.is_a_set and len(quotes) > 1
        heading = turn.say(
            "search.in_order" if is_in_order else f"planner.{found.verdict}", count=len(quotes)
        )
    yes = [turn.say("search.confirmed")] if found.confirms and not found.before else []
    return [*yes, heading, *quotes, *([turn.say("search.left", count=found.after)] if found.after else [])]


def _may_name_a_place(question: str) -> bool:
    """An unlisted town may be asked about, but "what about shoes?" names none."""
    place = asked_place(question)
    return bool(find_places(question) or (place and not any(word.senses for word in Sentence(place).words)))


def _names_nothing(packing: Request) -> bool:
    return not says_more_than("packing_words", packing.text)


def _length(period: Period) -> int:
    return (period.last - period.first).days + 1


def _days_argument(period: Period | None, most: int = 3660) -> dict[str, object]:
    return {"date": str(period.first), "days": min(_length(period), most)} if period else {}


def _days_of(period: Period | None) -> tuple[str, str] | None:
    return (str(period.first), str(period.last)) if period else None


def _period_of(focus: Focus) -> Period | None:
    return Period(*map(date.fromisoformat, focus.days)) if focus.days else None
