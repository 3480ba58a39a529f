import os

from assistant.files.transfer.reading import BLOCK

MADE = 1_690_372_692_755_000


def kept(title, made=MADE, **more):
    return {"title": title, "isTrashed": False, "createdTimestampUsec": made, **more}


def checklist(**ticks):
    return kept(
        "Shopping list", listContent=[{"text": text, "isChecked": tick} for text, tick in ticks.items()]
    )


def note(title, body, more="", created="20240301T020000Z"):
    content = (
        f'<![CDATA[<?xml version="1.0"?><!DOCTYPE en-note SYSTEM "enml2.dtd"><en-note>{body}</en-note>]]>'
    )
    return (
        f"<note><title>{title}</title><content>{content}</content><created>{created}</created>{more}</note>"
    )


def notebook(*notes):
    return '<?xml version="1.0" encoding="UTF-8"?>\n<en-export>' + "\n".join(notes) + "</en-export>"


def test_keeps_takeout(bring, cli, stored, zipped):
    takeout = {
        "Takeout/Keep/Boiler.json": kept(
            "Boiler", MADE + 1, textContent="Paid £90", labels=[{"name": "House"}]
        ),
        "Takeout/Keep/Boiler.html": "<html>Paid £90</html>",
        "Takeout/Keep/Old.json": kept("Old", MADE + 2, textContent="Gone", isTrashed=True),
        "Takeout/Keep/Shopping.json": checklist(milk=False, eggs=True),
    }
    report = bring(zipped(takeout))
    assert (report["reasons"], report["unread"]) == ({"trash": 1}, ["Takeout/Keep/Boiler.html"])
    assert stored("text", "kind", "status", "tags", "amounts") == [
        ("Boiler\nPaid £90", "note", "active", ["house"], []),
        ("milk", "item", "active", [], []),
        ("eggs", "item", "done", [], []),
    ]
    assert stored("said_at")[0] == "2023-07-26T19:58:12+08:00"
    assert [item["text"] for item in cli("lists", "shopping", "--json").json] == ["milk"]
    assert cli("notes", "show", "boiler").out == "Boiler\nPaid £90\n"


def test_a_newer_checklist_moves_its_ticks_and_keeps_the_users(bring, cli, stored):
    bring([checklist(milk=False, eggs=False, tea=False)])
    cli("lists", "shopping", "--done", "milk")
    bring([checklist(jam=False, milk=False, eggs=True)])
    assert dict(stored("text", "status")) == {
        "milk": "done",
        "eggs": "done",
        "tea": "forgotten",
        "jam": "active",
    }


def test_evernotes_dates_tags_tables_and_boxes(bring, stored):
    body = (
        '<div><en-todo checked="true"/>Passport</div><div><en-todo/>Visa</div>'
        "<table><tr><td>Day</td><td>Place</td></tr><tr><td>1</td><td>Nara</td></tr></table>"
    )
    task = "<task><title>Book</title><taskStatus>open</taskStatus><dueDate>20260401T010000Z</dueDate></task>"
    bring(notebook(note("Japan &amp; back", body, f"<tag>Trip</tag>{task}")))
    (text, tags, said_at), _ = stored("text", "tags", "said_at")
    lines = ["Japan & back", "[x] Passport", "[ ] Visa", "Day | Place", "1 | Nara"]
    assert ([*filter(None, text.splitlines())], tags, said_at) == (
        lines,
        ["trip"],
        "2024-03-01T10:00:00+08:00",
    )
    assert stored("text", "kind", "when")[1][:2] == ("Book", "todo")


def test_an_attachment_is_named_and_never_read(bring, stored):
    name = "<resource-attributes><file-name>scan.pdf</file-name></resource-attributes>"
    resource = f'<resource><data encoding="base64">{"QUJD" * BLOCK}</data>{name}</resource>'
    assert bring(notebook(note("Lease", "Signed", resource)))["ignored"] == ["attachments"]
    assert stored("text") == ["Lease\nSigned\nAttachments: scan.pdf"]


def test_a_broken_note_is_named_and_the_rest_goes_in(bring, stored):
    report = bring(notebook(note("Fish & chips", "x"), note("Good", "y")) + "<note><title>Cut")
    assert [error["item"] for error in report["errors"]] == [1, 3]
    assert "Fish & chips" in report["errors"][0]["message"]
    assert stored("text") == ["Good\ny"]


def test_an_edited_or_renamed_note_is_the_same_note(bring, stored):
    for title, body in (("Dal", "Lentils"), ("Dal", "Red lentils"), ("Tarka dal", "Red lentils")):
        bring(notebook(note(title, body)))
        assert stored("text") == [f"{title}\n{body}"]


def test_daily_notes_become_diary_and_to_dos(cli, say, stored, tmp_path):
    files = {
        "journals/2026_03_09.md": "- Saw the otters\n  collapsed:: true\n"
        "- TODO Pay rent\n  SCHEDULED: <2026-03-12 Thu>",
        "logseq/bak/journals/2026_03_09.md": "- Stale",
        "pages/Boiler.md": "Serviced",
    }
    for name, text in files.items():
        (tmp_path / "graph" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "graph" / name).write_text(text)
    os.utime(tmp_path / "graph/pages/Boiler.md", (1e9, 1e9))
    assert cli("memory", "import", tmp_path / "graph", "--no-index", "--json").json["added"] == 3
    assert stored("kind", "when") == [("note", "2026-03-09"), ("todo", "2026-03-12"), ("note", None)]
    assert stored("said_at")[2].startswith("2001-")
    assert [each["text"] for each in cli("agenda", "--json").json] == ["Pay rent"]
    answer = say("what did I do yesterday").answer
    assert ("otters" in answer, "collapsed" in answer) == (True, False)

    (tmp_path / "graph/journals/2026_03_09.md").write_text(
        files["journals/2026_03_09.md"].replace("TODO", "DONE")
    )
    assert cli("memory", "import", tmp_path / "graph", "--no-index", "--json").json["added"] == 0
    assert cli("agenda", "--json").json == []
