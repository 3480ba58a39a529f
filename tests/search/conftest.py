from dataclasses import replace
from datetime import datetime

import pytest

from assistant.core.errors import UnavailableError
from assistant.core.memory import Filters
from assistant.index.embedder import load_embedder
from assistant.profile import Profile
from assistant.search.ranking import search
from assistant.understand.dates import read_schedule


@pytest.fixture(scope="session")
def embedders():
    return []


@pytest.fixture(autouse=True)
def one_embedder(embedders, monkeypatch):
    """The real embedder, loaded once for all of these tests."""

    def loaded(profile):
        if not embedders:
            embedders.append(load_embedder(profile.settings, profile.context))
        return embedders[0]

    monkeypatch.setattr(Profile, "embedder", property(loaded))


@pytest.fixture
def no_vectors(one_embedder, monkeypatch):
    def refuse(profile):
        raise UnavailableError("index.no_download", cause="offline")

    monkeypatch.setattr(Profile, "embedder", property(refuse))


@pytest.fixture
def say(profile):
    """Stores texts, on the day `on` if that is given, and returns the last."""

    def store(*texts, on=None, **fields):
        now = profile.store.clock()
        said = datetime.fromisoformat(f"{on}T12:00").replace(tzinfo=now.tzinfo) if on else now
        with profile.database.transaction():
            for text in texts:
                draft = replace(profile.store.draft(text), said_at=said.isoformat(), **fields)
                stored = profile.store.insert(draft.scheduled(read_schedule(text, said)), None)
        return stored

    return store


@pytest.fixture
def find(profile):
    def texts(query, limit=5, **filters):
        return [hit.memory.text for hit in search(profile, query, Filters(**filters), limit)]

    return texts
