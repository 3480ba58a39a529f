"""The app with a server that is dead, hangs, or is behind a proxy that has lost it."""

import signal
import threading
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.web.harness import button, eventually, go, installed, reopened, send, stored

pytestmark = pytest.mark.xdist_group("browser")


class BadGateway(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.send_error(502)

    do_POST = do_PATCH = do_GET


@contextmanager
def proxy_in_its_place(server):
    with ThreadingHTTPServer(("127.0.0.1", server.port), BadGateway) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield
        finally:
            proxy.shutdown()


def test_the_outbox_outlasts_a_killed_server_and_a_closed_tab(app, server, api):
    api.patch("/v1/lists/shopping", json={"add": ["milk", "eggs"]})
    api.post("/v1/memories", json={"text": "Post the card", "kind": "todo", "when": "today"})
    page = app(now="2026-03-09T20:00:00+08:00")  # The evening before the server's clock.
    installed(page)
    server.kill()
    try:
        page = reopened(page, server, "today")
        page.get_by_role("checkbox", name="Post the card").click()
        send(page, "Dentist tomorrow at 3pm")
        go(page, "lists")
        page.get_by_label("Add to shopping").fill("rice")
        page.keyboard.press("Enter")
        for item in ("milk", "rice", "eggs", "eggs"):
            box = page.get_by_role("checkbox", name=item)
            was_ticked = box.is_checked()
            box.click()
            expect(page.locator(".row.done", has=box)).to_have_count(0 if was_ticked else 1)
        with proxy_in_its_place(server):
            page = reopened(page, server, "chat")
            expect(page.locator(".status")).to_contain_text("5 not yet saved")
            expect(page.locator(".exchange").first).to_contain_text("On this device, not yet saved")
        go(page, "lists")
        page.evaluate(
            """() => new MutationObserver(() => {
              window.bounced ||= !!document.querySelector("[aria-label=milk]:not(:checked)");
            }).observe(document.body, {subtree: true, childList: true, attributes: true})"""
        )
        other_tab = page.context.new_page()
        other_tab.goto(server.url)
    finally:
        server.start()
    expect(page.get_by_role("checkbox")).to_have_count(1, timeout=300_000)  # The models load first.
    assert not page.evaluate("window.bounced")
    found = sorted(api.get("/v1/memories?all=true").json(), key=lambda memory: memory["id"])
    assert [m["status"] for m in found] == ["done", "active", "done", "active", "done"]
    dentist, rice = found[3:]
    assert (dentist["when"], dentist["said_at"][:10]) == ("2026-03-10T15:00:00+08:00", "2026-03-09")
    assert rice["text"] == "rice"


def test_it_opens_from_its_cache_while_the_server_hangs(app, server, api, texts):
    api.post("/v1/memories", json={"text": "Post the card", "kind": "todo", "when": "today"})
    page = app()
    installed(page)
    server.process.send_signal(signal.SIGSTOP)
    try:
        page = reopened(page, server, "today")
        page.get_by_role("checkbox", name="Post the card").click()
        expect(page.locator(".row")).to_contain_text("On this device, not yet saved")
        expect(page.locator(".status")).to_contain_text("out of reach")
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(page.locator(".status")).to_have_count(0)
    eventually(page, lambda: texts() == [])


def test_a_message_whose_answer_was_lost_is_done_once(app, api):
    page, keys = app(service_workers="block"), []

    def lose_the_first(route):
        keys.append(route.request.headers["idempotency-key"])
        if keys[1:]:
            return route.continue_()
        route.fetch()
        return route.abort()

    page.route("**/v1/ask?*", lose_the_first)
    send(page, "Spent £12 on lunch")
    expect(page.locator(".last-reply .write")).to_contain_text("lunch")
    assert len(keys) == 2 and [each["turns"] for each in api.get("/v1/conversations").json()] == [1]


def test_a_refused_message_is_kept_and_holds_up_nothing(app, texts):
    page = app()
    send(page, "x" * 200_000)
    send(page, "The stopcock is under the stairs")
    assert eventually(page, texts) == ["The stopcock is under the stairs"]
    button(page, "1 could not be saved").click()
    button(page, "Edit").click()
    assert len(page.input_value("#box")) == 200_000


def test_what_is_private_is_never_kept_and_what_is_erased_leaves(app, api):
    today = {"kind": "todo", "when": "today"}
    api.post("/v1/memories", json={"text": "Ring the clinic", "private": True, **today})
    api.post("/v1/memories", json={"text": "Test kit", "private": True, "list": "shopping"})
    erased = api.post("/v1/memories", json={"text": "Pay Quentin", **today}).json()["id"]
    page = app()
    installed(page)
    expect(page.locator("main")).to_contain_text("Ring the clinic")
    kept = stored(page)
    assert "Quentin" in kept and "clinic" not in kept and "Test kit" not in kept and "/v1/" not in kept
    go(page, "settings")
    api.post(f"/v1/memories/{erased}/purge")
    page.reload()
    eventually(page, lambda: "Quentin" not in stored(page))


def test_a_day_later_the_kept_agenda_has_moved_on(app, api):
    api.post("/v1/memories", json={"text": "Post the card", "kind": "todo", "when": "today"})
    page = app()
    installed(page)
    page.context.route("**/v1/**", lambda route: route.abort())
    page.context.clock.set_system_time(datetime.fromisoformat("2026-03-11T08:00:00+08:00"))
    page.reload()
    expect(page.locator("section.late")).to_contain_text("Post the card")
