from datetime import date

import pytest

from assistant.agent.assistant import Assistant
from assistant.config import load_settings
from assistant.context import Audience, Context
from assistant.llm.providers import chosen_model


class Person(Audience):
    """Somebody at a terminal, who gives the same answer to every question."""

    can_be_asked = True

    def __init__(self, agrees=True, city=""):
        self.agrees, self.city, self.questions = agrees, city, []

    def confirm(self, question):
        self.questions.append(question)
        return self.agrees

    def ask(self, question):
        self.questions.append(question)
        return self.city


@pytest.fixture
def person():
    return Person


@pytest.fixture
def configure(monkeypatch):
    """Call it with settings for the messages that follow."""

    def change(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"ASSISTANT_{name.upper()}", str(value))

    return change


@pytest.fixture
def say(request, profile, open_meteo, configure):
    """Sends a message in one conversation: to the scripted model if the test has one, else offline."""
    if "model_server" in request.fixturenames:
        request.getfixturevalue("model_server")
        configure(model="openai:scripted")
    assistant, turns = Assistant(chosen_model(load_settings())), []

    def send(message, audience=None, on=None, **more):
        if on:
            configure(now=on if "T" in on else f"{on}T09:00")
            open_meteo.today = date.fromisoformat(on[:10])
        conversation = turns[-1].conversation.id if turns else None
        context = Context(load_settings(), audience or Audience(), conversation=conversation)
        turns.append(assistant.answer(profile.within(context), message, **more))
        assistant.tidy_up(turns[-1])
        return turns[-1]

    return send


@pytest.fixture
def texts(profile):
    """The active memories' texts, oldest first."""
    return lambda: [memory.text for memory in profile.store.where("status = 'active' ORDER BY id")]
