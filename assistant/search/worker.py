"""Downloads, embeds and indexes behind a server's requests, so that its searches only read."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.core.catalogue import Phrase
from assistant.core.context import Context
from assistant.core.errors import AssistantError, CancelledError, UnavailableError
from assistant.index import recognition, vectors
from assistant.index.embedder import awaits_download
from assistant.index.reranker import load_reranker
from assistant.store.vectors import queue

if TYPE_CHECKING:
    from assistant.profile import Profile

LOOK_SECONDS = 2.0
"""How soon it sees what nobody has told it of, such as another process's saves."""
RETRY_SECONDS = 600.0
PATIENCE_SECONDS = 2.0

_running: "dict[Path, Worker]" = {}


class Worker:
    def __init__(self, profile: "Profile") -> None:
        self._profile = profile
        self._woken, self._stopped, self._progress = threading.Event(), False, threading.Condition()
        self._done_up_to, self._tried_at = 0, time.monotonic()
        self._failure: UnavailableError | None = None
        self._thread = threading.Thread(target=self._run, name="embedding", daemon=True)
        self._thread.start()

    def before_a_search(self, context: Context) -> None:
        """Lets what has just been saved get its vectors. Raises UnavailableError while there is no model."""
        count, last = queue(self._profile.database)
        if awaits_download(context.settings):
            self._woken.set()
            raise (self._failure or UnavailableError("index.downloading_meanwhile")).with_traceback(None)
        if count > vectors.NEWEST:
            context.warn(Phrase("index.still_embedding", count=f"{count:,}"))
        elif last > self._done_up_to:
            self._woken.set()
            with self._progress:
                self._progress.wait_for(lambda: self._done_up_to >= last, PATIENCE_SECONDS)
        elif count and self._failure:
            context.warn(self._failure.phrase)

    def stop(self) -> None:
        """A download is not waited for: the next one goes on from it."""
        self._stopped = True
        self._woken.set()
        self._thread.join(PATIENCE_SECONDS)

    def _run(self) -> None:
        while not self._stopped:
            is_asked = self._woken.wait(LOOK_SECONDS)
            self._woken.clear()
            with suppress(AssistantError):  # Whoever searches meets the same fault, and is told.
                # One at a time, so that what is saved meanwhile gets its vectors.
                if next(recognition.reading(self._profile.store), None) is not None:
                    self._woken.set()
                count, last = queue(self._profile.database)
                is_due = count and time.monotonic() - self._tried_at > RETRY_SECONDS
                if not self._stopped and (is_asked or is_due or last > self._done_up_to):
                    self._catch_up(last)
        self._profile.database.close()

    def _catch_up(self, last: int) -> None:
        profile = self._profile.within(Context(self._profile.settings))
        self._tried_at = time.monotonic()

        def after_batch() -> None:
            if self._stopped:
                raise CancelledError
            profile.index.keep_near()

        try:
            vectors.embed_for_a_search(profile.database, profile.embedder, profile.context, after_batch)
            self._failure = None
        except CancelledError:
            return
        except UnavailableError as error:
            self._failure = error
            raise
        finally:
            with self._progress:
                self._done_up_to = last
                self._progress.notify_all()
        profile.index.keep_near()
        if profile.settings.rerank:
            load_reranker(profile.context)


@contextmanager
def embedding_behind(profile: "Profile") -> Iterator[None]:
    """Within it, no search of the profile in this process embeds what is pending or waits for a download."""
    worker = _running[profile.database.path] = Worker(profile)
    try:
        yield
    finally:
        del _running[profile.database.path]
        worker.stop()


def worker_of(profile: "Profile") -> Worker | None:
    return _running.get(profile.database.path)
