"""A Chroma server in place of the embedded index."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx
from chromadb import HttpClient
from chromadb.api import ClientAPI
from chromadb.api.models.Collection import Collection
from chromadb.config import Settings
from pydantic import SecretStr

from assistant.core.errors import UnavailableError
from assistant.index.chroma.folder import index_lock
from assistant.store.database import Database
from assistant.store.locks import Rest

ANSWER_SECONDS = 5
WRITE_SECONDS = 120
_WRITES = ("upsert", "delete", "delete_collection")


class ChromaServer:
    def __init__(self, database: Database, url: str, token: SecretStr | None) -> None:
        self.name = urlsplit(url).netloc.rpartition("@")[2]  # Safe to show: no password.
        self._database = database
        self._url = url.rstrip("/")
        self._token = token.get_secret_value().strip() if token else ""
        # Chroma Cloud reads the first header, and a proxy before a server of one's own mostly the second.
        headers = {"X-Chroma-Token": self._token, "Authorization": f"Bearer {self._token}"}
        self._headers = headers if self._token else {}
        self._rest = Rest()
        self._client: ClientAPI | None = None

    @contextmanager
    def client(self) -> Iterator[ClientAPI]:
        client = self._client = self._client or self._call(self._connect)
        # The record keeps one position in the index, so its processes still take turns to write.
        with index_lock(self._database):
            yield client

    def is_open(self, client: ClientAPI) -> bool:
        return client is self._client

    def close(self) -> None:
        self._client = None

    def _connect(self) -> ClientAPI:
        if not (self._token.isascii() and self._token.isprintable()):
            raise UnavailableError("store.server_token", host=self.name)
        # Chroma would take what is not given from the environment, and from any `.env` nearby.
        settings = Settings(
            chroma_server_host=self._url, chroma_server_http_port=None, anonymized_telemetry=False
        )
        return HttpClient(self._url, headers=dict(self._headers), settings=settings)

    def _call(self, function: Callable[..., Any], /, *arguments: object, **options: object) -> Any:
        """Chroma's client has no timeout, so each of its calls gets a thread that can be left behind."""
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(function(*arguments, **options))
            except Exception as error:
                outcome.set_exception(error)

        with self._rest.attempt():
            threading.Thread(target=run, daemon=True).start()
            try:
                result = outcome.result(WRITE_SECONDS if function.__name__ in _WRITES else ANSWER_SECONDS)
            except (TimeoutError, httpx.TransportError):  # Their text may quote the token.
                raise UnavailableError("store.server_unreachable", host=self.name) from None
            except UnavailableError:
                raise
            except Exception:
                self._explain()
                raise
        return _Bounded(result, self._call) if isinstance(result, ClientAPI | Collection) else result

    def _explain(self) -> None:
        """The client's errors hide a reply's status, so the server is asked once more."""
        try:
            reply = httpx.get(
                f"{self._url}/api/v2/auth/identity", headers=self._headers, timeout=ANSWER_SECONDS
            )
        except (httpx.TransportError, httpx.InvalidURL):
            raise UnavailableError("store.server_unreachable", host=self.name) from None
        if reply.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise UnavailableError("store.server_token", host=self.name) from None
        if not reply.is_success:
            raise UnavailableError("store.server_failed", host=self.name, status=reply.status_code) from None


class _Bounded:
    """A client or a collection, whose every method is run by `call`."""

    def __init__(self, target: object, call: Callable[..., Any]) -> None:
        self._target, self._call = target, call

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._target, name)
        return partial(self._call, value) if callable(value) else value
