"""Reads notes again when their files change."""

import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

import watchfiles

RETRY_SECONDS = 30.0
_LOOK_MS = 500


class Watchers:
    """A thread for each folder or file that a profile follows."""

    def __init__(
        self, sync: Callable[[str, str], None], faults: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._sync, self._faults = sync, faults
        self._running: dict[tuple[str, str], tuple[threading.Thread, threading.Event]] = {}

    def follow(self, profile: str, locations: Iterable[str]) -> None:
        wanted = {(profile, location) for location in locations}
        for key in [key for key in self._running if key[0] == profile and key not in wanted]:
            self._running.pop(key)[1].set()
        for key in wanted - self._running.keys():
            stopped = threading.Event()
            thread = threading.Thread(target=self._run, args=[*key, stopped], name="watching", daemon=True)
            self._running[key] = thread, stopped
            thread.start()

    def stop(self) -> None:
        running = [*self._running.values()]
        for _, stopped in running:
            stopped.set()
        for thread, _ in running:
            thread.join(1)

    def _run(self, profile: str, location: str, stopped: threading.Event) -> None:
        while not stopped.is_set():
            with self._faults():
                if Path(location).exists():
                    self._watch(profile, Path(location), stopped)
            stopped.wait(RETRY_SECONDS)  # Its disk may come back.

    def _watch(self, profile: str, path: Path, stopped: threading.Event) -> None:
        # Editors save by putting a new file in the old one's place, which only its folder sees.
        folder = path if path.is_dir() else path.parent
        identity, is_behind = folder.stat().st_ino, True

        def matters(change: watchfiles.Change, changed: str) -> bool:
            if folder != path:
                return Path(changed) == path
            return not any(part.startswith(".") for part in Path(changed).parts[len(path.parts) :])

        for changes in watchfiles.watch(
            folder,
            watch_filter=matters,
            recursive=folder == path,
            stop_event=stopped,
            step=200,
            rust_timeout=_LOOK_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            # The first turn, once the watch is set, reads what changed while nothing watched.
            if changes or is_behind:
                is_behind = False
                self._sync(profile, str(path))
            if folder.stat().st_ino != identity:
                return
