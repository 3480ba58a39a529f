"""Attachments through undo, export, backups and purges. Nothing here needs them read."""

import json

import pytest
from PIL import Image

from assistant.store.memories import Store
from assistant.store.sources.attachments import note_text
from assistant.store.veil import VeiledDatabase
from tests.attachments.pictures import encoded
from tests.durability.test_encrypted_copies import dav, key, place, usb  # noqa: F401

pytestmark = pytest.mark.usefixtures("extra")


@pytest.fixture
def add(cli, tmp_path):
    def attach(colour, *text):
        (path := tmp_path / f"{colour}.jpg").write_bytes(encoded(Image.new("RGB", (40, 40), colour)))
        return cli("memory", "add", *text, "--attach", path, "--json").json

    return attach


def files(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("attachments/*")}


def test_the_same_words_with_another_photo_are_another_memory(add, home):
    assert [add(colour)["id"] for colour in ("red", "blue", "red")] == [1, 2, 1]
    assert len(files(home)) == 2


def test_attaching_and_detaching_can_be_undone(cli, add, tmp_path):
    add("red", "Boiler")
    add("blue", "Meter")

    def names(*command):
        cli(*command)
        return [each["name"] for each in cli("memory", "show", 1, "--json").json["attachments"]]

    assert names("memory", "edit", 1, "--attach", tmp_path / "blue.jpg") == ["red.jpg", "blue.jpg"]
    assert names("memory", "edit", 1, "--detach", "red.jpg") == ["blue.jpg"]
    assert names("undo") == ["red.jpg", "blue.jpg"]
    assert names("undo") == ["red.jpg"]


def test_saving_to_a_folder_overwrites_nothing(cli, add, home, tmp_path):
    add("red", "Boiler")
    (out := tmp_path / "out").mkdir()
    (out / "red.jpg").write_text("mine")
    for _ in range(2):
        assert cli("memory", "show", 1, "--save-to", out).code == 0
    [kept] = files(home).values()
    assert {p.name: p.read_bytes() for p in out.iterdir()} == {"red.jpg": b"mine", "red (2).jpg": kept}


def test_the_chat_attaches_a_file_that_was_dropped_on_it(cli, add, tmp_path):
    add("red")
    path = (tmp_path / "red.jpg").rename(tmp_path / "my car.jpg")
    assert cli("chat", stdin=f"/attach '{path}' Parked on level B\n").code == 0
    memory = cli("memory", "show", 2, "--json").json
    assert (memory["text"], memory["attachments"][0]["name"]) == ("Parked on level B", "my car.jpg")


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_export_and_import(cli, add, home, tmp_path, form):
    memory = add("red", "Boiler")
    cli("memory", "export", "--output", tmp_path / f"all.{form}")
    assert cli("--profile", "new", "memory", "import", tmp_path / f"all.{form}").code == 0
    assert cli("--profile", "new", "memory", "show", 1, "--json").json == memory
    assert files(home / "profiles/new") == (files(home / "profiles/default") if form == "jsonl" else {})


def test_an_export_of_more_than_a_lines_usual_limit_comes_back(cli, home, scan, tmp_path):
    path = scan("Lease")
    head, body = path.read_bytes().split(b"startxref")
    path.write_bytes(head + b"%" + b"x" * 9_000_000 + b"\nstartxref" + body)
    cli("memory", "add", "Lease", "--attach", path)
    cli("memory", "export", "--output", tmp_path / "all.jsonl")
    assert cli("--profile", "new", "memory", "import", tmp_path / "all.jsonl").code == 0
    assert [*files(home / "profiles/new").values()] == [path.read_bytes()]


@pytest.mark.parametrize(
    "fault", [{"id": "../memory.db", "data": ""}, {"type": "text/html"}, {"data": "PGI+"}]
)
def test_an_import_refuses_a_file_that_is_not_what_it_claims(cli, add, fault):
    add("red", "Boiler")
    line = json.loads(cli("memory", "export").out)
    line["attachments"][0] |= fault
    refused = cli("--profile", "new", "memory", "import", "-", stdin=json.dumps(line))
    assert "red.jpg is damaged" in refused.out + refused.err
    assert cli("--profile", "new", "memory", "list", "--json").json == []


def test_a_backup_to_a_file_stands_alone_and_automatic_ones_hold_no_copy(cli, add, home, tmp_path):
    add("red", "Boiler")
    [kept] = files(home).values()
    cli("backup", tmp_path / "whole.db")
    assert cli("--profile", "new", "backup", "--restore", tmp_path / "whole.db").code == 0
    assert [*files(home / "profiles/new").values()] == [kept]
    assert list(home.rglob("backups/*.db")) and not any(kept in p.read_bytes() for p in home.rglob("*.db"))


def test_a_target_gets_each_file_once_and_loses_it_to_a_purge(cli, add, home, place, key, configure):  # noqa: F811
    add("red", "Boiler")
    add("blue", "Meter")
    cli("backup", "--to", place.address, "--key", key)
    sent = files(place.folder)
    cli("backup", "--restore", place.address, "--key", key)
    cli("memory", "search", "boiler")  # The index takes a new name.
    configure(now="2026-03-11T09:00")
    cli("memory", "list")
    assert len(place.copies()) == 2 and files(place.folder) == sent
    assert [data[:18] for data in sent.values()] == [b"age-encryption.org"] * 2

    for name, source in {"a": place.address, "b": place.copies()[0]}.items():
        cli("--profile", name, "backup", "--restore", source, "--key", key)
        assert files(home / "profiles" / name) == files(home / "profiles/default")

    cli("memory", "forget", 1, "--purge", "--yes")
    configure(now="2026-03-12T09:00")
    cli("memory", "list")
    assert len(files(place.folder)) == 1
    older = cli("--profile", "c", "backup", "--restore", place.copies()[0], "--key", key)
    assert "not on this machine: 1" in older.err


def test_a_purge_reaches_files_sent_under_an_earlier_key_or_record(cli, add, usb, key, tmp_path):  # noqa: F811
    add("red", "Boiler")
    cli("backup", "--to", usb.address, "--key", key)
    cli("backup", "--to", usb.address, "--key", tmp_path / "new key")
    cli("memory", "export", "--output", tmp_path / "all.jsonl")
    cli("--profile", "other", "memory", "import", tmp_path / "all.jsonl", "--no-index")
    cli("--profile", "other", "backup", tmp_path / "other.db")
    cli("backup", "--restore", tmp_path / "other.db")
    cli("backup", "--replace")
    assert len(files(usb.folder)) == 3
    cli("memory", "forget", 1, "--purge", "--yes")
    assert cli("backup", "--replace").code == 0 and not files(usb.folder)


def test_a_purge_erases_detached_files_too_but_not_another_memorys(cli, add, home, tmp_path):
    add("red", "Boiler")
    shared = add("blue", "Meter")["attachments"][0]["id"]
    cli("memory", "edit", 1, "--detach", "red.jpg", "--attach", tmp_path / "blue.jpg")
    assert cli("memory", "forget", 1, "--purge", "--yes", "--json").json["others"] == [2]
    assert [*files(home)] == [shared]


def test_a_purge_erases_a_file_that_only_a_backup_names(cli, add, home, tmp_path):
    add("red", "Boiler")
    cli("backup", tmp_path / "early.db")
    (tmp_path / "blue.jpg").write_bytes(encoded(Image.new("RGB", (40, 40), "blue")))
    cli("memory", "edit", 1, "--attach", tmp_path / "blue.jpg")
    cli("backup", "--restore", tmp_path / "early.db")
    cli("memory", "forget", 1, "--purge", "--yes")
    assert files(home) == {}


def test_a_secret_in_a_picture_makes_its_memory_private(add, profile):
    digest = add("red", "Router")["attachments"][0]["id"]
    note_text(profile.store, 1, digest, "WiFi password: k7Tq-92xm")
    assert profile.store.get(1).private
    seen = Store(VeiledDatabase(profile.database, "hidden"), profile.context.now).get(1)
    assert seen.attachments == ()
