"""Puts a new value into an old sentence, so that what else it said stays."""

import re
from collections.abc import Iterator
from itertools import pairwise

from assistant.core.catalogue import say
from assistant.core.memory import Filters, Kind, Memory
from assistant.core.text import language_of
from assistant.operations.memories.candidates import related
from assistant.operations.memories.change_words import Change, holds, naming_words
from assistant.profile import Profile
from assistant.search.recall import worded_like
from assistant.search.updates import undated
from assistant.understand import templates
from assistant.understand.sentence import Sentence, is_somebody

_FIGURE = re.compile(
    r"[£$€¥]?[A-Za-z]*\d(?:[\dA-Za-z]|[-.:, ](?=\d))*"
    "|[一两二三四五六七八九十半]+(?=[片粒颗袋支滴勺]|毫[克升])"
)
_CODE = re.compile(r"(?<![A-Za-z\d])[A-Za-z]{1,2}\d{2,4}(?!\d)")  # Of a train or a flight.


def outdated_by(profile: Profile, change: Change, draft: Memory) -> list[Memory]:
    """The memories to which the change clearly gives a new value: one, or several that fit equally."""
    if draft.amounts:  # An expense or a measurement never replaces another.
        return []
    subject = change.words()
    facts = worded_like(profile, subject, Filters(kinds=(Kind.FACT, Kind.EVENT))) if subject else []
    fitting = [
        m for m in facts if not m.amounts and (not m.when or m.repeats) and _takes_the_value(change, m)
    ]
    fitting = (
        fitting or [m for m in facts if _has_the_same_measure(change, m)] or _kept_elsewhere(change, facts)
    )
    # A new figure takes the place of nothing but a figure.
    gives_a_figure = _FIGURE.search(undated(draft.text, draft))
    fitting = fitting or [
        m for m in related(profile, draft) if not m.amounts and (not gives_a_figure or _FIGURE.search(m.text))
    ]

    def fit(memory: Memory) -> int:
        held = Sentence(memory.text[: templates.LONGEST_TEXT])
        return sum(holds(held, word) for word in change.words())

    fitting = [memory for memory in fitting if not memory.when or memory.repeats or draft.when] or fitting
    return [memory for memory in fitting if fit(memory) == max(map(fit, fitting))]


def _has_the_same_measure(change: Change, memory: Memory) -> bool:
    """Whether both give one thing in one unit, as in "the doctor raised metoprolol to 50 mg"."""
    if memory.amounts or (memory.when and not memory.repeats):
        return False
    old, new = (
        {mark for figure in _FIGURE.finditer(text) for mark in _frame(figure) if mark.startswith("unit")}
        for text in (memory.text, change.text)
    )
    held, units = Sentence(memory.text[: templates.LONGEST_TEXT]), {mark.split()[-1] for mark in new}
    things = [w for w in change.words() if not (is_somebody(w) or w.is_action or w.text in units)]
    things = [word for word in things if not templates.is_word("changes.value_word", word.text)]
    return bool(old & new and things and holds(held, things[-1]))


def _kept_elsewhere(change: Change, facts: list[Memory]) -> list[Memory]:
    """Those that say where the same thing is."""

    def things(text: str) -> Iterator[tuple[str, ...]]:
        for slots in templates.matches("changes.whereabouts", text):
            if named := tuple(word.stem for word in naming_words(slots["thing"])):
                yield named

    moved = set(things(change.text)) if templates.find("changes.elsewhere", change.text) else set()
    return [
        memory for memory in facts if not memory.when and not memory.claims and moved & {*things(memory.text)}
    ]


def recoded(text: str, words: str) -> str:
    """The text with the new number of its train or flight, if the words give one."""
    old, new = _CODE.findall(text), _CODE.findall(words)
    return text.replace(old[0], new[-1]) if len(old) == 1 and new else text


def at_a_new_venue(old: Memory, place: str) -> str:
    """The text with the place in that of its own, or added to it."""
    dateless = undated(old.text, old)
    venues = [
        found for found in templates.find_all("changes.venue", dateless) if "~" not in found.slots["place"]
    ]
    if venues and old.text.count(venue := venues[-1].slots["place"].strip()) == 1:
        return old.text.replace(venue, place)
    return say(language_of(old.text) or "en", "changes.at_venue", text=old.text.rstrip(".。"), place=place)


def revalued(old: Memory, change: Change) -> str:
    """The old text with only its value changed or, failing that, only the part that held the value."""
    is_only_a_figure = not change.news(old) or _has_the_same_measure(change, old)
    if text := _swapped(old, change.text) or (refigured(old, change.text) if is_only_a_figure else None):
        return text
    breaks = templates.find_all("changes.another_fact", old.text)
    edges = [(0, 0), *((found.start, found.end) for found in breaks), (len(old.text), 0)]
    parts = [old.text[start:end].strip() for (_, start), (end, _) in pairwise(edges)]
    said = Sentence(change.text)

    def likeness(part: str) -> int:
        shared = sum(holds(said, word) for word in naming_words(part) if word.is_action)
        return 2 * shared + len(Sentence(part).concepts & said.concepts)

    changed = max(parts, key=likeness)
    return (
        "; ".join(change.text.rstrip(".。") if part is changed and parts[1:] else part for part in parts)
        if parts[1:]
        else change.text
    )


def refigured(old: Memory, words: str) -> str | None:
    """The old text with the figures that the words give, if it is plain which they take the place of."""
    dateless = undated(old.text, old)
    stale = [m for m in _FIGURE.finditer(old.text) if m[0] in dateless and m[0] not in _FIGURE.findall(words)]
    fresh = [m for m in _FIGURE.finditer(words) if m[0] not in _FIGURE.findall(old.text)]
    if len(fresh) == 1 < len(stale):
        alike = [m for m in stale if _frame(m) & _frame(fresh[0])]
        stale = alike or [m for m in stale if _shape(m[0]) == _shape(fresh[0][0])]
    if not fresh or len(fresh) != len(stale):
        return None
    text = old.text
    for before, after in reversed(list(zip(stale, fresh, strict=True))):
        sign = before[0][0] if before[0][0] in "£$€¥" and after[0][0].isdigit() else ""
        text = text[: before.start()] + sign + after[0] + text[before.end() :]
    return text


def _takes_the_value(change: Change, memory: Memory) -> bool:
    held = Sentence(memory.text[: templates.LONGEST_TEXT])
    subject, chief = change.subject(is_before_the_cue=True)
    if _swapped(memory, change.text):
        return True
    named = [word for word in subject if not templates.is_word("changes.value_word", word.text)]
    if not all(holds(held, word) for word in named or subject):
        # Whoever raised the dose or the rent is not its name, but a figure in the same unit is telling.
        others = [word for word in named if "professional" not in word.implies and not word.is_action]
        if not (others and all(holds(held, word) for word in others)):
            return False
    if memory.repeats and "YEARLY" not in memory.repeats and chief and not is_somebody(chief):
        return bool(change.news(memory))
    if change.news(memory) or not refigured(memory, change.text):
        return False
    # "Tom is 40 now" names only Tom, so the figure itself must be of the same thing.
    frames = [_frame(figure) for text in (memory.text, change.text) for figure in _FIGURE.finditer(text)]
    is_framed_alike = any(frame & frames[-1] for frame in frames[:-1])
    is_a_thing = (
        chief
        and holds(held, chief)
        and not is_somebody(chief)
        and chief.text not in map(str.lower, memory.about)
    )
    return bool(is_framed_alike or is_a_thing)


def _swapped(old: Memory, words: str) -> str | None:
    """The text after "from ramipril to losartan". Without "from", only its last words can be the value."""
    found = templates.find("changes.swapped", words)
    slots = found.slots if found else templates.match("changes.exchanged", words)
    if not slots:
        return None
    before = re.compile(re.escape(slots["old"]) + ("" if found else r"(?=\W*$)"), re.I)
    return before.sub(lambda _: slots["new"], old.text) if len(before.findall(old.text)) == 1 else None


def _shape(figure: str) -> str:
    return re.sub("[A-Za-z]", "a", re.sub(r"\d", "9", figure))


def _frame(figure: re.Match[str]) -> set[str]:
    """The sign or the words beside a figure that say what it counts."""
    before, after = figure.string[: figure.start()], figure.string[figure.end() :]
    marks = {
        "sign": figure[0][0] if figure[0][0] in "£$€¥" else None,
        "unit": next(
            iter(
                re.findall(r"[a-z]+$", figure[0])
                or re.findall(r"^ ?(?:an? |per )?([a-z]{2,}|[^\W了的\d])", after)
            ),
            None,
        ),
        "lead": next(iter(re.findall(r"[^\x00-\x7f是在为到成]{2}$", before)), None),
    }
    return {f"{name} {mark}" for name, mark in marks.items() if mark not in (None, "now")}
