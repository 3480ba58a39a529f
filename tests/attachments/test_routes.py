"""Photos as the web app sends them."""

import io

from PIL import Image

from tests.attachments.pictures import encoded

SMALL = ("a.png", encoded(Image.new("RGB", (400, 200)), "PNG"))
RECEIPT = "QUILLFORD HARDWARE\n08/03/2026\nZinc hinges     6.20\nTOTAL         £18.40"


def test_a_late_photo_is_found_restored_and_erased(api, cli, home, photo, tmp_path, eventually):
    late = {"params": {"said_at": "2026-03-09T20:00:00+08:00"}, "headers": {"Idempotency-Key": "k"}}
    file = {"file": ("image.jpg", photo(RECEIPT, seed=3).read_bytes())}
    first, again = (api.post("/v1/attachments", files=file, **late).json() for _ in range(2))
    assert (first["id"], again["id"], first["said_at"]) == (1, 1, "2026-03-09T20:00:00+08:00")
    assert api.post("/v1/attachments", files={"file": SMALL}, **late).status_code == 422

    eventually(lambda: api.get("/v1/memories/1").json()["attachments"][0]["text"])
    assert [each["id"] for each in api.get("/v1/search", params={"q": "zinc hinges"}).json()] == [1]
    proposal = api.get("/v1/memories/1/proposal").json()
    assert (proposal["amount"]["value"], proposal["when"]) == (18.4, "2026-03-08")
    assert api.post("/v1/memories/1/proposal").json()["text"] == "Spent 18.40 GBP at Quillford Hardware"
    assert api.get("/v1/memories/1/proposal").json() is None
    assert "hinges" in api.post("/v1/ask", json={"text": "Where did I get the zinc hinges?"}).json()["answer"]

    kept = api.get("/v1/memories/1/attachments/image.jpg").content
    target, key = tmp_path / "usb", tmp_path / "key.txt"
    cli("backup", "--to", target, "--key", key)
    cli("--profile", "new", "backup", "--restore", target, "--key", key)
    assert api.get("/v1/memories/1/attachments/image.jpg", params={"profile": "new"}).content == kept

    for name in ("default", "new"):
        assert api.post("/v1/memories/1/purge", params={"profile": name}).json()["uncleaned"] == []
    cli("backup", "--replace")
    assert not list(target.glob("attachments/*"))
    everything = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not [
        trace for trace in (b"quillford", b"hinge", kept[-500:].lower()) if trace in everything.lower()
    ]


def test_a_file_is_only_ever_a_download(extra, api, scan):
    sent = [("file", SMALL), ("file", ("<b>信.pdf", scan("Lease").read_bytes()))]
    memory = api.post("/v1/attachments", files=sent, data={"text": "Flat"}).json()
    for each in memory["attachments"]:
        reply = api.get(f"/v1/memories/1/attachments/{each['id']}")
        assert (reply.headers["content-type"], len(reply.content)) == (each["type"], each["bytes"])
        assert reply.headers["content-disposition"].startswith("attachment")
        assert "sandbox" in reply.headers["content-security-policy"]
    small = api.get("/v1/memories/1/attachments/a.png", params={"side": 100})
    assert Image.open(io.BytesIO(small.content)).size == (100, 50)
    assert len(api.delete("/v1/memories/1/attachments/a.png").json()["attachments"]) == 1
    assert api.get("/v1/memories/1/attachments/a.png").status_code == 404
    page = api.post("/v1/memories/1/attachments", files={"file": ("a.jpg", b"<html>" * 500_000)})
    assert page.status_code == 400 and "a.jpg is damaged" in page.text


def test_a_message_with_a_photo_is_one_write(extra, api):
    sent = {"files": {"file": SMALL}, "data": {"text": "Parked here"}, "headers": {"Idempotency-Key": "k"}}
    first, again = (api.post("/v1/ask/attachments", **sent).json() for _ in range(2))
    assert first["saved"] == again["saved"] == [1] and first["cards"] == again["cards"]
    assert first["cards"][0]["memory"]["attachments"][0]["name"] == "a.png"
