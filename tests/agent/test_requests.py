"""Requests do not see each other, and each is recorded whatever becomes of it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from zoneinfo import ZoneInfo

import pytest

from assistant.agent.assistant import Assistant
from assistant.core.config import load_settings
from assistant.core.context import Audience, Context
from assistant.operations.memories import saving
from assistant.operations.memories.tools import update_memory
from assistant.operations.tool import Caller


def test_two_threads_keep_their_own_language_zone_and_warnings(profile):
    both_running = threading.Barrier(2, timeout=60)

    class Meeting(Audience):
        def on_call(self, call):
            both_running.wait()

    def ask(zone, message):
        context = Context(load_settings(zone=ZoneInfo(zone)), Meeting())
        return Assistant(None).answer(profile.within(context), message)

    with ThreadPoolExecutor(2) as pool:
        english, chinese = pool.map(
            ask, ["Europe/Paris", "Asia/Tokyo"], ["Dentist tomorrow at 3pm", "明天下午三点开会"]
        )
    whens = [profile.store.get(turn.saved[0]).when for turn in (english, chinese)]
    assert whens == ["2026-03-11T15:00:00+01:00", "2026-03-11T15:00:00+09:00"]
    assert (english.answer.startswith("Saved"), chinese.answer.startswith("已")) == (True, True)
    assert english.conversation.id != chinese.conversation.id
    assert english.context.warnings is not chinese.context.warnings


def test_undo_takes_back_the_conversations_own_change(cli, texts):
    first = cli("ask", "My bike is green", "--json").json["conversation"]
    for text in ("My car is red", "My boat is blue"):
        cli("ask", text)
    cli("ask", "undo", "--conversation", first)
    assert texts() == ["My car is red", "My boat is blue"]
    cli("ask", "undo")
    assert texts() == ["My car is red"]


def test_a_yes_counts_only_in_the_conversation_that_was_asked(cli, texts):
    cli("memory", "add", "My bike is green")
    asked = cli("ask", "forget #1", "--json")
    assert (asked.code, '"pending": "Forget #1' in asked.out) == (1, True)
    cli("ask", "yes")
    assert len(texts()) == 1
    cli("ask", "yes", "--conversation", 1)
    assert texts() == []


def test_a_turn_that_crashes_is_recorded_as_failed(say, profile, monkeypatch):
    monkeypatch.setattr(saving, "add", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        say("My bike is green")
    assert "ZeroDivisionError" in profile.database.value("SELECT answer FROM turns")


def test_an_update_applies_every_argument(profile):
    profile.store.add(profile.store.draft("post the parcel"))
    [memory] = update_memory.run(
        Caller(profile), update_memory.call("", id=1, status="done", text="new")
    ).written
    assert (memory.text, memory.status, profile.store.get(1).status) == ("new", "done", "replaced")
