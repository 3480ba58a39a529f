"""The embedded Chroma index, made safe for many processes and for kills.

Chroma's files are silently damaged by a second writer or an interrupted write, and opening a
damaged index can fill the disk. So each use holds a lock, and an index that is not exactly as it
was left is deleted unopened.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chromadb
from chromadb.api import ClientAPI
from filelock import FileLock, Timeout

from assistant.catalogue import Phrase
from assistant.errors import UnavailableError
from assistant.files import flush_to_disk, private_folder
from assistant.memory.database import Database
from assistant.reporting import Reporter

_DIRTY = "dirty"


class ChromaFolder:
    def __init__(self, database: Database, timeout: float, reporter: Reporter) -> None:
        self.folder = database.path.parent / "index"
        self._database = database
        self._timeout = timeout
        self._reporter = reporter

    @contextmanager
    def client(self) -> Iterator[ClientAPI]:
        """Lock, open, use, close, unlock."""
        with self._locked():
            if self._database.meta("index_files") != self._manifest():
                self._delete()
            # Even a query writes to Chroma's files, so every use is marked.
            self._database.set_meta("index_files", _DIRTY)
            client = chromadb.PersistentClient(
                private_folder(self.folder), chromadb.Settings(anonymized_telemetry=False)
            )
            try:
                yield client
            finally:
                client.close()  # type: ignore[attr-defined]
            for path in self._files():
                path.chmod(0o600)
                path.parent.chmod(0o700)
                flush_to_disk(path)
            self._database.set_meta("index_files", self._manifest())

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self.folder.with_suffix(".lock"), mode=0o600)
        try:
            try:
                lock.acquire(timeout=min(2, self._timeout))
            except Timeout:
                self._reporter.inform(Phrase("index.waiting"))
                lock.acquire(timeout=max(self._timeout - 2, 0))
        except Timeout as error:
            raise UnavailableError("index.busy", seconds=f"{self._timeout:g}") from error
        try:
            yield
        finally:
            lock.release()

    def _delete(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def _files(self) -> list[Path]:
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def _manifest(self) -> str:
        stats = {path.relative_to(self.folder).as_posix(): path.stat() for path in self._files()}
        return json.dumps({name: [stat.st_size, stat.st_mtime_ns] for name, stat in stats.items()})
