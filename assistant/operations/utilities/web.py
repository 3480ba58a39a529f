"""The tool that searches the web."""

from assistant.core.steps import Result
from assistant.core.text import shortened
from assistant.operations.tool import Arguments, Caller, Reach, tool


class WebSearch(Arguments):
    query: str


@tool(reach=Reach.MODEL, enabled=lambda settings: settings.web_search != "off", is_remote=True)
def web_search(caller: Caller, given: WebSearch) -> Result[list[str]]:
    """The value is the pages' addresses."""
    from assistant.remote.llm.web_search import search_web

    pages = search_web(caller.profile.settings, given.query)
    if not pages:
        return Result(caller.profile.context.say("models.search_empty", query=given.query), [])
    lines = (f"{shortened(page.title, 120)} ({page.url}): {shortened(page.snippet, 400)}" for page in pages)
    return Result("\n".join(lines), [page.url for page in pages])
