"""Writes `format_1.sql`: `python -m tests.durability.first_format`.

The dump stands for the stores of the first release, so it is never written again once that is out.
"""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from assistant.cli.main import run

DUMP = Path(__file__).with_name("format_1.sql")
COMMANDS = [
    ["memory", "add", "我的护照放在书房抽屉里", "--tag", "证件", "--pin"],
    ["memory", "add", "Dentist on 15 April at 3pm"],
    ["memory", "edit", "2", "Dentist on 16 April at 3pm"],
    ["ask", "My locker code is zebra-7741", "--offline"],
    ["memory", "add", "I like tea"],
    ["memory", "forget", "4"],
]


def dump(connection):
    """Python's own dump cannot be read back if the store has an FTS5 table."""
    schema = connection.execute(
        """SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL AND name != 'sqlite_sequence'
           AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"""
    ).fetchall()
    yield from (f"{sql};" for kind, _, sql in schema if kind != "trigger")
    tables = (
        "SELECT name FROM pragma_table_list WHERE type IN ('table', 'shadow') AND name NOT LIKE '%schema'"
    )
    for (table,) in connection.execute(f"{tables} ORDER BY name = 'sqlite_sequence', name").fetchall():
        columns = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
        values = " || ', ' || ".join(f'quote("{name}")' for (name,) in columns)
        yield f"DELETE FROM {table};"
        rows = connection.execute(f"SELECT {values} FROM {table}")
        yield from (f"INSERT INTO {table} VALUES ({row});" for (row,) in rows)
    yield from (f"{sql};" for kind, _, sql in schema if kind == "trigger")
    yield "PRAGMA user_version = 1;"


def write_dump():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ASSISTANT_HOME=home, ASSISTANT_NOW="2026-03-10T09:00:00", TZ="Asia/Shanghai")
        for arguments in COMMANDS:
            assert run(arguments) == 0
        with closing(sqlite3.connect(Path(home, "profiles", "default", "memory.db"))) as connection:
            DUMP.write_text("\n".join(dump(connection)) + "\n", encoding="utf-8")


def load_dump(path):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN; {DUMP.read_text('utf-8')} COMMIT; PRAGMA journal_mode = WAL;")


if __name__ == "__main__":
    write_dump()
