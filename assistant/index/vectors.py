"""Keeps each memory's vectors in the record, so that the index can always be rebuilt."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext

import numpy as np
from filelock import FileLock, Timeout

from assistant.core.catalogue import Phrase
from assistant.core.errors import StoreError, UnavailableError
from assistant.core.reporting import Reporter
from assistant.index.embedder import Embedder, Vectors
from assistant.store import vectors as stored
from assistant.store.database import DamagedError, Database

BATCH = 128
LONG_QUEUE = 2000
NEWEST = 32
"""How many of a long queue a search embeds beside an import: enough for what the user has just said."""


@contextmanager
def postponable() -> Iterator[None]:
    """Wraps upkeep that a search does in passing. A full disk or a busy record only puts it off."""
    try:
        yield
    except DamagedError:
        raise
    except StoreError as error:
        raise UnavailableError("store.upkeep_postponed", cause=error.phrase) from error


@contextmanager
def import_under_way(database: Database) -> Iterator[bool]:
    """Tells other processes that this one will embed the queue. Yields False if one has said so first."""
    lock = FileLock(database.path.with_name("embedding.lock"), mode=0o600)
    with ExitStack() as stack:
        is_first = True
        try:
            stack.enter_context(lock.acquire(blocking=False))
        except OSError as error:  # With no lock to be had, each process sees to itself.
            is_first = not isinstance(error, Timeout)
        yield is_first


@postponable()
def embed_pending(
    database: Database,
    embedder: Embedder,
    reporter: Reporter,
    on_the_way: Callable[[], None] = lambda: None,
    after_batch: Callable[[], None] = lambda: None,
) -> int:
    """Embeds what lacks vectors, and returns how many were refused. Each batch is committed.

    `on_the_way` is called after every few thousand.
    """
    _adopt(database, embedder, reporter)
    total, last = stored.queue(database)
    if not total:
        return 0
    failed, done, below = 0, 0, last + 1
    with (
        import_under_way(database) if total > LONG_QUEUE else nullcontext(),
        reporter.progress(Phrase("index.embedding"), total) as advance,
    ):
        while batch := stored.queued(database, below, BATCH):
            below = batch[-1].ticket
            failed += _embed(database, embedder, batch)
            advance(len(batch))
            after_batch()
            if (done := done + len(batch)) >= LONG_QUEUE:
                on_the_way()
                done = 0
    if failed:
        reporter.warn(Phrase("index.some_unembedded", count=failed))
    return failed


@postponable()
def embed_for_a_search(
    database: Database, embedder: Embedder, reporter: Reporter, after_batch: Callable[[], None] = lambda: None
) -> None:
    """Like `embed_pending`, but of a long queue that another process is working on, only the newest."""
    total, last = stored.queue(database)
    with import_under_way(database) if total > LONG_QUEUE else nullcontext(True) as is_ours:
        if is_ours:
            embed_pending(database, embedder, reporter, after_batch=after_batch)
            return
    _adopt(database, embedder, reporter)
    if newest := stored.queued(database, last + 1, NEWEST):
        _embed(database, embedder, newest)
    reporter.warn(Phrase("index.import_under_way", count=f"{total - len(newest):,}"))


def similarities(database: Database, query: Vectors, memory_ids: Iterable[int]) -> dict[int, float]:
    """The cosine of each memory's nearest window, for those that have vectors."""
    best: dict[int, float] = {}
    for memory_id, vector in stored.of_memories(database, memory_ids, query.nbytes):
        cosine = float(np.frombuffer(vector, np.float32) @ query)
        best[memory_id] = max(cosine, best.get(memory_id, -1.0))
    return best


def ensure_adopted(database: Database, embedder_name: str) -> None:
    """Another process may switch the record to its own embedder at any moment."""
    if database.meta("embedder") != embedder_name:
        raise UnavailableError("index.other_embedder")


def _adopt(database: Database, embedder: Embedder, reporter: Reporter) -> None:
    """Drops another embedder's vectors, which cannot be compared with this one's."""
    # A provider's name needs an answer from it, so a mistyped one never costs the old vectors.
    if database.meta("embedder") == embedder.name:
        return
    with database.transaction():
        previous = database.meta("embedder")
        if previous not in (None, embedder.name):
            reporter.inform(Phrase("index.embedder_changed", old=previous, new=embedder.name))
            stored.queue_all(database)
        database.set_meta("embedder", embedder.name)


def _embed(database: Database, embedder: Embedder, batch: list[stored.Queued]) -> int:
    """Returns how many the embedder refused. They stay queued."""
    shown = [entry for entry in batch if embedder.is_local or not entry.private]
    try:
        embedded = dict(zip(shown, embedder.embed([e.text for e in shown]), strict=True)) if shown else {}
    except UnavailableError:
        embedder.embed(["ready"])  # Raises if the fault is the service's and not a text's.
        if len(batch) == 1:
            return 1
        half = len(batch) // 2
        return _embed(database, embedder, batch[:half]) + _embed(database, embedder, batch[half:])
    with database.transaction():
        ensure_adopted(database, embedder.name)
        for entry in batch:  # One that a provider may not see gets no vectors, and is found by keyword.
            stored.keep(database, entry, (vector.tobytes() for vector in embedded.get(entry, ())))
    return 0
