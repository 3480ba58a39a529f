"""Reminders ring once each. The clock starts on Tuesday 10 March 2026, at 09:00 in Shanghai."""

import configparser
import json
import plistlib
import sys
import time

import pytest

from assistant.core.config import load_settings
from assistant.server import chores, installation
from tests.servers.receiver import Receiver

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Uses Linux's notifier and service.")


def test_each_alarm_rings_once_at_its_time(phone, cli, todo, rung_at):
    todo("Call the bank at 3:30pm")
    cli("memory", "add", "Dentist tomorrow at 10am")
    todo("Post the card on Friday")
    cli("memory", "edit", 3, "--remind", "1 day")
    times = ["10T15:29", "10T15:30", "10T15:31", "11T09:44", "11T09:45", "12T09:00", "13T09:00", "14T09:00"]
    assert [rung_at(time) for time in times] == [[], [1], [], [], [2], [3], [3], []]
    assert [title for title, _ in phone.received] == ["Reminder"] * 4
    assert "Call the bank" in phone.received[0][1] and "15:30" in phone.received[0][1]


def test_what_is_done_skipped_or_forgotten_is_silent_and_what_is_snoozed_rings_again(
    phone, cli, todo, rung_at
):
    for text in ("Take the pill every day at 8pm", "Water the fern at 8pm", "Ring Jo at 8pm"):
        todo(text)
    cli("done", 2)
    cli("memory", "edit", 1, "--skip", "tomorrow")
    assert rung_at("10T20:00") == [1, 3]
    cli("memory", "edit", 3, "--when", "today 8:30pm")
    assert [rung_at(time) for time in ("10T20:30", "11T20:00", "12T20:00")] == [[3], [], [1]]
    cli("memory", "forget", 1)
    assert rung_at("13T20:00") == []


@pytest.mark.parametrize(
    ("reply", "status", "when"),
    [
        ("done", "done", "15:30"),
        ("ok, did it thanks", "done", "15:30"),
        ("搞定了", "done", "15:30"),
        ("snooze", "active", "16:32"),
        ("snooze 10 min", "active", "15:42"),
        ("remind me again in half an hour", "active", "16:02"),
        ("十分钟后再提醒我", "active", "15:42"),
        ("snooze the kettle till 5pm", "active", "15:30"),
        ("is it done?", "active", "15:30"),
    ],
)
def test_a_bare_reply_means_the_reminder_that_just_rang(phone, cli, todo, rung_at, reply, status, when):
    todo("Call the bank at 3:30pm")
    cli("ask", "Remind me to descale the kettle tomorrow")
    assert rung_at("10T15:32") == [1]
    cli("ask", "--continue", reply)
    bank, kettle = (cli("memory", "show", number, "--json").json for number in (1, 2))
    assert (bank["status"], bank["when"][11:16], kettle["status"]) == (status, when, "active")


def test_a_bare_reply_asks_among_several_and_yields_to_what_was_said_since(phone, cli, todo, rung_at):
    todo("Take the pill every day at 3pm")
    todo("Call the bank at 3pm")
    assert rung_at("10T15:00") == [1, 2]
    assert cli("ask", "done", "--json").json["saved"] == []
    cli("ask", "Remind me to descale the kettle")
    assert cli("ask", "--continue", "done", "--json").json["saved"] == [3]
    assert rung_at("11T15:00") == [1]
    assert rung_at("12T00:30") == []
    cli("ask", "done")
    assert cli("memory", "show", 1, "--json").json["done_on"] == ["2026-03-11"]
    assert rung_at("12T15:00") == [1]
    assert rung_at("13T08:00") == []
    assert cli("ask", "done", "--json").json["saved"] == []


def test_one_missed_today_is_late_and_a_backlog_is_one_summary(phone, todo, rung_at):
    todo("Take the pill every day at 10am")
    for day in range(11, 25):
        todo(f"Chore {day}", "--when", f"2026-03-{day}")
    assert len(rung_at("28T14:00")) == 19 + 14
    (summary, lines), (late, line) = phone.received
    assert summary == "Missed reminders: 15" and "5 more" in lines
    assert late == "Late reminder, due at 10:00" and "pill" in line
    assert rung_at("28T14:05") == []


def test_nothing_rings_that_was_past_when_saved_imported_or_read(
    phone, cli, todo, rung_at, configure, tmp_path
):
    old = {
        "text": "Renew the permit",
        "kind": "todo",
        "when": "2026-03-09",
        "said_at": "2026-03-01T08:00:00Z",
    }
    (tmp_path / "old.jsonl").write_text(json.dumps(old))
    assert cli("memory", "import", tmp_path / "old.jsonl").code == 0
    (tmp_path / "2026-03-08.md").write_text("- [ ] Return the drill 📅 2026-03-09")
    assert cli("notes", "add", tmp_path / "2026-03-08.md").code == 0
    todo("Buy stamps", "--when", "2026-03-10 08:00")
    kept = todo("Call the bank at 3pm", "--json").json["id"]
    configure(now="2026-03-10T15:02")
    cli("memory", "edit", kept, "--tag", "money")
    assert rung_at("10T15:05") == [kept]


def test_a_change_of_zone_neither_repeats_nor_loses_one(phone, todo, rung_at, zone):
    todo("Pay the rent tomorrow")
    todo("Call Jo tomorrow at 9am")
    todo("Post the card on Thursday")
    assert rung_at("2026-03-11T09:00+08:00") == [1, 2]
    zone("America/New_York")
    assert rung_at("2026-03-11T09:00-04:00") == rung_at("2026-03-11T23:00-04:00") == []
    zone("Asia/Tokyo")
    assert rung_at("2026-03-12T12:05+09:00") == [3]


def test_a_failed_send_is_tried_again_only_where_it_failed(phone, cli, todo, rung_at, configure):
    todo("Call the bank at 3pm")
    with Receiver() as mail:
        configure(notify=f"{mail.address} {phone.address}", now="2026-03-10T15:00")
        mail.is_down = True
        failed = cli("remind")
        assert failed.code == 1 and "json://" in failed.err and "secret-path" not in failed.err
        mail.is_down = False
        assert (rung_at("10T15:01"), rung_at("10T15:02")) == ([1], [])
        assert len(mail.received) == len(phone.received) == 1


def test_the_brief_is_sent_once_a_day(phone, cli, rung_at, configure):
    cli("memory", "add", "Dentist tomorrow at 4pm")
    configure(brief_at="07:30")
    for time_, count in {"11T07:29": 0, "11T07:30": 1, "11T07:35": 1}.items():
        assert (rung_at(time_), len(phone.received)) == ([], count)
    assert phone.received[0][0] == "Your day" and "Dentist" in phone.received[0][1]


def test_with_nowhere_to_send_it_stays_due(cli, todo, rung_at, configure):
    assert "ASSISTANT_NOTIFY" in todo("Call the bank at 3pm").err
    configure(now="2026-03-10T15:00")
    refused = cli("remind")
    assert refused.code == 1 and "ASSISTANT_NOTIFY" in refused.err
    with Receiver() as phone:
        configure(notify=phone.address)
        assert rung_at("10T15:01") == [1]


def test_saving_a_reminder_says_how_to_make_it_ring_until_something_will(phone, cli, todo, start):
    assert "serve --install" in cli("ask", "Remind me to call the bank at 3pm").err
    assert "serve --install" not in cli("ask", "I like tea").err
    start(background=True)
    assert todo("Call Jo at 4pm").err == "" and "serve --install" in todo("Call Jo next Monday").err
    start()
    assert todo("Call Al next Monday").err == ""


@on_linux
def test_the_desktop_is_given_the_text_as_text(todo, rung_at, configure, tmp_path, monkeypatch):
    notifier = tmp_path / "notify-send"
    notifier.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" > {tmp_path}/shown\n")
    notifier.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DISPLAY", ":99")
    configure(desktop="true")
    todo("Fix <b>$(id)</b> in C:\\new", "--when", "3pm")
    assert rung_at("10T15:00") == [1]
    assert "--\nReminder\nFix &lt;b&gt;$(id)&lt;/b&gt; in C:\\\\new" in (tmp_path / "shown").read_text()


def test_the_server_rings_every_profile_retries_and_never_repeats(
    phone, start, cli, configure, eventually, monkeypatch
):
    monkeypatch.setattr(chores, "FIRST_RETRY_SECONDS", 0.05)
    start().post("/v1/ask", json={"text": "Remind me to call the bank at 3pm", "profile": "work"})
    phone.is_down = True
    configure(now="2026-03-10T15:00")
    eventually(lambda: phone.refused)
    phone.is_down = False
    eventually(lambda: phone.received)
    api = start()
    api.post("/v1/ask", json={"text": "Remind me to feed the cat at 4pm", "profile": "work"})
    configure(now="2026-03-10T16:00")
    eventually(lambda: api.get("/v1/status").json()["reminders"])
    assert ["bank" in line for _, line in phone.received] == [True, False]


def test_one_that_a_command_started_leaves_when_idle_unless_a_reminder_is_near(
    phone, start, todo, configure, monkeypatch
):
    todo("Call the bank at 3pm")
    monkeypatch.setattr(chores, "IDLE_SECONDS", 0)
    api = start(background=True)
    time.sleep(0.5)
    assert api.thread.is_alive()
    configure(now="2026-03-10T15:00")
    api.thread.join(60)
    assert not api.thread.is_alive() and len(phone.received) == 1


@on_linux
def test_install_writes_a_service_that_finds_its_settings(phone, cli, tmp_path, monkeypatch, configure):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    configure(home=tmp_path / '100% "mine"')
    installed = cli("serve", "--install", "--port", 9000)
    path = tmp_path / ".config/systemd/user/assistant.service"
    assert "systemctl --user enable" in installed.out and "ASSISTANT_LANG" in installed.err
    unit = configparser.RawConfigParser(strict=False)
    unit.read(path)
    assert unit.sections() == ["Unit", "Service", "Install"]
    assert '"--port" "9000"' in unit["Service"]["ExecStart"] and '100%% \\"mine\\""\n' in path.read_text()
    assert "secret-path" not in path.read_text() and phone.address in load_settings().config_file.read_text()
    assert cli("serve", "--uninstall").code == 0 and not path.exists()
    agent = plistlib.loads(
        installation.install(load_settings(), "127.0.0.1", 9000, "darwin").path.read_bytes()
    )
    assert agent["ProgramArguments"][-1] == "9000" and agent["RunAtLoad"]
