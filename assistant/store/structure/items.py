"""The lists, and what is on them."""

from assistant.core.memory import Memory
from assistant.store.memories import Store


def lists(store: Store) -> dict[str, int]:
    """Each list with the number of its open memories, the one last added to first."""
    rows = store.database.rows(
        """SELECT list, sum(status = 'active') FROM memories INDEXED BY memories_by_list
           WHERE list IS NOT NULL AND status IN ('active', 'done') GROUP BY list ORDER BY max(id) DESC"""
    )
    return {row[0]: row[1] for row in rows}


def on_list(store: Store, name: str) -> list[Memory]:
    return list(store.where("list = ? AND status = 'active' ORDER BY id", [name]))


def errands(store: Store) -> list[Memory]:
    """The open to-dos that are about buying something and are on no list."""
    return list(
        store.where(
            """kind = 'todo' AND status = 'active' AND +list IS NULL AND repeats IS NULL
               AND (' ' || text LIKE '% buy %' OR text LIKE '%买%') ORDER BY id DESC LIMIT 10"""
        )
    )
