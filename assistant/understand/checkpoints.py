"""Which models there are, and where each is kept. Commands that run none of them import only this."""

import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from assistant.core.config import cache_folder
from assistant.core.resources import shipped, table


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    weight_bytes: int
    threads_for_a_batch: int = 0
    """0 leaves the number to CTranslate2."""
    adapter: Path | None = None
    """What training added to the published weights."""

    @property
    def base(self) -> "Checkpoint":
        return replace(self, adapter=None)

    @property
    def folder(self) -> Path:
        name = f"{self.repository.split('/')[1]}-{self.revision[:8]}"
        return cache_folder() / "models" / (f"{name}-{_name_of(self.adapter)}" if self.adapter else name)


@cache
def _name_of(adapter: Path) -> str:
    """It changes with the contents, so that a new release's adapter is merged anew."""
    return f"{adapter.stem}-{zlib.crc32(adapter.read_bytes()):08x}"


MINILM = Checkpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    470_641_600,
)
PARSER = replace(MINILM, adapter=shipped("data/encoders/parser.npz"), threads_for_a_batch=1)


def thresholds() -> dict[str, float]:
    """`make train` fits them. docs/understanding.md says what each decides."""
    return table("data/encoders/parser.toml")
