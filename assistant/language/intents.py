"""Reads what a message wants when there is no model. The wording it knows is in `data/intents/`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import pairwise

from assistant.catalogue import Phrase
from assistant.language import cues
from assistant.text import shortened

# Anything longer was pasted, not said. Cues never see more than this, which also bounds their cost.
LONGEST_UTTERANCE = 400
_LONGEST_CUE = 40


class Intent(StrEnum):
    statement = "statement"
    todo = "todo"
    done = "done"
    cancel = "cancel"
    correction = "correction"
    question = "question"
    agenda = "agenda"
    weather = "weather"
    forget = "forget"
    undo = "undo"
    task = "task"
    help = "help"
    greeting = "greeting"
    thanks = "thanks"
    farewell = "farewell"
    yes = "yes"
    no = "no"
    chatter = "chatter"
    unclear = "unclear"


TELLING = frozenset({Intent.statement, Intent.todo, Intent.done, Intent.cancel, Intent.correction})
ASKING = frozenset({Intent.question, Intent.agenda, Intent.weather})
_SMALL_TALK = frozenset({Intent.greeting, Intent.thanks, Intent.chatter})
_SUBSTANTIAL = TELLING | ASKING | {Intent.forget, Intent.help}


@dataclass(frozen=True)
class Request:
    intent: Intent
    text: str  # the user's own words, without framing such as "remember that"
    reason: Phrase  # the cue that decided the intent
    changes: bool = False  # it says that something has changed
    follows_up: bool = False  # it leans on what was said before
    about_packing: bool = False  # it asks what to bring or wear, or about the weather for a trip
    ids: tuple[int, ...] = ()  # the memories that it names
    said: str = ""  # this piece of the message as it was typed, framing included


def understand(message: str, now: datetime) -> list[Request]:
    """What the message wants: one request, or several if it holds separate things. Never none."""
    message = message.strip()
    if _is_pasted(message):
        return [replace(_read_note(message), said=message)]
    return [replace(_read(piece), said=piece) for piece in _pieces(" ".join(message.split()), now)]


def premise(request: Request) -> Request | None:
    """What a question tells before it asks, as in "I'm off to Rome, what should I pack?"."""
    told = None
    for end, _ in cues.spans("break", request.text):
        opening = _read(request.text[:end])
        if opening.intent not in (Intent.statement, Intent.todo) or cues.sign("lead_in", opening.text):
            break
        if request.text[end:].strip(" .!?。！？") and cues.sign("fact", opening.text):
            told = replace(opening, intent=Intent.statement)
    return told


def _is_pasted(message: str) -> bool:
    if len(message) > LONGEST_UTTERANCE:
        return True
    lines = message.splitlines()
    return len(lines) > 1 and any(_read(line).intent not in ASKING | _SMALL_TALK for line in lines)


def _read_note(note: str) -> Request:
    """A pasted text is kept whole, whatever it asks inside; only its opening can say what it is for."""
    opening = re.sub(r"\s", " ", note[:LONGEST_UTTERANCE]).rstrip()
    request = _read(opening, firmly=True)
    if request.intent is Intent.task:
        return Request(Intent.task, note, request.reason)
    framing = opening.removesuffix(request.text)
    if request.intent in (Intent.statement, Intent.todo) and framing not in ("", opening):
        return Request(request.intent, note[len(framing) :], request.reason)
    return Request(Intent.statement, note, Phrase("intents.note"))


def _pieces(line: str, now: datetime) -> Iterator[str]:
    start = 0
    breaks = [*cues.spans("break", line), (len(line), len(line))]
    for (end, resume), (clause_end, _) in pairwise(breaks):
        at_full_stop = bool(cues.sign("full_stop", line[end - 1 : resume]))
        if _are_separate(line[start:end], line[resume:clause_end], at_full_stop, now):
            yield line[start:end]
            start = resume
    yield line[start:]


def _are_separate(before: str, clause: str, at_full_stop: bool, now: datetime) -> bool:
    """Whether a clause starts a new request, or belongs with the words before it."""
    first, second = _read(before), _read(clause, firmly=not at_full_stop)
    kinds = {first.intent, second.intent}
    if not kinds <= _SUBSTANTIAL or (not at_full_stop and cues.sign("lead_in", first.text)):
        return False
    leans = bool(cues.sign("leaning", clause))
    if kinds <= ASKING:
        return at_full_stop and len(kinds) > 1 and not second.about_packing
    if kinds <= TELLING:
        if leans or second.changes or second.intent is Intent.correction:
            return False
        if _is_dated(before, now):
            return _is_dated(clause, now) and not cues.sign("shared_period", f"{before}, {clause}")
        is_detail = second.intent in (first.intent, Intent.statement)
        return not is_detail and (at_full_stop or first.intent is not Intent.statement)
    if second.intent in ASKING:
        is_context = leans or _read(f"{before}, {clause}").about_packing or not cues.sign("fact", first.text)
        return at_full_stop or not is_context
    if second.intent is Intent.statement:
        return not leans and bool(cues.sign("fact", second.text)) and (at_full_stop or second.changes)
    return second.intent is not Intent.correction


def _is_dated(clause: str, now: datetime) -> bool:
    """Whether the clause names both a day and something that happens on it."""
    from assistant.dates import read_dates

    return bool(cues.sign("day", clause) and not cues.sign("lead_in", clause) and read_dates(clause, now))


def _read(text: str, *, firmly: bool = False) -> Request:
    """One request. `firmly` leaves out the cues that hold only for a whole sentence."""
    while not (reply := _first("replies", text)) and (bare := cues.sign("filler", text)) and bare.rest:
        text = bare.rest
    named = " ".join(text[start:end] for start, end in cues.spans("id", text))
    found = reply or _first("rules", text, firmly) or Request(Intent.statement, text, Phrase("intents.tells"))
    if found.intent is Intent.question:
        found = _first("topics", found.text) or found
    if found.intent in (Intent.statement, Intent.todo):
        named = ""  # "my locker is #12"
    asks = found.intent in ASKING
    return Request(
        found.intent,
        found.text,
        found.reason,
        changes=found.intent in TELLING and bool(cues.sign("change", found.text)),
        follows_up=found.intent is Intent.correction or (asks and bool(cues.sign("follow_up", found.text))),
        about_packing=asks and bool(cues.sign("packing", found.text)),
        ids=tuple(dict.fromkeys(map(int, re.findall(r"\d+", named)))),
    )


def _first(section: str, text: str, firmly: bool = False) -> Request | None:
    for entry in cues.entries(section):
        if not (firmly and entry.get("tentative")) and (cue := cues.find(entry, text)):
            key = entry.get("reason", entry["intent"])
            reason = Phrase(f"intents.{key}", cue=shortened(cue.words, _LONGEST_CUE))
            return Request(Intent(entry["intent"]), cue.rest or text, reason)
    return None
