"""Turns text into unit vectors, with the built-in model or a provider's."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assistant.core.config import Settings
from assistant.core.reporting import Reporter
from assistant.store.locks import Rest
from assistant.understand.bert import END, START, loaded, prepared
from assistant.understand.checkpoints import MINILM
from assistant.understand.secrets import is_secret

Vectors = NDArray[np.float32]
Sliceable = TypeVar("Sliceable", str, list[int])


class Embedder(Protocol):
    is_local: bool
    """Whether it runs in this process."""

    @property
    def name(self) -> str:
        """Vectors can be compared only if their embedders' names are equal. Raises UnavailableError."""

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, one row for each window of it. Raises UnavailableError."""


def load_embedder(settings: Settings, reporter: Reporter) -> Embedder:
    if settings.embeddings.lower() == "builtin":
        return BuiltinEmbedder(settings, reporter)
    return ProviderEmbedder(settings)


def awaits_download(settings: Settings) -> bool:
    return settings.embeddings.lower() == "builtin" and not (
        settings.embedder_folder or MINILM.folder.is_dir()
    )


class BuiltinEmbedder:
    is_local = True
    name = f"builtin:{MINILM.folder.name}"
    WINDOW = 126  # The model was trained on 128 tokens, two of which mark the ends.
    OVERLAP = 24

    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        prepared(MINILM, reporter, settings.embedder_folder)
        self._model = loaded(MINILM)
        self.token_ids = self._model.token_ids

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        windows = [_windows(self.token_ids(text), self.WINDOW, self.OVERLAP) for text in texts]
        flat = [[START, *window, END] for text in windows for window in text]
        means: dict[int, Vectors] = {}
        # Batches of like length waste nothing on padding.
        order = sorted(range(len(flat)), key=lambda position: len(flat[position]))
        for start in range(0, len(order), 16):
            batch = order[start : start + 16]
            states = self._model.states([flat[p] for p in batch])
            for position, state in zip(batch, states, strict=True):
                means[position] = state[: len(flat[position])].mean(axis=0)
        return _grouped([means[position] for position in range(len(flat))], [len(text) for text in windows])


class ProviderEmbedder:
    is_local = False
    WINDOW = 1000  # Characters. Providers count tokens in their own ways, and all allow this many.
    OVERLAP = 100

    def __init__(self, settings: Settings) -> None:
        from assistant.index.remote_embedder import RemoteEmbeddings
        from assistant.remote.llm.providers import split_spec

        self._client = RemoteEmbeddings(settings)
        self._model = ":".join(split_spec(settings.embeddings))
        self._dimensions = 0
        self._rest = Rest()

    @property
    def name(self) -> str:
        """It includes the dimension, since a server may put another model behind an old name."""
        if not self._dimensions:
            self.embed(["ready"])
        return f"{self._model} ({self._dimensions})"

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        """A question may hold a secret too. The provider then gets a word in its place."""
        windows = [_windows("secret" if is_secret(t) else t, self.WINDOW, self.OVERLAP) for t in texts]
        with self._rest.attempt():
            rows = self._client.embed_documents([window for text in windows for window in text])
        self._dimensions = len(rows[0])
        return _grouped(rows, [len(text) for text in windows])


def _windows(items: Sliceable, size: int, overlap: int) -> list[Sliceable]:
    return [items[start : start + size] for start in range(0, max(len(items) - overlap, 1), size - overlap)]


def _grouped(rows: ArrayLike, counts: list[int]) -> list[Vectors]:
    vectors = np.array(rows, dtype=np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return np.split(vectors, np.cumsum(counts)[:-1])
