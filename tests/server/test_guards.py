"""Nobody else gets in, and bad requests are refused by name."""

import re
import stat

import httpx
import pytest

from assistant.server import guards


def test_every_route_refuses_a_missing_or_wrong_token(api, texts):
    paths = api.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"\{\w+\}", "1", path)) for path in paths for method in paths[path]]
    routes += [("get", "/openapi.json"), ("post", "/mcp"), ("get", "/mcp"), ("get", "/nowhere")]
    routes += [("post", "/v1/commands"), ("post", "/v1/commands/1")]
    assert len(routes) > 18
    token, key = api.where.token, httpx.URL(api.where.calendar).params["key"]
    for given in ("", "Bearer", "Bearer wrong", f"Bearer {token[:-1]}", f"Basic {token}", f"Bearer {key}"):
        for method, path in routes:
            reply = api.request(method, path, headers={"Authorization": given}, json={"text": "I like tea"})
            assert reply.status_code == (200 if path == "/healthz" else 401), (given, method, path)
    assert texts() == []


def test_the_token_outlasts_a_restart_until_it_is_renewed(start, cli, home):
    first = start().where
    api = start()
    assert (api.where.token, api.where.calendar.split("?")[1]) == (first.token, first.calendar.split("?")[1])
    assert {stat.S_IMODE((home / name).stat().st_mode) for name in ("server.json", "server.token")} == {0o600}
    assert cli("serve", "--new-token").code == 0
    assert api.get("/v1/status").status_code == api.get(api.where.calendar).status_code == 401
    status = cli("serve", "--status", "--json").json
    assert status["running"] and api.get(status["calendar"]).status_code == 200


def test_hosts_and_origins(start, configure):
    configure(hosts="memory.example.net, https://other.example.net:8443")
    api = start()
    for host, status in {
        "localhost:1": 200,
        "[::1]:1": 200,
        "Memory.Example.net": 200,
        "other.example.net:8443": 200,
        "evil.example.net": 403,
        "localhost.example.net": 403,
        "192.0.2.1": 403,
        "[": 403,
    }.items():
        assert api.get("/v1/models", headers={"Host": host}).status_code == status, host
    for origin, status in {api.where.url: 200, "https://evil.example.net": 403, "null": 403}.items():
        assert api.get("/v1/models", headers={"Origin": origin}).status_code == status, origin


def test_a_profiles_name_stays_inside_the_home(api, home):
    for name in ("../../outside", "/tmp/x", "..", "a\0b"):
        assert api.post("/v1/memories", json={"text": "I like tea", "profile": name}).status_code == 200
    records = list(home.parent.rglob("memory.db"))
    assert len(records) >= 4 and {path.parent.parent for path in records} == {home / "profiles"}


def test_an_oversized_body_is_refused_declared_or_not(api):
    large = b"x" * (guards.LARGEST_BODY + 1)
    assert api.post("/v1/ask", content=large).status_code == 413
    assert api.post("/v1/ask", content=iter([large[:9], large[9:]])).status_code == 413
    assert api.post("/v1/memories", json={"text": "x" * 100_001}).status_code == 413


def test_an_upload_has_a_limit_of_its_own(api, monkeypatch):
    file = {"file": ("notes.jsonl", b'{"text": "I like tea"}' + b" " * guards.LARGEST_BODY)}
    assert api.post("/v1/imports?dry_run=true", files=file).json()["added"] == 1
    monkeypatch.setitem(guards._UPLOADS, "/v1/imports", guards.LARGEST_BODY)
    assert api.post("/v1/imports", files=file).status_code == 413


def test_bad_requests_name_the_field(api):
    for path, body, field in [
        ("/v1/ask", {}, "text"),
        ("/v1/ask", {"text": 5}, "text"),
        ("/v1/ask", {"text": "hi", "conversation": 10**30}, "conversation"),
        ("/v1/ask", {"text": "hi", "base_urls": {}}, "base_urls"),
        ("/v1/ask", {"text": "hi", "zone": "../etc"}, "zone"),
        ("/v1/ask", {"text": "hi", "lang": "fr"}, "lang"),
        ("/v1/ask", {"text": "hi", "profile": ""}, "profile"),
        ("/v1/memories", {"text": "hi", "importance": 9}, "importance"),
        ("/v1/memories", [], "body"),
        ("/v1/chat/completions", {"messages": [{"role": "system", "content": "Be kind."}]}, "messages"),
    ]:
        reply = api.post(path, json=body)
        assert (reply.status_code, reply.json()["error"]["param"]) == (422, field), body
        assert field in reply.json()["error"]["message"]


@pytest.mark.parametrize("body", [b"{", b"\xff\xfe\x00", b"[" * 100_000], ids=["cut", "binary", "deep"])
def test_what_is_not_json_is_the_callers_fault(api, body):
    reply = api.post("/v1/ask", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code in (400, 422) and "body" in reply.json()["error"]["message"]


def test_a_second_server_is_refused(api, cli):
    result = cli("serve", "--port", "0")
    assert result.code == 1 and "already running" in result.err
    assert api.get("/healthz").status_code == 200
