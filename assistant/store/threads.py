"""What was said just before and after a message."""

from collections.abc import Iterable
from dataclasses import dataclass

from assistant.core.memory import Filters, Memory
from assistant.store.database import Database
from assistant.store.filters import condition_of

REACH = 2


@dataclass(frozen=True)
class Neighbours:
    """The ids of those that pass the filters."""

    previous: int | None
    all: list[int]


def neighbours(database: Database, memories: Iterable[Memory], filters: Filters) -> dict[int, Neighbours]:
    """For each of the memories that is in a thread."""
    condition, parameters = condition_of(filters)

    def beside(memory: Memory, side: str, order: str) -> list[int | None]:
        return database.column(
            f"""SELECT CASE WHEN {condition} THEN id END FROM memories
                WHERE thread = ? AND id {side} ? ORDER BY id {order} LIMIT ?""",
            [*parameters, memory.thread, memory.id, REACH],
        )

    found = {}
    for memory in memories:
        if memory.thread:
            before, after = beside(memory, "<", "DESC"), beside(memory, ">", "ASC")
            found[memory.id] = Neighbours(next(iter(before), None), list(filter(None, before + after)))
    return found
