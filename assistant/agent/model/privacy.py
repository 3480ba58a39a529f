"""Decides which messages are kept from the model, because they hold a secret or concern a private memory."""

from contextlib import closing, suppress
from dataclasses import replace

from assistant.agent.offline import planner as offline
from assistant.agent.turn import Turn
from assistant.core.context import Audience
from assistant.core.errors import AssistantError
from assistant.core.requests import AddTasks, MarkPrivate, Question, Request, Save, Telling
from assistant.operations.registry import registry
from assistant.operations.tool import Reach
from assistant.store.veil import has_private
from assistant.understand import templates
from assistant.understand.secrets import is_secret

_NAMING_A_MEMORY = ("id", "replaces", "replaced_by")


def stays_here(turn: Turn) -> bool:
    marks = any(isinstance(request, MarkPrivate) for request in turn.requests)
    if marks and not templates.says("cues.only_keep_it", turn.message):
        return True
    if turn.profile.settings.share_private:
        return False
    if is_secret(turn.message) or is_secret(turn.material):
        return True
    if turn.material or turn.image or not has_private(turn.profile.database):
        return False
    concerned = (number for request in turn.requests for number in _concerned(turn, request))
    return any(memory.private for memory in turn.profile.store.many(concerned))


def _concerned(turn: Turn, request: Request) -> list[int]:
    """The memories that offline mode would quote or change, found by a rehearsal that may not write."""
    is_about_stored = isinstance(request, Question | Telling) or request.operation == "forget"
    if not is_about_stored or isinstance(request, Save | AddTasks) or request.operation == "weather":
        return []
    settings = turn.profile.settings.changed(writes="deny")
    context = replace(turn.context, settings=settings, audience=Audience(), warnings=[])
    rehearsal, tools = Turn(turn.profile.within(context), turn.message), registry(settings, Reach.USER)
    named: list[int] = []
    with suppress(StopIteration, AssistantError), closing(offline.carry_out(rehearsal, request)) as plan:
        calls = next(plan)
        while not any(tools[call.tool].is_remote for call in calls):
            named += [call.input[name] for call in calls for name in _NAMING_A_MEMORY if name in call.input]
            calls = plan.send([tools[call.tool].run(rehearsal.caller, call) for call in calls])
    return [*named, *rehearsal.cited, *(memory.id for memory in rehearsal.also_seen)]
