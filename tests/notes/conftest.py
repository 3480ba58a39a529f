import pytest

from assistant.core.memory import Filters, Kind
from assistant.files.notes.library import Library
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
    return Library(profile)


@pytest.fixture
def stored(profile):
    """Call it for the passages in the record, oldest first."""
    return lambda: sorted(profile.store.newest(Filters(kinds=(Kind.NOTE,))), key=lambda memory: memory.id)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with WebSite() as server:
        yield server
