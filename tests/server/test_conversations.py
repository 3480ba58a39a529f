"""`/v1/ask` and OpenAI's protocol."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest

from assistant.server import guards, process
from tests.servers.openai_compatible import calls, hangs, says

STREAM = {"Accept": "text/event-stream"}


def ask(api, text, headers=None, **more):
    return api.post("/v1/ask", json={"text": text, **more}, headers=headers).json()


def client_of(api):
    return openai.OpenAI(base_url=f"{api.where.url}/v1", api_key=api.where.token, max_retries=0)


def test_only_the_same_conversation_answers_a_pending_question(api, texts):
    assert ask(api, "My locker code is 4417")["saved"] == [1]
    asked = ask(api, "Forget my locker code")
    assert asked["pending"] and asked["status"] == "ok"
    ask(api, "yes")
    assert texts() == ["My locker code is 4417"]
    ask(api, "yes", conversation=asked["conversation"])
    assert texts() == []
    assert api.post("/v1/ask", json={"text": "hi", "conversation": 99}, headers=STREAM).status_code == 404


def test_steps_stream_before_the_answer(api):
    blocks = api.post("/v1/ask", json={"text": "I like tea"}, headers=STREAM).text.split("\n\n")
    events = [
        block.removeprefix("event: ").split("\ndata: ") for block in blocks if block.startswith("event")
    ]
    assert [name for name, _ in events] == ["call", "step", "answer"]
    assert json.loads(events[2][1])["steps"] == [json.loads(events[1][1])]


def test_conversations_at_once_never_mix(model_server, api):
    together = threading.Barrier(8, timeout=60)

    def echo(body):
        together.wait()
        return says(" ".join(re.findall(r"zq\w+", json.dumps(body["messages"]))))

    def talk(number):
        first = ask(api, f"What does zq{number}a mean?")
        return ask(api, f"What does zq{number}b mean?", conversation=first["conversation"])["answer"]

    model_server.script(echo, repeat_last=True)
    with ThreadPoolExecutor(8) as pool:
        for number, answer in enumerate(pool.map(talk, range(8))):
            assert set(answer.split()) == {f"zq{number}a", f"zq{number}b"}
    assert api.get("/v1/status").json()["tokens"]["model_calls"] == 16


def test_a_full_queue_is_refused_and_leaving_cancels_the_model_call(
    model_server, api, monkeypatch, eventually
):
    monkeypatch.setattr(guards, "MOST_ACTIVE", 1)
    model_server.script(hangs(after="Let me think"))
    with api.stream("POST", "/v1/ask", json={"text": "Write a poem"}, headers=STREAM):
        eventually(lambda: model_server.requests)
        refused = api.get("/v1/memories")
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    eventually(lambda: api.get("/v1/status").json()["active"] == 0)
    assert len(model_server.requests) == 1


def test_a_repeated_message_gets_the_same_answer(api, texts):
    first, again = (ask(api, "Paid 12 pounds for lunch", {"Idempotency-Key": "k"}) for _ in range(2))
    assert first == again and len(texts()) == 1


def test_a_turn_that_broke_off_is_repeated_only_if_it_wrote_nothing(model_server, api, texts, eventually):
    key, text = {"Idempotency-Key": "k"}, "Write a poem, and note that I paid 12 pounds for lunch"
    model_server.script(hangs(), calls("add_memory", {"fact": "Paid 12 pounds for lunch"}), hangs())
    for count in (1, 3):
        with api.stream("POST", "/v1/ask", json={"text": text}, headers=STREAM | key):
            eventually(lambda count=count: len(model_server.requests) == count)
    again = ask(api, text, key)
    assert (again["status"], again["saved"], len(texts())) == ("stopped", [1], 1)


def test_a_chat_app_is_a_front_end(api, texts):
    client = client_of(api)
    assert [model.id for model in client.models.list()] == ["assistant"]

    def say(history, text, stream=False):
        history.append({"role": "user", "content": [{"type": "text", "text": text}]})
        reply = client.chat.completions.create(model="assistant", messages=history, stream=stream)
        pieces = (
            [c.choices[0].delta.content or "" for c in reply]
            if stream
            else [reply.choices[0].message.content]
        )
        history.append({"role": "assistant", "content": "".join(pieces)})
        return history[-1]["content"]

    one, other = [{"role": "system", "content": "You are helpful."}], []
    say(one, "My locker code is 4417", stream=True)
    assert "4417" in say(other, "What is my locker code?")
    say(one, "Forget my locker code", stream=True)
    say(other, "yes")
    assert texts() == ["My locker code is 4417"]
    say(one, "yes")
    assert texts() == []


def test_the_model_sees_a_history_from_elsewhere_and_its_failure_is_an_error(model_server, api, configure):
    model_server.script(says("Blue."))
    history = [("user", "Pick a colour, zq"), ("assistant", "Blue it is."), ("user", "Which one was that?")]
    request = {"model": "assistant", "messages": [{"role": r, "content": c} for r, c in history]}
    chunks = list(
        client_of(api).chat.completions.create(**request, stream=True, stream_options={"include_usage": True})
    )
    assert chunks[0].choices[0].delta.role == "assistant" and chunks[-1].usage.total_tokens > 0
    assert "Blue it is." in json.dumps(model_server.requests[0])
    configure(model="nosuch:model")
    with pytest.raises(openai.InternalServerError):
        client_of(api).chat.completions.create(**request)


def test_stopping_answers_what_is_under_way(model_server, start, eventually, monkeypatch):
    monkeypatch.setattr(process, "GRACE_SECONDS", 0.1)
    model_server.script(hangs())
    api = start()
    with ThreadPoolExecutor(1) as pool:
        request = {"json": {"text": "Why is the sky blue?"}, "headers": api.headers, "timeout": 60}
        reply = pool.submit(httpx.post, f"{api.where.url}/v1/ask", trust_env=False, **request)
        eventually(lambda: model_server.requests)
        start()
        assert reply.result().status_code == 503
