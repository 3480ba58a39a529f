import os
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from assistant.core.errors import InputError
from assistant.files.notes import sync
from tests.notes.documents import pdf

NOTE = "# Kyoto\nSpring trip.\n## Food\nRamen at Ichiran.\n## Trains\nBuy the pass by 2026-03-12."


def causes(outcome):
    return {Path(path).name: error.cause for path, error in outcome.skipped.items()}


def touch(path, time):
    seconds = datetime.fromisoformat(time).timestamp()
    os.utime(path, (seconds, seconds))


def test_a_passage_is_a_cited_tagged_note_with_no_schedule(library, vault, stored):
    path = vault.write("Kyoto.md", f"---\ncreated: 2025-04-02\ntags: Trip/Japan\n---\n{NOTE}")
    library.add(str(vault))
    assert [memory.source for memory in stored()] == [str(path), f"{path}#Food", f"{path}#Trains"]
    assert {(m.tags, m.said_at, m.when, m.speaker, m.thread) for m in stored()} == {
        (("trip/japan", "trip"), "2025-04-02T00:00:00+08:00", None, None, None)
    }


@pytest.mark.parametrize(
    ("name", "front_matter", "said_at"),
    [
        ("a.md", "", "2025-06-01T12:00:00+08:00"),
        ("a.md", "date: 2024-01-05T23:00:00Z", "2024-01-06T07:00:00+08:00"),
        ("a.md", "date: 2031-01-05", "2025-06-01T12:00:00+08:00"),
        ("2023-09-12 Meeting.md", "", "2023-09-12T00:00:00+08:00"),
        ("2023 Japan.md", "", "2025-06-01T12:00:00+08:00"),
    ],
)
def test_when_a_note_was_written(library, vault, stored, name, front_matter, said_at):
    touch(vault.write(name, f"---\n{front_matter}\n---\nText."), "2025-06-01T12:00:00+08:00")
    library.add(str(vault))
    assert stored()[0].said_at == said_at


def test_an_edit_keeps_the_passages_whose_text_is_unchanged(library, vault, stored):
    path = vault.write("Kyoto.md", NOTE)
    touch(path, "2025-06-01T12:00:00+08:00")
    library.add(str(vault))
    opening, _, trains = stored()
    touch(vault.write("Kyoto.md", NOTE.replace("Ramen at Ichiran", "Tofu")), "2026-01-01T12:00:00+08:00")
    outcome = library.sync()
    assert (outcome.updated, outcome.passages_added, outcome.passages_removed) == ([str(path)], 1, 1)
    assert stored()[:2] == [opening, trains]
    assert (stored()[2].text, stored()[2].said_at[:10]) == ("Kyoto › Food\nTofu.", "2026-01-01")


def test_new_tags_reach_the_passages_that_are_kept(library, vault, stored):
    vault.write("Kyoto.md", NOTE)
    library.add(str(vault))
    vault.write("Kyoto.md", f"---\ntags: trip\n---\n{NOTE}")
    assert library.sync().passages_added == 0
    assert [memory.tags for memory in stored()] == [("trip",)] * 3


def test_an_edit_that_keeps_size_and_time_is_noticed(library, vault, stored):
    touch(vault.write("pin.txt", "1111"), "2025-06-01T12:00:00+08:00")
    library.add(str(vault))
    touch(vault.write("pin.txt", "2222"), "2025-06-01T12:00:00+08:00")
    library.sync()
    assert [memory.text for memory in stored()] == ["pin\n2222"]


def test_a_move_keeps_every_passage_and_a_rename_all_that_do_not_name_the_file(library, vault, stored):
    path = vault.write("Kyoto.md", NOTE)
    library.add(str(vault))
    ids = [memory.id for memory in stored()]
    moved = path.replace(vault.write("trips/Kyoto.md", ""))
    outcome = library.sync()
    assert (outcome.moved, outcome.added, outcome.removed) == ([str(moved)], [], [])
    assert [(memory.id, memory.source.partition("#")[0]) for memory in stored()] == [
        (n, str(moved)) for n in ids
    ]
    moved.rename(vault.path / "Spring.md")
    assert library.sync().passages_added == 1
    assert [memory.id for memory in stored()][:-1] == ids[1:]


def test_a_copy_has_passages_of_its_own(library, vault, stored):
    original, _ = vault.write("Kyoto.md", NOTE), vault.write("old/Kyoto.md", NOTE)
    library.add(str(vault))
    original.unlink()
    assert library.sync().removed == [str(original)]
    assert ["old" in Path(memory.source).parts for memory in stored()] == [True] * 3


def test_emptying_a_note_or_deleting_the_last_one_removes_its_passages(library, vault, stored):
    vault.write("a.md", "One.")
    library.add(str(vault))
    vault.write("a.md", " \n")
    assert (causes(library.sync()), stored()) == ({"a.md": "empty"}, [])
    vault.write("a.md", "Two.")
    assert library.sync().passages_added == 1
    (vault.path / "a.md").unlink()
    assert (causes(library.sync()), stored()) == ({}, [])


def test_a_file_added_alone_is_followed_through_deletion_and_return(library, vault, stored):
    path = vault.write("phones.csv", "Ana,555")
    library.add(str(path))
    path.unlink()
    assert (causes(library.sync()), stored()) == ({"phones.csv": "deleted"}, [])
    vault.write("phones.csv", "Ana,556")
    assert library.sync().added == [str(path)]


@pytest.mark.parametrize("added", ["", "Kyoto.md"])
@pytest.mark.parametrize("cause", ["missing", "unmounted"])
def test_an_unplugged_drive_is_reported_and_not_emptied(library, vault, stored, added, cause):
    vault.write("Kyoto.md", NOTE)
    library.add(str(vault.path / added))
    before, away = stored(), vault.path.rename(vault.path.with_name("away"))
    if cause == "unmounted":
        vault.write(".DS_Store", "")
    for _ in range(2):
        outcome = library.sync()
        assert (list(causes(outcome).values()), outcome.kept) == ([cause], {str(vault.path / added)})
    assert library.holdings()[0].source.problem.cause == cause
    shutil.rmtree(vault.path, ignore_errors=True)
    away.rename(vault.path)
    assert (library.sync().unchanged, stored()) == (1, before)


def test_a_drive_inside_a_folder_keeps_its_notes_while_it_is_away(library, vault, stored, monkeypatch):
    note, mounted = vault.write("usb/Kyoto.md", NOTE), {vault.path / "usb"}
    monkeypatch.setattr("os.path.ismount", lambda path: vault.path / path in mounted)
    library.add(str(vault))
    before = stored()
    mounted.clear()
    note.unlink()
    for _ in range(2):
        assert (library.sync().kept, stored()) == ({str(note.parent)}, before)
    mounted.add(note.parent)
    assert (library.sync().removed, stored()) == ([str(note)], [])


def test_a_partly_scanned_pdf_goes_in_with_a_warning(library, vault, profile):
    assert library.add(str(vault.write("lease.pdf", pdf("Cover.", None, None)))).passages_added == 1
    assert "no text on 2 of its 3 pages" in profile.context.warnings[0].say("en")


def test_a_file_that_can_no_longer_be_read_keeps_its_passages(library, vault, stored):
    path = vault.write("bank.pdf", pdf("Statement."))
    library.add(str(vault))
    before = stored()
    vault.write("bank.pdf", pdf("Statement.", password="key"))
    for _ in range(2):
        outcome = library.sync()
        assert (causes(outcome), outcome.kept, stored()) == ({"bank.pdf": "encrypted"}, {str(path)}, before)


@pytest.mark.parametrize(("module", "call", "name"), [(Path, "read_bytes", "a.md"), (os, "scandir", "sub")])
def test_losing_permission_keeps_the_passages(library, vault, stored, monkeypatch, module, call, name):
    vault.write("sub/a.md", "One.")
    library.add(str(vault))
    vault.write("sub/a.md", "Two, too.")
    allowed = getattr(module, call)

    def refusing(path):  # File modes would not stop root.
        if Path(path).name == name:
            raise PermissionError(13, "Permission denied")
        return allowed(path)

    with monkeypatch.context() as patch:
        patch.setattr(module, call, refusing)
        assert (causes(library.sync()), stored()[0].text) == ({name: "unreadable"}, "a\nOne.")
    assert (causes(library.sync()), stored()[0].text) == ({}, "a\nTwo, too.")


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and links")
def test_hidden_files_links_pipes_and_large_files_are_not_read(library, vault, stored, tmp_path):
    for name in ("a.md", ".obsidian/b.md", ".c.md", "~$d.docx", "node_modules/e.md", "../outside/f.md"):
        vault.write(name, "Text.")
    for name, target in {
        "loop": ".",
        "out": "../outside",
        "out.md": "../outside/f.md",
        "in.md": "a.md",
    }.items():
        (vault.path / name).symlink_to(target)
    os.mkfifo(vault.path / "pipe.md")
    os.truncate(vault.write("huge.txt", ""), 6_000_000)
    outcome = library.add(str(vault))
    assert causes(outcome) == {"out": "link", "out.md": "link", "pipe.md": "special", "huge.txt": "too_large"}
    assert [memory.text for memory in stored()] == ["a\nText."]


def test_the_data_folder_is_never_read(library, home, stored):
    (home / "config.toml").write_text("city = 'Leeds'")
    (home / "stray.md").write_text("Text.")
    assert (causes(library.add(str(home.parent))), stored()) == ({}, [])
    for path in (home, home / "config.toml", home / "profiles" / "default"):
        with pytest.raises(InputError, match="own data"):
            library.add(str(path))


def test_overlapping_sources_share_passages_until_the_last_is_removed(library, vault, stored):
    note = vault.write("trips/Kyoto.md", NOTE)
    hidden = vault.write(".private/a.md", "Text.")
    vault.write("b.md", "Text.")
    for path in (note, vault, hidden.parent, note.parent, f"{vault}/trips/../"):
        library.add(str(path))
    assert (library.sync().unchanged, len(stored())) == (3, 5)
    assert [library.remove(str(path)).passages for path in (hidden.parent, note, vault, note.parent)] == [
        1,
        0,
        1,
        3,
    ]
    assert (stored(), library.holdings()) == ([], [])


def test_a_folder_is_not_confused_with_one_whose_name_starts_alike(library, vault, stored):
    vault.write("work/a.md", "One.")
    vault.write("work-old/a.md", "Two.")
    library.add(f"{vault}/work-old")
    library.add(f"{vault}/work")
    shutil.rmtree(vault.path / "work")
    library.remove(f"{vault}/work")
    assert [memory.text for memory in stored()] == ["a\nTwo."]


def test_an_interrupted_add_keeps_whole_files_and_sync_finishes_it(
    library, vault, profile, stored, monkeypatch
):
    for name in "abc":
        vault.write(f"{name}/Kyoto.md", NOTE)
    insert = profile.store.insert

    def interrupted(memory, change):
        if len(stored()) == 4:
            raise KeyboardInterrupt
        return insert(memory, change)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(profile.store, "insert", interrupted)
        library.add(str(vault))
    assert len(stored()) == 3
    assert (len(library.sync().added), len(stored())) == (2, 9)


def test_a_settled_file_is_not_opened_again(library, vault, monkeypatch):
    touch(vault.write("a.md", "Text."), "2025-06-01T12:00:00+08:00")
    touch(vault.write("b.pdf", b"Broken."), "2025-06-01T12:00:00+08:00")
    library.add(str(vault))
    monkeypatch.delattr(sync, "_load")
    outcome = library.sync()
    assert (outcome.unchanged, causes(outcome)) == (1, {"b.pdf": "broken"})


def test_one_source_can_be_synced_alone(library, vault, stored):
    for name in ("home", "work"):
        library.add(str(vault.write(f"{name}/plan.md", "Old.").parent))
        vault.write(f"{name}/plan.md", f"New at {name}.")
    assert library.sync(only=str(vault.path / "gone")).updated == []
    assert library.sync(only=str(vault.path / "work")).updated == [str(vault.path / "work/plan.md")]
    assert [passage.text.splitlines()[1] for passage in stored()] == ["Old.", "New at work."]
