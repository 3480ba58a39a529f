"""Pairing, revoking, sharing and notifications, in the browser."""

import json
import os
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler

import httpx
import pytest
from playwright.sync_api import expect

from tests.servers.loopback import LoopbackServer
from tests.servers.push_relay import PushRelay
from tests.web.conftest import needs
from tests.web.harness import DESK, button, eventually, go, installed, launch, new_context, send, stored

pytestmark = pytest.mark.xdist_group("browser")
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Mobile Safari/604.1"


def test_a_phone_that_trusts_the_authority_pairs_over_https(playwright, server, name, command, tmp_path):
    needs(shutil.which("certutil"), "certutil (libnss3-tools), to have Chromium trust a certificate")
    given = command("--profile", name, "pair", "--json", ASSISTANT_HOME=str(server.home)).json
    (tmp_path / "authority.crt").write_text(httpx.get(f"{server.url}/authority.crt", trust_env=False).text)
    (trusted := tmp_path / ".pki/nssdb").mkdir(parents=True)
    for step in (
        ["-N", "--empty-password"],
        ["-A", "-n", "own", "-t", "C,,", "-i", tmp_path / "authority.crt"],
    ):
        subprocess.run(["certutil", "-d", f"sql:{trusted}", *step], check=True)
    at_home = f"--host-resolver-rules=MAP {httpx.URL(given['url']).host} 127.0.0.1"
    with launch(playwright, at_home, env=os.environ | {"HOME": str(tmp_path)}) as phone:
        page = new_context(phone).new_page()
        page.goto(given["url"])
        expect(page.locator("h1")).to_have_text("Today")
        installed(page)
        assert page.url.startswith("https://") and given["code"] not in page.url
        [cookie] = page.context.cookies()
        assert cookie["secure"] and cookie["httpOnly"]
        send(page, "The stopcock is under the stairs")
        expect(page.locator(".write")).to_contain_text("stopcock")


def test_an_iphone_keeps_the_code_for_its_home_screen_app(browser, server, name):
    with new_context(browser, user_agent=IPHONE) as safari, new_context(browser, user_agent=IPHONE) as home:
        scanned, page = safari.new_page(), home.new_page()
        scanned.goto(server.invitation(name))
        code = scanned.locator(".code").inner_text()
        page.goto(server.url)
        for typed, outcome in (("AAAA-AAAA", "wrong, used or too old"), (code.lower(), "Today")):
            page.get_by_label("Code").fill(typed)
            button(page, "Pair").click()
            expect(page.locator("main")).to_contain_text(outcome)


def test_a_list_is_shared_and_its_key_revoked(app, browser, api, texts):
    api.patch("/v1/lists/shopping", json={"add": ["milk"]})
    api.post("/v1/memories", json={"text": "Post the card", "kind": "todo"})
    mine = app(DESK)
    go(mine, "lists")
    button(mine, "Share “shopping”").click()
    with new_context(browser) as context:
        theirs = context.new_page()
        theirs.goto(mine.locator(".qr").get_attribute("alt"))
        theirs.get_by_label("Add to shopping").fill("eggs")
        theirs.keyboard.press("Enter")
        theirs.get_by_role("checkbox", name="milk").click()
        eventually(theirs, lambda: texts() == ["Post the card", "eggs"])
        assert theirs.locator("#box").count() == 0 and "card" not in stored(theirs)
        mine.keyboard.press("Escape")
        go(mine, "settings")
        mine.on("dialog", lambda question: question.accept())
        button(mine, "Revoke").click()
        expect(button(mine, "Revoke")).to_have_count(0)
        theirs.reload()
        expect(theirs.locator("h1")).to_have_text("Pair this device")
        eventually(theirs, lambda: "eggs" not in stored(theirs))


class Neighbour(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_a_page_on_another_port_cannot_write(app, server, api, texts):
    api.post("/v1/memories", json={"text": "I like tea"})
    page = app()
    with LoopbackServer(Neighbour) as neighbour:
        page.goto(neighbour.url)
        with page.expect_response("**/v1/undo") as sent:
            page.evaluate(
                "(url) => void fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include'})",
                f"{server.url}/v1/undo",
            )
    assert sent.value.status == 403  # Not 401: the browser did send the key.
    assert texts() == ["I like tea"]


def test_a_reminder_is_pushed_shown_and_opened(app, server, api):
    page = app(permissions=["notifications"])
    installed(page)
    with PushRelay() as relay:
        # The browser's maker runs the push service, so the loopback one stands in for it.
        page.expose_function("subscription", relay.subscription)
        page.evaluate(
            """() => { PushManager.prototype.subscribe = async ({applicationServerKey}) => {
              const made = await subscription(applicationServerKey);
              return {endpoint: made.endpoint, toJSON: () => made};
            } }"""
        )
        go(page, "settings")
        button(page, "Turn on").click()
        expect(button(page, "Send a test")).to_be_visible()
        due = {"text": "Take the pill", "kind": "todo", "when": "today 9am", "said_at": "2026-03-10T08:00"}
        api.post("/v1/memories", json=due)
        [notice] = eventually(page, lambda: relay.received)
        button(page, "Turn off").click()
        expect(button(page, "Turn on")).to_be_visible()
    tools, found = page.context.new_cdp_session(page), []
    tools.on("ServiceWorker.workerRegistrationUpdated", lambda event: found.extend(event["registrations"]))
    tools.send("ServiceWorker.enable")
    worker = {"origin": server.url, "registrationId": eventually(page, lambda: found)[0]["registrationId"]}
    tools.send("ServiceWorker.deliverPushMessage", worker | {"data": json.dumps(notice)})
    shown = "navigator.serviceWorker.ready.then((r) => r.getNotifications()).then((all) => all[0]?.body)"
    assert "Take the pill" in eventually(page, lambda: page.evaluate(shown))
    page.context.service_workers[0].evaluate(
        """async () => {
          const [notification] = await registration.getNotifications();
          const waitUntil = (work) => work.catch(() => {}); // Only a real tap may move the focus.
          dispatchEvent(Object.assign(new Event("notificationclick"), {notification, waitUntil}));
        }"""
    )
    expect(page.get_by_role("dialog")).to_contain_text("Take the pill")
