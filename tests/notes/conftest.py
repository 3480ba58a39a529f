from functools import partial
from types import SimpleNamespace

import pytest

from assistant.core.memory import Filters, Kind
from assistant.operations import notes
from tests.notes.web_site import WebSite


class Folder:
    def __init__(self, path):
        self.path = path
        path.mkdir()

    def __str__(self):
        return str(self.path)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file


@pytest.fixture
def vault(tmp_path):
    return Folder(tmp_path.resolve() / "vault")


@pytest.fixture
def library(profile, monkeypatch):
    """Leaves embedding to the next search, so that tests of reading need not wait for it."""
    monkeypatch.setattr(profile, "catch_up", lambda: None)
    operations = (notes.add, notes.sync, notes.holdings, notes.remove)
    return SimpleNamespace(**{each.__name__: partial(each, profile) for each in operations})


@pytest.fixture
def stored(profile):
    """Call it for the passages in the record, oldest first."""
    return lambda: sorted(profile.store.newest(Filters(kinds=(Kind.NOTE,))), key=lambda memory: memory.id)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with WebSite() as server:
        yield server
