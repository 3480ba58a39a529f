"""The web app's speed in Chromium: `python -m benchmarks.web [SMALL_HOME LARGE_HOME]`.

It writes to the homes, which it makes itself if they are not given.
"""

import json
import signal
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import server
from benchmarks.processes import surroundings
from tests.web import life
from tests.web.harness import Served, installed, launch, new_context

SCREENS = ("today", "chat", "lists", "money", "people", "memories", "settings")
ROUNDS = 5
# Notes when the box is first drawn, and the first frame after the last answer.
_CLOCKS = """
  const drawn = (note) => requestAnimationFrame(() => setTimeout(note));
  const [times, realFetch] = [(window.times = {pending: 0}), fetch];
  new MutationObserver((_, observer) => {
    if (!document.getElementById("box")) return;
    observer.disconnect();
    drawn(() => { times.box = performance.now() });
  }).observe(document, {subtree: true, childList: true});
  addEventListener("hashchange", () => drawn(() => { times.settled = performance.now() }));
  window.fetch = async (...given) => {
    times.pending++;
    try {
      const response = await realFetch(...given);
      await response.clone().arrayBuffer();
      return response;
    } finally {
      drawn(() => { times.pending--; times.settled = performance.now() });
    }
  };
  // Playwright's own waiting is barred by the app's content policy.
  window.until = async (read) => {
    while (!read()) await new Promise((resolve) => setTimeout(resolve, 50));
    return read();
  };
"""


@contextmanager
def _opened(browser: Browser, home: Path) -> Iterator[tuple[Served, Page]]:
    served = Served(home)
    served.start()
    try:
        with served.api("default") as api:  # Lists, plans and people, and then the warming of a search.
            api.post(
                "/v1/imports", files={"file": ("life.jsonl", life.as_jsonl("en"))}, timeout=600
            ).raise_for_status()
            api.get("/v1/search?q=key", timeout=600).raise_for_status()
        page = new_context(browser, now=None).new_page()
        page.add_init_script(_CLOCKS)
        page.goto(served.invitation("default"))
        installed(page)
        yield served, page
    finally:
        served.kill()


def _launch(served: Served, page: Page, screen: str) -> None:
    page.goto("about:blank")
    page.goto(f"{served.url}/#/{screen}")


def _settled(page: Page) -> float:
    return page.evaluate(
        "until(() => !times.pending && performance.now() - times.settled > 500 && times.settled)"
    )


def _box(served: Served, page: Page, hangs: bool) -> float:
    if hangs:
        served.process.send_signal(signal.SIGSTOP)
    _launch(served, page, "today")
    ready = page.evaluate("until(() => times.box)")
    page.locator("#box").fill("milk")
    served.process.send_signal(signal.SIGCONT)
    _settled(page)
    return ready


def _screens(served: Served, page: Page) -> Iterator[tuple[str, float]]:
    """The app is launched at Today, and each other screen is opened for the first time since."""
    _launch(served, page, SCREENS[0])
    yield SCREENS[0], _settled(page)
    for screen in SCREENS[1:]:
        tapped = page.evaluate(
            "(to) => { times.settled = undefined; location.hash = to; return performance.now() }",
            f"#/{screen}",
        )
        yield screen, _settled(page) - tapped


def measure(small: Path, large: Path) -> dict[str, object]:
    times: defaultdict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with (
        sync_playwright() as playwright,
        launch(playwright) as browser,
        _opened(browser, small) as few,
        _opened(browser, large) as many,
    ):
        for _ in range(ROUNDS):
            for side, app in enumerate((few, many)):
                times["the box, up and hanging"][side].append(_box(*few, hangs=bool(side)))
                for screen, taken in _screens(*app):
                    times[f"{screen}, 1,000 and 100,000"][side].append(taken)
    medians = {name: [*map(median, pair)] for name, pair in times.items()}
    return {name: {"ms": [round(a), round(b)], "ratio": round(b / a, 2)} for name, (a, b) in medians.items()}


def run() -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch, surroundings() as environment:
        filled = (fill(Path(scratch), environment) for fill in (server.small, server.large))
        return measure(*(Path(each["ASSISTANT_HOME"]) for each in filled))


if __name__ == "__main__":
    print(json.dumps(measure(*map(Path, sys.argv[1:])) if sys.argv[1:] else run(), indent=2))
