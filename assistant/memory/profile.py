"""One person's memory, assembled from its parts. The heavy ones load on first use."""

import threading
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.catalogue import Phrase
from assistant.config import Settings
from assistant.errors import StoreError, UnavailableError, explained
from assistant.memory.database import Database
from assistant.memory.model import Filters
from assistant.memory.store import Store
from assistant.memory.waiting import LONGEST_REST, Rest
from assistant.reporting import Reporter

if TYPE_CHECKING:
    from assistant.memory.chroma.index import Index
    from assistant.memory.embedding.embedder import Embedder
    from assistant.memory.search.ranking import Hit

LARGE_RECORD = 50_000_000  # Bytes. Beyond this, a backup takes long enough to be noticed.


def record_path(settings: Settings) -> Path:
    return settings.profile_folder / "memory.db"


class Profile:
    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self.settings = settings
        self.reporter = reporter
        self.database = Database(record_path(settings), settings.lock_timeout, reporter=reporter)
        self.store = Store(self.database, settings.clock)
        self._loading = threading.Lock()
        self._embedder: Embedder | None = None
        self._rest = Rest(at_least=LONGEST_REST)
        self.back_up_if_due()

    @property
    def embedder(self) -> "Embedder":
        """Raises UnavailableError if it cannot be had."""
        from assistant.memory.embedding.embedder import load_embedder

        with self._loading:
            if self._embedder is None:
                with self._rest.attempt():
                    self._embedder = load_embedder(self.settings, self.reporter)
            return self._embedder

    @cached_property
    def index(self) -> "Index":
        from assistant.memory.chroma.hosts import host_of

        try:
            from assistant.memory.chroma.index import Index
        except ValueError as error:  # Chroma reads `.env` in the current folder as it is imported.
            raise UnavailableError("store.chroma_settings") from error
        return Index(self.database, host_of(self.settings, self.database), lambda: self.embedder.name)

    def warm_up(self) -> None:
        """Starts loading what a search needs, behind whatever the caller does next."""
        if self._holds_memories():
            from assistant.memory.warming import warm_up

            warm_up(self.settings)

    def import_search(self) -> None:
        """Does a search's imports now, which is best while the models load."""
        if self._holds_memories():
            import_module("assistant.memory.search.ranking")
            with suppress(UnavailableError):  # The search will say so.
                _ = self.index

    def search(self, query: str, filters: Filters | None = None, limit: int = 5) -> "list[Hit]":
        from assistant.memory.search.ranking import search

        self.import_search()
        return search(self, query, filters or Filters(), limit)

    def catch_up(self) -> None:
        """Embeds and indexes now what the next search otherwise would."""
        from assistant.memory.embedding.vectors import embed_pending

        def index_so_far() -> None:
            """Spares another process's search from indexing all of a large import."""
            with suppress(UnavailableError):
                self.index.catch_up()

        self.warm_up()
        self.import_search()
        try:
            embed_pending(self.database, self.embedder, self.reporter, index_so_far)
            self.index.catch_up()
        except UnavailableError as error:
            self.reporter.warn(Phrase("index.keywords_only", cause=error.phrase))

    def back_up_if_due(self) -> None:
        """Makes the day's automatic backup. A failure is only a warning."""
        database, backups = self.database, self.database.backups
        try:
            if not backups.is_due() or not self._holds_memories():
                return
            with database.lock():
                if not backups.is_due():  # Another process got there first.
                    return
                backups.note_attempt()
                if database.path.stat().st_size > LARGE_RECORD:
                    self.reporter.inform(Phrase("store.backing_up"))
                database.back_up("daily")
        except (StoreError, OSError) as error:
            self.reporter.warn(Phrase("store.backup_failed", cause=explained(error)))

    def close(self) -> None:
        # The work is done, so Ctrl-C only skips the backup.
        with suppress(KeyboardInterrupt):
            self.back_up_if_due()
        if "index" in vars(self):
            self.index.close()
        self.database.close()

    def _holds_memories(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM memories LIMIT 1"))
