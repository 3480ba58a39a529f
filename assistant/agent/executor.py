"""Runs a plan in LangChain's AgentExecutor. A model and the offline planner both go through it."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

from langchain_core.agents import AgentAction, AgentFinish, AgentStep
from langchain_core.callbacks import CallbackManagerForChainRun
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langsmith import tracing_context
from pydantic import InstanceOf, SkipValidation

from assistant.agent.arguments import description, faults
from assistant.agent.tools import DeclinedError, Tool
from assistant.agent.turn import Audience, Call, Plan, Result, Step, Turn
from assistant.community import community_hidden
from assistant.errors import InputError, UnavailableError

with community_hidden():
    from langchain_classic.agents import AgentExecutor, BaseMultiActionAgent


def run(plan: Plan, tools: list[Tool], turn: Turn, audience: Audience) -> str:
    """Runs the plan to its answer, adding each step to the turn."""
    executor = _Executor(
        agent=_PlanAgent(steps=plan),
        tools=[_structured(tool, turn) for tool in tools],
        max_iterations=None,  # Plans keep the limits, so that they can still end in a useful answer.
        reads={tool.name for tool in tools if tool.level == "read"},
        turn=turn,
        audience=audience,
    )
    # With LANGSMITH_TRACING set for other work, LangChain would upload the memories.
    with tracing_context(enabled=False):
        return str(executor.invoke({})["output"])


def _structured(tool: Tool, turn: Turn) -> BaseTool:
    def function(**values: Any) -> Result:
        try:
            return tool.function(tool.arguments(**values))
        except DeclinedError as error:
            return Result(error.phrase.say(turn.lang), failed=True, declined=True)
        except (InputError, UnavailableError) as error:
            raise ToolException(error.phrase.say(turn.lang)) from error

    return StructuredTool(
        name=tool.name,
        description=description(tool.name),
        args_schema=tool.arguments,
        func=function,
        handle_tool_error=True,
        handle_validation_error=faults,  # type: ignore[arg-type]
    )


class _Action(AgentAction):
    call: InstanceOf[Call]


class _PlanAgent(BaseMultiActionAgent):
    """Presents a plan as an agent."""

    steps: SkipValidation[Any]
    answered: int = 0

    @property
    def input_keys(self) -> list[str]:
        return []

    def plan(
        self, intermediate_steps: list[tuple[AgentAction, Any]], callbacks: Any = None, **inputs: Any
    ) -> list[AgentAction] | AgentFinish:
        results = [result for _, result in intermediate_steps[self.answered :]]
        self.answered = len(intermediate_steps)
        try:
            calls = self.steps.send(results or None)
        except StopIteration as end:
            return AgentFinish({"output": end.value}, end.value)
        return [_Action(tool=call.tool, tool_input=call.input, log=call.thought, call=call) for call in calls]

    async def aplan(self, *arguments: Any, **inputs: Any) -> list[AgentAction] | AgentFinish:
        return self.plan(*arguments, **inputs)


class _Executor(AgentExecutor):
    """Lets neighbouring reads overlap while writes keep their order, and reports each step."""

    reads: set[str]
    turn: InstanceOf[Turn]
    audience: InstanceOf[Audience]

    def _iter_next_step(
        self,
        name_to_tool_map: dict[str, BaseTool],
        color_mapping: dict[str, str],
        inputs: dict[str, str],
        intermediate_steps: list[tuple[AgentAction, str]],
        run_manager: CallbackManagerForChainRun | None = None,
    ) -> Iterator[AgentFinish | AgentAction | AgentStep]:
        planned: Any = self._action_agent.plan(intermediate_steps)
        if isinstance(planned, AgentFinish):
            yield planned
            return

        def perform(action: _Action) -> Step:
            started = time.monotonic()
            outcome = action.call.refusal or (
                self._perform_agent_action(name_to_tool_map, color_mapping, action, run_manager).observation
            )
            # LangChain reports a bad call, and a tool's error, as text.
            result = outcome if isinstance(outcome, Result) else Result(str(outcome), failed=True)
            return Step(action.call, result, time.monotonic() - started)

        with ThreadPoolExecutor(4) as pool:
            for are_reads, group in groupby(planned, lambda action: action.tool in self.reads):
                actions = list(group)
                steps = (pool.map if are_reads and len(actions) > 1 else map)(perform, actions)
                for action in actions:
                    self.audience.on_call(action.call)
                    step = next(steps)
                    self.turn.steps.append(step)
                    self.audience.on_step(step)
                    yield AgentStep(action=action, observation=step.result)
