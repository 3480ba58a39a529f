"""Sends encrypted copies of the record to a target, and keeps the list of those that it sent.

The list lives beside the record and not in it, so that no backup holds a WebDAV password and a restore does
not rewind it. Only copies on the list are ever deleted: another machine may use the same target.
"""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from pydantic import AwareDatetime, BaseModel, ValidationError

from assistant.core.catalogue import Phrase
from assistant.core.context import Context
from assistant.core.disk import private_folder, replacing
from assistant.core.errors import AssistantError, InputError, StoreError, UnavailableError, explained
from assistant.remote import targets
from assistant.store.database import Database
from assistant.store.sources import attachments
from assistant.store.upkeep.backups import STAMP

if TYPE_CHECKING:
    from assistant.store.upkeep.encryption import RecoveryKey

FILE = "copies.json"
RETRY = timedelta(hours=1)
OVERDUE = timedelta(days=7)
LATEST, KEPT = 3, {"%F": 7, "%G-%V": 5, "%Y-%m": 12}
"""The latest copies stay, and the last of each of so many days, weeks and months that have one."""
_NAME = re.compile(r"assistant-(.+)-(\d{4}-\d\d-\d\d-\d{6})-([a-z0-9]{8})\.db\.age")


class CopyName(NamedTuple):
    """They sort by age. `key` is the end of the public key, which tells whose copy it is."""

    stamp: str
    profile: str
    key: str

    def __str__(self) -> str:
        return f"assistant-{self.profile}-{self.stamp}-{self.key}.db.age"

    @classmethod
    def among(cls, names: Iterable[str]) -> list[Self]:
        """Oldest first."""
        return sorted(cls(found[2], found[1], found[3]) for found in map(_NAME.fullmatch, names) if found)


def label_of(folder: Path) -> str:
    """A profile's part of its copies' names. Servers disagree about `%` in a name."""
    return folder.name.replace("%", "=")


class SentCopy(BaseModel):
    name: str
    at: AwareDatetime
    last_memory: int
    last_turn: int
    """Ids only grow, so these two tell what a copy may hold without its being opened."""
    holds_erased: bool = False


class Arrangement(BaseModel):
    """Where one profile's copies go, and how that has gone."""

    target: str
    public_half: str
    is_another_disk: bool = False
    copies: list[SentCopy] = []
    """Oldest first."""
    others: list[str] = []
    """Copies of a profile of this name, with this key, that another installation left at the target."""
    erased_files: set[str] = set()
    """Purged attachments, which the next copy deletes from the target."""
    namings: set[str] = set()
    """Each that attachments were sent under. A new key, or a restore of another record, begins another."""
    tried_at: AwareDatetime | None = None
    failure: dict[str, str] = {}
    """Why the last try failed, by language."""

    @classmethod
    def of(cls, record: Path) -> Self | None:
        path = record.with_name(FILE)
        try:
            return cls.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError as error:
            raise StoreError("copies.unreadable", path=path) from error

    def save(self, database: Database) -> None:
        """The caller holds the record's lock."""
        with replacing(database.path.with_name(FILE)) as part:
            part.write_text(self.model_dump_json(indent=1), "utf-8")

    def is_due(self, now: datetime) -> bool:
        if self.copies and self.copies[-1].at.astimezone(now.tzinfo).date() == now.date():
            return False
        return not (self.tried_at and self.tried_at.date() == now.date() and abs(now - self.tried_at) < RETRY)

    def is_overdue(self, now: datetime) -> bool:
        return not self.copies or now - self.copies[-1].at > OVERDUE


def send_if_due(database: Database, context: Context) -> None:
    """Makes the day's copy. A failure is tried again hourly, and is a warning once a day."""
    now, is_news = context.now(), True
    try:
        if database.unwritable or not ((seen := Arrangement.of(database.path)) and seen.is_due(now)):
            return
        with database.lock():
            if (arrangement := Arrangement.of(database.path)) and arrangement.is_due(now):
                tried = arrangement.tried_at
                is_news = not (arrangement.failure and tried and tried.date() == now.date())
                send_and_record(database, arrangement, now)
    except (AssistantError, OSError) as error:
        if is_news:
            context.warn(Phrase("copies.not_sent", cause=explained(error)))


def send_and_record(
    database: Database, arrangement: Arrangement, now: datetime, replace: bool = False
) -> str:
    """Like `send`, and keeps the try and its failure. Others then need not wait for the lock to learn it."""
    arrangement.tried_at = now
    arrangement.save(database)
    try:
        return send(database, arrangement, now, replace)
    except (AssistantError, OSError) as error:
        arrangement.failure = {"en": explained(error).say("en"), "zh": explained(error).say("zh")}
        arrangement.save(database)
        raise


def send(
    database: Database,
    arrangement: Arrangement,
    now: datetime,
    replace: bool = False,
    key: "RecoveryKey | None" = None,
) -> str:
    """Adds a copy and returns its name. Only then do older ones go: with `replace`, those with erased text.

    With the key at hand, the copy is opened too. The caller holds the record's lock.
    """
    from assistant.store.upkeep.encryption import encrypt

    label, key_end = label_of(database.path.parent), arrangement.public_half[-8:]
    with _scratch(database) as folder, targets.opened(arrangement.target) as target:
        names = target.names()
        if arrangement.is_another_disk and not is_another_disk(arrangement.target, database):
            raise UnavailableError("copies.unplugged", target=arrangement.target)
        there = [name for name in CopyName.among(names) if (name.profile, name.key) == (label, key_end)]
        name = str(CopyName(_next_stamp(now, there), label, key_end))
        plain, sealed = folder / "plain", folder / "sealed"
        database.copy_to(plain)
        # Read after the copy, so that they cover all that it holds.
        last_memory, last_turn = (
            database.value("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]) or 0
            for table in ("memories", "turns")
        )
        _send_files(database, arrangement, sealed)  # First, so that no copy names one that is not there.
        encrypt(plain, sealed, arrangement.public_half)
        plain.unlink()
        if key:
            key.decrypt(sealed, plain, name)
        # One name for every try, so that what a kill left is overwritten by the next.
        targets.put_checked(target, sealed, name, f"assistant-{label}-{key_end}.part")
        copies = [copy for copy in arrangement.copies if copy.name in names]
        arrangement.others = [str(other) for other in there if str(other) not in {c.name for c in copies}]
        fresh = SentCopy(name=name, at=now, last_memory=last_memory, last_turn=last_turn)
        arrangement.copies, arrangement.failure = [*copies, fresh], {}
        arrangement.save(database)
        kept = kept_of([copy for copy in arrangement.copies if not (replace and copy.holds_erased)])
        for copy in copies:
            if copy.name not in kept:
                target.delete(copy.name)
                arrangement.copies.remove(copy)
                arrangement.save(database)
    return name


def _naming(database: Database, public_half: str) -> str:
    return f"{database.meta('salt')} {public_half}"


def _file_name(naming: str, digest: str) -> str:
    """It does not tell the target which file this is, and no other profile or key has it."""
    return attachments.digest_of(f"{naming} {digest}".encode())[:40] + ".age"


def _send_files(database: Database, arrangement: Arrangement, sealed: Path) -> None:
    """Adds the attachments that the target lacks, and deletes the purged. Each serves every copy there."""
    from assistant.store.upkeep.encryption import encrypt

    held, naming = attachments.held(database.path), _naming(database, arrangement.public_half)
    erased = arrangement.erased_files - {path.name for path in held}
    if held or erased:
        arrangement.namings.add(naming)
        gone = {_file_name(each, digest) for each in arrangement.namings for digest in erased}
        with targets.opened(f"{arrangement.target}/{attachments.FOLDER}") as target:
            target.create()
            there = set(target.names())
            for name in there & {*gone, *(f"{name}.part" for name in gone)}:
                target.delete(name)
            for path in held:
                if (name := _file_name(naming, path.name)) not in there:
                    encrypt(path, sealed, arrangement.public_half)
                    targets.put_checked(target, sealed, name, f"{name}.part")
    arrangement.erased_files = set()


def fetch_files(database: Database, address: str, key: "RecoveryKey", scratch: Path) -> None:
    """Brings back the attachments that a restored record names and this machine lacks."""
    if not (wanted := attachments.missing(database.connection, database.path)):
        return
    names = {_file_name(_naming(database, half), digest) for digest in wanted for half in key.public_halves}
    sealed, plain = scratch / "sealed", scratch / "file"
    try:
        with targets.opened(f"{address}/{attachments.FOLDER}") as target:
            for name in names.intersection(target.names()):
                target.get(name, sealed)
                with suppress(InputError):  # One damaged file must not cost the rest.
                    key.decrypt(sealed, plain, name)
                    attachments.keep(database.path, plain.read_bytes())
    except UnavailableError as error:  # The record is back, and the caller counts what is not.
        database.reporter.warn(Phrase("attachments.not_fetched", cause=error.phrase))


def kept_of(copies: list[SentCopy]) -> set[str]:
    kept = {copy.name for copy in copies[-LATEST:]}
    for period, count in KEPT.items():
        last_of_each = {copy.at.strftime(period): copy.name for copy in copies}
        kept.update([*last_of_each.values()][-count:])
    return kept


def mark_erased(database: Database, holds: Callable[[SentCopy], bool], files: set[str]) -> Arrangement | None:
    """Marks the copies that hold what a purge erases. The caller holds the record's lock."""
    if arrangement := Arrangement.of(database.path):
        for copy in arrangement.copies:
            copy.holds_erased |= holds(copy)
        arrangement.erased_files |= files
        arrangement.save(database)
    return arrangement


def is_another_disk(address: str, database: Database) -> bool:
    """The folder where a disk is mounted stays when it is unplugged, and is then on the record's disk."""
    return not targets.is_webdav(address) and Path(address).stat().st_dev != database.path.stat().st_dev


@contextmanager
def _scratch(database: Database) -> Iterator[Path]:
    """A private folder for the unencrypted file. After a kill, the backups' next sweep removes it."""
    database.backups.sweep()
    with tempfile.TemporaryDirectory(".part", ".copy.", private_folder(database.backups.folder)) as folder:
        yield Path(folder)


def _next_stamp(now: datetime, there: list[CopyName]) -> str:
    """Later than every copy's, even if the clock has gone back: a restore takes the last name."""
    stamps = [datetime.strptime(name.stamp, STAMP).replace(tzinfo=UTC) for name in there[-1:]]
    return f"{max([now.astimezone(UTC), *(stamp + timedelta(seconds=1) for stamp in stamps)]):{STAMP}}"
