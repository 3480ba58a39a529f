import re
from string import Formatter

import pytest

from assistant.core.resources import shipped, table

AREAS = sorted(path.stem for path in shipped("data/messages").glob("*.toml"))


def fields(template):
    return {name.partition(".")[0] for _, name, _, _ in Formatter().parse(template) if name}


def is_a_template(area, name):
    path = f"data/language/{area}.toml"
    return shipped(path).exists() and name in table(path) | table(path).get("words", {})


@pytest.mark.parametrize("area", sorted(set(AREAS) - {"when"}))
def test_both_languages_say_the_same_things(area):
    for name, entry in table(f"data/messages/{area}.toml").items():
        assert fields(entry["en"]) - {"count"} == fields(entry["zh"]) - {"count"}, name


def test_every_key_in_the_source_is_in_the_catalogue():
    source = "".join(path.read_text("utf-8") for path in shipped("assistant").rglob("*.py"))
    used = set(re.findall(rf'"({"|".join(AREAS)})\.(\w*[a-z])"(?! \+)', source))
    files = {"db", "txt", "lock", "seal", "toml", "json", "html", "completion", "tools"}
    assert len(used) > 200
    assert [
        (area, name)
        for area, name in used
        if name not in files
        and name not in table(f"data/messages/{area}.toml")
        and not is_a_template(area, name)
    ] == []
