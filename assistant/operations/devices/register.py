"""`devices.json`: the paired devices of every profile, and the codes that are waiting for one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from assistant.core.config import Settings
from assistant.core.disk import private_folder, replacing
from assistant.core.errors import StoreError

FILE = "devices.json"


class Grant(BaseModel):
    """What a code will open, and then what its device may."""

    profile: str
    list: str | None = None
    origin: str
    """Where the device finds the app, such as `https://home.local:8766`."""
    is_owner: bool = False
    """`assistant web` signed it in, so it may change the settings that all profiles share."""
    is_direct: bool = False
    """It needs the server's own HTTPS listener."""


class Invitation(Grant):
    digest: str
    expires_at: datetime
    wrong_tries: int = 0


class PushKeys(BaseModel):
    p256dh: str
    auth: str


class Subscription(BaseModel):
    """A browser's `PushSubscription`."""

    endpoint: str
    keys: PushKeys


class Device(Grant):
    id: int
    name: str
    digest: str
    last_seen: datetime
    push: Subscription | None = None


class Register(BaseModel):
    devices: list[Device] = []
    invitations: list[Invitation] = []
    last_id: int = 0
    addresses: list[str] = []
    """The origins given with `pair --url`, the latest last."""
    port: int = 8766
    """Of the HTTPS listener. It is part of the app's identity on a phone, so it is kept."""
    push_key: str | None = None


def read(home: Path) -> Register:
    try:
        return Register.model_validate_json((home / FILE).read_bytes())
    except FileNotFoundError:
        return Register()
    except ValidationError as error:
        raise StoreError("devices.damaged", path=home / FILE) from error


def subscribed(settings: Settings) -> list[Device]:
    """The profile's devices on which reminders ring."""
    return [d for d in read(settings.home).devices if d.push and d.profile == settings.profile]


@contextmanager
def editing(home: Path) -> Iterator[Register]:
    """Saves what the block changes, unless it fails. Commands and the server take turns."""
    from filelock import FileLock

    with FileLock(private_folder(home) / "devices.lock", mode=0o600):
        register = read(home)
        before = register.model_dump_json(indent=2)
        yield register
        if (after := register.model_dump_json(indent=2)) != before:
            with replacing(home / FILE) as part:
                part.write_text(after + "\n", "utf-8")
