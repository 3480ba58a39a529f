import sys

import pytest

from assistant.core.config import load_settings
from assistant.core.errors import InputError, UnavailableError
from assistant.operations.tool import Caller
from assistant.operations.utilities.web import web_search
from assistant.remote.llm.web_search import WebResult, search_web
from tests.servers.searxng import SearXNG, page


@pytest.fixture
def searxng(monkeypatch):
    with SearXNG() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def test_the_first_results_come_back_with_their_sources(searxng):
    searxng.pages = [page(f"上海 {n}", f"https://example.org/{n}", "外滩") for n in range(20)]
    found = search_web(load_settings(), "上海 & 外滩")
    assert found == [WebResult(f"上海 {n}", f"https://example.org/{n}", "外滩") for n in range(5)]
    assert searxng.queries == [{"q": "上海 & 外滩", "format": "json", "language": "all"}]


def test_no_results_are_told_from_engines_that_did_not_answer(searxng, profile):
    result = web_search.run(Caller(profile), web_search.call("", query="qzx"))
    assert (result.text, result.failed) == ("The web search found no pages for “qzx”.", False)
    searxng.unresponsive = [["google", "CAPTCHA"]]
    with pytest.raises(UnavailableError, match="google: CAPTCHA"):
        search_web(load_settings(), "qzx")


@pytest.mark.parametrize(("status", "words"), [(429, "limiting requests"), (502, "no answer")])
def test_a_busy_server_is_not_blamed_on_its_settings(searxng, status, words):
    searxng.status = status
    with pytest.raises(UnavailableError, match=words):
        search_web(load_settings(), "a")


def test_a_pages_words_are_short_and_harmless(searxng):
    searxng.pages = [page("A\n\x1b[2JB", "https://example.org", "x" * 9000), page("C", "javascript:go()")]
    [found] = search_web(load_settings(), "a")
    assert found.title.isprintable() and len(found.snippet) == 400


def test_nothing_is_sent_while_search_is_off_or_the_query_is_empty(searxng):
    with pytest.raises(UnavailableError, match="is off"):
        search_web(load_settings(web_search="off"), "a")
    with pytest.raises(InputError):
        search_web(load_settings(), " ")
    assert searxng.queries == []


def test_each_failure_says_what_to_do(searxng, monkeypatch):
    searxng.formats = ["html"]
    with pytest.raises(UnavailableError, match="lists json"):
        search_web(load_settings(), "a")
    searxng.hangs = True
    with pytest.raises(UnavailableError, match="no answer"):
        search_web(load_settings(timeout=0.2), "a")
    monkeypatch.delenv("ASSISTANT_SEARXNG_URL")
    with pytest.raises(UnavailableError, match="set ASSISTANT_SEARXNG_URL"):
        search_web(load_settings(), "a")


def test_duckduckgo_names_its_missing_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "ddgs", None)
    with pytest.raises(UnavailableError, match="pip install 'ddgs'"):
        search_web(load_settings(web_search="duckduckgo"), "a")
