"""Gives out codes, trades each for a device's key, and takes keys back."""

import hashlib
import re
import secrets
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel

from assistant.core.errors import InputError
from assistant.core.text import printable, well_formed
from assistant.operations.devices import register
from assistant.operations.devices.register import Device, Grant, Invitation

CODE_LIFE = timedelta(minutes=10)
MOST_WRONG_TRIES = 5
_SEEN_EVERY = timedelta(minutes=5)
# Crockford's base 32, in which the letters that look like digits are read as those digits.
_ALPHABET, _LOOKALIKES = "0123456789ABCDEFGHJKMNPQRSTVWXYZ", str.maketrans("OIL", "011")


class PairingCode(BaseModel):
    code: str
    url: str
    expires_at: datetime


class ListedDevice(BaseModel):
    id: int
    name: str
    profile: str
    list: str | None
    last_seen: datetime
    notified: bool

    @classmethod
    def of(cls, device: Device) -> "ListedDevice":
        return cls(**device.model_dump(), notified=device.push is not None)


def invite(home: Path, grant: Grant) -> PairingCode:
    letters, now = "".join(secrets.choice(_ALPHABET) for _ in range(8)), _now()
    invitation = Invitation(**grant.model_dump(), digest=_digest(letters), expires_at=now + CODE_LIFE)
    with register.editing(home) as kept:
        kept.invitations = [*_waiting(kept), invitation]
    code = f"{letters[:4]}-{letters[4:]}"
    # A browser sends no fragment, so the code stays out of a proxy's log.
    url = f"{grant.origin}/#pair={code}"
    return PairingCode(code=code, url=url, expires_at=invitation.expires_at.astimezone())


def redeem(home: Path, code: str, name: str, origin: str | None, old_key: str) -> tuple[Device, str]:
    """The device and its key. A browser that pairs again is not listed twice."""
    typed = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", code)).upper().translate(_LOOKALIKES)
    with register.editing(home) as kept:
        kept.invitations = _waiting(kept)
        if found := next((each for each in kept.invitations if each.digest == _digest(typed)), None):
            kept.invitations.remove(found)
            key, old, origin = secrets.token_urlsafe(32), _holder(kept, old_key), origin or found.origin
            is_again = old and (old.profile, old.list, old.origin) == (found.profile, found.list, origin)
            key = old_key if is_again else key  # Its other tabs may be using it.
            device = Device(
                **found.model_dump(exclude={"digest", "origin"}),
                origin=origin,
                id=kept.last_id + 1,
                name=" ".join(printable(well_formed(name)).split()) or f"#{kept.last_id + 1}",
                digest=_digest(key),
                last_seen=_now(),
            )
            if old and is_again:
                device.id, device.push = old.id, old.push
            kept.devices = [*(each for each in kept.devices if each is not old), device]
            kept.last_id = max(kept.last_id, device.id)
            return device, key
        for invitation in kept.invitations:
            invitation.wrong_tries += 1
    raise InputError("devices.bad_code")


def recognised(home: Path, key: str) -> Device | None:
    """Read for each request, so that a revoked key stops at once."""
    device = _holder(register.read(home), key)
    if device and abs(_now() - device.last_seen) > _SEEN_EVERY:
        with suppress(OSError), register.editing(home) as kept:  # Reading must work on a full disk.
            if same := _holder(kept, key):
                same.last_seen = _now()
    return device


def listed(home: Path, profile: str | None = None) -> list[ListedDevice]:
    return [ListedDevice.of(d) for d in register.read(home).devices if profile in (None, d.profile)]


def revoke(home: Path, device_id: int, profile: str | None = None) -> ListedDevice:
    with register.editing(home) as kept:
        for device in kept.devices:
            if device.id == device_id and profile in (None, device.profile):
                kept.devices.remove(device)
                # It may have asked for a code with which to come back.
                kept.invitations = [each for each in kept.invitations if each.profile != device.profile]
                return ListedDevice.of(device)
    raise InputError("devices.unknown", id=device_id)


def expected(home: Path) -> list[Grant]:
    """Whoever may call: the devices, and those that still have time to pair."""
    kept = register.read(home)
    return [*kept.devices, *_waiting(kept)]


def _holder(kept: register.Register, key: str) -> Device | None:
    return next((device for device in kept.devices if device.digest == _digest(key)), None)


def _waiting(kept: register.Register) -> list[Invitation]:
    return [i for i in kept.invitations if i.expires_at > _now() and i.wrong_tries < MOST_WRONG_TRIES]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _now() -> datetime:
    """The real time, whatever `now` is set to: a code must expire."""
    return datetime.now(UTC).replace(microsecond=0)
