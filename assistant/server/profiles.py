"""The profiles that the server keeps open, each with its embedding worker."""

import functools
import gc
import os
import threading
from collections import OrderedDict
from contextlib import ExitStack, closing
from pathlib import Path

from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.operations.recall.search import embedding_behind
from assistant.profile import Profile, record_path

MOST_OPEN = 8


class _OpenProfile:
    def __init__(self, context: Context) -> None:
        # The database keeps its opener as its reporter, and must not keep a caller who has left.
        self.profile = Profile(Context(context.settings))
        for warning in self.profile.context.warnings:
            context.warn(warning)
        self._parts, self._file = _parts(context.settings), self.profile.database.path.stat()
        self._purges = self.profile.database.meta("purges")
        self._worker = ExitStack()
        self._worker.enter_context(embedding_behind(self.profile))

    def suits(self, settings: Settings) -> bool:
        return _parts(settings) == self._parts and self.is_current()

    def is_current(self) -> bool:
        """A restore may swap the file, and a full disk may have room again."""
        database = self.profile.database
        try:
            return os.path.samestat(database.path.stat(), self._file) and not database.unwritable
        except OSError:
            return False

    def forget_purged(self) -> None:
        if (purges := self.profile.database.meta("purges")) != self._purges:
            self._purges = purges
            self.profile.close_index()
            clear_caches()

    def release(self) -> None:
        """A request that still uses the profile may finish."""
        self._worker.close()
        self.profile.close_index()


def _parts(settings: Settings) -> tuple[object, ...]:
    """The settings that an open profile is built from."""
    names = ("embeddings", "embedder_folder", "rerank", "chroma_url", "chroma_token", "lock_timeout")
    parts = tuple(getattr(settings, name) for name in names)
    if settings.embeddings.lower() == "builtin":
        return parts
    from assistant.remote.llm.providers import endpoint

    return *parts, endpoint(settings, settings.embeddings)


def clear_caches() -> None:
    """Readers remember the sentences and words that they last saw. A cache with no bound holds only ours."""
    for each in gc.get_objects():
        if type(each) is functools._lru_cache_wrapper and each.cache_info().maxsize is not None:
            each.cache_clear()
    gc.collect()


class Profiles:
    def __init__(self) -> None:
        self._held: OrderedDict[Path, _OpenProfile] = OrderedDict()
        self._lock = threading.Lock()
        self._last = threading.local()

    def open(self, context: Context) -> Profile:
        """The request's profile, as its own settings would open it."""
        path = record_path(context.settings)
        with self._lock:
            if path in self._held and not self._held[path].suits(context.settings):
                self._held.pop(path).release()
            if path not in self._held:
                self._held[path] = _OpenProfile(context)
            self._held.move_to_end(path)
            if len(self._held) > MOST_OPEN:
                self._held.popitem(last=False)[1].release()
            held = self._held[path]
        # A thread keeps one connection, and not one to each profile that it has served.
        if (last := getattr(self._last, "database", None)) and last is not held.profile.database:
            last.close()
        self._last.database = held.profile.database
        return held.profile.within(context)

    def visit(self, context: Context) -> Profile:
        """For the server's own chores, which leave a profile as the last request opened it."""
        held = self._held.get(record_path(context.settings))
        return held.profile.within(context) if held and held.is_current() else Profile(context)

    def look_after(self) -> None:
        with self._lock:
            for path in [path for path, held in self._held.items() if not held.is_current()]:
                self._held.pop(path).release()
            current = list(self._held.values())
        for held in current:
            with closing(held.profile.database):  # Or this thread's connection would outlive its release.
                held.forget_purged()
                held.profile.back_up_if_due()
                held.profile.read_again()

    def close(self) -> None:
        with self._lock:
            while self._held:
                self._held.popitem()[1].release()
