"""Where a phone finds the server: at an address that the user has, or at an HTTPS listener of its own."""

import ipaddress
import re
import socket
import ssl
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr

from assistant.core.config import Settings
from assistant.core.errors import InputError
from assistant.operations.devices import pairing, register
from assistant.operations.devices.register import Grant
from assistant.server.control import free_port
from assistant.server.web import authority

PATIENCE_SECONDS = 10
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "bridge", "tun", "utun", "wg", "vethernet")


def grant_for(settings: Settings, list_name: str | None, url: str | None, direct: bool = False) -> Grant:
    """With no `url`, a proxy's address that is known already, unless there is none or `direct` is set."""
    if url is not None:
        origin = _origin_of(url)
        with register.editing(settings.home) as kept:
            kept.addresses = [*(each for each in kept.addresses if each != origin), origin]
    elif direct or not (origin := _known_proxy(settings)):
        return Grant(profile=settings.profile, list=list_name, origin=_own(settings.home), is_direct=True)
    return Grant(profile=settings.profile, list=list_name, origin=origin)


def addresses() -> list[str]:
    """This machine's on private networks, the likeliest to be the Wi-Fi's first."""
    found = [
        (adapter.nice_name.lower().startswith(_VIRTUAL), not each.ip.startswith("192.168."), each.ip)
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if isinstance(each.ip, str)  # IPv4
        and not ((ip := ipaddress.ip_address(each.ip)).is_global or ip.is_loopback or ip.is_link_local)
    ]
    return [address for *_, address in sorted(found)]


def await_listener(home: Path) -> None:
    """The server opens it within a second of a code being made. Only ours can pass the handshake."""
    port, until = register.read(home).port, time.monotonic() + PATIENCE_SECONDS
    context = ssl.create_default_context(cadata=authority.public_pem(home).decode())
    while True:
        try:
            with socket.create_connection(("127.0.0.1", port), timeout=2) as line:
                return context.wrap_socket(line, server_hostname="localhost").close()
        except OSError as error:
            if time.monotonic() > until:
                raise InputError("devices.no_listener", port=port) from error
            time.sleep(0.1)


def _origin_of(url: str) -> str:
    """As a browser would write it."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"https://{url.strip()}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError as error:
        raise InputError("devices.bad_url", url=url[:100]) from error
    usual = {"http": 80, "https": 443}.get(parts.scheme)
    if not (usual and re.fullmatch(r"[\w.:-]+", host)) or parts.path.strip("/") or parts.username:
        raise InputError("devices.bad_url", url=url[:100])
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, usual) else f":{port}")


def _known_proxy(settings: Settings) -> str:
    given = [each for each in register.read(settings.home).addresses if each.startswith("https:")]
    # A bare public name. One with a scheme may be a chat app's page, and a short or local one has no TLS.
    names = re.findall(r"[^\s,]+", (settings.hosts or "").lower())
    listed = [n for n in names if re.fullmatch(r"([\w-]+\.)+(?!(local|lan)\b)[a-z]+(:\d+)?", n)]
    return given[-1] if given else _origin_of(listed[0]) if listed else ""


def _own(home: Path) -> str:
    """A name outlasts a change of address, but a phone finds it only if this machine answers to mDNS."""
    label, numbers = re.sub(r"[^a-z0-9-]", "", socket.gethostname().lower().partition(".")[0]), addresses()
    name = f"{label or 'assistant'}.local"
    announces = bool(label) and (sys.platform != "linux" or Path("/run/avahi-daemon/pid").exists())
    host = numbers[0] if numbers and not announces else name
    is_listening = any(grant.is_direct for grant in pairing.expected(home))
    with register.editing(home) as kept:
        if host not in authority.hosts(home):
            authority.create(home, [name], numbers)
        if not is_listening:
            kept.port = free_port(kept.port)
    return f"https://{host}:{kept.port}"
