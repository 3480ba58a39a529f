"""The memories that an export holds."""

import json
from collections.abc import Iterator

from assistant.core.memory import Memory
from assistant.store.memories import Store

# A passage of a file can be read from that file again; a note that was typed in or imported cannot.
_EXPORTED = "(kind != 'note' OR source IS NULL)"


def by_id(store: Store) -> Iterator[Memory]:
    return store.where(f"{_EXPORTED} ORDER BY id")


def by_thread(store: Store) -> Iterator[Memory]:
    """The user's own first, in the order said."""
    return store.where(f"{_EXPORTED} ORDER BY thread IS NOT NULL, thread, said, id")


def holds_any(store: Store, uids: list[str]) -> bool:
    found = "SELECT 1 FROM memories WHERE uid IN (SELECT value FROM json_each(?)) LIMIT 1"
    return bool(store.database.value(found, [json.dumps(uids)]))
