"""Stores what the user has said that a wording is for: a `statement` or a `question`."""

from assistant.store.database import Database
from assistant.understand.commands import wording


def learn(database: Database, message: str, side: str) -> bool:
    """False for a message that cannot teach."""
    if shared := wording(message):
        database.execute("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?)", [shared, message, side])
    return bool(shared)


def taught(database: Database, message: str) -> str | None:
    return database.value("SELECT intent FROM lessons WHERE wording = ?", [wording(message)]) or None
