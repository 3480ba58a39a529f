"""One server and one browser for all of these tests. Each test has a profile of its own."""

import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.servers.open_meteo import OpenMeteo
from tests.web.harness import PHONE, Served, launch, new_context

expect.set_options(timeout=60_000)


def needs(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"The browser tests need {what}")


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="package")
def browser(playwright):
    try:
        chromium = launch(playwright)
    except Error as error:
        needs(False, f"Chromium, the system's or from `.venv/bin/playwright install chromium`: {error}")
    yield chromium
    chromium.close()


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with OpenMeteo() as weather:
        served = Served(tmp_path_factory.mktemp("web"), **weather.environment)
        served.start()
        yield served
        served.kill()


@pytest.fixture
def name(request):
    return request.node.name[-50:]


@pytest.fixture
def api(server, name):
    with server.api(name) as client:
        yield client


@pytest.fixture
def texts(api):
    """The active memories' texts, oldest first."""
    return lambda: [memory["text"] for memory in api.get("/v1/memories").json()][::-1]


@pytest.fixture
def app(browser, server, name):
    """Call it for a paired page. A script's error, or a breach of the content policy, fails the test."""
    faults = []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))

    with ExitStack() as stack:

        def opened(size=PHONE, lang="en", profile=name, grant=None, **more):
            context = stack.enter_context(new_context(browser, size, lang, **more))
            context.on("page", watch)
            page = context.new_page()
            page.goto(server.invitation(profile, **grant or {}))
            page.wait_for_selector(".shell")
            return page

        yield opened
    assert faults == []
