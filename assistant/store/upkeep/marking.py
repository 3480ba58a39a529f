"""Marks the secrets that an older release stored. Work that was killed goes on where it stopped."""

import json

from assistant.core.catalogue import Phrase
from assistant.core.reporting import Reporter
from assistant.store.database import Database
from assistant.understand.secrets import is_secret

BATCH = 2000
_LEFT = "unchecked_up_to"


def catch_up(database: Database, reporter: Reporter) -> None:
    """It leaves nothing to undo."""
    if database.meta(_LEFT) is None:
        return
    marked, total = 0, database.value("SELECT count(*) FROM memories WHERE id <= ?", [database.meta(_LEFT)])
    with reporter.progress(Phrase("privacy.checking"), total) as advance, database.preparing():
        while batch := database.rows(
            "SELECT id, text FROM memories WHERE id <= ? ORDER BY id DESC LIMIT ?",
            [database.meta(_LEFT), BATCH],
        ):
            found = json.dumps([number for number, text in batch if is_secret(text)])
            with database.transaction():
                marked += database.execute(
                    """UPDATE memories SET private = 1
                       WHERE NOT private AND id IN (SELECT value FROM json_each(?))""",
                    [found],
                ).rowcount
                database.set_meta(_LEFT, batch[-1]["id"] - 1)
            advance(len(batch))
        database.execute("DELETE FROM meta WHERE key = ?", [_LEFT])
    if marked:
        reporter.inform(Phrase("privacy.found", count=marked))
