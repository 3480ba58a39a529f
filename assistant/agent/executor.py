"""Runs a plan in LangChain's AgentExecutor. A model and the offline planner both go through it."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import takewhile
from typing import Any

from langchain_classic.agents import AgentExecutor, BaseMultiActionAgent
from langchain_core.agents import AgentAction, AgentFinish
from langchain_core.tools import StructuredTool
from langsmith import tracing_context
from pydantic import InstanceOf, ValidationError

from assistant.core.context import Context
from assistant.core.resources import prompt_piece
from assistant.core.steps import Call, Plan, Result, Step
from assistant.operations.tool import Tool, faults

Perform = Callable[[Tool[Any, Any], Call], Result[Any]]


def run(
    plan: Plan, tools: dict[str, Tool[Any, Any]], perform: Perform, context: Context, steps: list[Step]
) -> str:
    """Runs the plan to its answer, adding each step to `steps`."""
    with ThreadPoolExecutor(4) as pool:
        queue = _Queue(plan, tools, perform, context, steps, pool)
        executor = AgentExecutor(
            agent=_PlanAgent(queue=queue),
            tools=[
                StructuredTool(name=name, description=tool.words["use"], args_schema={}, func=queue.take)
                for name, tool in tools.items()
            ],
            max_iterations=None,  # Plans keep the limits, so that they can still end in a useful answer.
        )
        # With LANGSMITH_TRACING set for other work, LangChain would upload the memories.
        with tracing_context(enabled=False):
            return str(executor.invoke({})["output"])


class _Queue:
    """A plan's calls, given out so that neighbouring reads overlap while writes keep their order."""

    def __init__(
        self,
        plan: Plan,
        tools: dict[str, Tool[Any, Any]],
        perform: Perform,
        context: Context,
        steps: list[Step],
        pool: ThreadPoolExecutor,
    ) -> None:
        self._plan, self._tools, self._perform = plan, tools, perform
        self._context, self._steps, self._pool = context, steps, pool
        self._waiting: deque[Call] = deque()
        self._running: deque[Future[Step]] = deque()
        self._results: list[Result[Any]] | None = None

    def next_calls(self) -> list[Call]:
        """Raises StopIteration, with the answer, when the plan ends."""
        while not self._waiting or self._waiting[0].refusal:
            if self._waiting:
                self.take()
            else:
                self._context.check()
                self._waiting.extend(map(self._checked, self._plan.send(self._results)))  # type: ignore[arg-type]
                self._results = []
        reads = list(takewhile(self._only_reads, self._waiting))
        if len(reads) > 1:
            self._running.extend(self._pool.submit(self._step, call) for call in reads)
        return reads or [self._waiting[0]]

    def take(self, /, **arguments: object) -> str:
        """Finishes the first call. The executor runs its actions in the order given."""
        call, audience = self._waiting.popleft(), self._context.audience
        self._context.check()
        audience.on_call(call)
        step = self._running.popleft().result() if self._running else self._step(call)
        self._steps.append(step)
        self._results = [*(self._results or []), step.result]
        audience.on_step(step)
        return step.result.text

    def _checked(self, call: Call) -> Call:
        if call.refusal:
            return call
        if call.tool not in self._tools:
            return replace(call, refusal=prompt_piece("not_offered"))
        try:
            self._tools[call.tool].arguments.model_validate(call.input)
        except ValidationError as error:
            return replace(call, refusal=faults(error))
        return call

    def _only_reads(self, call: Call) -> bool:
        return not call.refusal and self._tools[call.tool].guard is None

    def _step(self, call: Call) -> Step:
        if call.refusal:
            return Step(call, Result(call.refusal, failed=True), 0)
        started = time.monotonic()
        return Step(call, self._perform(self._tools[call.tool], call), time.monotonic() - started)


class _PlanAgent(BaseMultiActionAgent):
    """Presents a plan as an agent."""

    queue: InstanceOf[_Queue]

    @property
    def input_keys(self) -> list[str]:
        return []

    def plan(self, *arguments: Any, **inputs: Any) -> list[AgentAction] | AgentFinish:
        try:
            return [AgentAction(call.tool, call.input, call.thought) for call in self.queue.next_calls()]
        except StopIteration as end:
            return AgentFinish({"output": end.value}, end.value)

    async def aplan(self, *arguments: Any, **inputs: Any) -> list[AgentAction] | AgentFinish:
        return self.plan(*arguments, **inputs)
