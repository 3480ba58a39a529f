"""The small models that read and search: downloaded once, converted, and loaded once for a process."""

import os
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from assistant.core.catalogue import Phrase
from assistant.core.disk import flush_to_disk
from assistant.core.errors import UnavailableError
from assistant.core.reporting import Reporter
from assistant.core.text import shortened, simplified
from assistant.understand import adapter
from assistant.understand.checkpoints import Checkpoint
from assistant.understand.conversion import HEAD, WEIGHTS, convert

Values = NDArray[np.float32]
TOKENIZER = "sentencepiece.bpe.model"
START, END = 0, 2
RETRY_SECONDS = 6 * 3600
AT_ONCE = 2
"""Batches that run side by side, so that a query does not queue behind an import."""


def prepared(checkpoint: Checkpoint, reporter: Reporter, local_copy: Path | None = None) -> Path:
    """The folder of the converted model. Once it exists, the hub is never asked again."""
    folder = checkpoint.folder
    if folder.is_dir():
        return folder
    base = prepared(checkpoint.base, reporter, local_copy) if checkpoint.adapter else None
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
                source = base or local_copy or _download(checkpoint, downloads, reporter)
                shutil.rmtree(part, ignore_errors=True)
                part.mkdir()
                try:
                    if checkpoint.adapter:
                        adapter.merge(source, checkpoint.adapter, part)
                    else:
                        convert(source, part)
                except Exception:  # Such as a Wi-Fi login page. Going on from it would never help.
                    shutil.rmtree(downloads, ignore_errors=True)
                    raise
                shutil.copyfile(source / TOKENIZER, part / TOKENIZER)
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


def is_obtainable(
    checkpoint: Checkpoint, reporter: Reporter, warning: str, local_copy: Path | None = None
) -> bool:
    """Prepares a model that the product can do without. A failed download is not soon tried again."""
    failure = checkpoint.base.folder.with_name(f"{checkpoint.base.folder.name}.failed")
    with suppress(OSError):
        if not checkpoint.base.folder.is_dir() and 0 <= time.time() - failure.stat().st_mtime < RETRY_SECONDS:
            return False
    try:
        prepared(checkpoint, reporter, local_copy)
    except UnavailableError:
        with suppress(OSError):
            failure.touch()
        reporter.warn(Phrase(warning))
        return False
    return True


def _download(checkpoint: Checkpoint, target: Path, reporter: Reporter) -> Path:
    """The hub client's own download starts again after a break, and its Xet transfer ignores HF_ENDPOINT."""
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_url

    target.mkdir(exist_ok=True)
    address = partial(hf_hub_url, checkpoint.repository, revision=checkpoint.revision)
    for name in ("config.json", TOKENIZER):
        _fetch(address(name), target / name, lambda amount: None)
    label = Phrase("index.downloading", megabytes=checkpoint.weight_bytes // 10**6)
    with reporter.progress(label, checkpoint.weight_bytes) as advance:
        _fetch(address(WEIGHTS), target / WEIGHTS, advance)
    return target


def _fetch(address: str, path: Path, advance: Callable[[int], None]) -> None:
    """Goes on from what the file holds already. A revision's files never change."""
    from huggingface_hub import constants, get_session

    with path.open("ab") as file:
        advance(file.tell())
        while True:
            start = file.tell()
            headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
            try:
                with get_session().stream(
                    "GET", address, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
                ) as reply:
                    if reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # Nothing is left.
                        return
                    reply.raise_for_status()
                    if reply.status_code != HTTPStatus.PARTIAL_CONTENT:  # This server sends only whole files.
                        advance(-start)
                        file.seek(file.truncate(0))
                    for piece in reply.iter_bytes():
                        advance(file.write(piece))
                    return
            except Exception:  # The hub client chooses the HTTP library, and so the errors.
                if file.tell() <= start:
                    raise


class Model:
    """A converted model, with XLM-R's tokenizer. Any number of threads may use it."""

    def __init__(self, folder: Path, threads_for_a_batch: int) -> None:
        import ctranslate2

        self._tokenizer = _tokenizer((folder / TOKENIZER).read_bytes())
        self._encoder = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=AT_ONCE, intra_threads=threads_for_a_batch
        )
        self.head: dict[str, Values] = {}
        if (folder / HEAD).exists():
            with np.load(folder / HEAD) as head:
                self.head = dict(head)

    def token_ids(self, text: str) -> list[int]:
        # The models put a sentence in traditional characters far from the same in simplified ones.
        # XLM-R numbers sentencepiece's tokens from one higher, and calls the unknown token 3.
        return [token + 1 if token else 3 for token in self._tokenizer.encode(simplified(text))]

    def piece_id(self, character: str) -> int:
        """A Chinese character's id inside a sentence, with no mark for the start of a word."""
        piece = self._tokenizer.piece_to_id(simplified(character))
        return int(piece + 1 if piece else 3)

    def states(self, batch: list[list[int]]) -> Values:
        """The last layer's vector for each token, padded to the longest."""
        return np.asarray(self._encoder.forward_batch(batch).last_hidden_state)

    def layer(self, name: str, inputs: Values) -> Values:
        """Applies one of the linear layers that stand on top of the encoder."""
        return inputs @ self.head[f"{name}.weight"].T + self.head[f"{name}.bias"]


def loaded(checkpoint: Checkpoint) -> Model:
    """A model that is on disk, once for the process. A caller waits for a load that another has begun."""
    folder = checkpoint.folder
    try:
        with _loading[folder]:
            return _model(folder, checkpoint.threads_for_a_batch)
    except (RuntimeError, ValueError, OSError, BadZipFile) as error:
        cause = shortened(str(error), 100)
        raise UnavailableError("store.model_damaged", folder=folder, cause=cause) from error


_loading: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
_model = cache(Model)


@cache
def _tokenizer(pieces: bytes) -> Any:
    """Both models have the same one."""
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_proto=pieces)
