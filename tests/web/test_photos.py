"""Photos in the app: taken, pasted and shared, and what becomes of one."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.attachments.pictures import encoded, photographed, printed
from tests.web.harness import button, eventually, go, installed, reopened, send, stored

pytestmark = pytest.mark.xdist_group("browser")


def holding(folder, *traces):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if any(trace in path.read_bytes().lower() for trace in traces)]


def test_a_photo_taken_with_no_server_is_found_restored_and_erased(
    app, server, api, name, cli, configure, tmp_path
):
    folder, usb, key = server.home / "profiles" / name, tmp_path / "usb", tmp_path / "key.txt"
    picture = photographed("Parcel locker\nCode Zebrafish")
    page = app()
    installed(page)
    server.kill()
    try:
        with page.expect_file_chooser() as picker:
            button(page, "Add a photo or a PDF").click()
        large = encoded(picture.resize((picture.width * 8, picture.height * 8)))
        picker.value.set_files({"name": "label.jpg", "mimeType": "image/jpeg", "buffer": large})
        expect(page.locator(".box img")).to_be_visible()
        send(page, "")
        expect(page.locator(".status")).to_contain_text("1 not yet saved")
        page = reopened(page, server, "memories")
        assert "label.jpg" in stored(page)
    finally:
        server.start()
    expect(page.locator("main img.thumbnail")).to_be_visible(timeout=300_000)  # The models load first.
    [found] = api.get("/v1/search?q=zebrafish").json()
    assert "Zebrafish" in found["attachments"][0]["text"]
    kept = api.get("/v1/memories/1/attachments/label.jpg").content
    traces = (b"zebrafish", kept[-64:].lower())

    configure(home=server.home, profile=name)
    assert cli("backup", "--to", usb, "--key", key).code == 0
    assert len(list(usb.rglob("attachments/*"))) == 1 and holding(usb, *traces) == []
    shutil.rmtree(folder / "attachments")
    api.patch("/v1/memories/1", json={"text": "A slip"})
    assert cli("backup", "--restore", usb, "--key", key).code == 0
    assert api.get("/v1/memories/1/attachments/label.jpg").content == kept

    page.get_by_role("searchbox").fill("zebrafish")
    page.get_by_label("With done and forgotten").check()
    page.on("dialog", lambda question: question.accept())
    assert holding(folder, *traces)
    for step, outcome in (("Forget", "Forgotten"), ("Erase for good", "Erased")):
        page.locator("main .row button", has_text=found["text"]).click()
        eventually(page, lambda: page.locator("dialog img").evaluate("picture => picture.naturalWidth"))
        button(page, step).click()
        expect(page.locator(".notice")).to_contain_text(outcome)
    api.post("/v1/backups").raise_for_status()
    assert holding(server.home, *traces) == [] and list(usb.rglob("attachments/*")) == []
    assert "label.jpg" not in stored(page) and "Zebrafish" not in stored(page)


def test_a_pasted_receipt_counts_after_a_yes(app, api):
    page = app(permissions=["clipboard-read", "clipboard-write"])
    page.evaluate(
        """(bytes) => navigator.clipboard.write(
          [new ClipboardItem({"image/png": new Blob([new Uint8Array(bytes)], {type: "image/png"})})])""",
        list(encoded(printed("Elm Pharmacy\nTotal £4.75"), "PNG")),
    )
    page.press("#box", "ControlOrMeta+V")
    expect(page.locator(".box img")).to_be_visible()
    send(page, "")
    expect(button(page, "Yes")).to_be_in_viewport()
    assert api.get("/v1/totals").json()["totals"] == []
    button(page, "Yes").click()
    expect(page.locator(".last-reply .chips")).to_contain_text("£4.75")
    go(page, "money")
    expect(page.locator("main .sum")).to_have_text("£4.75")


def test_what_another_app_shares_waits_in_the_box(app, texts):
    page = app()
    installed(page)
    page.evaluate(
        """(bytes) => {
          const form = Object.assign(document.createElement("form"),
            {method: "post", action: "/share", enctype: "multipart/form-data"});
          const add = (fields) => form.append(Object.assign(document.createElement("input"), fields));
          const shared = {title: "Soup", text: "Soup: lentils, cumin", url: "about:soup"};
          for (const [name, value] of Object.entries(shared)) add({name, value});
          const held = new DataTransfer();
          held.items.add(new File([new Uint8Array(bytes)], "soup.png", {type: "image/png"}));
          add({name: "files", type: "file", files: held.files});
          document.body.appendChild(form).submit();
        }""",
        list(encoded(printed("Soup"), "PNG")),
    )
    expect(page.locator("#box")).to_have_value("Soup: lentils, cumin\nabout:soup")
    expect(page.get_by_alt_text("soup.png")).to_be_visible()
    assert texts() == []
