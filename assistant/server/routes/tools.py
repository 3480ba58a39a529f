"""A route for every tool, made from its declaration. The caller is the user, so nothing waits for a yes."""

from typing import Any

from fastapi import APIRouter
from pydantic import create_model

from assistant.agent.cards import cards_for
from assistant.core.errors import InputError
from assistant.core.memory import Memory
from assistant.core.steps import Result
from assistant.operations.idempotency import written_once
from assistant.operations.registry import declared
from assistant.operations.tool import Caller, Reach, Tool
from assistant.server.replies import Json
from assistant.server.routes.callers import Addressed, Calling, Once
from assistant.server.schemas import ToolReply

router = APIRouter()


def _add_route(tool: Tool[Any, Any]) -> None:
    def run(caller: Calling, ticket: Once, body: Addressed) -> Json:
        profile = caller.profile(body)
        if not tool.enabled(profile.settings):
            raise InputError("serve.tool_is_off", name=tool.name)
        given = tool.arguments.model_validate(
            body.model_dump(exclude=set(Addressed.model_fields), exclude_unset=True)
        )
        results: list[Result[Any]] = []

        def perform() -> list[Memory]:
            results.append(tool.function(Caller(profile), given))
            return results[0].written

        written = written_once(profile, None if tool.level == "read" else ticket, perform)
        result = results[0] if results else Result(profile.context.say("serve.done_already"), shown=written)
        cited = list(dict.fromkeys(memory.id for memory in result.shown))
        return Json(
            {
                "answer": result.text,
                "saved": [memory.id for memory in written],
                "cited": cited,
                "cards": cards_for(profile, [result], cited, result.pending),
                "pending": result.pending and result.pending.question,
                "warnings": profile.context.warned(),
            }
        )

    name = f"{tool.name.title().replace('_', '')}Call"
    run.__annotations__["body"] = create_model(name, __base__=(Addressed, tool.arguments))
    router.post(
        f"/v1/tools/{tool.name}", name=tool.name, description=tool.words["use"], response_model=ToolReply
    )(run)


for each in declared():
    # What only a model may call, such as a web search, is no operation on the memories.
    if each.reach is not Reach.MODEL and not each.needs_uploads:
        _add_route(each)
