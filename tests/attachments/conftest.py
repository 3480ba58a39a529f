import pytest

from assistant.index import recognition
from tests.attachments.pictures import encoded, photographed, printed
from tests.server.conftest import api, eventually, start  # noqa: F401


@pytest.fixture
def photo(tmp_path):
    """Call it with a text for the path of a bad photograph of that."""

    def take(text, name="photo.jpg", seed=0):
        (tmp_path / name).write_bytes(encoded(photographed(text, seed)))
        return tmp_path / name

    return take


@pytest.fixture
def scan(tmp_path):
    def make(text, name="scan.pdf"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(encoded(printed(text), "PDF", resolution=60))
        return tmp_path / name

    return make


@pytest.fixture
def extra(monkeypatch):
    """Takes the extra away. Call it to install it again."""
    found = recognition.find_spec
    monkeypatch.setattr(recognition, "find_spec", lambda name: None)
    return lambda: monkeypatch.setattr(recognition, "find_spec", found)
