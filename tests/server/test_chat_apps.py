"""What Open WebUI, Chatbox and NextChat send besides the user's words, in the shapes that they send it."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from assistant.operations.chat_apps.prompts import reply_to_an_app

LUNCH = "I spent £42 on lunch"
QUOTED = f"### Chat History:\n<chat_history>\nUSER: {LUNCH}\nASSISTANT: Saved.\n</chat_history>"
EARLIER = [("user", LUNCH), ("assistant", "Saved.")]


def send(api, messages, stream=False):
    """Returns the reply as NextChat keeps it, with any reasoning quoted before it."""
    body = {"messages": [{"role": role, "content": text} for role, text in messages], "stream": stream}
    reply = api.post("/v1/chat/completions", json=body).raise_for_status()
    if not stream:
        return reply.json()["choices"][0]["message"]["content"]
    chunks = [json.loads(line[6:]) for line in reply.text.splitlines() if line.startswith("data: {")]
    thought, said = (
        "".join(chunk["choices"][0]["delta"].get(key, "") for chunk in chunks)
        for key in ("reasoning_content", "content")
    )
    return f"> {thought}\n\n{said}" if thought else said


def chat(api, *texts, messages=(), stream=False):
    for text in texts:
        messages = [*messages, ("user", text)]
        messages.append(("assistant", send(api, messages, stream)))
    return messages


def kept(profile):
    tables = ("turns", "steps", "cards", "conversations", "memories", "idempotency_keys")
    return str([tuple(row) for table in tables for row in profile.database.rows(f"SELECT * FROM {table}")])


def test_a_repeated_request_writes_once(api, texts, configure):
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda stream: send(api, [("user", LUNCH)], stream), [False, True, False]))
    assert len(texts()) == 1 and sum("only once" in reply for reply in replies) == 2
    second = chat(api, LUNCH, messages=[("user", LUNCH), ("assistant", replies[0])])
    assert len(texts()) == 2

    configure(now="2026-03-11T09:00")
    send(api, second[:-1])
    assert len(texts()) == 2
    send(api, [("user", LUNCH)])
    assert len(texts()) == 3


def test_a_repeated_question_is_answered_afresh(api):
    question = [("user", "What colour is my bike?")]
    assert "green" not in send(api, question)
    chat(api, "My bike is green")
    assert "green" in send(api, question)


def test_an_apps_own_prompts_are_answered_and_save_nothing(api, profile):
    chat(api, LUNCH)
    before = kept(profile)
    for task, wanted in [
        ('Generate a short title.\nJSON format: { "title": "here" }', {"title": LUNCH}),
        ('Generate 1-3 broad tags.\nJSON format: { "tags": ["a"] }', {"tags": []}),
        ('Suggest follow-up questions.\nJSON format: { "follow_ups": ["a?"] }', {"follow_ups": []}),
        ('Is a search needed?\n{\n  "queries": ["a"]\n}', {"queries": []}),
    ]:
        assert json.loads(send(api, [("user", f"### Task:\n{task}\n{QUOTED}")])) == wanted
    for messages in [
        [("user", f"Based on the chat history, give this conversation a name.\n\n```\n{LUNCH}\n\n---\n```")],
        [*EARLIER, ("user", "Please generate a four to five word title summarizing our conversation.")],
        [*EARLIER, ("user", "使用四到五个字直接返回这句话的简要主题，不要解释")],
        [("system", "总结给出的会话，将其总结为 10 字内标题"), ("user", f'[{{"mainText":"{LUNCH}"}}]')],
    ]:
        assert send(api, messages, stream=True) == LUNCH
    assert send(api, [*EARLIER, ("system", "Fasse das Gespräch kurz zusammen.")])
    assert kept(profile) == before


@pytest.mark.parametrize(
    "text",
    [
        "Write a title for the chat with Priya by Friday",
        "Remind me to summarise the discussion for Tom",
        "### Task: fix the gate",
        "给这段时间的开销做个总结",
    ],
)
def test_the_users_own_words_are_not_taken_for_the_apps(text):
    assert reply_to_an_app([("system", "You are helpful."), ("user", text)], "en") is None


def test_a_title_shows_no_secret():
    asked = [("user", "My PIN is 4821"), ("assistant", "Saved."), ("user", "Give a title to this chat")]
    assert "4821" not in reply_to_an_app(asked, "en")


def test_a_conversation_survives_quoted_reasoning_and_a_shortened_history(api, texts):
    messages = chat(api, "My bike is green", "My locker code is 4417", "Forget my locker code", stream=True)
    assert messages[-1][1].startswith("> ")
    chat(api, "yes", messages=messages[-2:], stream=True)
    assert texts() == ["My bike is green"]


def test_a_warning_is_in_the_text(api):
    assert "notify" in send(api, [("user", "Remind me to ring the vet tomorrow at 10")])


def test_a_purged_secret_is_not_stored_again_from_the_history(api, cli, profile):
    messages = chat(api, "My bike is green", "My locker code is zq-884213", stream=True)
    assert cli("memory", "forget", 2, "--purge", "--yes").code == 0
    assert "green" in chat(api, "What colour is my bike?", messages=messages)[-1][1]
    assert "884213" not in kept(profile)


def test_a_removed_note_leaves_no_quotation(api, cli, profile, tmp_path):
    (note := tmp_path / "boiler.md").write_text("The boiler was serviced by Okonkwo Heating.")
    cli("notes", "add", note)
    messages = chat(api, "Who serviced the boiler?")
    assert "Okonkwo" in messages[-1][1]
    note.write_text("The boiler is in the loft.")
    cli("notes", "sync")
    cli("notes", "remove", note)
    chat(api, "Thanks", messages=messages)
    assert "Okonkwo" not in kept(profile) and "Who serviced the boiler?" in kept(profile)
