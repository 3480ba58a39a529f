"""Searches the web, through the service that the user has turned on."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass

from assistant.config import Settings
from assistant.errors import InputError, UnavailableError
from assistant.llm.community import community_class
from assistant.text import printable, shortened

RESULTS = 5
LONGEST_QUERY = 500
LONGEST_WAIT = 20.0
Rows = list[dict[str, str]]


@dataclass(frozen=True)
class WebResult:
    title: str
    url: str
    snippet: str


def search_web(settings: Settings, query: str) -> list[WebResult]:
    if settings.web_search == "off":
        raise UnavailableError("models.search_off")
    if not query.strip() or len(query) > LONGEST_QUERY:
        raise InputError("models.search_query", limit=LONGEST_QUERY)
    search = _searxng if settings.web_search == "searxng" else _duckduckgo
    rows: Future[Rows] = Future()

    def run() -> None:
        try:
            rows.set_result(search(settings, query))
        except Exception as error:  # The wrappers pass on whatever their HTTP libraries raise.
            rows.set_exception(error)

    # The SearXNG wrapper has no timeout of its own.
    threading.Thread(target=run, daemon=True).start()
    try:
        found = rows.result(min(settings.timeout, LONGEST_WAIT))
    except UnavailableError:
        raise
    except Exception as error:
        raise UnavailableError("models.search_failed", service=settings.web_search) from error
    return [
        WebResult(_line(row["title"], 150), _line(row["link"], 2000), _line(row["snippet"], 400))
        for row in found
        if str(row.get("link")).startswith(("http://", "https://"))
    ]


def _line(text: str | None, length: int) -> str:
    return printable(shortened(text or "", length))


def _searxng(settings: Settings, query: str) -> Rows:
    if not settings.searxng_url:
        raise UnavailableError("models.search_no_address")
    wrapper = community_class("utilities.searx_search", "SearxSearchWrapper")
    try:
        # The wrapper would ask for English results whatever the query's language.
        return list(wrapper(searx_host=settings.searxng_url).results(query, RESULTS, language="all"))
    except ValueError as error:
        raise UnavailableError("models.search_not_json") from error


def _duckduckgo(settings: Settings, query: str) -> Rows:
    wrapper = community_class("utilities.duckduckgo_search", "DuckDuckGoSearchAPIWrapper")
    try:
        # The defaults would keep to the past year, and send the query to other engines as well.
        return list(wrapper(backend="duckduckgo", time=None).results(query, RESULTS))
    except ImportError as error:
        raise UnavailableError("models.needs_package", what="DuckDuckGo", package="ddgs") from error
