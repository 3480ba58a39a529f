"""Links a payment that is told to its row, on a statement that was imported before."""

from datetime import date, timedelta

from assistant.core.catalogue import Phrase
from assistant.core.memory import Memory
from assistant.core.structure import Amount
from assistant.core.text import shortened
from assistant.store.memories import Store
from assistant.store.sources.payments import RowMark, rows_with
from assistant.store.structure.indexing import day_of

_POSTING = timedelta(days=5)
_TELLING = timedelta(days=7)


def link_to_rows(store: Store, told: Memory, change: int) -> list[Phrase]:
    """Returns what the reply should say of each payment that a statement holds, or may hold."""
    amounts = (amount for amount in told.amounts if amount.flow in ("spent", "earned"))
    return [phrase for amount in amounts if (phrase := _link(store, told, amount, change))]


def _link(store: Store, told: Memory, amount: Amount, change: int) -> Phrase | None:
    day = date.fromisoformat(day_of(told))
    if not (rows := rows_with(store, amount, day if told.when else day - _TELLING, day + _POSTING)):
        return None
    from assistant.files.transfer.statements import twins

    rows = [row for row in rows if (mark := RowMark.of(row)) and twins.has_room(store, told, mark)]
    if not rows:
        return None
    alike = [row for row in rows if twins.tells_of(twins.words_of(told), row.text, twins.words_of(row))]
    since = [row for row in alike if day_of(row) >= str(day)]
    # Several such rows in the days before show a habit, and this is more likely today's.
    is_listed = bool(since) or len(alike) == 1
    row = since[0] if since else (alike or rows)[-1]
    if is_listed:
        if not since and len(told.amounts) == 1:  # It was told late, and counts on the day that it was paid.
            store.update(store.get(told.id).scheduled(row.schedule), change)
        twins.link(store, store.get(told.id), row, change)
    key = "told_again" if is_listed else "may_be_listed"
    return Phrase(f"statements.{key}", id=row.id, text=shortened(row.text, 60), day=day_of(row))
