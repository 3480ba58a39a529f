"""The plan when there is no model: it quotes memories, invents nothing, and asks when it cannot tell."""

import re
from dataclasses import replace

from assistant.agent.calculator import find_expression
from assistant.agent.conversations import Conversation, PastTurn
from assistant.agent.intents import ASKING, Intent, Request, premise
from assistant.agent.offline_answers import Answers
from assistant.agent.offline_changes import Changes
from assistant.agent.phrasing import position_named, says, share_in, without
from assistant.agent.tools import Tools
from assistant.agent.trips import is_known
from assistant.agent.turn import Call, Focus, Plan, Turn
from assistant.catalogue import Phrase
from assistant.weather import asked_place, destination, find_places

_NO_TURN = PastTurn(0, "", "", [], [], Focus())


class OfflinePlanner:
    def __init__(self, turn: Turn, tools: Tools, conversation: Conversation) -> None:
        self.turn = turn
        self.tools = tools
        self.previous = next(iter(conversation.last_turns(1)), _NO_TURN)
        self.answers = Answers(turn, tools, self.previous)
        self.changes = Changes(turn, tools, self.previous)

    def plan(self) -> Plan:
        turn = self.turn
        # A model may have written before it failed. That is reported, and not done again.
        replies = self._writes_so_far()
        if not replies and (plan := self._for_material() or self._for_awaited_reply()):
            return (yield from plan)
        has_written = bool(replies)
        for request in turn.requests:
            if not has_written and (trip := self._new_trip_in(request)):
                replies.append((yield from self.changes.save(trip)))
            if not has_written or request.intent in ASKING:
                replies.append((yield from self._for(request)))
        return "\n".join(replies)

    def _writes_so_far(self) -> list[str]:
        """A save that only merged into one of this turn's is no news."""
        notices: list[str] = []
        written: set[int] = set()
        for step in self.turn.steps:
            ids = {memory.id for memory in step.result.written}
            if ids and not (step.call.tool == "add_memory" and ids <= written):
                notices.append(step.result.text)
            written |= ids
        return notices

    def _for(self, request: Request) -> Plan:
        if expression := find_expression(request.text):
            return self._run(
                Call("calculate", {"expression": expression}, self.turn.say("planner.arithmetic"))
            )
        match request.intent:
            case Intent.statement | Intent.todo:
                return self.changes.save(request)
            case Intent.done | Intent.cancel | Intent.forget:
                return self.changes.settle(request)
            case Intent.correction:
                return self.changes.correct(request)
            case Intent.undo:
                return self._run(Call("undo", {}, request.reason.say(self.turn.lang)))
            case Intent.question | Intent.weather | Intent.agenda | Intent.unclear:
                return self.answers.answer(request)
        return self._reply(f"planner.{request.intent}")

    def _new_trip_in(self, request: Request) -> Request | None:
        """The trip that a question about packing tells of in passing, unless it is known already."""
        told = premise(request) if request.about_packing else None
        if told is None or not destination(told.text):
            return None
        return None if is_known(self.tools.store, told.text, self.tools.wording.zone) else told

    def _for_material(self) -> Plan | None:
        """Piped text can be saved, if the user's own words ask for that. It is never read as a request."""
        turn = self.turn
        if turn.image:
            return self._needs_a_model()
        if not turn.material:
            return None
        if not says("asks_to_keep", turn.message):
            return self._needs_a_model()
        return self.changes.save(Request(Intent.statement, turn.material, Phrase("planner.keep_input")))

    def _for_awaited_reply(self) -> Plan | None:
        """The plan for a message that answers what the last turn asked, or None if it does not."""
        focus, request = self.previous.focus, self.turn.requests[0]
        if focus.awaiting is None or len(self.turn.requests) > 1:
            return None
        if focus.awaiting == "city":
            place = asked_place(request.text) or next(iter(find_places(request.text)), None)
            is_only_a_place = place and share_in(without("i_am_in", request.text), place) >= 0.5
            return self.answers.at_home(place) if place and is_only_a_place else None
        if request.intent is Intent.no:
            return self._reply("planner.left_as_is")
        if focus.awaiting == "save":
            told = Request(Intent.statement, self.previous.message, Phrase("planner.confirmed"))
            return self.changes.save(told) if request.intent is Intent.yes else None
        chosen = self._chosen(request, focus.choices)
        if chosen is None:
            return None
        if focus.awaiting == "replace":
            return self.changes.supersede(chosen, self.previous.saved[-1])
        asked = replace(request, intent=Intent(focus.awaiting), text=focus.query or "", ids=(chosen,))
        return self.changes.settle(replace(asked, reason=Phrase("planner.confirmed")))

    def _chosen(self, request: Request, choices: list[int]) -> int | None:
        text = request.text
        if request.intent is Intent.yes:
            return choices[0] if len(choices) == 1 else None
        if len(text) > 20:
            return None
        position = position_named(text)
        if position is not None and request.intent not in ASKING:
            return choices[position] if position < len(choices) else None
        if number := re.fullmatch(r"\W*(\d{1,18})\W*", text):
            return int(number[1]) if int(number[1]) in choices else None
        named = [m.id for m in self.tools.store.many(choices) if share_in(text, m.text) > 0.6]
        return named[0] if len(named) == 1 < len(choices) else None

    def _run(self, call: Call) -> Plan:
        [result] = yield [call]
        return self.turn.outcome(result)

    def _needs_a_model(self) -> Plan:
        self.turn.status = "stopped"
        return self._reply("planner.task")

    def _reply(self, key: str) -> Plan:
        yield from ()
        # Small talk does not end a subject.
        self.turn.focus = replace(self.previous.focus, awaiting=None)
        return self.turn.say(key)
