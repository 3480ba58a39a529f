"""Reads what a message wants when there is no model.

Fixed wording is in `data/language/intents.toml`. What that does not settle, the classifier does.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise

from assistant.core.catalogue import Phrase
from assistant.core.text import has_han, shortened
from assistant.understand import classifier, templates
from assistant.understand.features import Token, asks_plainly, tokens
from assistant.understand.notation import plain

# Anything longer was pasted, not said. Only this much of it is read, which also bounds the cost.
LONGEST_UTTERANCE = templates.LONGEST_TEXT
_LONGEST_CUE = 40
_MOST_CLAUSES = 12  # More make a story, which is kept whole.
_LONGEST_SMALL_TALK = 12  # In words, or characters of Chinese.
_ASKING_WORDS = frozenset({"wh", "few", "asks", "soft_question"})
_CLOSING_ASKS = frozenset({"吗", "对吧", "是吧", "了没", "了没有", "对不对", "是不是"})  # As good as a mark.
_OPENING_ASKS = frozenset({"is", "are", "isnt", "arent"})
_NO_SUBJECT = frozenset({"feels", "at", "very", "already", "negative", "habit", "states", "a", "ed"})
_QUESTION_MARK = re.compile(r"\?(?![!-~]*\w)")
_QUOTED = re.compile(r'"[^"]*"|《[^》]*》')
# Where a clause may end. The words that it matches are dropped if the message is cut there.
_BREAK = re.compile(
    r"""((?<=[。!?])(?![。!?"')]|[\w%-]+=)\ ?
    |(?<=\.)(?<!\b[dm]r\.)(?<!\bmrs\.)(?<!\b[ms][st]\.)(?<!\.\w\.)\x20
    |[,;](?!\d{3}\b)\ ?|\ (?=and\ )|(?<=[^ -~])\ (?=[^ -~]))
    ((oh,?\ )?(and|but|also|btw|by\ the\ way),?\ |(对了|另外|还有(?=,)|顺便问?一?下?|然后),?)*""",
    re.VERBOSE | re.ASCII,
)
_FULL_STOP = re.compile("[.。!?;]|also|btw|by the way|对了|另外|顺便")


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
_COURTESIES = frozenset({Intent.greeting, Intent.thanks, Intent.farewell})  # Set phrases, seldom mistaken.
_UNDOING = frozenset({"called_off", "negative", "off", "erase", "operates"})
_SUBSTANTIAL = TELLING | ASKING | {Intent.forget, Intent.help}
# The least dramatic reading of each side wins a close call: a stray search or plain memory does no harm.
# What is done but was never a to-do is saved like any statement.
_PREFERENCE = {Intent.statement: 1.5, Intent.done: 2.0, Intent.question: 1.5}

Lessons = Callable[[str], Intent | None]
"""What the user has said that a message of this wording is for."""


@dataclass(frozen=True)
class Request:
    intent: Intent
    text: str  # the user's own words, without framing such as "remember that"
    reason: Phrase  # what decided the intent
    changes: bool = False  # it says that something has changed
    follows_up: bool = False  # it leans on what was said before
    about_packing: bool = False  # it asks what to bring or wear, or about the weather for a trip
    ids: tuple[int, ...] = ()  # the memories that it names
    said: str = ""  # this piece of the message as it was typed, framing included
    otherwise: Intent | None = None  # it may well tell nothing, and would then be this
    is_taught: bool = False  # the user has said what this wording is for


def understand(message: str, now: datetime, lessons: Lessons | None = None) -> list[Request]:
    """What the message wants: one request, or several if it holds separate things. Never none."""
    message = message.strip()
    if lessons and len(message) <= LONGEST_UTTERANCE and (intent := lessons(message)):
        return [taken_as(intent, message)]
    if _is_pasted(message):
        return [replace(_read_note(message), said=message)]
    return [_read(piece) for piece in _pieces(" ".join(message.split()), now)]


def meant_as(message: str) -> Intent | None:
    """What the last message was meant as, if this one says so: "that was a question", "no, save that"."""
    sides = {"was_a_question": Intent.question, "was_to_keep": Intent.statement}
    texts = (message, without_fillers(message)) if len(message) <= LONGEST_UTTERANCE else ()
    return next((side for name, side in sides.items() for text in texts if _is(name, text)), None)


def wording(message: str) -> str:
    """What two messages share if they differ only in figures, case, fillers, spacing or full stops."""
    bare = plain(without_fillers(" ".join(message.split())))
    return re.sub(r"[^\w?]", "", re.sub(r"\d[\d.,:]*", "0", bare))


def can_teach(message: str) -> bool:
    is_worded = len(message) <= LONGEST_UTTERANCE and any(map(str.isalpha, wording(message)))
    return is_worded and _reply(without_fillers(message)) is None


def taken_as(side: Intent, message: str) -> Request:
    """The message as its user says it was meant: as a `statement` or as a `question`."""
    text = without_fillers(message)
    said = tokens(text[:LONGEST_UTTERANCE])
    chances = _chances(said)
    if all(token.kind != "sky" for token in said):
        chances[Intent.weather] = 0
    intent = _likeliest(chances, ASKING if side in ASKING else {Intent.statement, Intent.todo})
    return replace(
        _request(intent, _unframed(intent, text), Phrase("intents.taught"), message), is_taught=True
    )


def premise(request: Request) -> Request | None:
    """What a question tells before it asks, as in "I'm off to Rome, what should I pack?"."""
    told = None
    for end, _ in _breaks(request.text):
        opening = _read(request.text[:end])
        if opening.intent not in (Intent.statement, Intent.todo) or _is("lead_in", opening.text):
            break
        if request.text[end:].strip(" .!?。！？") and _has("fact", opening.text):
            told = replace(opening, intent=Intent.statement)
    return told


def without_fillers(text: str) -> str:
    while not _reply(text) and (bare := _cut("filler", text)):
        text = bare[0]
    return text


def _is_pasted(message: str) -> bool:
    if len(message) > LONGEST_UTTERANCE:
        return True
    lines = message.splitlines()
    return len(lines) > 1 and any(_read(line).intent not in ASKING | _SMALL_TALK for line in lines)


def _read_note(note: str) -> Request:
    """A pasted text is kept whole, whatever it asks inside; only its opening can say what it is for."""
    opening = re.sub(r"\s", " ", note[:LONGEST_UTTERANCE]).rstrip()
    request = _read(opening)
    framing = opening.removesuffix(request.text)
    if request.intent in (Intent.statement, Intent.todo) and framing not in ("", opening):
        return Request(request.intent, note[len(framing) :], request.reason)
    heading = _read(re.split("[\n:：]", note[:LONGEST_UTTERANCE])[0])
    if heading.intent is Intent.task and any(
        token.kind in ("creates", "shows") for token in tokens(heading.text)[:2]
    ):
        return Request(Intent.task, note, heading.reason)
    return Request(Intent.statement, note, Phrase("intents.note"))


def _breaks(line: str) -> list[tuple[int, int]]:
    breaks = [match.span() for match in _BREAK.finditer(plain(line)) if 0 < match.start() < len(line)]
    for question in templates.find_all("intents.run_on_question", line):
        before = question.start - 1
        if before > 0 and line[before] == " " and not any(a <= before < b for a, b in breaks):
            breaks.append((before, question.start))
    return sorted(breaks) if len(breaks) < _MOST_CLAUSES else []


def _pieces(line: str, now: datetime) -> Iterator[str]:
    start = 0
    for (end, resume), (clause_end, _) in pairwise([*_breaks(line), (len(line), len(line))]):
        at_full_stop = bool(_FULL_STOP.search(plain(line[end - 1 : resume])))
        if _are_separate(line[start:end], line[resume:clause_end], at_full_stop, now):
            yield line[start:end]
            start = resume
    yield line[start:]


def _are_separate(before: str, clause: str, at_full_stop: bool, now: datetime) -> bool:
    """Whether a clause starts a new request, or belongs with the words before it."""
    first, second = _read(before), _read(clause)
    kinds = {first.intent, second.intent}
    if len(tokens(clause)) < 2 and second.intent in TELLING:
        return False
    if not kinds <= _SUBSTANTIAL or (not at_full_stop and _is("lead_in", first.text)):
        return False
    # Out of its sentence, a clause such as "blue bag" could be anything. Only plain signs count.
    if first.otherwise or not all(_is_plain(each) for each in (first, second)):
        return False
    leans = _is("leaning", clause)
    if kinds <= ASKING:
        return at_full_stop and len(kinds) > 1 and not second.about_packing
    if kinds <= TELLING:
        if leans or second.changes or second.intent is Intent.correction or _has("cannot_come", before):
            return False
        if _is_a_plan(before, now):
            return _is_a_plan(clause, now) and not _is("shared_start", f"{before}, {clause}")
        is_own_todo = (
            second.intent is Intent.todo and first.intent is not Intent.todo and second.text != clause
        )
        return is_own_todo and (at_full_stop or first.intent is not Intent.statement)
    if second.intent in ASKING:
        is_context = leans or _has("packing", f"{before}, {clause}") or not _has("fact", first.text)
        return at_full_stop or not is_context
    if second.intent is Intent.statement or (second.intent is Intent.todo and not _is("todo", clause)):
        return not leans and _has("fact", second.text) and (at_full_stop or second.changes)
    return second.intent is not Intent.correction


def _is_plain(request: Request) -> bool:
    return request.intent not in ASKING | {Intent.help} or asks(request.said) or request.text != request.said


def asks(text: str) -> bool:
    """Whether it has the words, the word order or the mark of a question."""
    said = tokens(text)
    kinds = [token.kind for token in said]
    is_inverted = not has_han(text) and kinds[:1] in (["be"], ["do"], ["modal"], ["have"], ["must"])
    if is_inverted and kinds[1:2] in (["i"], ["it"], ["third"], ["my"], ["the"], ["you"]):
        return True
    return not _ASKING_WORDS.isdisjoint(kinds) or _has_mark(text) or _is_worded_as_a_question(said)


def _is_worded_as_a_question(said: list[Token]) -> bool:
    """Whether it opens or closes as only a question does: "is Alfie in", 有事没."""
    if len(said) < 2:
        return False
    # A clipped statement can open so too, but with no subject after: "is allergic to wasps", "is blue".
    opens = said[0].text in _OPENING_ASKS and len(said) > 2 and said[1].kind not in _NO_SUBJECT
    return opens or said[-1].text in _CLOSING_ASKS or said[-1] in (Token("没", "asks"), Token("没有", "asks"))


def _has_mark(text: str) -> bool:
    return bool(_QUESTION_MARK.search(_QUOTED.sub("", plain(text))))


def _is_a_plan(clause: str, now: datetime) -> bool:
    """Whether the clause names both a day to come and something that happens on it."""
    from assistant.understand.dates import read_dates

    if not _has("day", clause) or _is("lead_in", clause):
        return False
    schedules = [reading.schedule for reading in read_dates(clause, now)]
    is_past = any(token.kind in ("past", "past_day", "aspect", "finished") for token in tokens(clause))
    return not is_past and any(each.repeats or each.when[:10] >= str(now.date()) for each in schedules)


@lru_cache(maxsize=64)
def _read(said: str) -> Request:
    text = without_fillers(said)
    if intent := _reply(text):
        return _request(intent, text, Phrase(f"intents.{intent}"), said)
    for intent in (Intent.correction, Intent.todo, Intent.statement):
        if framed := _cut(intent, text):
            return _request(intent, framed[0], Phrase(f"intents.says_{intent}", cue=framed[1]), said)
    intent, otherwise = _classified(text)
    request = _request(intent, _unframed(intent, text), Phrase(f"intents.{intent}"), said)
    return replace(request, otherwise=otherwise)


def _reply(text: str) -> Intent | None:
    if _is("was_a_question", text) or _is("was_to_keep", text):  # These speak of the last message.
        return Intent.chatter
    return next((intent for intent in (Intent.yes, Intent.no, Intent.undo) if _is(intent, text)), None)


def _classified(text: str) -> tuple[Intent, Intent | None]:
    """The likeliest intent and, if that tells something but not surely, the likeliest that does not."""
    said, bars = tokens(text), classifier.fit()["thresholds"]
    if not said:
        return Intent.chatter, None
    chances = _closing_question(text) or _chances(said)
    others = set(chances) - TELLING
    if not _is("forget_frame", text):
        others.remove(Intent.forget)
    if all(token.kind != "sky" for token in said):
        others.remove(Intent.weather)
        chances[Intent.question] += chances[Intent.weather]
    if asks_plainly(said):  # What looks like work for another assistant may be answered by a memory.
        others.remove(Intent.task)
        chances[Intent.question] += chances[Intent.task]
    if len(said) > _LONGEST_SMALL_TALK or any(token.kind == "link" for token in said):
        others -= _SMALL_TALK | {Intent.farewell}
    other, told = _likeliest(chances, others), sum(chances.get(intent, 0) for intent in TELLING)
    if _has_mark(text) or _is_worded_as_a_question(said):
        return other, None
    if len(said) == 1 and said[0].kind in ("word", "s") and other not in ASKING and chances[other] < 0.5:
        return Intent.unclear, None
    if told >= bars["sure" if other in _COURTESIES else bar_for(text)]:
        # "Haircut tomorrow" must not call off a haircut.
        may_cancel = chances.get(Intent.cancel, 0) > 0.5 or any(token.kind in _UNDOING for token in said)
        tellings = TELLING if may_cancel else TELLING - {Intent.cancel}
        return _likeliest(chances, tellings), other if told < bars["sure"] or asks_plainly(said) else None
    may_tell = other is Intent.question and told >= bars["offer"] and not asks(text)
    return Intent.unclear if may_tell else other, None


def bar_for(text: str) -> str:
    """The name of the threshold that the chance of telling must reach for the text to be kept."""
    return "keep_if_it_asks" if asks_plainly(tokens(text)) else "keep_if_it_may_ask" if asks(text) else "keep"


def _closing_question(text: str) -> dict[Intent, float] | None:
    """The chances of the last clause alone, if it is plainly a question: the rest only leads up to it."""
    breaks = _breaks(text)
    clause = text[breaks[-1][1] :] if breaks else ""
    if not asks(clause):
        return None
    chances = _chances(tokens(clause))
    return chances if sum(chances[intent] for intent in ASKING) > 0.5 else None


def _chances(said: list[Token]) -> dict[Intent, float]:
    return {Intent(label): chance for label, chance in classifier.chances(said).items()}


def _likeliest(chances: dict[Intent, float], among: set[Intent] | frozenset[Intent]) -> Intent:
    return max(sorted(among), key=lambda intent: chances.get(intent, 0) * _PREFERENCE.get(intent, 1))


def _request(intent: Intent, text: str, reason: Phrase, said: str) -> Request:
    asks = intent in ASKING
    # "My locker is #12" names no memory.
    named = [] if intent in (Intent.statement, Intent.todo) else templates.find_all("intents.ids", said)
    return Request(
        intent,
        text,
        reason,
        changes=intent in TELLING and _has("change", text),
        follows_up=intent is Intent.correction or (asks and _is("follow_up", text)),
        about_packing=asks and _has("packing", text),
        ids=tuple(dict.fromkeys(int(number) for each in named for number in re.findall(r"\d+", each.text))),
        said=said,
    )


def _unframed(intent: Intent, text: str) -> str:
    kind = Intent.question if intent in ASKING else intent
    has_frame = kind in (Intent.question, Intent.statement, Intent.todo, Intent.forget)
    return framed[0] if has_frame and (framed := _cut(f"{kind}_frame", text)) else text


def _cut(frame: str, text: str) -> tuple[str, str] | None:
    """The words in the frame's slots, and the longest stretch of the frame itself."""
    found = templates.fit(f"intents.{frame}", text)
    if not (found and found.spans):
        return None
    spans = sorted(found.spans.values())
    kept = ("" if has_han(text) else " ").join(text[start:end] for start, end in spans)
    ending = text[found.end :] if spans[-1][1] == found.end else ""
    if frame in TELLING:  # "Can you remember that…?" tells all the same.
        ending = ending.strip("?？")
    edges = [0, *(edge for span in spans for edge in span), found.end]
    cue = max((text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)), key=len)
    return kept + ending, shortened(cue.strip(" ,，:：、") or text, _LONGEST_CUE)


def _is(name: str, text: str) -> bool:
    return templates.fit(f"intents.{name}", text) is not None


def _has(sign: str, text: str) -> bool:
    return templates.find(f"intents.{sign}", text) is not None
