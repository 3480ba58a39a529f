"""Where a notification can go."""

import hashlib
import html
import shutil
import subprocess
import sys
from dataclasses import dataclass, field

from assistant.core.config import Settings
from assistant.operations.devices.register import subscribed

DESKTOP, DEVICE = "desktop", "device "
TIMEOUT_SECONDS = 15
# The words are arguments, and never part of the script.
_APPLESCRIPT = "on run words_\ndisplay notification (item 2 of words_) with title (item 1 of words_)\nend run"


@dataclass(frozen=True)
class Channel:
    address: str = field(repr=False)
    """An Apprise address, which holds a secret, or `DESKTOP`, or `DEVICE` and a paired device's id."""

    @property
    def name(self) -> str:
        scheme, separator, _ = self.address.partition("://")
        is_ours = self.address.startswith((DESKTOP, DEVICE))
        return scheme + separator if separator or is_ours else "ASSISTANT_NOTIFY"

    @property
    def id(self) -> str:
        return hashlib.sha256(self.address.encode(errors="replace")).hexdigest()[:16]

    def send(self, settings: Settings, title: str, body: str, memory_id: int | None = None) -> bool:
        """On a device, a tap opens that memory."""
        if self.address == DESKTOP:
            return _on_the_desktop(settings, title, body)
        if self.address.startswith(DEVICE):
            from assistant.operations.devices import push

            return push.send(settings.home, int(self.address.removeprefix(DEVICE)), title, body, memory_id)
        from assistant.remote import notifications

        return notifications.send(self.address, title, body)


def channels(settings: Settings) -> list[Channel]:
    addresses = settings.notify.get_secret_value().split() if settings.notify else []
    has_a_screen = sys.platform == "darwin" or any(
        map(settings.environment.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    )
    desktop = [DESKTOP] if settings.desktop and has_a_screen and _notifier(settings) else []
    devices = [f"{DEVICE}{device.id}" for device in subscribed(settings)]
    return [Channel(address) for address in dict.fromkeys([*desktop, *addresses, *devices])]


def _notifier(settings: Settings) -> str | None:
    """Apprise's own desktop plugins need libraries that pip cannot install."""
    name = "osascript" if sys.platform == "darwin" else "notify-send"
    return shutil.which(name, path=settings.environment.get("PATH"))


def _on_the_desktop(settings: Settings, title: str, body: str) -> bool:
    if sys.platform == "darwin":
        arguments = ["-e", _APPLESCRIPT, title, body]
    else:  # It reads markup and backslash escapes in the body.
        escaped = html.escape(body, quote=False).replace("\\", "\\\\")
        arguments = ["--app-name=assistant", "--", title, escaped]
    try:
        subprocess.run(
            [_notifier(settings) or "", *arguments],
            env=settings.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True
