"""Programs written against any release keep working. Anything may be added, if it is optional."""

import pytest

from tests.compatibility import releases
from tests.compatibility.releases import FORMATS, recorded
from tests.server.conftest import serving


def breaks(old, new):
    """What a call that was right with the old parameters could meet in the new."""
    yield from (f"{name} is gone" for name in old.keys() - new.keys())
    for name, now in new.items():
        was = old.get(name, now | {"required": False})
        if now["required"] and not was["required"]:
            yield f"{name} is now required"
        if now["choices"] and not set(was["choices"] or [None]) <= set(now["choices"]):
            yield f"{name} takes fewer values"
        if now.get("is_flag") != was.get("is_flag") or (was.get("many") and not now["many"]):
            yield f"{name} takes another number of values"


def broken(old, new):
    assert old.keys() <= new.keys()
    return [f"{name}: {fault}" for name in old for fault in breaks(old[name], new[name])]


def missing(old, new):
    return [(call, key) for call, keys in old.items() for key in keys if key not in new[call]]


@pytest.mark.parametrize("part", ["commands", "tools"])
def test_every_call_is_still_taken(part):
    now = getattr(releases, part)()
    assert [fault for version in FORMATS for fault in broken(recorded(version, part), now)] == []


@pytest.mark.parametrize("version", FORMATS)
def test_every_setting_keeps_its_name_and_default(version):
    old, now = recorded(version, "settings"), releases.settings()
    assert {name: now.get(name, "gone") for name in old} == old


@pytest.mark.parametrize("version", FORMATS)
def test_every_json_key_keeps_its_place_and_type(version, home, tmp_path, monkeypatch):
    releases.unpack_store(version, home)
    releases.write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert missing(recorded(version, "shapes"), releases.shapes(version)) == []


def test_every_route_takes_and_gives_what_it_did(home):
    releases.unpack_store(2, home)
    with serving("127.0.0.1", False) as api:
        assert broken(recorded(2, "routes"), releases.routes(api)) == []
        assert missing(recorded(2, "responses"), releases.responses(api)) == []
