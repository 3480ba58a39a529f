"""Reads a message into typed requests. It knows the last request's operation, and nothing of the store."""

import re
from dataclasses import replace

from assistant.core.requests import Request
from assistant.understand import commands, templates
from assistant.understand.arithmetic import find_expression
from assistant.understand.bert import Model
from assistant.understand.checkpoints import thresholds
from assistant.understand.dates import date_places
from assistant.understand.encoder import labelled, parser_model
from assistant.understand.filling import request_of
from assistant.understand.labelled import Labelled
from assistant.understand.labels import AMOUNTS, ASKING, COURTESIES, FLAGS, KEPT, OPERATIONS
from assistant.understand.overlap import naming_terms, says, speaks_of_oneself, without

LONGEST_MESSAGE = templates.LONGEST_TEXT
"""Anything longer was pasted, not said, and is kept whole."""
_QUESTION = re.compile(r"(?:[?？]|吗)[ ?？!！。]*$")
_TAKEN_BACK = re.compile(r"(?i)(不对|错了|\b(sorry|i mean|no wait|wait no))\W*$")
_FULL_STOP = re.compile(r"(?:[。！；] ?|(?<=\w{4})[.!;] )(?=\w)")
_ONLY_SAVE = ("fact", "event", "done", "revise", "repay")
_AS_TOLD = ("fact", "event", "todo")


def parse(message: str, after: str = "", taught: str | None = None) -> list[Request]:
    """One request for each separate thing that it wants, and never none.

    `after` is the operation of the turn before. `taught` is "statement" or "question", if the user has said
    which this wording is.
    """
    message = message.strip()
    if not taught and find_expression(message):
        return [request_of(Labelled(message, 0, {"calculate": 1.0}))]
    if not taught and (fixed := commands.fixed(message)):
        return [request_of(fixed)]
    line = " ".join(message.split())
    if len(line) > LONGEST_MESSAGE or ("\n" in message and not _QUESTION.search(line)):
        return [request_of(commands.pasted(message))]
    model = parser_model()
    if not (model and (parts := labelled(model, line, after if after in OPERATIONS else ""))):
        return settled([commands.without_encoder(line)], taught)
    return settled([*parts[:-1], *_cut_again(model, parts[-1])], taught)


def _cut_again(model: Model, part: Labelled) -> list[Labelled]:
    """A question at the end can swallow the sentence before it, whose news would then be lost."""
    stop = _FULL_STOP.search(part.text) if part.operation in ASKING else None
    if not stop:
        return _without_what_came(model, part)
    head = labelled(model, part.text[: stop.end()].rstrip())
    if not head or head[0].chance_of(KEPT) < 0.9:
        return [part]
    tail = labelled(model, part.text[stop.end() :], head[-1].operation)
    return [
        *(replace(each, offset=part.offset + each.offset) for each in head),
        *(replace(each, offset=part.offset + stop.end() + each.offset) for each in tail),
    ]


def _without_what_came(model: Model, part: Labelled) -> list[Labelled]:
    """Items in a row are read as one request, so a last one with words of its own is read again alone."""
    if part.operation != "list_add" or len(items := part.tagged("item")) < 2:
        return [part]
    last = items[-1]
    if items[-2].end == last.start or not part.text[last.end :].strip(" .。"):
        return [part]
    tail = labelled(model, part.text[last.start :])[0]
    if tail.chances["done"] < thresholds()["act"]:
        return [part]
    head = replace(part, text=part.text[: last.start], spans=part.spans[: part.spans.index(last)])
    return [head, replace(tail, offset=part.offset + last.start)]


def settled(parts: list[Labelled], taught: str | None = None) -> list[Request]:
    """The requests that the labels come to, once doubt has been weighed."""
    if taught:
        among = (
            _AS_TOLD if taught == "statement" else ("recall", "agenda", "ask_total", "ask_time", "list_show")
        )
        return [replace(request_of(_joined(parts).narrowed(among)), is_sure=True)]
    if re.search("[:：]", parts[0].text) and all(part.operation in ("todo", "list_add") for part in parts):
        parts = [_joined(parts)]  # What follows a heading is all under it.
    if (
        parts[1:]
        and parts[0].operation == "weather"
        and parts[1].has("packing")
        and not parts[0].tagged("place")
    ):
        parts = [
            parts[0].narrowed(_AS_TOLD),
            *parts[1:],
        ]  # What comes before "what should I pack" is the trip.
    decided = (commands.with_listed_items(_decided(part)) for part in parts)
    return requests_in([each for part in decided for each in _with_its_secrecy(part)])


def requests_in(parts: list[Labelled]) -> list[Request]:
    """Further details of one matter belong in one memory, and small talk beside a request needs no reply."""
    merged: list[Labelled] = []
    is_bare = not (parts[0].spans or parts[0].likeliest(COURTESIES) or commands.fixed(parts[0].text))
    is_an_aside = is_bare and parts[0].operation in ("chat", "done")
    is_an_aside |= bool(parts[0].tagged("when", "from") and _TAKEN_BACK.search(parts[0].text))
    if is_an_aside and parts[1:] and parts[1].operation in KEPT:  # Such as "they rang". It may be news.
        parts = [replace(_joined(parts[:2]), chances=parts[1].chances), *parts[2:]]
    is_a_preamble = parts[0].operation in _AS_TOLD and parts[0].chance_of(KEPT) < thresholds()["sure"]
    if is_a_preamble and parts[1:] and parts[1].operation in ASKING and not parts[0].tagged("when", *AMOUNTS):
        # Such as "at the chemist". The reply offers to save it.
        chances = {**parts[1].chances, "fact": thresholds()["offer"]}
        parts = [replace(_joined(parts[:2]), chances=chances), *parts[2:]]
    if parts[1:] and parts[0].operation == "hide" and not parts[0].tagged("ref"):
        parts = [*parts[1:], parts[0]]  # "Keep this private:" speaks of what follows.
    for part in [each for each in parts if each.operation not in ("chat", "yes", "no")] or parts[:1]:
        if merged and _goes_on(merged[-1], part):
            part = _joined([merged.pop(), part])
        merged.append(part)
    return [request_of(replace(part, text=part.text.rstrip(" ,，") or part.text)) for part in merged]


def _goes_on(first: Labelled, second: Labelled) -> bool:
    """What to take on a trip, say, is kept with the trip, unless a full stop or an "and" sets it apart."""
    if (
        first.operation in ("fact", "event")
        and second.operation in KEPT
        and second.chances[second.operation] < 0.5
    ):
        return True  # A fragment that is nothing much by itself.
    is_a_remark = second.operation == "todo" and second.chances["todo"] < thresholds()["sure"]
    if first.operation in ("fact", "event") and is_a_remark and not second.tagged("when"):
        return True
    is_dated = second.operation in (*_AS_TOLD, "move") and first.tagged("when") and second.tagged("when")
    is_a_slip = is_dated and _is_only(second, "changing")
    if first.operation in _AS_TOLD and (is_a_slip or templates.says("cues.how_it_repeats", second.text)):
        return True
    if first.operation == "event" and second.operation in ("event", "fact") and _is_only(second, "way_back"):
        return True
    if (first.operation, second.operation) == ("event", "todo"):
        is_apart = first.text.endswith((".", "。")) or templates.find("cues.clause_break", second.text[:4])
        return not (is_apart or second.tagged("when"))
    return first.operation == second.operation == "fact"


def _undated(text: str) -> str:
    for start, end in reversed(date_places(text, is_sure=True)):
        text = f"{text[:start]} {text[end:]}"
    return text


def _may_be_a_plan(part: Labelled) -> bool:
    """A date and a subject with no word of asking, such as "fathers day bbq"."""
    if part.chances[part.operation] > 0.75 or templates.says("commands.recall", part.text):
        return False
    return (rest := _undated(part.text)) != part.text and bool(naming_terms(rest))


def _is_only(part: Labelled, cue: str) -> bool:
    """Whether it holds a cue and dates, and no more: "back on Sunday", "hang on, the 25th"."""
    rest = _undated(part.text)
    return says(cue, rest) and not naming_terms(without(cue, rest))


def _decided(part: Labelled) -> Labelled:
    """A lost fact is worse than a stray one, so a fair chance of telling is enough to keep the words."""
    if among := commands.framed(part.text):
        is_no_task = "fact" in among and part.chance_of(["todo", "list_add"]) < thresholds()["act"]
        return part.narrowed(name for name in among if not (is_no_task and name in ("todo", "list_add")))
    if part.operation == "other" and (rest := _undated(part.text)) != part.text and not naming_terms(rest):
        return part.narrowed(["ask_time"])  # A holiday's date is general knowledge that the calendar has.
    is_of_oneself = speaks_of_oneself(part.text) and templates.says("commands.asking", part.text)
    is_a_look_up = part.operation == "other" and (
        is_of_oneself or templates.says("commands.question", part.text)
    )
    is_an_overview = part.operation == "agenda" or (part.operation == "list_show" and not part.spans)
    is_a_guess = part.operation == "weather" and part.chances["weather"] < 0.5 and not _may_be_a_plan(part)
    if is_a_look_up or is_a_guess or (is_an_overview and templates.find("cues.packing", part.text)):
        return part.narrowed(["recall"])
    if part.operation == "list_add" and part.chances["list_add"] < thresholds()["sure"]:
        return _kept_as(part, _AS_TOLD)  # Items alone would lose the rest of the sentence.
    if part.operation == "todo" and part.chances["todo"] < part.chance_of(_ONLY_SAVE):
        return _kept_as(part, _ONLY_SAVE)  # These share the chance that it has happened.
    is_an_errand = part.operation == "fact" and part.tagged("item") and part.tagged("spent")
    if is_an_errand and part.chances["done"] >= thresholds()["keep"]:
        return _kept_as(part, ("done",))  # It is saved as well, for its sum.
    opens_with_a_day = any(not span.start for span in part.tagged("when"))  # A list would lose it.
    is_a_task = opens_with_a_day or templates.says("commands.todo_frame", part.text)
    if part.operation == "list_add" and not part.tagged("list") and is_a_task:
        return part.narrowed(["todo"])
    if part.operation in ASKING and says("tells_a_day", part.text) and not _QUESTION.search(part.text):
        return part.narrowed(_AS_TOLD)
    told = part.chance_of(KEPT)
    is_unsure = part.chances[part.operation] < 0.9
    if is_unsure and part.operation in KEPT and templates.says("commands.asking", part.text):
        return part.narrowed([*ASKING, "other"])
    if _QUESTION.search(part.text):  # A request may be put as a question, but a question is never a fact.
        is_an_order = part.operation not in _ONLY_SAVE and templates.says("cues.polite_order", part.text)
        return part.narrowed([*ASKING, "other"]) if part.operation in KEPT and not is_an_order else part
    if part.operation in KEPT or told < thresholds()["offer" if _may_be_a_plan(part) else "keep"]:
        return part
    if part.operation in ASKING and part.chances[part.operation] > 0.5 and says("asks", part.text):
        return part  # The reply offers to save it.
    kept = replace(part, chances={operation: part.chances.get(operation, 0) for operation in KEPT})
    return _kept_as(kept, _AS_TOLD) if kept.operation == "list_add" else kept


def _kept_as(part: Labelled, operations: tuple[str, ...]) -> Labelled:
    """It stays as likely as it was to tell something."""
    shares, whole = part.narrowed(operations).chances, part.chance_of(KEPT)
    return replace(part, chances={name: share * whole for name, share in shares.items()})


def _with_its_secrecy(part: Labelled) -> list[Labelled]:
    """News that comes with "keep this private" is saved and then marked, however the encoder cut it."""
    cue = templates.find("cues.keep_private", part.text)
    names_a_memory = part.operation == "unhide" or (part.operation == "hide" and part.tagged("ref"))
    if not cue or names_a_memory or not naming_terms(without("keep_private", part.text)):
        return [part]
    return [
        part if part.operation in KEPT else part.narrowed(_AS_TOLD),
        Labelled(cue.text, part.offset, {"hide": 1.0}),
    ]


def _joined(parts: list[Labelled]) -> Labelled:
    first, *rest = parts
    for part in rest:
        shift = part.offset - first.offset
        first = replace(
            first,
            text=first.text.ljust(shift) + part.text,
            flags={name: max(first.flags.get(name, 0), part.flags.get(name, 0)) for name in FLAGS},
            spans=(*first.spans, *(span.shifted(shift) for span in part.spans)),
            people=(*first.people, *(span.shifted(shift) for span in part.people)),
        )
    return first
