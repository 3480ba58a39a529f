"""Recovery keys and encrypted files, both in age's formats, so that the `age` tool reads them too."""

import errno
import os
import re
from pathlib import Path

import pyrage

from assistant.core.disk import flush_to_disk
from assistant.core.errors import InputError, StoreError
from assistant.core.text import decode

_LARGEST_KEY_FILE = 100_000
_HEADER = b"age-encryption.org/"


class RecoveryKey:
    """The keys in an age identity file. Copies are encrypted to the first, and opened with any."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError("copies.no_key", path=path)
        with path.open("rb") as file:
            text = decode(file.read(_LARGEST_KEY_FILE)) or ""
        # One that was typed from paper may be in lower case, or in groups.
        found = re.findall(r"AGE-SECRET-KEY-1[A-Z0-9]*", re.sub(r"[^\S\r\n]", "", text).upper())
        try:
            self._identities = [pyrage.x25519.Identity.from_str(key) for key in found]
        except pyrage.IdentityError as error:
            raise InputError("copies.mistyped_key", path=path) from error
        if not found:
            raise InputError("copies.not_a_key", path=path)
        self.path = path
        self.public_halves = [str(identity.to_public()) for identity in self._identities]

    def decrypt(self, sealed: Path, plain: Path, name: object) -> None:
        """`name` is what the user knows the file as."""
        try:
            with sealed.open("rb") as source, plain.open("wb") as out:
                pyrage.decrypt_io(source, out, self._identities)
        except (pyrage.DecryptError, OSError) as error:
            if getattr(error, "errno", None) in errno.errorcode:  # This disk's fault, and not the copy's.
                raise
            if "No matching keys" in str(error):
                raise InputError("copies.wrong_key", key=self.path, copy=name) from error
            raise InputError("copies.damaged", copy=name) from error


def write_key(path: Path, advice: str) -> None:
    """Makes a new key, below the advice as comments. It never replaces a file."""
    identity = pyrage.x25519.Identity.generate()
    comments = "".join(
        f"# {line}\n" for line in [*advice.splitlines(), f"public key: {identity.to_public()}"]
    )
    with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(f"{comments}{identity}\n")
    flush_to_disk(path)


def encrypt(plain: Path, sealed: Path, public_half: str) -> None:
    try:
        with plain.open("rb") as source, sealed.open("wb") as out:
            pyrage.encrypt_io(source, out, [pyrage.x25519.Recipient.from_str(public_half)])
    except (pyrage.EncryptError, pyrage.RecipientError) as error:
        raise StoreError("store.cannot_write", path=sealed, cause=error) from error


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER
