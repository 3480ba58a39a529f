"""Downloads a small BERT model once and converts it for CTranslate2, which needs no torch."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from assistant.catalogue import Phrase
from assistant.config import cache_folder
from assistant.errors import UnavailableError
from assistant.files import flush_to_disk
from assistant.reporting import Reporter
from assistant.text import shortened

HUB_SECONDS = 8
_WEIGHTS = "model.safetensors"
HEAD = "head.npz"
"""The last two layers of a model that classifies, which CTranslate2's encoder leaves out."""


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    tokenizer_file: str
    weight_bytes: int

    @property
    def folder(self) -> Path:
        return cache_folder() / "models" / f"{self.repository.split('/')[1]}-{self.revision[:8]}"


def prepared(checkpoint: Checkpoint, reporter: Reporter, local_copy: Path | None = None) -> Path:
    """The folder of the converted model. Once it exists, the hub is never asked again."""
    folder = checkpoint.folder
    if folder.is_dir():
        return folder
    downloads, part = folder.with_name(f"{folder.name}.download"), folder.with_name(f"{folder.name}.part")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name(f"{folder.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            reporter.inform(Phrase("index.waiting_for_download"))
            lock.acquire(timeout=1800)
        try:
            if not folder.is_dir():
                source = local_copy or _download(checkpoint, downloads, reporter)
                shutil.rmtree(part, ignore_errors=True)
                part.mkdir()
                _convert(source, part)
                shutil.copyfile(source / checkpoint.tokenizer_file, part / checkpoint.tokenizer_file)
                for path in part.iterdir():
                    flush_to_disk(path)
                part.rename(folder)
                shutil.rmtree(downloads, ignore_errors=True)
        finally:
            lock.release()
    except Exception as error:  # The hub client, httpx and safetensors each have errors of their own.
        key = "index.bad_local_model" if local_copy else "index.no_download"
        raise UnavailableError(key, folder=local_copy, cause=shortened(str(error), 100)) from error
    return folder


def _download(checkpoint: Checkpoint, target: Path, reporter: Reporter) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # One short try first, because the download itself retries an unreachable hub for minutes.
    address = hf_hub_url(checkpoint.repository, "config.json", revision=checkpoint.revision)
    get_hf_file_metadata(address, timeout=HUB_SECONDS)
    label = Phrase("index.downloading", megabytes=checkpoint.weight_bytes // 10**6)
    with reporter.progress(label, checkpoint.weight_bytes) as advance:
        for name in ("config.json", checkpoint.tokenizer_file, _WEIGHTS):
            hf_hub_download(
                checkpoint.repository,
                name,
                revision=checkpoint.revision,
                local_dir=target,
                tqdm_class=_bar_that_calls(advance if name == _WEIGHTS else lambda amount: None),
            )
    return target


def _bar_that_calls(advance: Callable[[int], None]) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: object, initial: int = 0, **options: object) -> None:
            super().__init__(disable=True)
            advance(initial)

        def update(self, amount: int = 1) -> None:
            advance(amount)

    return Bar


def _convert(source: Path, target: Path) -> None:
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors import safe_open

    config = json.loads((source / "config.json").read_text("utf-8"))

    def opened() -> Any:
        """Pages of a mapped file count as memory until it is closed, so each read opens it anew."""
        return safe_open(source / _WEIGHTS, "numpy")

    names = {name.removeprefix("bert."): name for name in opened().keys()}  # noqa: SIM118

    def tensor(name: str, rows: slice = slice(None)) -> Any:
        return opened().get_slice(names[name])[rows]

    def linear(spec: Any, *parts: str) -> None:
        spec.weight = np.concatenate([tensor(f"{part}.weight") for part in parts])
        spec.bias = np.concatenate([tensor(f"{part}.bias") for part in parts])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    words, token_types = encoder.embeddings
    words.weight, words.weight_scale = _int8(
        partial(tensor, "embeddings.word_embeddings.weight"), config["vocab_size"]
    )
    token_types.weight = tensor("embeddings.token_type_embeddings.weight")
    encoder.position_encodings.encodings = tensor("embeddings.position_embeddings.weight")
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        linear(
            layer.self_attention.linear[0], *(f"{at}.attention.self.{p}" for p in ("query", "key", "value"))
        )
        linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")

    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.register_vocabulary([str(token) for token in range(config["vocab_size"])])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    # The encoder is given ids, and reading their names would double its time to load.
    (target / "vocabulary.json").write_text("[]", "utf-8")
    if "classifier.weight" in names:
        head = [name for name in names if name.startswith(("pooler.", "classifier."))]
        np.savez(target / HEAD, **{name: tensor(name) for name in head})


def _int8(read: Callable[[slice], Any], count: int) -> tuple[Any, Any]:
    """Quantises a block at a time: the word table in one piece would need over a gigabyte."""
    rows, scales = [], []
    for start in range(0, count, 8192):
        block = read(slice(start, min(start + 8192, count)))
        scale = 127 / np.maximum(np.abs(block).max(axis=1), 1e-12)
        rows.append(np.rint(block * scale[:, None]).astype(np.int8))
        scales.append(scale.astype(np.float32))
    return np.concatenate(rows), np.concatenate(scales)
