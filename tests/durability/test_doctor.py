import json

import pytest

from tests.durability.support import add, opened
from tests.servers.openai_compatible import KEY, fails, says


def faults(cli, *options):
    result = cli("doctor", "--json", *options)
    report = json.loads(result.out)
    assert result.code == (0 if report["ok"] else 1)
    return {check["part"]: check["detail"] for check in report["checks"] if not check["ok"]}


@pytest.mark.parametrize(("lang", "says_so"), [("en", "ok "), ("zh", "正常")])
def test_a_sound_profile_passes(cli, embeddings, monkeypatch, lang, says_so):
    monkeypatch.setenv("ASSISTANT_LANG", lang)
    assert faults(cli) == {}
    cli("memory", "add", "green tea")
    result = cli("doctor")
    assert result.code == 0
    lines = result.out.splitlines()
    assert len(lines) >= 10 and all(line.startswith(says_so) for line in lines)


def test_doctor_downloads_nothing_unasked(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert "not here yet" in cli("doctor").out
    assert not (tmp_path / "cache").exists()


def test_fix_embeds_what_is_pending_and_names_what_is_refused(cli, embeddings, profile):
    add(profile, "green tea", "red wine")
    assert "embeds 2 memories" in cli("doctor").out
    embeddings.fail_on = "wine"
    assert list(faults(cli, "--fix")) == ["embedder"]
    embeddings.fail_on = None
    assert faults(cli, "--fix") == {}
    assert "It holds 2 vectors" in cli("doctor").out


@pytest.mark.parametrize("harm", ["DELETE FROM keywords", "DELETE FROM keywords_data WHERE id > 10"])
def test_fix_rebuilds_the_keyword_index(cli, embeddings, harm):
    with opened() as profile:
        add(profile, "green tea")
        profile.database.execute(harm)
    assert "--fix" in faults(cli)["keywords"]
    assert faults(cli, "--fix") == {}
    embeddings.embedding_failure = fails(401)
    assert len(cli("memory", "search", "tea", "--json").json) == 1


def test_fix_makes_files_private_and_a_missing_backup(cli, embeddings, folder):
    cli("memory", "add", "green tea")
    (folder / "memory.db").chmod(0o644)
    next(folder.glob("backups/*.db")).unlink()
    assert list(faults(cli)) == ["backups", "permissions"]
    assert faults(cli, "--fix") == faults(cli) == {}


def test_the_model_and_the_weather_are_checked_even_if_the_record_is_damaged(
    cli, folder, model_server, open_meteo
):
    folder.mkdir(parents=True)
    (folder / "memory.db").write_text("garbage " * 100)
    model_server.script(says("ready"), fails(401, message=f"Bad key {KEY}"), fails(400))
    assert list(faults(cli)) == ["record"]
    open_meteo.down = True
    found = faults(cli)
    assert "OPENAI_API_KEY" in found["model"] and KEY not in found["model"]
    assert "ASSISTANT_FORECAST_URL" in found["weather"]
    assert "assistant setup" in faults(cli)["model"]
