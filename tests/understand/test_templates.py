"""Every entry in data/language fits its own examples."""

import pytest

from assistant.core.resources import shipped, table
from assistant.understand import templates

ENTRIES = {
    f"{path.stem}.{name}": entry
    for path in sorted(shipped("data/language").glob("*.toml"))
    for name, entry in table(f"data/language/{path.name}").items()
    if isinstance(entry, dict) and name != "words" and ("en" in entry or "zh" in entry)
}


def slots_of(name, text):
    if not ENTRIES[name].get("anywhere"):
        return templates.match(name, text)
    found = templates.find(name, text)
    return found.slots if found else None


@pytest.mark.parametrize("name", ENTRIES)
def test_an_entry_fits_its_examples_and_not_its_counterexamples(name):
    entry = ENTRIES[name]
    assert entry["examples"]
    for example in entry["examples"]:
        text = example if isinstance(example, str) else example["text"]
        slots = slots_of(name, text)
        assert slots is not None, text
        if not isinstance(example, str):
            assert slots == example["slots"], text
    assert [text for text in entry.get("never", ()) if slots_of(name, text) is not None] == []
