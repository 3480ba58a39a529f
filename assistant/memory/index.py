"""The vector index. Chroma holds only ids and vectors, and follows the record."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

import numpy as np
from chromadb.api import ClientAPI
from langchain_chroma import Chroma
from langchain_core.embeddings import Embeddings

from assistant.catalogue import Phrase
from assistant.errors import AssistantError, UnavailableError
from assistant.memory.database import Database
from assistant.memory.embedder import Vectors
from assistant.memory.model import Filters
from assistant.reporting import Reporter
from assistant.text import shortened

BATCH = 5000  # Chroma takes at most 5,461 at once, and others get the lock between batches.


class Host(Protocol):
    """Where the index lives: a folder or a server."""

    def client(self) -> AbstractContextManager[ClientAPI]: ...


class Index:
    def __init__(self, database: Database, host: Host, reporter: Reporter) -> None:
        self._database = database
        self._host = host
        self._reporter = reporter

    def catch_up(self) -> None:
        with self._current():
            pass

    def nearest(self, query: Vectors, filters: Filters, limit: int) -> list[int]:
        """The ids of the nearest memories that pass the filters, nearest first."""
        condition, parameters = filters.sql()
        allowed = f"FROM vectors CROSS JOIN memories ON memories.id = memory_id WHERE {condition}"
        with self._current() as chroma:
            hits = chroma.similarity_search_by_vector(query.tolist(), 2 * limit)
            found = self._memories_of([hit.page_content for hit in hits], allowed, parameters)
            if len(found) < limit and len(hits) == 2 * limit:
                # The filters took too many, so they must apply before the cut.
                rows = self._database.rows(
                    f"SELECT vectors.id {allowed} AND vectors.id <= ?", [*parameters, self._position()]
                )
                ids = [str(row[0]) for row in rows]
                hits = chroma.similarity_search_by_vector(query.tolist(), 2 * limit, ids=ids) if ids else []
                found = self._memories_of([hit.page_content for hit in hits], allowed, parameters)
        return found[:limit]

    def _memories_of(self, vector_ids: list[str], allowed: str, parameters: list[object]) -> list[int]:
        ids = [int(vector_id) for vector_id in vector_ids]
        rows = self._database.rows(
            f"SELECT vectors.id, memory_id {allowed} AND vectors.id IN (SELECT value FROM json_each(?))",
            [*parameters, json.dumps(ids)],
        )
        owners = {vector_id: memory_id for vector_id, memory_id in rows}
        return list(dict.fromkeys(owners[vector_id] for vector_id in ids if vector_id in owners))

    @contextmanager
    def _current(self) -> Iterator[Chroma]:
        """The index, once it has caught up with the record."""
        try:
            with self._host.client() as client:
                chroma = self._collection(client)
                if not (behind := self._advance(chroma)):
                    yield chroma
                    return
            with self._reporter.progress(Phrase("index.indexing"), behind) as advance:
                while behind:
                    with self._host.client() as client:
                        before, behind = behind, self._advance(self._collection(client))
                    advance(before - behind)
            with self._host.client() as client:
                chroma = self._collection(client)
                self._advance(chroma)
                yield chroma
        except AssistantError:
            raise
        except Exception as error:  # Chroma raises many types, and none may stop keyword search.
            raise UnavailableError("index.failed", cause=shortened(str(error), 100)) from error

    def _collection(self, client: ClientAPI) -> Chroma:
        chroma = Chroma(
            f"memories-{self._database.meta('store')}",
            _StoredVectors(self._database),
            client=client,
            collection_configuration={"hnsw": {"space": "cosine"}},
        )
        if self._database.meta("index_of") != self._identity(chroma):
            chroma.reset_collection()
            with self._database.transaction():
                self._database.set_meta("index_of", self._identity(chroma))
                self._database.set_meta("index_position", 0)
        return chroma

    def _identity(self, chroma: Chroma) -> str:
        """Changes when the collection was made anew or the embedder was changed."""
        return f"{chroma._collection.id} {self._database.meta('embedder')}"

    def _position(self) -> int:
        return int(self._database.meta("index_position") or 0)

    def _advance(self, chroma: Chroma) -> int:
        """Applies one batch of the record's changes, and returns how many are left."""
        database, position = self._database, self._position()
        dropped = [row[0] for row in database.rows("SELECT id FROM dropped_vectors LIMIT ?", [BATCH])]
        added = [
            row[0]
            for row in database.rows(
                "SELECT id FROM vectors WHERE id > ? ORDER BY id LIMIT ?", [position, BATCH]
            )
        ]
        if not dropped and not added:
            return 0
        if held := [str(vector_id) for vector_id in dropped if vector_id <= position]:
            chroma.delete(held)
        if names := [str(vector_id) for vector_id in added]:
            chroma.add_texts(names, ids=names)
        position = max([position, *added])
        with database.transaction():
            database.set_meta("index_position", position)
            database.execute(
                "DELETE FROM dropped_vectors WHERE id IN (SELECT value FROM json_each(?))",
                [json.dumps(dropped)],
            )
        left: int = database.value(
            "SELECT (SELECT count(*) FROM vectors WHERE id > ?) + (SELECT count(*) FROM dropped_vectors)",
            [position],
        )
        return left


class _StoredVectors(Embeddings):
    """The "texts" that Chroma gets are ids of vectors in the record, so no user text reaches it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        # A vector deleted this instant is queued as dropped, so any other may stand in for it.
        vector = self._database.value("SELECT vector FROM vectors WHERE id = ?", [int(text)])
        vector = vector or self._database.value("SELECT vector FROM vectors LIMIT 1")
        values: list[float] = np.frombuffer(vector, np.float32).tolist()
        return values
