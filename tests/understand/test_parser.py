"""The parser's contract, and its score on wordings that it was not trained on."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.core.requests import ChangeList, Question
from assistant.understand import parser
from assistant.understand.labels import KEPT
from assistant.understand.parser import parse
from training import corpus

HERE = Path(__file__).parent
TELLS = {"statement", "todo", "done", "cancel", "correction"}
ASKS = {"question", "agenda", "weather"}


def rows(name):
    lines = (HERE / "messages" / name).read_text("utf-8").splitlines()
    return [(set(label.split("+")), message) for label, message in (line.split("\t") for line in lines)]


def is_kept(message):
    return any(request.operation in KEPT for request in parse(message))


def test_statements_are_kept_or_offered_though_many_hold_question_words():
    told = [message for _, message in rows("statements.tsv")]
    lost = [message for message in told if not is_kept(message)]
    unoffered = [message for message in lost if not getattr(parse(message)[0], "may_tell", False)]
    assert len(lost) <= 0.13 * len(told), lost
    assert len(unoffered) <= 0.08 * len(told), unoffered


def test_questions_are_not_kept():
    asked = [message for labels, message in rows("questions.tsv") if labels <= ASKS]
    kept = list(filter(is_kept, asked))
    assert len(kept) <= 0.05 * len(asked), kept


@pytest.mark.parametrize("name", ["several_in_one.tsv", "small_talk_and_tasks.tsv", "todos_and_changes.tsv"])
def test_other_messages_are_kept_if_they_tell_something(name):
    wrong = [message for labels, message in rows(name) if is_kept(message) != bool(labels & TELLS)]
    assert len(wrong) <= 0.12 * len(rows(name)), wrong


def test_things_for_a_list_are_told_apart():
    lines = (HERE / "list_phrasings.txt").read_text("utf-8").splitlines()
    cases = [line.split(" => ") for line in lines if not line.startswith("#")]
    wrong = [
        message
        for message, items in cases
        if [item for r in parse(message) if isinstance(r, ChangeList) for item in r.items]
        != items.split("; ")
    ]
    assert len(wrong) <= 0.2 * len(cases), wrong


def test_a_request_is_typed_and_the_command_shows_it(cli):
    [move] = cli("understand", "the dentist has moved to Friday at 4pm", "--json").json
    assert (move["operation"], move["when"], 0.5 < move["confidence"] <= 1) == ("move", "Friday at 4pm", True)
    assert "dentist" in move["ref"]["words"]
    assert "when: Friday at 4pm" in cli("understand", "the dentist has moved to Friday at 4pm").out
    assert cli("memory", "list", "--json").json == []


def test_a_message_may_hold_several_requests():
    read = parse("Dentist on Friday at 3pm. What's the weather tomorrow?")
    assert [request.operation for request in read] == ["event", "weather"]


def test_a_pasted_text_is_kept_whole():
    text = "Minutes\nCancel the dentist.\nForget the gate code.\n" + "Nothing else was agreed. " * 30
    [request] = parse(text)
    assert (request.operation, request.fact) == ("fact", text.strip())


@pytest.mark.parametrize(
    ("message", "operation"),
    [
        ("undo", "undo"),
        ("remind me to buy a kettle", "todo"),
        ("Where is my passport?", "recall"),
        ("护照在哪", "recall"),
        ("what's on this week", "agenda"),
        ("the dentist is cancelled", "fact"),
        ("周五的会改到周一了", "fact"),
    ],
)
def test_with_no_download_templates_read_and_nothing_is_changed(monkeypatch, message, operation):
    monkeypatch.setattr(parser, "parser_model", lambda: None)
    assert [request.operation for request in parse(message)] == [operation]


WORDS = re.split(
    "  ?",
    "remind me to moved cancelled £ 5 1.2 k 两 千 半 块 欠 改到 了 ? 吗 #3 list : , and he \n 🙂 \u202e 3pm",
)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=4), min_size=1, max_size=14),
    st.sampled_from(["", " "]),
)
def test_any_message_gives_requests_that_can_be_printed(pieces, gap):
    for request in parse("x" + gap.join(pieces)):
        assert 0 <= request.as_json()["confidence"] <= 1
        assert not isinstance(request, Question) or isinstance(request.question, str)


def test_the_corpus_is_well_formed_and_its_splits_share_no_lot():
    splits = [corpus.lots(split) for split in ("train", "tuning", "test")]
    assert sum(map(len, splits)) == len(set().union(*splits)) >= 150
    assert sum(len(lot) for split in splits for lot in split.values()) >= 20_000
