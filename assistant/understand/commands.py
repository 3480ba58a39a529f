"""Fixed wording, from `data/language/commands.toml`: commands, frames, and what works with no download."""

import re
from dataclasses import replace

from assistant.core.text import has_han
from assistant.understand import templates
from assistant.understand.labelled import Labelled, Span
from assistant.understand.notation import plain
from assistant.understand.reader.items import addition_in, items_in

_FIXED = (
    *("yes", "no", "undo", "was_a_question", "was_to_keep", "more", "clock", "brief", "changes"),
    *("report", "conversations", "done", "done_by_id", "done_by_name", "forget_by_id", "snooze", "review"),
)
_WITHOUT_ENCODER = ("forget", "list_show", "weather", "agenda", "recall")
_FRAMED = {
    "statement": ("fact", "event", "todo", "revise", "done", "repay", "list_add"),
    "todo": ("todo", "remind", "snooze"),
}
"""What a message may be, given that it says "remember that" or "remind me to"."""


def fixed(message: str) -> Labelled | None:
    """A command that needs no encoder and no model."""
    return _first_fitting(_FIXED, message) if len(message) <= templates.LONGEST_TEXT else None


def without_encoder(line: str) -> Labelled:
    """Whatever fits no template is kept as it stands, and changes nothing else."""
    if among := framed(line):
        return Labelled(line, 0, {among[0]: 1.0})
    is_marked = line.endswith(("?", "？"))
    return _first_fitting(_WITHOUT_ENCODER, line) or Labelled(
        line, 0, {"recall" if is_marked else "fact": 1.0}
    )


def pasted(message: str) -> Labelled:
    """A long text or one of several lines is kept whole, whatever it asks inside, unless it is a list."""
    return with_listed_items(Labelled(message, 0, {"fact": 1.0}))


def with_listed_items(part: Labelled) -> Labelled:
    """A list under a heading is cut at its own commas and lines, however long it is."""
    if part.operation not in ("fact", "list_add", "todo"):
        return part
    if slots := templates.match("commands.to_do_heading", part.text.replace("\n", ", ")):
        return (
            _with(part, "todo", [("item", item) for item in items_in(slots["items"])])
            if not part.tagged("when")
            else part
        )
    is_headed = re.search("[:：\n]", part.text) or not (part.tagged("item") or part.operation == "todo")
    if (
        (part.operation != "todo" or not part.tagged("when"))
        and is_headed
        and (addition := addition_in(part.text))
    ):
        # Only the parser can part "milk eggs and bread". Where commas do it, they are surer.
        is_finer = len(part.texts("item")) > len(addition.items) and not re.search("[,，、\n]", part.text)
        items = part.texts("item") if is_finer else addition.items
        return _with(part, "list_add", [("list", addition.name), *(("item", item) for item in items)])
    return part


def framed(text: str) -> tuple[str, ...]:
    """The operations that its frame allows, if it has one."""
    return next((among for frame, among in _FRAMED.items() if _cut(frame, _without_fillers(text))), ())


def unframed(frame: str, text: str) -> str:
    """The user's words without fillers, or such as "remember that". A pasted text loses only its opening."""
    if len(text) > templates.LONGEST_TEXT or "\n" in text:
        opening = re.sub(r"\s", " ", text[: templates.LONGEST_TEXT]).rstrip()
        rest = unframed(frame, opening)
        return text[len(opening) - len(rest) :] if opening.endswith(rest) else text
    text = _without_fillers(text)
    return _cut(frame, text) or (frame in _FRAMED and _cut(f"{frame}_frame", text)) or text


def wording(message: str) -> str | None:
    """What two messages share if they differ only in figures, case, fillers, spacing or full stops.

    None for a message that cannot teach: a pasted text, a bare figure, or a reply such as "yes".
    """
    if len(message) > templates.LONGEST_TEXT or fixed(message):
        return None
    bare = plain(_without_fillers(" ".join(message.split())))
    shared = re.sub(r"[^\w?]", "", re.sub(r"\d[\d.,:]*", "0", bare))
    return shared if any(map(str.isalpha, shared)) else None


def _first_fitting(names: tuple[str, ...], text: str) -> Labelled | None:
    for name in names:
        slots = templates.match(f"commands.{name}", text)
        slots = templates.match(f"commands.{name}", _without_fillers(text)) if slots is None else slots
        if slots is not None:
            return _with(Labelled(text, 0, {}), name.partition("_by_")[0], list(slots.items()))
    return None


def _with(part: Labelled, operation: str, spans: list[tuple[str, str]]) -> Labelled:
    starts = ((tag, words, max(part.text.find(words), 0)) for tag, words in spans if words)
    found = tuple(Span(tag, start, start + len(words), words) for tag, words, start in starts)
    return replace(part, chances={operation: 1.0}, spans=found)


def _without_fillers(text: str) -> str:
    while bare := _cut("filler", text):
        text = bare
    return text


def _cut(frame: str, text: str) -> str | None:
    """The words in the frame's slots."""
    found = templates.fit(f"commands.{frame}", text)
    if not (found and found.spans):
        return None
    spans = sorted(found.spans.values())
    kept = ("" if has_han(text) else " ").join(text[start:end] for start, end in spans)
    ending = text[found.end :] if spans[-1][1] == found.end else ""
    # "Can you remember that…?" tells all the same.
    return kept + (ending.strip("?？") if frame in _FRAMED else ending)
