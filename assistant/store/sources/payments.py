"""What the record holds for a statement's days, in a scratch file where each row can be claimed once."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from assistant.core.memory import Memory
from assistant.core.structure import Amount
from assistant.store.database import Database
from assistant.store.memories import Store

TOLD, EARLIER = "told", "earlier"
"""The routes of an amount that the user told of, and of one that an earlier release imported."""

_MARGIN = timedelta(days=100)
_MOST_NEARBY = 8
_OF_A_SUM = "INDEXED BY held_by_route WHERE value = ?1 AND route = ?2"
_IS_A_ROW = "ifnull(ref, '') GLOB '*:????-??-??:*:*'"
_SCRATCH = """
    CREATE TABLE held (id INTEGER, route TEXT, day TEXT, value TEXT, words TEXT, account TEXT);
    CREATE TABLE listed (route TEXT, day TEXT, value TEXT, words TEXT);
"""
_INDEXES = """
    CREATE INDEX held_by_sum ON held (value, day, words);
    CREATE INDEX held_by_route ON held (value, route, day);
    CREATE INDEX held_by_account ON held (account, day);
    CREATE INDEX listed_by_sum ON listed (value, day, words);
    CREATE INDEX listed_by_day ON listed (day);
    CREATE TABLE copies (id INTEGER, day TEXT, value TEXT, words TEXT, route TEXT);
    CREATE INDEX copies_by_sum ON copies (value, day, words);
"""
_LISTED = "EXISTS (SELECT 1 FROM listed WHERE (listed.value, listed.day) = (held.value, held.day) {})"
_LISTED_EXACTLY = _LISTED.format("AND listed.words = held.words AND listed.route = held.route")
# A card lists the sums of a wallet's payments too, and is not that wallet.
_LISTED_ALIKE = _LISTED.format(
    "AND ((listed.route = 'wallet') = (held.route = 'wallet') OR 'pending' IN (listed.route, held.route))"
)


class RowMark(NamedTuple):
    """What a statement's row is known by. As the memory's `ref`, it outlasts edits and exports."""

    route: str
    day: str
    value: str
    """Above zero for money that came in."""
    words: str
    """A digest."""

    def __str__(self) -> str:
        return ":".join(self)

    @classmethod
    def of(cls, memory: Memory) -> "RowMark | None":
        return cls(*parts) if len(parts := (memory.ref or "").split(":")) == 4 else None


class Overlap(NamedTuple):
    """How an account's rows compare with a statement's, within the days of both."""

    account: str
    shared: int
    identical: int
    missing: int
    extra: int


class Nearby(NamedTuple):
    days_apart: float
    memory_id: int
    place: int
    account: str | None
    route: str


def digits(value: Decimal) -> str:
    return f"{value.normalize():f}"


class Held:
    def __init__(self, database: Database, marks: Iterable[RowMark], first: date, last: date) -> None:
        self._scratch = sqlite3.connect("")  # On disk once it outgrows its cache, and gone when closed.
        self._days = (str(first), str(last))
        self._scratch.executescript(_SCRATCH)
        around = (str(first - _MARGIN), str(last + _MARGIN))
        self._scratch.executemany("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?)", _held(database, around))
        self.routes: list[str] = [route for (route,) in self._rows("SELECT DISTINCT route FROM held")]
        self._scratch.executemany("INSERT INTO listed VALUES (?, ?, ?, ?)", marks if self.routes else ())
        self._scratch.executescript(_INDEXES)

    def close(self) -> None:
        self._scratch.close()

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._scratch.execute(sql, parameters).fetchall()

    def overlaps(self) -> Iterator[Overlap]:
        for account, shared, identical, count in self._rows(
            f"""SELECT account, sum({_LISTED_ALIKE}), sum({_LISTED_EXACTLY}),
                    sum(route != 'pending' OR {_LISTED_EXACTLY})
                FROM held WHERE account IS NOT NULL AND day BETWEEN ? AND ? GROUP BY account""",
            *self._days,
        ):
            [(inside,)] = self._rows(
                """SELECT count(*) FROM listed WHERE day > (SELECT min(day) FROM held WHERE account = ?1)
                   AND day < (SELECT max(day) FROM held WHERE account = ?1) AND NOT EXISTS (SELECT 1 FROM held
                   WHERE (held.value, held.day) = (listed.value, listed.day) AND +account = ?1)""",
                account,
            )
            yield Overlap(account, shared, identical, max(count - shared, 0), inside)

    def choose(self, accounts: list[str]) -> None:
        """The statement is these accounts'. A row that it lists word for word answers to no others."""
        self._rows(
            f"""INSERT INTO copies SELECT id, day, value, CASE WHEN {_LISTED_EXACTLY} THEN words || route
                    WHEN route != 'pending' THEN '' END, route
                FROM held WHERE account IN (SELECT value FROM json_each(?)) ORDER BY id""",
            json.dumps(accounts),
        )
        self._rows("DELETE FROM held WHERE id IN (SELECT id FROM copies WHERE words != '')")

    def claim_copy(self, mark: RowMark) -> int | None:
        """The memory of this very row. A bank may have reworded it since."""
        claim = partial(self._claim, "copies", "words", mark.value, mark.day)
        return claim(mark.words + mark.route) or claim("")

    def claim_earlier(self, mark: RowMark) -> int | None:
        """An earlier release may have taken the sum the wrong way round."""
        return self._claim("held", "route", mark.value.lstrip("-"), mark.day, EARLIER)

    def _claim(self, table: str, column: str, *values: str) -> int | None:
        found = self._rows(
            f"SELECT rowid, id FROM {table} WHERE (value, day, {column}) = (?, ?, ?) LIMIT 1", *values
        )
        for row, memory_id in found:
            self._rows(f"DELETE FROM {table} WHERE rowid = ?", row)
            return int(memory_id)
        return None

    def near(self, value: str, route: str, day: date | None, before: int = 0, after: int = 0) -> list[Nearby]:
        """A few rows with this sum, the nearest in days first. With no day, those that have none."""
        first, middle, last = (str(day + timedelta(days)) if day else "" for days in (-before, 0, after))
        rows = f"SELECT abs(julianday(day) - julianday(?3)), id, rowid, account FROM held {_OF_A_SUM}"
        found = self._rows(
            f"""SELECT * FROM ({rows} AND day BETWEEN ?4 AND ?3 ORDER BY day DESC LIMIT {_MOST_NEARBY})
                UNION ALL
                SELECT * FROM ({rows} AND day > ?3 AND day <= ?5 ORDER BY day LIMIT {_MOST_NEARBY})""",
            *(value, route, middle, first, last),
        )
        return sorted(Nearby(apart or 0, id_, place, whose, route) for apart, id_, place, whose in found)

    def take(self, place: int) -> None:
        self._rows("DELETE FROM held WHERE rowid = ?", place)

    def lapsed(self) -> list[int]:
        """The purchases that were pending, and that the statement lacks though it covers their day."""
        found = self._rows(
            """SELECT id FROM copies WHERE route = 'pending' AND value LIKE '-%' AND day >= ? AND day < ?
               AND id IN (SELECT id FROM held)""",
            *self._days,
        )
        return [memory_id for (memory_id,) in found]


def _held(database: Database, days: tuple[str, str]) -> Iterator[tuple[object, ...]]:
    for memory_id, ref, account in database.stream(
        f"""SELECT id, ref, source FROM memories
            WHERE (said_day BETWEEN ?1 AND ?2 OR last_day BETWEEN ?1 AND ?2) AND {_IS_A_ROW}""",
        days,
    ):
        yield memory_id, *ref.split(":", 3), account or ""
    is_earlier = """source IS NULL AND ref IS NULL AND given LIKE '%amounts%'
                    AND EXISTS (SELECT 1 FROM imports WHERE imports.memory_id = memories.id)"""
    for memory_id, value, flow, day in database.stream(
        f"""SELECT id, value, flow, day FROM amounts CROSS JOIN memories ON id = memory_id
            WHERE day BETWEEN ? AND ? AND flow IN ('spent', 'earned') AND status IN ('active', 'done')
            AND NOT {_IS_A_ROW} AND NOT ({is_earlier})""",
        days,
    ):
        yield memory_id, TOLD, day, digits(Decimal(value) * (-1 if flow == "spent" else 1)), "", None
    # One with no date had a heading for it that was not known, and so may belong to any day.
    for memory_id, value, day in database.stream(
        f"""SELECT id, value, ifnull(first_day, '') FROM memories JOIN amounts ON id = memory_id
            WHERE id IN (SELECT memory_id FROM imports) AND {is_earlier}
            AND ifnull(first_day BETWEEN ? AND ?, 1) GROUP BY id""",
        days,
    ):
        yield memory_id, EARLIER, day, digits(abs(Decimal(value))), "", None


def rows_with(store: Store, amount: Amount, first: date, last: date) -> list[Memory]:
    """The statements' rows of those days that count, with this sum in a currency that may be the same."""
    condition = f"""id IN (SELECT memory_id FROM amounts WHERE day BETWEEN ? AND ? AND flow = ?
                           AND CAST(value AS REAL) = ? AND ifnull(unit = ?, 1))
                    AND +status = 'active' AND {_IS_A_ROW} ORDER BY said, id"""
    return [*store.where(condition, [str(first), str(last), amount.flow, float(amount.value), amount.unit])]


def is_edited(database: Database, memory_id: int) -> bool:
    return bool(
        database.value(
            """SELECT 1 FROM versions JOIN changes ON changes.id = change_id WHERE memory_id = ?
               AND before IS NOT NULL AND NOT undone AND action NOT IN ('import', 'undo')""",
            [memory_id],
        )
    )
