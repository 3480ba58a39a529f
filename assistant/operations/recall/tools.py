"""The tools that find and read memories."""

from dataclasses import replace
from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from assistant.core.memory import Filters, Kind
from assistant.core.resources import table
from assistant.core.steps import Result
from assistant.operations.people.records import MOST_SHOWN, person_card
from assistant.operations.recall import reading, search
from assistant.operations.recall.answers import Personal, answers
from assistant.operations.tool import Arguments, Caller, tool
from assistant.search.recall import NEAREST, Recall
from assistant.understand.overlap import says

LINE, SHORT_LINE = 400, 160
"""Characters quoted of a memory, and of one in a page of many. `read` gives the whole."""
_WORDS = table("prompts/tools/recall.toml")["results"]


class SearchMemory(Arguments):
    query: str = ""
    tag: str | None = None
    kind: Literal["fact", "event", "todo", "note", "message"] | None = None
    since: str | None = None
    until: str | None = None
    about: str | None = None
    limit: int | None = Field(None, ge=1, le=100)
    offset: int = Field(0, ge=0)
    # The parser's flags. A model says as much in its query.
    everything: SkipJsonSchema[bool] = False
    former: SkipJsonSchema[bool] = False


@tool()
def search_memory(caller: Caller, given: SearchMemory) -> Result[Recall]:
    tags, kind = [given.tag] if given.tag else [], given.kind and Kind(given.kind)
    filters = search.filters_of(caller.profile, tags, kind, given.since, given.until)
    looks_back = says("about_the_past", given.query) if given.query else bool(given.since or given.until)
    found = _search(caller, given, filters := replace(filters, include_done=looks_back))
    if found.shown or not (given.query and (tags or kind)) or given.offset:
        return found
    # Models make up tags and kinds, and would then tell the user that nothing is known.
    wider = _search(caller, given, replace(filters, tags=(), kinds=()))
    hint = _WORDS["unfiltered"].format(memories=wider.text) if wider.shown else ""
    return replace(found, shown=wider.shown, hint=hint)


def _search(caller: Caller, given: SearchMemory, filters: Filters) -> Result[Recall]:
    found = answers(
        caller.profile, filters=filters, **given.model_dump(exclude={"tag", "kind", "since", "until"})
    )
    sure, say = found.offered if found.verdict == "answer" else [], caller.wording.say
    # After the answers come the search's best, since a model may see an answer that the words miss.
    others = [m for m in dict.fromkeys([*found.offered, *found.ranked]) if m not in sure]
    room = 0 if found.after else given.limit - len(sure) if given.limit else NEAREST + 1
    others = others[: max(room, 0)]
    length = LINE if len(sure) <= NEAREST else SHORT_LINE
    lines = found.summary(caller.wording.lang) if isinstance(found, Personal) else []
    lines += [say("search.count", shown=len(sure), total=found.total)] if found.verdict == "answer" else []
    lines += [caller.wording.answer(m, found.time_labels.get(m.id), given.query, length) for m in sure]
    lines += [say("search.nearest", count=len(others))] * bool(others)
    lines += [caller.wording.quote(memory, about=given.query, length=LINE) for memory in others]
    result = Result("\n".join(lines) or say("memory.none_found"), found, shown=[*sure, *others])
    if isinstance(found, Personal) and not found.before:
        result = replace(
            result, cards=[person_card(card, caller.wording, MOST_SHOWN) for card in found.cards]
        )
    if not found.after:
        return result
    offset = found.total - found.after
    more = search_memory.call("", **given.model_dump(exclude_defaults=True) | {"offset": offset})
    return replace(result, more=more, hint=_WORDS["next"].format(argument=f"offset={offset}"))


class Read(Arguments):
    ref: str
    page: int = Field(1, ge=1)


@tool()
def read(caller: Caller, given: Read) -> Result[reading.Page]:
    page = reading.page(caller.profile, given.ref, given.page)
    if page.pages == 1:
        return Result(page.text, page, shown=page.memories)
    text = f"{caller.wording.say('search.page', page=given.page, pages=page.pages)}\n{page.text}"
    if given.page == page.pages:
        return Result(text, page, shown=page.memories)
    more, hint = read.call("", ref=given.ref, page=given.page + 1), f"page={given.page + 1}"
    return Result(text, page, shown=page.memories, more=more, hint=_WORDS["next"].format(argument=hint))
