"""Searches the web, through the service that the user has turned on."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass

import httpx2

from assistant.core.config import Settings
from assistant.core.errors import InputError, UnavailableError
from assistant.core.text import printable, shortened
from assistant.remote.llm.proxies import transport_for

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
        except Exception as error:  # The wrapper passes on whatever its HTTP library raises.
            rows.set_exception(error)

    # A timeout on the socket would let a server that drips its answer hold the turn.
    threading.Thread(target=run, daemon=True).start()
    try:
        found = rows.result(min(settings.timeout, LONGEST_WAIT))
    except UnavailableError:
        raise
    except Exception as error:
        raise UnavailableError("models.search_failed", service=settings.web_search) from error
    return [
        WebResult(_line(row.get("title"), 150), _line(row["link"], 2000), _line(row.get("snippet"), 400))
        for row in found
        if str(row.get("link")).startswith(("http://", "https://"))
    ][:RESULTS]


def _line(text: str | None, length: int) -> str:
    return printable(shortened(str(text or ""), length))


def _searxng(settings: Settings, query: str) -> Rows:
    if not settings.searxng_url:
        raise UnavailableError("models.search_no_address")
    url, parameters = settings.searxng_url, {"q": query, "format": "json", "language": "all"}
    with httpx2.Client(transport=transport_for(url, settings.environment), follow_redirects=True) as client:
        response = client.get(url, params=parameters, timeout=LONGEST_WAIT)
    if response.status_code == 429:
        raise UnavailableError("models.search_limited")
    if response.is_server_error:
        response.raise_for_status()
    if response.is_error or "json" not in response.headers.get("content-type", ""):
        raise UnavailableError("models.search_not_json")
    answer = response.json()
    if not answer["results"] and (silent := answer.get("unresponsive_engines")):
        engines = ", ".join(": ".join(map(str, entry)) for entry in silent)
        raise UnavailableError("models.search_engines_down", engines=_line(engines, 200))
    return [row | {"link": row.get("url"), "snippet": row.get("content")} for row in answer["results"]]


def _duckduckgo(settings: Settings, query: str) -> Rows:
    from langchain_community.utilities.duckduckgo_search import DuckDuckGoSearchAPIWrapper

    try:
        # The defaults would keep to the past year, and send the query to other engines as well.
        return list(DuckDuckGoSearchAPIWrapper(backend="duckduckgo", time=None).results(query, RESULTS))
    except ImportError as error:
        raise UnavailableError("models.needs_package", what="DuckDuckGo", package="ddgs") from error
    except Exception as error:
        if "No results found" in str(error):  # That is how ddgs reports an empty list.
            return []
        raise
