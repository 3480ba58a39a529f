"""What the reader takes from a sentence about people."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.core.resources import table
from assistant.understand.reader.claims import claims_in, current_text, reading
from assistant.understand.reader.relations import Reference, relation

LINES = Path(__file__).with_name("statements.txt").read_text("utf-8").splitlines()
STATEMENTS = {
    text.strip(): {claim.strip() for claim in claims.split(";") if claim.strip()}
    for text, _, claims in (line.partition("=>") for line in LINES if line and not line.startswith("#"))
}
RELATIONS = table("data/relations.toml")["relations"]


def worded(claims):
    return {f"{claim.subject} > {claim.relation} > {claim.value}" for claim in claims}


def test_most_sentences_give_just_their_claims():
    wrong = {text: found for text in STATEMENTS if (found := worded(claims_in(text))) != STATEMENTS[text]}
    assert len(wrong) <= 0.13 * len(STATEMENTS), wrong


def test_a_pronoun_means_the_first_name_given():
    assert claims_in("She's coeliac") == ()
    assert worded(claims_in("She's coeliac", ("Lena",))) == {"Lena > diet > coeliac"}
    assert worded(claims_in("她儿子叫浩浩", ("沈立萍",))) == {"沈立萍 > son > 浩浩"}


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Dinner with Josie at Wagamama in Leeds", ("Josie",)),
        ("spent 46.20 at Morrisons", ()),
        ("new kettle £39 at John Lewis", ()),
        ("bought a drill from Wickes for £60", ()),
        ("Greggs 4.20", ()),
        ("dad's chemist is Cohens", ("my father",)),
        ("Rowlands pharmacy shuts at six", ()),
        ("Cohens have the prescription ready", ()),
        ("Hendersons is our garage", ()),
        ("在永辉买菜花了86", ()),
        ("我爸常去的药店是同仁堂", ("我的爸爸",)),
        ("dinner at Josie's on Friday", ("Josie",)),
        ("my appointment is at Dr Okafor's", ("Dr Okafor",)),
        ("周六在王芳家吃饭", ("王芳",)),
    ],
)
def test_towns_and_businesses_are_nobody(text, people):
    assert reading(text).about == people


def test_a_retired_value_is_left_out_and_the_rest_stays():
    text = "My brother Ivo lives in Hull and is a chef"
    claims = tuple(replace(claim, retired=claim.relation == "home") for claim in claims_in(text))
    assert current_text(text, claims) == "My brother Ivo […] and is a chef"


def test_every_relation_refers_to_others_in_the_table_and_reads_back():
    for name in RELATIONS:
        found = relation(name)
        steps = [*found.same_as, *(step for way in found.through for step in way), found.inverse or name]
        assert set(steps) <= set(RELATIONS), name
        for chinese in (False, True):
            reference = Reference("Ivo", (name, "wife"))
            assert Reference.parse(reference.written(chinese)) == reference


PIECES = sorted(
    {piece for text in STATEMENTS for piece in (*text.split(), text[:2], text[-3:])} | {*" ,(İß\n"}
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=10),
    st.sampled_from(["", " "]),
    st.sampled_from([(), ("Lena",)]),
)
def test_any_jumble_is_read_and_its_claims_can_be_retired(pieces, joint, about):
    text = joint.join(pieces)
    claims = claims_in(text, about)
    assert all(claim.subject and claim.value for claim in claims)
    shown = current_text(text, tuple(replace(claim, retired=True) for claim in claims), about, " (no longer)")
    assert (shown != text) == bool(claims)
