"""Tunes a converted model with a low-rank adapter. It starts from the int8 weights that users run."""

import os
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from assistant.understand.adapter import MODEL, variables

LAYERS, HEADS, WIDTH = 12, 12, 384
PADDING = 1
WORDS = "encoder/embeddings_0/weight"
WORK = Path(__file__).parent.parent / "build" / "training"
Item = TypeVar("Item")

# Threads that wait for each other lose most of their speed when anything else is running.
torch.set_num_threads(int(os.environ.get("THREADS", "2")))
FAST = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
"""The type of the large products. Where the processor has bfloat16, it is four times as fast."""


class TunedEncoder(nn.Module):
    """`heads` are trained with it, and saved in the adapter under their names."""

    def __init__(
        self, folder: Path, heads: dict[str, nn.Module], layers: int, rank: int, depth: int = LAYERS
    ) -> None:
        """It keeps the first `depth` of the model's layers, and tunes the top `layers` of those.

        If that is all of them, it tunes the words' vectors too.
        """
        super().__init__()
        self.depth = depth
        stored = variables(folder / MODEL)
        self._words = (stored.pop(WORDS), stored.pop(f"{WORDS}_scale"))
        self.words = nn.Embedding(len(self._words[0]), rank, sparse=True) if layers == depth else None
        self.fixed: dict[str, Tensor] = {}
        self.tuned, self.heads = nn.ParameterDict(), nn.ModuleList(heads.values())
        self.head = heads
        if self.words:
            nn.init.zeros_(self.words.weight)
            spread = np.std(self._words[0][:5000] / self._words[1][:5000, None])
            self.tuned[f"{WORDS}:down"] = torch.randn(rank, WIDTH) * spread / rank**0.5
        top = tuple(f"encoder/layer_{number}/" for number in range(depth - layers, depth))
        for name, values in stored.items():
            if name.endswith("_scale") or not values.ndim:
                continue
            scale = stored.get(f"{name}_scale")
            weight = torch.tensor(np.array(values if scale is None else values / scale[:, None]))
            self.fixed[name] = weight.to(FAST) if "/linear_" in name and weight.ndim == 2 else weight
            if name.startswith(top) and weight.ndim == 1:
                self.fixed[name] = self.tuned[name] = nn.Parameter(weight)
            elif name.startswith(top):
                self.tuned[f"{name}:down"] = torch.randn(rank, weight.shape[1]) / weight.shape[1] ** 0.5
                self.tuned[f"{name}:up"] = torch.zeros(weight.shape[0], rank)

    def forward(self, batch: Sequence[Sequence[int]]) -> Tensor:
        """Each token's last state."""
        longest = max(map(len, batch))
        ids = np.array([[*row, *[PADDING] * (longest - len(row))] for row in batch])
        real = torch.arange(longest) < torch.tensor([len(row) for row in batch])[:, None]
        table, scales = self._words
        states = torch.tensor(table[ids] / scales[ids][..., None]) + self._token_type()
        if self.words:
            states = states + self.words(torch.tensor(ids)) @ self.tuned[f"{WORDS}:down"]
        states = states + self.fixed["encoder/position_encodings/encodings"][:longest]
        states = functional.dropout(self._norm("encoder/layernorm_embedding", states), 0.1 * bool(self.words))
        for number in range(self.depth):
            attention, ffn = (f"encoder/layer_{number}/{part}" for part in ("self_attention", "ffn"))
            parts = self._linear(f"{attention}/linear_0", states).view(len(batch), longest, 3, HEADS, -1)
            mixed = functional.scaled_dot_product_attention(
                *parts.float().permute(2, 0, 3, 1, 4), real[:, None, None]
            )
            mixed = self._linear(f"{attention}/linear_1", mixed.transpose(1, 2).flatten(2))
            states = self._norm(f"{attention}/layer_norm", states + mixed)
            inner = functional.gelu(self._linear(f"{ffn}/linear_0", states))
            states = self._norm(f"{ffn}/layer_norm", states + self._linear(f"{ffn}/linear_1", inner))
        return states

    def save(self, path: Path) -> None:
        arrays = {name.replace(":", "."): value for name, value in self.tuned.items()}
        for name, head in self.head.items():
            arrays |= {f"head.{name}.{part}": value for part, value in head.state_dict().items()}
        halved = {name: value.detach().numpy().astype(np.float16) for name, value in arrays.items()}
        if self.words:
            changes = self.words.weight.detach().numpy()
            rows = np.flatnonzero(changes.any(axis=1)).astype(np.int32)
            halved |= {f"{WORDS}.rows": rows, f"{WORDS}.up": changes[rows].astype(np.float16)}
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, depth=self.depth, **halved)

    @torch.no_grad()
    def load(self, path: Path, share: float = 1) -> None:
        """Takes up what `save` wrote, or goes that share of the way to it."""
        with np.load(path) as file:
            saved = {name: torch.tensor(values) for name, values in file.items()}
        for name, value in self.tuned.items():
            value.lerp_(saved[name.replace(":", ".")].float(), share)
        for name, head in self.head.items():
            for part, value in head.state_dict().items():
                value.lerp_(saved[f"head.{name}.{part}"].float(), share)
        if self.words:
            self.words.weight.mul_(1 - share)
            self.words.weight[saved[f"{WORDS}.rows"].long()] += share * saved[f"{WORDS}.up"].float()

    def _token_type(self) -> Tensor:
        return self.fixed["encoder/embeddings_1/weight"][0]

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, 1).to(FAST)
        outputs = functional.linear(rows, self.fixed[f"{name}/weight"], self.fixed[f"{name}/bias"].to(FAST))
        if f"{name}/weight:up" in self.tuned:
            down, up = (self.tuned[f"{name}/weight:{part}"].to(FAST) for part in ("down", "up"))
            outputs = outputs.addmm_(rows @ down.T, up.T)
        return outputs.unflatten(0, inputs.shape[:2])

    def _norm(self, name: str, inputs: Tensor) -> Tensor:
        return functional.layer_norm(
            inputs, [WIDTH], self.fixed[f"{name}/gamma"], self.fixed[f"{name}/beta"], 1e-7
        )


def batches_of(items: list[Item], length: Callable[[Item], int], tokens: int, seed: int) -> list[list[Item]]:
    """Shuffled batches of about so many tokens. Items of like length share one, to spare padding."""
    chance = random.Random(seed)
    batches: list[list[Item]] = [[]]
    for item in sorted(items, key=lambda item: length(item) + chance.random() * 2):
        if batches[-1] and (len(batches[-1]) + 1) * length(item) > tokens:
            batches.append([])
        batches[-1].append(item)
    chance.shuffle(batches)
    return batches


def fit(
    model: nn.Module, batches: Sequence[Item], loss: Callable[[Item], Tensor], rate: float, run: str
) -> None:
    """One pass, at a rate that warms up and then falls. A stopped run goes on from its saved state."""
    # The heads start from nothing, and each word is seldom seen, so both learn faster.
    rest, heads, words = (
        [value for name, value in model.named_parameters() if name.startswith(part) and value.requires_grad]
        for part in ("tuned.", "heads.", "words.")
    )
    optimisers = [
        torch.optim.Adam([{"params": rest, "haste": 1}, {"params": heads, "haste": 3}], betas=(0.9, 0.98)),
        *(
            torch.optim.SparseAdam([{"params": each, "haste": 6}], betas=(0.9, 0.98), eps=1e-5)
            for each in words
        ),
    ]
    state, start = WORK / f"{run}.pt", 0
    if state.exists():
        saved = torch.load(state)
        model.load_state_dict(saved["model"])
        for optimiser, its_state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(its_state)
        start = saved["step"]
    WORK.mkdir(parents=True, exist_ok=True)
    began, losses = time.process_time(), []
    for step in range(start, len(batches)):
        value = loss(batches[step])
        value.backward()
        nn.utils.clip_grad_norm_([*rest, *heads], 1.0)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate * group["haste"] * min((step + 1) / 60, 1 - step / len(batches))
            optimiser.step()
            optimiser.zero_grad()
        losses.append(value.item())
        if (step + 1) % 200 == 0 or step + 1 == len(batches):
            states = [optimiser.state_dict() for optimiser in optimisers]
            torch.save(
                {"model": model.state_dict(), "optimisers": states, "step": step + 1},
                state.with_suffix(".part"),
            )
            state.with_suffix(".part").replace(state)
            minutes = (time.process_time() - began) / 60
            print(
                f"{run}: {step + 1}/{len(batches)}, loss {np.mean(losses):.3f}, {minutes:.1f} min", flush=True
            )
            losses.clear()
