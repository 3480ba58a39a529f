"""Every screen, driven as a person would. It is Tuesday 10 March 2026, 09:00 in Shanghai."""

import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from assistant.core.catalogue import say
from tests.web import life
from tests.web.harness import DESK, PHONE, button, eventually, go, send

pytestmark = pytest.mark.xdist_group("browser")

SEEN = {
    "today": ("Pick up Dad's prescription", "去药房给爸爸拿药"),
    "chat": ("Where is the spare key?", "备用钥匙在哪儿？"),
    "chat/past": ("No conversations yet.", "还没有对话。"),
    "lists": ("walking boots", "登山鞋"),
    "money": ("£199", "¥1,192"),
    "people": ("Dr Rao", "周医生"),
    "memories": ("The spare key is in the blue jar", "备用钥匙在鞋柜的蓝盒子里"),
    "memories/changes": ("No memory has been changed.", "还没有记忆被改动过"),
    "settings": ("This device", "当前设备"),
}


def live(api, lang="en"):
    assert api.post("/v1/imports", files={"file": ("life.jsonl", life.as_jsonl(lang))}).json()["failed"] == 0


def check_access(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious] == []
    assert page.eval_on_selector_all(
        "html, main, dialog", "all => all.every((e) => e.scrollWidth <= e.clientWidth)"
    )


@pytest.mark.parametrize(
    ("size", "lang", "scheme"),
    [(PHONE, "en", "dark"), (PHONE, "zh", "light"), (DESK, "en", "light"), (DESK, "zh", "dark")],
    ids=["phone-en", "phone-zh", "desk-en", "desk-zh"],
)
def test_every_screen_is_filled_fits_and_is_accessible(app, server, size, lang, scheme):
    with server.api(f"life {lang}") as api:
        live(api, lang)
    page = app(size, lang, f"life {lang}", color_scheme=scheme)
    page.on("request", lambda request: request.url.startswith(server.url) or pytest.fail(request.url))
    for screen, words in SEEN.items():
        go(page, screen)
        expect(page.locator("main")).to_contain_text(words[lang == "zh"])
        expect(page.locator("#box")).to_be_in_viewport()
        if "/" not in screen:
            check_access(page)
    go(page, "money")
    page.locator(".row button").first.click()
    button(page, say(lang, "app.edit")).click()
    check_access(page)


def test_an_empty_store_shows_what_to_try_and_a_card_is_corrected_and_undone(app, api, texts):
    page = app()
    button(page, "Remind me to call the dentist tomorrow at 10am").click()
    page.press("#box", "Enter")
    card = page.locator(".last-reply")
    button(card, "Tomorrow 10:00").click()
    expect(page.get_by_label("Date", exact=True)).to_be_focused()
    page.get_by_label("Time", exact=True).fill("15:30")
    button(page, "Add an amount").click()
    page.get_by_label("Amount", exact=True).fill("40.10")
    page.get_by_label("Unit").fill("GBP")
    button(page, "Save").click()
    expect(card.locator(".chips button")).to_contain_text(["Tomorrow 15:30", "£40.10"])
    [saved] = api.get("/v1/memories").json()
    assert (saved["when"], saved["amounts"][0]["value"]) == ("2026-03-11T15:30:00+08:00", 40.1)
    expect(card.locator(".warning")).to_contain_text("turn on notifications in Settings")
    card.get_by_text("1 step").click()
    expect(card.locator(".trace code")).to_be_visible()
    check_access(page)
    button(card, "Undo").click()
    expect(card).to_contain_text("Undone")
    assert texts() == []


def test_items_that_a_message_added_are_undone_on_their_card(app, api, texts):
    api.patch("/v1/lists/shopping", json={"add": ["rice"]})
    page = app()
    send(page, "Add milk and eggs to the shopping list")
    card = page.locator(".last-reply")
    expect(card.locator(".row")).to_have_text(["rice", "milk", "eggs"])
    button(card, "Undo").click()
    expect(card.locator(".row")).to_have_text(["rice"])
    assert texts() == ["rice"]


def test_a_question_has_buttons_and_a_conversation_can_be_taken_up_again(app, api, texts):
    api.post("/v1/memories", json={"text": "The gate code is 4412"})
    page = app(DESK)
    page.get_by_role("link", name="Chat").click()
    send(page, "forget the gate code")
    expect(button(page, "Yes")).to_be_visible()
    button(page, "New conversation").click()
    button(page, "Past conversations").click()
    page.get_by_role("link", name="forget the gate code").click()
    button(page, "Yes").click()
    expect(page.locator(".write")).to_contain_text("Forgotten")
    assert texts() == []


def test_text_stays_text_and_composing_never_sends(app, texts):
    page, markup = app(DESK, "zh"), '<img src=x onerror="document.title=1"> **标签**'
    keyboard = page.context.new_cdp_session(page)
    page.focus("#box")
    keyboard.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13}
    )
    keyboard.send("Input.insertText", {"text": "你好"})
    # Safari ends the composition first, and marks the key.
    keyboard.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )
    expect(page.locator("#box")).to_have_value("你好")
    go(page, "lists")
    page.get_by_label("新建清单").fill("家里/<b>")
    page.keyboard.press("Enter")
    page.get_by_label("添加到家里/<b>").fill(markup)
    page.keyboard.press("Enter")
    assert eventually(page, texts) == [markup]
    go(page, "memories")
    expect(page.locator(".row .text")).to_have_text(markup)


def test_plans_are_done_snoozed_and_moved(app, api):
    live(api)
    page = app()

    def due(words):
        return [m["when"] for m in api.get("/v1/agenda?days=14").json() if words in m["text"]]

    page.get_by_role("checkbox", name="Call the plumber").click()
    eventually(page, lambda: not due("plumber"))
    button(page, "Undo").click()
    expect(page.get_by_role("checkbox", name="Call the plumber")).not_to_be_checked()
    assert eventually(page, lambda: due("plumber")) == ["2026-03-10"]
    page.get_by_role("button", name="Pick up Dad").click()
    button(page, "Tomorrow").click()
    eventually(page, lambda: due("prescription") == ["2026-03-11T11:30:00+08:00"])
    page.get_by_role("button", name="Put the bins out").last.click()
    button(page, "Move").click()
    page.get_by_label("Date", exact=True).fill("2026-03-20")
    button(page, "Move just this one").click()
    eventually(page, lambda: due("bins") == ["2026-03-12", "2026-03-20"])


def test_a_tick_takes_the_dose_that_it_stands_by(app, api):
    api.post("/v1/memories", json={"text": "Eye drops", "kind": "todo", "when": "every day at 10am and 8pm"})
    page = app()
    expect(page.locator(".row .time")).to_have_text(["10:00", "20:00"])  # Not a fortnight of them.
    page.locator(".row", has_text="20:00").get_by_role("checkbox").click()
    eventually(page, lambda: [m["when"][11:16] for m in api.get("/v1/agenda?days=1").json()] == ["10:00"])


def test_money_and_people_lead_to_their_entries(app, api):
    live(api)
    page = app()
    go(page, "money")
    page.locator(".months button", has_text="Feb").click()
    [february] = api.get("/v1/totals?since=2026-02&until=2026-02").json()["totals"]
    expect(page.locator(".sum")).to_have_text(f"£{february['value']}")
    expect(page.locator(".row")).to_have_count(february["count"])
    button(page, "Income").click()
    button(page, "Previous month").click()
    expect(page.locator(".sum")).to_have_text("£2,400")
    button(page, "Loans").click()
    expect(page.locator(".bars")).to_have_text("Tom£50")
    go(page, "people")
    page.get_by_role("link", name="Dad").click()
    expect(page.get_by_role("link", name="Call")).to_have_attribute("href", "tel:07700900461")


def test_a_memory_is_found_edited_reverted_forgotten_and_restored(app, api, texts):
    for text in ("The spare key is in the blue jar", "The boiler takes 3 amp fuses"):
        api.post("/v1/memories", json={"text": text})
    before, page = texts(), app(DESK)
    go(page, "memories")
    page.get_by_role("searchbox").fill("spare key")
    expect(page.locator(".row").first).to_contain_text("blue jar")
    page.locator(".row button").first.click()
    button(page, "Edit").click()
    page.get_by_label("Text").fill("The spare key is under the mat")
    button(page, "Save").click()
    page.get_by_role("button", name="under the mat").click()
    page.get_by_text("History: 2 versions").click()
    expect(page.locator("dialog li").first).to_contain_text("blue jar")
    page.keyboard.press("Escape")
    button(page, "Recent changes").click()
    button(page.locator("main"), "Undo").click()
    eventually(page, lambda: texts() == before)
    go(page, "memories")
    page.get_by_role("button", name="boiler").click()
    button(page, "Forget").click()
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_label("With done and forgotten").check()
    page.get_by_role("button", name=re.compile("boiler.*Forgotten")).click()
    button(page, "Restore").click()
    eventually(page, lambda: texts() == before)


def test_a_dropped_file_is_previewed_before_it_is_imported(app, texts):
    page = app(DESK)
    dropped = page.evaluate_handle(
        """(text) => {
          const held = new DataTransfer();
          held.items.add(new File([text], "old.jsonl"));
          return held;
        }""",
        '{"text": "The stopcock is under the stairs"}\n{"text": "Bins go out on Thursdays"}\n',
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    expect(button(page, "Import 2")).to_be_enabled()
    assert texts() == []
    button(page, "Import 2").click()
    expect(page.get_by_role("dialog", name="Imported")).to_be_visible()
    assert len(texts()) == 2


def test_settings_back_up_and_change_the_language_and_theme(app, api):
    api.post("/v1/memories", json={"text": "I like tea"})
    page = app()
    page.get_by_role("link", name="Settings").click()
    with page.expect_response(lambda reply: reply.request.method == "POST") as made:
        button(page, "Back up now").click()
    assert made.value.json()["local_at"]
    button(page, "Dark").click()
    button(page, "中文").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("设置")
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 22, 21)")
