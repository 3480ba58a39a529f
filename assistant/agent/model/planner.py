"""The plan that a model drives, within limits that each end in a useful answer."""

import time
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from assistant.agent.model import prompts
from assistant.agent.model.guards import CallGuard, answer_in, cited_in, has_run_away
from assistant.agent.model.toolbox import Toolbox
from assistant.agent.offline import planner as offline
from assistant.agent.offline.saving import holds_news
from assistant.agent.turn import Turn
from assistant.core.catalogue import Phrase
from assistant.core.errors import UnavailableError
from assistant.core.resources import prompt_piece
from assistant.core.steps import Call, Plan, Result, Steps
from assistant.operations.memories.tools import add_memory, undo
from assistant.operations.recall.tools import search_memory
from assistant.operations.utilities.web import web_search
from assistant.remote.llm.client import Completion, ModelClient, estimated_tokens
from assistant.understand.commands import unframed
from assistant.understand.labels import KEPT
from assistant.understand.overlap import says

MOST_REPEATS = 2
MOST_CALLS_AT_ONCE = 20
LAST_CALL_SECONDS = 20
QUERY_LENGTH = 1000
RESULT_LENGTH = 8000
PREFETCHED_BYTES = 3000


class ModelPlanner:
    def __init__(self, turn: Turn, client: ModelClient, box: Toolbox) -> None:
        self.turn = turn
        self.client = client
        self.box = box
        self.settings = turn.profile.settings
        self.warn = turn.context.warn
        self.reads = {name for name, tool in box.tools.items() if tool.level == "read"}
        self.guard = CallGuard(turn, self.reads, turn.conversation.last_turns(prompts.RECENT_TURNS))
        self.tokens = 0

    def plan(self) -> Plan:
        turn = self.turn
        try:
            answer = yield from self._loop()
        except UnavailableError as error:
            self.warn(Phrase("agent.went_offline", cause=error.phrase))
            answer = ""
        if not answer:
            turn.hand_to("offline")
            return (yield from offline.plan(turn))
        turn.cited = cited_in(answer, turn)
        yield from self._make_good(answer)
        answer += self._uncited_sources(answer)
        # The next "yes" answers this question, whatever the model chose to ask.
        held = turn.focus.pending
        return f"{answer}\n\n{held.question}" if held and held.question not in answer else answer

    def _loop(self) -> Plan:
        """The model's answer, or "" if it gave none."""
        turn = self.turn
        # Fetched before the first call, so that a plain recall costs one call and not two.
        query = {"query": turn.message[:QUERY_LENGTH]}
        [found] = yield [Call(search_memory.name, query, turn.say("agent.prefetch"))]
        if found.shown:
            self.guard.note(search_memory.name, query)
        material = prompts.condensed(turn, self.client)
        turn.focus.material = material
        material = material or prompts.earlier_material(turn)
        messages = prompts.opening(turn, _prefetched(found), material)
        deadline = time.monotonic() + self.settings.time_limit
        rounds, was_empty = 0, False
        while not (limit := self._limit_reached(rounds, deadline)):
            rounds += 1
            schemas = [prompts.tool_schema(tool) for tool in self.box.offered.values()]
            reply = self._complete(messages, schemas, deadline)
            if reply.calls:
                results = yield self._calls(reply)
                answered = zip(reply.calls, results, strict=False)
                messages += [reply.message, *(_tool_message(turn, call.id, each) for call, each in answered)]
                if turn.saved and turn.is_one_statement and self.guard.repeats:
                    return ""  # It has done the job and cannot stop. The tool's notice is the answer.
            elif reply.cut_off and has_run_away(reply.text, turn):
                raise UnavailableError("agent.empty_reply")
            elif answer_in(reply.text, turn):
                if reply.cut_off:
                    self._stop(Phrase("agent.cut_off"))
                return reply.text
            elif was_empty:
                raise UnavailableError("agent.empty_reply")
            else:
                was_empty = True
                messages.append(HumanMessage(prompt_piece("empty_reply")))
        self._stop(limit)
        if self._has_left_it_unsaved():
            return ""
        messages.append(HumanMessage(prompt_piece("wrap_up")))
        last = self._complete(messages, [], max(deadline, time.monotonic() + LAST_CALL_SECONDS))
        is_broken = last.calls or (last.cut_off and has_run_away(last.text, turn))
        return "" if is_broken else answer_in(last.text, turn)

    def _limit_reached(self, rounds: int, deadline: float) -> Phrase | None:
        if self.guard.repeats >= MOST_REPEATS:
            return Phrase("agent.looped")
        if rounds >= self.settings.max_steps:
            return Phrase("agent.out_of_steps", count=rounds)
        if time.monotonic() >= deadline:
            return Phrase("agent.out_of_time", seconds=f"{self.settings.time_limit:g}")
        if self.tokens >= self.settings.token_budget:
            return Phrase("agent.out_of_tokens", count=self.settings.token_budget)
        return None

    def _has_left_it_unsaved(self) -> bool:
        """A last call has no tools to save with, but the offline planner has."""
        turn = self.turn
        is_settled = any(step.result.written or step.result.declined for step in turn.steps)
        tells = all(request.operation in KEPT for request in turn.requests)
        return tells and not (is_settled or turn.material or turn.image)

    def _stop(self, why: Phrase) -> None:
        self.turn.status = "stopped"
        self.warn(why)

    def _complete(
        self, messages: list[BaseMessage], schemas: list[dict[str, Any]], deadline: float
    ) -> Completion:
        audience = self.turn.context.audience
        reply = self.client.complete(
            messages,
            schemas,
            on_text=audience.on_text,
            on_reasoning=audience.on_reasoning,
            on_retry=audience.on_retry,
            deadline=deadline,
            cancelled=self.turn.context.cancelled,
        )
        for warning in reply.warnings:
            self.warn(warning)
        self.turn.usage.count(reply.input_tokens, reply.output_tokens)
        # The budget holds for a server that reports no usage too.
        self.tokens += reply.input_tokens + reply.output_tokens or estimated_tokens(messages, schemas)
        return reply

    def _calls(self, reply: Completion) -> list[Call]:
        calls: list[Call] = []
        for asked in reply.calls:
            arguments = None if asked.arguments is None else dict(asked.arguments)
            thought = str(arguments.pop("thought", None) or "") if arguments else ""
            if arguments and asked.name == add_memory.name:
                arguments = self.guard.corrected(arguments)
            if len(calls) >= MOST_CALLS_AT_ONCE:
                refusal: str | None = prompt_piece("too_many")
            elif asked.name == undo.name:
                refusal = prompt_piece("not_offered")
            elif asked.name in self.box.repeatable and arguments is not None:
                refusal = None  # The same call may be meant again: a browser's page has moved on.
            else:
                refusal = self.guard.refusal(asked.name, arguments)
            if not calls:
                thought = "\n".join(filter(None, [reply.reasoning, reply.text, thought]))
            tokens = (0, 0) if calls else (reply.input_tokens, reply.output_tokens)
            shown = {"unreadable": asked.raw} if arguments is None else arguments
            calls.append(Call(asked.name, shown, thought, refusal, tokens))
        return calls

    def _make_good(self, answer: str) -> Steps[None]:
        """Saves what the model left unsaved, if it was surely told or is claimed to be saved."""
        turn = self.turn
        if turn.saved:
            return
        claims_a_save = says("claims_a_save", answer) and not (turn.only_asks and turn.cited)
        is_settled = any(step.result.declined for step in turn.steps) or turn.material or turn.image
        told = [r for r in turn.requests if holds_news(r) and (claims_a_save or r.is_sure)]
        if told and not is_settled and self.settings.writes == "allow":
            thought = turn.say("agent.claimed" if claims_a_save else "planner.keeps_the_words")
            results = yield [add_memory.call(thought, fact=unframed("statement", r.text)) for r in told]
            for result in results:
                turn.context.inform(Phrase("agent.saved_for_it", result=result.text))
        if claims_a_save and not turn.saved:
            self.warn(Phrase("agent.nothing_saved"))

    def _uncited_sources(self, answer: str) -> str:
        steps = (
            step for step in self.turn.steps if step.call.tool == web_search.name and not step.result.failed
        )
        addresses = list(dict.fromkeys(address for step in steps for address in step.result.value or ()))
        if not addresses or any(address in answer for address in addresses):
            return ""
        return "\n\n" + "\n".join([self.turn.say("agent.sources"), *(f"- {url}" for url in addresses[:5])])


def _prefetched(found: Result[Any]) -> str:
    """Every answer and, as far as there is room, the near matches, which are the last lines."""
    if not found.shown:
        return ""
    lines = found.text.splitlines()
    kept = len(found.value.offered) if found.value and found.value.verdict == "answer" else 1
    for _ in found.shown[kept:]:
        if len("\n".join(lines).encode()) > PREFETCHED_BYTES:
            lines.pop()
    return "\n".join(lines)


def _tool_message(turn: Turn, call_id: str, result: Result[Any]) -> ToolMessage:
    text = f"{result.for_a_model}\n{prompts.counted(result.written, turn.wording)}".rstrip()
    if len(text) > RESULT_LENGTH:
        text = text[:RESULT_LENGTH] + prompt_piece("truncated")
    return ToolMessage(text, tool_call_id=call_id)
