"""Checks the record, the index and the services, and mends what can be made again from the record."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.core.errors import AssistantError, StoreError, UnavailableError, explained
from assistant.index import recognition
from assistant.operations.agenda import redating
from assistant.operations.upkeep import copies
from assistant.operations.upkeep.purge import purge, unfinished
from assistant.profile import Profile
from assistant.store.agenda import has_earlier_dates
from assistant.store.sources import attachments
from assistant.store.upkeep import checks

TRIAL_PLACE = "London"
# How each table that only indexes the record is checked, and made again.
_DERIVED = {
    "keywords": (checks.are_keywords_sound, checks.rebuild_keywords),
    "structure": (checks.is_structure_sound, checks.rebuild_structure),
}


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


def findings(context: Context, fix: bool) -> Iterator[Finding]:
    try:
        profile = Profile(context)
    except (AssistantError, OSError) as error:
        yield Finding("record", False, explained(error))
    else:
        with closing(profile):
            yield from _Health(profile, fix).findings()
    yield examined("model", lambda: _model(context.settings))
    yield examined("weather", lambda: _weather(context.settings))


class _Health:
    def __init__(self, profile: Profile, fix: bool) -> None:
        self._profile = profile
        self._database = profile.database
        self._fix = fix

    def findings(self) -> Iterator[Finding]:
        record = examined("record", self._record)
        yield record
        if not record.ok:  # Nothing more is written to it.
            return
        yield examined("keywords", lambda: self._derived("keywords"))
        yield examined("structure", lambda: self._derived("structure"))
        if has_earlier_dates(self._profile.store):
            yield examined("dates", lambda: redating.report(self._profile))
        if attachments.holders(self._database.connection):
            yield examined("attachments", self._attachments)
        yield examined("erasure", self._erasure)
        yield examined("backups", self._backups)
        yield examined("copies", self._copies)
        yield examined("permissions", self._permissions)
        yield examined("embedder", self._embedder)
        yield examined("index", self._index)

    def _record(self) -> Phrase:
        database = self._database
        checks.check_pages(database)
        if database.unwritable:
            raise StoreError("store.only_reading", **database.unwritable.phrase.values)
        return Phrase("doctor.record_ok", count=checks.count(database, "memories"), path=database.path)

    def _derived(self, part: str) -> Phrase:
        is_sound, rebuild = _DERIVED[part]
        if is_sound(self._profile.store):
            return Phrase(f"doctor.{part}_ok")
        if not self._fix:
            raise StoreError(f"doctor.{part}_bad")
        rebuild(self._profile.store)
        return Phrase("doctor.rebuilt")

    def _attachments(self) -> Phrase:
        if self._fix:
            list(recognition.reading(self._profile.store))
        if lost := attachments.missing(self._database.connection, self._database.path):
            raise StoreError("attachments.missing", count=len(lost))
        if not attachments.unread(self._profile.store):
            return Phrase("attachments.all_read")
        return Phrase(
            "attachments.still_reading" if recognition.is_installed() else "attachments.needs_the_extra"
        )

    def _erasure(self) -> Phrase:
        if ids := unfinished(self._database):
            if not self._fix:
                raise StoreError("doctor.purge_unfinished", ids=" ".join(f"#{number}" for number in ids))
            for reason in purge(self._profile.store, []).uncleaned.values():
                raise StoreError(reason.key, **reason.values)
        return Phrase("doctor.erasure_ok")

    def _backups(self) -> Phrase:
        database = self._database
        if checks.is_empty(database):
            return Phrase("doctor.nothing_to_back_up")
        if database.backups.is_stale():
            if not self._fix:
                raise StoreError("doctor.backups_stale", folder=database.backups.folder)
            with database.lock():
                database.back_up("daily")
        return Phrase("doctor.backups_ok", path=database.backups.latest())

    def _copies(self) -> Phrase:
        found = copies.status(self._profile)
        if found.target is None:
            return Phrase("copies.not_set_up")
        if self._fix and (found.failure or found.is_overdue):
            found = copies.back_up_now(self._profile)
        if late := copies.overdue(self._profile):
            raise StoreError(late.key, **late.values)
        fine = Phrase("copies.fine", count=found.copies, target=found.target, day=(found.copy_at or "")[:10])
        return Phrase("copies.failing", fine=fine, cause=found.failure) if found.failure else fine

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
        elif waiting := checks.count(self._database, "unembedded"):
            return Phrase("doctor.embedder_behind", name=embedder.name, count=waiting)
        return Phrase("doctor.embedder_ok", name=embedder.name)

    def _index(self) -> Phrase:
        index = self._profile.index
        if self._fix:
            index.rebuild()
        if not index.is_sound():
            raise UnavailableError("doctor.index_bad")
        key = "doctor.index_rebuilt" if self._fix else "doctor.index_ok"
        return Phrase(key, count=checks.count(self._database, "vectors"))


def _model(settings: Settings) -> Phrase:
    from assistant.remote.llm.providers import chosen_model

    spec = chosen_model(settings)
    if spec is None:
        return Phrase("doctor.offline")
    from langchain_core.messages import HumanMessage

    from assistant.core.resources import prompt
    from assistant.remote.llm.client import ModelClient

    client = ModelClient(settings, spec)
    try:
        client.complete(
            [HumanMessage(prompt("doctor_check"))], [], deadline=time.monotonic() + settings.timeout
        )
    except UnavailableError as error:
        raise UnavailableError("doctor.model_bad", cause=error.phrase) from error
    return Phrase("doctor.model_ok", model=spec, host=client.endpoint.host)


def _weather(settings: Settings) -> Phrase:
    from assistant.remote.weather import Weather

    try:  # A forecast from minutes ago says nothing of the service now.
        Weather(settings, cache_seconds=0).report(settings.city or TRIAL_PLACE)
    except UnavailableError as error:
        raise UnavailableError("doctor.weather_bad", cause=error.phrase) from error
    return Phrase("doctor.weather_ok", place=settings.city or TRIAL_PLACE)


def _is_exposed(path: Path) -> bool:
    """Windows keeps a user's folders private by other means than modes."""
    return os.name != "nt" and path.exists() and bool(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))
