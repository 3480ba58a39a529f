"""The routes that mirror commands."""

from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx2
import pytest
from icalendar import Calendar
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from assistant.understand import templates


def test_bodies_are_the_commands_json(api, cli):
    added = api.post("/v1/memories", json={"text": "Dentist on Friday at 3pm", "tags": ["health"]}).json()
    assert added["when"] == "2026-03-13T15:00:00+08:00"
    cli("memory", "add", "My sister is Anna")
    assert [m["text"] for m in api.patch("/v1/lists/shopping", json={"add": ["milk"]}).json()] == ["milk"]
    for path, arguments in {
        "/v1/memories": ("memory", "list"),
        "/v1/memories?tag=health": ("memory", "list", "--tag", "health"),
        "/v1/memories/1": ("memory", "show", 1),
        "/v1/search?q=teeth&limit=2": ("memory", "search", "teeth", "--limit", 2),
        "/v1/agenda?from=Friday&days=1": ("agenda", "--from", "Friday", "--days", 1),
        "/v1/lists": ("lists",),
        "/v1/lists?name=shopping": ("lists", "shopping"),
        "/v1/totals?topic=lunch": ("totals", "lunch"),
        "/v1/brief": ("brief",),
        "/v1/people": ("people",),
        "/v1/people/Anna": ("people", "Anna"),
    }.items():
        assert api.get(path).json() == cli(*arguments, "--json").json != [], path
    assert api.patch("/v1/memories/1", json={"when": "4pm"}).json()["when"] == "2026-03-13T16:00:00+08:00"
    assert api.delete("/v1/memories/1").json()[0]["status"] == "forgotten"
    assert api.get("/v1/memories/99").status_code == 404
    status = api.get("/v1/status").json()
    assert status["requests"] > 12 and (status["refusals"], status["failures"]) == (1, 0)


def test_a_request_names_its_profile_zone_and_language(api, texts):
    body = {"text": "Call at 11pm tomorrow", "zone": "America/New_York", "profile": "work"}
    assert api.post("/v1/memories", json=body).json()["when"] == "2026-03-10T23:00:00-04:00"
    assert texts() == [] and len(api.get("/v1/memories?profile=work").json()) == 1
    assert "没有" in api.get("/v1/memories/9?lang=zh").json()["error"]["message"]


def test_a_repeated_write_is_made_once_even_across_a_restart(start, texts):
    api, key, body = start(), {"Idempotency-Key": "a1"}, {"text": "Paid 12 pounds for lunch"}
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda _: api.post("/v1/memories", json=body, headers=key).json()["id"], range(6)))
    api = start()
    assert ids == {api.post("/v1/memories", json=body, headers=key).json()["id"]} and len(texts()) == 1
    assert api.post("/v1/memories", json={"text": "Other"}, headers=key).status_code == 422


def test_the_calendars_key_opens_one_profiles_calendar(api):
    api.post("/v1/memories", json={"text": "Dentist on Friday at 3pm"})
    feed = api.get(api.where.calendar, headers={"Authorization": ""})
    assert [str(e["summary"]) for e in Calendar.from_ical(feed.content).events] == [
        "Dentist on Friday at 3pm"
    ]
    assert api.get(api.where.calendar + "&profile=work").status_code == 401
    assert api.get("/calendar.ics", params={"key": api.where.token}).status_code == 401


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_over_http_with_the_official_client(api, mode):
    asked = []

    async def agree(context, parameters):
        asked.append(parameters.message)
        return types.ElicitResult(action="accept", content={})

    async def use():
        async with httpx2.AsyncClient(headers=dict(api.headers), trust_env=False, timeout=120) as http:
            transport = streamable_http_client(f"{api.where.url}/mcp?profile=work", http_client=http)
            async with Client(transport, mode=mode, elicitation_callback=agree) as client:
                assert "add_memory" in {tool.name for tool in (await client.list_tools()).tools}
                await client.call_tool("add_memory", {"fact": "My cat is called Orange"})
                found = await client.call_tool("search_memory", {"query": "my cat"})
                assert "Orange" in found.content[0].text
                assert not (await client.call_tool("forget_memory", {"id": 1})).is_error

    anyio.run(use)
    assert len(asked) == 1 and api.get("/v1/memories/1?profile=work").json()["status"] == "forgotten"


def test_backups_restores_and_purges_from_another_process(api, command, home, tmp_path, eventually):
    secret = "The safe opens with quokka7731"
    for text in (secret, "I like green tea"):
        api.post("/v1/ask", json={"text": text}, headers={"Idempotency-Key": text})
    assert api.get("/v1/search?q=safe").json()[0]["text"] == secret
    assert command("memory", "forget", 1, "--purge", "--yes").code == 0
    caches = [each for each in vars(templates).values() if hasattr(each, "cache_info")]
    eventually(lambda: {each.cache_info().currsize for each in caches if each.cache_info().maxsize} == {0})
    again = api.post("/v1/ask", json={"text": secret}, headers={"Idempotency-Key": secret})
    assert "quokka" not in again.text + api.get("/v1/search?q=safe").text
    assert command("backup", tmp_path / "copy.db").code == 0
    api.post("/v1/memories", json={"text": "I like black coffee"})
    assert command("backup", "--restore", tmp_path / "copy.db").code == 0
    assert [hit["text"] for hit in api.get("/v1/search?q=what+I+like").json()] == ["I like green tea"]
    # Last, since closing the record's file drops this process's locks on it.
    assert [path for path in home.rglob("*") if path.is_file() and b"quokka" in path.read_bytes()] == []
