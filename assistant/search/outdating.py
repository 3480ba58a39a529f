"""Finds what was told later than an answer and outdates it, although nothing was replaced on saving."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from assistant.core.memory import Kind, Memory
from assistant.core.text import folded
from assistant.search.matcher import ACT, chance
from assistant.search.question import subject_of
from assistant.search.second_pass import PASSAGE, passage, read
from assistant.understand.encoder import labels_of

if TYPE_CHECKING:
    from assistant.profile import Profile

LIKELY, POSSIBLE = 0.5, 0.03
"""From the first, the later memory leads. From the second, the earlier one no longer gives a yes."""
_ALIKE = {"address": "home", "employer": "job", "dislikes": "likes", "diet": "likes", "health": "medicine"}
_DOSE = re.compile(r"(?i)\d ?(?:mg|mcg|ml|units)\b|[\d一两二三四半](?:毫克|毫升|片|粒|单位)")
_AND = re.compile(r"(?i)\b(?:and|plus|also|or)\b|[、和跟及&+]|还有|,.*,")
FOR_EACH, MOST_PAIRS = 3, 24
"""How many later memories are held against one answer, and against all."""


@dataclass(frozen=True)
class Update:
    later: Memory
    chance: float
    """That it outdates something in the earlier memory."""
    wholly: float


def age(memory: Memory) -> tuple[datetime, int]:
    return memory.last_said, memory.id


def can_change(memory: Memory) -> bool:
    """An expense or a measurement is an entry of its own, which no later one outdates."""
    return memory.kind in (Kind.FACT, Kind.EVENT, Kind.NOTE) and not _is_an_entry(memory)


def _is_an_entry(memory: Memory) -> bool:
    return any(amount.flow not in ("lent", "borrowed") for amount in memory.amounts)


def _tells_of_a_change(memory: Memory) -> float:
    """The parser's chance of that."""
    return max((part.chances["revise"] for part in labels_of(memory.text[:PASSAGE]) or ()), default=0)


def can_be_left_out(old: Memory, update: Update) -> bool:
    """Not if it names several things, nor if it is medical and may not all be over."""
    text = old.text[:PASSAGE]
    named = [span for part in labels_of(text) or () for span in part.tagged("medicine", "allergy")]
    if named[1:] or _AND.search(text):
        return False
    is_revised = update.chance * _tells_of_a_change(update.later) >= LIKELY / 2
    return update.wholly >= ACT or (is_revised and not (named or _DOSE.search(text)))


def tell_other_details(later: Memory, old: Memory) -> bool:
    """A job is no news of a home, nor one allergy or medicine of another, though the model may think so."""
    ours, theirs = ({_ALIKE.get(c.relation, c.relation) for c in each.claims} for each in (later, old))
    ours = ours or ({"medicine"} if _DOSE.search(later.text[:PASSAGE]) and theirs == {"medicine"} else set())
    if len(theirs) == 1 and ours == theirs <= {"allergy", "medicine"}:
        named = [subject_of(claim.value)[: None if "allergy" in ours else 1] for claim in old.claims]
        return not any({*words} <= {*subject_of(later.text[:PASSAGE])} for words in named)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _changes_its_dose(later: Memory, old: Memory) -> bool:
    """The matcher can miss this, and an old dose must never be given alone."""
    text = later.text[:PASSAGE]
    parts = (_DOSE.search(text) and labels_of(text)) or []
    kin = (span.text for part in parts for span in part.people if span.tag == "rel")
    if all(part.operation != "revise" for part in parts) or any(
        folded(k) not in folded(old.text) for k in kin
    ):
        return False
    medicines = (words for part in labels_of(old.text[:PASSAGE]) or () for words in part.texts("medicine"))
    names = (re.match(r"[a-z]{4,}|[^\W\da-z]{2,}", folded(words)) for words in medicines)
    return any(name and name[0] in folded(text) for name in names)


def updates(profile: "Profile", answers: Sequence[Memory], others: Sequence[Memory]) -> dict[Memory, Update]:
    """For each answer that may be outdated, the newest word on it. `others` come the likeliest first."""
    told = [m for m in dict.fromkeys([*answers, *others]) if m.kind in (Kind.FACT, Kind.EVENT)]
    held = {memory: set(subject_of(memory.text[:PASSAGE])) for memory in (*answers, *told)}

    def likeliest(old: Memory) -> list[Memory]:
        later = [memory for memory in told if age(memory) > age(old) and not tell_other_details(memory, old)]
        # Paying the rent is no news of what the rent is.
        later = [m for m in later if not _is_an_entry(m) or _tells_of_a_change(m) >= POSSIBLE]
        sharing = sorted(later, key=lambda memory: -len(held[old] & held[memory]))
        return [*dict.fromkeys([*later[:1], *(m for m in sharing if held[old] & held[m])])][:FOR_EACH]

    pairs = [(old, later) for old in answers if can_change(old) for later in likeliest(old)][:MOST_PAIRS]
    texts = [(passage(later, {}), passage(old, dict.fromkeys(held[later], 1))) for old, later in pairs]
    judged = []
    for (old, later), logits in zip(pairs, read(profile, texts) or (), strict=False):
        outdates = max(chance(logits, "outdated"), LIKELY if _changes_its_dose(later, old) else 0)
        judged.append((old, Update(later, outdates, chance(logits, "superseded"))))
    judged.sort(key=lambda pair: (min(pair[1].chance, LIKELY), age(pair[1].later)))
    return {old: update for old, update in judged if update.chance >= POSSIBLE}
