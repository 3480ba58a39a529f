"""What an import did with everything in its files."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from assistant.core.catalogue import Phrase
from assistant.core.memory import Memory
from assistant.core.text import shortened
from assistant.files.transfer.entries import Entry, Values

if TYPE_CHECKING:
    from assistant.files.transfer.statements.payments import Summary

Outcome = Literal["added", "updated", "removed", "known", "kept", "linked"]

MOST_KEPT = 1000
_MOST_IGNORED, _SHOWN = 20, 80


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    removed: int = 0
    known: int = 0
    kept: int = 0
    """Memories in which the user's edit stands against the source's."""
    linked: int = 0
    """Payments that were here in another form."""
    failed: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    """Of what was left out by design."""
    faults: list[Entry] = field(default_factory=list)
    caveats: list[Entry] = field(default_factory=list)
    """Entries that went in without some part of them."""
    caveat_count: int = 0
    ignored: list[str] = field(default_factory=list)
    """The fields that held something and mean nothing here."""
    unread: list[str] = field(default_factory=list)
    """The other files of a folder or an archive."""
    encodings: dict[str, str] = field(default_factory=dict)
    tables: list[Values] = field(default_factory=list)
    statements: list["Summary"] = field(default_factory=list)
    changes: list[Values] = field(default_factory=list)

    @property
    def skipped(self) -> int:
        return self.reasons.total()

    @property
    def changed(self) -> int:
        return self.added + self.updated + self.removed + self.linked

    def name(self, outcome: str, memory: Memory, other: Memory | None = None) -> None:
        """Of a memory that was changed, forgotten or linked. `other` is what it was, or is linked to."""
        if len(self.changes) < MOST_KEPT:
            named = {"outcome": outcome, "id": memory.id, "text": shortened(memory.text, _SHOWN)}
            words = other and shortened(other.text, _SHOWN)
            self.changes.append(named | {"other_id": other and other.id, "other": words})

    def table(self, file: str, read_as: str, roles: list[tuple[str, str]]) -> None:
        """`roles` has each column's heading, or its number, with its role."""
        columns = [{"column": column, "role": role} for column, role in roles]
        self.tables.append({"file": file, "read_as": read_as, "columns": columns})

    def fail(self, entry: Entry, cause: Phrase) -> None:
        self.failed += 1
        if len(self.faults) < MOST_KEPT:
            self.faults.append(replace(entry, values={}, fault=cause))

    def qualify(self, entry: Entry, caveat: Phrase) -> None:
        self.caveat_count += 1
        if len(self.caveats) < MOST_KEPT:
            self.caveats.append(replace(entry, values={}, fault=caveat))

    def ignore(self, name: str) -> None:
        if name not in self.ignored and len(self.ignored) < _MOST_IGNORED:
            self.ignored.append(name)
