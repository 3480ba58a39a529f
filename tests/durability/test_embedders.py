import json
import math
import shutil
import signal
import threading
import time
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler

import numpy as np
import pytest
from safetensors.numpy import save_file

from assistant.core.errors import UnavailableError
from assistant.core.memory import Filters
from assistant.core.reporting import Reporter
from assistant.index import embedder, vectors
from assistant.search.ranking import search
from assistant.search.worker import embedding_behind
from assistant.store import locks
from assistant.understand.bert import TOKENIZER, prepared
from tests.durability.support import (
    PATIENCE,
    add,
    by_vector,
    exit_code,
    free_port,
    opened,
    signalled_command,
    warnings_of,
)
from tests.servers.loopback import LoopbackServer
from tests.servers.openai_compatible import fails, hangs, vector_of

FACTS = ["green tea", "black coffee", "red wine"]


def are_all_from(profile, model, dimensions=384):
    rows = profile.database.rows("SELECT text, vector FROM vectors JOIN memories ON memories.id = memory_id")
    assert rows
    return all(
        np.allclose(np.frombuffer(vector, np.float32), vector_of(text, model, dimensions), atol=1e-6)
        for text, vector in rows
    )


def test_a_server_that_takes_only_ten_strings_embeds_25(cli, embeddings, profile):
    embeddings.strict_embeddings = True
    add(profile, *(f"fact number{number}" for number in range(25)))
    assert cli("memory", "search", "number17", "--json").json[0]["text"] == "fact number17"
    assert profile.database.value("SELECT count(*) FROM vectors") == 25


def test_one_text_of_three_that_fails_is_embedded_later(embeddings):
    embeddings.fail_on = "coffee"
    with opened() as profile:
        add(profile, *FACTS)
        assert by_vector(profile, "wine") == "red wine"
        assert "refused 1 memory" in warnings_of(profile)
        assert "black coffee" in [hit.memory.text for hit in search(profile, "black")]
        embeddings.fail_on = None
        assert by_vector(profile, "coffee") == "black coffee"


@pytest.mark.parametrize(("model", "dimensions"), [("two", 384), ("two", 64), ("one", 64)])
def test_another_embedder_is_noticed_and_reindexed(embeddings, folder, model, dimensions):
    with opened() as profile:
        add(profile, *FACTS)
        profile.catch_up()
    embeddings.dimensions = dimensions
    with opened(embeddings=f"compatible:{model}") as profile:
        assert [by_vector(profile, fact) for fact in FACTS] == FACTS
        assert "index.embedder_changed" in profile.context.audience.notices
        assert are_all_from(profile, model, dimensions)
        assert profile.index.is_sound()
    assert len(list(folder.glob("index/*/header.bin"))) == 1


def test_a_reindex_that_was_killed_resumes(embeddings, monkeypatch):
    # Vectors that are all exactly equally far apart leave parts of an HNSW graph unreachable.
    facts = [f"fact group{number // 8} number{number}" for number in range(vectors.BATCH + 20)]
    with opened() as profile:
        add(profile, *facts)
        profile.catch_up()
    monkeypatch.setenv("ASSISTANT_EMBEDDINGS", "compatible:two")
    assert exit_code(kill_after_one_batch) == -signal.SIGKILL
    embeddings.embedded.clear()
    with opened() as profile:
        assert are_all_from(profile, "two")
        assert by_vector(profile, "number3") == facts[3]
    assert len(set(embeddings.embedded) & set(facts)) == 20


def kill_after_one_batch():
    return signalled_command(signal.SIGKILL, vectors, "_embed", "memory", "search", "fact")


def test_two_processes_with_different_embedders_never_mix(embeddings, monkeypatch):
    with opened() as first, opened(embeddings="compatible:two") as second:
        add(first, *FACTS)
        query = first.embedder.embed(["tea"])[0][0]
        embed = first.embedder.embed

        def embed_while_the_other_takes_over(texts):
            second.catch_up()
            return embed(texts)

        with monkeypatch.context() as patch:
            patch.setattr(first.embedder, "embed", embed_while_the_other_takes_over)
            first.catch_up()
        assert "different embedder" in warnings_of(first)
        assert are_all_from(first, "two")
        with pytest.raises(UnavailableError, match="different embedder"):
            first.index.nearest(query, Filters(), 5)
        assert [by_vector(profile, "tea") for profile in (first, second)] == ["green tea"] * 2


@pytest.mark.parametrize("status", [401, 404])
def test_an_embedder_that_does_not_work_costs_no_vectors(cli, embeddings, profile, monkeypatch, status):
    add(profile, *FACTS)
    cli("memory", "search", "tea")
    monkeypatch.setenv("ASSISTANT_EMBEDDINGS", "compatible:mistyped")
    embeddings.embedding_failure = fails(status)
    result = cli("memory", "search", "tea", "--json")
    assert (result.json[0]["text"], "keyword only" in result.err) == ("green tea", True)
    assert cli("doctor", "--fix").code == 1
    assert are_all_from(profile, "one")


def test_a_provider_that_hangs_is_waited_for_once(embeddings, monkeypatch):
    monkeypatch.setattr(locks, "QUIET_SECONDS", 0.2)
    embeddings.embedding_failure = hangs()
    with opened(timeout=0.3, retries=0) as chat:
        add(chat, *FACTS)
        assert [search(chat, word)[0].memory.text for word in ("tea", "coffee", "wine")] == FACTS
    assert len(embeddings.headers) == 1


def test_without_the_download_a_chat_saves_and_finds_by_keyword(command, tmp_path):
    closed = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    result = command("chat", "--json", stdin="My locker code is 4821\nWhat is my locker code?\n", **closed)
    saved, asked = map(json.loads, result.out.splitlines())
    assert (saved["saved"], asked["cited"]) == ([1], [1])
    assert all("could not be downloaded" in line for line in result.err.splitlines())
    assert "keyword only" in result.err and "HF_ENDPOINT" in result.err


def test_a_failed_download_is_not_tried_at_each_search(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with Hub(tmp_path) as hub, opened() as chat:
        use_hub(monkeypatch, hub)
        add(chat, *FACTS)
        assert [search(chat, word)[0].memory.text for word in ("tea", "coffee", "wine")] == FACTS
    assert len(hub.requests) == 2  # Once for the parser, and once for the embedder.


class Hub(LoopbackServer):
    """Serves a folder as a model hub serves a repository."""

    def __init__(self, folder):
        super().__init__(_HubHandler)
        self.folder, self.requests = folder, []
        self.allowance, self.sent, self.has_ranges = math.inf, 0, True
        self.is_up = threading.Event()
        self.is_up.set()


class _HubHandler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        """After `allowance` bytes in all, every reply breaks off."""
        hub, name = self.server.owner, self.path.split("/")[-1]
        hub.requests.append(name)
        hub.is_up.wait(60)
        whole = (hub.folder / name).read_bytes()
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) * hub.has_ranges
        self.send_response(416 if start >= len(whole) else 206 if hub.has_ranges else 200)
        self.send_header("Content-Length", len(whole) - start)
        self.end_headers()
        data = whole[start : min(len(whole), start + hub.allowance - hub.sent)]
        hub.sent += len(data)
        self.wfile.write(data)


def use_hub(monkeypatch, hub):
    """The hub client reads the environment once, as it is imported."""
    template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.url)
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def small_model(tmp_path, monkeypatch):
    """The built-in model's files with small random weights, and a cache that is empty."""
    folder, name, width, words = tmp_path / "model", TOKENIZER, 16, 250_037
    folder.mkdir()
    shutil.copy(prepared(embedder.MINILM, Reporter()) / name, folder)
    tables = {"word": words, "token_type": 2, "position": 512}
    shapes = {f"embeddings.{table}_embeddings.weight": (rows, width) for table, rows in tables.items()}
    layer = "encoder.layer.0"
    for part in ("self.query", "self.key", "self.value", "output.dense"):
        shapes[f"{layer}.attention.{part}.weight"] = (width, width)
    shapes |= {f"{layer}.{part}.dense.weight": (width, width) for part in ("intermediate", "output")}
    for part in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes[f"{part}.LayerNorm.weight"] = (width,)
    shapes |= {key.replace("weight", "bias"): (width,) for key in shapes}
    random = np.random.default_rng(1)
    save_file(
        {key: random.standard_normal(s, np.float32) for key, s in shapes.items()},
        folder / "model.safetensors",
    )
    config = {"num_hidden_layers": 1, "num_attention_heads": 2, "layer_norm_eps": 1e-12, "vocab_size": words}
    (folder / "config.json").write_text(json.dumps(config))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder


def test_a_download_reports_its_progress_and_prints_nothing(small_model, monkeypatch, capfd):
    amounts, reporter = [], Reporter()
    reporter.progress = lambda label, total: nullcontext(amounts.append)
    with Hub(small_model) as hub:
        use_hub(monkeypatch, hub)
        prepared(embedder.MINILM, reporter)
    assert sum(amounts) == (small_model / "model.safetensors").stat().st_size
    assert len([amount for amount in amounts if amount]) > 1
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("has_ranges", [True, False])
def test_an_interrupted_download_goes_on_where_it_stopped(small_model, monkeypatch, has_ranges):
    size = sum(path.stat().st_size for path in small_model.iterdir())
    with Hub(small_model) as hub:
        use_hub(monkeypatch, hub)
        hub.allowance, hub.has_ranges = size // 2, has_ranges
        with pytest.raises(UnavailableError):
            prepared(embedder.MINILM, Reporter())
        hub.allowance = math.inf
        assert (prepared(embedder.MINILM, Reporter()) / "model.bin").exists()
    assert hub.sent == size + (0 if has_ranges else size // 2)


def test_behind_a_server_the_first_search_goes_by_keyword_and_the_model_follows(small_model, monkeypatch):
    with Hub(small_model) as hub, opened(rerank=False) as profile, embedding_behind(profile):
        use_hub(monkeypatch, hub)
        hub.is_up.clear()
        add(profile, *FACTS)
        [hit] = search(profile, "wine")
        assert (hit.memory.text, hit.similarity) == ("red wine", None)
        assert "downloaded in the background" in warnings_of(profile)
        hub.is_up.set()
        deadline = time.monotonic() + PATIENCE
        while search(profile, "wine")[0].similarity is None:
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_a_local_copy_takes_the_place_of_the_download(small_model, tmp_path, monkeypatch):
    with Hub(small_model) as hub:
        use_hub(monkeypatch, hub)
        with opened(embedder_folder=tmp_path) as profile:
            profile.catch_up()
            assert "does not hold the embedder" in warnings_of(profile)
        with opened(embedder_folder=small_model) as profile:
            add(profile, *FACTS)
            assert by_vector(profile, "red wine") == "red wine"
    assert hub.requests == []


def test_a_damaged_model_leaves_keyword_search(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    embedder.MINILM.folder.mkdir(parents=True)
    cli("memory", "add", "green tea")
    result = cli("memory", "search", "tea", "--json")
    assert (len(result.json), f"delete {embedder.MINILM.folder}" in result.err) == (1, True)
