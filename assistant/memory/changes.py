"""Tells whether one statement updates another, and whether words such as "paid the rent" mean a memory."""

from datetime import date
from zoneinfo import ZoneInfo

from assistant.memory.gist import Gist, are_rivals, is_action, is_somebody, is_thing, likeness, weight
from assistant.memory.lexicon import Word, group, pattern, rules
from assistant.memory.model import Kind, Memory
from assistant.when import extent, read_dates

_VALUES = frozenset({"figure", "time", "place", "color", "email"})
_SAME = 0.75


class Statement:
    """A memory without its dates, parted into what it is about and what it says of that."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.gist = gist = Gist(undated(memory.text[:300], memory))
        self.tells_of_change = pattern("change").search(gist.text) is not None
        self.tells_of_an_end = pattern("ending").search(gist.text) is not None
        changes = [
            found.span() for name in ("change", "ending") for found in pattern(name).finditer(gist.text)
        ]
        links = [found.start() for found in pattern("link").finditer(gist.text)]
        self.content = [word for word in gist.words if word.role == "content"]
        topical = [w for w in self.content if not any(start <= w.start < end for start, end in changes)]
        first = topical[0].start if topical else 0
        opens_with_a_change = any(
            start < first and gist.text[start:end] not in ("new", "新", "新的") for start, end in changes
        )
        cuts = [at for at in (*links, *(start for start, _ in changes)) if at > first]
        cut = min(cuts, default=len(gist.text))
        self.opens_with_a_change = opens_with_a_change
        self.subject = [w for w in topical if w.start < cut and w not in gist.owner]
        self.value = Gist(gist.text[cut:])
        self.topical = topical

    @property
    def kinds_of_value(self) -> frozenset[str]:
        return self.value.concepts & _VALUES | ({"time"} if self.memory.when else set())

    @property
    def states(self) -> set[str]:
        """What it tells of that a person has only one of, such as a home or a job."""
        states = self.gist.concepts & group("single")
        things = [word for word in self.subject if is_thing(word) and not word.implies & states]
        acts_at_once = self.content and self.content[0] not in things
        is_of_a_thing = things and not (acts_at_once or self.opens_with_a_change or self.gist.owner)
        return set() if is_of_a_thing else {s for s in states if pattern(s).search(self.gist.text)}


def undated(text: str, memory: Memory) -> str:
    for reading in reversed(read_dates(text, memory.last_said)):
        text = f"{text[: reading.start]} ~ {text[reading.end :]}"
    return text


def share(words: list[Word], gist: Gist) -> float:
    """How much of the words the gist holds, by weight."""
    return sum(weight(word) * gist.covers(word) for word in words) / (sum(map(weight, words)) or 1)


def updating(new: Statement, old: Statement) -> float:
    """Above zero if the new seems to give another value for what the old tells. Higher is likelier."""
    if not _have_one_owner(new.gist, old.gist) or _is_over(old.memory, new.memory.last_said.date()):
        return 0
    if (new.memory.kind is Kind.TODO) != (old.memory.kind is Kind.TODO) and not new.tells_of_change:
        return 0
    if new.tells_of_an_end:
        ended = [word for word in new.topical if word not in new.gist.owner]
        if any(not is_action(word) for word in ended) and share(ended, old.gist) >= _SAME:
            return share(ended, old.gist)
    if new.states & old.states and (new.tells_of_change or share(new.content[:1], old.gist) >= _SAME):
        return 0.8 if share(new.content, old.gist) < 1 else 0
    return _revaluing(new, old)


def _revaluing(new: Statement, old: Statement) -> float:
    if not any(not is_action(word) or word.implies & _VALUES for word in new.subject):
        return 0
    if any(word.implies & group("many") for word in new.content) and not new.tells_of_change:
        return 0
    held, kept = share(new.subject, old.gist), share(old.subject, new.gist)
    if held < (0.6 if new.tells_of_change else _SAME) or kept < (0.45 if new.tells_of_change else _SAME):
        return 0
    if _differ(new.subject, old.gist, old.subject, new.gist):
        return 0
    if new.memory.when and old.memory.when:
        moved = new.memory.schedule != old.memory.schedule
        is_as_regular = bool(new.memory.repeats) == bool(old.memory.repeats)
        return held + kept if new.tells_of_change or (moved and is_as_regular) else 0
    ours, theirs = new.kinds_of_value, old.kinds_of_value
    is_same_kind = ours & theirs or (not theirs - {"figure"} and not ours - {"figure", "place"})
    if not new.tells_of_change:
        is_same_kind = is_same_kind and (
            ours & theirs or any(w.implies & group("defining") for w in new.subject)
        )
    return held + kept if is_same_kind and share(new.content, old.gist) < 1 else 0


def _differ(ours: list[Word], their_gist: Gist, theirs: list[Word], our_gist: Gist) -> bool:
    """Whether each subject names a thing that the other lacks: the gym's code and the garage's."""
    only_ours = [word for word in ours if not is_action(word) and their_gist.covers(word) < 0.5]
    only_theirs = [word for word in theirs if not is_action(word) and our_gist.covers(word) < 0.5]
    return bool(only_ours and only_theirs)


def _have_one_owner(first: Gist, second: Gist) -> bool:
    if first.owner and second.owner:
        return any(likeness(one, other) > 0.9 for one in first.owner for other in second.owner)
    return all(second.covers(word) > 0.9 for word in first.owner[:1]) and all(
        first.covers(word) > 0.9 for word in second.owner[:1]
    )


def _is_over(memory: Memory, today: date) -> bool:
    """What has happened is history. A state that began in the past, such as a move, still holds."""
    if not memory.schedule or memory.kind is Kind.TODO or pattern("change").search(memory.text.lower()):
        return False
    return extent(memory.schedule, ZoneInfo(memory.zone)).last < today


def referring(words: Gist, memory: Gist) -> float:
    """Above zero if the words seem to mean the memory. It is 2 if each holds all of the other."""
    ours, theirs = _telling(words), _telling(memory)
    unmet = [word for word in ours if memory.covers(word) < 0.6]
    unnamed = [word for word in theirs if words.covers(word) < 0.6]
    if len(unmet) == len(ours) or _are_different_chores(words, memory):
        return 0
    if any(is_somebody(word) for word in unmet) and any(map(is_somebody, unnamed)):
        return 0
    if any(are_rivals(one, other) for one in unmet for other in unnamed):
        return 0
    for gist, loose in ((words, unmet), (memory, unnamed)):
        # A phone is not a phone case.
        if any(
            first not in loose and not is_somebody(first) and head in loose
            for first, head in gist.compounds()
        ):
            return 0
    held, kept = share(ours, memory), share(theirs, words)
    things = [word for word in theirs if not is_action(word)]
    if things and all(word in unnamed for word in things):
        return 0
    return held + kept if held >= _SAME or (kept >= 0.9 and not any(map(is_somebody, unmet))) else 0


def _telling(gist: Gist) -> list[Word]:
    """Its things or, if it names none, its actions."""
    content = [word for word in gist.words if word.role == "content" and not word.text.isdigit()]
    content = [word for word in content if not word.senses & rules()["wanted"].keys()] or content
    things = [word for word in content if not is_action(word)]
    return things or content or gist.words


def _are_different_chores(first: Gist, second: Gist) -> bool:
    ours, theirs = (
        {sense for word in gist.words if word.role == "content" for sense in word.senses & group("chores")}
        for gist in (first, second)
    )
    return bool(ours and theirs and not first.concepts & theirs and not second.concepts & ours)
