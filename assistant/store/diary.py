"""The memories that belong to days gone by."""

import json
from collections.abc import Iterator
from datetime import date

from assistant.core.dates import Period
from assistant.core.memory import Memory
from assistant.store.memories import Store

_YEARS = 60


def on_this_day(store: Store, today: date) -> Iterator[Memory]:
    """From earlier years: what happened on this day before what was only said on it, the weightiest first."""
    days = json.dumps([f"{year}-{today:%m-%d}" for year in range(today.year - _YEARS, today.year)])
    each = "(SELECT value FROM json_each(?))"
    return store.where(
        f"""id IN (SELECT id FROM memories WHERE last_day IN {each} AND first_day = last_day
                   UNION SELECT id FROM memories WHERE said_day IN {each}
                       AND "when" IS NULL AND +kind = 'fact')
            AND +status = 'active' AND +kind IN ('fact', 'event', 'note') AND repeats IS NULL
            ORDER BY importance DESC, amounts != '[]', "when" IS NULL, length(text) > 20 DESC, said
            LIMIT 50""",
        [days, days],
    )


def births(store: Store, before: date) -> Iterator[Memory]:
    """Dates of birth, to the day, that have no yearly rule."""
    return store.where(
        """id IN (SELECT memory_id FROM claims WHERE relation = 'birthday' AND NOT retired)
           AND +status = 'active' AND repeats IS NULL AND +last_day < ? AND length("when") >= 10""",
        [str(before)],
    )


def of_days(store: Store, period: Period) -> Iterator[Memory]:
    """What is dated within the period or, having no date, was said in it. Notes count only if dated."""
    days = [str(period.first), str(period.last)]
    return store.where(
        """id IN (SELECT id FROM memories WHERE last_day >= ? AND first_day <= ?
                  UNION SELECT id FROM memories WHERE said_day BETWEEN ? AND ?
                      AND "when" IS NULL AND +kind != 'note')
           AND +status IN ('active', 'done') AND +kind IN ('fact', 'event', 'todo', 'note')
           ORDER BY coalesce("when", said_at), id""",
        days * 2,
    )


def ticked_in(store: Store, period: Period) -> Iterator[Memory]:
    """What was marked done, or had an occurrence marked done, on one of the days."""
    return store.where(
        """kind IN ('todo', 'event') AND status IN ('active', 'done') AND done_on != '[]'
           AND EXISTS (SELECT 1 FROM json_each(done_on) WHERE substr(value, 1, 10) BETWEEN ? AND ?)
           ORDER BY id""",
        [str(period.first), str(period.last)],
    )
