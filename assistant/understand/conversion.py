"""Converts a small BERT model for CTranslate2, which needs no torch."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS = "model.safetensors"
HEAD = "head.npz"
"""The last two layers of a model that classifies, which CTranslate2's encoder leaves out."""


def convert(source: Path, target: Path) -> None:
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors import safe_open

    config = json.loads((source / "config.json").read_text("utf-8"))

    first_position = 2 if config.get("model_type") == "xlm-roberta" else 0  # It counts from its padding id.

    def opened() -> Any:
        """Pages of a mapped file count as memory until it is closed, so each read opens it anew."""
        return safe_open(source / WEIGHTS, "numpy")

    names = {name.removeprefix("bert.").removeprefix("roberta."): name for name in opened().keys()}  # noqa: SIM118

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
    encoder.position_encodings.encodings = tensor("embeddings.position_embeddings.weight")[first_position:]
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
    if head := [name for name in names if name.startswith("classifier.")]:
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
