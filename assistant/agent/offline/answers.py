"""The offline planner's answers: from memories, the agenda or the forecast, or several joined."""

from dataclasses import replace
from datetime import timedelta

from assistant.agent.offline import recall
from assistant.agent.offline.forecasts import Forecasts, days_argument, names_nothing, period_of
from assistant.agent.turn import Turn
from assistant.core.dates import Period
from assistant.core.errors import InputError
from assistant.core.memory import Filters
from assistant.core.requests import Question, Telling
from assistant.core.steps import Option, Pending, Plan
from assistant.operations import notes
from assistant.operations.agenda.tools import list_agenda
from assistant.operations.daily.tools import brief, review
from assistant.operations.lists import editing
from assistant.operations.lists.tools import edit_list
from assistant.operations.memories.tools import add_memory
from assistant.operations.recall.tools import read
from assistant.operations.recall.trips import own_trips
from assistant.operations.utilities.arithmetic import calculate
from assistant.operations.weather import forecasts
from assistant.search.question import subject_of
from assistant.search.recall import Recall
from assistant.store import keywords
from assistant.store.agenda import open_todos
from assistant.store.conversations import Focus
from assistant.understand import templates
from assistant.understand.arithmetic import find_expression
from assistant.understand.commands import fixed
from assistant.understand.dates import read_period
from assistant.understand.overlap import naming_terms, says


def answer(turn: Turn, request: Question) -> Plan:
    # Read alone, the day has no tense: "what have I got Saturday" is not last Saturday.
    reading = read_period(request.when, turn.now) or read_period(request.question, turn.now)
    period = reading.period if reading else None
    if expression := find_expression(request.question) or find_expression(
        request.question, request.operation == "calculate"
    ):
        return turn.run(calculate.call(turn.say("planner.arithmetic"), expression=expression))
    is_ahead = period and period.last > turn.now.date()
    match request.operation:
        case "agenda" if not request.person and request.confidence < 0.9 and not is_ahead:
            return _unless_of_a_subject(turn, request, _agenda(turn, period))
        # Days that are over are in the memories and the diary too.
        case "agenda" if not request.person and not (period and period.last < turn.now.date()):
            return _agenda(turn, period if says("about_the_past", request.text) else _rest_of(period, turn))
        case "weather":
            return Forecasts(turn).weather(request, period)
        case "brief":
            return _unless_of_a_subject(turn, request, turn.quote(brief.call(turn.say("daily.thought"))))
        case "review":
            days = request.when if read_period(request.when, turn.now) else None
            plan = turn.quote(review.call(turn.say("daily.thought"), since=days, until=days))
            return plan if days else _unless_of_a_subject(turn, request, plan)
    return a_note(turn, request) or _a_list(turn, request) or _from_memories(turn, request, period)


def if_remembered(turn: Turn, request: Question, or_closest: bool = False) -> Plan:
    """The memories that surely answer the question, or ""."""
    cited, focus = list(turn.cited), turn.focus
    found, lines = yield from recall.answer(turn, request.question, follows_up=request.follows_up)
    if found.verdict == "answer" or (or_closest and found.offered):
        return "\n".join(lines)
    turn.cited, turn.focus = cited, focus
    return ""


def if_searched(turn: Turn, request: Telling) -> Plan:
    """What a few bare words find, with an offer to save them. "" if they find no fact or plan."""
    if not request.may_be_keywords or turn.requests[1:] or _names_something_open(turn, request.text):
        return ""
    if request.is_sure and not _is_told_already(turn, request.text):
        return ""
    asked = Question(operation="recall", text=request.text, question=request.text)
    found = yield from if_remembered(turn, asked)
    return found and "\n".join([found, _offer_to_save(turn, request.text)])


def _is_told_already(turn: Turn, words: str) -> bool:
    """Words that no one memory holds may be news, which a search must not swallow."""
    sought = ({term} for term in subject_of(words))
    return bool(keywords.holding_each(turn.profile.database, sought, Filters(), 1))


def _names_something_open(turn: Turn, words: str) -> bool:
    """Then they may tick it off."""
    open_ones = [*(item.memory for item in editing.open_items(turn.profile)), *open_todos(turn.profile.store)]
    named = naming_terms(words)
    return any(named & naming_terms(each.text) for each in open_ones)


def _offer_to_save(turn: Turn, text: str) -> str:
    call = replace(add_memory.call("", fact=text), approved=True)
    turn.focus.pending = Pending(turn.say("agent.may_save", subject=text), [Option([call])])
    return turn.say("planner.or_save")


def at_home(turn: Turn, place: str) -> Plan:
    """Answers the last weather question, now that the user has named their city."""
    focus = turn.previous.focus
    try:
        forecasts.keep_home_city(turn.context, place)
    except InputError as error:
        return error.phrase.say(turn.lang)
    return (
        yield from Forecasts(turn).forecast(place, period_of(focus), focus.query or "", "planner.confirmed")
    )


def _agenda(turn: Turn, period: Period | None) -> Plan:
    turn.focus = Focus("agenda")
    return turn.quote(list_agenda.call(turn.say("intents.agenda"), **days_argument(period)))


def _rest_of(period: Period | None, turn: Turn) -> Period | None:
    """What is on "this week" starts today and, on its last day, runs through the next."""
    today = turn.now.date()
    if not (period and period.first < today):
        return period
    is_a_weeks_end = period.last == today and (today - period.first).days == 6
    return Period(today, period.last + timedelta(weeks=is_a_weeks_end))


def _unless_of_a_subject(turn: Turn, request: Question, overview: Plan) -> Plan:
    """ "Any exams coming up?" has a subject of its own, which a memory answers better than an overview."""
    reply = "" if fixed(request.text) else (yield from if_remembered(turn, request))
    return reply or (yield from overview)


def a_note(turn: Turn, request: Question) -> Plan | None:
    """A note that is asked for by its name is shown whole."""
    for phrasing in ("called", "shown"):
        for slots in templates.matches(f"notes.{phrasing}", request.text):
            if len(found := notes.named(turn.profile, slots["name"], loosely=phrasing == "called")) == 1:
                return _whole(turn, found[0])
    return None


def _whole(turn: Turn, memory_id: int) -> Plan:
    text = yield from turn.quote(read.call(turn.say("notes.showing"), ref=f"#{memory_id}"))
    return f"{text}\n{turn.say('search.say_more')}" if turn.focus.more else text


def _a_list(turn: Turn, request: Question) -> Plan | None:
    """Only the store knows that "caravan jobs" names a list."""
    asked = naming_terms(request.question)
    for name, count in editing.overview(turn.profile).items() if request.scope != "packing" else ():
        own = naming_terms(name)
        if count and own and len(own & asked) >= 0.7 * max(len(own), len(asked)):
            turn.focus.list_name = name
            return turn.quote(edit_list.call(turn.say("lists.asking"), name=name))
    return None


def _from_memories(turn: Turn, request: Question, period: Period | None) -> Plan:
    """A question about a trip is joined with its forecast."""
    weather, is_packing, cited = Forecasts(turn), request.scope == "packing", list(turn.cited)
    found, lines = yield from weather.recall(request)
    chosen = found
    if says("next_trip", request.text) and (own := own_trips(turn.profile.store, turn.wording.zone)):
        chosen = Recall("answer", [own[0].memory], found.ranked)
    trip = weather.trip(request, chosen, period)
    if trip and is_packing:
        turn.cited = cited
        return (yield from weather.packing(request, trip, chosen, period))
    if is_packing and names_nothing(request):
        kept = [m for m in dict.fromkeys([*found.offered, *found.ranked]) if says("packing_words", m.text)]
        chosen = replace(found, verdict="answer", offered=kept) if kept else recall.NOTHING
    if chosen is not found:
        turn.cited = cited
        lines = recall.quoted(turn, chosen)
    if trip and trip.is_in_reach(turn.now.date()) and not trip.is_a_ticket:
        lines.append((yield from weather.forecast(trip.place, trip.days, "", "planner.trip_is_near", trip)))
    elif is_packing and (place := weather.place_to_dress_for(request, period)) is not None:
        forecast = yield from weather.forecast(place, period, request.text, "planner.depends_on_weather")
        lines = [*(lines if chosen.offered else []), forecast]
    elif request.may_tell and (chosen.verdict != "answer" or request.confidence < 0.8):
        lines.append(_offer_to_save(turn, request.text))
    return "\n".join(lines)
