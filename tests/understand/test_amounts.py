"""Amounts are read as people write them, and other numbers are left alone."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.core.errors import InputError
from assistant.core.structure import Amount
from assistant.understand import reader
from assistant.understand.reader.amounts import given_amounts
from assistant.understand.reader.items import list_of


def amounts_in(text):
    return reader.read(text, "fact", (), ["amounts"])["amounts"]


def fits(amount, expected):
    flow, value, unit, party, topic = re.fullmatch(
        r"(\w+) ([\d.]+)(?: ([^@# ]+))?(?: @([^#]+?))?(?: #(.+))?", expected.strip()
    ).groups()
    wanted = Amount(Decimal(value), unit, topic or amount.topic, party or amount.party, flow)
    return amount == wanted


def test_most_phrasings_give_their_amounts():
    wrong, count = [], 0
    for line in Path(__file__).with_name("amount_phrasings.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            count += 1
            text, expected = (part.strip() for part in line.split("=>"))
            found, wanted = amounts_in(text), list(filter(None, expected.split(";")))
            if len(found) != len(wanted) or not all(map(fits, found, wanted)):
                wrong.append(f"{line}  BUT {[tuple(amount.as_json().values()) for amount in found]}")
    assert len(wrong) <= 0.2 * count, "\n".join(wrong)


PIECES = (
    "£ 块 5 1.2 k 两 千 万 半 点 , : / - x each and paid me back owes 借 还 了 给 "
    "weight ran h 分 list add to 清单 《 》 \n"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=12), st.sampled_from(["", " "]))
def test_any_words_give_finite_amounts_and_a_name_or_none(pieces, gap):
    text = gap.join(pieces)
    assert all(amount.value.is_finite() and amount.value >= 0 for amount in amounts_in(text))
    assert list_of(text) != ""


@given(st.decimals("1", "9999999", places=2))
def test_a_sum_is_read_to_the_penny(value):
    assert [(a.value, a.unit, a.flow) for a in amounts_in(f"spent £{value:,} on rent")] == [
        (value, "GBP", "spent")
    ]


def test_given_arguments_win_and_the_text_supplies_the_rest():
    assert given_amounts(amounts_in("coffee £3"), "none", None, None, None) == ()
    assert given_amounts(amounts_in("Aldi £40"), "40", None, "Groceries", None) == (
        Amount(Decimal(40), "GBP", "groceries"),
    )
    assert given_amounts(amounts_in("helped Tom out"), "20 EUR", "lent", None, "Tom") == (
        Amount(Decimal(20), "EUR", None, "Tom", "lent"),
    )
    with pytest.raises(InputError):
        given_amounts(amounts_in("lunch"), "a lot", None, None, None)
