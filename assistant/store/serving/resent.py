"""Finds the turns that a chat app sends back. It names a conversation only by repeating it."""

from assistant.store.conversations import PastTurn, turn_of
from assistant.store.database import Database

_SAYING = "substr(message, 1, 40) = substr(?1, 1, 40) AND message = ?1"


def ending_with(database: Database, message: str) -> list[int]:
    """The conversations whose last turn began with the message, latest first."""
    return database.column(
        f"""SELECT conversation_id FROM turns AS last WHERE {_SAYING}
            AND id = (SELECT max(id) FROM turns WHERE conversation_id = last.conversation_id)
            ORDER BY id DESC LIMIT 100""",
        [message],
    )


def saying(database: Database, message: str) -> list[PastTurn]:
    """The turns that began with the message, latest first."""
    rows = database.rows(f"SELECT * FROM turns WHERE {_SAYING} ORDER BY id DESC LIMIT 100", [message])
    return list(map(turn_of, rows))


def memories_seen(database: Database, turn: int) -> list[int]:
    return database.column("SELECT memory_id FROM turn_memories WHERE turn_id = ?", [turn])


def copy_notes_quoted(database: Database, turn: int) -> None:
    """Ties the newest turn, which is a copy of this one, to the same notes."""
    database.execute(
        "INSERT OR IGNORE INTO turn_files SELECT file_id, (SELECT max(id) FROM turns) FROM turn_files "
        "WHERE turn_id = ?",
        [turn],
    )


def has_erased(database: Database) -> bool:
    """Whether a purge, or the removal of a note, has ever taken words out of the conversations."""
    return bool(database.meta("purges") or database.meta("notes_erased"))
