"""The vector index. Chroma holds only ids and vectors, and follows the record."""

import math
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np
from chromadb.api import ClientAPI
from chromadb.api.collection_configuration import CreateHNSWConfiguration
from chromadb.api.models.Collection import Collection
from langchain_chroma import Chroma

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.errors import AssistantError, UnavailableError
from assistant.core.memory import Filters
from assistant.core.text import shortened
from assistant.index.chroma.folder import ChromaFolder
from assistant.index.chroma.server import ChromaServer
from assistant.index.embedder import Vectors
from assistant.index.vectors import ensure_adopted, postponable, similarities
from assistant.store import vectors as stored
from assistant.store.database import Database
from assistant.store.locks import POLL_SECONDS

BATCH = 5000  # Chroma takes at most 5,461 at once, and others get the lock between batches.
PROBES = 50
MOST_NAMED = 30_000  # Each id in a query or its result is a variable to SQLite, which allows 32,766.
WIDEST = 8  # Filters that leave under one in this many of the wanted memories are rare enough to list.
FEW = 2000  # To find so few, Chroma would walk its whole graph. Comparing with each is quicker.
TAIL = 512  # So many vectors that the index lacks are compared one by one, which spares a search a write.
GRAPH: CreateHNSWConfiguration = {
    "space": "cosine",
    # With less of either, searches get stuck among texts that differ only in their numbers.
    "max_neighbors": 32,
    "ef_search": 1500,
    # Opening the index inserts again whatever was added since the graph was last saved.
    "sync_threshold": 32,
}

Hit = tuple[float, int]
"""A distance, and a vector's id."""


@dataclass(frozen=True)
class _Opened:
    client: ClientAPI
    collection: Collection
    chroma: Chroma
    stamp: str
    position: int
    """The id of the last vector that it holds."""


class Index:
    """Any number of threads may search at once. Only opening and writing take the lock."""

    def __init__(self, database: Database, settings: Settings, embedder_name: Callable[[], str]) -> None:
        self._database = database
        url, token = settings.chroma_url, settings.chroma_token
        self._host = ChromaServer(database, url, token) if url else ChromaFolder(database)
        self._embedder_name = embedder_name
        self._read: _Opened | None = None
        """As the last use left it, once it has been searched: Chroma's first search writes too."""

    def catch_up(self) -> None:
        with self._current():
            pass

    def keep_near(self) -> None:
        """Catches up before so many vectors are missing that a search would have to."""
        if self._backlog() > TAIL // 2:
            self.catch_up()

    def rebuild(self) -> None:
        self._database.set_meta("index_of", "nothing")
        self.catch_up()

    def close(self) -> None:
        self._read = None
        self._host.close()

    def is_sound(self) -> bool:
        """Whether the index holds as many vectors as it should, and a sample of them find themselves."""
        database = self._database
        with self._current() as index:
            kept = stored.count(database, up_to=index.position)
            if not kept <= index.collection.count() <= kept + len(stored.dropped(database)):
                return False
            sample = stored.sample(database, index.position, PROBES)
            nearest = (_closest(index, np.frombuffer(vector, np.float32), 1) for vector in sample)
            # The search is approximate, so a sound index may miss a few.
            return sum(not hits or hits[0][0] > 0.001 for hits in nearest) <= len(sample) // 10

    def nearest(self, query: Vectors, filters: Filters, limit: int) -> list[int]:
        """The ids of the nearest memories that pass the filters, nearest first."""
        embedder, found = self._embedder_name(), None
        ensure_adopted(self._database, embedder)
        if (index := self._read) and self._host.is_open(index.client):
            # Another thread or process may close or delete it meanwhile. Then the lock is needed after all.
            with suppress(UnavailableError), _failures_explained():
                found = self._nearest(index, query, filters, limit) if self._follows(index) else None
        if found is None:
            with self._current() as index:
                ensure_adopted(self._database, embedder)
                found, self._read = self._nearest(index, query, filters, limit), index
        ensure_adopted(self._database, embedder)
        return found[:limit]

    def _follows(self, index: _Opened) -> bool:
        """Whether it is this record's, and lacks only a few of the newest vectors."""
        database, now = self._database, index.client.get_collection(index.collection.name)
        known = database.meta(self._stamps) or ""
        return (
            database.meta("index_of") == self._identity(now) == self._identity(index.collection)
            and all(stamp in known for stamp in (index.stamp, _stamp_of(now)))
            and stored.count(database, above=index.position) <= TAIL
        )

    def _nearest(self, index: _Opened, query: Vectors, filters: Filters, limit: int) -> list[int]:
        newest = stored.after(self._database, index.position, TAIL).items()
        tail = [
            (1 - float(np.frombuffer(v, np.float32) @ query), i) for i, v in newest if len(v) == query.nbytes
        ]
        hits = _closest(index, query, wanted := 2 * limit)

        def passing(hits: list[Hit]) -> list[int]:
            ids = [vector_id for _, vector_id in sorted(hits)]
            owners = stored.owners(self._database, ids, filters)
            return list(dict.fromkeys(owners[vector_id] for vector_id in ids if vector_id in owners))

        found = passing(hits)
        if limit // WIDEST <= len(found) < limit and found and len(hits) == wanted:
            # The filters pass a fair share, so asking for more is quicker than naming all they pass.
            hits = _closest(index, query, wanted := 2 * wanted * limit // len(found))
            found = passing(hits)
        if len(found) < limit and len(hits) == wanted:
            # The filters took too many, so they must apply before the cut.
            allowed = stored.allowed(self._database, filters, index.position)
            if len(allowed) <= FEW:
                cosines = similarities(self._database, query, {*allowed.values(), *passing(tail)})
                return sorted(cosines, key=cosines.__getitem__, reverse=True)
            ids = list(map(str, allowed))
            parts = (ids[start : start + MOST_NAMED] for start in range(0, len(ids), MOST_NAMED))
            return passing(tail + [hit for part in parts for hit in _closest(index, query, 2 * limit, part)])
        return passing(hits + tail) if tail else found

    @contextmanager
    def _current(self) -> Iterator[_Opened]:
        """The index, once it holds what the record held at the call. Later writes cannot keep it waiting."""
        database = self._database
        with _failures_explained(), postponable():
            with self._host.client() as client:
                index = self._collection(client)
                if (behind := self._backlog()) <= BATCH:
                    yield self._advanced(index)
                    return
            goal = stored.last_id(database)
            with database.reporter.progress(Phrase("index.indexing"), behind) as advance:
                for _ in range(math.ceil(behind / BATCH)):
                    with self._host.client() as client:
                        self._advanced(self._collection(client))
                    advance(BATCH)
                    time.sleep(2 * POLL_SECONDS)  # Whoever waits for the lock gets a turn.
            with self._host.client() as client:
                index = self._advanced(self._collection(client))
                if stored.count(database, above=index.position, up_to=goal):
                    raise UnavailableError("store.index_restarted")
                yield index

    def _collection(self, client: ClientAPI) -> _Opened:
        database, index = self._database, self._open(client)
        if index.stamp not in (database.meta(self._stamps) or ""):
            # A copy of this store has written there, or this one was restored. Each keeps its own.
            database.set_meta("store", uuid.uuid4().hex)
            index = self._open(client)
        if database.meta("index_of") == self._identity(index.collection):
            return index
        if index.stamp:
            client.delete_collection(index.collection.name)
            index = self._open(client)
        with database.transaction():
            database.set_meta("index_of", self._identity(index.collection))
            database.set_meta("index_position", 0)
            stored.note_removed(database, stored.dropped(database))
        return replace(index, position=0)

    def _open(self, client: ClientAPI) -> _Opened:
        name = f"memories-{self._database.meta('store')}"
        settings = client.get_settings()  # Without them, LangChain takes 10 ms to make some it does not use.
        chroma = Chroma(
            name, client=client, client_settings=settings, collection_configuration={"hnsw": GRAPH}
        )
        collection = client.get_collection(name)
        return _Opened(client, collection, chroma, _stamp_of(collection), self._position())

    def _identity(self, collection: Collection) -> str:
        return f"{collection.id} {self._database.meta('embedder')}"

    @property
    def _stamps(self) -> str:
        return f"stamps {self._host.name}"

    def _position(self) -> int:
        return int(self._database.meta("index_position") or 0)

    def _backlog(self) -> int:
        return max(stored.count(self._database, above=self._position()), len(stored.dropped(self._database)))

    def _advanced(self, index: _Opened) -> _Opened:
        """Applies one batch of the record's changes. Applying it twice does no harm."""
        database, collection = self._database, index.collection
        dropped, added = stored.dropped(database, BATCH), stored.after(database, index.position, BATCH)
        if not dropped and not added:
            return index
        if database.meta("index_of") != self._identity(collection):
            raise UnavailableError("index.other_embedder")
        # The record knows the old stamp and the new one, since a kill may leave either.
        stamp = uuid.uuid4().hex
        database.set_meta(self._stamps, f"{index.stamp} {stamp}")
        collection.modify(metadata={"stamp": stamp})
        if dropped:
            collection.delete(list(map(str, dropped)))
        if added:
            names = list(map(str, added))
            vectors = np.stack([np.frombuffer(vector, np.float32) for vector in added.values()])
            # LangChain drops hits that have no text, so the id stands in for it.
            collection.upsert(names, vectors, documents=names)
        index = replace(index, stamp=stamp, position=max(added, default=index.position))
        with database.transaction():
            database.set_meta("index_position", index.position)
            stored.note_removed(database, dropped)
        if (read := self._read) and read.client is index.client and read.collection.id == collection.id:
            self._read = index
        return index


def _closest(index: _Opened, query: Vectors, count: int, among: list[str] | None = None) -> list[Hit]:
    hits = index.chroma.similarity_search_by_vector_with_relevance_scores(
        query.tolist(), min(count, MOST_NAMED), ids=among
    )
    return [(distance, int(hit.page_content)) for hit, distance in hits]


def _stamp_of(collection: Collection) -> str:
    """What the last writer left on the collection, or nothing if it is new."""
    return str((collection.metadata or {}).get("stamp", ""))


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except (AssistantError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in Chroma's Rust is no `Exception`.
        raise UnavailableError("index.failed", cause=shortened(str(error), 100)) from error
