"""Backups to a file, and encrypted copies that leave the machine: making them and bringing them back."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.core.errors import InputError, StoreError
from assistant.profile import Profile, record_path
from assistant.remote import targets
from assistant.store.database import Database
from assistant.store.sources import attachments
from assistant.store.upkeep import checks, offsite, restoring
from assistant.store.upkeep.backups import STAMP, obstacle_to_replacing, verify, write_copy
from assistant.store.upkeep.offsite import Arrangement, CopyName

if TYPE_CHECKING:
    from assistant.store.upkeep.encryption import RecoveryKey


@dataclass(frozen=True)
class Copied:
    file: str
    memories: int
    displaced: Path | None = None


@dataclass(frozen=True)
class BackupStatus:
    local_at: str | None
    """When the latest automatic backup on this disk was made."""
    target: str | None = None
    """Where encrypted copies go, if that is set up."""
    copy_at: str | None = None
    copies: int = 0
    failure: str | None = None
    """Why the last try to send one failed."""
    is_overdue: bool = False


def status(profile: Profile) -> BackupStatus:
    context, local_at = profile.context, None
    if latest := profile.database.backups.latest():
        with suppress(ValueError):  # The user may have put a file of their own there.
            made = datetime.strptime(latest.name[:17], STAMP).replace(tzinfo=UTC)
            local_at = made.astimezone(context.zone).isoformat()
    if (arrangement := Arrangement.of(profile.database.path)) is None:
        return BackupStatus(local_at)
    return BackupStatus(
        local_at,
        targets.shown(arrangement.target),
        arrangement.copies[-1].at.isoformat() if arrangement.copies else None,
        len(arrangement.copies),
        arrangement.failure.get(context.lang),
        arrangement.is_overdue(context.now()),
    )


def is_due(settings: Settings) -> bool:
    """Whether the day's encrypted copy is yet to be sent. It does not open the profile."""
    arrangement = Arrangement.of(record_path(settings))
    return arrangement is not None and arrangement.is_due(settings.clock())


def overdue(profile: Profile) -> Phrase | None:
    """What to say if the last good copy is over a week old."""
    try:
        found = status(profile)
    except StoreError as error:
        return error.phrase
    if not found.is_overdue:
        return None
    cause = found.failure or Phrase("copies.never_tried")
    return Phrase("copies.overdue", day=(found.copy_at or "")[:10], cause=cause)


def back_up(profile: Profile, target: Path) -> Copied:
    """Writes a backup to the file, or into the folder."""
    settings, database = profile.settings, profile.database
    target = target.expanduser().resolve()
    if target.is_dir():
        target /= f"assistant-{settings.profile_folder.name}-{settings.clock():{STAMP}}.db"
    if target.exists() and target.samefile(database.path):
        raise InputError("upkeep.inside_the_profiles", path=target)
    _check_outside(profile, target)
    if target.exists() and (obstacle := obstacle_to_replacing(target, database.connection)):
        raise InputError(f"upkeep.{obstacle}", path=target)

    def pack(copy: sqlite3.Connection) -> None:
        attachments.pack(database.path, copy)
        verify(copy)

    with database.explained(target):
        write_copy(database.connection, target, pack)
    return Copied(str(target), checks.count(database, "memories"))


def back_up_now(profile: Profile) -> BackupStatus:
    """Makes the day's backups again: the one on this disk and, if that is set up, the encrypted copy."""
    database = profile.database
    with database.lock():
        database.back_up("daily")
        if arrangement := Arrangement.of(database.path):
            offsite.send_and_record(database, arrangement, profile.context.now())
    return status(profile)


def set_up(profile: Profile, address: str, key_file: Path) -> Copied:
    """Makes the key if there is none, and the first copy. Until then, an earlier arrangement stands."""
    from assistant.remote.llm.providers import is_local
    from assistant.store.upkeep.encryption import RecoveryKey, write_key

    context, database = profile.context, profile.database
    address, key_file = targets.checked_address(address), key_file.expanduser().absolute()
    where = targets.shown(address)
    _check_outside(profile, key_file)
    if not targets.is_webdav(address):
        _check_outside(profile, Path(address))
        if key_file.resolve().is_relative_to(Path(address).resolve()):
            raise InputError("copies.key_with_the_copies", path=key_file)
    elif address.lower().startswith("http:") and not is_local(address) and targets.login(address):
        context.warn(Phrase("copies.password_in_the_clear"))
    with targets.opened(address) as target:
        target.create()
        there = CopyName.among(target.names())
    if not key_file.exists():
        write_key(key_file, context.say("copies.key_file", target=where))
    key = RecoveryKey(key_file)
    arrangement = Arrangement(target=address, public_half=key.public_halves[0])
    arrangement.is_another_disk = offsite.is_another_disk(address, database)
    with database.lock():
        earlier = None
        with suppress(StoreError):  # Setting it up again is the mend for an unreadable one.
            earlier = Arrangement.of(database.path)
        if earlier:
            arrangement.copies, arrangement.erased_files = earlier.copies, earlier.erased_files
            arrangement.namings = earlier.namings
        label = offsite.label_of(database.path.parent)
        has_copies = any(name.profile == label for name in _opened_by(key, there))
        if has_copies and not earlier and checks.is_empty(database):
            # An empty copy would become the one that a restore takes.
            raise InputError("copies.restore_first", target=where, key=key_file)
        name = offsite.send(database, arrangement, context.now(), key=key)
    if earlier and targets.shown(earlier.target) != where:
        context.warn(Phrase("copies.left_behind", target=targets.shown(earlier.target)))
    elif earlier and earlier.public_half != arrangement.public_half:
        context.warn(Phrase("copies.old_key"))
    if targets.is_webdav(address) and urlsplit(address).password:
        kept_in = database.path.with_name(offsite.FILE)
        context.inform(Phrase("copies.password_kept", path=kept_in, host=urlsplit(address).hostname))
    if arrangement.others:
        context.warn(Phrase("copies.others", count=len(arrangement.others)))
    if not (targets.is_webdav(address) or arrangement.is_another_disk):
        context.warn(Phrase("copies.same_disk", target=where))
    return Copied(_joined(where, name), checks.count(database, "memories"))


def replace_erased(profile: Profile) -> Copied:
    """Sends a fresh copy, and then deletes those that hold what has been purged."""
    database = profile.database
    with database.lock():
        arrangement = _arranged(profile)
        name = offsite.send_and_record(database, arrangement, profile.context.now(), replace=True)
    return Copied(_joined(targets.shown(arrangement.target), name), checks.count(database, "memories"))


def stop(profile: Profile) -> str:
    """Returns the target, where the copies stay."""
    with profile.database.lock():
        address = _arranged(profile).target
        profile.database.path.with_name(offsite.FILE).unlink()
    return targets.shown(address)


def restore(context: Context, source: str, key_file: Path | None = None) -> Copied:
    """From a backup, an encrypted copy, or a target's newest. The record may be too damaged to open."""
    from assistant.store.upkeep.encryption import RecoveryKey, is_encrypted

    settings, address = context.settings, targets.checked_address(source)
    path, record = Path(address), record_path(settings)
    if not (targets.is_webdav(address) or path.exists()):
        raise InputError("upkeep.no_such_backup", path=path)
    if path.is_file() and not is_encrypted(path) and not (key_file and path.suffix == ".age"):
        name, displaced = source, restoring.restore(record, path, settings.lock_timeout, context)
    elif key_file is None:
        raise InputError("copies.needs_key", copy=targets.shown(address))
    else:
        with restoring.staging(record) as folder:
            plain = folder / "opened"
            name = _open_copy(context, address, key := RecoveryKey(key_file.expanduser()), plain)
            displaced = restoring.restore(record, plain, settings.lock_timeout, context, name)
            with closing(Database(record, settings.lock_timeout, reporter=context)) as database:
                offsite.fetch_files(database, _parted(address)[0], key, folder)
    with closing(Profile(context)) as profile:
        if lost := attachments.missing(profile.database.connection, record):
            context.warn(Phrase("attachments.missing", count=len(lost)))
        if key_file and not record.with_name(offsite.FILE).exists():
            context.inform(Phrase("copies.resume"))
        return Copied(name, checks.count(profile.database, "memories"), displaced)


def _parted(address: str) -> tuple[str, list[str]]:
    """The target and, if the address names one copy there, that copy."""
    if not targets.is_webdav(address):
        return (str(Path(address).parent), [Path(address).name]) if Path(address).is_file() else (address, [])
    target, _, name = address.rpartition("/")
    return (target, [unquote(name)]) if name.endswith(".age") else (address, [])


def _open_copy(context: Context, address: str, key: "RecoveryKey", plain: Path) -> str:
    """Decrypts the copy that the address names, or else the target's newest, and returns where it is."""
    address, names = _parted(address)
    where, sealed = targets.shown(address), plain.with_name("sealed")
    with targets.opened(address) as target:
        names = names or _candidates(context, key, CopyName.among(target.names()), where)
        target.get(names[-1], sealed)
    try:
        key.decrypt(sealed, plain, _joined(where, names[-1]))
    except InputError as error:
        if names[:-1]:
            raise InputError(
                "copies.try_older", cause=error.phrase, copy=_joined(where, names[-2])
            ) from error
        raise
    return _joined(where, names[-1])


def _candidates(context: Context, key: "RecoveryKey", there: list[CopyName], where: str) -> list[str]:
    """This profile's copies, oldest first. A profile that is yet to be made takes the only one there."""
    if not there:
        raise InputError("copies.none_there", target=where)
    if not (ours := _opened_by(key, there)):
        raise InputError("copies.wrong_key", key=key.path, copy=where)
    label, labels = offsite.label_of(context.settings.profile_folder), {name.profile for name in ours}
    if len(labels) == 1 and not record_path(context.settings).exists():
        [label] = labels
    rest = ", ".join(sorted(unquote(other.replace("=", "%")) for other in labels - {label}))
    if label not in labels:
        raise InputError("copies.other_profiles_only", target=where, names=rest)
    if rest:
        context.inform(Phrase("copies.other_profiles", names=rest))
    return [str(name) for name in ours if name.profile == label]


def _opened_by(key: "RecoveryKey", names: list[CopyName]) -> list[CopyName]:
    return [name for name in names if any(half.endswith(name.key) for half in key.public_halves)]


def _joined(where: str, name: str) -> str:
    return f"{where}/{quote(name, '=')}" if targets.is_webdav(where) else str(Path(where) / name)


def _arranged(profile: Profile) -> Arrangement:
    if (arrangement := Arrangement.of(profile.database.path)) is None:
        raise InputError("copies.not_set_up")
    return arrangement


def _check_outside(profile: Profile, path: Path) -> None:
    if path.resolve().is_relative_to((profile.settings.home / "profiles").resolve()):
        raise InputError("upkeep.inside_the_profiles", path=path)
    if not path.parent.is_dir():
        raise InputError("upkeep.no_folder", folder=path.parent)
