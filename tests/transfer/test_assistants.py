import io
import json
import zipfile

import pytest

from assistant.core.memory import MAX_TEXT

LATE_EVENING_UTC = 1709249400.25  # 07:30 on 1 March 2024 in Shanghai.


def node(key, parent, role, *parts, **fields):
    message = {
        "id": key,
        "author": {"role": role},
        "create_time": LATE_EVENING_UTC,
        "content": {"content_type": "text", "parts": list(parts)},
        "recipient": "all",
        "metadata": {},
    }
    return {"id": key, "parent": parent, "message": message | fields}


def chatgpt(*nodes, current=None, key="c1"):
    mapping = {"root": {"id": "root", "parent": None, "message": None}} | {each["id"]: each for each in nodes}
    return {"title": "Car", "id": key, "mapping": mapping, "current_node": current or nodes[-1]["id"]}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in files.items():
            archive.writestr(name, value if isinstance(value, str) else json.dumps(value))
    return packed.getvalue()


QUESTION = node("q", "root", "user", "昨天修了车")
REPLY = node("a", "q", "assistant", "Have it checked again next Friday.")


@pytest.mark.parametrize(
    "pack",
    [
        json.dumps,
        lambda one: json.dumps(one, indent=2),
        lambda one: json.dumps([one]),
        lambda one: zipped({"conversations.json": [one], "user.json": {"text": "Account"}}),
    ],
)
def test_a_chatgpt_conversation_keeps_dates_speakers_and_thread(bring, stored, pack):
    assert bring(pack(chatgpt(QUESTION, REPLY)))["code"] == 0
    assert stored("text", "speaker", "when") == [
        ("昨天修了车", "user", "2024-02-29"),
        ("Have it checked again next Friday.", "ChatGPT", None),
    ]
    assert set(stored("kind", "thread", "source", "said_at")) == {
        ("message", "c1", "ChatGPT: Car", "2024-03-01T07:30:00+08:00")
    }


def test_of_a_regenerated_reply_only_the_current_branch_is_kept(bring, stored):
    replies = [node(key, "q", "assistant", key) for key in ("first", "second", "third")]
    bring(json.dumps([chatgpt(QUESTION, *replies, current="second")]))
    assert stored("text") == ["昨天修了车", "second"]


def test_a_conversation_that_loops_or_lacks_its_current_node_is_still_read(bring, stored):
    loop = chatgpt(node("x", "y", "user", "X"), node("y", "x", "user", "Y"))
    bring(json.dumps([loop, chatgpt(QUESTION, REPLY) | {"current_node": None}]))
    assert stored("ref") == ["x", "y", "q", "a"]


def test_only_the_words_that_were_shown_are_kept(bring, stored):
    picture, speech = {"content_type": "image_asset_pointer"}, {"text": "Spoken"}
    cited = 'Try \ue200entity\ue202["city","Seoul",0]\ue201【7†source】\ue200cite\ue202turn0\ue201.【注意】'
    conversation = chatgpt(
        node("1", "root", "system", "Rules"),
        node("2", "1", "user", "Profile", metadata={"is_visually_hidden_from_conversation": True}),
        node("3", "2", "user", picture, "Typed", speech),
        node("4", "3", "assistant", "search(x)", recipient="browser"),
        node("5", "4", "tool", "Results"),
        node("6", "5", "assistant", content={"content_type": "thoughts", "thoughts": []}),
        node("7", "6", "assistant", cited),
    )
    assert bring(json.dumps([conversation]))["skipped"] == 5
    assert stored("text") == ["Typed\n\nSpoken", "Try Seoul.【注意】"]


def test_half_an_emoji_does_not_stop_an_export(bring, stored):
    texts = ["a \ud83d b", "c \ude00 d", "\\ud83d " + "😀" * 20_000]
    bring(json.dumps([chatgpt(node(f"{n}", "root", "user", text)) for n, text in enumerate(texts)]))
    assert stored("text") == ["a \ufffd b", "c \ufffd d", texts[2]]


def test_a_newer_export_adds_only_what_is_new(bring):
    bring(json.dumps([chatgpt(QUESTION, REPLY)]))
    longer = chatgpt(QUESTION, REPLY, node("b", "a", "user", "昨天修了车")) | {"title": "Renamed"}
    result = bring(json.dumps([longer]))
    assert (result["added"], result["known"]) == (1, 2)


def test_a_long_message_is_split_not_lost(bring, stored):
    text = "\n\n".join(f"Paragraph {n} " + "word " * 200 + "end" for n in range(250))
    export = json.dumps([chatgpt(node("q", "root", "user", text))])
    assert (bring(export)["added"], bring(export)["added"]) == (3, 0)
    assert "\n\n".join(stored("text")) == text
    assert max(map(len, stored("text"))) <= MAX_TEXT


def test_numbered_files_go_in_order_and_a_broken_one_is_named(bring, stored):
    result = bring(
        zipped(
            {
                "export/conversations-002.json": [chatgpt(node("b", "root", "user", "Second"))],
                "export/conversations-000.json": [chatgpt(node("a", "root", "user", "First"))],
                "export/conversations-001.json": '[{"mapping": ',
                "export/shared_conversations.json": [{"id": "s"}],
                "__MACOSX/export/._conversations-000.json": "\0",
            }
        )
    )
    assert [error["file"] for error in result["errors"]] == ["export/conversations-001.json"]
    assert stored("text") == ["First", "Second"]


def test_an_unpacked_export_is_read_as_a_folder(cli, stored, tmp_path):
    (tmp_path / "conversations.json").write_text(json.dumps([chatgpt(QUESTION)]))
    assert cli("memory", "import", tmp_path, "--no-index").code == 0
    assert stored("text") == ["昨天修了车"]


def test_a_claude_export_leaves_out_thinking_and_empty_turns(bring, stored):
    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Good."}]
    messages = [
        {"uuid": "1", "sender": "human", "text": "昨天修了车", "created_at": "2024-02-29T23:30:00Z"},
        {"uuid": "2", "sender": "assistant", "text": "Hmm Good.", "content": blocks},
        {"uuid": "3", "sender": "assistant", "text": "Hmm", "content": blocks[:1]},
        {"uuid": "4", "sender": "human", "text": "", "content": [{"type": "text", "text": ""}]},
    ]
    assert bring(json.dumps([{"uuid": "c", "name": "Car", "chat_messages": messages}]))["skipped"] == 2
    assert stored("text", "speaker", "when") == [
        ("昨天修了车", "user", "2024-02-29"),
        ("Good.", "Claude", None),
    ]
    assert set(stored("thread", "source", "said_at")) == {("c", "Claude: Car", "2024-03-01T07:30:00+08:00")}


@pytest.mark.parametrize("wrap", [lambda found: found, lambda found: {"count": 2, "results": found}])
def test_mem0s_memories_are_facts_unless_an_assistant_said_them(bring, stored, wrap):
    shared = {"hash": "h", "user_id": "ann", "created_at": "2024-02-29T15:30:00-08:00", "metadata": None}
    found = [
        shared | {"id": "m1", "memory": "昨天修了车", "categories": ["Car"]},
        shared | {"id": "m2", "memory": "Suggested a new car", "role": "assistant"},
    ]
    assert bring(json.dumps(wrap(found)))["ignored"] == []
    assert stored("kind", "when", "tags", "speaker", "source", "ref") == [
        ("event", "2024-02-29", ["car"], None, "mem0: ann", "m1"),
        ("message", None, [], "assistant", "mem0: ann", "m2"),
    ]


def test_mem0s_memories_of_several_users_are_nobodys_facts(bring, stored):
    bring([{"id": name, "user_id": name, "memory": "Is allergic to nuts"} for name in ("ann", "bo")])
    assert stored("kind", "speaker", "claims") == [("message", "ann", []), ("message", "bo", [])]
