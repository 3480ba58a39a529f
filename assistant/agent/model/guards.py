"""Checks on what a model asks for and on what it says."""

import json
import re
from typing import Any

from assistant.agent.turn import Turn
from assistant.core.resources import prompt_piece
from assistant.core.text import has_han
from assistant.operations.memories.tools import add_memory, update_memory
from assistant.store.conversations import PastTurn
from assistant.understand.commands import unframed
from assistant.understand.overlap import naming_terms, says, share_in, words

_MARKUP = re.compile(
    r"""<[|｜]?(?:tool[_▁]call|function=) | \[TOOL_CALLS] | </material | \A<thought>[^<]*(?:</thought>)?\Z
    | {\s*"name":\s*"\w+",\s*"(?:arguments|parameters)":""",
    re.VERBOSE,
)
_THRICE = re.compile(r"(\w.{7,200}?)\1\1", re.DOTALL)


class CallGuard:
    """Refuses calls that are malformed, repeated, or would save what the user never said."""

    def __init__(self, turn: Turn, reads: set[str], earlier: list[PastTurn]) -> None:
        self._turn = turn
        self._earlier = earlier
        self._reads = reads
        self._made: set[tuple[str, str]] = set()
        self.repeats = 0

    def refusal(self, tool: str, arguments: dict[str, Any] | None) -> str | None:
        if arguments is None:
            self.repeats += 1  # A model that ran past its length limit once tends to do so again.
            return prompt_piece("bad_json")
        if _signature(tool, arguments) in self._made:
            self.repeats += 1
            return prompt_piece("repeated")
        if tool not in self._reads:  # After a write, the same read may give something new.
            self._made = {made for made in self._made if made[0] not in self._reads}
        if tool == update_memory.name and self._is_a_guess(arguments.get("id")):
            return prompt_piece("unseen")
        self.note(tool, arguments)
        if tool != add_memory.name:
            return None
        fact = str(arguments.get("fact"))
        if self._is_an_echo(fact):
            self.repeats += 1
            return prompt_piece("echoed")
        return prompt_piece("recalled") if self._is_recalled(fact) else None

    def note(self, tool: str, arguments: dict[str, Any]) -> None:
        self._made.add(_signature(tool, arguments))

    def corrected(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A save's arguments, in the user's language and replacing nothing by a guess."""
        corrected = dict(arguments)
        if self._is_a_guess(arguments.get("replaces")):
            del corrected["replaces"]
        if self._is_translated(arguments.get("fact")):
            corrected["fact"] = unframed("statement", self._turn.message)
        return corrected

    def _is_translated(self, fact: object) -> bool:
        told = self._turn.requests[0]
        if not (isinstance(fact, str) and words(fact) and self._tells_one_thing):
            return False
        return has_han(fact) != has_han(told.text) and share_in(fact, told.text) < 0.5

    @property
    def _tells_one_thing(self) -> bool:
        return self._turn.is_one_statement or [r.operation for r in self._turn.requests] == ["revise"]

    def _is_a_guess(self, memory_id: object) -> bool:
        """Whether the id was never shown. Small models copy an example's, which is some other memory's."""
        known = [memory.id for memory in self._turn.seen]
        known += [number for past in self._earlier for number in (*past.saved, *past.cited)]
        known += [number for request in self._turn.requests for number in request.ref.ids]
        said = " ".join([self._turn.message, *(past.answer for past in self._earlier)])
        return bool(memory_id) and str(memory_id) not in (*map(str, known), *re.findall(r"#(\d+)", said))

    def _is_an_echo(self, fact: str) -> bool:
        """Small models save the example that they were shown, or a tool's notice."""
        turn = self._turn
        if not words(fact) or share_in(fact, f"{turn.message} {turn.material}") >= 0.5:
            return False
        results = (step.result for step in turn.steps)
        notices = [result.text for result in results if result.failed or result.written]
        return any(fact in text or text in fact for text in (add_memory.words["use"], *notices))

    def _is_recalled(self, fact: str) -> bool:
        turn = self._turn
        from_the_user = share_in(fact, f"{turn.message} {turn.material}")
        from_memory = max((share_in(fact, memory.text) for memory in turn.seen), default=-1.0)
        from_a_tool = max((share_in(fact, step.result.text) for step in turn.steps), default=0.0)
        return turn.only_asks and (from_memory >= from_the_user or from_a_tool > from_the_user)


def _signature(tool: str, arguments: dict[str, Any]) -> tuple[str, str]:
    return tool, json.dumps(arguments, sort_keys=True)


def answer_in(text: str, turn: Turn) -> str:
    """The text, or "" if it holds a call that the server missed, or the prompt's own markup."""
    quotable = [turn.message, turn.material, *(step.result.text for step in turn.steps)]
    return "" if _MARKUP.search(text) and not any(map(_MARKUP.search, quotable)) else text


def has_run_away(cut_off: str, turn: Turn) -> bool:
    """Whether a reply was cut off for repeating itself, or for reeling off notices of saves never made."""
    imitates_notices = not turn.saved and says("claims_a_save", cut_off.partition("\n")[0])
    return bool(imitates_notices or _THRICE.search(cut_off[-800:]))


def cited_in(answer: str, turn: Turn) -> list[int]:
    """The memories that the answer names by id or, if it names none, plainly draws on."""
    seen = {memory.id: memory for memory in turn.seen}
    if named := [int(number) for number in re.findall(r"#(\d{1,18})", answer) if int(number) in seen]:
        return named
    answered, asked = _telling(answer), _telling(turn.message)
    news = {m.id: _telling(m.text[:2000]) - asked for m in seen.values() if m.id not in turn.saved}
    return [number for number, new in news.items() if new and len(new & answered) >= min(3, 0.6 * len(new))]


def _telling(text: str) -> set[str]:
    """Its terms, without those that any sentence might hold."""
    return {term for term in words(text) if naming_terms(term)}
