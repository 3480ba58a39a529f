"""The one budget from which all of a report's agents call the model."""

import threading
import time
from typing import Any

from langchain_core.messages import BaseMessage

from assistant.agent.turn import Usage
from assistant.core.context import Context
from assistant.core.errors import UnavailableError
from assistant.remote.llm.client import Completion, ModelClient, estimated_tokens

TURNS = 3
"""A report may make as many model calls as this many turns."""


class Budget:
    def __init__(self, context: Context, client: ModelClient, usage: Usage) -> None:
        self._context, self._client, self._usage = context, client, usage
        self._lock = threading.Lock()
        self.calls = self.tokens = 0

    def complete(
        self, messages: list[BaseMessage], tools: list[dict[str, Any]], share: float = 1
    ) -> Completion:
        """Raises UnavailableError once this share of the budget is spent."""
        context, settings = self._context, self._context.settings
        most_calls, estimate = TURNS * settings.max_steps, estimated_tokens(messages, tools)
        with self._lock:  # Charged before the call, since agents run side by side.
            if self.calls >= int(share * most_calls):
                raise UnavailableError("report.out_of_steps", count=most_calls)
            if self.tokens + estimate > share * settings.token_budget:
                raise UnavailableError("report.out_of_tokens", count=settings.token_budget)
            self.calls, self.tokens = self.calls + 1, self.tokens + estimate
        deadline = time.monotonic() + settings.time_limit
        reply = self._client.complete(
            messages, tools, on_retry=context.inform, deadline=deadline, cancelled=context.cancelled
        )
        with self._lock:
            self._usage.count(reply.input_tokens, reply.output_tokens)
            self.tokens += reply.input_tokens + reply.output_tokens - estimate if reply.input_tokens else 0
        for warning in reply.warnings:
            context.warn(warning)
        return reply

    def resume_from(self, calls: int, tokens: int) -> None:
        with self._lock:
            self.calls, self.tokens = max(self.calls, calls), max(self.tokens, tokens)
