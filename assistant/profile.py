"""One person's memory, assembled from its parts. The heavy ones load on first use."""

import threading
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.core.errors import StoreError, UnavailableError, explained
from assistant.store.database import DamagedError, Database
from assistant.store.locks import LONGEST_REST, Rest
from assistant.store.memories import Store
from assistant.store.upkeep import checks, marking, rereading
from assistant.store.veil import VeiledDatabase
from assistant.understand.checkpoints import PARSER

if TYPE_CHECKING:
    from assistant.index.chroma.collection import Index
    from assistant.index.embedder import Embedder

LARGE_RECORD = 50_000_000  # Bytes. Beyond this, a backup takes long enough to be noticed.


def record_path(settings: Settings) -> Path:
    return settings.profile_folder / "memory.db"


def _record(context: Context) -> Database:
    return Database(record_path(context.settings), context.settings.lock_timeout, reporter=context)


class _LazyEmbedder:
    def __init__(self) -> None:
        self._lock, self._rest = threading.Lock(), Rest(at_least=LONGEST_REST)
        self._embedder: Embedder | None = None

    def get(self, context: Context) -> "Embedder":
        from assistant.index.embedder import load_embedder

        with self._lock:
            if self._embedder is None:
                with self._rest.attempt():
                    self._embedder = load_embedder(context.settings, context)
            return self._embedder


@dataclass
class _Loaded:
    """What is slow to load, and so is shared by every request on one profile."""

    record: Database
    """The whole of it, even where a request sees it through a veil."""
    embedder: _LazyEmbedder = field(default_factory=_LazyEmbedder)
    index: "Index | None" = None


class Profile:
    """The profile as one request sees it: in that request's language, zone and time."""

    def __init__(self, context: Context, opened: "Profile | None" = None) -> None:
        self.context = context
        self.settings = context.settings
        self.database: Database = opened.database if opened else _record(context)
        self._loaded: _Loaded = opened._loaded if opened else _Loaded(self.database)
        self.store = Store(self.database, context.now, context.conversation)
        if not opened:
            self.back_up_if_due()
            self.read_again()

    def within(self, context: Context) -> "Profile":
        """The same profile for another request. It costs nothing, and needs no closing."""
        return Profile(context, self)

    def veiled(self, hides: bool = True) -> "Profile":
        """The profile for whatever leaves the machine. Private memories are masked, and cannot be changed."""
        marking.catch_up(self._loaded.record, self.context)
        seen = copy(self)
        seen.database = VeiledDatabase(
            self._loaded.record, self.context.say("privacy.mask") if hides else None
        )
        seen.store = copy(self.store)  # It shares the list of this request's changes.
        seen.store.database = seen.database
        return seen

    def for_a_model(self) -> "Profile":
        """Likewise for a model or an MCP client, which the user may allow to read private memories."""
        return self.veiled(hides=not self.settings.share_private)

    @property
    def embedder(self) -> "Embedder":
        """Raises UnavailableError if it cannot be had."""
        return self._loaded.embedder.get(self.context)

    @property
    def index(self) -> "Index":
        if self.database.unwritable:
            raise UnavailableError("store.no_index")
        if self._loaded.index is None:
            try:
                from assistant.index.chroma.collection import Index
            except ValueError as error:  # Chroma reads `.env` in the current folder as it is imported.
                raise UnavailableError("store.chroma_settings") from error
            # The index must not refer to the profile. In a cycle, its connections would stay open until the
            # next full collection, and a server runs out of descriptors long before that.
            record, embedder, context = self._loaded.record, self._loaded.embedder, Context(self.settings)
            made = Index(record, self.settings, lambda: embedder.get(context).name)
            self._loaded.index = self._loaded.index or made  # Another thread may have been quicker.
        return self._loaded.index

    def warm_up(self, reranker: bool = True) -> None:
        """Starts loading what a search needs, behind whatever the caller does next."""
        if self._holds_memories():
            from assistant.index.warm_up import warm_up

            warm_up(self.settings, reranker)

    def import_search(self) -> None:
        """Does a search's imports now, which is best while the models load."""
        if self._holds_memories():
            with suppress(UnavailableError):  # The search will say so.
                _ = self.index

    def catch_up(self) -> None:
        """Embeds and indexes now what the next search otherwise would."""
        from assistant.index.vectors import embed_pending

        def index_so_far() -> None:
            """Spares another process's search from indexing all of a large import."""
            with suppress(UnavailableError):
                self.index.catch_up()

        self.warm_up(reranker=False)
        self.import_search()
        try:
            embed_pending(self.database, self.embedder, self.context, index_so_far)
            self.index.catch_up()
        except UnavailableError as error:
            self.context.warn(Phrase("index.keywords_only", cause=error.phrase))

    def back_up_if_due(self) -> None:
        """Makes the day's automatic backup. A failure is only a warning."""
        database, backups = self.database, self.database.backups
        try:
            if database.unwritable or not backups.is_due() or not self._holds_memories():
                return
            with database.lock():
                if not backups.is_due():  # Another process got there first.
                    return
                backups.note_attempt()
                if database.path.stat().st_size > LARGE_RECORD:
                    self.context.inform(Phrase("store.backing_up"))
                database.back_up("daily")
        except (StoreError, OSError) as error:
            self.context.warn(Phrase("store.backup_failed", cause=explained(error)))

    def send_copy_if_due(self) -> None:
        """Sends the day's encrypted copy, if that is set up. It may be slow, so it comes last."""
        if self.database.path.with_name("copies.json").exists():
            from assistant.store.upkeep.offsite import send_if_due

            send_if_due(self.database, self.context)

    def close(self) -> None:
        # The work is done, so Ctrl-C only skips the backup.
        with suppress(KeyboardInterrupt):
            self.back_up_if_due()
            self.send_copy_if_due()
        self.close_index()
        self.database.close()

    def close_index(self) -> None:
        """Further use opens it again."""
        if self._loaded.index:
            self._loaded.index.close()

    def obtain_parser(self) -> None:
        """Downloads the model that reads, the first time that it is needed."""
        if not PARSER.base.folder.is_dir():
            from assistant.understand.bert import is_obtainable

            is_obtainable(PARSER, self.context, "planner.no_encoder", self.settings.embedder_folder)

    def read_again(self) -> None:
        """Goes on with the memories that today's reader has not read."""
        store = Store(self._loaded.record, self.context.now)
        try:
            if rereading.is_needed(store):
                self.obtain_parser()
            marking.catch_up(store.database, self.context)
            rereading.catch_up(store, self.context)
        except DamagedError:
            raise
        except StoreError as error:
            self.context.warn(Phrase("store.rereading_postponed", cause=error.phrase))

    def _holds_memories(self) -> bool:
        return not checks.is_empty(self.database)
