"""Decides whether what a search found answers a question. No one similarity can tell."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from assistant.memory.model import Filters, Memory

if TYPE_CHECKING:
    from assistant.memory.profile import Profile


@dataclass(frozen=True)
class Recall:
    verdict: Literal["answer", "closest", "nothing"]
    offered: list[Memory]
    """What to quote: the answers, newest first, or the closest, or none."""
    ranked: list[Memory]
    """The search's best, in its order, for a model to judge."""


def recall(profile: "Profile", question: str, filters: Filters, limit: int = 5) -> Recall:
    hits = profile.search(question, filters, limit)
    ranked = [hit.memory for hit in hits]
    if not hits or hits[0].score < 0.4:
        return Recall("nothing", [], ranked)
    if hits[0].score < 0.7:
        return Recall("closest", ranked[:1], ranked)
    close = [hit.memory for hit in hits[:3] if hit.score > 0.85 * hits[0].score]
    return Recall("answer", sorted(close, key=lambda m: (m.last_said, m.id), reverse=True), ranked)


def related(profile: "Profile", memory: Memory) -> list[Memory]:
    """The user's older active memories that this one may update, likeliest first."""
    hits = profile.search(memory.text, Filters(), 4)
    return [hit.memory for hit in hits if hit.memory.id != memory.id and hit.reasons["meaning"] > 0.5]


def meant(profile: "Profile", words: str, filters: Filters) -> list[Memory]:
    """The memories that words such as "bought the power bank" refer to: one if clear, several if not."""
    found = recall(profile, words, filters)
    return found.offered if found.verdict == "answer" else []
