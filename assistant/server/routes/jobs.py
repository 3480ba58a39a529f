"""Long work in a thread: what it says is sent as it comes, and it is cancelled if the client leaves."""

import asyncio
import math
import threading
from collections.abc import Callable
from contextlib import suppress

import anyio
import anyio.to_thread
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from assistant.core.errors import CancelledError

QUIET_SECONDS = 5
_UNSENT = 64


class Job(Response):
    """`work` either gives one whole response to `reply`, or streams with `write`.

    An error before the first of them is an ordinary error response.
    """

    media_type = "text/event-stream"

    def __init__(self, work: Callable[["Job"], None], filler: bytes = b": working\n\n") -> None:
        super().__init__(headers={"cache-control": "no-store", "x-accel-buffering": "no"})
        del self.headers["content-length"]
        self.cancelled = threading.Event()
        self.is_streaming = False
        self._work, self._filler = work, filler
        self._room = threading.Semaphore(_UNSENT)
        self._outbox: asyncio.Queue[bytes | Response | Exception | None] = asyncio.Queue()

    def write(self, data: bytes) -> None:
        """Waits for a slow reader. Once the client has left, the data is dropped."""
        self.is_streaming = True
        while not self.cancelled.is_set():
            if self._room.acquire(timeout=0.1):
                return self._post(data)
        return None

    def reply(self, response: Response) -> None:
        self._post(response)

    def end(self) -> None:
        """Ends the stream, though the work may go on."""
        self._post(None)

    def _post(self, item: bytes | Response | Exception | None) -> None:
        with suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._outbox.put_nowait, item)

    def _run(self) -> None:
        try:
            if not self.cancelled.is_set():
                self._work(self)
        except CancelledError:
            pass
        except Exception as error:
            self._post(error)
        finally:
            self.end()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._loop = asyncio.get_running_loop()

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            self.cancelled.set()

        watching = asyncio.create_task(watch())
        working = asyncio.create_task(anyio.to_thread.run_sync(self._run))
        try:
            await self._send(scope, receive, send, watching)
        except BaseException:
            self.cancelled.set()
            raise
        finally:
            watching.cancel()
        await working

    async def _send(self, scope: Scope, receive: Receive, send: Send, watching: asyncio.Task[None]) -> None:
        has_begun = False
        while True:
            with anyio.move_on_after(QUIET_SECONDS if has_begun else math.inf) as quiet:
                item = await self._outbox.get()
            if quiet.cancelled_caught:
                item = self._filler
            elif isinstance(item, bytes):
                self._room.release()
            if isinstance(item, Exception):
                raise item
            if not isinstance(item, bytes):  # A finished response looks like a client that has left.
                watching.cancel()
            if isinstance(item, Response):
                return await item(scope, receive, send)
            if not has_begun:
                has_begun = True
                await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await send({"type": "http.response.body", "body": item or b"", "more_body": item is not None})
            if item is None:
                return None
