"""Answers messages: chooses the planner, runs it, and records the turn."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from assistant.agent import attaching, pending
from assistant.agent.cards import turn_cards
from assistant.agent.model import privacy, trust
from assistant.agent.model.failures import Failures
from assistant.agent.model.toolbox import Toolbox
from assistant.agent.offline import planner as offline
from assistant.agent.programs.toolbox import Programs
from assistant.agent.turn import Turn, Usage
from assistant.core.cards import memories_in
from assistant.core.catalogue import Language, Phrase
from assistant.core.errors import AssistantError, CancelledError, InputError, StoreError, explained
from assistant.core.steps import Call, Plan, Result
from assistant.core.text import language_of, well_formed
from assistant.operations.models import announce, log_usage
from assistant.operations.registry import registry
from assistant.operations.tool import Reach, Tool
from assistant.operations.weather.tools import get_weather
from assistant.profile import Profile
from assistant.store.conversations import Conversation
from assistant.understand.encoder import parser_model

if TYPE_CHECKING:
    from assistant.files.attachments import Upload
    from assistant.remote.llm.client import ModelClient

MAX_MESSAGE = 100_000
MAX_MATERIAL = 1_000_000


def language_for(profile: Profile, message: str) -> Language:
    """The message's own or, for one such as "12" or "ok", that of the conversation."""
    turns = Conversation(profile.database, profile.context.conversation).last_turns(5)
    said = [message, *(past.message for past in reversed(turns))]
    telling = (text for text in said if not (text.isascii() and len(text) < 4))
    return next(filter(None, map(language_of, telling)), None) or language_of(message) or profile.context.lang


class Assistant:
    """`model` is `provider:model`, or None for offline mode. Keep one: it holds the connections."""

    def __init__(self, model: str | None) -> None:
        self.model = model
        self._clients: dict[str, ModelClient] = {}
        self._programs = Programs()
        self._failures = Failures()

    def warm_up(self, profile: Profile) -> None:
        """Loads what the first turn needs, for a caller that has time to spare."""
        profile.warm_up()
        import_module("assistant.agent.executor")
        parser_model()
        profile.import_search()
        if self.model:
            import_module("assistant.agent.model.planner")

    def answer(
        self,
        profile: Profile,
        message: str,
        material: str = "",
        uploads: "Sequence[Upload]" = (),
        may_show: bool = False,
    ) -> Turn:
        """A failure on the way is the turn's status. Only a message that cannot be taken raises.

        With `may_show`, the model sees an upload that is one picture.
        """
        message = message.strip() or attaching.names_of(uploads)
        if not message:
            raise InputError("agent.empty_message")
        if len(message) > MAX_MESSAGE or len(material) > MAX_MATERIAL:
            raise InputError("agent.too_long", message=MAX_MESSAGE, material=MAX_MATERIAL)
        profile.warm_up(reranker=False)  # Most messages do without it.
        from assistant.agent import executor

        message = well_formed(message)
        context = replace(profile.context, spoken=language_for(profile, message))
        image = attaching.image_block(uploads) if may_show and self.model else None
        turn = Turn(
            profile.within(context), message, well_formed(material), image, has_a_model=bool(self.model)
        )
        turn.caller = replace(turn.caller, uploads=uploads)

        def perform(tool: Tool[Any, Any], call: Call) -> Result[Any]:
            is_doubtful = (
                turn.mode == "model" and tool.level != "read" and trust.is_doubtful(turn, tool, call)
            )
            turn.has_gone_outside |= tool.is_remote and tool is not get_weather  # A forecast is only figures.
            return pending.perform(turn, tool, call, is_doubtful)

        try:
            tools = registry(profile.settings, Reach.USER)
            plan = self._plan(turn, tools)
            turn.answer = executor.run(plan, tools, perform, context, turn.steps)
            self._failures.note(turn)
        except AssistantError as error:
            turn.status, turn.answer = "error", error.phrase.say(turn.lang)
        except (KeyboardInterrupt, CancelledError):
            turn.status = "stopped"
            raise
        except Exception as error:
            turn.status, turn.answer = "error", explained(error).say(turn.lang)
            raise
        finally:
            self._record(turn)
        return turn

    def tidy_up(self, turn: Turn) -> None:
        """The work that can wait until the answer is shown."""
        if self.model and turn.mode == "model" and turn.status != "error":
            from assistant.agent.model.prompts import roll_summary

            usage = Usage()
            try:
                client = self._client(turn.profile, turn.profile.settings.summary_model or self.model)
                roll_summary(turn.conversation, client, usage)
                _count(turn, client, usage)
            except AssistantError as error:
                turn.context.inform(Phrase("agent.no_summary", cause=error.phrase))
        turn.profile.back_up_if_due()  # A chat may stay open for days.
        turn.profile.read_again()

    def _plan(self, turn: Turn, tools: dict[str, Tool[Any, Any]]) -> Plan:
        """Adds to `tools` the others that the plan may call."""
        if turn.caller.uploads and not turn.image:
            return attaching.plan(turn)
        if answered := pending.answer(turn):
            asked = turn.previous.focus.pending
            held = {call.tool for option in (asked.options if asked else ()) for call in option.calls}
            if self.model and held - tools.keys():
                tools |= self._toolbox(turn).tools
            return answered
        if self.model is None:
            return offline.plan(turn)
        if turn.is_fixed or self._failures.spare(turn):
            return offline.plan(turn)
        if privacy.stays_here(turn):
            turn.context.inform(Phrase("privacy.kept_from_the_model"))
            return offline.plan(turn)
        turn.hand_to("model")
        from assistant.agent.model.planner import ModelPlanner

        client = self._client(turn.profile, self.model)
        announce(turn.profile, client.endpoint)
        box = self._toolbox(turn)
        tools |= box.tools
        return ModelPlanner(turn, client, box).plan()

    def _toolbox(self, turn: Turn) -> Toolbox:
        box = Toolbox(turn)
        self._programs.add_to(box, turn.profile)
        return box

    def _client(self, profile: Profile, spec: str) -> "ModelClient":
        from assistant.remote.llm.client import ModelClient

        if spec not in self._clients:
            self._clients[spec] = ModelClient(profile.settings, spec)
        return self._clients[spec]

    def _record(self, turn: Turn) -> None:
        try:
            _keep(turn)
            if self.model and turn.usage.model_calls:
                _count(turn, self._client(turn.profile, self.model), turn.usage)
        except StoreError as error:  # The answer still stands.
            turn.context.warn(Phrase("agent.not_recorded", cause=error.phrase))


def _keep(turn: Turn) -> None:
    """Stores the turn with its cards, and ties its changes to the message that asked for them."""
    profile, conversation, previous = turn.profile, turn.conversation, turn.previous
    options = previous.focus.pending.options if previous.focus.pending else []
    held = [(call.tool, call.input) for option in options for call in option.calls]
    is_a_yes = any((step.call.tool, step.call.input) in held for step in turn.steps)
    turn.cards = turn_cards(turn, previous.message if is_a_yes else turn.message)
    seen = [memory.id for memory in (*turn.seen, *memories_in(turn.cards))]
    with profile.database.transaction():
        kept = conversation.record(turn.as_past(), turn.steps, seen, profile.settings.log_days, turn.cards)
        profile.store.attribute_changes(conversation.id or 0, previous.id if is_a_yes else kept)


def _count(turn: Turn, client: "ModelClient", usage: Usage) -> None:
    log_usage(turn.profile, client.endpoint, **asdict(usage))
