"""Questions that name somebody otherwise than the answer does."""

import pytest

IVO = [
    "My brother Ivo lives in Hull",
    "Ivo's wife is Lena",
    "Lena is a nurse",
    "My colleague Sam lives in York",
]
ZHOU = ["我同事周明远住在苏州", "周明远电话13800138000", "我表姐李芳电话13900139000"]


@pytest.mark.parametrize(
    ("told", "questions", "wanted"),
    [
        (IVO, ["what does my brother's wife do"], "nurse"),
        (IVO, ["who is my brother's wife"], "Lena"),
        (IVO, ["what's the name of the one who lives in York"], "Sam"),
        (IVO, ["where does Ivo live", "and Sam?"], "York"),
        (IVO, ["who is Lena", "what does she do"], "nurse"),
        (ZHOU, ["周明远的电话是多少"], "13800138000"),
        (ZHOU, ["住在苏州的那个人电话多少"], "13800138000"),
        (ZHOU, ["周明远电话多少", "那李芳呢"], "13900139000"),
        (ZHOU, ["周明远住哪", "他电话多少"], "13800138000"),
    ],
)
def test_the_answer_is_about_whoever_was_meant(cli, say, told, questions, wanted):
    for text in told:
        cli("memory", "add", text)
    assert wanted in [say(question).answer for question in questions][-1].splitlines()[0]


def test_a_card_does_not_give_a_stopped_medicine_as_current(cli):
    for text in ("Dad takes ramipril 5mg", "Dad takes aspirin", "the doctor took dad off the ramipril"):
        cli("memory", "add", text)
    details = cli("people", "dad", "--json").json["details"]
    assert {each["id"]: each["value"] for each in details} == {
        2: "aspirin",
        3: "was ramipril 5mg, but since: “the doctor took dad off the ramipril”",
    }
