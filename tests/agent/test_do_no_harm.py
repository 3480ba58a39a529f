"""The five rules of conduct hold whatever a parser makes of a message, so these feed it made-up readings."""

import tempfile
from contextlib import closing, contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.agent.assistant import Assistant
from assistant.core import requests
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Kind
from assistant.core.requests import Ref
from assistant.operations.history import changes
from assistant.operations.recall import search
from assistant.profile import Profile
from assistant.understand.terms import terms
from tests.servers.openai_compatible import calls, says

STORED = {
    "Dentist on Friday at 3pm": Kind.EVENT,
    "Train to Leeds on Saturday at 9am": Kind.EVENT,
    "renew the travel insurance": Kind.TODO,
    "Rent is £900 a month, paid to Hartley": Kind.FACT,
}
THINGS = ["dentist", "train to Leeds", "travel insurance", "rent"]
MARK = "quokka"
few = settings(max_examples=12)


@st.composite
def changing(draw, owners=("",), sure=(True,)):
    """A message with a word of its own in it, and some reading of it as a change."""
    words = draw(st.sampled_from(owners)) + draw(st.sampled_from(THINGS))
    shared = {
        "text": f"{words} is now Monday, £80 says {MARK}",
        "ref": Ref(words),
        "is_sure": draw(st.sampled_from(sure)),
    }
    return draw(
        st.sampled_from(
            [
                requests.Reschedule(operation="move", when="Monday", **shared),
                requests.Reschedule(operation="cancel", **shared),
                requests.Revise(operation="revise", new="£80", **shared),
                requests.Revise(operation="correct", new="£80", **shared),
                requests.Complete(operation="done", items=(words,), says_more=True, **shared),
            ]
        )
    )


@contextmanager
def after(request):
    """The profile once the request has been carried out, and what it held before."""
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Profile(Context(load_settings(home=home)))) as profile,
    ):
        before = [
            profile.store.add(profile.store.draft(text, kind=kind)).memory for text, kind in STORED.items()
        ]
        with patch("assistant.agent.turn.reading_of", lambda *given: [request]):
            Assistant(None).answer(profile, request.text)
        yield profile, before


def as_now(profile, memories):
    return profile.store.many(memory.id for memory in memories)


@few
@given(changing(("", "Mum's "), (True, False)))
def test_what_was_said_is_found_by_its_words(request):
    with after(request) as (profile, _):
        hits = search.search(profile, MARK, search.filters_of(profile, [], None, None, None), 3).hits
        assert any(MARK in f"{hit.memory.text} {hit.memory.original}" for hit in hits)


@few
@given(changing(("Mum's ", "my brother's ", "Priya's ")))
def test_somebody_elses_change_touches_nothing_of_yours(request):
    with after(request) as (profile, before):
        assert as_now(profile, before) == before


@few
@given(changing())
def test_a_change_touches_only_what_it_names_and_loses_no_other_clause(request):
    with after(request) as (profile, before):
        for old, new in zip(before, as_now(profile, before), strict=True):
            assert old == new or set(terms(request.ref.words)) <= set(terms(old.text))
        active = " ".join(memory.text for memory in profile.store.where("status = 'active'"))
        assert "Hartley" in active


@few
@given(changing(sure=(False,)))
def test_doubt_changes_nothing_that_was_stored(request):
    with after(request) as (profile, before):
        assert as_now(profile, before) == before


@few
@given(changing())
def test_every_change_is_listed_and_can_be_taken_back_after_other_saves(request):
    with after(request) as (profile, before):
        later = profile.store.add(profile.store.draft("the gate sticks")).memory
        listed = changes.recent(profile)
        assert bool(listed) == (as_now(profile, before) != before)
        for change in listed:
            changes.revert(profile, change.id)
        assert as_now(profile, [*before, later]) == [*before, later]


def test_a_change_that_alters_nothing_is_not_reported_as_one(say, profile):
    say("Dentist on Friday at 3pm")
    assert "already" in say("the dentist has moved to Friday at 3pm").answer
    assert changes.recent(profile) == []


def test_one_change_is_put_back_in_words(say, texts):
    for message in ("Dentist on Friday at 3pm", "the dentist has moved to Monday", "my locker is 12"):
        say(message)
    assert "Dentist" in say("what did you change?").answer
    say("put the dentist back to what it was")
    assert texts() == ["Dentist on Friday at 3pm", "my locker is 12"]


def test_sixty_to_dos_are_cleared_at_once(say, profile, texts):
    for number in range(60):
        profile.store.add(profile.store.draft(f"task {number}", kind=Kind.TODO))
    say("clear my to-do list")
    say("yes")
    assert texts() == []


@pytest.mark.parametrize(
    ("stored", "message", "new"),
    [
        ("My passport is in the desk", "Tell me in Chinese where my passport is", "我的护照在书桌里"),
        ("我的护照在书桌里", "用英文告诉我护照在哪", "My passport is in the desk"),
        ("Dentist on Friday at 3pm", "Mum's dentist is cancelled", "Mum's dentist is cancelled"),
    ],
)
def test_a_model_changes_nothing_that_was_not_asked_for(say, profile, model_server, stored, message, new):
    memory = profile.store.add(profile.store.draft(stored)).memory
    model_server.script(calls("update_memory", {"id": 1, "text": new}), says("Done."))
    assert say(message).focus.pending
    assert profile.store.get(1) == memory


def test_with_a_model_the_model_reads_and_what_it_leaves_unsaved_is_kept(say, profile, model_server, texts):
    profile.store.add(profile.store.draft("passport appointment on 10 June at 9.15"))
    model_server.script(says("I see."))
    turn = say("they rang, the passport appointment has moved to friday 11th at 3")
    assert (turn.usage.model_calls, profile.store.get(1).when[:10]) == (1, "2026-06-10")
    assert "they rang" in texts()[-1]


@pytest.mark.parametrize(
    "message",
    [
        "I was diagnosed with diabetes, keep this private",
        "keep this private: I see a therapist",
        "我在吃抗抑郁药，这条保密",
    ],
)
def test_news_told_in_confidence_is_saved_and_marked(say, profile, message):
    say("My bike is green")
    say(message)
    assert [memory.private for memory in profile.store.where("1 ORDER BY id")] == [False, True]
