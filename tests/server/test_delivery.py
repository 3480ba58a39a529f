"""Each reminder reaches its owner once, whatever the clock and the receiver do."""

import json
from http.server import BaseHTTPRequestHandler

import pytest
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.wecombot import NotifyWeComBot

from assistant.remote import notifications
from tests.servers.loopback import LoopbackServer


class Robot(LoopbackServer):
    """A group robot of WeCom or DingTalk, which answers every request with status 200."""

    def __init__(self):
        super().__init__(_Handler)
        self.received, self.errcode, self.hangs = [], 0, False


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        owner, sent = self.server.owner, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = sent.get("message") or sent["text"]["content"]
        if not owner.errcode:
            owner.received.append(text)
        if owner.hangs:
            owner.closing.wait()
            return
        answer = json.dumps({"errcode": owner.errcode}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


@pytest.fixture
def robot(monkeypatch):
    with Robot() as server:
        monkeypatch.setattr(NotifyWeComBot, "notify_url", server.url + "/send?key={key}")
        monkeypatch.setattr(NotifyDingTalk, "notify_url", server.url + "/send?access_token={token}")
        yield server


@pytest.mark.parametrize("address", ["wecombot://abc", "dingtalk://secret@abc"])
def test_a_refusal_with_status_200_is_tried_again(robot, cli, todo, rung_at, configure, address):
    todo("Call the bank", "--when", "3pm")
    configure(notify=address, now="2026-03-10T15:00")
    robot.errcode = 93000
    assert cli("remind").code == 1
    robot.errcode = 0
    assert (rung_at("10T15:01"), rung_at("10T15:02"), len(robot.received)) == ([1], [], 1)


def test_a_long_text_is_split_by_its_bytes(robot):
    body = "\n".join(["给爸爸量血压" * 20] * 9 + ["药" * 900])
    assert notifications.send("wecombot://abc", "简报", body)
    assert "".join(robot.received) == f"简报\n{body}"
    assert max(len(piece.encode()) for piece in robot.received) <= 2048


def test_a_receiver_that_takes_it_and_never_answers_gets_one_copy(
    robot, todo, rung_at, configure, monkeypatch
):
    monkeypatch.setattr(notifications, "ANSWER_SECONDS", 1.0)
    robot.hangs = True
    configure(notify=robot.url.replace("http", "json"))
    todo("Call the bank", "--when", "3pm")
    assert (rung_at("10T15:00"), rung_at("10T15:05"), len(robot.received)) == ([1], [], 1)


@pytest.mark.parametrize("wrong", ["2026-04-10T12:00", "2031-01-01T12:00", "2026-02-10T12:00"])
def test_a_wrong_clock_neither_loses_nor_repeats_one(phone, todo, rung_at, wrong):
    todo("Call the bank", "--when", "3pm")
    todo("Call Jo", "--when", "tomorrow 3pm")
    assert rung_at("10T15:00") == [1]
    rung_at(wrong)
    assert (rung_at("11T15:00"), rung_at("11T15:05")) == ([2], [])


def test_what_has_rung_stays_rung_after_a_restore(phone, cli, todo, rung_at, tmp_path):
    todo("Call the bank", "--when", "3pm")
    todo("Call Jo", "--when", "4pm")
    assert cli("backup", tmp_path / "copy.db").code == 0
    assert rung_at("10T15:00") == [1]
    assert cli("backup", "--restore", tmp_path / "copy.db").code == 0
    assert rung_at("10T16:00") == [2]


def test_plain_remind_rings_every_profile_and_a_named_one_only_itself(phone, cli, configure):
    for name in ("default", "work", "家里"):
        cli("--profile", name, "memory", "add", f"Call {name}", "--kind", "todo", "--when", "3pm")
    configure(now="2026-03-10T15:00")
    assert [each["text"] for each in cli("--profile", "work", "remind", "--json").json] == ["Call work"]
    assert {each["text"] for each in cli("remind", "--json").json} == {"Call default", "Call 家里"}


def test_a_server_that_a_command_started_rings_in_the_profiles_own_zone_and_language(
    phone, todo, start, configure, zone, eventually
):
    configure(lang="zh")
    todo("给银行打电话", "--when", "15:00")
    zone("America/New_York")
    configure(lang="en", now="2026-03-10T15:00+08:00")
    start(background=True)
    eventually(lambda: phone.received)
    assert phone.received == [("提醒", "给银行打电话（2026年3月10日（周二）15:00）")]
