"""Balances and lists agree with a dictionary through any adds, edits, forgets and undos."""

import random
from decimal import Decimal

import pytest

from assistant.operations.lists import editing
from assistant.operations.memories import saving
from assistant.operations.memories.saving import Edit
from assistant.operations.money import accounts
from assistant.operations.money.figures import Query

LOANS = {
    "Tom": [
        ("I lent Tom £{}", "lent"),
        ("Tom paid me back £{}", "repaid"),
        ("I borrowed £{} from Tom", "borrowed"),
    ],
    "老陈": [("老陈找我借了{}元", "lent"), ("老陈还了我{}元", "repaid"), ("我找老陈借了{}元", "borrowed")],
}
THINGS = {"shopping": ["rice", "soap", "酱油", "limes"], "packing": ["tent", "soap", "护照"]}


def step(profile, chance, loans, items):
    """Makes one change, and returns what the plain model holds after it."""
    name = chance.choice(list(THINGS))
    thing, action = (
        chance.choice(THINGS[name]),
        chance.choice(["lend", "lend", "edit", "forget", "item", "item"]),
    )
    if action == "item":
        how = chance.choice(["done", "remove"]) if (name, thing) in items else "add"
        editing.edit(profile, name, **{how: [thing]})
        return loans, items ^ {(name, thing)}
    number = chance.choice(list(loans)) if loans and action != "lend" else None
    if number and action == "forget":
        profile.store.forget([number])
        return {key: loan for key, loan in loans.items() if key != number}, items
    person = chance.choice(list(LOANS))
    (sentence, way), value = chance.choice(LOANS[person]), Decimal(chance.randrange(1, 100_000)) / 100
    if number:
        saving.edit(profile, number, Edit(text=sentence.format(value)))
    else:
        number = saving.add(profile, sentence.format(value), Edit()).added.memory.id
    return loans | {number: (person, way, value)}, items


def balance(loans, person):
    lent, repaid, borrowed = (
        sum(value for *loan, value in loans.values() if loan == [person, way])
        for way in ("lent", "repaid", "borrowed")
    )
    return lent - borrowed - (repaid if lent else 0)  # Repaying a loan that was never told makes no debt.


@pytest.mark.parametrize("seed", range(5))
def test_balances_and_lists_follow_every_change(profile, seed):
    chance, states = random.Random(seed), [({}, frozenset())]
    for _ in range(50):
        if states[1:] and chance.random() < 0.25:
            saving.undo(profile)
            states.pop()
        else:
            states.append(step(profile, chance, *states[-1]))
        loans, items = states[-1]
        for person in LOANS:
            found = accounts.total(profile, Query(person=person, find="balance")).figures
            assert sum(f.value for f in found) == balance(loans, person)
        assert {(name, item.memory.text) for name in THINGS for item in editing.items(profile, name)} == items
