"""Stores what the user has said that a wording is for."""

from assistant.store.database import Database
from assistant.understand.intents import Intent, can_teach, wording


def learn(database: Database, message: str, intent: Intent) -> bool:
    """False for a message that cannot teach: a pasted text, a bare figure, or a reply such as "yes"."""
    if not can_teach(message):
        return False
    database.execute("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?)", [wording(message), message, intent])
    return True


def taught(database: Database, message: str) -> Intent | None:
    found = database.value("SELECT intent FROM lessons WHERE wording = ?", [wording(message)])
    return Intent(found) if found else None
