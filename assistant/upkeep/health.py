"""Checks the record, the embedder and the index, and mends what can be made again from the record."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from assistant.catalogue import Phrase
from assistant.errors import AssistantError, StoreError, UnavailableError, explained
from assistant.profile import Profile
from assistant.store import keywords
from assistant.store.care.backups import verify
from assistant.store.database import DamagedError
from assistant.upkeep.purge import purge, unfinished


@dataclass(frozen=True)
class Finding:
    part: str
    ok: bool
    detail: Phrase
    """What is so and, if that is wrong, how to mend it."""


def examined(part: str, check: Callable[[], Phrase]) -> Finding:
    """A check returns what it found, or raises what is wrong."""
    try:
        return Finding(part, True, check())
    except (AssistantError, OSError) as error:
        return Finding(part, False, explained(error))


class Health:
    def __init__(self, profile: Profile, fix: bool) -> None:
        self._profile = profile
        self._database = profile.database
        self._fix = fix

    def findings(self) -> Iterator[Finding]:
        record = examined("record", self._record)
        yield record
        if not record.ok:  # Nothing more is written to it.
            return
        yield examined("keywords", self._keywords)
        yield examined("erasure", self._erasure)
        yield examined("backups", self._backups)
        yield examined("permissions", self._permissions)
        yield examined("embedder", self._embedder)
        yield examined("index", self._index)

    def _count(self, table: str) -> int:
        count: int = self._database.value(f"SELECT count(*) FROM {table}")
        return count

    def _record(self) -> Phrase:
        with self._database.explained():
            verify(self._database.connection)
        return Phrase("doctor.record_ok", count=self._count("memories"), path=self._database.path)

    def _keywords(self) -> Phrase:
        if self._are_keywords_sound():
            return Phrase("doctor.keywords_ok")
        if not self._fix:
            raise StoreError("doctor.keywords_bad")
        database = self._database
        with database.transaction():
            database.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
            database.execute("DELETE FROM keywords")
            for memory in self._profile.store.where("1"):
                keywords.index(database, memory)
        return Phrase("doctor.rebuilt")

    def _are_keywords_sound(self) -> bool:
        try:
            self._database.execute("INSERT INTO keywords (keywords) VALUES ('integrity-check')")
        except DamagedError:
            return False
        return not self._count("memories WHERE id NOT IN (SELECT rowid FROM keywords)")

    def _erasure(self) -> Phrase:
        if ids := unfinished(self._database):
            if not self._fix:
                raise StoreError("doctor.purge_unfinished", ids=" ".join(f"#{number}" for number in ids))
            for reason in purge(self._profile.store, []).uncleaned.values():
                raise StoreError(reason.key, **reason.values)
        return Phrase("doctor.erasure_ok")

    def _backups(self) -> Phrase:
        database = self._database
        if not self._count("memories"):
            return Phrase("doctor.nothing_to_back_up")
        if database.backups.is_stale():
            if not self._fix:
                raise StoreError("doctor.backups_stale", folder=database.backups.folder)
            with database.lock():
                database.back_up("daily")
        return Phrase("doctor.backups_ok", path=database.backups.latest())

    def _permissions(self) -> Phrase:
        settings = self._profile.settings
        # The home folder itself may be one that the user keeps other things in.
        paths = [settings.config_file, self._database.path.parent, *self._database.path.parent.rglob("*")]
        for path in filter(_is_exposed, paths):
            if not self._fix:
                raise StoreError("doctor.exposed", path=path)
            path.chmod(0o700 if path.is_dir() else 0o600)
        return Phrase("doctor.permissions_ok")

    def _embedder(self) -> Phrase:
        from assistant.index.embedder import awaits_download
        from assistant.index.vectors import embed_pending

        profile = self._profile
        if awaits_download(profile.settings) and not self._fix:
            return Phrase("doctor.not_downloaded")
        embedder = profile.embedder
        embedder.embed(["ready"])
        if self._fix:
            if refused := embed_pending(self._database, embedder, profile.context):
                raise UnavailableError("index.some_unembedded", count=refused)
        elif (previous := self._database.meta("embedder")) not in (None, embedder.name):
            return Phrase("doctor.embedder_changed", name=embedder.name, old=previous)
        elif waiting := self._count("unembedded"):
            return Phrase("doctor.embedder_behind", name=embedder.name, count=waiting)
        return Phrase("doctor.embedder_ok", name=embedder.name)

    def _index(self) -> Phrase:
        index = self._profile.index
        if self._fix:
            index.rebuild()
        if not index.is_sound():
            raise UnavailableError("doctor.index_bad")
        return Phrase(
            "doctor.index_rebuilt" if self._fix else "doctor.index_ok", count=self._count("vectors")
        )


def _is_exposed(path: Path) -> bool:
    """Windows keeps a user's folders private by other means than modes."""
    return os.name != "nt" and path.exists() and bool(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))
