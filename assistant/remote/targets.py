"""The places that keep encrypted backups: a folder, or a WebDAV server."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from urllib.parse import unquote, urlsplit

from assistant.core.catalogue import Phrase
from assistant.core.disk import flush_to_disk
from assistant.core.errors import InputError, UnavailableError, explained

if TYPE_CHECKING:
    from webdav4.client import Client

CONNECT_SECONDS, SILENT_SECONDS = 10, 60
_CAUSES = {401: "copies.refused", 403: "copies.refused", 404: "copies.not_there", 507: "copies.full"}


class Target(Protocol):
    def create(self) -> None:
        """Makes the last part of the path, if it is missing."""

    def names(self) -> list[str]: ...

    def put(self, file: Path, name: str) -> None: ...

    def get(self, name: str, file: Path) -> None: ...

    def rename(self, name: str, new_name: str) -> None: ...

    def delete(self, name: str) -> None: ...


def is_webdav(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def checked_address(address: str) -> str:
    """A folder's whole path, or a WebDAV address that can be used."""
    address = address.strip()
    if address and "://" not in address:
        return str(Path(address).expanduser().absolute())
    with suppress(ValueError):
        parts = urlsplit(address)
        if is_webdav(address) and parts.hostname and parts.port != 0 and not (parts.query or parts.fragment):
            return address.rstrip("/")
    raise InputError("copies.bad_target")


def shown(address: str) -> str:
    """The address without its user and password."""
    if not is_webdav(address):
        return address
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


@contextmanager
def opened(address: str) -> Iterator[Target]:
    """Within it, a failure of the target is an UnavailableError."""
    if not is_webdav(address):
        try:
            yield _Folder(Path(address))
        except OSError as error:
            raise UnavailableError("copies.failed", target=address, cause=explained(error)) from error
        return
    from xml.etree.ElementTree import ParseError

    import httpx
    from webdav4.client import Client, ClientError, InsufficientStorage, ResourceNotFound

    from assistant.remote.llm.providers import is_local

    parts = urlsplit(address)
    try:
        client = Client(
            shown(address),
            auth=(unquote(parts.username), unquote(parts.password or "")) if parts.username else None,
            retry=False,
            timeout=httpx.Timeout(SILENT_SECONDS, connect=CONNECT_SECONDS),
            transport=httpx.HTTPTransport() if is_local(address) else None,  # Never through a proxy.
        )
        with client.http:
            yield _WebDav(client)
    except (ClientError, httpx.HTTPError, httpx.InvalidURL, ParseError, ValueError, OSError) as error:
        status = getattr(getattr(error, "response", None), "status_code", 0)
        status = {ResourceNotFound: 404, InsufficientStorage: 507}.get(type(error), status)
        other = Phrase("copies.no_answer", cause=str(error).partition("\n")[0] or type(error).__name__)
        cause = Phrase(_CAUSES[status]) if status in _CAUSES else other
        raise UnavailableError("copies.failed", target=shown(address), cause=cause) from error


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def create(self) -> None:
        self._path.mkdir(mode=0o700, exist_ok=True)

    def names(self) -> list[str]:
        return [path.name for path in self._path.iterdir()]

    def put(self, file: Path, name: str) -> None:
        shutil.copyfile(file, self._path / name)
        flush_to_disk(self._path / name)

    def get(self, name: str, file: Path) -> None:
        shutil.copyfile(self._path / name, file)

    def rename(self, name: str, new_name: str) -> None:
        (self._path / name).rename(self._path / new_name)
        with suppress(OSError):  # Network drives may refuse to flush a folder.
            flush_to_disk(self._path)

    def delete(self, name: str) -> None:
        (self._path / name).unlink(missing_ok=True)


class _WebDav:
    def __init__(self, client: "Client") -> None:
        self._client = client

    def create(self) -> None:
        from webdav4.client import ResourceNotFound

        try:
            self.names()
        except ResourceNotFound:
            self._client.mkdir("")

    def names(self) -> list[str]:
        return [str(name) for name in self._client.ls("", detail=False)]

    def put(self, file: Path, name: str) -> None:
        self._client.upload_file(file, name, overwrite=True)

    def get(self, name: str, file: Path) -> None:
        # The library's own download resumes a broken one for ever, and follows no redirect.
        address = self._client.join_url(name)
        with self._client.http.stream("GET", address, follow_redirects=True) as reply, file.open("wb") as out:
            out.writelines(reply.raise_for_status().iter_bytes())

    def rename(self, name: str, new_name: str) -> None:
        self._client.move(name, new_name)

    def delete(self, name: str) -> None:
        self._client.remove(name)
