"""The vector index. Chroma holds only ids and vectors, and follows the record."""

import json
import math
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from chromadb.api import ClientAPI
from chromadb.api.collection_configuration import CreateHNSWConfiguration
from langchain_chroma import Chroma

from assistant.catalogue import Phrase
from assistant.errors import AssistantError, UnavailableError
from assistant.index.chroma.hosts import Host
from assistant.index.embedder import Vectors
from assistant.index.vectors import ensure_adopted, postponable, similarities
from assistant.memory import Filters
from assistant.store.database import Database
from assistant.store.locks import POLL_SECONDS
from assistant.text import shortened

BATCH = 5000  # Chroma takes at most 5,461 at once, and others get the lock between batches.
PROBES = 50
MOST_NAMED = 30_000  # Each id in a query or its result is a variable to SQLite, which allows 32,766.
WIDEST = 8  # Filters that leave under one in this many of the wanted memories are rare enough to list.
FEW = 2000  # To find so few, Chroma would walk its whole graph. Comparing with each is quicker.
GRAPH: CreateHNSWConfiguration = {
    "space": "cosine",
    # With less of either, searches get stuck among texts that differ only in their numbers.
    "max_neighbors": 32,
    "ef_search": 1500,
    # Opening the index inserts again whatever was added since the graph was last saved.
    "sync_threshold": 32,
}


class Index:
    def __init__(self, database: Database, host: Host, embedder_name: Callable[[], str]) -> None:
        self._database = database
        self._host = host
        self._embedder_name = embedder_name

    def catch_up(self) -> None:
        with self._current():
            pass

    def rebuild(self) -> None:
        self._database.set_meta("index_of", "nothing")
        self.catch_up()

    def close(self) -> None:
        self._host.close()

    def is_sound(self) -> bool:
        """Whether the index holds as many vectors as it should, and a sample of them find themselves."""
        database = self._database
        with self._current() as chroma:
            position = self._position()
            kept, dropped = database.rows(
                "SELECT (SELECT count(*) FROM vectors WHERE id <= ?), (SELECT count(*) FROM dropped_vectors)",
                [position],
            )[0]
            if not kept <= chroma._collection.count() <= kept + dropped:
                return False
            sample = database.rows(
                """SELECT vector FROM vectors
                   WHERE id IN (SELECT id FROM vectors WHERE id <= ? ORDER BY random() LIMIT ?)""",
                [position, PROBES],
            )
            nearest = (
                chroma.similarity_search_by_vector_with_relevance_scores(
                    np.frombuffer(row[0], np.float32).tolist(), 1
                )
                for row in sample
            )
            # The search is approximate, so a sound index may miss a few.
            return sum(not hits or hits[0][1] > 0.001 for hits in nearest) <= len(sample) // 10

    def nearest(self, query: Vectors, filters: Filters, limit: int) -> list[int]:
        """The ids of the nearest memories that pass the filters, nearest first."""
        embedder, wanted = self._embedder_name(), 2 * limit
        with self._current() as chroma:
            ensure_adopted(self._database, embedder)
            hits = _closest(chroma, query, wanted)
            found = self._memories_of(hits, filters)
            if limit // WIDEST <= len(found) < limit and found and len(hits) == wanted:
                # The filters pass a fair share, so asking for more is quicker than naming all they pass.
                wanted = 2 * wanted * limit // len(found)
                hits = _closest(chroma, query, wanted)
                found = self._memories_of(hits, filters)
            if len(found) < limit and len(hits) == wanted:
                # The filters took too many, so they must apply before the cut.
                found = self._nearest_allowed(chroma, query, filters, limit)
        ensure_adopted(self._database, embedder)
        return found[:limit]

    def _nearest_allowed(self, chroma: Chroma, query: Vectors, filters: Filters, limit: int) -> list[int]:
        condition, parameters = filters.sql()
        rows = self._database.rows(
            f"""SELECT vectors.id, memory_id FROM memories CROSS JOIN vectors ON memories.id = memory_id
                WHERE {condition} AND +vectors.id <= ?""",
            [*parameters, self._position()],
        )
        if len(rows) <= FEW:
            cosines = similarities(self._database, query, {row["memory_id"] for row in rows})
            return sorted(cosines, key=cosines.__getitem__, reverse=True)
        ids = [str(row["id"]) for row in rows]
        parts = (ids[start : start + MOST_NAMED] for start in range(0, len(ids), MOST_NAMED))
        hits = sorted(hit for part in parts for hit in _closest(chroma, query, 2 * limit, part))
        return self._memories_of(hits, filters)

    def _memories_of(self, hits: list[tuple[float, int]], filters: Filters) -> list[int]:
        ids = [vector_id for _, vector_id in hits]
        condition, parameters = filters.sql()
        rows = self._database.rows(
            f"""SELECT vectors.id, memory_id FROM vectors CROSS JOIN memories ON memories.id = memory_id
                WHERE {condition} AND vectors.id IN (SELECT value FROM json_each(?))""",
            [*parameters, json.dumps(ids)],
        )
        owners = {row["id"]: row["memory_id"] for row in rows}
        return list(dict.fromkeys(owners[vector_id] for vector_id in ids if vector_id in owners))

    @contextmanager
    def _current(self) -> Iterator[Chroma]:
        """The index, once it holds what the record held at the call. Later writes cannot keep it waiting."""
        with _failures_explained(), postponable():
            with self._host.client() as client:
                chroma = self._collection(client)
                if (behind := self._backlog()) <= BATCH:
                    self._advance(chroma)
                    yield chroma
                    return
            goal = self._database.value("SELECT max(id) FROM vectors")
            with self._database.reporter.progress(Phrase("index.indexing"), behind) as advance:
                for _ in range(math.ceil(behind / BATCH)):
                    with self._host.client() as client:
                        self._advance(self._collection(client))
                    advance(BATCH)
                    time.sleep(2 * POLL_SECONDS)  # Whoever waits for the lock gets a turn.
            with self._host.client() as client:
                chroma = self._collection(client)
                self._advance(chroma)
                if self._database.value(
                    "SELECT 1 FROM vectors WHERE id > ? AND id <= ? LIMIT 1", [self._position(), goal]
                ):
                    raise UnavailableError("store.index_restarted")
                yield chroma

    def _collection(self, client: ClientAPI) -> Chroma:
        database = self._database
        chroma = self._open(client)
        if (stamp := _stamp_of(chroma)) and stamp not in (database.meta(self._stamps) or ""):
            # A copy of this store has written there, or this one was restored. Each keeps its own.
            database.set_meta("store", uuid.uuid4().hex)
            chroma = self._open(client)
        embedder = database.meta("embedder")
        if database.meta("index_of") != f"{chroma._collection.id} {embedder}":
            if _stamp_of(chroma):
                chroma.reset_collection()
            with database.transaction():
                database.set_meta("index_of", f"{chroma._collection.id} {embedder}")
                database.set_meta("index_position", 0)
                database.execute("DELETE FROM dropped_vectors")
        return chroma

    def _open(self, client: ClientAPI) -> Chroma:
        name = f"memories-{self._database.meta('store')}"
        settings = client.get_settings()  # Without them, LangChain takes 10 ms to make some it does not use.
        return Chroma(name, client=client, client_settings=settings, collection_configuration={"hnsw": GRAPH})

    @property
    def _stamps(self) -> str:
        return f"stamps {self._host.name}"

    def _position(self) -> int:
        return int(self._database.meta("index_position") or 0)

    def _backlog(self) -> int:
        count: int = self._database.value(
            "SELECT max((SELECT count(*) FROM vectors WHERE id > ?), (SELECT count(*) FROM dropped_vectors))",
            [self._position()],
        )
        return count

    def _advance(self, chroma: Chroma) -> None:
        """Applies one batch of the record's changes. Applying it twice does no harm."""
        database, collection = self._database, chroma._collection
        dropped = [row[0] for row in database.rows("SELECT id FROM dropped_vectors LIMIT ?", [BATCH])]
        added = database.rows(
            "SELECT id, vector FROM vectors WHERE id > ? ORDER BY id LIMIT ?", [self._position(), BATCH]
        )
        if not dropped and not added:
            return
        if database.meta("index_of") != f"{collection.id} {database.meta('embedder')}":
            raise UnavailableError("index.other_embedder")
        # The record knows the old stamp and the new one, since a kill may leave either.
        stamp = uuid.uuid4().hex
        database.set_meta(self._stamps, f"{_stamp_of(chroma)} {stamp}")
        collection.modify(metadata={"stamp": stamp})
        if dropped:
            chroma.delete([str(vector_id) for vector_id in dropped])
        if added:
            names = [str(row["id"]) for row in added]
            vectors = np.stack([np.frombuffer(row["vector"], np.float32) for row in added])
            # LangChain drops hits that have no text, so the id stands in for it.
            collection.upsert(names, vectors, documents=names)
        with database.transaction():
            if added:
                database.set_meta("index_position", added[-1]["id"])
            database.execute(
                "DELETE FROM dropped_vectors WHERE id IN (SELECT value FROM json_each(?))",
                [json.dumps(dropped)],
            )


def _closest(
    chroma: Chroma, query: Vectors, count: int, among: list[str] | None = None
) -> list[tuple[float, int]]:
    """Distances and vector ids, nearest first."""
    hits = chroma.similarity_search_by_vector_with_relevance_scores(
        query.tolist(), min(count, MOST_NAMED), ids=among
    )
    return [(distance, int(hit.page_content)) for hit, distance in hits]


def _stamp_of(chroma: Chroma) -> str:
    """What the last writer left on the collection, or nothing if it is new."""
    return str((chroma._collection.metadata or {}).get("stamp", ""))


@contextmanager
def _failures_explained() -> Iterator[None]:
    try:
        yield
    except (AssistantError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in Chroma's Rust is no `Exception`.
        raise UnavailableError("index.failed", cause=shortened(str(error), 100)) from error
