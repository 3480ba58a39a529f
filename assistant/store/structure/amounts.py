"""The amounts of the memories that still count."""

import json
from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from assistant.core.dates import Period
from assistant.core.memory import Memory
from assistant.core.structure import Flow
from assistant.store.database import Database
from assistant.store.memories import Store

_COUNTING = "amounts CROSS JOIN memories ON id = memory_id WHERE status IN ('active', 'done')"

# A tag may also have been typed into the sentence.
_TAGGED = """AND (? IN (SELECT tag.value FROM json_each(tags) AS tag)
                  OR instr(lower(text) || ' ', '#' || ? || ' '))"""


class AmountEntry(NamedTuple):
    memory_id: int
    text: str
    day: str
    value: Decimal
    unit: str | None = None
    topic: str | None = None
    party: str | None = None
    flow: Flow = "counted"


def entries(
    database: Database,
    flows: Collection[Flow],
    period: Period | None = None,
    with_a_party: bool = False,
    terms: Collection[str] = (),
    tag: str = "",
) -> list[AmountEntry]:
    """Oldest first. `terms` leave out each memory that holds none of them, unless its amounts were given."""
    holding = """AND (memory_id IN (SELECT rowid FROM keywords WHERE keywords MATCH ?)
                      OR given != '[]' OR party IS NOT NULL)"""
    rows = database.rows(
        f"""SELECT id, text, day, value, unit, topic, party, flow FROM {_COUNTING}
            AND flow IN (SELECT value FROM json_each(?)) AND day BETWEEN ? AND ?
            {"AND party IS NOT NULL" * with_a_party} {holding * bool(terms)} {_TAGGED * bool(tag)}
            ORDER BY day, id, amounts.rowid""",
        [
            json.dumps(list(flows)),
            *_days(period),
            *([" OR ".join(f'"{term}"' for term in terms)] if terms else []),
            *[tag] * 2 * bool(tag),
        ],
    )
    return [AmountEntry(number, text, day, Decimal(value), *rest) for number, text, day, value, *rest in rows]


def usual_currency(database: Database) -> str | None:
    """The one used on most days, so that a week abroad does not change it."""
    found: str | None = database.value(
        f"""SELECT unit FROM {_COUNTING} AND flow NOT IN ('measured', 'counted') AND unit IS NOT NULL
            GROUP BY unit ORDER BY count(DISTINCT day) DESC, count(*) DESC, min(id) LIMIT 1"""
    )
    return found


def with_other_figures(store: Store, period: Period | None, limit: int) -> Iterator[Memory]:
    """Among the period's last memories, the short ones that hold no amount."""
    return store.where(
        """id IN (SELECT id FROM memories WHERE said_day BETWEEN ? AND ? ORDER BY said_day DESC LIMIT ?)
           AND +kind IN ('fact', 'event') AND +status = 'active' AND amounts = '[]'
           AND length(text) < 80""",
        [*_days(period), limit],
    )


def _days(period: Period | None) -> tuple[str, str]:
    return (str(period.first), str(period.last)) if period else (str(date.min), str(date.max))
