"""One person's memory, assembled from its parts. The heavy ones load on first use."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from assistant.catalogue import Phrase
from assistant.config import Settings
from assistant.errors import UnavailableError
from assistant.memory.database import Database
from assistant.memory.model import Filters
from assistant.memory.store import Store
from assistant.reporting import Reporter

if TYPE_CHECKING:
    from assistant.memory.embedder import Embedder
    from assistant.memory.index import Index
    from assistant.memory.search import Hit


class Profile:
    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self.settings = settings
        self.reporter = reporter
        self.database = Database(settings.profile_folder / "memory.db", settings.lock_timeout)
        self.store = Store(self.database, settings.clock)
        self._loading = threading.Lock()
        self._embedder: Embedder | None = None

    @property
    def embedder(self) -> "Embedder":
        """Raises UnavailableError if it cannot be had."""
        from assistant.memory.embedder import load_embedder

        with self._loading:
            if self._embedder is None:
                self._embedder = load_embedder(self.settings, self.reporter)
            return self._embedder

    @cached_property
    def index(self) -> "Index":
        from assistant.memory.hosts import host_of
        from assistant.memory.index import Index

        return Index(self.database, host_of(self.settings, self.database, self.reporter), self.reporter)

    def warm_up(self) -> None:
        """Starts loading what a search needs, behind whatever the caller does next."""

    def search(self, query: str, filters: Filters | None = None, limit: int = 5) -> "list[Hit]":
        from assistant.memory.search import search

        return search(self, query, filters or Filters(), limit)

    def catch_up(self) -> None:
        """Embeds and indexes now what the next search otherwise would."""
        from assistant.memory.vectors import embed_pending

        try:
            embed_pending(self.database, self.embedder, self.reporter)
            self.index.catch_up()
        except UnavailableError as error:
            self.reporter.warn(Phrase("index.keywords_only", cause=error.phrase))

    def close(self) -> None:
        self.database.close()
