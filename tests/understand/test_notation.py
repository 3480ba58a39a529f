"""The template notation, on an area made for the purpose."""

import pytest

from assistant.core.resources import table
from assistant.understand import notation, templates

AREA = {
    "words": {"unit": ["kg", "kilo[s]", "公斤"]},
    "add": {
        "en": ["(add|put) {items} (to|on) [my] {list} list"],
        "zh": ["把{items}加到{list}(清单|里)"],
        "unless": ["?"],
    },
    "weight": {"en": ["{n:number} {unit:unit}"]},
    "ask": {"en": ["what's {who}'s *", "ok then"]},
    "chain": {"zh": ["{a}的{b}的{c}的{d}的{e}的{f}完"]},
}


@pytest.fixture(autouse=True)
def area(monkeypatch):
    monkeypatch.setattr(templates, "table", lambda name: AREA if "sample" in name else table(name))


@pytest.mark.parametrize(
    ("name", "text", "slots"),
    [
        ("add", "Please ADD Milk, eggs  to my Tesco list, thanks!", {"items": "Milk, eggs", "list": "Tesco"}),
        ("add", "put tomatoes on shopping list", {"items": "tomatoes", "list": "shopping"}),
        ("add", "幫我把 雞蛋、iPad 加到購物清單吧。", {"items": "雞蛋、iPad", "list": "購物"}),
        ("add", "add milk to my list list?", None),
        ("add", "address it to my mailing list", None),
        ("add", f"add {'milk ' * 100} to my shopping list", None),
        ("weight", "７０.２kg", {"n": "７０.２", "unit": "kg"}),
        ("weight", "70 公斤", {"n": "70", "unit": "公斤"}),
        ("ask", "whats James’s number", {"who": "James"}),
        ("ask", "whats James number", None),
        ("ask", "OK then", {}),
        ("chain", "完" + "的" * 399, None),
    ],
)
def test_whole_texts(name, text, slots):
    assert templates.match(f"sample.{name}", text) == slots


def test_places_in_a_text():
    found = templates.find_all("sample.weight", "From 71.5 Kilos to 70kg, not 3 kgb")
    assert [(each.start, each.text) for each in found] == [(5, "71.5 Kilos"), (19, "70kg")]
    assert found[1].spans == {"n": (19, 21), "unit": (21, 23)}


@pytest.mark.parametrize("template", ["(a|b", "a]", "[a)"])
def test_unbalanced_brackets_are_refused(template):
    with pytest.raises(ValueError, match="Unbalanced"):
        notation.parsed(template, notation.Part)
