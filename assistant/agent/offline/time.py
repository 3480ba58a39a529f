"""Questions that need a date worked out."""

from dataclasses import replace

from assistant.agent.offline import answers
from assistant.agent.turn import Turn
from assistant.core.requests import AskTime
from assistant.core.steps import Plan
from assistant.core.text import has_han
from assistant.operations.time.calendar import holiday_named
from assistant.operations.time.tools import work_out_date
from assistant.search.question import subject_of
from assistant.store.conversations import Focus
from assistant.understand import templates
from assistant.understand.dates import read_period
from assistant.understand.reader.amounts import PRONOUNS

_OF_A_THING = ("next", "last", "began", "length", "age")


def work_out(turn: Turn, request: AskTime) -> Plan:
    """If no date answers it, a memory may."""
    is_of_a_trip = request.ask == "next" and templates.find("cues.next_trip", request.text)
    if is_of_a_trip and not any(templates.find(f"time.{cue}", request.text) for cue in ("how_far", "public")):
        return (yield from answers.answer(turn, request))  # It knows a trip that is not called one.
    ask, what, when = _asked(turn, request)
    if templates.find("time.lunar", request.text) and ask == "next":
        what = f"{what} {turn.say('time.lunar_word')}"
    result = yield from work_out_date.step(
        turn.say("time.working_out"),
        ask=ask,
        what=what[:400] or None,
        date=when[:400] or None,
        unit=request.unit,
    )
    found = result.value
    # "Sports day" sounds like a holiday, but names none.
    is_no_holiday = ask == "holidays" and not (when or templates.find("time.day_off", request.text))
    is_open = is_no_holiday or (ask in _OF_A_THING and not (found and found.is_sure))
    if is_open and (reply := (yield from answers.if_remembered(turn, request, or_closest=not found))):
        return reply
    days = (str(found.days.first), str(found.days.last)) if found and found.days else None
    turn.focus = Focus("time", what or None, days=days, people=turn.previous.focus.people)
    return turn.quoting(replace(result, failed=False))


def _asked(turn: Turn, request: AskTime) -> tuple[str, str, str]:
    """The tool's `ask`, `what` and `date`."""
    what, when, text = _subject(turn, request), request.when, request.question
    from_today = "last" if templates.find("time.looks_back", text) else "next"
    match request.ask:
        case "between":
            ends = [words for words in (when, request.until or what) if subject_of(_unframed(words))]
            return ("between", ends[1], ends[0]) if ends[1:] else (from_today, "".join(ends), "")
        case "age" if templates.find("time.at_birthday", when or text):
            return "age", what, "birthday"
        case "next" if not request.ref.words and templates.find("time.public", text):
            return "holidays", "", when
        case "next" if not when and templates.says("time.booking_word", what):
            return "next", "appointment", ""
        case "next" if what and when and not templates.find("time.is_it_on", text):
            return "next", f"{what} {when}", ""
        case "day" if what and (birthday := templates.find("time.birthday", text)):
            return "next", f"{what.replace(birthday.text, '')} {birthday.text} {when}", ""
        case "day" if (what and not when) or (when and from_today == "last"):
            return from_today, when or what, ""
        case "free":
            return "free", what, when or "the next 7 days"
        case "holidays" if when and not templates.find("time.day_off", text):
            return "day", "", when  # Easter Sunday is not the break around it.
        case "holidays":
            named = not when and holiday_named(turn.context, _unframed(text))
            return "holidays", "", str(named or when or (what if read_period(what, turn.now) else ""))
    return request.ask, what, when


def _subject(turn: Turn, request: AskTime) -> str:
    """What it asks about or, for "it" and "she", what was last spoken of."""
    ask, words, text, previous = request.ask, request.ref.words, request.question, turn.previous
    if words.lower() in PRONOUNS:
        if previous.focus.people:
            return previous.focus.people[0]
        words = ""
    is_on_a_day = request.when and not templates.find("time.at_birthday", request.when)
    if ask not in (*_OF_A_THING, "day") or is_on_a_day:
        return words
    # The subject may lie on both sides of the asking: "when was the car last serviced", 公公还有几天生日.
    rest = _unframed("".join(text.partition(words)[:2]) if words and ask != "last" else text)
    if words and not (subject_of(rest) and (ask == "last" or (ask == "next" and has_han(text)))):
        return words
    if subject_of(rest) and (ask != "day" or templates.find("time.birthday", rest)):
        return rest
    cues = ["time.that_day"] if ask == "day" else ["cues.pronoun", *["time.how_far"] * (ask != "age")]
    if any(templates.find(cue, text) for cue in cues) or (request.follows_up and ask != "day"):
        spoken_of = turn.profile.store.many(turn.in_hand[:1])
        return spoken_of[0].text if spoken_of else previous.focus.query or ""
    return "me" if ask == "age" else ""


def _unframed(question: str) -> str:
    return " ".join(" ".join(templates.split("time.asking", question)).split())
