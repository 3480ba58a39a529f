"""Searches for what a question asks, in the light of the last one, and quotes what is found."""

from assistant.agent.turn import Turn
from assistant.core.steps import Steps
from assistant.operations.recall.tools import search_memory
from assistant.search.recall import Recall
from assistant.store.conversations import Focus

QUERY_LENGTH = 1000
NOTHING = Recall("nothing", [], [])


def answer(
    turn: Turn,
    question: str,
    *,
    everything: bool = False,
    card: bool = False,
    former: bool = False,
    follows_up: bool = False,
) -> Steps[tuple[Recall, list[str]]]:
    """What was found, and the lines of the reply. It sets the turn's focus and what it cites."""
    earlier = turn.previous.focus.query if follows_up else None
    query = f"{earlier or ''} {question}".strip()[-QUERY_LENGTH:]
    result = yield from search_memory.step(turn.say("search.thought"), query=query)
    found, turn.focus = result.value or NOTHING, Focus("question", query, more=result.more)
    return found, quoted(turn, found)


def quoted(turn: Turn, found: Recall) -> list[str]:
    """The lines of an answer from memories. One that is cut says so."""
    turn.cited += [memory.id for memory in found.offered]
    quotes = [f"- {turn.wording.quote(memory, about=turn.message)}" for memory in found.offered]
    if quotes and (found.before or found.after):
        first, last = found.before + 1, found.before + len(quotes)
        heading = turn.say("search.part", first=first, last=last, total=found.total)
    elif found.before:
        heading = turn.say("search.no_more")
    else:
        is_in_order = found.is_a_set and len(quotes) > 1
        heading = turn.say(
            "search.in_order" if is_in_order else f"planner.{found.verdict}", count=len(quotes)
        )
    yes = [turn.say("search.confirmed")] if found.confirms and not found.before else []
    return [*yes, heading, *quotes, *([turn.say("search.left", count=found.after)] if found.after else [])]
