"""Attachments at a backup target. Each is sent once, and serves every copy of the record there."""

import filecmp
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.core.catalogue import Phrase
from assistant.core.errors import InputError, UnavailableError
from assistant.remote import targets
from assistant.store.database import Database
from assistant.store.sources import attachments

if TYPE_CHECKING:
    from assistant.store.upkeep.encryption import RecoveryKey


def _name(salt: str | None, public_half: str, digest: str) -> str:
    """It does not tell the target which file this is, and no other profile or key has it."""
    return attachments.digest_of(f"{salt} {public_half} {digest}".encode())[:40] + ".age"


def send(database: Database, address: str, public_half: str, erased: Iterable[str], scratch: Path) -> None:
    """Adds those that the target lacks, and deletes those that were purged."""
    from assistant.store.upkeep.encryption import encrypt

    salt, sealed, read_back = database.meta("salt"), scratch / "sealed", scratch / "read"
    held = {_name(salt, public_half, path.name): path for path in attachments.held(database.path)}
    gone = {_name(salt, public_half, digest) for digest in erased} - held.keys()
    if not (held or gone):
        return
    with targets.opened(f"{address}/{attachments.FOLDER}") as target:
        target.create()
        there = set(target.names())
        for name in there & {*gone, *(f"{name}.part" for name in gone)}:
            target.delete(name)
        for name in sorted(held.keys() - there):
            encrypt(held[name], sealed, public_half)
            target.put(sealed, f"{name}.part")
            target.get(f"{name}.part", read_back)
            if not filecmp.cmp(sealed, read_back, shallow=False):
                raise UnavailableError("copies.differs", target=targets.shown(address))
            target.rename(f"{name}.part", name)


def fetch(database: Database, address: str, key: "RecoveryKey", scratch: Path) -> None:
    """Brings back those that a restored record names and this machine lacks."""
    salt, sealed, plain = database.meta("salt"), scratch / "sealed", scratch / "file"
    if not (wanted := attachments.missing(database.connection, database.path)):
        return
    try:
        with targets.opened(f"{address}/{attachments.FOLDER}") as target:
            names = {_name(salt, half, digest) for digest in wanted for half in key.public_halves}
            for name in names.intersection(target.names()):
                target.get(name, sealed)
                with suppress(InputError):  # One damaged file must not cost the rest.
                    key.decrypt(sealed, plain, name)
                    attachments.keep(database.path, plain.read_bytes())
    except UnavailableError as error:  # The record is back, and the caller counts what is not.
        database.reporter.warn(Phrase("attachments.not_fetched", cause=error.phrase))
