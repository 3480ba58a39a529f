import pytest

from assistant.files.transfer import archives

TURN = {"id": "m", "author": {"role": "user"}, "content": {"parts": ["Hello from ChatGPT"]}}
CHATGPT = [{"id": "c", "title": "Hi", "create_time": 1.7e9, "mapping": {"m": {"message": TURN}}}]
CLAUDE = [{"uuid": "c", "chat_messages": [{"uuid": "m", "sender": "human", "text": "Hello from Claude"}]}]


def test_chatgpts_zip_inside_the_privacy_portals(bring, stored, zipped):
    chats = zipped({"conversations-000.json": CHATGPT, "user.json": {"text": "An account"}})
    portal = {
        "User Online Activity/Conversations__1.zip": chats,
        "Financial/Invoices.csv": "Date,Amount\n2026-01-01,20",
    }
    assert "Financial/Invoices.csv" in bring(zipped(portal))["unread"]
    assert stored("text") == ["Hello from ChatGPT"]


def test_claudes_folder_of_a_manifest_and_zips(cli, stored, zipped, tmp_path):
    (folder := tmp_path / "claude").mkdir()
    (folder / "manifest.json").write_text('{"data_files": [{"filename": "conversations-000.zip"}]}')
    (folder / "conversations-000.zip").write_bytes(zipped({"conversations.json": CLAUDE}))
    saved = [{"conversations_memory": "**Work**\n\nThe user is a nurse."}]
    (folder / "memories-000.zip").write_bytes(zipped({"memories.json": saved}))
    assert "only lists" in cli("memory", "import", folder / "manifest.json").err
    assert cli("memory", "import", folder, "--no-index").code == 0
    assert stored("text", "speaker") == [
        ("Hello from Claude", "user"),
        ("Work: The user is a nurse.", "Claude"),
    ]


@pytest.mark.parametrize(
    ("page", "is_partial"),
    [({"next": "?page=2"}, True), ({"count": 40}, True), ({"count": 1, "next": None}, False)],
)
def test_one_page_of_mem0_is_said_to_be_partial(bring, page, is_partial):
    report = bring([page | {"results": [{"id": "a", "memory": "Likes tea", "user_id": "u"}]}])
    assert (report["added"], ["partial" in each["message"] for each in report["warnings"]]) == (
        1,
        [True] * is_partial,
    )


def test_a_damaged_member_is_named_and_the_rest_goes_in(bring, stored, zipped):
    report = bring(zipped({"a.zip": b"PK\x03\x04 cut", "b.ics": "Not one", "c.jsonl": {"text": "Tea"}}))
    assert ([error["file"] for error in report["errors"]], stored("text")) == (["a.zip", "b.ics"], ["Tea"])


def test_no_member_is_written_under_its_name(bring, stored, zipped, tmp_path, monkeypatch):
    (scratch := tmp_path / "deep" / "scratch").mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    inner = zipped({"../../a.jsonl": {"text": "Tea"}})
    bring(zipped({"../../out.zip": inner, f"{tmp_path}/deep/b.jsonl": {"text": "Jam"}}))
    assert sorted(stored("text")) == ["Jam", "Tea"]
    assert list((tmp_path / "deep").rglob("*")) == [scratch]


@pytest.mark.parametrize("cause", ["more than 3 deep", "unpacks to more", "more than 5 files"])
def test_past_a_limit_nothing_is_read(cli, stored, zipped, tmp_path, monkeypatch, cause):
    monkeypatch.setattr(archives, "MAX_FILES", 5)
    members = {
        "more than 3 deep": lambda: {"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"e.csv": "x"})})})},
        "unpacks to more": lambda: {"b.csv": bytes(70_000_000)},
        "more than 5 files": lambda: {f"{number}.md": "x" for number in range(5)},
    }[cause]()
    (tmp_path / "in.zip").write_bytes(zipped({"a.jsonl": {"text": "Tea"}} | members))
    result = cli("memory", "import", tmp_path / "in.zip")
    assert (result.code, cause in result.err, stored()) == (1, True, [])
