"""A real server in a process of its own, which can be killed, and Chromium to drive the app with."""

import os
import shutil
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import httpx

from assistant.operations.devices import pairing
from assistant.operations.devices.register import Grant
from assistant.server import address, control

NOW = "2026-03-10T09:00:00+08:00"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESK = {"viewport": {"width": 1280, "height": 800}}
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def launch(playwright, *arguments, **options):
    """The system's Chromium, or else the one that `playwright install chromium` fetches."""
    path = next(filter(None, map(shutil.which, _BROWSERS)), None)
    flags = ["--no-proxy-server", "--disable-gpu", "--disable-quic", *arguments]
    return playwright.chromium.launch(executable_path=path, args=flags, **options)


class Served:
    def __init__(self, home: Path, **variables):
        own = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("ASSISTANT_", "OPENAI_"))
        }
        fixed = {"HOME": str(home), "NOW": NOW, "DESKTOP": "false", "RESIDENT": "false"}
        self.environment = {name: value for name, value in own.items() if not name.endswith("_API_KEY")}
        self.environment |= {f"ASSISTANT_{name}": value for name, value in fixed.items()}
        self.environment |= {"TZ": "Asia/Shanghai", **variables}
        self.home, self.port, self.process = home, control.free_port(0), None
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self):
        command = [sys.executable, "-m", "assistant", "serve", "--port", str(self.port)]
        self.process = subprocess.Popen(command, env=self.environment)
        while not ((found := address.published(self.home)) and found.pid == self.process.pid):
            assert self.process.poll() is None, "the server did not start"
            time.sleep(0.05)
        self.token = found.token

    def kill(self):
        self.process.kill()
        self.process.wait()

    def api(self, profile):
        def sign(request):
            request.headers["Authorization"] = f"Bearer {self.token}"
            request.url = request.url.copy_add_param("profile", profile)
            return request

        return httpx.Client(base_url=self.url, auth=sign, timeout=120, trust_env=False)

    def invitation(self, profile, **more):
        """The address that signs a browser in."""
        return pairing.invite(self.home, Grant(profile=profile, origin=self.url, **more)).url


def new_context(browser, size=PHONE, lang="en", now=NOW, **more):
    locale = {"en": "en-GB", "zh": "zh-CN"}[lang]
    context = browser.new_context(
        **size, locale=locale, timezone_id="Asia/Shanghai", reduced_motion="reduce", **more
    )
    context.set_default_timeout(60_000)
    if now:
        context.clock.set_system_time(datetime.fromisoformat(now))
    return context


def go(page, screen):
    page.evaluate("screen => { location.hash = '#/' + screen }", screen)


def reopened(page, server, screen):
    page.close()
    page = page.context.new_page()
    page.goto(f"{server.url}/#/{screen}")
    return page


def send(page, text):
    page.fill("#box", text)
    page.press("#box", "Enter")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def eventually(page, condition):
    """The page goes on running while this waits."""
    until = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < until, "it never happened"
        page.wait_for_timeout(100)
    return result


def installed(page):
    """Waits until the app can open with no server."""
    eventually(page, lambda: page.evaluate("!!navigator.serviceWorker.controller"))
    eventually(page, lambda: '"skew"' in stored(page))


def stored(page):
    """All that the app keeps on the device, apart from its own files."""
    return page.evaluate(
        """async () => {
          const done = (asked) => new Promise((resolve) => { asked.onsuccess = () => resolve(asked.result) });
          const database = await done(indexedDB.open("assistant"));
          const shelves = [...database.objectStoreNames].map(
            (name) => done(database.transaction(name).objectStore(name).getAll()));
          const cached = (await caches.keys()).map(
            async (name) => (await (await caches.open(name)).keys()).map((each) => each.url));
          const named = (key, value) => (value instanceof File ? value.name : value);
          return JSON.stringify([await Promise.all([...shelves, ...cached]), localStorage], named);
        }"""
    )
