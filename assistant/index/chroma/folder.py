"""The embedded Chroma index, made safe for many processes and for kills.

Chroma's files are silently damaged by a second writer or an interrupted write, and opening a
damaged index can fill the disk. So opening or writing holds a lock and ends by sealing the folder, and an
index that does not match its seal is deleted unopened.

Opening a large index is slow, so the client is kept for the next use. It would miss another process's
writes, so the seal names its maker, and any other name makes this process open the index anew.
An idle client writes nothing, and neither does searching it again or closing it.
"""

import json
import os
import shutil
import signal
import threading
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.core.disk import flush_to_disk, private_folder
from assistant.core.errors import AssistantError, UnavailableError
from assistant.store.database import Database
from assistant.store.locks import locked

if TYPE_CHECKING:
    from chromadb.api import ClientAPI

# For the whole process, since Chroma makes all its clients of one folder share their state.
_kept: "dict[Path, ClientAPI]" = {}


def index_lock(database: Database) -> AbstractContextManager[None]:
    refusal = UnavailableError("index.busy", seconds=f"{database.timeout:g}")
    return locked(database.path.with_name("index.lock"), database.timeout, database.reporter, refusal)


class ChromaFolder:
    name = "folder"

    def __init__(self, database: Database) -> None:
        self.folder = database.path.with_name("index")
        # A file of its own, so that a query never waits for the record's write lock.
        self._seal = database.path.with_name("index.seal")
        self._database = database

    @contextmanager
    def client(self) -> Iterator["ClientAPI"]:
        """Lock, open, use, seal, unlock."""
        with index_lock(self._database), _signals_deferred():
            client, is_whole = self._opened(), False
            try:
                yield client
                is_whole = True
            except AssistantError:  # It arose between calls to Chroma, whose files are whole.
                is_whole = True
                raise
            finally:
                # Windows would let no other process delete files that this one holds open.
                if not is_whole or os.name == "nt":
                    self.close()
                if is_whole:
                    self._reseal()

    def is_open(self, client: "ClientAPI") -> bool:
        """Whether a client of an earlier use may still be read from, with no lock."""
        return _kept.get(self.folder) is client

    def close(self) -> None:
        if client := _kept.pop(self.folder, None):
            client.close()  # type: ignore[attr-defined]

    def discard(self) -> None:
        """Deletes the index, and with it the traces that Chroma keeps of deleted vectors."""
        with index_lock(self._database):
            self.close()
            self._unseal()
            self._delete()

    def _opened(self) -> "ClientAPI":
        """The client of the last use, if that was this process's and the files are as it left them."""
        from chromadb import PersistentClient
        from chromadb.config import Settings

        sealer, _, description = (self._seal.read_bytes() if self._seal.exists() else b"").partition(b"\n")
        is_intact = description == self._description()
        self._unseal()  # Even opening writes to Chroma's files.
        if is_intact and sealer == _signature() and (client := _kept.get(self.folder)):
            return client
        self.close()
        if not is_intact:
            self._delete()
        # Chroma would take what is not given from the environment, and from any `.env` nearby.
        settings = Settings(anonymized_telemetry=False, chroma_api_impl="chromadb.api.rust.RustBindingsAPI")
        return _kept.setdefault(self.folder, PersistentClient(private_folder(self.folder), settings))

    def _unseal(self) -> None:
        self._seal.unlink(missing_ok=True)
        flush_to_disk(self._seal.parent)

    def _reseal(self) -> None:
        for path in self.folder.rglob("*"):
            path.chmod(0o700 if path.is_dir() else 0o600)
            flush_to_disk(path)
        self._seal.touch(mode=0o600)
        # A seal that is cut short matches nothing.
        self._seal.write_bytes(b"\n".join([_signature(), self._description()]))

    def _delete(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def _description(self) -> bytes:
        """The files, and the state of the record that they follow."""
        files = sorted(path for path in self.folder.rglob("*") if path.is_file())
        stats = {path.relative_to(self.folder).as_posix(): path.stat() for path in files}
        state = [self._database.meta(key) for key in ("embedder", "index_of", f"stamps {self.name}")]
        return json.dumps([state, {name: [s.st_size, s.st_mtime_ns] for name, s in stats.items()}]).encode()


def _signature() -> bytes:
    """No other process has it: not a fork of this one, nor a later one with the same id."""
    return f"{os.getpid()} {_random_name()}".encode()


_random_name = cache(uuid.uuid4)


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Lets one short use of the index end before Ctrl-C or a closed terminal acts. A second acts at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    received: list[int] = []

    def release() -> None:
        while handlers:
            signal.signal(*handlers.popitem())
        if received:
            signal.raise_signal(received.pop())

    def defer(number: int, frame: object) -> None:
        received.append(number)
        if len(received) > 1:
            release()

    handlers = {number: signal.getsignal(number) for number in numbers}
    try:
        for number in numbers:
            signal.signal(number, defer)
        yield
    finally:
        release()
