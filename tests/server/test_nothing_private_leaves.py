"""A user tells their secrets and then uses everything, while loopback receivers keep what they are sent."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import anyio
import httpx
import pytest
from mcp import Client

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.operations.weather import forecasts
from assistant.server.mcp_server import MemoryServer
from tests.servers.openai_compatible import says
from tests.servers.push_relay import PushRelay
from tests.servers.receiver import Receiver
from tests.servers.webdav import WebDav

SECRETS = ("zq7731", "4821", "kestrel", "Okafor", "lymphoma", "884213")
READS = {
    "search_memory": [{"query": q} for q in ("bank PIN", "portal", "oncologist", "router", "")],
    "read": [{"ref": f"#{number}"} for number in range(1, 8)] + [{"ref": "house"}],
    "list_agenda": [{}],
    "brief": [{}],
    "review": [{}],
    "total": [{}],
    "edit_list": [{"name": "codes"}],
    "report": [{"topic": "my bank, oncologist and router"}],
}


def through_mcp(profile):
    async def talk():
        async with Client(MemoryServer(profile, read_only=False).server) as client:
            calls = [(name, arguments) for name, each in READS.items() for arguments in each]
            calls += [("search_memory", {"about": "me"}), ("forget_memory", {"id": 1})]
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    return anyio.run(talk)


def pair(api, cli, relay):
    with httpx.Client(base_url=api.where.url, headers={"Origin": api.where.url}, trust_env=False) as device:
        device.post("/v1/pair", json={"code": cli("pair", "--url", api.where.url, "--json").json["code"]})
        device.put("/v1/device/push", json=relay.subscription(device.get("/v1/device/push").json()["key"]))


@pytest.fixture
def hosted(configure):
    configure(embeddings="openai:vectors", rerank=False, city="London")


def test_a_secret_is_in_nobodys_traffic(
    model_server, hosted, cli, say, profile, start, configure, open_meteo, tmp_path, phone, eventually
):
    model_server.script(says("Noted."), repeat_last=True)
    told = say("My bank PIN is 4821")
    assert told.mode == "offline" and "private" in told.answer
    cli("memory", "edit", 1, "--pin")
    cli("memory", "add", "Tax call today at 11am, portal password zq7731")
    cli("memory", "add", "My oncologist is Dr Okafor, and I paid her £90 about the lymphoma", "--private")
    cli("memory", "add", "My bank is Monzo")
    cli("memory", "add", "Lunch with Ines today at 1pm")
    (note := tmp_path / "house.md").write_text("The router's password is kestrel-99.")
    cli("notes", "add", note)

    assert "4821" in say("What is my bank PIN?").answer
    assert "zq7731" in say("What's on today?").answer
    say("Is 884213 my locker code?")
    for number in range(11):  # Enough for the conversation to be summarised.
        assert say(f"Write me a poem about the sea, number {number}").mode == "model"
    cli("report", "my bank")
    cli("review")
    cli("memory", "duplicates", "--json")
    sent_to_a_client = through_mcp(profile.within(Context(load_settings())))

    (served := tmp_path / "served").mkdir()
    with WebDav(served) as dav:
        cli("backup", "--to", dav.url, "--key", tmp_path / "key")

    configure(brief_at="07:00")
    api = start()
    with PushRelay() as relay:
        pair(api, cli, relay)
        configure(now="2026-03-10T10:50")
        eventually(lambda: all("private reminder" in str(each.received) for each in (phone, relay)))
    history = [
        ("user", "My oncologist is Dr Okafor, and I paid her £90 about the lymphoma"),
        ("assistant", "Oh."),
    ]
    messages = [{"role": role, "content": text} for role, text in [*history, ("user", "Write me a limerick")]]
    assert api.post("/v1/chat/completions", json={"messages": messages}).is_success
    feed = api.get("/calendar.ics?" + urlsplit(api.where.calendar).query).text

    traffic = {
        "model": (json.dumps(model_server.requests), "Monzo"),
        "embedder": (str(model_server.embedded), "Monzo"),
        "client": (str(sent_to_a_client), "Monzo"),
        "notifications": (str(phone.received), "Ines"),
        "push": (str(relay.received), "private reminder"),
        "backup": (b"".join(map(Path.read_bytes, served.iterdir())).decode("latin-1"), "age-encryption.org"),
        "calendar": (feed, "Ines"),
        "weather": (str(open_meteo.requests), "London"),
    }
    for name, (sent, expected) in traffic.items():
        assert expected in sent, name
        assert [secret for secret in SECRETS if secret in sent] == [], name


def test_sharing_can_be_turned_on(model_server, cli, say, configure):
    cli("memory", "add", "My bank PIN is 4821")
    configure(share_private=True)
    model_server.script(says("It is 4821."))
    assert say("What is my bank PIN?").mode == "model" and "4821" in json.dumps(model_server.requests)


def test_a_pushed_brief_has_no_memory_from_an_earlier_year(cli, configure):
    configure(now="2025-03-10T09:00")
    cli("memory", "add", "The test came back positive today")
    with Receiver() as receiver:
        configure(notify=receiver.address, brief_at="07:00", now="2026-03-10T09:00")
        cli("remind")
    assert "positive" in cli("brief").out
    assert receiver.received and "positive" not in str(receiver.received)


def test_a_private_trips_place_goes_to_no_weather_service_unasked(cli, profile, open_meteo):
    cli("memory", "add", "Going to Paris tomorrow for the operation", "--private")
    assert "Paris" in cli("brief").out + cli("agenda").out
    assert forecasts.for_next_trip(profile) is None and not open_meteo.requests
    cli("memory", "edit", 1, "--no-private")
    cli("brief")
    assert "Paris" in str(open_meteo.requests)
