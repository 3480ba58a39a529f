from datetime import datetime

import pytest

from assistant.agent.assistant import Assistant
from assistant.agent.conversations import Conversation
from assistant.agent.turn import Audience
from assistant.providers import chosen_model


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
def say(request, profile, open_meteo):
    """Sends a message in one conversation: to the scripted model if the test has one, else offline."""
    if "model_server" in request.fixturenames:
        request.getfixturevalue("model_server")
        profile.settings.model = "openai:scripted"
    assistant = Assistant(profile, chosen_model(profile.settings), Conversation(profile.database))

    def send(message, audience=None, on=None, **more):
        if on:
            profile.settings.now = datetime.fromisoformat(f"{on}T09:00")
            open_meteo.today = profile.settings.now.date()
        turn = assistant.answer(message, audience or Audience(), **more)
        assistant.summarise()
        return turn

    return send


@pytest.fixture
def texts(profile):
    """The active memories' texts, oldest first."""
    return lambda: [memory.text for memory in profile.store.where("status = 'active' ORDER BY id")]
