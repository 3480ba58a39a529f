"""Gives memories from an older release the structure that today's reader finds in them.

Each row names the reader that last read it, so work that was killed goes on where it stopped.
"""

import json
from contextlib import suppress

from assistant.core.catalogue import Phrase
from assistant.core.memory import PARTS, Memory
from assistant.core.reporting import Reporter
from assistant.store import keywords
from assistant.store.memories import Store, cells_of
from assistant.store.structure import indexing
from assistant.understand import reader

BATCH = 100


def is_needed(store: Store) -> bool:
    """Whether some memory has no structure yet, so that a total would leave it out."""
    return bool(store.database.value("SELECT 1 FROM memories WHERE read_by = ? LIMIT 1", [reader.UNREAD]))


def catch_up(store: Store, reporter: Reporter) -> None:
    """Reads all that were never read, and one batch of those that an older reader read, the newest first.

    It changes no text, kind, date or id, and leaves nothing to undo.
    """
    database, count = store.database, "SELECT count(*) FROM memories WHERE read_by < ?"
    if reader.version() == reader.UNREAD or not (outdated := database.value(count, [reader.VERSION])):
        return
    waiting = min(outdated, database.value(count, [reader.UNREAD + 1]) + BATCH)
    with reporter.progress(Phrase("store.rereading"), waiting) as advance, database.preparing():
        for _ in range(0, waiting, BATCH):
            batch = list(
                store.where("read_by < ? ORDER BY read_by, id DESC LIMIT ?", [reader.VERSION, BATCH])
            )
            # The slow part runs without the write lock, so that others can save meanwhile.
            readings = {memory.id: (memory, _reread(memory)) for memory in batch}
            with database.transaction():
                for memory in store.many(readings):
                    seen, read = readings[memory.id]
                    _write(store, read if memory == seen else _reread(memory), memory)
                database.execute(
                    "UPDATE memories SET read_by = ? WHERE id IN (SELECT value FROM json_each(?))",
                    [reader.VERSION, json.dumps([*readings])],
                )
            advance(len(batch))


def _reread(memory: Memory) -> Memory:
    with suppress(Exception):  # One sentence that trips the reader must not lock anyone out of the rest.
        return indexing.structured(memory)
    return memory


def _write(store: Store, memory: Memory, before: Memory) -> None:
    if memory != before:
        cells = cells_of(memory)
        store.database.execute(
            f"UPDATE memories SET {', '.join(f'{part} = ?' for part in PARTS)} WHERE id = ?",
            [*(cells[part] for part in PARTS), memory.id],
        )
        indexing.index(store.database, memory, before)
    if memory.list != before.list or memory.original:
        keywords.index(store.database, memory)
