import pytest

DAL = "| Thing | Amount |\n|---|---|\n| Lentils | 200 g |\n\n## Method\n\n" + "\n".join(
    f"{step}. Stir the pot slowly for another minute or so." for step in range(1, 31)
)
TUNNEL = "用 frp 做。\n\n1. 装服务端\n2. 开 7000 端口"


@pytest.fixture(autouse=True)
def notes(library, vault):
    vault.write("Recipes/Dal.md", "---\naliases: [Lentil soup]\n---\n" + DAL)
    vault.write("Templates/Dal recipe.md", "{{title}}")
    vault.write("Dal Recipe Template.md", "Ingredients go here.")
    vault.write("内网穿透方案.md", TUNNEL)
    vault.write("Work/Plan.md", "Ship it.")
    vault.write("Home/Plan.md", "Paint it.")
    assert [error.cause for error in library.add(str(vault)).skipped.values()] == ["templates"]


@pytest.mark.parametrize("name", ["dal", "Dal.md", "Recipes/Dal.md", "lentil soup", "dal recipe"])
def test_a_note_is_shown_whole(cli, name):
    assert cli("notes", "show", name).out.endswith(DAL.replace("|---|---|\n", "").split("|\n\n")[1] + "\n")
    assert "Thing | Amount\nLentils | 200 g" in cli("notes", "show", name, "--json").json["text"]


def test_a_name_that_fits_two_notes_or_none_is_not_guessed(cli, vault):
    two, none = cli("notes", "show", "plan"), cli("notes", "show", "curry")
    assert (two.code, none.code) == (1, 1)
    assert "No note is called 'curry'" in none.err
    number = next(line.split()[0] for line in two.err.splitlines() if "Work" in line)
    assert (
        cli("notes", "show", number).out
        == cli("notes", "show", vault.path / "Work/Plan.md").out
        == "Ship it.\n"
    )


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("show me my dal recipe", "Lentils | 200 g\n\n## Method\n\n1. Stir"),
        ("open my dal note", "30. Stir"),
        ("我笔记里关于内网穿透写了啥", TUNNEL),
    ],
)
def test_a_note_asked_for_by_name_is_the_answer(say, message, expected):
    turn = say(message)
    assert expected in turn.answer
    assert turn.cited
    assert not turn.saved


def test_an_encoding_is_named_and_can_be_overruled(cli, library, vault):
    path = vault.write("memo.txt", "護照放在書房的抽屜裡".encode("big5"))
    assert library.add(str(path)).encodings == {str(path): "big5"}
    assert cli("notes", "show", "memo").out == "護照放在書房的抽屜裡\n"
    path.write_bytes("Паспорт в столе".encode("cp1251"))
    library.add(str(path), "cp1251")
    path.write_bytes("Паспорт в сейфе".encode("cp1251"))
    library.sync()
    assert cli("notes", "show", "memo").out == "Паспорт в сейфе\n"
    assert "not a text encoding" in cli("notes", "add", path, "--encoding", "rot13").err
