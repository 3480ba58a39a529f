"""What is due in a period."""

from dataclasses import dataclass

from assistant.core.dates import Period
from assistant.core.memory import Memory

CARRIED = (
    "kind",
    "tags",
    "importance",
    "pinned",
    "when",
    "until",
    "zone",
    "repeats",
    "done_on",
    "skipped",
    "remind",
)
"""The fields that an exported calendar carries beside each event, so that importing it loses nothing."""


@dataclass(frozen=True)
class Agenda:
    period: Period
    due: list[Memory]
    """One entry for each occurrence, in order, with that occurrence's `when`."""
    overdue: list[Memory]
    undated: list[Memory]

    def sections(self) -> list[tuple[str, list[Memory]]]:
        """Those that hold anything, by name."""
        named = {"due": self.due, "overdue": self.overdue, "undated": self.undated}
        return [(name, memories) for name, memories in named.items() if memories]
