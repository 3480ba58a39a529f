"""Tells whether one statement updates another, and whether words such as "paid the rent" mean a memory."""

from datetime import date
from zoneinfo import ZoneInfo

from assistant.core.dates import extent, precision
from assistant.core.memory import Kind, Memory
from assistant.core.text import has_han
from assistant.understand.dates import read_dates
from assistant.understand.sentence import Sentence, are_rivals, is_somebody, is_thing, likeness, weight
from assistant.understand.vocabulary import Word, group, pattern, rules

_VALUES = frozenset({"figure", "time", "place", "color", "email"})
_SAME = 0.75


class Statement:
    """A memory without its dates, parted into what it is about and what it says of that."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.gist = gist = Sentence(undated(memory.text[:300], memory))
        self.content = [word for word in gist.words if word.role == "content"]
        changes, endings, links = (
            [*pattern(name).finditer(gist.text)] for name in ("change", "ending", "link")
        )
        self.tells_of_change, self.tells_of_an_end = bool(changes), bool(endings)
        cues = {at for cue in (*changes, *endings) for at in range(*cue.span())}
        self.topic = [word for word in self.content if word.start not in cues and word not in gist.owner]
        if gist.owner and all(word.is_name for word in self.topic):  # "My manager is Sandra."
            self.topic = [word for word in gist.owner if not word.is_name] + self.topic
        first = self.topic[0].start if self.topic else 0
        cut = min((cue.start() for cue in (*changes, *links) if cue.start() > first), default=len(gist.text))
        subject = [word for word in self.topic if word.start < cut]
        self.subject = [word for word in subject if not word.is_action] or subject
        self.kinds_of_value = Sentence(gist.text[cut:]).concepts & _VALUES | (
            {"time"} if memory.when else set()
        )

    @property
    def states(self) -> set[str]:
        """What it tells of that a person has only one of, such as a home or a job."""
        things = (word.start for word in self.topic if is_thing(word) and word not in self.gist.owner)
        first_thing = min(things, default=len(self.gist.text))
        stated = {name: pattern(name).search(self.gist.text) for name in group("single")}
        return {name for name, words in stated.items() if words and words.start() <= first_thing}


def undated(text: str, memory: Memory) -> str:
    for reading in reversed(read_dates(text, memory.last_said)):
        text = f"{text[: reading.start]} ~ {text[reading.end :]}"
    return text


def holds_two_plans(memory: Memory) -> bool:
    """Whether it names two times of day, so that replacing it for one plan's sake would lose the other."""
    readings = read_dates(memory.text[:300], memory.last_said)
    return sum(precision(reading.schedule) == "time" for reading in readings) > 1


def share(words: list[Word], gist: Sentence) -> float:
    """How much of the words the gist holds, by weight."""
    return sum(weight(word) * gist.covers(word) for word in words) / (sum(map(weight, words)) or 1)


def updating(new: Statement, old: Statement) -> float:
    """Above zero if the new seems to give another value for what the old tells. Higher is likelier."""
    if new.memory.amounts or old.memory.amounts:  # Each is an entry of its own.
        return 0
    if not _have_one_owner(new.gist, old.gist) or _is_over(old.memory, new.memory.last_said.date()):
        return 0
    if (new.memory.kind is Kind.TODO) != (old.memory.kind is Kind.TODO) and not new.tells_of_change:
        return 0
    ends_something = new.tells_of_an_end and not all(word.is_action for word in new.topic)
    if ends_something and share(new.topic, old.gist) >= _SAME:
        return 1
    if new.tells_of_change and new.memory.when and new.gist.owner and not new.topic:  # 李总那个改三点
        return 0.5 * (old.memory.kind is Kind.EVENT)
    if new.states & old.states:
        return 0.8 if share(new.content, old.gist) < 1 else 0
    return _revaluing(new, old)


def _revaluing(new: Statement, old: Statement) -> float:
    is_moved = new.tells_of_change and old.memory.kind is Kind.EVENT  # "Swimming moved to the lido."
    if not any(is_moved or not word.is_action or word.implies & _VALUES for word in new.subject):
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
        is_another = _differ(new.topic, old.gist, old.topic, new.gist)  # Flying to Rome, and to Tokyo.
        return held + kept if new.tells_of_change or (moved and is_as_regular and not is_another) else 0
    ours, theirs = new.kinds_of_value, old.kinds_of_value
    if (new.gist.concepts ^ old.gist.concepts) & group("exact") and not new.tells_of_change:
        return 0
    is_same_kind = is_moved or ours & theirs or (not theirs - {"figure"} and not ours - {"figure", "place"})
    if not new.tells_of_change:
        is_same_kind = is_same_kind and (
            ours & theirs or any(w.implies & group("defining") for w in new.subject)
        )
    return held + kept if is_same_kind and share(new.content, old.gist) < 1 else 0


def _differ(ours: list[Word], their_gist: Sentence, theirs: list[Word], our_gist: Sentence) -> bool:
    """Whether each subject names a thing that the other lacks: the gym's code and the garage's."""
    only_ours = [word for word in ours if not word.is_action and their_gist.covers(word) < 0.5]
    only_theirs = [word for word in theirs if not word.is_action and our_gist.covers(word) < 0.5]
    return bool(only_ours and only_theirs)


def _have_one_owner(first: Sentence, second: Sentence) -> bool:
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


def referring(words: Sentence, memory: Sentence) -> float:
    """Above zero if the words seem to mean the memory. It is 2 if each holds all of the other."""
    ours, theirs = _telling(words), _telling(memory)
    unmet = [word for word in ours if memory.covers(word) < 0.6]
    heads = tuple(word.text for word in ours if has_han(word.text) and len(word.text) > 1)  # 评审 of 产品评审
    unnamed = [word for word in theirs if words.covers(word) < 0.6 and not word.text.endswith(heads)]
    if len(unmet) == len(ours) or _are_different_chores(words, memory):
        return 0
    if any(is_somebody(word) for word in unmet) and any(map(is_somebody, unnamed)):
        return 0
    if (
        memory.owner
        and pattern("own").search(words.text)
        and not words.people
        and not any(w.is_action for w in words.words)
    ):
        return 0
    # Bread alone does not finish "buy bread and butter".
    items = [word for word in theirs if not is_somebody(word)]
    is_a_list = any(pattern("and_before").search(memory.text, 0, word.start) for word in items)
    if is_a_list and any(word in unnamed for word in items):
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
    # With no word for the chore, "the book" is too little for "return the library books".
    is_narrower = any(first in unnamed and head not in unnamed for first, head in memory.compounds())
    if (
        is_narrower
        and _chores(memory)
        and not any(word.is_action for word in words.words if word.senses & group("chores"))
    ):
        return 0
    held, kept = share(ours, memory), share(theirs, words)
    things = [word for word in theirs if not word.is_action]
    # "Checked in" can mean only one thing, where "bought" could mean any.
    is_telling_alone = all(word.is_action and word.senses & group("telling_chores") for word in ours)
    if things and all(word in unnamed for word in things) and not is_telling_alone:
        return 0
    return held + kept if held >= _SAME or (kept >= 0.9 and not any(map(is_somebody, unmet))) else 0


def _telling(gist: Sentence) -> list[Word]:
    """Its things or, if it names none, its actions."""
    content = [word for word in gist.words if word.role == "content" and not word.text.isdigit()]
    content = [word for word in content if not word.senses & {"deadline", *rules()["wanted"]}] or content
    things = [word for word in content if not word.is_action]
    return things or content or gist.words


def _chores(gist: Sentence) -> set[str]:
    # English "get" and "take" fit any chore, so they count for none.
    telling = (word for word in gist.words if word.role == "content" or has_han(word.text))
    return {sense for word in telling for sense in word.senses & group("chores")}


def _are_different_chores(first: Sentence, second: Sentence) -> bool:
    ours, theirs = _chores(first), _chores(second)
    return bool(ours and theirs and not first.concepts & theirs and not second.concepts & ours)
