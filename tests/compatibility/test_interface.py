"""Programs written against the first release keep working. Anything may be added, if it is optional."""

import pytest

from tests.compatibility import first_release
from tests.compatibility.first_release import recorded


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


@pytest.mark.parametrize("part", ["commands", "tools"])
def test_every_call_is_still_taken(part):
    old, new = recorded(part), getattr(first_release, part)()
    assert old.keys() <= new.keys()
    assert [f"{name}: {fault}" for name in old for fault in breaks(old[name], new[name])] == []


def test_every_setting_keeps_its_name_and_default():
    now = first_release.settings()
    assert {name: now.get(name, "gone") for name in recorded("settings")} == recorded("settings")


def test_every_json_key_keeps_its_place_and_type(home, tmp_path, monkeypatch):
    first_release.unpack_store(home)
    first_release.write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    now = first_release.shapes()
    assert [
        (call, key) for call, keys in recorded("shapes").items() for key in keys if key not in now[call]
    ] == []
