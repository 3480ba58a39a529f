"""Brings the passages of some sources up to date. Each file is committed whole, so the work resumes."""

import hashlib
import os
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from assistant.core.catalogue import Phrase
from assistant.core.memory import Memory
from assistant.core.text import well_formed
from assistant.files.notes.document import Document
from assistant.files.notes.formats import Format, format_of, read
from assistant.files.notes.locations import Scan, covers, identity_of, is_address
from assistant.index import recognition
from assistant.profile import Profile
from assistant.store.sources.notes import NoteFile, NoteRegister, Source
from assistant.store.sources.skipped import SkippedError

# Some file systems keep times this coarsely, so a newer file could change again under the same stamp.
CLOCK_TICK_SECONDS = 2


@dataclass
class Outcome:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    skipped: dict[str, SkippedError] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)
    """Those of the skipped whose earlier passages stay."""
    passages_added: int = 0
    passages_removed: int = 0
    embedded: int = 0
    encodings: dict[str, str] = field(default_factory=dict)
    """Of the files that were read as other than UTF-8."""


class Sync:
    """One pass. Whoever runs it holds the notes lock."""

    def __init__(self, profile: Profile, sources: list[Source]) -> None:
        self._profile = profile
        self._sources = list(sources)
        self._register = NoteRegister(profile.store)
        self._now = profile.context.now()
        self._outcome = Outcome()
        self._known = {
            file.location: file
            for file in self._register.files()
            if any(covers(source.location, file.location) for source in sources)
        }
        self._gone: list[NoteFile] = []
        self._departed: dict[bytes | None, list[str]] = defaultdict(list)
        """The files that are gone, by digest, until they turn up elsewhere."""

    def run(self) -> Outcome:
        found = self._scan()
        due: list[str] = []
        for location, status in sorted(found.items()):
            file = self._known.get(location)
            if file and status and _is_up_to_date(file, status):
                self._count_as_unchanged(file)
            else:
                due.append(location)
        if due:
            with self._profile.context.progress(Phrase("notes.reading"), len(due)) as advance:
                for location in due:
                    self._refresh(self._known.get(location, NoteFile(location)), found[location])
                    advance(1)
        self._finish()
        return self._outcome

    def _scan(self) -> dict[str, os.stat_result | None]:
        """What there is to read: files with their status, and web pages. Works out which files are gone."""
        scan, skipped = Scan(), self._outcome.skipped
        pages: list[str] = []
        for position, source in enumerate(self._sources):
            if is_address(source.location):
                pages.append(source.location)
                continue
            # Below the folder's own identity stand the drives that are mounted inside it.
            before, *drives = (source.identity or "").split("\n")
            try:
                identity = identity_of(source.location, before or None)
            except SkippedError as error:
                skipped[source.location] = error
                continue
            drives = scan.add(source.location, os.path.realpath(self._profile.settings.home), drives)
            self._sources[position] = replace(source, identity=well_formed("\n".join([identity, *drives])))
            if not os.path.lexists(source.location):
                skipped[source.location] = SkippedError("deleted")
        found = {**scan.files, **dict.fromkeys(pages)}
        skipped |= {location: error for location, error in scan.skipped.items() if location not in found}
        away = [
            place for place, error in skipped.items() if error.cause in ("missing", "unmounted", "unreadable")
        ]
        for file in self._known.values():
            if file.location not in found:
                if holders := [place for place in away if covers(place, file.location)]:
                    self._outcome.kept.update(holders)
                else:
                    self._gone.append(file)
        with self._profile.database.transaction():
            # They may lose passages to other files before they are dropped, so none counts as read.
            for file in self._gone:
                self._register.save_file(NoteFile(file.location))
                if file.passages:
                    self._departed[file.digest].append(file.location)
        return found

    def _refresh(self, file: NoteFile, status: os.stat_result | None) -> None:
        is_settled = status and abs(time.time() - status.st_mtime) > CLOCK_TICK_SECONDS
        try:
            data, kind = _load(file.location, status)
        except SkippedError as error:  # With no stamp, the next sync tries again.
            self._skip(replace(file, stamp=None, problem=error))
            return
        stamp, digest = _stamp(status) if status and is_settled else None, hashlib.blake2b(data).digest()[:16]
        if digest == file.digest and file.has_text and not file.problem:
            self._register.save_file(replace(file, stamp=stamp))
            self._count_as_unchanged(file)
            return
        file = replace(file, stamp=stamp, digest=digest, problem=None)
        try:
            self._store(file, read(data, kind, self._encoding(file.location)), status)
        except SkippedError as error:
            with self._profile.database.transaction():
                # The user emptied a file, but a page may only have failed to show its text.
                if error.cause == "empty" and status:
                    self._outcome.passages_removed += self._register.drop_file(file.location)
                    file = replace(file, passages=0)
                self._skip(replace(file, problem=error))

    def _encoding(self, location: str) -> str | None:
        """The one that the user named for the nearest source that holds the file."""
        named = [source for source in self._sources if source.encoding and covers(source.location, location)]
        return max(named, key=lambda source: len(source.location)).encoding if named else None

    def _store(self, file: NoteFile, document: Document, status: os.stat_result | None) -> None:
        """Makes the document's passages the file's. One whose text is stored already keeps its vectors."""
        from assistant.files.notes.drafts import date_of, diary_day, drafts_of
        from assistant.files.notes.tasks import tasks_of

        store, outcome = self._profile.store, self._outcome
        written = date_of(document, file.location, self._now)
        drafts = drafts_of(document, file.location, written or self._modified(status))
        tasks = tasks_of(document, diary_day(file.location), self._now)
        text = "\n\n".join(filter(None, [document.title and f"# {document.title}", document.text]))
        if document.encoding:
            outcome.encodings[file.location] = document.encoding
        with store.database.transaction():
            self._register.save_file(file)
            self._register.keep_text(file.location, [document.title, *document.aliases], well_formed(text))
            self._register.keep_tasks(
                file.location, (replace(t, source=well_formed(file.location)) for t in tasks)
            )
            before = self._register.passages(file.location)
            own, after = _by_text(before), set()
            for draft in drafts:
                if same := own.get(draft.text) or self._orphans.get(draft.text):
                    old = same.pop()
                    said_at = draft.said_at if written else old.said_at
                    memory = store.update(
                        replace(old, source=draft.source, tags=draft.tags, said_at=said_at, when=draft.when),
                        None,
                    )
                else:
                    memory = store.insert(draft, None)
                    outcome.passages_added += 1
                self._register.assign(memory.id, file.location)
                after.add(memory)
            outdated = [memory.id for memories in own.values() for memory in memories]
            self._register.drop_passages(outdated)
        outcome.passages_removed += len(outdated)
        self._mention_blank_pages(file, document)
        if before and after == set(before):
            outcome.unchanged += 1
        elif before:
            outcome.updated.append(file.location)
        elif self._departed[file.digest]:
            self._departed[file.digest].pop()
            outcome.moved.append(file.location)
        else:
            outcome.added.append(file.location)

    def _mention_blank_pages(self, file: NoteFile, document: Document) -> None:
        """A few are usual in any book, but more mean that part of it is a scan."""
        blank = sum(not section.text for section in document.sections if section.page)
        if blank * 4 > (pages := len(document.sections)):
            warning = Phrase("notes.blank_pages", path=file.location, blank=blank, pages=pages)
            self._profile.context.warn(warning)

    @cached_property
    def _orphans(self) -> dict[str, list[Memory]]:
        """The passages of files that are gone, for whichever file now holds their text."""
        return _by_text([memory for file in self._gone for memory in self._register.passages(file.location)])

    def _modified(self, status: os.stat_result | None) -> datetime:
        seconds = min(status.st_mtime, self._now.timestamp()) if status else self._now.timestamp()
        return datetime.fromtimestamp(max(int(seconds), 0), self._now.tzinfo)

    def _count_as_unchanged(self, file: NoteFile) -> None:
        if not file.problem:
            self._outcome.unchanged += 1
            return
        self._outcome.skipped[file.location] = file.problem
        if file.passages:
            self._outcome.kept.add(file.location)

    def _skip(self, file: NoteFile) -> None:
        self._register.save_file(file)
        self._count_as_unchanged(file)

    def _finish(self) -> None:
        outcome = self._outcome
        for file in self._gone:
            outcome.passages_removed += self._register.drop_file(file.location)
        outcome.removed = sorted(location for locations in self._departed.values() for location in locations)
        with self._profile.database.transaction():
            for source in self._sources:
                problem = outcome.skipped.get(source.location)
                synced_at = source.synced_at if problem else self._now.isoformat()
                self._register.save_source(replace(source, synced_at=synced_at, problem=problem))


def _is_up_to_date(file: NoteFile, status: os.stat_result) -> bool:
    if file.stamp != _stamp(status):
        return False
    if file.problem is None:
        return file.has_text
    is_an_untried_scan = (file.problem.cause, file.problem.detail) == ("scanned", "")
    return not (is_an_untried_scan and recognition.is_installed())


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _load(location: str, status: os.stat_result | None) -> tuple[bytes, Format]:
    if status is None:
        from assistant.files.notes.web import fetch

        return fetch(location)
    kind = format_of(location) or Format.TEXT
    kind.check_size(status.st_size)
    try:
        return Path(location).read_bytes(), kind
    except OSError as error:
        raise SkippedError("unreadable", error.strerror) from error


def _by_text(memories: list[Memory]) -> dict[str, list[Memory]]:
    grouped = defaultdict(list)
    for memory in reversed(memories):  # They are popped from the end.
        grouped[memory.text].append(memory)
    return grouped
