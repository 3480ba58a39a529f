"""The index stays open between searches, filters apply before the cut, and an import delays nobody."""

import os
import random

import numpy as np
import pytest

from assistant.core.memory import Filters
from assistant.index import vectors
from assistant.index.chroma import collection
from assistant.index.chroma import folder as chroma_folder
from tests.durability.conftest import embeddings  # noqa: F401
from tests.durability.support import add, by_vector, exit_code, opened

pytestmark = pytest.mark.usefixtures("embeddings")
kept_open = pytest.mark.skipif(os.name == "nt", reason="Windows closes the index after each use.")


def kept(profile):
    return chroma_folder._kept.get(profile.settings.profile_folder / "index")


def files_of(profile):
    paths = (profile.settings.profile_folder / "index").rglob("*")
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths if path.is_file()}


def index_elsewhere(*texts):
    with opened() as other:
        add(other, *texts)
        other.catch_up()


def parcels(owner, count):
    return [f"parcel {owner}{number}x" for number in range(count)]


@kept_open
@pytest.mark.parametrize("texts", [[], ["red wine"], parcels("bo", 40)], ids=["read", "one", "many"])
def test_the_client_is_kept_only_until_another_process_has_used_the_index(profile, texts):
    add(profile, "green tea")
    profile.catch_up()
    client, collection = kept(profile), profile.database.meta("index_of")
    assert (by_vector(profile, "tea"), kept(profile)) == ("green tea", client)
    assert exit_code(index_elsewhere, *texts) == 0
    assert [by_vector(profile, text) for text in texts[-3:]] == texts[-3:]
    assert by_vector(profile, "tea") == "green tea"
    assert kept(profile) not in (client, None)
    assert profile.database.meta("index_of") == collection


@kept_open
def test_closing_a_client_that_others_have_overtaken_writes_nothing(profile):
    for texts in (parcels("ann", 40), ["green tea"]):  # The last is in memory, and not in the saved graph.
        add(profile, *texts)
        profile.catch_up()
    assert exit_code(index_elsewhere, *parcels("bo", 40)) == 0
    before = files_of(profile)
    assert kept(profile)
    profile.close()
    assert (kept(profile), files_of(profile)) == (None, before)


def test_processes_that_write_by_turns_lose_no_vector(profile):
    texts = []
    for turn, count in enumerate((3, 40, 20)):
        ours, theirs = parcels(f"ann{turn}n", count), parcels(f"bo{turn}n", count)
        add(profile, *ours)
        profile.catch_up()
        assert exit_code(index_elsewhere, *theirs) == 0
        texts += [*ours, *theirs]
    queries = [rows[0] for rows in profile.embedder.embed(texts)]
    with profile.index._current() as index:
        assert np.max(index.collection.query(queries, n_results=1)["distances"]) < 1e-5


def test_two_profiles_in_one_process_share_an_index_that_is_discarded(profile):
    add(profile, "green tea")
    profile.catch_up()
    with opened() as other:
        chroma_folder.ChromaFolder(other.database).discard()
        add(other, "red wine")
        assert [by_vector(each, "wine") for each in (other, profile)] == ["red wine"] * 2


@pytest.mark.parametrize("every", [1, 2, 5, 11, 97])
def test_a_filter_of_any_rarity_gives_what_an_exact_search_gives(profile, monkeypatch, every):
    monkeypatch.setattr(collection, "FEW", 10)
    store, tagged = profile.store, []
    chance, words = random.Random(0), [f"w{number}" for number in range(60)]
    with profile.database.transaction():
        for number in range(300):
            tags = ["wanted"] * (number % every == 0)
            memory = store.add(store.draft(" ".join(chance.choices(words, k=30)), tags=tags)).memory
            tagged += [memory.id] * len(tags)
    profile.catch_up()
    query = profile.embedder.embed([" ".join(words[:20])])[0][0]
    cosines = vectors.similarities(profile.database, query, tagged)
    found = profile.index.nearest(query, Filters(tags=("wanted",)), 16)
    assert [cosines[i] for i in found] == pytest.approx(sorted(cosines.values())[::-1][:16], abs=1e-5)


def test_allowed_vectors_are_searched_in_parts_and_merged(profile, monkeypatch):
    monkeypatch.setattr(collection, "MOST_NAMED", 6)
    monkeypatch.setattr(collection, "FEW", 0)
    add(profile, *(f"tea n{number}x" for number in range(10)))
    drafts = [profile.store.draft(f"tea {'leaf ' * n}", tags=["far"]) for n in range(20, 2, -1)]
    ids = [profile.store.add(draft).memory.id for draft in drafts]
    profile.catch_up()
    assert (
        profile.index.nearest(profile.embedder.embed(["tea"])[0][0], Filters(tags=("far",)), 3) == ids[:-4:-1]
    )


def test_a_question_does_not_wait_for_an_import_elsewhere(cli, profile, monkeypatch):
    monkeypatch.setattr(vectors, "LONG_QUEUE", 50)
    add(profile, *parcels("ann", 100), "green tea")
    with vectors.import_under_way(profile.database):
        result = cli("memory", "search", "ann7x", "--json")
    assert result.json[0]["text"] == "parcel ann7x"
    assert "still preparing 69 memories" in result.err
    assert profile.database.value("SELECT max(memory_id) FROM unembedded") == 69
    assert cli("memory", "search", "tea").err == ""
    assert profile.database.value("SELECT count(*) FROM unembedded") == 0


def test_an_import_indexes_as_it_embeds(profile, monkeypatch):
    monkeypatch.setattr(vectors, "LONG_QUEUE", 200)
    add(profile, *parcels("ann", 300))
    embed, positions = profile.embedder.embed, []

    def watched(texts):
        positions.append((len(texts), profile.index._position()))
        return embed(texts)

    monkeypatch.setattr(profile.embedder, "embed", watched)
    profile.catch_up()
    assert positions[-3:] == [(128, 0), (128, 0), (44, 256)]


def test_the_first_question_after_a_large_import_says_what_it_waits_for(cli, profile):
    add(profile, *parcels("ann", 500))
    assert "Preparing memories for search" in cli("ask", "Where is parcel ann7x?").err
