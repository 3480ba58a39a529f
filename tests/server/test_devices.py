"""Pairing, what a device's key opens, and the listener for phones."""

import os
import socket
import ssl
import stat
from contextlib import ExitStack
from datetime import timedelta

import httpx
import pytest
from cryptography import x509

from assistant.operations.devices import pairing, register
from assistant.server import chores, control
from assistant.server.web import authority
from tests.servers.openai_compatible import KEY, calls, says


@pytest.fixture
def browser(api, cli):
    """Call it with the arguments of `pair` for a client that has paired, and sends its origin."""
    with ExitStack() as stack:

        def paired(*arguments, profile="default"):
            code = cli("--profile", profile, "pair", "--url", api.where.url, "--json", *arguments).json[
                "code"
            ]
            client = httpx.Client(base_url=api.where.url, headers={"Origin": api.where.url}, trust_env=False)
            client.paired = stack.enter_context(client).post("/v1/pair", json={"code": code, "name": "Phone"})
            assert client.paired.status_code == 200, client.paired.text
            return client

        yield paired


def try_code(api, code, **headers):
    return httpx.post(f"{api.where.url}/v1/pair", json={"code": code}, headers=headers, trust_env=False)


def test_the_apps_files_need_no_token_and_allow_nothing_from_elsewhere(api):
    page = api.get("/", headers={"Authorization": ""})
    assert page.status_code == 200 and page.headers["content-type"].startswith("text/html")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy
    assert api.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304


def test_a_key_is_kept_hashed_and_stops_when_revoked(browser, cli, home, texts):
    phone = browser()
    assert {"httponly", "samesite=strict"} <= set(phone.paired.headers["set-cookie"].lower().split("; "))
    assert phone.post("/v1/memories", json={"text": "I like tea"}).status_code == 200
    assert phone.cookies["assistant_device"] not in (home / register.FILE).read_text()
    assert stat.S_IMODE((home / register.FILE).stat().st_mode) == 0o600
    [listed] = cli("devices", "--json").json
    assert (listed["name"], listed["profile"], listed["list"]) == ("Phone", "default", None)
    assert cli("devices", "--revoke", listed["id"], "--json").json == []
    assert phone.post("/v1/memories", json={"text": "I like rum"}).status_code == 401
    assert cli("devices", "--revoke", listed["id"]).code == 1
    assert texts() == ["I like tea"]


def test_a_code_works_once_briefly_and_for_a_few_tries(api, cli, monkeypatch):
    def code():
        return cli("pair", "--url", api.where.url, "--json").json["code"]

    first = code()
    assert try_code(api, f" {first.lower().replace('-', ' ').replace('0', 'o')} ").status_code == 200
    assert try_code(api, first).status_code == 401
    second = code()
    assert {try_code(api, f"wrong {n}").status_code for n in range(pairing.MOST_WRONG_TRIES)} == {401}
    assert try_code(api, second).status_code == 401
    monkeypatch.setattr(pairing, "CODE_LIFE", timedelta(seconds=-1))
    assert try_code(api, code()).status_code == 401


def test_only_the_apps_own_page_pairs_and_writes(api, browser, cli, texts):
    phone, port = browser(), httpx.URL(api.where.url).port
    for origin in (f"http://127.0.0.1:{port + 1}", f"https://127.0.0.1:{port}", "http://localhost", "null"):
        reply = phone.post("/v1/memories", json={"text": "I like rum"}, headers={"Origin": origin})
        assert reply.status_code == 403, origin
    del phone.headers["Origin"]
    assert phone.post("/v1/memories", json={"text": "I like rum"}).status_code == 403
    assert phone.get("/v1/memories", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert phone.get("/v1/memories").json() == texts() == []
    code = cli("pair", "--url", api.where.url, "--json").json["code"]
    assert try_code(api, code, Origin=f"http://127.0.0.1:{port + 1}").status_code == 403


def test_a_device_has_one_profile(browser, cli, texts):
    mine, work = browser(), browser(profile="work")
    assert work.post("/v1/memories", json={"text": "The safe is in room 4"}).status_code == 200
    assert work.get("/v1/memories?profile=default").status_code == 403
    assert work.post("/v1/ask", json={"text": "I like rum", "profile": "default"}).status_code == 403
    assert work.post("/mcp", json={}).status_code == work.post("/v1/commands", json={}).status_code == 403
    assert work.delete(f"/v1/devices/{mine.paired.json()['id']}").status_code == 404
    assert [device["profile"] for device in work.get("/v1/devices").json()] == ["work"]
    assert texts() == [] and len(cli("--profile", "work", "memory", "list", "--json").json) == 1


def test_a_lists_key_opens_that_list_alone(api, browser):
    secret = api.post("/v1/memories", json={"text": "My PIN is 4921"}).json()["id"]
    api.post("/v1/memories", json={"text": "oat milk test kit", "list": "shopping", "private": True})
    api.patch("/v1/lists/presents", json={"add": ["kite"]})
    family = browser("--list", "shopping")
    assert [m["text"] for m in family.patch("/v1/lists/shopping", json={"add": ["milk"]}).json()] == ["milk"]
    assert family.patch("/v1/lists/shopping", json={"remove": [f"#{secret}"]}).status_code == 400
    assert family.patch("/v1/lists/shopping", json={"done": ["test kit"]}).status_code == 400
    [card] = family.get("/v1/list-cards").json()
    assert [item["text"] for item in card["items"]] == ["milk"]
    assert family.patch("/v1/lists/shopping", json={"clear": True}).json() == []
    assert [m["text"] for m in api.get("/v1/lists/shopping").json()] == ["oat milk test kit"]
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        if path.startswith("/v1/") and path not in ("/v1/pair", "/v1/device", "/v1/list-cards"):
            for method in methods:
                assert family.request(method, path).status_code == 403, (method, path)
    assert family.get("/v1/lists?name=shopping&name=packing").status_code == 403


def test_a_proxys_address_is_answered_to_and_offered_again(api, cli):
    assert api.get("/", headers={"Host": "home.example.net"}).status_code == 403
    given = cli("pair", "--url", "HTTPS://Home.Example.net:443/", "--json").json
    assert given["url"] == f"https://home.example.net/#pair={given['code']}"
    paired = try_code(api, given["code"], Host="home.example.net", Origin="https://home.example.net")
    assert "secure" in paired.headers["set-cookie"].lower().split("; ")
    assert cli("pair", "--json").json["url"].startswith("https://home.example.net/#")
    for bad in ("ftp://home", "https://home/app", "https://", "https://home:port", "https://a b"):
        assert cli("pair", "--url", bad).code == 1, bad


def test_a_phone_pairs_over_https_and_the_listener_leaves_with_it(start, cli, home, eventually):
    api = start()
    shown = cli("pair")
    assert shown.code == 0 and "█" in shown.out and authority.fingerprint(home) in shown.out
    given = cli("pair", "--json").json
    address = httpx.URL(given["url"])
    assert address.scheme == "https" and address.host in authority.hosts(home)
    trusted = ssl.create_default_context(cadata=api.get("/authority.crt").text)
    trusted.verify_flags |= ssl.VERIFY_X509_STRICT
    assert "PRIVATE" not in api.get("/authority.crt").text
    with (
        socket.create_connection(("127.0.0.1", address.port)) as line,
        trusted.wrap_socket(line, server_hostname=address.host) as secured,
    ):
        leaf = x509.load_der_x509_certificate(secured.getpeercert(binary_form=True))
    assert leaf.not_valid_after_utc - leaf.not_valid_before_utc < timedelta(days=398)

    def is_listening():
        with socket.socket() as line:
            return line.connect_ex(("127.0.0.1", address.port)) == 0

    with httpx.Client(base_url=f"https://localhost:{address.port}", verify=trusted, trust_env=False) as phone:
        assert phone.get("/v1/memories").status_code == 401
        paired = phone.post("/v1/pair", json={"code": given["code"], "name": "Phone"}).json()
        start()
        eventually(is_listening)
        assert phone.get("/v1/memories").json() == []
    cli("devices", "--revoke", paired["id"])
    eventually(lambda: not is_listening())


def test_the_authority_cannot_vouch_for_another_site(tmp_path, monkeypatch):
    authority.create(tmp_path, ["desk.local"], [])
    serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trusted = ssl.create_default_context(cadata=authority.public_pem(tmp_path).decode())
    monkeypatch.setattr(authority, "hosts", lambda home: ["bank.example"])
    authority.renew(tmp_path, serving)
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = trusted.wrap_bio(back, there, server_hostname="bank.example")
    for side in (client, serving.wrap_bio(there, back, server_side=True)):
        with pytest.raises(ssl.SSLWantReadError):
            side.do_handshake()
    with pytest.raises(ssl.SSLCertVerificationError, match="permitted subtree"):
        client.do_handshake()


def test_a_background_server_stays_for_a_device(start, cli, monkeypatch, eventually):
    api = start(background=True)
    code = cli("pair", "--url", api.where.url, "--json").json["code"]
    device = try_code(api, code).json()
    monkeypatch.setattr(chores, "IDLE_SECONDS", 0)
    api.thread.join(10 * chores.TICK_SECONDS)
    assert api.thread.is_alive()
    cli("devices", "--revoke", device["id"])
    eventually(lambda: not api.thread.is_alive())


@pytest.mark.skipif(os.name == "nt", reason="Windows starts no server in the background")
def test_web_starts_a_server_and_signs_one_browser_in(command, home):
    try:
        address, code = command("web", "--no-browser").out.strip().split("/#pair=")
        with httpx.Client(base_url=address, trust_env=False) as desk:
            first = desk.post("/v1/pair", json={"code": code}).json()
            again = command("web", "--no-browser").out.strip().split("/#pair=")[1]
            assert desk.post("/v1/pair", json={"code": again}).json()["id"] == first["id"]
            assert first["is_owner"] and len(desk.get("/v1/devices").json()) == 1
    finally:
        control.stop(home)


def test_a_listed_chat_apps_page_may_use_the_token_but_no_cookie(start, configure):
    configure(hosts="https://chat.example.net")
    api, asking = start(), {"Authorization": "", "Access-Control-Request-Headers": "authorization"}
    allowed = api.options("/v1/chat/completions", headers=asking | {"Origin": "https://chat.example.net"})
    assert allowed.is_success and allowed.headers["access-control-allow-headers"] == "authorization"
    assert allowed.headers["access-control-allow-origin"] == "https://chat.example.net"
    assert "access-control-allow-credentials" not in allowed.headers
    for origin in ("https://evil.example.net", "http://localhost:1"):
        refused = api.options("/v1/chat/completions", headers=asking | {"Origin": origin})
        assert refused.is_client_error and "access-control-allow-origin" not in refused.headers


def test_only_this_machines_browser_chooses_the_model(api, browser, cli, model_server, monkeypatch):
    for name in model_server.environment:
        monkeypatch.delenv(name)
    choice = {"provider": "ollama", "model": "scripted", "base_url": model_server.url, "key": KEY}
    phone = browser()
    assert {c.put("/v1/settings/model", json=choice).status_code for c in (api, phone)} == {403}
    assert phone.get("/v1/settings/model").json()["model"] is None
    phone.post("/v1/pair", json={"code": cli("web", "--no-browser").out.strip().split("#pair=")[1]})
    model_server.script(calls("confirm", {"word": "ready"}), says("Done."))
    assert phone.put("/v1/settings/model", json=choice).json()["model"]["name"] == "ollama:scripted"
