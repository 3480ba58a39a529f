"""The HTTPS listener on the local network, which is open only while a device needs it."""

import asyncio
import ssl
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from assistant.operations.devices import pairing, register
from assistant.server.web import authority


class PhoneListener:
    def __init__(self, home: Path, protocol: Callable[[], asyncio.Protocol]) -> None:
        self._home, self._protocol = home, protocol
        self._context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._server: asyncio.Server | None = None
        self._port, self._issued = 0, (0, datetime.now(UTC))

    async def keep_up(self) -> None:
        """Opens it, renews its certificate or closes it, as the devices now require."""
        is_wanted = any(grant.is_direct for grant in pairing.expected(self._home))
        port = register.read(self._home).port
        if not is_wanted or port != self._port:
            self.close()
        if not is_wanted:
            return
        stamp, now = (self._home / authority.FILE).stat().st_mtime_ns, datetime.now(UTC)
        if stamp != self._issued[0] or abs(now - self._issued[1]) > authority.LEAF_LIFE / 3:
            authority.renew(self._home, self._context)
            self._issued = stamp, now
        if not self._server:
            loop = asyncio.get_running_loop()
            self._server = await loop.create_server(self._protocol, "0.0.0.0", port, ssl=self._context)
            self._port = port

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
