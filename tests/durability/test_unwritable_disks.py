"""A full or read-only disk is just when someone wants their data out."""

import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from assistant.cli.main import run
from tests.compatibility.releases import unpack_store
from tests.durability.support import SAVING, exit_code, signalled_command, texts

IN_A_NAMESPACE = ["unshare", "--mount", "--map-root-user"]
STATES = ("closed", "killed", "first format")
DISKS = ("full", "read-only")


def call(*arguments):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with redirect_stdout(out), redirect_stderr(err):
        code = run([str(argument) for argument in arguments])
    return code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()


def read_everything(elsewhere):
    for arguments in (
        ["memory", "list"],
        ["memory", "search", "护照"],
        ["ask", "我的护照放在哪里？"],
        ["memory", "export"],
    ):
        code, out, err = call(*arguments)
        assert (code, "书房抽屉" in out, "cannot be written" in err or "无法写入" in err) == (
            0,
            True,
            True,
        ), err
    assert "Dentist" in call("agenda", "--days", 60)[1]
    code, out, err = call("memory", "add", "I like rain")
    assert (code, out, "was not saved" in err) == (1, "", True), err
    if elsewhere:
        assert call("backup", elsewhere / "copy.db")[0] == 0
        assert call("memory", "export", "-o", elsewhere / "all.jsonl")[0] == 0
        assert call("backup", "--restore", elsewhere / "copy.db")[0] == 1


def contents(home):
    return {path.name: path.read_bytes() for path in home.rglob("memory.db*") if "-shm" not in path.name}


def on_small_disks(root):
    """Runs in a mount namespace of its own, so that its disks vanish with it."""
    for state in STATES:
        for disk in DISKS:
            home, elsewhere = root / "disks" / state / disk, root / "copies" / state / disk
            home.mkdir(parents=True)
            elsewhere.mkdir(parents=True)
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", home], check=True)
            shutil.copytree(root / state, home, dirs_exist_ok=True)
            if disk == "full":
                with pytest.raises(OSError, match="No space"):
                    (home / "filler").write_bytes(bytes(4_000_000))
            else:
                subprocess.run(["mount", "-o", "remount,ro,bind", home], check=True)
            os.environ["ASSISTANT_HOME"] = str(home)
            before = contents(home)
            read_everything(elsewhere)
            assert {name: data for name, data in contents(home).items() if data} == before, (state, disk)


def fill(cli):
    cli("memory", "add", "Dentist on 16 April at 3pm")
    cli("memory", "add", "我的护照放在书房抽屉里")


def test_everything_can_be_read_and_taken_elsewhere(cli, embeddings, tmp_path, monkeypatch):
    probe = [*IN_A_NAMESPACE, "mount", "-t", "tmpfs", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("This system lets no user mount a small disk.")
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "closed"))
    fill(cli)
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "killed"))
    cli("memory", "add", "Dentist on 16 April at 3pm")
    exit_code(signalled_command, signal.SIGKILL, SAVING, "add", "memory", "add", "我的护照放在书房抽屉里")
    next((tmp_path / "killed").rglob("*-shm")).unlink()
    unpack_store(1, tmp_path / "first format")

    child = [*IN_A_NAMESPACE, sys.executable, "-m", __name__, tmp_path]
    ended = subprocess.run(child, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert ended.returncode == 0, ended.stderr
    copies = sorted(tmp_path.glob("copies/*/*/copy.db"))
    assert len(copies) == len(STATES) * len(DISKS)
    for copy in copies:
        monkeypatch.setenv("ASSISTANT_HOME", str(copy.with_name("home")))
        assert cli("backup", "--restore", copy).code == 0
        exported = {json.loads(line)["text"] for line in copy.with_name("all.jsonl").read_text().splitlines()}
        assert "我的护照放在书房抽屉里" in exported & set(texts(cli))


def with_no_room_in_any_file():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    read_everything(None)


def test_everything_can_be_read_under_a_quota(cli, embeddings):
    fill(cli)
    assert exit_code(with_no_room_in_any_file) == 0
    assert cli("memory", "add", "I like rain").code == 0


if __name__ == "__main__":
    on_small_disks(Path(sys.argv[1]))
