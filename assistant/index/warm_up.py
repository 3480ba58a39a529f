"""Loads the models in the background. Their native code lets go of the GIL, so imports go on meanwhile."""

import atexit
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from assistant.core.config import Settings
from assistant.core.errors import UnavailableError
from assistant.index.reranker import MMARCO
from assistant.understand.bert import loaded
from assistant.understand.checkpoints import MINILM, Checkpoint

# A model is loaded once in a process, whichever profile uses it.
_begun: set[Path] = set()


def warm_up(settings: Settings, reranker: bool = True) -> None:
    """Takes only models that are on disk. A download, or a fault, is left for a search to show."""
    used = [MINILM] * (settings.embeddings.lower() == "builtin") + [MMARCO] * (reranker and settings.rerank)
    if not (models := [model for model in used if model.folder not in _begun and model.folder.is_dir()]):
        return
    _begun.update(model.folder for model in models)
    try:
        # In the caller's thread, since two threads that import one package can deadlock.
        import_module("ctranslate2")
        import_module("sentencepiece")
    except ImportError:
        return
    thread = threading.Thread(target=_load, args=[models], name="warm-up", daemon=True)
    thread.start()
    atexit.register(thread.join)  # Python's shutdown would crash it. The command exits before that.


def _load(models: list[Checkpoint]) -> None:
    for model in models:
        with suppress(UnavailableError):
            loaded(model)
