"""The tools that find and read memories."""

from dataclasses import replace
from typing import Literal

from assistant.agent.tool import Arguments, Caller, tool
from assistant.language.intents import TELLING, understand
from assistant.language.overlap import says
from assistant.memory import Filters, Kind, Memory
from assistant.resources import prompt_piece
from assistant.search.recall import Recall, recall
from assistant.service.search import filters_of
from assistant.steps import Result


class SearchMemory(Arguments):
    query: str
    tag: str | None = None
    kind: Literal["fact", "event", "todo", "note", "message"] | None = None
    since: str | None = None
    until: str | None = None


@tool()
def search_memory(caller: Caller, given: SearchMemory) -> Result[Recall]:
    tags, kind = [given.tag] if given.tag else [], given.kind and Kind(given.kind)
    filters = filters_of(caller.profile, tags, kind, given.since, given.until)
    filters = replace(filters, include_done=says("about_the_past", given.query))
    found, unfiltered = _search(caller, given.query, filters), Filters(include_done=filters.include_done)
    if found.shown or filters == unfiltered:
        return found
    # Models make up tags and dates, and would then tell the user that nothing is known.
    wider = _search(caller, given.query, unfiltered)
    hint = prompt_piece("unfiltered", memories=wider.text) if wider.shown else ""
    return replace(found, shown=wider.shown, hint=hint)


def _search(caller: Caller, query: str, filters: Filters) -> Result[Recall]:
    found = recall(caller.profile, query, filters)
    found = replace(found, offered=_with_replies(caller, found.offered))
    shown = list({memory.id: memory for memory in (*found.offered, *found.ranked)}.values())
    lines = [caller.wording.quote(memory, about=query) for memory in shown]
    return Result("\n".join(lines) or caller.wording.say("memory.none_found"), found, shown=shown)


def _with_replies(caller: Caller, memories: list[Memory]) -> list[Memory]:
    """An imported question matches a question well, but what answers it is the next message."""
    store, quoted = caller.profile.store, []
    for memory in memories:
        quoted.append(memory)
        if memory.thread and understand(memory.text, store.clock())[-1].intent not in TELLING:
            following = "thread = ? AND id > ? AND status = 'active' ORDER BY id LIMIT 1"
            quoted += store.where(following, [memory.thread, memory.id])
    return list(dict.fromkeys(quoted))
