"""Loads the models in the background. Their native code lets go of the GIL, so imports go on meanwhile."""

import atexit
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from assistant.config import Settings
from assistant.errors import UnavailableError
from assistant.index.embedder import MINILM, builtin_model
from assistant.index.reranker import MS_MARCO, load_reranker
from assistant.reporting import Reporter

# A model is loaded once in a process, whichever profile uses it.
_begun: set[Path] = set()


def warm_up(settings: Settings) -> None:
    """Takes only models that are on disk. A download, or a fault, is left for a search to show."""
    loads: list[Callable[[], object]] = []
    if settings.embeddings.lower() == "builtin" and _begins(MINILM.folder, "sentencepiece"):
        loads.append(partial(builtin_model, MINILM.folder))
    if settings.rerank and _begins(MS_MARCO.folder, "tokenizers"):
        loads.append(partial(load_reranker, Reporter()))
    if loads:
        thread = threading.Thread(target=_load, args=[loads], name="warm-up", daemon=True)
        thread.start()
        atexit.register(thread.join)  # Python's shutdown would crash it. The command exits before that.


def _begins(folder: Path, tokenizer_package: str) -> bool:
    if folder in _begun or not folder.is_dir():
        return False
    _begun.add(folder)
    try:
        # In the caller's thread, since two threads that import one package can deadlock.
        import_module("ctranslate2")
        import_module(tokenizer_package)
    except ImportError:
        return False
    return True


def _load(loads: list[Callable[[], object]]) -> None:
    for load in loads:
        with suppress(UnavailableError):
            load()
