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
WORK = Path(__file__).parent.parent / "build" / "training"
Item = TypeVar("Item")

# Threads that wait for each other lose most of their speed when anything else is running.
torch.set_num_threads(int(os.environ.get("THREADS", "2")))


class TunedEncoder(nn.Module):
    """`heads` are trained with it, and saved in the adapter under their names."""

    def __init__(
        self, folder: Path, heads: dict[str, nn.Module], layers: int, rank: int, depth: int = LAYERS
    ) -> None:
        """It keeps the first `depth` of the model's layers, and tunes the top `layers` of those."""
        super().__init__()
        self.depth = depth
        stored = variables(folder / MODEL)
        self._words = (
            stored.pop("encoder/embeddings_0/weight"),
            stored.pop("encoder/embeddings_0/weight_scale"),
        )
        self.fixed: dict[str, Tensor] = {}
        self.tuned, self.heads = nn.ParameterDict(), nn.ModuleList(heads.values())
        self.head = heads
        top = tuple(f"encoder/layer_{number}/" for number in range(depth - layers, depth))
        for name, values in stored.items():
            if name.endswith("_scale") or not values.ndim:
                continue
            scale = stored.get(f"{name}_scale")
            weight = torch.tensor(np.array(values if scale is None else values / scale[:, None]))
            self.fixed[name] = weight
            if name.startswith(top) and weight.ndim == 1:
                self.fixed[name] = self.tuned[name] = nn.Parameter(weight)
            elif name.startswith(top):
                self.tuned[f"{name}:down"] = torch.randn(rank, weight.shape[1]) / weight.shape[1] ** 0.5
                self.tuned[f"{name}:up"] = torch.zeros(weight.shape[0], rank)

    def forward(self, batch: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Each token's last state, and which tokens are no padding."""
        longest = max(map(len, batch))
        ids = np.array([[*row, *[PADDING] * (longest - len(row))] for row in batch])
        real = torch.arange(longest) < torch.tensor([len(row) for row in batch])[:, None]
        table, scales = self._words
        states = torch.tensor(table[ids] / scales[ids][..., None]) + self._token_type()
        states = states + self.fixed["encoder/position_encodings/encodings"][:longest]
        states = self._norm("encoder/layernorm_embedding", states)
        for number in range(self.depth):
            attention, ffn = (f"encoder/layer_{number}/{part}" for part in ("self_attention", "ffn"))
            parts = self._linear(f"{attention}/linear_0", states).view(len(batch), longest, 3, HEADS, -1)
            mixed = functional.scaled_dot_product_attention(
                *parts.permute(2, 0, 3, 1, 4), real[:, None, None]
            )
            mixed = self._linear(f"{attention}/linear_1", mixed.transpose(1, 2).flatten(2))
            states = self._norm(f"{attention}/layer_norm", states + mixed)
            inner = functional.gelu(self._linear(f"{ffn}/linear_0", states))
            states = self._norm(f"{ffn}/layer_norm", states + self._linear(f"{ffn}/linear_1", inner))
        return states, real

    def save(self, path: Path, **fitted: float) -> None:
        """`fitted` holds numbers that belong with these weights, such as thresholds."""
        arrays = {name.replace(":", "."): value for name, value in self.tuned.items()}
        for name, head in self.head.items():
            arrays |= {f"head.{name}.{part}": value for part, value in head.state_dict().items()}
        halved = {name: value.detach().numpy().astype(np.float16) for name, value in arrays.items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(
            path,
            depth=self.depth,
            **halved,
            **{f"head.{name}": np.float32(value) for name, value in fitted.items()},
        )

    def _token_type(self) -> Tensor:
        return self.fixed["encoder/embeddings_1/weight"][0]

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        outputs = functional.linear(inputs, self.fixed[f"{name}/weight"], self.fixed[f"{name}/bias"])
        if f"{name}/weight:up" not in self.tuned:
            return outputs
        narrow = functional.linear(inputs, self.tuned[f"{name}/weight:down"])
        return outputs + functional.linear(narrow, self.tuned[f"{name}/weight:up"])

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
    # The heads start from nothing, and so learn faster.
    own = dict(model.named_parameters())
    groups = [
        [value for name, value in own.items() if name.startswith("heads.") == is_head]
        for is_head in (False, True)
    ]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], betas=(0.9, 0.98), weight_decay=0)
    state, start = WORK / f"{run}.pt", 0
    if state.exists():
        saved = torch.load(state)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        start = saved["step"]
    WORK.mkdir(parents=True, exist_ok=True)
    began, losses = time.process_time(), []
    for step in range(start, len(batches)):
        for group, haste in zip(optimiser.param_groups, (1, 3), strict=True):
            group["lr"] = rate * haste * min((step + 1) / 60, 1 - step / len(batches))
        value = loss(batches[step])
        value.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(value.item())
        if (step + 1) % 100 == 0 or step + 1 == len(batches):
            kept = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            torch.save(kept, state.with_suffix(".part"))
            state.with_suffix(".part").replace(state)
            minutes = (time.process_time() - began) / 60
            print(
                f"{run}: {step + 1}/{len(batches)}, loss {np.mean(losses):.3f}, {minutes:.0f} min",
                flush=True,
            )
            losses.clear()
