"""SQLite up to 3.51.2 can corrupt a file if a commit meets a checkpoint, so the two must never overlap."""

import sqlite3
from contextlib import closing

from assistant.store import database as module
from assistant.store.upkeep.backups import connect


def test_the_log_stays_short_and_nobody_can_commit_while_it_is_moved(profile, monkeypatch):
    database, could_write = profile.database, []
    log = database.path.with_name("memory.db-wal")

    def try_to_write(statement):
        if "PASSIVE" in statement:
            with closing(connect(database.path, "rw")) as other:
                try:
                    could_write.append(bool(other.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    could_write.append(False)

    def watched(*arguments):
        connection = connect(*arguments)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(module, "connect", watched)
    assert database.value("PRAGMA wal_autocheckpoint") == 0
    for number in range(30):
        database.set_meta(f"filler {number}", "x" * 500_000)
        assert log.stat().st_size < 1.5 * module.LONG_LOG
    assert could_write and not any(could_write)
    assert database.checkpoint(empty=True) and log.stat().st_size == 0


def test_a_checkpoint_gives_way_to_a_writer(profile):
    profile.database.set_meta("a", 1)
    with closing(connect(profile.database.path, "rw")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert not profile.database.checkpoint(empty=True)
