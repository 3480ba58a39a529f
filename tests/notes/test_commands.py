import os
import subprocess
import sys
import time

import pytest

from tests.conftest import COMMAND
from tests.notes.documents import pdf


def top(cli, query):
    return cli("memory", "search", query, "--json").json[0]


def test_texts_in_any_encoding_are_found_and_a_binary_is_reported(cli, vault):
    notes = {
        "gbk.txt": ("我的护照放在书房抽屉里", "gbk", "护照在哪"),
        "bom.md": ("The spare key is under the blue pot.", "utf-8-sig", "spare key"),
        "wide.txt": ("车位在地下二层 B217", "utf-16", "车位"),
    }
    for name, (text, encoding, _) in notes.items():
        vault.write(name, text.encode(encoding))
    binary = vault.write("data.txt", bytes(range(256)))
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in vault.path.iterdir()}
    added = cli("notes", "add", vault)
    assert (added.code, added.out) == (0, "Files: 3 added, 1 skipped. New passages: 3.\n")
    assert f"Skipped {binary}: it is a binary file, not text." in added.err
    for name, (text, _, query) in notes.items():
        hit = top(cli, query)
        assert (hit["text"].splitlines()[1], hit["source"]) == (text, str(vault.path / name))
    assert {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in vault.path.iterdir()} == before


def test_sync_embeds_only_what_changed_and_a_deleted_note_gives_no_hit(cli, vault):
    zebra = vault.write("zebra.md", "The zebra is called Quagga.")
    vault.write("tea.md", "## Green\nEighty degrees.\n## Black\nBoiling.")
    assert cli("notes", "add", vault, "--json").json["embedded"] == 3
    assert "Quagga" in top(cli, "zebra")["text"]
    zebra.unlink()
    tea = vault.write("tea.md", "## Green\nEighty degrees.\n## Black\nJust off the boil.")
    assert cli("notes", "sync", "--json").json == {
        "added": [],
        "updated": [str(tea)],
        "moved": [],
        "removed": [str(zebra)],
        "skipped": [],
        "unchanged": 0,
        "passages_added": 1,
        "passages_removed": 2,
        "embedded": 1,
        "encodings": {},
    }
    assert "Quagga" not in cli("memory", "search", "zebra Quagga", "--all", "--json").out


def test_notes_stay_off_the_agenda_the_list_and_undo(cli, vault):
    vault.write("plan.md", "---\ndate: 2026-03-11\n---\n- [ ] Dentist tomorrow at 3pm")
    cli("notes", "add", vault)
    (passage,) = cli("memory", "list", "--kind", "note", "--json").json
    assert cli("agenda", "--json").json == cli("memory", "list", "--json").json == []
    assert cli("undo").code == cli("memory", "forget", passage["id"]).code == 1


def test_list_and_remove(cli, vault, monkeypatch):
    note = vault.write("a.md", "Text.")
    monkeypatch.chdir(vault.path)
    cli("notes", "add", ".")
    listed = {"path": str(vault), "files": 1, "passages": 1, "synced_at": "2026-03-10T09:00:00+08:00"}
    assert cli("notes", "list", "--json").json == [listed | {"cause": None, "reason": None}]
    assert "2026-03-10 09:00" in cli("notes", "list").out
    assert f"is read as part of {vault};" in cli("notes", "remove", "a.md").err
    assert "1 passage was dropped" in cli("notes", "remove", vault).out
    assert "was never added" in cli("notes", "remove", vault).err
    assert cli("memory", "search", "Text", "--json").json == []
    assert "No notes yet" in cli("notes", "sync").out
    assert note.exists()


def test_what_cannot_be_added_fails_with_its_cause(cli, vault, monkeypatch):
    locked = vault.write("bank.pdf", pdf("Secret.", password="key"))
    for path, words in {
        locked: "it is encrypted",
        vault.path / "no": "no file or folder",
        "": "no file",
    }.items():
        failed = cli("notes", "add", path)
        assert (failed.code, failed.out, words in failed.err) == (1, "", True)
    assert cli("notes", "list", "--json").json == []
    monkeypatch.setenv("ASSISTANT_LANG", "zh")
    assert "文件已加密" in cli("notes", "add", locked).err


def test_many_attachments_are_summed_up_but_json_names_each(cli, vault):
    paths = [str(vault.write(f"{n:02}.png", b"\x89PNG")) for n in range(11)]
    assert cli("notes", "add", vault).err == (
        "Skipped 11 files of kinds that are not read (11 .png); --json names each.\n"
    )
    assert [entry["path"] for entry in cli("notes", "sync", "--json").json["skipped"]] == paths


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_odd_file_names(cli, vault):
    for name in (os.fsdecode(b"\xbb\xa4.md"), os.fsdecode(b"\xbb\xa5.md"), "[bold]a{0}*.md"):
        vault.write(f"[red]/{name}", "Text.")
    vault.write("[red]/[/]\x1b[2J.md", "")
    added = cli("notes", "add", vault.path / "[red]")
    assert "3 added" in added.out
    assert "[red]/[/]\ufffd[2J.md" in added.err
    assert cli("notes", "sync", "--json").json["unchanged"] == 3
    assert "[red]" in cli("notes", "list").out


def test_a_sync_with_nothing_changed_loads_nothing_heavy(cli, command, vault):
    vault.write("a.md", "Text.")
    vault.write("b.pdf", pdf("Text."))
    cli("notes", "add", vault)
    synced = command("notes", "sync", "--json", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in synced.err.splitlines()}
    assert (synced.json["unchanged"], synced.json["embedded"]) == (2, 0)
    assert "assistant.files.notes.sync" in imported
    assert not imported & {"numpy", "chromadb", "langchain_core", "pypdf", "chardet", "markdown_it", "httpx"}


def test_after_a_kill_two_syncs_at_once_add_everything_once(profile, vault, stored):
    for n in range(40):
        vault.write(f"{n}.md", f"## One\nFirst {n}.\n## Two\nSecond {n}.")
    with subprocess.Popen([COMMAND, "notes", "add", str(vault)]) as adding:
        while not stored() and adding.poll() is None:
            time.sleep(0.005)
        adding.kill()
    assert len(stored()) % 2 == 0
    syncs = [subprocess.Popen([COMMAND, "notes", "sync"]) for _ in range(2)]
    assert [sync.wait() for sync in syncs] == [0, 0]
    assert len(stored()) == len({memory.text for memory in stored()}) == 80
    assert profile.database.value("SELECT count(*) FROM vectors") == 80
