"""A Chroma server in place of the embedded index."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import urlsplit

import httpx
from chromadb.api import ClientAPI
from chromadb.api.client import Client
from chromadb.auth import UserIdentity
from chromadb.config import Settings
from pydantic import SecretStr

from assistant.errors import UnavailableError
from assistant.index.chroma.folder import index_lock
from assistant.store.database import Database
from assistant.store.locks import Rest

ANSWER_SECONDS = 5
WRITE_SECONDS = 120


class ChromaServer:
    def __init__(self, database: Database, url: str, token: SecretStr | None) -> None:
        self.name = urlsplit(url).netloc.rpartition("@")[2]  # Safe to show: no password.
        self._database = database
        self._url = url.rstrip("/")
        self._token = token.get_secret_value().strip() if token else ""
        self._rest = Rest()

    @contextmanager
    def client(self) -> Iterator[ClientAPI]:
        with self._rest.attempt():
            try:
                client = self._client
                # The record keeps one position in the index, so its processes still take turns.
                with index_lock(self._database):
                    yield client
            except (httpx.TransportError, httpx.InvalidURL):  # Their text may quote the token.
                raise UnavailableError("store.server_unreachable", host=self.name) from None

    def close(self) -> None:
        vars(self).pop("_client", None)

    @cached_property
    def _client(self) -> ClientAPI:
        # Chroma Cloud reads the first header, and a proxy before a server of one's own mostly the second.
        headers = {"X-Chroma-Token": self._token, "Authorization": f"Bearer {self._token}"}
        if not (self._token.isascii() and self._token.isprintable()):
            raise UnavailableError("store.server_token", host=self.name)
        session = httpx.Client(
            headers={"Content-Type": "application/json", **(headers if self._token else {})},
            event_hooks={"request": [_set_timeout], "response": [self._check]},
        )
        settings = Settings(
            chroma_api_impl="chromadb.api.fastapi.FastAPI",
            chroma_server_host=self._url,
            chroma_server_http_port=0,  # Required, though the address holds it.
            anonymized_telemetry=False,
        )
        return _ClientOver(session, settings)

    def _check(self, response: httpx.Response) -> None:
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise UnavailableError("store.server_token", host=self.name)
        # Chroma's own errors are JSON. Anything else comes from a proxy or some other program.
        if not response.is_success and "json" not in response.headers.get("content-type", ""):
            raise UnavailableError("store.server_failed", host=self.name, status=response.status_code)


def _set_timeout(request: httpx.Request) -> None:
    is_write = request.method == "DELETE" or request.url.path.endswith(("/upsert", "/delete"))
    seconds = WRITE_SECONDS if is_write else ANSWER_SECONDS
    request.extensions["timeout"] = httpx.Timeout(seconds, connect=ANSWER_SECONDS).as_dict()


class _ClientOver(Client):
    """Chroma's client has no timeout and makes requests as it is built, so it gets our session."""

    def __init__(self, session: httpx.Client, settings: Settings) -> None:
        self._session = session
        super().__init__(settings=settings)

    def get_user_identity(self) -> UserIdentity:
        """The first request."""
        self._server._session = self._session  # type: ignore[attr-defined]
        return self._server.get_user_identity()

    def _validate_tenant_database(self, tenant: str, database: str) -> None:
        """This would use a second session. Opening a collection checks the same."""
