"""Reminders ring on a paired device. The clock starts on Tuesday 10 March 2026, at 09:00 in Shanghai."""

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from assistant.operations.devices import push
from assistant.operations.devices.register import PushKeys
from tests.servers.push_relay import PushRelay, decoded


@pytest.fixture
def relay():
    with PushRelay() as server:
        yield server


@pytest.fixture
def phone(api, cli, relay):
    with httpx.Client(base_url=api.where.url, headers={"Origin": api.where.url}, trust_env=False) as client:
        client.post("/v1/pair", json={"code": cli("pair", "--url", api.where.url, "--json").json["code"]})
        subscription = relay.subscription(client.get("/v1/device/push").json()["key"])
        assert client.put("/v1/device/push", json=subscription).status_code == 204
        yield client


def test_encryption_gives_the_example_in_rfc_8291():
    keys = PushKeys(
        p256dh="BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4",
        auth="BTBZMqHH6r4Tts7J_aSIgg",
    )
    number = int.from_bytes(decoded("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"))
    sender, salt = ec.derive_private_key(number, ec.SECP256R1()), decoded("DGv6ra1nlYgDCS1FRnbzlw")
    assert push.encrypted(b"When I grow up, I want to be a watermelon", keys, sender, salt) == decoded(
        "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8"
        "wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexSgSxsj_Qulcy4a-fN"
    )


def test_a_reminder_rings_once_on_its_own_profiles_device(phone, relay, cli, configure, eventually):
    cli("--profile", "work", "memory", "add", "Ring the auditor at 3:30pm", "--kind", "todo")
    assert cli("memory", "add", "给爸爸拿药", "--kind", "todo", "--when", "today 15:30").err == ""
    configure(now="2026-03-10T15:30")
    [notice] = eventually(lambda: relay.received)
    assert notice["memory"] == 1 and "给爸爸拿药" in notice["body"]
    again = cli("remind", "--json")
    assert again.out == "[]\n" and "'work'" in again.err and len(relay.received) == 1


def test_a_long_brief_is_cut_to_what_a_relay_takes(phone, relay, home):
    assert push.send(home, 1, "今天", "很长的一天。" * 2000)
    assert relay.received[0]["body"].startswith("很长的一天。" * 100)


def test_a_failure_keeps_the_subscription_and_an_expiry_ends_it(phone, relay):
    for status, answer, is_kept in [(500, 503, True), (201, 204, True), (410, 503, False)]:
        relay.status = status
        assert phone.post("/v1/device/push/test").status_code == answer
        assert phone.get("/v1/device").json()["notified"] is is_kept


def test_a_subscription_that_cannot_work_is_refused(phone, relay):
    good = relay.subscription("")
    for bad in (
        {"endpoint": "ftp://127.0.0.1/push"},
        {"endpoint": ""},
        {"keys": {"p256dh": "AA", "auth": "AA"}},
    ):
        assert phone.put("/v1/device/push", json=good | bad).status_code == 400, bad
