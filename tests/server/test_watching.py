"""Notes are read again as their files change."""


def test_changes_to_folders_and_single_files_are_seen(start, cli, tmp_path, eventually):
    folder, single = tmp_path / "vault", tmp_path / "single.md"
    folder.mkdir()
    (folder / "boiler.md").write_text("The boiler code is 1111.")
    single.write_text("The gate code is 2222.")
    cli("notes", "add", folder)
    (folder / "boiler.md").write_text("The boiler code is 3333.")
    api = start()

    def codes():
        return sorted(note["text"][-5:-1] for note in api.get("/v1/memories?kind=note").json())

    eventually(lambda: codes() == ["3333"])
    cli("notes", "add", single)
    (folder / "new").mkdir()
    (folder / "new" / "shed.md").write_text("The shed code is 4444.")
    (folder / "boiler.md").unlink()
    for code in ("5555", "6666"):
        (tmp_path / "saving").write_text(f"The gate code is {code}.")
        (tmp_path / "saving").replace(single)
        eventually(lambda code=code: codes() == ["4444", code])
    assert "4444" in api.get("/v1/search?q=garden+hut").json()[0]["text"]
