"""The offline planner's forecasts: for a place, for home, or for a trip and joined with its memories."""

from dataclasses import replace
from datetime import date

from assistant.agent import pending
from assistant.agent.offline.recall import answer, quoted
from assistant.agent.turn import Turn
from assistant.core.dates import Period, describe_period
from assistant.core.memory import Memory
from assistant.core.requests import Question
from assistant.core.steps import Plan, Steps
from assistant.operations.lists.tools import packing_list
from assistant.operations.recall.trips import (
    Trip,
    city_lived_in,
    coming_trip,
    is_anothers,
    own_trips,
    told_with,
    trips_in,
)
from assistant.operations.weather.tools import get_weather, keep_home_city
from assistant.remote.weather import asked_place, find_places
from assistant.search.recall import Recall
from assistant.store.conversations import Focus
from assistant.understand.overlap import naming_terms, says, without, words

LONGEST_FORECAST = 10  # Days. A whole month of figures would bury the answer.


class Forecasts:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.previous = turn, turn.previous

    def weather(self, request: Question, period: Period | None) -> Plan:
        # A trip told of in this very message outranks what the last turn was about.
        spoken_of, place = self._trip_spoken_of(), asked_place(request.text)
        is_just_told = bool(spoken_of and self.turn.saved)
        focus = Focus() if is_just_told else self.previous.focus
        if request.follows_up:
            place, period = place or focus.place, period or period_of(focus)
        if spoken_of and (
            spoken_of.goes_to(place) if place else request.follows_up or (is_just_told and not period)
        ):
            place, period = spoken_of.place, period or (spoken_of.days if spoken_of.is_dated else None)
        if request.scope == "packing":
            cited = list(self.turn.cited)
            found, _ = yield from self.recall(request)
            self.turn.cited = cited
            trip = self.trip(request, found, period)
            # "Umbrella tomorrow?" is about home, unless the trip is then.
            if trip and (place or not period or (trip.days and trip.days.overlaps(period))):
                return (yield from self.packing(request, trip, found, period))
        if not place and not self.turn.profile.settings.city:
            place, period = focus.place, period or period_of(focus)
            if not place and (reply := (yield from self._offer_home(request, period))):
                return reply
        reason = self.turn.say("intents.weather")
        return (yield from self.forecast(place or "", period, request.text, "planner.plain", reason=reason))

    def recall(self, request: Question) -> Steps[tuple[Recall, list[str]]]:
        if named := self.turn.profile.store.many(request.ref.ids):
            found = Recall("answer", named, named)
            return found, quoted(self.turn, found)
        everything, card, former = (request.scope == scope for scope in ("all", "card", "former"))
        scope = {"everything": everything, "card": card, "former": former}
        return (yield from answer(self.turn, request.question, **scope, follows_up=request.follows_up))

    def _offer_home(self, request: Question, period: Period | None) -> Plan:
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
            get_weather.call("", city=city, **days_argument(period, 31)),
        ]
        later = turn.say("search.yes_or_city", question=question)
        return (yield from pending.offer(turn, question, calls, later))

    def trip(self, request: Question, found: Recall, period: Period | None) -> Trip | None:
        """The coming trip that the question is about, if any."""
        zone = self.turn.wording.zone
        if request.scope != "packing":
            return next(iter(self._trips(found.offered[:1])), None) if found.verdict == "answer" else None
        candidates = self._trips(found.offered)
        if places := find_places(request.text):
            there = [trip for trip in candidates + self._trips(found.ranked) if trip.goes_to(places[-1])]
            return min(there, key=lambda trip: trip.is_anothers != is_anothers(request.text), default=None)
        # With no word that singles one out, "my trip" is the one just told of, or else the next.
        spoken_of = self._trip_spoken_of()
        is_general = says("names_a_trip", request.text) or (not spoken_of and names_nothing(request))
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
        ids = self.turn.saved or self.previous.saved or self.previous.cited
        trips = self._trips(self.turn.profile.store.many(ids))
        return trips[0] if len(trips) == 1 else None

    def _trips(self, memories: list[Memory]) -> list[Trip]:
        today, zone = self.turn.now.date(), self.turn.wording.zone
        return [trip for memory in memories if (trip := coming_trip(memory, today, zone))]

    def packing(self, request: Question, trip: Trip, found: Recall, period: Period | None) -> Plan:
        """The trip's memories, joined with the forecast for its place and days."""
        turn, answers = self.turn, found.offered if found.verdict == "answer" else []
        others = [m for m in answers if m.id != trip.memory.id and not m.list and not trip.excludes(m)]
        told = dict.fromkeys([*told_with(turn.profile.store, trip.memory), *others])
        memories = sorted(told, key=lambda memory: memory.last_said, reverse=True)
        lines = quoted(turn, Recall("answer", memories, memories))
        legs = [leg for leg in trip.legs(turn.wording.zone) if leg.days and leg.days.last >= turn.now.date()]
        if listed := packing_list(turn.profile, trip.place, *(leg.place for leg in legs)):
            lines.append(turn.quoting(listed))
            turn.also_seen += listed.shown
        short = period if period and _length(period) <= LONGEST_FORECAST else None
        days = (short or trip.days) if request.operation == "weather" or not trip.is_dated else trip.days
        if len(legs) > 1:
            named = [leg for leg in legs if any(map(leg.goes_to, find_places(request.text)))]
            stops = [(leg, leg.days) for leg in named or legs]
        elif days and (trip.is_dated or short):
            stops = [(trip, days)]
        else:
            turn.focus.place = trip.place
            return "\n".join([*lines, turn.say("planner.no_day", place=trip.place)])
        for stop, days in stops:
            lines.append((yield from self.forecast(stop.place, days, request.text, "planner.trip", stop)))
        return "\n".join(lines)

    def place_to_dress_for(self, request: Question, period: Period | None) -> str | None:
        """Where a question about packing with no stored trip is about. "" is home."""
        if places := find_places(request.text):
            return places[-1]
        return "" if period and self.turn.profile.settings.city and says("clothes", request.text) else None

    def forecast(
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
        result = yield from get_weather.step(thought, city=place, **days_argument(period, 31))
        turn.focus = Focus(
            "weather", turn.focus.query or question, place, _days_of(period), more=turn.focus.more
        )
        if result.pending:
            turn.focus.pending = result.pending
            return result.text
        if result.value is None:
            return turn.say("planner.no_forecast", cause=result.text) if turn.cited else turn.outcome(result)
        return "\n".join(filter(None, [result.value.verdict(question, turn.lang), result.text]))


def names_nothing(packing: Question) -> bool:
    return not naming_terms(without("packing_words", packing.text))


def _length(period: Period) -> int:
    return (period.last - period.first).days + 1


def days_argument(period: Period | None, most: int = 3660) -> dict[str, object]:
    return {"date": str(period.first), "days": min(_length(period), most)} if period else {}


def _days_of(period: Period | None) -> tuple[str, str] | None:
    return (str(period.first), str(period.last)) if period else None


def period_of(focus: Focus) -> Period | None:
    return Period(*map(date.fromisoformat, focus.days)) if focus.days else None
