"""What a server needs: searches that only read, from many threads, with a worker behind them."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from assistant.core.memory import Filters
from assistant.index.chroma import collection, folder
from assistant.search.ranking import search
from assistant.search.worker import embedding_behind
from tests.durability.conftest import embeddings  # noqa: F401
from tests.durability.support import add, by_vector, opened
from tests.index.test_index import files_of, kept_open, parcels

pytestmark = pytest.mark.usefixtures("embeddings")


def nearest(profile, text):
    return profile.index.nearest(profile.embedder.embed([text])[0][0], Filters(), 5)[0]


@kept_open
def test_a_read_takes_no_lock_and_writes_nothing_and_still_finds_what_is_new(profile, monkeypatch):
    add(profile, *parcels("ann", 40))
    assert by_vector(profile, "parcel ann7x") == "parcel ann7x"
    before, flushed = files_of(profile), []
    monkeypatch.setattr(folder, "flush_to_disk", flushed.append)
    [tea] = add(profile, "green tea")
    with folder.index_lock(profile.database):
        [hit] = search(profile, "green tea", limit=1)
        assert (hit.memory.id, nearest(profile, "green tea")) == (tea, tea)
    assert (files_of(profile), flushed, profile.context.warnings) == (before, [], [])


def test_many_threads_search_while_the_worker_indexes_and_the_index_is_discarded(profile, monkeypatch):
    monkeypatch.setattr(collection, "TAIL", 4)
    monkeypatch.setattr("assistant.search.worker.PATIENCE_SECONDS", 60)
    profile = profile.within(type(profile.context)(profile.settings.changed(rerank=False)))

    def converse(name):
        own = profile.within(profile.context.anew())
        for number, text in enumerate(parcels(name, 6)):
            [saved] = add(own, text)
            [hit] = search(own, text, limit=1)
            assert (hit.memory.id, hit.similarity) == (saved, pytest.approx(1, abs=0.01))
            if (name, number) == ("ann", 3) and os.name != "nt":
                folder.ChromaFolder(own.database).discard()
        return own.context.warned()

    with embedding_behind(profile), ThreadPoolExecutor(4) as threads:
        assert list(threads.map(converse, ["ann", "bo", "cy", "di"])) == [[]] * 4
    assert profile.index.is_sound()


def test_a_search_does_not_embed_a_long_queue_or_wait_for_it(monkeypatch):
    with opened(rerank=False) as profile:
        add(profile, *parcels("ann", 100))
        embed, may_go_on, searcher = profile.embedder.embed, threading.Event(), threading.current_thread()

        def held(texts):
            assert len(texts) == 1 if threading.current_thread() is searcher else may_go_on.wait(60)
            return embed(texts)

        monkeypatch.setattr(profile.embedder, "embed", held)
        with embedding_behind(profile):
            assert search(profile, "ann7x")[0].memory.text == "parcel ann7x"
            may_go_on.set()
        assert "100 memories are still being prepared" in profile.context.warned()[0]
