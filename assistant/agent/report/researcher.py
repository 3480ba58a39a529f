"""One researcher: a model with the tools that read, on the same executor as a turn."""

from dataclasses import replace
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage, ToolMessage

from assistant.agent import executor
from assistant.agent.model.prompts import as_material, tool_schema
from assistant.agent.report.budget import Budget
from assistant.agent.report.sources import Sources, quoted
from assistant.core.context import Audience
from assistant.core.resources import prompt_piece, table
from assistant.core.steps import Call, Plan, Step
from assistant.operations.recall.tools import search_memory
from assistant.operations.registry import registry
from assistant.operations.tool import Caller, Reach
from assistant.operations.utilities.web import web_search
from assistant.profile import Profile

ROUNDS = 2
MOST_CALLS_AT_ONCE = 5
RESULT_LENGTH = 5000
NOTES_LENGTH = 1500
SHARE = 0.65
"""Of the budget. The rest is kept for writing and checking."""


class Researcher:
    def __init__(self, profile: Profile, budget: Budget, brief: str, question: str) -> None:
        self._profile, self._budget, self._brief, self._question = profile, budget, brief, question
        offered, wanted = registry(profile.settings, Reach.MODEL), table("prompts/report.toml")["tools"]
        self._tools = {
            name: tool for name, tool in offered.items() if name in wanted and tool.level == "read"
        }
        self._steps: list[Step] = []

    def notes(self) -> str:
        caller = Caller(self._profile)
        # Traces drawn side by side would interleave.
        unwatched = replace(self._profile.context, audience=Audience())
        return executor.run(
            self._plan(), self._tools, lambda tool, call: tool.run(caller, call), unwatched, self._steps
        )

    @property
    def sources(self) -> Sources:
        """All that it has been shown, even if it then failed."""
        found: Sources = {}
        for step in self._steps:
            found |= quoted(self._profile.context, step.result.shown, self._question)
            if step.call.tool == web_search.name and step.result.value:
                found |= zip(step.result.value, step.result.text.splitlines(), strict=True)
        return found

    def _plan(self) -> Plan:
        first = yield from search_memory.step("", query=self._question)
        asked = f"{as_material('memories', first.text[:RESULT_LENGTH])}\n\n{self._question}"
        messages: list[BaseMessage] = [SystemMessage(self._brief), HumanMessage(asked)]
        schemas = [tool_schema(tool) for tool in self._tools.values()]
        for _ in range(ROUNDS):
            reply = self._budget.complete(messages, schemas, SHARE)
            if not reply.calls:
                return reply.text[:NOTES_LENGTH]
            results = yield [_checked(call.name, call.arguments, at) for at, call in enumerate(reply.calls)]
            messages.append(reply.message)
            for call, result in zip(reply.calls, results, strict=True):
                messages.append(ToolMessage(result.for_a_model[:RESULT_LENGTH], tool_call_id=call.id))
        last = self._budget.complete([*messages, HumanMessage(prompt_piece("wrap_up"))], [], SHARE)
        return last.text[:NOTES_LENGTH]


def _checked(tool: str, arguments: dict[str, Any] | None, position: int) -> Call:
    if arguments is None:
        return Call(tool, {}, refusal=prompt_piece("bad_json"))
    given = {name: value for name, value in arguments.items() if name != "thought"}
    return Call(tool, given, refusal=prompt_piece("too_many") if position >= MOST_CALLS_AT_ONCE else None)
