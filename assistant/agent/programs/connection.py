"""A connection to one MCP server, held open on a thread of its own so that a browser keeps its page."""

import logging
import tempfile
import time
from concurrent.futures import Future, wait
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from typing import Any, TypeVar

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, SessionNotFoundError, StdioServerParameters, types
from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS, stdio_client
from mcp.client.streamable_http import streamable_http_client

from assistant import __version__
from assistant.core.catalogue import Phrase
from assistant.core.config import Settings
from assistant.core.context import Context
from assistant.core.disk import private_folder
from assistant.core.errors import InputError, UnavailableError
from assistant.core.text import printable, shortened
from assistant.remote.llm.providers import is_local

T = TypeVar("T")
LONGEST_START = 30.0
MOST_TOOLS = 100

# The library would print a traceback for each fault that is reported here in a sentence.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Connection:
    """It starts connecting at once. A server that hangs or dies closes it, with an UnavailableError."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings, self._server = name, settings, settings.mcp_servers[name]
        self._started = time.monotonic()
        self._ready: Future[tuple[Client, list[types.Tool]]] = Future()
        self._resources = ExitStack()
        self._log = self._resources.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
        self._portal = self._resources.enter_context(start_blocking_portal())
        self._holding = self._portal.start_task_soon(self._hold)
        self.is_open = True
        self.was_dropped = False
        """The server no longer knew the session, so it ran nothing and a new one may try again."""

    def tools(self, context: Context) -> list[types.Tool]:
        return self._connected(context)[1]

    def call(self, context: Context, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        client = self._connected(context)[0]
        calling: Future[types.CallToolResult] = self._portal.start_task_soon(
            client.call_tool, name, arguments
        )
        return self._await(context, calling, time.monotonic(), self._settings.timeout)

    def close(self) -> None:
        """Ends the server's process too."""
        if self.is_open:
            self.is_open = False
            self._portal.call(self._portal.stop, True)
            self._resources.close()

    def _connected(self, context: Context) -> tuple[Client, list[types.Tool]]:
        return self._await(context, self._ready, self._started, min(self._settings.timeout, LONGEST_START))

    def _await(self, context: Context, outcome: Future[T], since: float, seconds: float) -> T:
        try:
            while not wait([outcome], 0.05).done:
                context.check()
                if self._holding.done() and not outcome.done():
                    self._holding.result()
                if time.monotonic() - since > seconds:
                    raise UnavailableError("programs.no_answer", seconds=f"{seconds:g}")
            return outcome.result()
        except Exception as error:
            self.was_dropped = isinstance(error, SessionNotFoundError)
            is_refusal = isinstance(error, MCPError) and error.code != types.CONNECTION_CLOSED
            if is_refusal and not self.was_dropped and outcome is not self._ready:
                raise InputError(
                    "programs.unavailable", server=self._name, cause=self._cause(error)
                ) from None
            cause = self._cause(error)
            self.close()
            raise UnavailableError("programs.unavailable", server=self._name, cause=cause) from None
        except BaseException:  # Ctrl-C, or the caller has left. What the server was doing must not go on.
            self.close()
            raise

    def _cause(self, error: BaseException) -> Phrase | str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, UnavailableError):
            return error.phrase
        cause = str(error) or type(error).__name__
        if isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED:
            self._log.seek(max(self._log.seek(0, 2) - 1000, 0))
            cause = ": ".join([cause, *self._log.read().strip().splitlines()[-1:]])
        secrets = [
            secret.get_secret_value()
            for secret in (*self._server.env.values(), *self._server.headers.values())
        ]
        for secret in (self._server.url, *secrets, *(part for value in secrets for part in value.split())):
            cause = cause.replace(secret, "***") if secret and len(secret) > 6 else cause
        return printable(shortened(cause, 200))

    async def _hold(self) -> None:
        async with AsyncExitStack() as stack:
            me = types.Implementation(name="assistant", version=__version__)
            client = await stack.enter_async_context(Client(await self._transport(stack), client_info=me))
            page = await client.list_tools()
            tools = list(page.tools)
            while page.next_cursor and page.tools and len(tools) < MOST_TOOLS:
                page = await client.list_tools(cursor=page.next_cursor)
                tools += page.tools
            self._ready.set_result((client, tools[:MOST_TOOLS]))
            await anyio.sleep_forever()

    async def _transport(self, stack: AsyncExitStack) -> Any:
        server, caller = self._server, self._settings.environment
        if server.url and not server.command:
            headers = {name: value.get_secret_value() for name, value in server.headers.items()}
            http = httpx2.AsyncClient(headers=headers, timeout=None, trust_env=not is_local(server.url))
            return streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
        if server.url or not server.command:
            raise UnavailableError("programs.bad_entry", server=self._name)
        # The program gets what it needs to start, and none of the user's keys.
        env = {name: caller[name] for name in DEFAULT_INHERITED_ENV_VARS if name in caller}
        env |= {name: value.get_secret_value() for name, value in server.env.items()}
        command = str(Path(server.command).expanduser()) if server.command.startswith("~") else server.command
        # A browser leaves its snapshots where it runs.
        folder = private_folder(self._settings.profile_folder / "files")
        program = StdioServerParameters(command=command, args=server.args, env=env, cwd=folder)
        return stdio_client(program, self._log)
