"""The server's life: it loads, listens, does its chores, and leaves."""

import asyncio
import ctypes
import errno
import os
import pkgutil
import platform
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path

import uvicorn

import assistant
from assistant.core.disk import private_folder
from assistant.core.errors import InputError
from assistant.operations.recall.search import warm_up
from assistant.operations.reminders.channels import channels
from assistant.server import address, control, keys
from assistant.server.address import Address
from assistant.server.app import application
from assistant.server.chores import Chores
from assistant.server.routes.commands import Runner
from assistant.server.state import State
from assistant.server.web.listener import PhoneListener

GRACE_SECONDS = 2
_M_ARENA_MAX = -8  # From glibc's malloc.h.


class Server(uvicorn.Server):
    """The caller has claimed the home."""

    def __init__(
        self,
        state: State,
        host: str,
        port: int,
        background: bool,
        on_ready: Callable[[Address], None],
        runner: Runner,
    ) -> None:
        config = uvicorn.Config(
            application(state, host, runner),
            log_level="warning",
            access_log=False,  # A query holds the user's words, or the calendar's key.
            proxy_headers=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        super().__init__(config)
        self._state, self._host, self._port = state, host, port
        self._background, self._on_ready = background, on_ready
        self._build = address.build()
        self._chores = Chores(state, background, lambda: setattr(self, "should_exit", True))
        self._phones = PhoneListener(state.home, self._connection)

    def serve_until_stopped(self) -> None:
        _share_one_heap()
        with ExitStack() as stack:
            stack.callback(self._state.profiles.close)
            stack.callback(self._chores.stop)
            sockets = [stack.enter_context(_listening(self._host, self._port))]
            if os.name != "nt":
                sockets.append(stack.enter_context(_users_socket(self._state.home)))
            _load_everything()
            with self._chores.log.faults():
                warm_up(self._state.first)
            self.run(sockets)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        assert sockets
        state, host = self._state, {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self._host, self._host)
        url = f"http://{f'[{host}]' if ':' in host else host}:{sockets[0].getsockname()[1]}"
        token = keys.token(state.home)
        where = Address(
            url=url,
            token=token,
            pid=os.getpid(),
            version=assistant.__version__,
            build=self._build,
            socket=sockets[1].getsockname() if sockets[1:] else None,
            calendar=keys.calendar_url(url, token, state.first.profile),
            background=self._background,
            rings=bool(channels(state.first)),
        )
        control.publish(state.home, where)
        self._chores.start()
        self._on_ready(where)

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:  # Once a second.
            with self._chores.log.faults():
                await self._phones.keep_up()
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._phones.close()
        await super().shutdown(sockets)

    def _connection(self) -> asyncio.Protocol:
        """What uvicorn makes for each connection to its own sockets."""
        return self.config.http_protocol_class(self.config, self.server_state, self.lifespan.state)  # type: ignore[call-arg]


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        key = "serve.port_taken" if error.errno == errno.EADDRINUSE else "serve.cannot_listen"
        raise InputError(key, host=host, port=port, cause=error.strerror) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or a reply in two parts waits 40 ms.
    return listener


@contextmanager
def _users_socket(home: Path) -> Iterator[socket.socket]:
    """In a folder that only the user can enter. A socket's path holds about a hundred bytes."""
    folder = home / "run"
    if len(os.fsencode(folder)) > 90:
        folder = Path(tempfile.mkdtemp(prefix="assistant-"))
    private_folder(folder).chmod(0o700)
    path = folder / "socket"
    path.unlink(missing_ok=True)
    try:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(path))
            path.chmod(0o600)
            listener.listen()
            yield listener
    finally:
        with suppress(OSError):
            path.unlink(missing_ok=True)
            folder.rmdir()


def _share_one_heap() -> None:
    """Or glibc gives each thread its own, and each stays as large as the heaviest request it has served."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _load_everything() -> None:
    """Two threads that import one package can deadlock, and an upgrade must not mix two versions here."""
    for package in ("agent", "search", "index", "operations", "understand"):
        root = import_module(f"assistant.{package}")
        for found in pkgutil.walk_packages(root.__path__, f"{root.__name__}."):
            with suppress(ImportError, ValueError):  # Whoever needs it meets the fault, and is told.
                import_module(found.name)
