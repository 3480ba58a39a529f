"""Whatever a command does, a route does too, and an answer comes with its cards."""

import pytest

LATE = "2026-03-02T21:00:00+08:00"  # A Monday, eight days ago.


def save(api, text, **fields):
    return api.post("/v1/memories", json={"text": text, **fields}).json()


def cards(response):
    assert response.status_code == 200, response.text
    return {card["type"]: card for card in response.json()["cards"]}


def test_dates_count_from_when_it_was_said(api):
    late = save(api, "Dentist tomorrow at 3pm", said_at=LATE)
    assert (late["said_at"], late["when"]) == (LATE, "2026-03-03T15:00:00+08:00")
    assert api.post("/v1/memories/1/done", params={"said_at": LATE}).json()["done_on"] == ["2026-03-02"]
    asked = api.post("/v1/ask", json={"text": "Haircut tomorrow at 10am", "said_at": LATE})
    assert cards(asked)["saved"]["memory"]["when"] == "2026-03-03T10:00:00+08:00"
    assert save(api, "Vet tomorrow", said_at="2031-01-01T00:00:00Z")["when"] == "2026-03-11"
    assert save(api, "Bins tomorrow")["when"] == "2026-03-11"


def test_a_reading_is_corrected_part_by_part(api):
    save(api, "Dentist on Thursday at 3pm")
    moved = api.patch("/v1/memories/1", json={"when": "Friday"}).json()
    assert moved["when"] == "2026-03-13T15:00:00+08:00" and "Thursday" not in moved["text"]
    amount = {"value": 12.5, "unit": "GBP", "topic": "teeth", "party": None, "flow": "spent"}
    parts = {"amounts": [amount], "list": "health", "about": ["Ada"], "private": True}
    assert api.patch("/v1/memories/1", json=parts).json().items() >= parts.items()
    assert api.get("/v1/totals?topic=teeth").json()["totals"] == [{"value": 12.5, "unit": "GBP", "count": 1}]
    cleared = {"amounts": [], "list": None, "about": [], "private": False}
    assert api.patch("/v1/memories/1", json=cleared).json().items() >= cleared.items()


def test_changes_are_made_listed_and_taken_back(api, cli):
    save(api, "Renew the passport tomorrow", kind="todo")
    assert api.post("/v1/memories/1/snooze", json={"until": "Friday"}).json()["when"] == "2026-03-13"
    assert api.post("/v1/memories/1/done").json()["status"] == "done"
    assert api.post("/v1/memories/1/restore").json()["status"] == "active"
    assert api.get("/v1/memories/1/history").json() == cli("memory", "history", 1, "--json").json
    listed = api.get("/v1/changes").json()
    assert listed == cli("changes", "--json").json and len(listed) == 3
    revert, key = f"/v1/changes/{listed[2]['id']}/revert", {"Idempotency-Key": "r"}
    assert [api.post(revert, headers=key).json()[0]["when"] for _ in range(2)] == ["2026-03-11"] * 2
    assert (api.post(revert).status_code, api.post("/v1/changes/99/revert").status_code) == (409, 404)
    assert api.post("/v1/undo").json()[0]["when"] == "2026-03-13"


@pytest.mark.parametrize("path", ["/v1/memories", "/v1/lists/shopping"])
def test_pages_make_up_the_whole(api, path):
    api.patch("/v1/lists/shopping", json={"add": ["oats", "figs", "tea", "salt", "rye"]})
    pages = [api.get(path, params={"limit": 2, "offset": offset}) for offset in (0, 2, 4, 6)]
    assert [each for page in pages for each in page.json()] == api.get(path).json()
    assert {page.headers["X-Total-Count"] for page in pages} == {"5"}


def test_every_tool_is_a_route_with_its_card(api):
    def call(tool, **arguments):
        return cards(api.post(f"/v1/tools/{tool}", json=arguments))

    saved = call("add_memory", fact="Lunch tomorrow", amount="12 GBP", about=["Ada"])["saved"]["memory"]
    assert (saved["amounts"][0]["value"], saved["about"]) == (12, ["Ada"]) and "11" in saved["date"]
    assert [each["id"] for each in call("list_agenda")["agenda"]["due"]] == [1]
    assert call("total")["total"]["totals"] == [{"value": 12, "unit": "GBP", "count": 1}]
    assert call("get_weather", city="Shanghai")["weather"]["days"][0]["date"] == "2026-03-10"
    listing = call("edit_list", name="shopping", add=["oats"])
    assert list(listing) == ["list"] and listing["list"]["items"][0]["text"] == "oats"
    change = call("forget_memory", id=1)["change"]
    assert [each["status"] for each in (*change["before"], *change["after"])] == ["active", "forgotten"]
    assert api.post("/v1/tools/forget_memory", json={"id": 99}).status_code == 404
    assert api.post("/v1/tools/read", json={"ref": "\0"}).status_code == 400


def test_a_conversation_gives_back_its_cards(api):
    save(api, "The kettle is in the loft")
    answers, conversation = [], None
    for text in ("My bike is green", "What colour is my bike?", "Forget #2", "yes"):
        answers.append(api.post("/v1/ask", json={"text": text, "conversation": conversation}).json())
        conversation = answers[-1]["conversation"]
    saved, recalled, asked, changed = ([card["type"] for card in each["cards"]] for each in answers)
    assert (saved, recalled, asked, changed) == (["saved"], ["memories"], ["question"], ["change"])
    assert [each["id"] for each in answers[1]["cards"][0]["memories"]] == answers[1]["cited"] == [2]
    assert [option["reply"] for option in answers[2]["cards"][0]["options"]] == ["Yes", "No"]
    assert answers[3]["cards"][0]["message"] == "Forget #2"

    turns = api.get(f"/v1/conversations/{conversation}").json()["turns"]
    assert [turn["cards"] for turn in turns] == [each["cards"] for each in answers]
    assert turns[1]["steps"] == answers[1]["steps"]
    assert api.get(f"/v1/conversations/{conversation}?limit=2").json()["turns"] == turns[2:]
    assert [each["turns"] for each in api.get("/v1/conversations").json()] == [4]
    assert api.post("/v1/memories/2/purge").json()["ids"] == [2]
    assert "green" not in api.get(f"/v1/conversations/{conversation}").text


def test_an_upload_is_imported_once_and_exported(api, texts):
    upload = {"file": ("../../things.csv", "text,tags\n自行车是绿色的,home\n".encode())}
    assert api.post("/v1/imports?dry_run=true", files=upload).json()["added"] == 1 and texts() == []
    assert [api.post("/v1/imports", files=upload).json()["added"] for _ in range(2)] == [1, 0]
    assert api.get("/v1/export").json()["text"] == "自行车是绿色的"


def test_notes_are_followed_only_from_this_machine(api, cli, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "Soup.md").write_text("# Soup\n\nLeeks and barley.\n")
    body = {"path": str(folder)}
    assert api.post("/v1/notes", json=body, headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 403
    assert len(api.post("/v1/notes", json=body).json()["added"]) == 1
    assert api.post("/v1/notes/sync").json()["unchanged"] == 1
    assert api.get("/v1/notes").json() == cli("notes", "list", "--json").json
    assert "barley" in api.get("/v1/notes/show?name=Soup").json()["text"]
    assert api.delete("/v1/notes", params=body).json()["passages"] == 1


def test_two_memories_are_merged_into_one(api, texts):
    save(api, "The gate is green"), save(api, "Our gate is green")
    pair = {"older": 1, "newer": 2, "keep": "newer"}
    assert api.post("/v1/duplicates", json=pair).json()[0]["id"] == 2 and texts() == ["Our gate is green"]
    assert api.post("/v1/duplicates", json=pair).status_code == 400
