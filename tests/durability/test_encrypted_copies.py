"""Encrypted copies, in a folder and on a real WebDAV server."""

import errno
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from assistant.store.upkeep.offsite import SentCopy, kept_of
from tests.servers.webdav import PASSWORD, WebDav

SECRET = "The safe opens with 31-07-55"


@dataclass
class Place:
    address: str
    folder: Path
    server: WebDav | None = None

    def copies(self):
        return sorted(self.folder.glob("*.age"))


@pytest.fixture
def usb(tmp_path):
    return Place(str(tmp_path / "my 备份"), tmp_path / "my 备份")


@pytest.fixture
def dav(tmp_path):
    (tmp_path / "served").mkdir()
    with WebDav(tmp_path / "served") as server:
        yield Place(f"{server.url}/my 备份/", server.folder / "my 备份", server)


@pytest.fixture(params=["usb", "dav"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def key(tmp_path):
    return tmp_path / "key.txt"


@pytest.fixture
def set_up(cli, key):
    def to(place, *options):
        cli(*options, "memory", "add", SECRET)
        made = cli(*options, "backup", "--to", place.address, "--key", key)
        assert made.code == 0, made.err
        return made

    return to


def listed(cli, *options):
    return [memory["text"] for memory in cli(*options, "memory", "list", "--json").json]


def test_the_key_and_the_target_alone_bring_back_a_profile(cli, home, place, key, set_up, configure):
    made = set_up(place)
    assert str(key) in made.out and "password manager" in made.out and "p%40ss" not in made.out + made.err
    assert key.stat().st_mode & 0o077 == 0
    secret_half = key.read_bytes().splitlines()[-1]
    assert not any(secret_half in path.read_bytes() for path in home.rglob("*") if path.is_file())
    away = key.rename(key.with_name("in the drawer"))

    configure(now="2026-03-11T09:00")
    cli("memory", "add", "Dad takes ramipril")
    before = cli("memory", "list", "--json").json
    assert len(place.copies()) == 2 == len(list(place.folder.iterdir()))
    assert not any(b"ramipril" in copy.read_bytes() for copy in place.copies())

    shutil.rmtree(home)
    refused = cli("backup", "--to", place.address, "--key", away)
    assert refused.code == 1 and "--restore" in refused.err
    assert cli("backup", "--restore", place.address, "--key", away, "--json").json["memories"] == 2
    assert cli("memory", "list", "--json").json == before


@pytest.mark.skipif(not shutil.which("age"), reason="the age tool is not installed")
def test_the_age_tool_opens_a_copy(usb, key, set_up, tmp_path):
    set_up(usb)
    subprocess.run(["age", "-d", "-i", key, "-o", tmp_path / "opened.db", *usb.copies()], check=True)
    assert sqlite3.connect(tmp_path / "opened.db").execute("SELECT text FROM memories").fetchall() == [
        (SECRET,)
    ]


def test_a_key_as_people_keep_it(cli, usb, key, set_up):
    set_up(usb)
    line = key.read_text().splitlines()[-1]
    key.write_text(f"{line[:30]} {line[30:]}\r\n".lower(), "utf-16")
    assert cli("backup", "--restore", usb.copies()[0], "--key", key).code == 0
    key.write_text(line[:-1])
    assert "wrong or missing character" in cli("backup", "--restore", usb.address, "--key", key).err
    key.write_text("my shopping")
    assert "not a recovery key" in cli("backup", "--to", usb.address, "--key", key).err
    assert key.read_text() == "my shopping"
    assert "--key" in cli("backup", "--restore", usb.copies()[0]).err
    assert cli("backup", "--to", usb.address, "--key", usb.folder / "key").code == 1


def test_a_wrong_key_and_a_damaged_copy_change_nothing(cli, place, key, set_up, tmp_path):
    set_up(place)
    set_up(place)
    cli("memory", "add", "Said since")
    cli("--profile", "other", "backup", "--to", tmp_path / "elsewhere", "--key", tmp_path / "other.txt")
    older, newer = place.copies()
    for source in (place.address, newer):
        wrong = cli("backup", "--restore", source, "--key", tmp_path / "other.txt")
        assert wrong.code == 1 and "does not open" in wrong.err
    whole = newer.read_bytes()
    for broken in (whole[:-9], whole[:5000] + b"rot" + whole[5003:], b""):
        newer.write_bytes(broken)
        damaged = cli("backup", "--restore", place.address, "--key", key)
        assert damaged.code == 1 and "damaged" in damaged.err and older.name in damaged.err
    assert listed(cli) == ["Said since", SECRET]
    assert cli("backup", "--restore", f"{place.address.rstrip('/')}/{older.name}", "--key", key).code == 0
    assert listed(cli) == [SECRET]


@pytest.mark.parametrize(("fault", "words"), [("is_full", "is full"), ("garbles", "differs")])
def test_a_failing_target_costs_no_copy_and_is_reported(cli, dav, set_up, configure, fault, words):
    set_up(dav)
    good = dav.copies()
    setattr(dav.server, fault, True)
    configure(now="2026-03-18T09:00")
    saved = cli("memory", "add", "Still saved")
    assert saved.code == 0 and words in saved.err
    configure(now="2026-03-18T11:00")
    assert cli("memory", "list").err == ""
    assert list(dav.folder.iterdir()) == good
    assert "over a week" in cli("brief").out
    doctor = cli("doctor")
    assert doctor.code == 1 and "over a week" in doctor.out and words in doctor.out

    setattr(dav.server, fault, False)
    configure(now="2026-03-18T12:30")
    cli("memory", "list")
    assert len(dav.copies()) == 2 and "over a week" not in cli("brief").out


def test_a_full_disk_costs_no_copy_and_is_reported(cli, usb, set_up, configure, monkeypatch):
    def fill_up(source, part):
        part.write_bytes(source.read_bytes()[:100])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(part))

    set_up(usb)
    good = usb.copies()
    monkeypatch.setattr(shutil, "copyfile", fill_up)
    configure(now="2026-03-11T09:00")
    saved = cli("memory", "add", "Still saved")
    assert saved.code == 0 and "space" in saved.err and "earlier ones are untouched" in saved.err
    assert list(usb.folder.iterdir()) == good


def test_a_password_in_the_address_is_in_one_private_file_and_no_output(cli, home, dav, set_up, tmp_path):
    made = set_up(dav)
    cli("backup", tmp_path / "whole.db")
    [holder] = [path for path in tmp_path.rglob("*") if path.is_file() and b"p%40ss" in path.read_bytes()]
    assert holder == home / "profiles/default/copies.json" and holder.stat().st_mode & 0o077 == 0
    assert "netrc" in made.err
    for result in (made, cli("doctor"), cli("memory", "forget", 1, "--purge", "--yes", "--json")):
        assert "p%40ss" not in result.out + result.err and PASSWORD not in result.out + result.err


@pytest.mark.parametrize("user", ["", "ann@"])
def test_with_netrc_no_password_is_stored(cli, home, dav, set_up, configure, monkeypatch, tmp_path, user):
    monkeypatch.setenv("NETRC", str(netrc := tmp_path / "netrc"))
    netrc.write_text(f"machine 127.0.0.1 login ann password {PASSWORD}")
    dav.address = dav.address.replace("ann:p%40ss%2Fword@", user)
    set_up(dav)
    configure(now="2026-03-11T09:00")
    cli("memory", "list")
    assert len(dav.copies()) == 2
    assert not re.search("p(@|%40)ss", (home / "profiles/default/copies.json").read_text())

    for text, words in [("default login ann password", "refused"), ("machine 127.0.0.1 pasword", "netrc")]:
        netrc.write_text(f"{text} {PASSWORD}")
        failed = cli("backup", "--replace")
        assert failed.code == 1 and words in failed.err and PASSWORD not in failed.err


def test_a_failed_set_up_leaves_the_working_one(cli, usb, dav, key, set_up, configure):
    set_up(usb)
    refused = cli("backup", "--to", dav.address.replace("p%40ss", "guess"), "--key", key)
    assert refused.code == 1 and "password" in refused.err and "guess" not in refused.err
    configure(now="2026-03-11T09:00")
    cli("memory", "list")
    assert len(usb.copies()) == 2
    cli("backup", "--stop")
    configure(now="2026-03-12T09:00")
    cli("memory", "list")
    assert len(usb.copies()) == 2


def test_a_kill_in_the_middle_of_a_copy(cli, home, place, key, set_up, configure):
    set_up(place)
    configure(now="2026-03-11T09:00")
    dying = """
import os, sys
from assistant.cli.main import run
def die(event, values):
    if event == "open" and str(values[0]).endswith("/read"):  # It was sent, and is about to be read back.
        os.kill(os.getpid(), 9)
sys.addaudithook(die)
run(["memory", "list"])
"""
    assert subprocess.run([sys.executable, "-c", dying], capture_output=True).returncode == -signal.SIGKILL
    assert (len(place.copies()), len(list(place.folder.iterdir()))) == (1, 2)
    configure(now="2026-03-11T10:01")
    cli("memory", "list")
    assert (len(place.copies()), len(list(place.folder.iterdir()))) == (2, 2)
    assert not list(home.rglob("*.part"))


def test_a_purge_names_the_copies_that_hold_the_text_and_replaces_them(cli, place, key, set_up, configure):
    set_up(place)
    configure(now="2026-03-11T09:00")
    number = cli("memory", "add", "My locker code is 884213", "--json").json["id"]
    cli("--profile", "work", "memory", "add", "Gym: locker 884213")
    before, holding = place.copies()
    purged = cli("memory", "forget", number, "--purge", "--yes", "--json")
    assert (purged.json["copies"], purged.json["profiles"]) == ([holding.name], ["work"])
    assert holding.name in purged.err and "--replace" in purged.err and "work" in purged.err
    assert cli("backup", "--replace").code == 0
    assert place.copies()[0] == before and holding not in place.copies()
    cli("backup", "--restore", place.address, "--key", key)
    assert listed(cli) == [SECRET]


def test_profiles_share_a_target_and_a_clock_may_go_back(cli, home, usb, key, set_up, configure):
    set_up(usb, "--profile", "a.b")
    configure(now="2025-01-01T09:00")
    cli("--profile", "a.b", "memory", "add", "Newest")
    set_up(usb, "--profile", "work")
    shutil.rmtree(home)
    assert "a.b, work" in cli("backup", "--restore", usb.address, "--key", key).err
    cli("--profile", "a.b", "backup", "--restore", usb.address, "--key", key)
    assert set(listed(cli, "--profile", "a.b")) == {SECRET, "Newest"}


def test_daily_weekly_and_monthly_copies_are_kept():
    copies, first = [], datetime(2026, 1, 1, tzinfo=UTC)
    for day in range(800):
        copies.append(SentCopy(name=str(day), at=first + timedelta(day), last_memory=0, last_turn=0))
        kept = kept_of(copies)
        copies = [copy for copy in copies if copy.name in kept]
    ages = [799 - int(copy.name) for copy in reversed(copies)]
    assert ages[:7] == list(range(7)) and 300 < ages[-1] < 366 and len(ages) <= 24
    assert sum(7 <= age < 35 for age in ages) >= 3
