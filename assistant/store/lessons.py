"""Stores what the user has said that a wording is for."""

from assistant.language.intents import Intent, can_teach, wording
from assistant.store.database import Database


def learn(database: Database, message: str, intent: Intent) -> bool:
    """False for a message that cannot teach: a pasted text, a bare figure, or a reply such as "yes"."""
    if not can_teach(message):
        return False
    database.execute("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?)", [wording(message), message, intent])
    return True


def taught(database: Database, message: str) -> Intent | None:
    found = database.value("SELECT intent FROM lessons WHERE wording = ?", [wording(message)])
    return Intent(found) if found else None
