"""Answers messages: chooses the planner, runs it, and records the turn."""

from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from assistant.agent.conversations import Conversation, count_usage
from assistant.agent.guards import date_said
from assistant.agent.offline_planner import OfflinePlanner
from assistant.agent.tools import Tools
from assistant.agent.turn import Audience, Plan, Turn, Usage
from assistant.catalogue import Language, Phrase
from assistant.errors import AssistantError, InputError, StoreError
from assistant.memory.profile import Profile
from assistant.text import language_of, well_formed
from assistant.weather import Weather

if TYPE_CHECKING:
    from assistant.agent.model_client import ModelClient

MAX_MESSAGE = 100_000
MAX_MATERIAL = 1_000_000


class Assistant:
    """`model` is `provider:model`, or None for offline mode."""

    def __init__(self, profile: Profile, model: str | None, conversation: Conversation) -> None:
        self.profile = profile
        self.settings = profile.settings
        self.model = model
        self.conversation = conversation
        self.weather = Weather(profile.settings)

    def warm_up(self) -> None:
        """Loads what the first turn needs, for a caller that has time to spare."""
        self.profile.warm_up()
        import_module("assistant.agent.executor")
        self.profile.import_search()
        if self.model:
            import_module("assistant.agent.model_planner")

    def language_for(self, message: str) -> Language:
        """The message's own or, for one such as "12" or "ok", that of the conversation."""
        earlier = [past.message for past in reversed(self.conversation.last_turns(5))]
        telling = (text for text in [message, *earlier] if not (text.isascii() and len(text) < 4))
        return (
            next(filter(None, map(language_of, telling)), None) or language_of(message) or self.settings.lang
        )

    def answer(
        self, message: str, audience: Audience, material: str = "", image: dict[str, Any] | None = None
    ) -> Turn:
        """A failure on the way is the turn's status. Only a message that cannot be taken raises."""
        from assistant.agent import executor

        if not message.strip():
            raise InputError("agent.empty_message")
        if len(message) > MAX_MESSAGE or len(material) > MAX_MATERIAL:
            raise InputError("agent.too_long", message=MAX_MESSAGE, material=MAX_MATERIAL)
        message = well_formed(message.strip())
        turn = Turn(message, self.language_for(message), self.settings.clock(), well_formed(material), image)
        reporter = self.profile.reporter
        reporter.warnings.clear()
        tools = Tools(self.profile, self.weather, turn.lang, audience)
        tools.message, tools.date_said = message, partial(date_said, turn)
        try:
            everything = [*tools.offered(), *tools.for_the_user_alone()]
            turn.answer = executor.run(self._plan(turn, tools), everything, turn, audience)
        except AssistantError as error:
            turn.status, turn.answer = "error", error.phrase.say(turn.lang)
        except KeyboardInterrupt:
            turn.status = "stopped"
            raise
        finally:
            self._record(turn)
        turn.warnings = list(dict.fromkeys(warning.say(turn.lang) for warning in reporter.warnings))
        return turn

    def summarise(self) -> None:
        """Keeps the rolling summary up to date. Call it once the answer is shown."""
        if self.model is None:
            return
        from assistant.agent.model_client import ModelClient
        from assistant.agent.prompting import roll_summary

        spec, usage = self.settings.summary_model or self.model, Usage()
        try:
            client = self._client if spec == self.model else ModelClient(self.settings, spec)
            roll_summary(self.conversation, client, usage)
            self._count(client, usage)
        except AssistantError as error:
            self.profile.reporter.inform(Phrase("agent.no_summary", cause=error.phrase))

    def _plan(self, turn: Turn, tools: Tools) -> Plan:
        if self.model is None:
            return OfflinePlanner(turn, tools, self.conversation).plan()
        from assistant.agent.model_planner import ModelPlanner

        turn.mode = "model"
        # A question gives no reason to change anything, so such a wish came from a note or a page.
        tools.asks_before_updates = turn.only_asks or bool(turn.material)
        return ModelPlanner(turn, tools, self.conversation, self._client).plan()

    @cached_property
    def _client(self) -> "ModelClient":
        from assistant.agent.model_client import ModelClient

        assert self.model
        client = ModelClient(self.settings, self.model)
        told, endpoint = f"told_of:{client.endpoint.host}", client.endpoint
        if not endpoint.is_local and not self.profile.database.meta(told):
            self.profile.reporter.warn(Phrase("agent.first_use", host=endpoint.host, model=endpoint.model))
            self.profile.database.set_meta(told, "yes")
        return client

    def _record(self, turn: Turn) -> None:
        try:
            self.conversation.record(turn, self.settings.log_days)
            if turn.usage.model_calls:
                self._count(self._client, turn.usage)
        except StoreError as error:  # The answer still stands.
            self.profile.reporter.warn(Phrase("agent.not_recorded", cause=error.phrase))

    def _count(self, client: "ModelClient", usage: Usage) -> None:
        if usage.model_calls:
            model = f"{client.endpoint.provider}:{client.endpoint.model}"
            count_usage(self.profile.database, self.settings.clock().date(), model, usage)
