"""Stores conversations, their steps and what they cost."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any, Self

from assistant.core.config import Price
from assistant.core.errors import InputError
from assistant.core.steps import Call, Pending, Step
from assistant.core.text import well_formed
from assistant.store.database import Database

if TYPE_CHECKING:
    from assistant.core.cards import Card


@dataclass
class Focus:
    """What the next message may lean on."""

    topic: str | None = None  # such as question, agenda or weather
    query: str | None = None
    place: str | None = None
    days: tuple[str, str] | None = None
    list_name: str | None = None
    total: dict[str, Any] = field(default_factory=dict)
    """The arguments of the total that was just given."""
    people: list[str] = field(default_factory=list)
    material: str = ""
    """Piped text, as the model saw it."""
    more: Call | None = None
    pending: Pending | None = None
    operation: str | None = None
    """That of the last request."""

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        """A key that is not known, as in turns of format 1, is left out."""
        known = {entry.name: values[entry.name] for entry in fields(cls) if values.get(entry.name)}
        if "more" in known:
            known["more"] = Call(**known["more"])
        if "pending" in known:
            known["pending"] = Pending.from_json(known["pending"])
        return cls(**known)


@dataclass(frozen=True)
class PastTurn:
    at: datetime
    message: str = ""
    answer: str = ""
    saved: list[int] = field(default_factory=list)
    cited: list[int] = field(default_factory=list)
    focus: Focus = field(default_factory=Focus)
    id: int = 0


def turn_of(row: sqlite3.Row) -> PastTurn:
    return PastTurn(
        datetime.fromisoformat(row["at"]),
        row["message"],
        row["answer"],
        json.loads(row["saved"]),
        json.loads(row["cited"]),
        Focus.from_json(json.loads(row["focus"])),
        row["id"],
    )


@dataclass
class Conversation:
    """It gets its id when its first turn is recorded."""

    _database: Database
    id: int | None = None

    @classmethod
    def known(cls, database: Database, conversation_id: int | None) -> Self:
        query = "SELECT 1 FROM conversations WHERE id = ?"
        if conversation_id is not None and not database.value(query, [str(conversation_id)]):  # No overflow.
            raise InputError("agent.unknown_conversation", id=conversation_id)
        return cls(database, conversation_id)

    def last_turns(self, count: int) -> list[PastTurn]:
        """Oldest first."""
        rows = self._database.rows(
            "SELECT * FROM turns WHERE conversation_id = ? ORDER BY id DESC LIMIT ?", [self.id, count]
        )
        return [turn_of(row) for row in reversed(rows)]

    def summary(self) -> tuple[str, int]:
        """The summary, and the id of the last turn that it covers."""
        rows = self._database.rows(
            "SELECT summary, summarised_up_to FROM conversations WHERE id = ?", [self.id]
        )
        return (rows[0][0], rows[0][1]) if rows else ("", 0)

    def set_summary(self, summary: str, up_to: int) -> None:
        self._database.execute(
            "UPDATE conversations SET summary = ?, summarised_up_to = ? WHERE id = ?",
            [summary, up_to, self.id],
        )

    def record(
        self, turn: PastTurn, steps: list[Step], seen: list[int], log_days: int, cards: "Sequence[Card]" = ()
    ) -> int:
        """Returns the turn's id."""
        database, at, today = self._database, turn.at.isoformat(), turn.at.date()
        with database.transaction():
            # A purge in another process may have removed the conversation with its last turn.
            started = database.execute(
                "INSERT OR IGNORE INTO conversations (id, started_at) VALUES (?, ?)", [self.id, at]
            )
            conversation_id = self.id or started.lastrowid
            as_json = map(_json, (turn.saved, turn.cited, asdict(turn.focus)))
            turn_id = database.execute(
                """INSERT INTO turns (conversation_id, at, message, answer, saved, cited, focus)
                   VALUES (?, ?, ?, ?, ?, ?, ?)""",
                [conversation_id, at, turn.message, turn.answer, *as_json],
            ).lastrowid
            database.execute(
                """INSERT INTO turn_memories
                   SELECT id, ? FROM memories WHERE id IN (SELECT value FROM json_each(?))""",
                [turn_id, _json([*turn.cited, *seen])],
            )
            for step in steps:
                call = step.call
                database.execute(
                    "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [
                        *(turn_id, str(today), call.thought, call.tool, _json(call.input)),
                        *(well_formed(step.result.text), step.seconds, *call.tokens),
                    ],
                )
            if cards:
                drawn = _json([card.as_json() for card in cards])
                database.execute("INSERT INTO cards VALUES (?, ?, ?)", [turn_id, str(today), drawn])
            for table in ("steps", "cards"):
                database.execute(
                    f"DELETE FROM {table} WHERE day < ?", [str(today - timedelta(min(log_days, 36_500)))]
                )
        self.id = conversation_id
        return turn_id or 0


def _json(value: object) -> str:
    return well_formed(json.dumps(value, ensure_ascii=False))


def latest_id(database: Database) -> int | None:
    found: int | None = database.value("SELECT conversation_id FROM turns ORDER BY id DESC LIMIT 1")
    return found


def count_usage(
    database: Database, day: date, model: str, model_calls: int, input_tokens: int, output_tokens: int
) -> None:
    database.execute(
        """INSERT INTO usage VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
           model_calls = model_calls + excluded.model_calls,
           input_tokens = input_tokens + excluded.input_tokens,
           output_tokens = output_tokens + excluded.output_tokens""",
        [str(day), model, model_calls, input_tokens, output_tokens],
    )


def recent_messages(database: Database, count: int) -> list[str]:
    """What the user typed, newest first."""
    return database.column("SELECT message FROM turns ORDER BY id DESC LIMIT ?", [count])


def conversations(database: Database, limit: int | None, offset: int = 0) -> Iterator[dict[str, Any]]:
    """Most recently used first."""
    rows = database.stream(
        """SELECT conversations.id, started_at, last.at AS last_at, counted.turns, first.message AS title
           FROM (SELECT conversation_id, count(*) AS turns, min(id) AS first_id, max(id) AS last_id
                 FROM turns GROUP BY conversation_id) AS counted
           JOIN conversations ON conversations.id = counted.conversation_id
           JOIN turns AS first ON first.id = first_id JOIN turns AS last ON last.id = last_id
           ORDER BY last_id DESC LIMIT ? OFFSET ?""",
        [limit or -1, offset],
    )
    return map(dict, rows)


def count(database: Database) -> int:
    return int(database.value("SELECT count(DISTINCT conversation_id) FROM turns"))


def turns(database: Database, conversation_id: int, after: int = 0) -> list[int]:
    """Their ids, oldest first."""
    query = "SELECT id FROM turns WHERE conversation_id = ? AND id > ? ORDER BY id"
    return database.column(query, [conversation_id, after])


def turn_json(database: Database, turn_id: int) -> dict[str, Any]:
    """What the record holds of a turn, under the keys of an answer."""
    [turn] = database.rows(
        "SELECT turns.*, cards FROM turns LEFT JOIN cards ON turn_id = turns.id WHERE id = ?", [turn_id]
    )
    steps = database.rows(
        "SELECT thought, tool, input, output, round(seconds, 3) AS seconds FROM steps WHERE turn_id = ?",
        [turn_id],
    )
    pending = json.loads(turn["focus"]).get("pending")
    return {
        **{name: turn[name] for name in ("id", "at", "message", "answer")},
        "saved": json.loads(turn["saved"]),
        "cited": list(dict.fromkeys(json.loads(turn["cited"]))),
        "steps": [dict(step) | {"input": json.loads(step["input"])} for step in steps],
        "cards": json.loads(turn["cards"] or "[]"),
        "pending": pending and pending["question"],
    }


def logged_steps(database: Database, conversation_id: int | None, limit: int | None) -> list[dict[str, Any]]:
    """The latest steps, oldest first."""
    rows = database.rows(
        """SELECT conversation_id AS conversation, at, thought, tool, input, output,
                  round(seconds, 3) AS seconds, input_tokens, output_tokens
           FROM steps JOIN turns ON turns.id = turn_id WHERE conversation_id = coalesce(?, conversation_id)
           ORDER BY steps.id DESC LIMIT ?""",
        [conversation_id, limit or -1],
    )
    return [dict(row) | {"input": json.loads(row["input"])} for row in reversed(rows)]


def usage_by_day(database: Database, prices: dict[str, Price]) -> list[dict[str, Any]]:
    """A price may be set for `provider:model` or for the model alone. With none, the cost is null."""
    totals = [dict(row) for row in database.rows("SELECT * FROM usage ORDER BY day, model")]
    for total in totals:
        price = prices.get(total["model"]) or prices.get(total["model"].partition(":")[2])
        total["cost"] = price and round(
            (total["input_tokens"] * price.input + total["output_tokens"] * price.output) / 1e6, 6
        )
    return totals
